//! Midpoint subdivision. It preserves the shape and creates no T-junctions.

use super::surface::{Face, Surface, sides};
use std::collections::BTreeMap;

impl Surface {
    /// Splits each edge longer than `length` once. Returns whether any was split.
    pub fn split_edges_longer_than(&mut self, length: f32) -> bool {
        let mut midpoints = BTreeMap::new();
        let mut split = Vec::with_capacity(self.faces.len());
        for face in std::mem::take(&mut self.faces) {
            let midpoint_indices = sides(&face).map(|edge| {
                let [from, to] = edge.map(|end| self.at(end));
                (from.distance(to) > f64::from(length)).then(|| {
                    *midpoints.entry(edge).or_insert_with(|| {
                        self.positions.push(from.midpoint(to).as_vec3());
                        self.positions.len() as u32 - 1
                    })
                })
            });
            self.split_face(face, midpoint_indices, &mut split);
        }
        self.faces = split;
        !midpoints.is_empty()
    }

    fn split_face(&mut self, face: Face, midpoint_indices: [Option<u32>; 3], split: &mut Vec<Face>) {
        // Rotate the corners so that the split edges come first.
        let first = (0..3)
            .find(|&side| midpoint_indices[side].is_some() && midpoint_indices[(side + 2) % 3].is_none())
            .unwrap_or(0);
        let rotated = [0, 1, 2].map(|step| (first + step) % 3);
        let [a, b, c] = rotated.map(|corner| face[corner]);
        let halfway =
            |side: usize| Some(self.corner_between(face[side], face[(side + 1) % 3], 0.5, midpoint_indices[side]?));
        match rotated.map(halfway) {
            [Some(ab), Some(bc), Some(ca)] => split.extend([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]),
            [Some(ab), Some(bc), None] => {
                let [from_a, from_c] =
                    [(a, bc), (c, ab)].map(|(from, to)| self.at(from.position).distance(self.at(to.position)));
                split.push([ab, b, bc]);
                split.extend(if from_a < from_c { [[a, ab, bc], [a, bc, c]] } else { [[a, ab, c], [ab, bc, c]] });
            }
            [Some(ab), None, _] => split.extend([[a, ab, c], [ab, b, c]]),
            [None, ..] => split.push(face),
        }
    }
}
