//! Each particle's max distance, backstop and drive, and the max distances of a garment that gives none.
//!
//! A map's values are in the rows. A plain number is a factor in the body's record, so a script may change it freely.

use super::binding::Binding;
use crate::deformable::solver::Rows;
use crate::deformable::solver::records::{GarmentRecord, SkinParticle};
use crate::deformable::spec::Spec;
use crate::deformable::topology::{Adjacency, Topology};
use glam::{Vec3, Vec4};
use halyard_geometry::overlap::Solid;
use halyard_scene::{ClothSpec, Mappable, PinBox, Pinning, Pose, Shape, SkinSpec};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

/// Of a piece's height: the collar, waistband or shoulders that it hangs from.
const PINNED_BAND: f32 = 0.1;
/// A piece whose height is under this share of its size lies level, as a blanket does.
const MAX_LEVEL_HEIGHT: f32 = 0.15;
/// Of the length of fabric to the nearest pin. It lets cloth swing through a right angle, and no further.
const SWING: f32 = std::f32::consts::SQRT_2;
/// In metres, for a piece that is tied to no pin.
const UNLIMITED: f32 = 1e6;

/// A character's convex colliders, where they are in its rest pose.
pub type RestColliders = Arc<[(Shape, Pose)]>;

/// What the rows are made from, besides the binding.
#[derive(Clone, PartialEq)]
pub struct LimitSource {
    pub pinned: PinSource,
    backstop: Option<Mappable>,
    drive: Option<Mappable>,
    pub colliders: RestColliders,
}

/// What decides which particles a garment's max distance pins.
#[derive(Clone, PartialEq)]
pub enum PinSource {
    Automatic(Pinning, Vec<PinBox>),
    All,
    None,
    Map(Mappable),
}

impl PinSource {
    pub fn of(cloth: &ClothSpec, skin: &SkinSpec) -> Self {
        match &skin.max_distance {
            None => Self::Automatic(cloth.pinning(), cloth.pins.clone()),
            Some(Mappable::Number(distance)) if *distance == 0.0 => Self::All,
            Some(Mappable::Number(_)) => Self::None,
            Some(map) => Self::Map(map.clone()),
        }
    }
}

impl LimitSource {
    pub fn of(cloth: &ClothSpec, skin: &SkinSpec, colliders: RestColliders) -> Self {
        let as_map = |field: Option<&Mappable>| field.filter(|field| field.map().is_some()).cloned();
        Self {
            pinned: PinSource::of(cloth, skin),
            backstop: as_map(skin.backstop.as_ref()),
            drive: as_map(Some(&skin.drive)),
            colliders,
        }
    }

    /// For each particle of the intact cloth.
    pub fn rows(&self, cloth: &ClothSpec, binding: &Binding, intact: &Topology) -> Rows<SkinParticle> {
        let values = |field: Option<&Mappable>| intact.values_of(field.unwrap_or(&Mappable::Number(1.0)));
        let positions: Vec<_> =
            intact.positions.iter().map(|&at| binding.source.wearer_from_body.transform_point(at)).collect();
        let depths = depths_in(&self.colliders, intact, &positions);
        let max_distances = match &self.pinned {
            PinSource::Automatic(..) => automatic_distances(Spec::Cloth(cloth), intact, &positions, &binding.gaps),
            PinSource::All => vec![0.0; intact.positions.len()],
            PinSource::None => values(None),
            PinSource::Map(map) => values(Some(map)),
        };
        let [backstops, drives] = [&self.backstop, &self.drive].map(|field| values(field.as_ref()));
        let limited = |(index, particle): (usize, &SkinParticle)| SkinParticle {
            max_distance: max_distances[index],
            backstop: backstops[index],
            drive: drives[index],
            depth: depths[index],
            ..*particle
        };
        Rows::new(binding.particles.iter().enumerate().map(limited).collect())
    }
}

