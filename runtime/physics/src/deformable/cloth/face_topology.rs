//! Builds a topology from a face mesh: each edge is a distance constraint, and each face divides its area among its
//! corners.

use super::face_mesh::{FaceMesh, HalfEdge, hash_noise};
use super::patches::Patches;
use super::vertices;
use crate::deformable::topology::{Edge, Elements, Topology, TopologySource};
use glam::{Vec2, Vec3};
use halyard_core::UnionFind;
use halyard_geometry::mesh::Mesh;

/// A particle's smallest area, over the mean. A lighter one would be thrown about by its neighbours.
const MIN_AREA_RATIO: f32 = 0.25;
/// The fraction by which the edges of torn cloth vary in strength, so that a tear wanders.
const UNEVENNESS: f32 = 0.08;

impl Topology {
    pub fn from_mesh(source: TopologySource, mesh: &Mesh) -> Self {
        let spacing = Vec2::splat((2.0 * mesh.area() / mesh.triangles.len() as f32).sqrt());
        Self::from_faces(source, FaceMesh::from_mesh(mesh), mesh.area(), mesh.bounds(), spacing, false)
    }

    /// The same cloth after a tear or a cut.
    pub fn with_faces(&self, faces: FaceMesh) -> Self {
        Self::from_faces(self.source.clone(), faces, self.area, self.bounds, self.spacing, true)
    }

    fn from_faces(
        source: TopologySource,
        faces: FaceMesh,
        area: f32,
        bounds: [Vec3; 2],
        spacing: Vec2,
        is_split: bool,
    ) -> Self {
        let positions: Vec<_> = faces.rest_particles.iter().map(|rest| rest.position).collect();
        let areas = areas(&faces, area);
        let edge = |half_edges: &[HalfEdge]| {
            let [first, second] = half_edges[0].ends.map(|end| &faces.rest_particles[end as usize]);
            let length = first.position.distance(second.position).max(1e-6 * spacing.min_element());
            let unevenness =
                if is_split { hash_noise(first.original.wrapping_add(second.original << 12)).x } else { 0.0 };
            let area: f32 = half_edges.iter().map(|half_edge| strip_area(&faces, half_edge.corner)).sum();
            let width = (area / length).max(1e-4 * length) * (1.0 + UNEVENNESS * unevenness);
            Edge { ends: half_edges[0].ends, length, width }
        };
        let mut edges: Vec<_> = faces.edges().map(edge).collect();
        if let TopologySource::Grid(grid) = &source {
            // The order of the intact grid, which needs only four colours.
            edges.sort_by_cached_key(|edge| {
                let [first, second] = edge.ends.map(|end| faces.rest_particles[end as usize].original);
                let (start, columns) = (first.min(second), grid.counts.x);
                if first.abs_diff(second) == 1 { start % columns % 2 } else { 2 + start / columns % 2 }
            });
        } else {
            // The edges that are solved last are solved best, and the same error strains a short one more.
            edges.sort_by_key(|edge| std::cmp::Reverse((2.0 * edge.length / spacing.x).min(1.0).to_bits() >> 23));
        }
        let mut groups = UnionFind::new(positions.len());
        edges.iter().for_each(|edge| groups.union(edge.ends[0] as usize, edge.ends[1] as usize));
        let authored =
            if let TopologySource::Mesh(mesh) = &source { &*mesh.mesh().attributes } else { &Default::default() };
        let (vertices, attributes, indices) = vertices::build(&faces, authored, spacing.min_element());
        Self {
            source,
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
            elements: Elements::Faces(faces),
            is_split,
        }
    }
}

fn areas(faces: &FaceMesh, total: f32) -> Vec<f32> {
    let mut areas = vec![0.0; faces.rest_particles.len()];
    for corner in 0..faces.corners.len() {
        areas[faces.particle(corner)] += faces.vector_area(corner).length() / faces.corners_per_face as f32;
    }
    let min_area = MIN_AREA_RATIO * total / areas.len() as f32;
    let scale = (f64::from(total) / areas.iter().map(|area| f64::from(area.max(min_area))).sum::<f64>()) as f32;
    areas.iter().map(|area| area.max(min_area) * scale).collect()
}

/// The area of a face that the edge from `corner` represents. A quad counts twice, as warp and as weft.
///
/// In a triangle, one edge may carry a load alone or share it with another, depending on its direction. This blend of
/// cotangent weights and equal ones keeps both cases within a fifth of the fabric's strength, for right-angled
/// triangles pulled along their legs and for equilateral ones.
fn strip_area(faces: &FaceMesh, corner: usize) -> f32 {
    let area = faces.vector_area(corner).length();
    if faces.corners_per_face == 4 {
        return area / 2.0;
    }
    let weights = [0, 1, 2].map(|side| {
        let [from, to, apex] =
            [0, 1, 2].map(|steps| faces.position(faces.corner_after(corner, side + steps)).as_dvec3());
        (from - apex).dot(to - apex).max(0.0) * from.distance_squared(to)
    });
    area * (0.55 + 0.8 * (weights[0] / weights.iter().sum::<f64>().max(f64::MIN_POSITIVE)) as f32)
}
