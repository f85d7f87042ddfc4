//! Formats new text with a file's own indentation and line endings: on one line if it fits, or else one item per line.

use super::value::{Form, Group, Item, Value};

const LINE_WIDTH: usize = 120;

#[derive(Clone, Copy)]
pub struct Style<'a> {
    pub newline: &'a str,
    /// One level of indentation.
    pub indent_unit: &'a str,
}

impl<'a> Style<'a> {
    pub const DEFAULT: Self = Self { newline: "\n", indent_unit: "    " };

    pub fn of(text: &'a str) -> Self {
        let is_code = |line: &&str| line.trim_start().starts_with(|first: char| first.is_alphabetic() || first == '(');
        let indent_unit = text.lines().filter(is_code).map(indentation).find(|indent| !indent.is_empty());
        Self {
            newline: if text.contains("\r\n") { "\r\n" } else { "\n" },
            indent_unit: indent_unit.unwrap_or(Self::DEFAULT.indent_unit),
        }
    }

    pub fn flat(value: &Value) -> String {
        match value {
            Value::Atom(text) => text.clone(),
            Value::Absent => "None".into(),
            Value::Group(group) => {
                let items: Vec<_> = written(group).map(|item| label(item) + Self::flat(&item.value).as_str()).collect();
                if items.is_empty() && !group.variant.is_empty() {
                    return group.variant.into();
                }
                let (open, close) = brackets(group.form);
                format!("{}{open}{}{close}", group.variant, items.join(", "))
            }
        }
    }

    /// `indent` is that of the line on which the item starts.
    pub fn item(self, item: &Item, indent: &str) -> String {
        let label = label(item);
        let value = self.value(&item.value, indent, label.len());
        label + value.as_str()
    }

    pub fn value(self, value: &Value, indent: &str, columns_taken: usize) -> String {
        let flat = Self::flat(value);
        let Value::Group(group) = value else { return flat };
        let is_table = matches!(group.form, Form::Map | Form::List)
            && group.items.len() > 1
            && matches!(group.items[0].value, Value::Group(_));
        let fits = indent.len() + columns_taken + flat.chars().count() < LINE_WIDTH;
        if fits && !is_table || group.form == Form::Tuple || written(group).next().is_none() {
            return flat;
        }
        let (Self { newline, indent_unit }, (open, close)) = (self, brackets(group.form));
        let inner = format!("{indent}{indent_unit}");
        let lines: String =
            written(group).map(|item| format!("{newline}{inner}{},", self.item(item, &inner))).collect();
        format!("{}{open}{lines}{newline}{indent}{close}", group.variant)
    }
}

pub fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn written(group: &Group) -> impl Iterator<Item = &Item> {
    group.items.iter().filter(|item| !item.is_default)
}

fn label(item: &Item) -> String {
    if item.key.is_empty() { String::new() } else { format!("{}: ", item.key) }
}

fn brackets(form: Form) -> (char, char) {
    match form {
        Form::Fields(_) | Form::Tuple => ('(', ')'),
        Form::List => ('[', ']'),
        Form::Map => ('{', '}'),
    }
}
