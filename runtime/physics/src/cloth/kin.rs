//! The sheets, weaves and pins that a new cloth may share with those before it. Sharing changes no result.

use super::fabric::Fabric;
use super::pins::pinning::{Pins, fingerprint};
use super::sheet::{Pattern, Sheet};
use super::state::ClothState;
use super::weave::Weave;
use halyard_core::digest::Digest;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Each is filed under a number that its equals share, and is compared in full when it is found.
#[derive(Default)]
pub struct Kin {
    sheets: Files<Sheet>,
    weaves: Files<Weave>,
    pins: Files<Pins>,
    known: usize,
}

/// By the address of a sheet, if it matters, and a digest.
type Files<T> = BTreeMap<(usize, u64), Vec<Arc<T>>>;

fn file<T>(files: &mut Files<T>, key: (usize, u64), item: &Arc<T>) {
    let alike = files.entry(key).or_default();
    if !alike.iter().any(|other| Arc::ptr_eq(other, item)) {
        alike.push(item.clone());
    }
}

fn sheet_key(pattern: &Pattern) -> (usize, u64) {
    let digest = match pattern {
        Pattern::Grid(grid) => Digest::default().numbers(grid.counts.to_array()).numbers(grid.size.to_array()),
        Pattern::Mesh(source) => source.bounds().into_iter().fold(Digest::default(), Digest::vector),
        Pattern::Mould(mould) => mould.digest(),
    };
    (0, digest.0)
}

fn weave_key(sheet: &Arc<Sheet>, fabric: Fabric, substeps: u32) -> (usize, u64) {
    let digest = Digest(substeps.into()).numbers([fabric.density, fabric.stretch, fabric.strength.unwrap_or(0.0)]);
    (Arc::as_ptr(sheet).addr(), digest.0)
}

impl Kin {
    /// Takes in those of a growing list that it has not yet seen.
    pub fn meet(&mut self, cloths: &[ClothState]) {
        for ClothState { sheet, weave, moorings, .. } in &cloths[self.known..] {
            if !sheet.is_split {
                file(&mut self.sheets, sheet_key(&sheet.pattern), sheet);
                file(&mut self.weaves, weave_key(sheet, weave.fabric, weave.substeps), weave);
                file(&mut self.pins, (Arc::as_ptr(sheet).addr(), moorings.pins.fingerprint), &moorings.pins);
            }
        }
        self.known = cloths.len();
    }

    pub fn sheet(&self, pattern: Pattern) -> Arc<Sheet> {
        let alike = self.sheets.get(&sheet_key(&pattern)).into_iter().flatten().find(|sheet| sheet.pattern == pattern);
        alike.cloned().unwrap_or_else(|| Arc::new(Sheet::new(pattern)))
    }

    pub fn weave(&self, sheet: &Arc<Sheet>, fabric: Fabric, substeps: u32) -> Arc<Weave> {
        let mut weaves = self.weaves.get(&weave_key(sheet, fabric, substeps)).into_iter().flatten();
        let alike = weaves.find(|weave| (weave.fabric, weave.substeps) == (fabric, substeps));
        alike.cloned().unwrap_or_else(|| Arc::new(Weave::new(sheet, fabric, substeps)))
    }

    /// The arguments are those of [`Pins::new`].
    pub fn pins(&self, sheet: &Arc<Sheet>, anchors: &[u32], movers: &[u32]) -> Arc<Pins> {
        let mut pins = self.pins.get(&(Arc::as_ptr(sheet).addr(), fingerprint(movers))).into_iter().flatten();
        let alike = pins.find(|pins| pins.has_movers(movers));
        alike.cloned().unwrap_or_else(|| Arc::new(Pins::new(sheet, anchors, movers)))
    }
}
