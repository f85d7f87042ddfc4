//! The memory that cloths take on the CPU. Their tables are shared between snapshots until a tear or an edit.

use super::Cloths;
use super::faces::Side;
use crate::Footprint;

impl Cloths {
    pub fn weigh(&self, footprint: &mut Footprint) {
        footprint.own(&self.list);
        footprint.own(&self.starting_velocities);
        self.faces.rows().for_each(|rows| footprint.share_rows(rows));
        self.scenery.list.iter().for_each(|rows| footprint.share_rows(rows));
        for cloth in &self.list {
            let (sheet, moorings) = (&cloth.sheet, &cloth.moorings);
            footprint.own(&moorings.anchors);
            footprint.own(&moorings.pegs);
            footprint.share_rows(&moorings.pins.pins);
            footprint.share_rows(&moorings.pins.holds);
            footprint.share_rows(&cloth.weave.rests);
            footprint.share_rows(&cloth.weave.links);
            footprint.share_rows(&sheet.vertices);
            footprint.share_rows(&sheet.indices);
            footprint.share_rows(&sheet.patches.words);
            footprint.share_rows(&sheet.patches.links);
            let mut bytes = held(&sheet.positions) + held(&sheet.areas) + held(&sheet.edges);
            bytes += held(&sheet.attributes.colors) + held(&sheet.attributes.slot_uvs);
            if let Some(faces) = &sheet.faces {
                bytes += held(&faces.corners) + held(&faces.knots) + faces.corners.len() * size_of::<Side>();
                footprint.share(&faces.looks, 0);
            }
            if let Some(flesh) = &sheet.flesh {
                bytes += held(&flesh.boundary);
                footprint.share_rows(&flesh.cells);
                footprint.share_rows(&flesh.skins);
                footprint.share_rows(&flesh.rests);
                footprint.share_rows(&flesh.links);
            }
            footprint.share(sheet, bytes);
        }
    }
}

fn held<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}
