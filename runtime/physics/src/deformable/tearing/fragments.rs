//! Keeps a tear from shedding tiny fragments. Where tears run side by side, the few faces between them stay attached.

use crate::deformable::cloth::face_mesh::{Corner, FaceMesh};
use crate::deformable::solver::records::Particle;
use glam::Vec3;
use halyard_core::UnionFind;

/// A fragment has at most this many triangles, and the whole cloth at least this many times more.
const MAX_FRAGMENT_TRIANGLES: usize = 24;
const MIN_SIZE_RATIO: usize = 5;

/// An edge that has just come apart, by the particles at its ends.
struct Seam {
    on_fragment: [usize; 2],
    on_cloth: [usize; 2],
}

/// Joins each unpinned fragment of `after` to a larger piece, by the nearest edge that they shared `before`.
pub fn rejoin(before: &FaceMesh, after: FaceMesh, mut particles: Vec<Particle>) -> (FaceMesh, Vec<Particle>) {
    let mut groups = UnionFind::new(particles.len());
    after.edges().for_each(|half_edges| groups.union(half_edges[0].ends[0] as usize, half_edges[0].ends[1] as usize));
    let pieces: Vec<_> = (0..particles.len()).map(|particle| groups.find(particle)).collect();
    let mut seams = seams(before, &after, &particles, &pieces);
    if seams.is_empty() {
        return (after, particles);
    }
    let gaps = |seam: &Seam| {
        [0, 1].map(|end| particles[seam.on_cloth[end]].position - particles[seam.on_fragment[end]].position)
    };
    seams.sort_by_key(|seam| gaps(seam).map(Vec3::length).iter().sum::<f32>().to_bits());

    let mut moves = vec![None; particles.len()];
    let mut merged_into: Vec<_> = (0..particles.len()).collect();
    for seam in &seams {
        moves[pieces[seam.on_fragment[0]]].get_or_insert_with(|| {
            (0..2).for_each(|end| merged_into[seam.on_fragment[end]] = seam.on_cloth[end]);
            (gaps(seam).iter().sum::<Vec3>() / 2.0, particles[seam.on_cloth[0]].velocity)
        });
    }
    for (particle, &piece) in particles.iter_mut().zip(&pieces) {
        if let Some((shift, velocity)) = moves[piece] {
            (particle.position, particle.velocity) = (particle.position + shift, velocity);
        }
    }
    let kept: Vec<_> = (0..particles.len()).filter(|&particle| merged_into[particle] == particle).collect();
    let renumbered = |corner: &Corner| {
        let particle = kept.partition_point(|&kept| kept < merged_into[corner.particle as usize]) as u32;
        Corner { particle, ..*corner }
    };
    let corners = after.corners.iter().map(renumbered).collect();
    let rest_particles = kept.iter().map(|&particle| after.rest_particles[particle]).collect();
    (
        FaceMesh::new(after.corners_per_face, corners, rest_particles, after.vertices),
        kept.iter().map(|&particle| particles[particle]).collect(),
    )
}

fn seams(before: &FaceMesh, after: &FaceMesh, particles: &[Particle], pieces: &[usize]) -> Vec<Seam> {
    let mut triangles = vec![0; particles.len()];
    after.triangles().for_each(|[corner, ..]| triangles[pieces[after.particle(corner)]] += 1);
    let max_triangles = MAX_FRAGMENT_TRIANGLES.min(triangles.iter().sum::<usize>() / MIN_SIZE_RATIO);
    let mut is_fragment: Vec<_> = triangles.iter().map(|&count| count <= max_triangles).collect();
    for ((particle, rest), &piece) in particles.iter().zip(&after.rest_particles).zip(pieces) {
        is_fragment[piece] &= particle.inverse_mass != 0.0 || rest.is_torn_from_pin;
    }
    let mut seams = Vec::new();
    for half_edges in before.edges() {
        let ends =
            || half_edges.iter().map(|half_edge| before.corners_of(half_edge).map(|corner| after.particle(corner)));
        if let Some(on_cloth) = ends().find(|ends| !is_fragment[pieces[ends[0]]]) {
            seams.extend(
                ends().filter(|ends| is_fragment[pieces[ends[0]]]).map(|on_fragment| Seam { on_fragment, on_cloth }),
            );
        }
    }
    seams
}
