//! Welds a surface, and rids it of triangles that have no area or are there twice. A closed surface stays closed.

use super::surface::{Face, Surface, sides};
use glam::DVec3;
use std::collections::{BTreeMap, BTreeSet};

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

    /// Returns how many there were. Where one had three corners in a line, the faces beside it gain the middle one.
    pub fn drop_flat_faces(&mut self) -> usize {
        let tolerance = self.tolerance();
        let mut middles = BTreeMap::new();
        let mut faces = std::mem::take(&mut self.faces);
        let before = faces.len();
        faces.retain(|face| {
            let lengths = sides(face).map(|[from, to]| self.at(from).distance(self.at(to)));
            let longest = DVec3::from(lengths).max_position();
            let flat = self.span(face).length() <= tolerance * lengths[longest];
            if flat && lengths.iter().filter(|&&length| length < lengths[longest]).count() == 2 {
                middles.insert(sides(face)[longest], face[(longest + 2) % 3].position);
            }
            !flat
        });
        let dropped = before - faces.len();
        for face in faces {
            self.add_split(face, &middles);
        }
        dropped
    }

    fn add_split(&mut self, face: Face, middles: &BTreeMap<[u32; 2], u32>) {
        let mut waiting = vec![face];
        // An edge splits only once for a face, so that slivers which lead back to each other cannot go on for ever.
        let mut done = BTreeSet::new();
        while let Some(face) = waiting.pop() {
            let edges = sides(&face);
            let Some(side) = (0..3).find(|&side| middles.contains_key(&edges[side]) && done.insert(edges[side])) else {
                self.faces.push(face);
                continue;
            };
            let ([a, b, c], middle) = ([0, 1, 2].map(|step| face[(side + step) % 3]), middles[&edges[side]]);
            let start = self.at(a.position);
            let share = start.distance(self.at(middle)) / start.distance(self.at(b.position));
            let between = self.corner_between(a, b, share as f32, middle);
            waiting.extend([[between, b, c], [a, between, c]].iter().filter(|part| self.span(part) != DVec3::ZERO));
        }
    }

    /// Keeps the first face on any three positions, whichever way the others are wound. Returns how many went.
    pub fn drop_repeated_faces(&mut self) -> usize {
        let (before, mut seen) = (self.faces.len(), BTreeSet::new());
        self.faces.retain(|face| {
            let mut positions = face.map(|corner| corner.position);
            positions.sort_unstable();
            seen.insert(positions)
        });
        before - self.faces.len()
    }
}
