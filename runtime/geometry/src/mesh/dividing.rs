//! Splits edges at their midpoints. The shape does not change, and no crack opens.

use super::surface::{Face, Surface, sides};
use std::collections::BTreeMap;

impl Surface {
    /// Splits every edge that is longer than `length`, once. Says whether there was any.
    pub fn halve_edges_over(&mut self, length: f32) -> bool {
        let mut midpoints = BTreeMap::new();
        let mut divided = Vec::with_capacity(self.faces.len());
        for face in std::mem::take(&mut self.faces) {
            let middles = sides(&face).map(|edge| {
                let [from, to] = edge.map(|end| self.at(end));
                (from.distance(to) > f64::from(length)).then(|| {
                    *midpoints.entry(edge).or_insert_with(|| {
                        self.positions.push(from.midpoint(to).as_vec3());
                        self.positions.len() as u32 - 1
                    })
                })
            });
            self.divide(face, middles, &mut divided);
        }
        self.faces = divided;
        !midpoints.is_empty()
    }

    fn divide(&mut self, face: Face, middles: [Option<u32>; 3], divided: &mut Vec<Face>) {
        // Turned so that the sides which split come first.
        let first = (0..3).find(|&side| middles[side].is_some() && middles[(side + 2) % 3].is_none()).unwrap_or(0);
        let turned = [0, 1, 2].map(|step| (first + step) % 3);
        let [a, b, c] = turned.map(|corner| face[corner]);
        let halfway = |side: usize| Some(self.corner_between(face[side], face[(side + 1) % 3], 0.5, middles[side]?));
        match turned.map(halfway) {
            [Some(ab), Some(bc), Some(ca)] => divided.extend([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]),
            [Some(ab), Some(bc), None] => {
                let [from_a, from_c] =
                    [(a, bc), (c, ab)].map(|(from, to)| self.at(from.position).distance(self.at(to.position)));
                divided.push([ab, b, bc]);
                divided.extend(if from_a < from_c { [[a, ab, bc], [a, bc, c]] } else { [[a, ab, c], [ab, bc, c]] });
            }
            [Some(ab), None, _] => divided.extend([[a, ab, c], [ab, b, c]]),
            [None, ..] => divided.push(face),
        }
    }
}
