//! A RON parser that builds a tree of byte spans, so that an error can point at a value and a value can be replaced in
//! place.
//!
//! Nodes hold no text. A tree is never deeper than [`MAX_DEPTH`] brackets, so recursion over it is safe. The RON crates
//! offer spans or a depth limit, but not both.

use crate::error::SceneError;
use halyard_core::fields::Step;
use std::ops::Range;

pub const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Number,
    Text,
    /// A bare name such as `Plane` or `true`.
    Word,
    /// `(..)` or `Name(..)`.
    Group,
    List,
    Map,
    /// `key: value`, with those two as its children.
    Pair,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub span: Range<usize>,
    pub children: Box<[Node]>,
}

impl Node {
    pub fn parse(text: &str) -> Result<Self, SceneError> {
        let mut cursor = Cursor { text, offset: 0 };
        cursor.skip_trivia()?;
        while cursor.rest().starts_with("#!") {
            // The extensions that a header can enable are always on.
            cursor.offset += 2;
            cursor.value(0)?;
            cursor.skip_trivia()?;
        }
        if cursor.rest().is_empty() {
            return Err(SceneError::new("there is no scene in this file", "start with `Scene(entities: [])`").at(0));
        }
        let root = cursor.value(0)?;
        cursor.skip_trivia()?;
        if !cursor.rest().is_empty() {
            return Err(cursor.error("there is text after the end of the scene", "remove it, or a `)` before it"));
        }
        Ok(root)
    }

    /// A word, or the name before a group's bracket; otherwise empty.
    pub fn name<'a>(&self, text: &'a str) -> &'a str {
        if matches!(self.kind, Kind::Word | Kind::Group) { leading_word(&text[self.span.clone()]) } else { "" }
    }

    /// A string's unescaped contents, or a word's name.
    pub fn string(&self, text: &str) -> String {
        match self.kind {
            Kind::Text => Cursor { text, offset: self.span.start }.string().unwrap_or_default(),
            _ => self.name(text).to_owned(),
        }
    }

    pub fn pair(&self) -> Option<(&Node, &Node)> {
        (self.kind == Kind::Pair).then(|| (&self.children[0], &self.children[1]))
    }

    /// The value inside `Some(..)`, or else this one.
    pub fn without_some(&self, text: &str) -> &Node {
        match &*self.children {
            [inner] if inner.kind != Kind::Pair && self.name(text) == "Some" => inner.without_some(text),
            _ => self,
        }
    }

    pub fn child(&self, text: &str, step: &Step) -> Option<&Node> {
        let children = &self.without_some(text).children;
        match step {
            Step::Index(index) => children.get(*index),
            Step::Field(name) => {
                children.iter().filter_map(Node::pair).find(|(key, _)| key.string(text) == *name).map(|pair| pair.1)
            }
        }
    }

    /// The value at a path or, if it is not written, its deepest ancestor that is.
    pub fn nearest(&self, text: &str, path: &[Step]) -> &Node {
        let descend = |(step, rest)| Some(self.child(text, step)?.nearest(text, rest));
        path.split_first().and_then(descend).unwrap_or(self.without_some(text))
    }
}

/// The length of the leading whitespace and comments, or 0 if a comment there is never closed.
pub fn trivia_length(text: &str) -> usize {
    let mut cursor = Cursor { text, offset: 0 };
    cursor.skip_trivia().map_or(0, |()| cursor.offset)
}

fn leading_word(text: &str) -> &str {
    &text[..text.find(|character: char| !character.is_alphanumeric() && character != '_').unwrap_or(text.len())]
}

