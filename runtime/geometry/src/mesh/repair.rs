//! Mesh repair: welds vertices, and removes degenerate and duplicate triangles. A closed surface stays closed.

use super::surface::{Face, Surface, sides};
use glam::DVec3;
use std::collections::{BTreeMap, BTreeSet};

/// The weld distance, as a fraction of the mesh's longest side. It covers an exporter's rounding.
const RELATIVE_WELD_TOLERANCE: f64 = 1e-6;
/// The cell size of the welding grid. With cells this large, few points need a neighbouring cell searched.
const CELL_SIZE_IN_TOLERANCES: f64 = 64.0;

impl Surface {
    fn tolerance(&self) -> f64 {
        let [min, max] = self.bounds(&self.faces);
        ((max - min).max_element() * RELATIVE_WELD_TOLERANCE).max(f64::from(f32::MIN_POSITIVE))
    }

    pub fn weld(&mut self) {
        let (tolerance, [origin, _]) = (self.tolerance(), self.bounds(&self.faces));
        let cell_of = |point: DVec3| ((point - origin) / (tolerance * CELL_SIZE_IN_TOLERANCES) + 0.5).as_ivec3();
        let mut cells = BTreeMap::<[i32; 3], Vec<u32>>::new();
        let mut welded = vec![None; self.positions.len()];
        for corner in self.faces.iter_mut().flatten() {
            let own = corner.position;
            corner.position = *welded[own as usize].get_or_insert_with(|| {
                let point = self.positions[own as usize].as_dvec3();
                let (low, high) = (cell_of(point - tolerance), cell_of(point + tolerance));
                let near = (low.x..=high.x)
                    .flat_map(|x| (low.y..=high.y).flat_map(move |y| (low.z..=high.z).map(move |z| [x, y, z])));
                let mut others = near.filter_map(|key| cells.get(&key)).flatten().copied();
                let same = others.find(|&other| self.positions[other as usize].as_dvec3().distance(point) <= tolerance);
                same.unwrap_or_else(|| {
                    cells.entry(cell_of(point).to_array()).or_default().push(own);
                    own
                })
            });
        }
    }

    /// Returns the number removed. Where a face's corners were collinear, its neighbours are split at the middle one.
    pub fn remove_degenerate_faces(&mut self) -> usize {
        let tolerance = self.tolerance();
        let mut middles = BTreeMap::new();
        let mut faces = std::mem::take(&mut self.faces);
        let before = faces.len();
        faces.retain(|face| {
            let lengths = sides(face).map(|[from, to]| self.at(from).distance(self.at(to)));
            let longest = DVec3::from(lengths).max_position();
            let is_degenerate = self.area_normal(face).length() <= tolerance * lengths[longest];
            if is_degenerate && lengths.iter().filter(|&&length| length < lengths[longest]).count() == 2 {
                middles.insert(sides(face)[longest], face[(longest + 2) % 3].position);
            }
            !is_degenerate
        });
        let dropped = before - faces.len();
        for face in faces {
            self.add_split(face, &middles);
        }
        dropped
    }

    fn add_split(&mut self, face: Face, middles: &BTreeMap<[u32; 2], u32>) {
        let mut pending = vec![face];
        // Each edge is split at most once per face, so that a cycle of slivers terminates.
        let mut done = BTreeSet::new();
        while let Some(face) = pending.pop() {
            let edges = sides(&face);
            let Some(side) = (0..3).find(|&side| middles.contains_key(&edges[side]) && done.insert(edges[side])) else {
                self.faces.push(face);
                continue;
            };
            let ([a, b, c], middle) = ([0, 1, 2].map(|step| face[(side + step) % 3]), middles[&edges[side]]);
            let start = self.at(a.position);
            let fraction = start.distance(self.at(middle)) / start.distance(self.at(b.position));
            let between = self.corner_between(a, b, fraction as f32, middle);
            pending
                .extend([[between, b, c], [a, between, c]].iter().filter(|part| self.area_normal(part) != DVec3::ZERO));
        }
    }

    /// Keeps the first face on any three positions, whatever the winding of the others. Returns the number removed.
    pub fn remove_duplicate_faces(&mut self) -> usize {
        let (before, mut seen) = (self.faces.len(), BTreeSet::new());
        self.faces.retain(|face| {
            let mut positions = face.map(|corner| corner.position);
            positions.sort_unstable();
            seen.insert(positions)
        });
        before - self.faces.len()
    }
}
