//! Scene errors, before they are given a file and a line.

use crate::MeshSource;
use halyard_core::Diagnostic;
use halyard_core::diagnostic::{closest, shortened};
use halyard_core::fields::Step;
use serde::de;
use std::fmt;

/// The limit on errors reported for one file. Locating each costs a pass over the text.
pub const MAX_ERRORS: usize = 20;

#[derive(Debug)]
pub struct SceneError {
    pub cause: String,
    pub remedy: String,
    /// The byte offset in the text, once it is known.
    pub offset: Option<usize>,
}

impl SceneError {
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause: cause.into(), remedy: remedy.into(), offset: None }
    }

    /// Keeps an offset that is already set, since the innermost value sees an error first.
    pub fn at(self, offset: usize) -> Self {
        Self { offset: self.offset.or(Some(offset)), ..self }
    }

    pub fn of_entity(self, name: &str) -> Self {
        Self { cause: format!("in \"{}\", {}", shortened(name), self.cause), ..self }
    }

    fn unknown(what: &str, written: &str, known: &[&str]) -> Self {
        let written = shortened(written);
        let remedy = match closest(&written, known.iter().copied()) {
            Some(suggestion) => format!("did you mean `{suggestion}`?"),
            None => format!("write one of `{}`", known.join("`, `")),
        };
        Self::new(format!("unknown {what} `{written}`"), remedy)
    }

    pub fn unknown_field_among(written: &str, fields: &[&str]) -> Self {
        let error = Self::unknown("field", written, fields);
        // Identify the struct being read by a field that only it has.
        let has = |field| fields.contains(&field);
        let remedy = match written {
            "stiffness" if has("poisson_ratio") => "set `young_modulus`, in Pa: jelly is 5e4, and rubber 2e6",
            "mass" if has("poisson_ratio") => "a soft body weighs its `density`, in kg/m³, times its volume: set that",
            "mesh" if has("poisson_ratio") => "a soft body's mesh is its shape: write `shape: Mesh(path: \"...\")`",
            "scale" if has("body") => {
                "an entity has no scale: give it to the mesh, as in `mesh: (path: \"...\", scale: 0.01)`, or size the shape"
            }
            "stiffness" if has("young_modulus") => {
                "set `young_modulus` and `area`: the stiffness in N/m is k = young_modulus × area / length"
            }
            "mass" if has("body") => "mass belongs to a dynamic body, as in `body: Dynamic(mass: 10)`",
            _ => return error,
        };
        Self { remedy: remedy.into(), ..error }
    }

    pub fn repeated(name: &str) -> Self {
        Self::new(format!("`{}` is given twice", shortened(name)), "remove one of the two")
    }
}

impl From<SceneError> for Diagnostic {
    fn from(error: SceneError) -> Self {
        Diagnostic::error(error.cause, error.remedy)
    }
}

impl fmt::Display for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for SceneError {}

impl de::Error for SceneError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message.to_string(), "write the value in that form")
    }

    fn unknown_variant(written: &str, known: &'static [&'static str]) -> Self {
        Self::unknown("choice", written, known)
    }

    fn missing_field(name: &'static str) -> Self {
        Self::new(format!("`{name}` is missing, and has no default"), format!("add `{name}: ...` in the brackets"))
    }
}

/// An error in an entity, with the path from that entity to the offending value. An error in the settings has
/// an empty name, and the path from the top of the file.
pub struct EntityError {
    pub entity: String,
    pub path: Vec<Step>,
    pub problem: Diagnostic,
}

/// The remedy for a name that a character's file does not have: the likeliest, and then all that it has.
pub fn names_remedy<'a>(written: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    const MAX_LISTED: usize = 200;
    let guess = closest(&shortened(written), known.clone()).map(|name| format!("did you mean \"{name}\"? "));
    let listed: Vec<_> = known.clone().take(MAX_LISTED).map(|name| format!("\"{}\"", shortened(name))).collect();
    let more = Some(known.count() - listed.len()).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
    let all = if listed.is_empty() { "none".into() } else { listed.join(", ") };
    format!("{}it has {all}{}", guess.unwrap_or_default(), more.unwrap_or_default())
}

/// Rewords an importer diagnostic as an error of the scene that uses the mesh.
pub fn mesh_error(source: &MeshSource, verdict: &str, problem: &Diagnostic) -> SceneError {
    let place = match (problem.file.as_deref().filter(|file| *file != source.options().path), &problem.location) {
        (None, None) => String::new(),
        (None, Some(at)) => format!("at line {}, ", at.line),
        (Some(file), None) => format!("for \"{}\", ", shortened(file)),
        (Some(file), Some(at)) => format!("at line {} of \"{}\", ", at.line, shortened(file)),
    };
    let cause = format!("the mesh \"{}\" {verdict}: {place}{}", shortened(&source.path), problem.cause);
    SceneError::new(cause, problem.remedy.clone())
}
