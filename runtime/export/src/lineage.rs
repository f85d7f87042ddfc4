//! Finds, when a cloth has torn or a rope has parted, which of its old vertices each new one came from.
//!
//! With that, the frames before the damage can be given in the triangles of the last, with the rips still closed.

use super::sighting::{Geometry, Kind};
use halyard_render::STEADY_SIDES;

/// `None` if `new` is another mesh altogether.
pub fn parents(kind: Kind, old: &Geometry, new: &Geometry) -> Option<Vec<u32>> {
    match kind {
        Kind::Surface => by_corner(old, new),
        Kind::Strand => by_ring(old, new),
        Kind::Solid => None,
    }
}

/// A sheet keeps its triangles in their order as it opens. Only the vertices that their corners share are split.
fn by_corner(old: &Geometry, new: &Geometry) -> Option<Vec<u32>> {
    let mut parents = vec![None; new.vertices.len()];
    let mut corners = new.indices.iter().zip(&old.indices);
    let agrees = corners.all(|(&child, &parent)| *parents[child as usize].get_or_insert(parent) == parent);
    (agrees && old.indices.len() == new.indices.len())
        .then(|| parents.into_iter().map(Option::unwrap_or_default).collect())
}

/// A tube's rings are known by `u`, which clings to the material. An end has two rings at one `u` and a break has four,
/// which all lay on one before it.
fn by_ring(old: &Geometry, new: &Geometry) -> Option<Vec<u32>> {
    const RING: u32 = STEADY_SIDES + 1;
    let places = |tube: &Geometry| tube.vertices.iter().step_by(RING as usize).map(|it| it.u).collect::<Vec<_>>();
    let (old, new) = (places(old), places(new));
    if new.len() < old.len() || old.last() != new.last() {
        return None;
    }
    let mut rings = Vec::with_capacity(new.len());
    for alike in new.chunk_by(|one, other| one == other) {
        let next = old.partition_point(|&u| u < alike[0]).min(old.len() - 1);
        if old[next..].iter().take_while(|&&u| u == alike[0]).count() == alike.len() {
            rings.extend(next..next + alike.len());
        } else {
            let is_nearer_before = next > 0 && alike[0] - old[next - 1] < old[next] - alike[0];
            rings.extend(std::iter::repeat_n(next - usize::from(is_nearer_before), alike.len()));
        }
    }
    Some(rings.into_iter().flat_map(|ring| (0..RING).map(move |side| ring as u32 * RING + side)).collect())
}
