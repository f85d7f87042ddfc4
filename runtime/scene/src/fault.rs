//! A problem in a scene, before it is tied to a file.

use halyard_core::Diagnostic;
use halyard_core::diagnostic::closest;
pub use halyard_core::diagnostic::shortened;
pub use halyard_core::fields::Step;
use serde::de;
use std::fmt;

/// Problems reported for one file. Each costs a pass over the text, and nobody reads more.
pub const MOST_FAULTS: usize = 20;

#[derive(Debug)]
pub struct Fault {
    pub cause: String,
    pub remedy: String,
    /// The byte at fault, once it is known.
    pub offset: Option<usize>,
}

impl Fault {
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause: cause.into(), remedy: remedy.into(), offset: None }
    }

    /// The first place given stays, since an error is seen by the innermost value first.
    pub fn at(self, offset: usize) -> Self {
        Self { offset: self.offset.or(Some(offset)), ..self }
    }

    pub fn of_entity(self, name: &str) -> Self {
        Self { cause: format!("in \"{}\", {}", shortened(name), self.cause), ..self }
    }

    fn unknown(what: &str, written: &str, known: &[&str]) -> Self {
        let written = shortened(written);
        let remedy = match closest(&written, known.iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("write one of `{}`", known.join("`, `")),
        };
        Self::new(format!("unknown {what} `{written}`"), remedy)
    }

    pub fn unknown_among(written: &str, fields: &[&str]) -> Self {
        let fault = Self::unknown("field", written, fields);
        // What is being read is known by a field that only it has.
        let has = |field| fields.contains(&field);
        let remedy = match written {
            "break_force" if has("break_strain") => {
                "a rope or a spring parts at a stretch: write `break_strain`, which is the force / (young_modulus × area)"
            }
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
            _ => return fault,
        };
        Self { remedy: remedy.into(), ..fault }
    }

    pub fn repeated(name: &str) -> Self {
        Self::new(format!("`{}` is given twice", shortened(name)), "remove one of the two")
    }
}

impl From<Fault> for Diagnostic {
    fn from(fault: Fault) -> Self {
        Diagnostic::error(fault.cause, fault.remedy)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Fault {}

impl de::Error for Fault {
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