/// A record with the factors on the rows.
pub fn record(skin: &SkinSpec) -> GarmentRecord {
    let factor = |field: &Mappable| if let Mappable::Number(number) = field { *number } else { 1.0 };
    GarmentRecord {
        max_distance: skin.max_distance.as_ref().map_or(1.0, factor),
        backstop: skin.backstop.as_ref().map_or(-1.0, factor),
        backstop_radius: skin.backstop_radius.unwrap_or(0.0),
        drive: factor(&skin.drive),
        is_strict: skin.max_distance.is_some().into(),
        ..GarmentRecord::default()
    }
}

/// Each piece hangs from its own pins, or else from a band at its top. A level one is held where it is nearest to the skin.
fn automatic_distances(spec: Spec, topology: &Topology, positions: &[Vec3], gaps: &[Vec3]) -> Vec<f32> {
    let (mut is_pinned, piece) = (topology.pinned_by(spec.pinning()), |it: usize| topology.pieces.of(it) as usize);
    for held in topology.held_by(spec.pins()) {
        is_pinned.iter_mut().zip(held).for_each(|(is_pinned, is_held)| *is_pinned |= is_held);
    }
    let place = |particle: usize| positions[particle].extend(-gaps[particle].length());
    let mut pieces = vec![(Vec4::MAX, Vec4::MIN, false); topology.pieces.count() as usize];
    for (particle, is_pinned) in is_pinned.iter().enumerate() {
        let (min, max, has_pins) = &mut pieces[piece(particle)];
        (*min, *max, *has_pins) = (min.min(place(particle)), max.max(place(particle)), *has_pins || *is_pinned);
    }
    let in_band = |particle: usize| {
        let (min, max, has_pins) = pieces[piece(particle)];
        let (size, below_top) = (max - min, max - place(particle));
        let axis = if size.y < MAX_LEVEL_HEIGHT * size.x.max(size.z) { 3 } else { 1 };
        !has_pins && below_top[axis] <= PINNED_BAND * size[axis]
    };
    let lengths = lengths_from(topology, |particle| is_pinned[particle] || in_band(particle));
    // An authored pin may be released, or follow something else, so it is not pinned a second time here.
    let least = |particle: usize| if in_band(particle) { 0.0 } else { SWING * topology.spacing.min_element() };
    lengths.into_iter().enumerate().map(|(it, length)| (SWING * length).clamp(least(it), UNLIMITED)).collect()
}

/// Each particle's distance along the edges from the nearest source, by Dijkstra's algorithm.
fn lengths_from(topology: &Topology, is_source: impl Fn(usize) -> bool) -> Vec<f32> {
    let count = topology.positions.len();
    let (adjacency, mut lengths) = (Adjacency::new(count, &topology.edges), vec![f32::INFINITY; count]);
    // Lengths are never negative, so their bits sort as they do.
    let mut queue: BinaryHeap<_> = (0..count).filter(|&it| is_source(it)).map(|it| Reverse((0, it as u32))).collect();
    while let Some(Reverse((bits, particle))) = queue.pop() {
        if lengths[particle as usize].is_infinite() {
            lengths[particle as usize] = f32::from_bits(bits);
            let onward = |&(other, edge): &(u32, u32)| {
                Reverse(((f32::from_bits(bits) + topology.edges[edge as usize].length).to_bits(), other))
            };
            queue.extend(adjacency.of(particle).iter().map(onward));
        }
    }
    lengths
}

/// For each particle, the greatest depth in any of the colliders of the ends and middles of its edges.
fn depths_in(colliders: &[(Shape, Pose)], topology: &Topology, positions: &[Vec3]) -> Vec<f32> {
    let solids: Vec<_> = colliders.iter().map(|(shape, pose)| (Solid::new(shape), pose)).collect();
    let depth = |at: Vec3| {
        solids.iter().map(|(solid, pose)| solid.depth(pose.inverse_transform_point(at))).fold(-1e6, f32::max)
    };
    let own: Vec<_> = positions.iter().copied().map(depth).collect();
    let mut depths = own.clone();
    for [one, other] in topology.edges.iter().map(|edge| edge.ends.map(|end| end as usize)) {
        let deepest = depth(positions[one].midpoint(positions[other])).max(own[one]).max(own[other]);
        (depths[one], depths[other]) = (depths[one].max(deepest), depths[other].max(deepest));
    }
    depths
}
