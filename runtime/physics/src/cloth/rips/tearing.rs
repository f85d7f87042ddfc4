//! Tearing, as a cohesive zone. On the GPU a link carries no more than the fabric's strength, and less as it is pulled
//! further. Here the links that have all but let go are found, and the sheet is opened there.

use super::crumbs;
use super::splitting::Claim;
use crate::cloth::faces::{Faces, Rim};
use crate::cloth::sheet::{Edge, Sheet};
use crate::solver::records::{BodyRecord, Particle};
use glam::Vec3;

/// The stretch over which a link lets go, as a share of its length or of the spacing. As in `sim/holds.wgsl`.
const OPENING: f32 = 0.5;
/// Share of that stretch from which there is no way back.
const PARTED: f32 = 0.6;
/// No link can have parted while the greatest strain is less.
pub const TELLING_STRAIN: f32 = 0.2;
/// Spacings from every rim beyond which a break starts a new rip.
const APART: f32 = 6.0;

pub struct Tear {
    pub faces: Faces,
    pub particles: Vec<Particle>,
    /// Of the fabric that parted.
    pub width: f32,
    /// Where it was stretched most, among the particles.
    pub position: Vec3,
    /// Some of it lies far from every earlier tear.
    pub is_apart: bool,
}

/// The edges that have parted, each with its stretch past the peak of its force. It mirrors `excess` in the shader.
pub fn parted(sheet: &Sheet, particles: &[Particle], body: &BodyRecord) -> Vec<(Edge, f32)> {
    let overreach = |edge: &Edge| {
        let [first, second] = edge.ends.map(|end| &particles[end as usize]);
        let stretch = first.position.distance(second.position) - edge.length;
        let inverse_area = |end: u32| {
            let is_free = particles[end as usize].inverse_mass != 0.0;
            if is_free || first.inverse_mass + second.inverse_mass == 0.0 {
                1.0 / sheet.areas[end as usize]
            } else {
                0.0
            }
        };
        let compliance = edge.compliance(inverse_area(edge.ends[0]) + inverse_area(edge.ends[1]));
        let softness = (compliance * body.compliance - 0.5).max(0.0);
        let allowed = (stretch * softness / (1.0 + softness)).min(edge.length * (body.reach - 1.0));
        let beyond = stretch - allowed - body.tear_pull * edge.length / compliance;
        (beyond > PARTED * OPENING * edge.length.max(body.spacing)).then_some((*edge, beyond))
    };
    sheet.edges.iter().filter_map(overreach).collect()
}

impl Tear {
    /// `parted` is not empty.
    pub fn new(faces: &Faces, particles: &[Particle], parted: &[(Edge, f32)], spacing: f32) -> Self {
        let mut ends: Vec<_> = parted.iter().map(|(edge, _)| edge.ends).collect();
        ends.sort_unstable();
        let mut severed = vec![false; faces.corners.len()];
        for sides in faces.edges().filter(|sides| ends.binary_search(&sides[0].ends).is_ok()) {
            sides.iter().for_each(|side| severed[side.corner] = true);
        }
        // A face stays with its pins, so what is left on them is a scrap of cloth.
        let is_pinned = |particle: usize| particles[particle].inverse_mass == 0.0;
        let detached = faces.detach(&severed, |particle| Claim { is_pinned: is_pinned(particle), weight: 1.0 });
        let mut split = faces.split(&detached, true);
        split.mark_rim(|_| Rim::Torn);

        let mut sums = vec![(0.0, Vec3::ZERO, Vec3::ZERO); split.parents.len()];
        for corner in (0..detached.len()).filter(|&corner| detached[corner]) {
            let (position, velocity) = recoil(faces, particles, &detached, corner);
            let particle = split.faces.particle(corner);
            sums[particle] = (sums[particle].0 + 1.0, sums[particle].1 + position, sums[particle].2 + velocity);
            split.faces.knots[particle].is_loose |= is_pinned(faces.particle(corner));
        }
        let place = |(&parent, (count, position, velocity)): (&usize, (f32, Vec3, Vec3))| match count > 0.0 {
            true => Particle { position: position / count, velocity: velocity / count, ..particles[parent] },
            false => particles[parent],
        };

        let (worst, _) = parted.iter().fold(parted[0], |worst, &next| if next.1 > worst.1 { next } else { worst });
        let [first, second] = worst.ends.map(|end| particles[end as usize].position);
        let rims: Vec<_> = faces.knots.iter().filter(|knot| knot.rim != Rim::Whole).map(|knot| knot.position).collect();
        let is_apart = |[end, _]: &[u32; 2]| {
            rims.iter().all(|rim| rim.distance(faces.knots[*end as usize].position) > APART * spacing)
        };
        let placed = split.parents.iter().zip(sums).map(place).collect();
        let (torn, placed) = crumbs::gather(faces, split.faces, placed);
        Self {
            faces: torn,
            particles: placed,
            width: parted.iter().map(|(edge, _)| edge.width).sum(),
            position: first.midpoint(second),
            is_apart: ends.iter().any(is_apart),
        }
    }
}

/// The position and velocity of a corner that has sprung back towards the one that it was pulled furthest from.
fn recoil(faces: &Faces, particles: &[Particle], detached: &[bool], corner: usize) -> (Vec3, Vec3) {
    let own = &particles[faces.particle(corner)];
    let kept = (1..faces.order).map(|steps| faces.onward(corner, steps)).filter(|&other| !detached[other]);
    let shrinking = kept.map(|other| {
        let holder = &particles[faces.particle(other)];
        (faces.position(other).distance(faces.position(corner)) / holder.position.distance(own.position), holder)
    });
    let (share, holder) = shrinking.fold((1.0, own), |least, next| if next.0 < least.0 { next } else { least });
    (holder.position.lerp(own.position, share), holder.velocity)
}
