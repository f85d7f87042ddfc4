//! Keeps a tear from shedding crumbs. Where rips run side by side, the few faces between them stay on as a tatter.

use crate::cloth::faces::{Corner, Faces};
use crate::solver::records::Particle;
use glam::Vec3;
use halyard_core::UnionFind;

/// The most triangles in a crumb, and the most of the whole sheet that it may be.
const CRUMB_TRIANGLES: usize = 24;
const CRUMB_SHARE: usize = 5;

/// An edge that has just come apart, by the particles at its ends.
struct Seam {
    on_crumb: [usize; 2],
    on_cloth: [usize; 2],
}

/// Joins each unpinned crumb of `after` to a larger piece, by the nearest edge that they shared `before`.
pub fn gather(before: &Faces, after: Faces, mut particles: Vec<Particle>) -> (Faces, Vec<Particle>) {
    let mut groups = UnionFind::new(particles.len());
    after.edges().for_each(|sides| groups.union(sides[0].ends[0] as usize, sides[0].ends[1] as usize));
    let pieces: Vec<_> = (0..particles.len()).map(|particle| groups.find(particle)).collect();
    let mut seams = seams(before, &after, &particles, &pieces);
    if seams.is_empty() {
        return (after, particles);
    }
    let gaps =
        |seam: &Seam| [0, 1].map(|end| particles[seam.on_cloth[end]].position - particles[seam.on_crumb[end]].position);
    seams.sort_by_key(|seam| gaps(seam).map(Vec3::length).iter().sum::<f32>().to_bits());

    let mut moves = vec![None; particles.len()];
    let mut heirs: Vec<_> = (0..particles.len()).collect();
    for seam in &seams {
        moves[pieces[seam.on_crumb[0]]].get_or_insert_with(|| {
            (0..2).for_each(|end| heirs[seam.on_crumb[end]] = seam.on_cloth[end]);
            (gaps(seam).iter().sum::<Vec3>() / 2.0, particles[seam.on_cloth[0]].velocity)
        });
    }
    for (particle, &piece) in particles.iter_mut().zip(&pieces) {
        if let Some((shift, velocity)) = moves[piece] {
            (particle.position, particle.velocity) = (particle.position + shift, velocity);
        }
    }
    let kept: Vec<_> = (0..particles.len()).filter(|&particle| heirs[particle] == particle).collect();
    let renumbered = |corner: &Corner| {
        let particle = kept.partition_point(|&kept| kept < heirs[corner.particle as usize]) as u32;
        Corner { particle, ..*corner }
    };
    let corners = after.corners.iter().map(renumbered).collect();
    let knots = kept.iter().map(|&particle| after.knots[particle]).collect();
    (Faces::new(after.order, corners, knots, after.looks), kept.iter().map(|&particle| particles[particle]).collect())
}

fn seams(before: &Faces, after: &Faces, particles: &[Particle], pieces: &[usize]) -> Vec<Seam> {
    let mut triangles = vec![0; particles.len()];
    after.triangles().for_each(|[corner, ..]| triangles[pieces[after.particle(corner)]] += 1);
    let most = CRUMB_TRIANGLES.min(triangles.iter().sum::<usize>() / CRUMB_SHARE);
    let mut is_crumb: Vec<_> = triangles.iter().map(|&count| count <= most).collect();
    for ((particle, knot), &piece) in particles.iter().zip(&after.knots).zip(pieces) {
        is_crumb[piece] &= particle.inverse_mass != 0.0 || knot.is_loose;
    }
    let mut seams = Vec::new();
    for sides in before.edges() {
        let ends = || sides.iter().map(|side| before.corners_of(side).map(|corner| after.particle(corner)));
        if let Some(on_cloth) = ends().find(|ends| !is_crumb[pieces[ends[0]]]) {
            seams.extend(ends().filter(|ends| is_crumb[pieces[ends[0]]]).map(|on_crumb| Seam { on_crumb, on_cloth }));
        }
    }
    seams
}
