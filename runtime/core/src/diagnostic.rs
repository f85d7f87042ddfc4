//! The error and warning type that the terminal and the editor both show.

use std::fmt;

/// Whether a problem stopped the operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The operation continued.
    Warning,
    /// The operation was rejected or failed.
    Error,
}

/// A place in a text file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    /// The text of that line.
    pub excerpt: String,
}

/// What went wrong, where, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether it stopped the work.
    pub severity: Severity,
    /// The file at fault, if there is one.
    pub file: Option<String>,
    /// The place in that file, if it is known.
    pub location: Option<Box<Location>>,
    /// What is wrong.
    pub cause: String,
    /// What to do about it.
    pub remedy: String,
}

impl Diagnostic {
    pub fn error(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { severity: Severity::Error, file: None, location: None, cause: cause.into(), remedy: remedy.into() }
    }

    pub fn warning(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(cause, remedy) }
    }

    pub fn in_file(self, file: impl Into<String>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    /// Points at a line and column of `text`, both counted from 1.
    pub fn at(self, text: &str, line: usize, column: usize) -> Self {
        let excerpt = text.lines().nth(line.saturating_sub(1)).unwrap_or_default().to_owned();
        Self { location: Some(Box::new(Location { line, column, excerpt })), ..self }
    }

    /// Points at a byte of `text`.
    pub fn at_offset(self, text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let last_line = before.rsplit('\n').next().unwrap_or_default();
        self.at(text, before.matches('\n').count() + 1, last_line.chars().count() + 1)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// `file:line:column`, as far as it is known.
    pub fn place(&self) -> Option<String> {
        let file = self.file.as_ref()?;
        Some(match &self.location {
            Some(at) => format!("{file}:{}:{}", at.line, at.column),
            None => file.clone(),
        })
    }
}

/// Characters of the source line shown on either side of the error column.
const EXCERPT_RADIUS: usize = 70;

/// Escapes the control characters in untrusted text, so that it cannot drive a terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\t' => shown.push(' '),
            _ if character.is_control() => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown
}

/// JSON with DEL and the C1 controls escaped too. `serde_json` leaves those raw, and a terminal may obey them.
pub fn printable_json(json: &str) -> String {
    let mut shown = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            '\u{7f}'..='\u{9f}' => shown.push_str(&format!("\\u{:04x}", u32::from(character))),
            _ => shown.push(character),
        }
    }
    shown
}

/// The candidate that `written` is most likely a misspelling of.
pub fn closest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let written = written.to_lowercase();
    let similarity = |candidate: &str| strsim::jaro_winkler(&written, &candidate.to_lowercase());
    let scored = candidates.into_iter().map(|candidate| (similarity(candidate), candidate));
    scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.is_error() { "error: " } else { "warning: " })?;
        if let Some(place) = self.place() {
            write!(f, "{}: ", printable(&place))?;
        }
        f.write_str(&printable(&self.cause))?;
        if let Some(at) = &self.location {
            let before = at.column.saturating_sub(1);
            let skipped = before.saturating_sub(EXCERPT_RADIUS);
            let shown = |count| printable(&at.excerpt.chars().skip(skipped).take(count).collect::<String>());
            let indent = shown(before - skipped).chars().count();
            write!(f, "\n  | {}\n  | {:indent$}^", shown(2 * EXCERPT_RADIUS), "")?;
        }
        write!(f, "\n  help: {}", printable(&self.remedy))
    }
}

impl std::error::Error for Diagnostic {}

/// Every problem that was found, of which at least one is an error. It prints them all, and derefs to a slice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostics(Vec<Diagnostic>);

impl From<Vec<Diagnostic>> for Diagnostics {
    fn from(problems: Vec<Diagnostic>) -> Self {
        Self(problems)
    }
}

impl std::ops::Deref for Diagnostics {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Diagnostics {}

/// Truncates user text, which may be megabytes long, for use in a message.
pub fn shortened(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
