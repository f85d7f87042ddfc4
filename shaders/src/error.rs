//! Compile errors. They start as an offset in the joined text, and are then located in a source file.

use naga::Span;
use std::error::Error;
use std::fmt;

/// What is wrong with a shader, where, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShaderError {
    /// The file at fault, which may be an imported one.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    /// The text of that line.
    pub excerpt: String,
    /// What is wrong.
    pub cause: String,
    /// What to do about it.
    pub remedy: String,
}

impl ShaderError {
    pub(crate) fn new(file: &str, text: &str, error: OffsetError) -> Self {
        let (before, after) = text.split_at(text.floor_char_boundary(error.offset));
        let line_start = before.rsplit('\n').next().unwrap_or_default();
        Self {
            file: file.to_owned(),
            line: before.matches('\n').count() + 1,
            column: line_start.chars().count() + 1,
            excerpt: format!("{line_start}{}", after.lines().next().unwrap_or_default()),
            cause: error.cause,
            remedy: error.remedy,
        }
    }
}

impl fmt::Display for ShaderError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}: {} ({})", self.file, self.line, self.column, self.cause, self.remedy)
    }
}

impl Error for ShaderError {}

pub(crate) type CompileResult<T> = Result<T, OffsetError>;

/// An error at a byte offset, not yet located in a file.
#[derive(Debug)]
pub(crate) struct OffsetError {
    pub offset: usize,
    pub cause: String,
    pub remedy: String,
}

const GENERAL_REMEDY: &str = "correct the WGSL here; `halyard shaders DIR` writes out the built-in shaders to compare";

impl OffsetError {
    pub fn new(span: Span, cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::at(span.to_range().map_or(0, |range| range.start), cause, remedy)
    }

    pub fn at(offset: usize, cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { offset, cause: cause.into(), remedy: remedy.into() }
    }

    pub fn crash() -> Self {
        Self::at(0, "the shader compiler failed on this file", "undo the last edit, and report it as a bug")
    }
}

impl From<naga::front::wgsl::ParseError> for OffsetError {
    fn from(error: naga::front::wgsl::ParseError) -> Self {
        let span = error.labels().map(|(span, _)| span).find(Span::is_defined).unwrap_or_default();
        let notes = error.notes().collect::<Vec<_>>().join("; ");
        Self::new(span, error.message(), if notes.is_empty() { GENERAL_REMEDY } else { &notes })
    }
}

impl From<naga::WithSpan<naga::valid::ValidationError>> for OffsetError {
    fn from(error: naga::WithSpan<naga::valid::ValidationError>) -> Self {
        // Spans run from the whole function inwards, and so do the causes.
        let span = error.spans().last().map(|(span, _)| *span).unwrap_or_default();
        let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&cause| cause.source());
        Self::new(span, causes.map(ToString::to_string).collect::<Vec<_>>().join(": "), GENERAL_REMEDY)
    }
}
