//! The stiffnesses of quadratic bending (Bergou et al. 2006), which `sim/cloth/bending.wgsl` applies.
//!
//! Bending is explicit, so it is softened to what the longest substep keeps stable. In a face mesh, faces differ in
//! size, so each bend is softened to suit the lightest of its particles. Between quads, a bend is the same as in a
//! grid.

use super::fabric::Fabric;
use super::face_mesh::{FaceMesh, HalfEdge};
use super::stencil::Spring;
use crate::deformable::solver::records::BendingRecord;
use crate::deformable::topology::{Adjacency, Topology};
use glam::{Vec2, Vec3};

/// The fraction of the largest stable stiffness that bending may use.
const BENDING_BUDGET: f32 = 0.5;
/// The line solver leaves no edge soft enough to add to the highest mode, so its grids can take more.
const LINE_BENDING_BUDGET: f32 = 0.56;
/// The seconds ahead at which bending is evaluated to damp it, where that is stable.
const MAX_DAMPING_TIME: f32 = 0.02;
/// At a non-manifold edge, only this many faces bend against each other.
const MAX_FACES_PER_EDGE: usize = 4;

/// Its energy is half of `stiffness` times the square of the weighted sum of its particles' positions.
struct Bend {
    /// Particles and their weights. An unused entry has zero weight.
    weights: [(usize, f32); 4],
    stiffness: f32,
}

/// A face mesh's bending, as springs of zero rest length.
pub struct BendingSprings {
    /// The stiffness along each edge.
    pub along_edges: Vec<f32>,
    /// The springs that are not along edges, sorted.
    pub distant: Vec<Spring>,
    pub damping_time: f32,
}

pub fn of_grid(spacing: Vec2, fabric: Fabric, dt: f32, uses_lines: bool) -> BendingRecord {
    let cell_mass = fabric.density * spacing.element_product();
    // The highest mode, a zigzag along an axis, has 16 times the stiffness of one bend.
    let zigzag =
        |axis: usize| 16.0 * fabric.bending * spacing[1 - axis] / (spacing[axis] * spacing[axis] * spacing[axis]);
    let (budget, min_damping_time) = if uses_lines { (LINE_BENDING_BUDGET, dt) } else { (BENDING_BUDGET, 2.0 * dt) };
    let max_damping_time = budget * cell_mass / ((zigzag(0) + zigzag(1)) * dt);
    let damping_time = max_damping_time.min(MAX_DAMPING_TIME).max(min_damping_time);
    let softening = (max_damping_time / damping_time).min(1.0);
    BendingRecord { stiffness: [0, 1].map(|axis| zigzag(axis) / 16.0 * softening).into(), damping_time, padding: 0 }
}

pub fn of_faces(
    topology: &Topology,
    faces: &FaceMesh,
    adjacency: &Adjacency,
    fabric: Fabric,
    dt: f32,
) -> BendingSprings {
    let mut bends = bends(faces, fabric.bending);
    let damping_time = soften(&mut bends, topology, fabric.density, dt);
    let (along_edges, distant) = springs(&bends, adjacency, topology.edges.len());
    BendingSprings { along_edges, distant, damping_time }
}

fn bends(faces: &FaceMesh, bending: f32) -> Vec<Bend> {
    let mut bends = Vec::new();
    for half_edges in faces.edges().map(|half_edges| &half_edges[..half_edges.len().min(MAX_FACES_PER_EDGE)]) {
        for (index, first) in half_edges.iter().enumerate() {
            for second in &half_edges[index + 1..] {
                if faces.corners_per_face == 4 {
                    bends.extend([0, 1].map(|end| quad_bend(faces, [first, second], end, bending)));
                } else {
                    bends.push(hinge(faces, [first, second], bending));
                }
            }
        }
    }
    bends.retain(|bend| bend.stiffness > 0.0 && stiffness_bound(bend).is_finite());
    bends
}

