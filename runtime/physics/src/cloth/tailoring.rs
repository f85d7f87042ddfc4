//! Makes a sheet from faces: each edge is a structural link, and each face shares its area among its corners.

use super::faces::{Faces, Side, scatter};
use super::patches::Patches;
use super::rips::trim;
use super::sheet::{Edge, Pattern, Sheet};
use glam::{Vec2, Vec3};
use halyard_core::UnionFind;
use halyard_geometry::mesh::Mesh;

/// The least area of a particle, over the mean. A lighter one would be thrown about by its neighbours.
const LEAST_AREA: f32 = 0.25;
/// Share by which the threads of split cloth differ, so that a rip wanders.
const UNEVENNESS: f32 = 0.08;

impl Sheet {
    pub fn of_mesh(pattern: Pattern, mesh: &Mesh) -> Self {
        let spacing = Vec2::splat((2.0 * mesh.area() / mesh.triangles.len() as f32).sqrt());
        Self::of_faces(pattern, Faces::of_mesh(mesh), mesh.area(), mesh.bounds(), spacing, false)
    }

    /// The same fabric, joined up in another way.
    pub fn split_into(&self, faces: Faces) -> Self {
        Self::of_faces(self.pattern.clone(), faces, self.area, self.bounds, self.spacing, true)
    }

    fn of_faces(pattern: Pattern, faces: Faces, area: f32, bounds: [Vec3; 2], spacing: Vec2, is_split: bool) -> Self {
        let positions: Vec<_> = faces.knots.iter().map(|knot| knot.position).collect();
        let areas = areas(&faces, area);
        let edge = |sides: &[Side]| {
            let [first, second] = sides[0].ends.map(|end| &faces.knots[end as usize]);
            let length = first.position.distance(second.position).max(1e-6 * spacing.min_element());
            let unevenness = if is_split { scatter(first.original.wrapping_add(second.original << 12)).x } else { 0.0 };
            let area: f32 = sides.iter().map(|side| strip_area(&faces, side.corner)).sum();
            let width = (area / length).max(1e-4 * length) * (1.0 + UNEVENNESS * unevenness);
            Edge { ends: sides[0].ends, length, width }
        };
        let mut edges: Vec<_> = faces.edges().map(edge).collect();
        if let Pattern::Grid(grid) = &pattern {
            // The order of the whole grid, which takes four colours.
            edges.sort_by_cached_key(|edge| {
                let [first, second] = edge.ends.map(|end| faces.knots[end as usize].original);
                let (start, columns) = (first.min(second), grid.counts.x);
                if first.abs_diff(second) == 1 { start % columns % 2 } else { 2 + start / columns % 2 }
            });
        } else {
            // The links that are solved last are solved best, and the same error strains a short one more.
            edges.sort_by_key(|edge| std::cmp::Reverse((2.0 * edge.length / spacing.x).min(1.0).to_bits() >> 23));
        }
        let mut groups = UnionFind::new(positions.len());
        edges.iter().for_each(|edge| groups.union(edge.ends[0] as usize, edge.ends[1] as usize));
        let authored =
            if let Pattern::Mesh(source) = &pattern { &*source.mesh().attributes } else { &Default::default() };
        let (vertices, attributes, indices) = trim::surface(&faces, authored, spacing.min_element());
        Self {
            pattern,
            area,
            bounds,
            spacing,
            pieces: (0..positions.len()).filter(|&particle| groups.find(particle) == particle).count() as u32,
            patches: Patches::new(&positions, &areas, &edges),
            vertices: vertices.into(),
            attributes: attributes.into(),
            indices: indices.into(),
            positions,
            areas,
            edges,
            faces: Some(faces),
            is_split,
            flesh: None,
        }
    }
}

fn areas(faces: &Faces, total: f32) -> Vec<f32> {
    let mut areas = vec![0.0; faces.knots.len()];
    for corner in 0..faces.corners.len() {
        areas[faces.particle(corner)] += faces.vector_area(corner).length() / faces.order as f32;
    }
    let least = LEAST_AREA * total / areas.len() as f32;
    let scale = (f64::from(total) / areas.iter().map(|area| f64::from(area.max(least))).sum::<f64>()) as f32;
    areas.iter().map(|area| area.max(least) * scale).collect()
}

/// The part of a face that the side from `corner` stands for. A quad counts twice, as warp and as weft.
///
/// In a triangle, one side may carry a pull alone or share it with another, depending on its direction. This blend of
/// cotangent weights and equal ones keeps both cases within a fifth of the fabric's strength, for right-angled
/// triangles pulled along their legs and for equilateral ones.
fn strip_area(faces: &Faces, corner: usize) -> f32 {
    let area = faces.vector_area(corner).length();
    if faces.order == 4 {
        return area / 2.0;
    }
    let weights = [0, 1, 2].map(|side| {
        let [from, to, apex] = [0, 1, 2].map(|steps| faces.position(faces.onward(corner, side + steps)).as_dvec3());
        (from - apex).dot(to - apex).max(0.0) * from.distance_squared(to)
    });
    area * (0.55 + 0.8 * (weights[0] / weights.iter().sum::<f64>().max(f64::MIN_POSITIVE)) as f32)
}
