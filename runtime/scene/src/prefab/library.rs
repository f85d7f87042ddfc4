//! Reads the prefab files of one scene, each once, and measures what they would make before anything is made.

use crate::assets;
use crate::assets::Read;
use crate::fault::{Fault, shortened};
use crate::{Entity, Scene};
use halyard_core::names;
use std::collections::BTreeMap;
use std::sync::Arc;

const MOST_PARTS: u64 = 100_000;
/// Of the text that would say the same with no prefabs.
const MOST_BYTES: u64 = 256 << 20;
const DEEPEST: usize = 16;

#[derive(Clone, Copy, Default)]
pub struct Extent {
    parts: u64,
    bytes: u64,
}

pub struct Library<'a> {
    read: Read<'a>,
    /// By their names from the outermost scene's folder. None leads back to itself.
    pub files: BTreeMap<String, (Arc<Scene>, Extent)>,
    /// The files that are being measured, outermost first.
    open: Vec<String>,
}

impl<'a> Library<'a> {
    pub fn new(read: Read<'a>) -> Self {
        Self { read, files: BTreeMap::new(), open: Vec::new() }
    }

    /// Adds to `total` what an entity of the file `within` places. The outermost scene has the empty name.
    pub fn measure(&mut self, placer: &Entity, within: &str, total: &mut Extent) -> Result<(), Fault> {
        let Some(prefab) = &placer.prefab else { return Ok(()) };
        let extent = self.extent(&names::beside(within, &prefab.path)).map_err(|fault| {
            let cause = format!("the prefab \"{}\" cannot be used: {}", shortened(&prefab.path), fault.cause);
            Fault::new(cause, fault.remedy)
        })?;
        total.parts += extent.parts;
        total.bytes += extent.bytes + extent.parts * (placer.name.len() + prefab.path.len()) as u64;
        let limit = match *total {
            Extent { parts, .. } if parts > MOST_PARTS => format!("{parts} parts, past the limit of {MOST_PARTS}"),
            Extent { bytes, .. } if bytes > MOST_BYTES => format!("more than {} MB of parts", MOST_BYTES >> 20),
            _ => return Ok(()),
        };
        Err(Fault::new(format!("prefabs come to {limit}"), "place fewer, or nest them less deeply"))
    }

    fn extent(&mut self, name: &str) -> Result<Extent, Fault> {
        if let Some((_, extent)) = self.files.get(name) {
            return Ok(*extent);
        }
        if self.open.iter().any(|open| open == name) {
            return Err(Fault::new("it makes a cycle, so it would hold itself", "remove one `prefab` of the cycle"));
        }
        if self.open.len() == DEEPEST {
            return Err(Fault::new(format!("prefabs are nested past {DEEPEST} deep"), "nest them less deeply"));
        }
        let (scene, bytes) = assets::prefab(name, self.read).map_err(|problem| {
            let place = problem.location.map(|at| format!("at line {}, column {}, ", at.line, at.column));
            Fault::new(format!("{}{}", place.unwrap_or_default(), problem.cause), problem.remedy)
        })?;
        let mut extent = Extent { parts: scene.entities.len() as u64, bytes: bytes as u64 };
        self.open.push(name.to_owned());
        let measured = scene.entities.iter().try_for_each(|entity| {
            self.measure(entity, name, &mut extent).map_err(|fault| fault.of_entity(&entity.name))
        });
        self.open.pop();
        measured?;
        self.files.insert(name.to_owned(), (scene, extent));
        Ok(extent)
    }
}
