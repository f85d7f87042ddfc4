//! Paths to the values in a scene.

use std::borrow::Cow;

/// One segment of the path from the top of a scene file to a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Field(Cow<'static, str>),
    Index(usize),
}

impl Step {
    pub fn name(&self) -> Option<&str> {
        if let Self::Field(name) = self { Some(name) } else { None }
    }
}

impl From<&'static str> for Step {
    fn from(name: &'static str) -> Self {
        Self::Field(name.into())
    }
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}
