//! Winds the faces of each piece of a surface alike, and closed pieces outward.

use super::surface::{Surface, sides};
use glam::DVec3;
use std::f64::consts::PI;

/// Faces that are joined by edges at which only two meet.
struct Piece {
    faces: Vec<usize>,
    /// Negative if it is wound inward, and zero if it is open.
    volume: f64,
    bounds: [DVec3; 2],
}

impl Surface {
    /// Returns how many faces were turned over.
    pub fn wind_alike(&mut self) -> usize {
        let across = self.faces_across();
        let mut turned = vec![None; self.faces.len()];
        let mut pieces = Vec::new();
        for seed in 0..self.faces.len() {
            if turned[seed].is_none() {
                pieces.push(self.spread(seed, &across, &mut turned));
            }
        }
        let mut turned: Vec<bool> = turned.into_iter().flatten().collect();
        let (outward, inward): (Vec<&Piece>, Vec<&Piece>) =
            pieces.iter().filter(|piece| piece.volume != 0.0).partition(|piece| piece.volume > 0.0);
        // A piece that faces in from within another is a hollow. It turns only if all that is around it does.
        let is_within = |others: &[&Piece], piece| others.iter().any(|other| self.encloses(other, piece, &turned));
        let (hollows, inside_out): (Vec<_>, Vec<_>) = inward.into_iter().partition(|&piece| is_within(&outward, piece));
        let held: Vec<_> = outward.into_iter().chain(hollows).filter(|&piece| is_within(&inside_out, piece)).collect();
        inside_out.iter().chain(&held).flat_map(|piece| &piece.faces).for_each(|&face| turned[face] ^= true);
        for (index, &turn) in turned.iter().enumerate() {
            if turn {
                self.faces[index].swap(1, 2);
            }
            let (span, face) = (self.span(&self.faces[index]), &mut self.faces[index]);
            if face.iter().all(|corner| corner.normal.is_some_and(|normal| normal.as_dvec3().dot(span) < 0.0)) {
                face.iter_mut().for_each(|corner| corner.normal = corner.normal.map(|normal| -normal));
            }
        }
        turned.into_iter().filter(|&turn| turn).count()
    }

    /// For each side of each face: the one other face on it, and whether their windings clash.
    fn faces_across(&self) -> Vec<[Option<(u32, bool)>; 3]> {
        let mut all = Vec::with_capacity(self.faces.len() * 3);
        for (index, face) in self.faces.iter().enumerate() {
            for (side, edge) in sides(face).into_iter().enumerate() {
                all.push((edge, index as u32, side as u8, face[side].position == edge[0]));
            }
        }
        all.sort_unstable();
        let mut across = vec![[None; 3]; self.faces.len()];
        for sharing in all.chunk_by(|a, b| a.0 == b.0) {
            if let [one, other] = sharing {
                for (from, to) in [(one, other), (other, one)] {
                    across[from.1 as usize][usize::from(from.2)] = Some((to.1, from.3 == to.3));
                }
            }
        }
        across
    }

    /// Finds the seed's piece, and marks the faces to turn so that it is wound as most of its area is.
    fn spread(&self, seed: usize, across: &[[Option<(u32, bool)>; 3]], turned: &mut [Option<bool>]) -> Piece {
        turned[seed] = Some(false);
        let apex = self.points(&self.faces[seed])[0];
        let (mut faces, mut visited, mut area, mut volume) = (vec![seed], 0, 0.0, 0.0);
        while let Some(&face) = faces.get(visited) {
            visited += 1;
            let turn = turned[face] == Some(true);
            let (span, sign) = (self.span(&self.faces[face]), if turn { -1.0 } else { 1.0 });
            area += sign * span.length();
            volume += sign * span.dot(self.points(&self.faces[face])[0] - apex);
            for &(other, clashes) in across[face].iter().flatten() {
                turned[other as usize].get_or_insert_with(|| {
                    faces.push(other as usize);
                    turn != clashes
                });
            }
        }
        if area < 0.0 {
            faces.iter().for_each(|&face| turned[face] = turned[face].map(|turn| !turn));
            volume = -volume;
        }
        // A closed piece may touch another along an edge, but it then has two faces of its own there.
        let unpaired = faces.iter().flat_map(|&face| sides(&self.faces[face]).into_iter().zip(across[face]));
        let mut rim: Vec<_> = unpaired.filter(|(_, other)| other.is_none()).map(|(edge, _)| edge).collect();
        rim.sort_unstable();
        let is_closed = rim.chunk_by(|a, b| a == b).all(|sharing| sharing.len() % 2 == 0);
        let bounds = self.bounds(faces.iter().map(|&face| &self.faces[face]));
        Piece { faces, volume: if is_closed { volume } else { 0.0 }, bounds }
    }

    /// By the solid angle that `outer` fills, seen from a point of `inner` (Van Oosterom and Strackee).
    fn encloses(&self, outer: &Piece, inner: &Piece, turned: &[bool]) -> bool {
        if !(outer.bounds[0].cmplt(inner.bounds[0]).all() && outer.bounds[1].cmpgt(inner.bounds[1]).all()) {
            return false;
        }
        let eye = self.points(&self.faces[inner.faces[0]])[0];
        let half_angle = |&face: &usize| {
            let [a, b, c] = self.points(&self.faces[face]).map(|point| (point - eye).normalize_or_zero());
            let angle = libm::atan2(a.cross(b).dot(c), 1.0 + a.dot(b) + b.dot(c) + c.dot(a));
            if turned[face] { -angle } else { angle }
        };
        outer.faces.iter().map(half_angle).sum::<f64>().abs() > PI
    }
}
