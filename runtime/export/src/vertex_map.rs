//! Maps each vertex of a torn cloth or a broken rope to the vertex that it was split from.
//!
//! With that map, earlier frames can be written in the last frame's topology, with the tears still closed.

use super::sampling::{Geometry, MeshKind};
use halyard_render::FIXED_TUBE_SIDES;

/// For each vertex of `new`, its index in `old`. `None` if `new` is an unrelated mesh.
pub fn parents(kind: MeshKind, old: &Geometry, new: &Geometry) -> Option<Vec<u32>> {
    match kind {
        MeshKind::Surface => by_corner(old, new),
        MeshKind::Strand => by_ring(old, new),
        MeshKind::Rigid | MeshKind::Character => None,
    }
}

/// Tearing keeps a cloth's triangles in order, and only splits the vertices that their corners share.
fn by_corner(old: &Geometry, new: &Geometry) -> Option<Vec<u32>> {
    let mut parents = vec![None; new.vertices.len()];
    let mut corners = new.indices.iter().zip(&old.indices);
    let agrees = corners.all(|(&child, &parent)| *parents[child as usize].get_or_insert(parent) == parent);
    (agrees && old.indices.len() == new.indices.len())
        .then(|| parents.into_iter().map(Option::unwrap_or_default).collect())
}

/// A tube's rings are identified by `u`, which is fixed to the material. An end has two rings at one `u`. A break has
/// four, which all map to one ring before it.
fn by_ring(old: &Geometry, new: &Geometry) -> Option<Vec<u32>> {
    const RING: u32 = FIXED_TUBE_SIDES + 1;
    let ring_us = |tube: &Geometry| tube.vertices.iter().step_by(RING as usize).map(|it| it.u).collect::<Vec<_>>();
    let (old, new) = (ring_us(old), ring_us(new));
    if new.len() < old.len() || old.last() != new.last() {
        return None;
    }
    let mut rings = Vec::with_capacity(new.len());
    for same_u in new.chunk_by(|one, other| one == other) {
        let next = old.partition_point(|&u| u < same_u[0]).min(old.len() - 1);
        if old[next..].iter().take_while(|&&u| u == same_u[0]).count() == same_u.len() {
            rings.extend(next..next + same_u.len());
        } else {
            let is_nearer_before = next > 0 && same_u[0] - old[next - 1] < old[next] - same_u[0];
            rings.extend(std::iter::repeat_n(next - usize::from(is_nearer_before), same_u.len()));
        }
    }
    Some(rings.into_iter().flat_map(|ring| (0..RING).map(move |side| ring as u32 * RING + side)).collect())
}