struct Cursor<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> Cursor<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    fn take(&mut self, expected: &str) -> bool {
        let found = self.rest().starts_with(expected);
        self.offset += if found { expected.len() } else { 0 };
        found
    }

    fn take_any(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|taken| self.offset += taken.len_utf8())
    }

    fn error(&self, cause: impl Into<String>, remedy: impl Into<String>) -> SceneError {
        SceneError::new(cause, remedy).at(self.offset)
    }

    fn skip_trivia(&mut self) -> Result<(), SceneError> {
        loop {
            self.offset = self.text.len() - self.rest().trim_start().len();
            let start = self.offset;
            if self.take("//") {
                self.offset += self.rest().find('\n').unwrap_or(self.rest().len());
            } else if self.take("/*") {
                let mut open = 1;
                while open > 0 {
                    if self.take("/*") {
                        open += 1;
                    } else if self.take("*/") {
                        open -= 1;
                    } else if self.take_any().is_none() {
                        return Err(SceneError::new("this comment is never closed", "end it with `*/`").at(start));
                    }
                }
            } else {
                return Ok(());
            }
        }
    }

    fn value(&mut self, depth: usize) -> Result<Node, SceneError> {
        self.skip_trivia()?;
        let (start, rest) = (self.offset, self.rest());
        let (kind, children) = match rest.chars().next() {
            Some('(') => (Kind::Group, self.items(depth, '(', ")")?),
            Some('[') => (Kind::List, self.items(depth, '[', "]")?),
            Some('{') => (Kind::Map, self.items(depth, '{', "}")?),
            _ if rest.starts_with('"') || rest.starts_with("r\"") || rest.starts_with("r#") => {
                self.string()?;
                (Kind::Text, Vec::new())
            }
            Some('0'..='9' | '-' | '+' | '.') => {
                let ends = |character: char| !character.is_alphanumeric() && !"_.+-".contains(character);
                self.offset += rest.find(ends).unwrap_or(rest.len());
                (Kind::Number, Vec::new())
            }
            Some(first) if first.is_alphabetic() || first == '_' => {
                let end = start + leading_word(rest).len();
                self.offset = end;
                self.skip_trivia()?;
                // A bracket on a later line is more likely the next item, after a forgotten comma.
                if self.rest().starts_with('(') && (depth == 0 || !self.text[end..self.offset].contains('\n')) {
                    (Kind::Group, self.items(depth, '(', ")")?)
                } else {
                    self.offset = end;
                    (Kind::Word, Vec::new())
                }
            }
            Some(other) => {
                let remedy = match other {
                    '\'' | '“' | '‘' => "put text in straight double quotes, as in \"curtain\"",
                    '#' => "put a colour in double quotes, and start a comment with `//`",
                    _ => "write a value here, or remove it",
                };
                return Err(self.error(format!("expected a value, but found `{other}`"), remedy));
            }
            None => return Err(self.error("the file ends where a value should be", "finish the scene")),
        };
        Ok(Node { kind, span: start..self.offset, children: children.into() })
    }

    fn items(&mut self, depth: usize, open: char, close: &str) -> Result<Vec<Node>, SceneError> {
        if depth == MAX_DEPTH {
            let cause = format!("brackets are nested past the limit of {MAX_DEPTH} deep");
            return Err(self.error(cause, "close the brackets before this one"));
        }
        let start = self.offset;
        self.offset += 1;
        let mut items: Vec<Node> = Vec::new();
        let mut separated = true;
        loop {
            self.skip_trivia()?;
            if self.take(close) {
                return Ok(items);
            }
            match (self.rest().chars().next(), items.last()) {
                (None, _) => {
                    return Err(
                        SceneError::new(format!("this `{open}` is never closed"), format!("add `{close}`")).at(start)
                    );
                }
                (Some(wrong @ (')' | ']' | '}')), _) => {
                    let line = self.text[..start].matches('\n').count() + 1;
                    let cause = format!("found `{wrong}` while the `{open}` on line {line} is still open");
                    return Err(self.error(cause, format!("close that with `{close}` first")));
                }
                (Some('='), _) => return Err(self.error("`=` does not set a field", "write `:` in its place")),
                (Some(_), Some(last)) if !separated => {
                    let error = match last.kind {
                        Kind::Word if open != '[' => {
                            SceneError::new("a colon is missing here", "add `:` after the name")
                        }
                        _ => SceneError::new(
                            "a comma is missing here",
                            format!("add `,`, or `{close}` if this is the end"),
                        ),
                    };
                    return Err(error.at(last.span.end));
                }
                _ => {}
            }
            let mut item = self.value(depth + 1)?;
            self.skip_trivia()?;
            if matches!(item.kind, Kind::Word | Kind::Text) && self.take(":") {
                let value = self.value(depth + 1)?;
                item = Node { kind: Kind::Pair, span: item.span.start..value.span.end, children: [item, value].into() };
                self.skip_trivia()?;
            }
            items.push(item);
            separated = self.take(",");
        }
    }

    /// A string ends on its own line, so that a forgotten quote is reported where it was forgotten.
    fn string(&mut self) -> Result<String, SceneError> {
        let start = self.offset;
        let unclosed = || SceneError::new("this text is not closed on its line", "end it with `\"`").at(start);
        let raw = self.take("r");
        let mut end = String::from('"');
        while self.take("#") {
            end.push('#');
        }
        if !self.take("\"") {
            return Err(unclosed());
        }
        let mut value = String::new();
        while !self.take(&end) {
            value.push(match self.take_any() {
                None | Some('\n') => return Err(unclosed()),
                Some('\\') if !raw => {
                    let remedy = "write `\\\\` for a backslash, and use `/` in paths";
                    let backslash = self.offset - 1;
                    self.escape()
                        .ok_or_else(|| SceneError::new("this `\\` starts no known escape", remedy).at(backslash))?
                }
                Some(character) => character,
            });
        }
        Ok(value)
    }

    fn escape(&mut self) -> Option<char> {
        Some(match self.take_any()? {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            '0' => '\0',
            same @ ('"' | '\'' | '\\') => same,
            'u' if self.take("{") => {
                let digits = leading_word(self.rest());
                self.offset += digits.len();
                char::from_u32(u32::from_str_radix(digits, 16).ok()?).filter(|_| self.take("}"))?
            }
            _ => return None,
        })
    }
}
