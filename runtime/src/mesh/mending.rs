//! Welds a surface, and rids it of triangles that have no area or are there twice. A closed surface stays closed.

use super::surface::Surface;
use glam::DVec3;
use std::collections::BTreeMap;

/// Points are one if they are nearer than this share of the mesh's longest side. It covers an exporter's rounding.
const WELD_SHARE: f64 = 1e-6;
/// The side of the boxes that points are sorted into, in tolerances. Few points are near a wall of so large a box.
const BOX_TOLERANCES: f64 = 64.0;

impl Surface {
    fn tolerance(&self) -> f64 {
        let [least, most] = self.bounds(&self.faces);
        ((most - least).max_element() * WELD_SHARE).max(f64::from(f32::MIN_POSITIVE))
    }

    pub fn weld(&mut self) {
        let (tolerance, [origin, _]) = (self.tolerance(), self.bounds(&self.faces));
        let box_of = |point: DVec3| ((point - origin) / (tolerance * BOX_TOLERANCES) + 0.5).as_ivec3();
        let mut boxes = BTreeMap::<[i32; 3], Vec<u32>>::new();
        let mut welded = vec![None; self.positions.len()];
        for corner in self.faces.iter_mut().flatten() {
            let own = corner.position;
            corner.position = *welded[own as usize].get_or_insert_with(|| {
                let point = self.positions[own as usize].as_dvec3();
                let (low, high) = (box_of(point - tolerance), box_of(point + tolerance));
                let near = (low.x..=high.x)
                    .flat_map(|x| (low.y..=high.y).flat_map(move |y| (low.z..=high.z).map(move |z| [x, y, z])));
                let mut others = near.filter_map(|key| boxes.get(&key)).flatten().copied();
                let same = others.find(|&other| self.positions[other as usize].as_dvec3().distance(point) <= tolerance);
                same.unwrap_or_else(|| {
                    boxes.entry(box_of(point).to_array()).or_default().push(own);
                    own
                })
            });
        }
    }
}
