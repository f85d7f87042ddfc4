//! Makes the winding of each connected component consistent, and orients closed components outward.

use super::surface::{Surface, sides};
use glam::DVec3;
use std::f64::consts::PI;

/// Faces connected by manifold edges.
struct Component {
    faces: Vec<usize>,
    /// Negative if it is wound inward, and zero if it is open.
    volume: f64,
    bounds: [DVec3; 2],
}

impl Surface {
    /// Returns the number of faces flipped.
    pub fn orient_faces(&mut self) -> usize {
        let adjacency = self.face_adjacency();
        let mut flipped = vec![None; self.faces.len()];
        let mut components = Vec::new();
        for seed in 0..self.faces.len() {
            if flipped[seed].is_none() {
                components.push(self.flood_fill(seed, &adjacency, &mut flipped));
            }
        }
        let mut flipped: Vec<bool> = flipped.into_iter().flatten().collect();
        let (outward, inward): (Vec<&Component>, Vec<&Component>) =
            components.iter().filter(|component| component.volume != 0.0).partition(|component| component.volume > 0.0);
        // An inward component inside an outward one is a cavity. It is flipped only with what encloses it.
        let is_within =
            |others: &[&Component], component| others.iter().any(|other| self.encloses(other, component, &flipped));
        let (cavities, inside_out): (Vec<_>, Vec<_>) =
            inward.into_iter().partition(|&component| is_within(&outward, component));
        let enclosed: Vec<_> =
            outward.into_iter().chain(cavities).filter(|&component| is_within(&inside_out, component)).collect();
        inside_out
            .iter()
            .chain(&enclosed)
            .flat_map(|component| &component.faces)
            .for_each(|&face| flipped[face] ^= true);
        for (index, &flip) in flipped.iter().enumerate() {
            if flip {
                self.faces[index].swap(1, 2);
            }
            let (area_normal, face) = (self.area_normal(&self.faces[index]), &mut self.faces[index]);
            if face.iter().all(|corner| corner.normal.is_some_and(|normal| normal.as_dvec3().dot(area_normal) < 0.0)) {
                face.iter_mut().for_each(|corner| corner.normal = corner.normal.map(|normal| -normal));
            }
        }
        flipped.into_iter().filter(|&flip| flip).count()
    }

    /// For each edge of each face: the neighbouring face if the edge is manifold, and whether their windings disagree.
    fn face_adjacency(&self) -> Vec<[Option<(u32, bool)>; 3]> {
        let mut all = Vec::with_capacity(self.faces.len() * 3);
        for (index, face) in self.faces.iter().enumerate() {
            for (side, edge) in sides(face).into_iter().enumerate() {
                all.push((edge, index as u32, side as u8, face[side].position == edge[0]));
            }
        }
        all.sort_unstable();
        let mut adjacency = vec![[None; 3]; self.faces.len()];
        for sharing in all.chunk_by(|a, b| a.0 == b.0) {
            if let [one, other] = sharing {
                for (from, to) in [(one, other), (other, one)] {
                    adjacency[from.1 as usize][usize::from(from.2)] = Some((to.1, from.3 == to.3));
                }
            }
        }
        adjacency
    }

    /// Finds the seed's component, and marks the faces to flip so that it takes the winding of most of its area.
    fn flood_fill(
        &self,
        seed: usize,
        adjacency: &[[Option<(u32, bool)>; 3]],
        flipped: &mut [Option<bool>],
    ) -> Component {
        flipped[seed] = Some(false);
        let apex = self.points(&self.faces[seed])[0];
        let (mut faces, mut visited, mut area, mut volume) = (vec![seed], 0, 0.0, 0.0);
        while let Some(&face) = faces.get(visited) {
            visited += 1;
            let flip = flipped[face] == Some(true);
            let (area_normal, sign) = (self.area_normal(&self.faces[face]), if flip { -1.0 } else { 1.0 });
            area += sign * area_normal.length();
            volume += sign * area_normal.dot(self.points(&self.faces[face])[0] - apex);
            for &(other, is_opposed) in adjacency[face].iter().flatten() {
                flipped[other as usize].get_or_insert_with(|| {
                    faces.push(other as usize);
                    flip != is_opposed
                });
            }
        }
        if area < 0.0 {
            faces.iter().for_each(|&face| flipped[face] = flipped[face].map(|flip| !flip));
            volume = -volume;
        }
        // A closed component may touch another along an edge, but then has two faces of its own there.
        let unpaired = faces.iter().flat_map(|&face| sides(&self.faces[face]).into_iter().zip(adjacency[face]));
        let mut boundary: Vec<_> = unpaired.filter(|(_, other)| other.is_none()).map(|(edge, _)| edge).collect();
        boundary.sort_unstable();
        let is_closed = boundary.chunk_by(|a, b| a == b).all(|sharing| sharing.len() % 2 == 0);
        let bounds = self.bounds(faces.iter().map(|&face| &self.faces[face]));
        Component { faces, volume: if is_closed { volume } else { 0.0 }, bounds }
    }

    /// Tests the solid angle that `outer` subtends at a point of `inner` (Van Oosterom and Strackee).
    fn encloses(&self, outer: &Component, inner: &Component, flipped: &[bool]) -> bool {
        if !(outer.bounds[0].cmplt(inner.bounds[0]).all() && outer.bounds[1].cmpgt(inner.bounds[1]).all()) {
            return false;
        }
        let eye = self.points(&self.faces[inner.faces[0]])[0];
        let half_angle = |&face: &usize| {
            let [a, b, c] = self.points(&self.faces[face]).map(|point| (point - eye).normalize_or_zero());
            let angle = libm::atan2(a.cross(b).dot(c), 1.0 + a.dot(b) + b.dot(c) + c.dot(a));
            if flipped[face] { -angle } else { angle }
        };
        outer.faces.iter().map(half_angle).sum::<f64>().abs() > PI
    }
}