/// One end of the edge between two quads, and the particle before and after it.
fn quad_bend(faces: &FaceMesh, half_edges: [&HalfEdge; 2], end: usize, bending: f32) -> Bend {
    let [before, after] = half_edges.map(|half_edge| {
        let corner = faces.corners_of(half_edge)[end];
        let beyond = if corner == half_edge.corner { faces.previous(corner) } else { faces.next(corner) };
        (faces.particle(beyond), 1.0 / faces.position(beyond).distance(faces.position(corner)))
    });
    let middle = half_edges[0].ends[end] as usize;
    let length = faces.position(half_edges[0].corner).distance(faces.position(faces.next(half_edges[0].corner)));
    Bend {
        weights: [before, after, (middle, -before.1 - after.1), (middle, 0.0)],
        stiffness: bending * length / (1.0 / before.1 + 1.0 / after.1),
    }
}

/// A bend between two triangles. Its energy is least when they lie flat, so a crease in the mesh gets no stiffness.
fn hinge(faces: &FaceMesh, half_edges: [&HalfEdge; 2], bending: f32) -> Bend {
    let ends = half_edges[0].ends.map(|end| end as usize);
    let start = faces.rest_particles[ends[0]].position;
    let edge = faces.rest_particles[ends[1]].position - start;
    let tips = half_edges.map(|side| faces.previous(side.corner));
    let projections = tips.map(|tip| (faces.position(tip) - start).dot(edge) / edge.length_squared());
    let wings = [0, 1].map(|side| faces.position(tips[side]) - start - edge * projections[side]);
    let [first, second] = wings.map(Vec3::length_recip);
    let at_end = projections[0] * first + projections[1] * second;
    let flatness = -wings[0].dot(wings[1]) * first * second;
    Bend {
        weights: [
            (faces.particle(tips[0]), first),
            (faces.particle(tips[1]), second),
            (ends[0], at_end - first - second),
            (ends[1], -at_end),
        ],
        stiffness: bending * flatness * 2.0 * edge.length() / (wings[0].length() + wings[1].length()),
    }
}

/// Times a particle's weight, this bounds the stiffness that the bend adds to any motion of it.
fn stiffness_bound(bend: &Bend) -> f32 {
    bend.stiffness * bend.weights.iter().map(|(_, weight)| weight.abs()).sum::<f32>()
}

/// Softens each bend until it is stable. Returns the damping time, which is chosen to suit the median particle.
fn soften(bends: &mut [Bend], topology: &Topology, density: f32, dt: f32) -> f32 {
    let mut bounds = vec![f32::MIN_POSITIVE; topology.areas.len()];
    for bend in bends.iter() {
        bend.weights.iter().for_each(|&(particle, weight)| bounds[particle] += stiffness_bound(bend) * weight.abs());
    }
    let max_damping_time =
        |(stiffness_bound, area): (&f32, &f32)| BENDING_BUDGET * density * area / dt / stiffness_bound;
    let damping_times: Vec<_> = bounds.iter().zip(&topology.areas).map(max_damping_time).collect();
    let median = *damping_times.clone().select_nth_unstable_by(damping_times.len() / 2, f32::total_cmp).1;
    let damping_time = median.min(MAX_DAMPING_TIME).max(2.0 * dt);
    for bend in bends {
        bend.stiffness *=
            bend.weights.iter().map(|&(particle, _)| damping_times[particle] / damping_time).fold(1.0, f32::min);
    }
    damping_time
}

/// Expands bends into springs of zero rest length: the stiffness along each edge, and the other springs, sorted.
fn springs(bends: &[Bend], adjacency: &Adjacency, edges: usize) -> (Vec<f32>, Vec<Spring>) {
    let (mut along_edges, mut distant) = (vec![0.0; edges], Vec::new());
    for bend in bends {
        for (index, &(from, first)) in bend.weights.iter().enumerate() {
            for &(to, second) in bend.weights[index + 1..].iter().filter(|&&(to, weight)| to != from && weight != 0.0) {
                let stiffness = -bend.stiffness * first * second;
                match adjacency.of(from as u32).iter().find(|(other, _)| *other as usize == to) {
                    Some(&(_, edge)) => along_edges[edge as usize] += stiffness,
                    None => distant.extend([Spring { from, to, stiffness }, Spring { from: to, to: from, stiffness }]),
                }
            }
        }
    }
    distant.sort_by_key(|spring| (spring.from, spring.to));
    distant.dedup_by(|spring, kept| {
        let is_same = (spring.from, spring.to) == (kept.from, kept.to);
        kept.stiffness += if is_same { spring.stiffness } else { 0.0 };
        is_same
    });
    (along_edges, distant)
}
