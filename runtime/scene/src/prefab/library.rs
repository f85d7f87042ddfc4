//! Loads each of a scene's prefab files once, and checks for cycles and size limits before any is expanded.

use crate::assets::{self, Read};
use crate::error::SceneError;
use crate::{Entity, Scene};
use halyard_core::diagnostic::shortened;
use halyard_core::names;
use std::collections::BTreeMap;
use std::sync::Arc;

pub const MAX_PARTS: u64 = 100_000;
/// The limit on the text of the equivalent scene without prefabs.
const MAX_BYTES: u64 = 256 << 20;
const MAX_DEPTH: usize = 16;

#[derive(Clone, Copy, Default)]
pub struct ExpandedSize {
    parts: u64,
    bytes: u64,
}

pub struct Library<'a> {
    read: Read<'a>,
    /// By canonical name. None is part of a cycle.
    pub files: BTreeMap<String, (Arc<Scene>, ExpandedSize)>,
    /// The files that are being measured, outermost first.
    open: Vec<String>,
}

impl<'a> Library<'a> {
    pub fn new(read: Read<'a>) -> Self {
        Self { read, files: BTreeMap::new(), open: Vec::new() }
    }

    /// Adds the expanded size of an instance in the file `within` to `total`. The outermost scene's name is empty.
    pub fn measure(&mut self, instance: &Entity, within: &str, total: &mut ExpandedSize) -> Result<(), SceneError> {
        let Some(prefab) = &instance.prefab else { return Ok(()) };
        let size = self.size(&names::beside(within, &prefab.path)).map_err(|error| {
            let cause = format!("the prefab \"{}\" cannot be used: {}", shortened(&prefab.path), error.cause);
            SceneError::new(cause, error.remedy)
        })?;
        total.parts += size.parts;
        total.bytes += size.bytes + size.parts * (instance.name.len() + prefab.path.len()) as u64;
        let limit = match *total {
            ExpandedSize { parts, .. } if parts > MAX_PARTS => format!("{parts} parts, past the limit of {MAX_PARTS}"),
            ExpandedSize { bytes, .. } if bytes > MAX_BYTES => format!("more than {} MB of parts", MAX_BYTES >> 20),
            _ => return Ok(()),
        };
        Err(SceneError::new(format!("prefabs come to {limit}"), "place fewer, or nest them less deeply"))
    }

    fn size(&mut self, name: &str) -> Result<ExpandedSize, SceneError> {
        if let Some((_, size)) = self.files.get(name) {
            return Ok(*size);
        }
        if self.open.iter().any(|open| open == name) {
            return Err(SceneError::new(
                "it makes a cycle, so it would hold itself",
                "remove one `prefab` of the cycle",
            ));
        }
        if self.open.len() == MAX_DEPTH {
            return Err(SceneError::new(format!("prefabs are nested past {MAX_DEPTH} deep"), "nest them less deeply"));
        }
        let (scene, bytes) = assets::prefab(name, self.read).map_err(|problem| {
            let place = problem.location.map(|at| format!("at line {}, column {}, ", at.line, at.column));
            SceneError::new(format!("{}{}", place.unwrap_or_default(), problem.cause), problem.remedy)
        })?;
        let mut size = ExpandedSize { parts: scene.entities.len() as u64, bytes: bytes as u64 };
        self.open.push(name.to_owned());
        let measured = scene.entities.iter().try_for_each(|entity| {
            self.measure(entity, name, &mut size).map_err(|error| error.of_entity(&entity.name))
        });
        self.open.pop();
        measured?;
        self.files.insert(name.to_owned(), (scene, size));
        Ok(size)
    }
}
