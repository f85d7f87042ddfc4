//! Tearing, as a cohesive zone. On the GPU a thread carries no more than the fabric's strength, and less as it is pulled
//! further. This finds the edges that have failed, and splits the cloth there.

use super::fragments;
use super::splitting::CornerPriority;
use crate::deformable::cloth::face_mesh::{FaceMesh, Rim};
use crate::deformable::cloth::material_maps::{least, mean};
use crate::deformable::cloth::stencil::Stencil;
use crate::deformable::cloth::stiffness::stretch_under;
use crate::deformable::solver::records::{MembraneRecord, Particle, StretchRecord};
use crate::deformable::topology::{Edge, Topology};
use glam::{Vec3, vec2};

/// As in `sim/cloth/membrane.wgsl`.
const TEAR_OPENING: f32 = 0.5;
/// An edge has failed once it has opened by this fraction of that.
const FAILURE_FRACTION: f32 = 0.6;
/// No edge can have failed while the largest strain is less.
pub const MIN_TEARING_STRAIN: f32 = 0.2;
/// A failure this many spacings from every rim counts as a new tear.
const NEW_TEAR_DISTANCE: f32 = 6.0;

pub struct Tear {
    pub faces: FaceMesh,
    pub particles: Vec<Particle>,
    /// The middle of the most stretched edge, relative to the body's origin.
    pub position: Vec3,
    /// Some of it lies far from every earlier tear.
    pub is_new_tear: bool,
}

/// The edges that have failed, each with its extension past its peak force.
pub fn failed_edges(
    topology: &Topology,
    stencil: &Stencil,
    particles: &[Particle],
    (record, membrane): &(StretchRecord, MembraneRecord),
) -> Vec<(Edge, f32)> {
    let tearing_stretch = |&Edge { ends, .. }: &Edge| {
        let Some(factors) = &stencil.factors else { return record.tearing_stretch };
        let threads = membrane.stiffness * vec2(mean(&factors.warp, ends), mean(&factors.weft, ends));
        let (strength, locked) = (membrane.strength * least(&factors.strength, ends), membrane.locked);
        stretch_under(strength, threads.max_element().min(locked), locked, record.locking_stretch - 1.0)
    };
    let opening = |edge: &Edge, unstrained: f32| {
        let [first, second] = edge.ends.map(|end| particles[end as usize].position);
        first.distance(second) - unstrained * tearing_stretch(edge)
    };
    let needed = |edge: &Edge| FAILURE_FRACTION * TEAR_OPENING * edge.length.max(record.spacing);
    let openings =
        topology.edges.iter().enumerate().map(|(index, it)| (*it, opening(it, stencil.max_length(topology, index))));
    let (mut failed, mut oblique): (Vec<_>, Vec<_>) = openings.partition(|(edge, opening)| *opening > needed(edge));
    // An edge that crosses a tear obliquely opens less, and on its own that could be shear. Beside a failed one it is not.
    let mut is_at_tear = vec![false; particles.len()];
    failed.iter().flat_map(|(edge, _)| edge.ends).for_each(|end| is_at_tear[end as usize] = true);
    oblique.retain(|(edge, _)| {
        edge.ends.iter().all(|&end| is_at_tear[end as usize]) && opening(edge, edge.length) > 0.25 * needed(edge)
    });
    failed.extend(oblique);
    failed
}

impl Tear {
    /// `failed_edges` must not be empty.
    pub fn new(faces: &FaceMesh, particles: &[Particle], failed_edges: &[(Edge, f32)], spacing: f32) -> Self {
        let mut ends: Vec<_> = failed_edges.iter().map(|(edge, _)| edge.ends).collect();
        ends.sort_unstable();
        let mut severed = vec![false; faces.corners.len()];
        for half_edges in faces.edges().filter(|half_edges| ends.binary_search(&half_edges[0].ends).is_ok()) {
            half_edges.iter().for_each(|half_edge| severed[half_edge.corner] = true);
        }
        // A face keeps its pinned corners, so a scrap of cloth is left on each pin.
        let is_pinned = |particle: usize| particles[particle].inverse_mass == 0.0;
        let detached =
            faces.detach(&severed, |particle| CornerPriority { is_pinned: is_pinned(particle), weight: 1.0 });
        let mut split = faces.split(&detached, true);
        split.mark_rim(|_| Rim::Torn);

        let mut sums = vec![(0.0, Vec3::ZERO, Vec3::ZERO); split.parents.len()];
        for corner in (0..detached.len()).filter(|&corner| detached[corner]) {
            let (position, velocity) = recoil(faces, particles, &detached, corner);
            let particle = split.faces.particle(corner);
            sums[particle] = (sums[particle].0 + 1.0, sums[particle].1 + position, sums[particle].2 + velocity);
            split.faces.rest_particles[particle].is_torn_from_pin |= is_pinned(faces.particle(corner));
        }
        let place = |(&parent, (count, position, velocity)): (&usize, (f32, Vec3, Vec3))| match count > 0.0 {
            true => Particle { position: position / count, velocity: velocity / count, ..particles[parent] },
            false => particles[parent],
        };

        let (worst, _) =
            failed_edges.iter().fold(failed_edges[0], |worst, &next| if next.1 > worst.1 { next } else { worst });
        let [first, second] = worst.ends.map(|end| particles[end as usize].position);
        let rims: Vec<_> =
            faces.rest_particles.iter().filter(|rest| rest.rim != Rim::Intact).map(|rest| rest.position).collect();
        let is_new_tear = |[end, _]: &[u32; 2]| {
            rims.iter()
                .all(|rim| rim.distance(faces.rest_particles[*end as usize].position) > NEW_TEAR_DISTANCE * spacing)
        };
        let placed = split.parents.iter().zip(sums).map(place).collect();
        let (torn, placed) = fragments::rejoin(faces, split.faces, placed);
        Self {
            faces: torn,
            particles: placed,
            position: first.midpoint(second),
            is_new_tear: ends.iter().any(is_new_tear),
        }
    }
}

/// The position and velocity of a detached corner, once it has sprung back towards the corner that it was pulled
/// furthest from.
fn recoil(faces: &FaceMesh, particles: &[Particle], detached: &[bool], corner: usize) -> (Vec3, Vec3) {
    let own = &particles[faces.particle(corner)];
    let kept =
        (1..faces.corners_per_face).map(|steps| faces.corner_after(corner, steps)).filter(|&other| !detached[other]);
    let shrinking = kept.map(|other| {
        let holder = &particles[faces.particle(other)];
        (faces.position(other).distance(faces.position(corner)) / holder.position.distance(own.position), holder)
    });
    let (fraction, holder) =
        shrinking.fold((1.0, own), |shortest, next| if next.0 < shortest.0 { next } else { shortest });
    (holder.position.lerp(own.position, fraction), holder.velocity)
}
