//! A coarse track of the motion, which shows what the sender saw with no solver at all.
//!
//! It plays no part in a hash. Past its bound it is thinned, so a long run has a coarser track and not a larger one.

mod cage;
mod showing;
mod sketching;

use cage::Cage;
use glam::{IVec3, Vec3};
use halyard_scene::{CameraSpec, Material, Shape, Terrain};
use serde::{Deserialize, Serialize};
pub(crate) use sketching::Sketching;
use std::collections::BTreeMap;
use std::sync::Arc;

const TICKS_APART: u64 = 10;
const MOST_BYTES: usize = 16 << 20;
const STEPS_PER_METRE: f32 = 1000.0;
const STEPS_PER_QUATERNION: f32 = 4096.0;

#[derive(Clone, Debug, Default)]
pub struct Track {
    /// In the order of their ticks. Each has a cast.
    pub(super) sketches: Vec<Sketch>,
    thinnings: u32,
    bytes: usize,
    cages: BTreeMap<Arc<str>, Arc<Cage>>,
}

/// What was to be seen as a tick began.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Sketch {
    pub tick: u64,
    /// A file leaves it out where it is that of the sketch before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cast: Option<Arc<[Actor]>>,
    /// For each actor, points in millimetres, each from the one before. A solid has one, and then its rotation.
    pub places: Arc<[Box<[i32]>]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Actor {
    pub name: Arc<str>,
    pub material: Material,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Form {
    Solid(Shape),
    Surface(Arc<[[u32; 3]]>),
    Strand { radius: f32, is_spring: bool },
    Terrain(Terrain),
    Camera(CameraSpec),
}

impl Track {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The tick of the last sketch.
    pub fn end(&self) -> Option<u64> {
        self.sketches.last().map(|sketch| sketch.tick)
    }

    pub(super) fn between(&self, from: u64, to: u64) -> &[Sketch] {
        let [from, to] = [from, to].map(|tick| self.sketches.partition_point(|sketch| sketch.tick < tick));
        &self.sketches[from..to]
    }

    pub(super) fn truncate(&mut self, ticks: u64) {
        self.keep(|sketch| sketch.tick < ticks);
    }

    /// One that is out of order is dropped.
    pub(super) fn add(&mut self, mut sketch: Sketch) {
        let last = self.sketches.last();
        if let Some(last) = last.filter(|last| sketch.cast.is_none() || sketch.cast == last.cast) {
            sketch.cast.clone_from(&last.cast);
        }
        if sketch.cast.is_some() && last.is_none_or(|last| last.tick < sketch.tick) {
            self.bytes += sketch.bytes_after(last);
            self.sketches.push(sketch);
        }
    }

    fn thin(&mut self, most_bytes: usize) {
        while self.bytes > most_bytes && self.sketches.len() > 2 {
            self.thinnings += 1;
            let apart = self.ticks_apart();
            self.keep(|sketch| sketch.tick.is_multiple_of(apart));
        }
    }

    fn ticks_apart(&self) -> u64 {
        TICKS_APART << self.thinnings
    }

    fn keep(&mut self, wanted: impl Fn(&Sketch) -> bool) {
        self.sketches.retain(wanted);
        let earlier = [None].into_iter().chain(self.sketches.iter().map(Some));
        self.bytes = self.sketches.iter().zip(earlier).map(|(sketch, earlier)| sketch.bytes_after(earlier)).sum();
    }
}

impl Sketch {
    pub fn has_cast_of(&self, other: &Self) -> bool {
        self.cast.as_ref().zip(other.cast.as_ref()).is_some_and(|(one, other)| Arc::ptr_eq(one, other))
    }

    fn actors(&self) -> &[Actor] {
        self.cast.as_deref().unwrap_or_default()
    }

    fn bytes_after(&self, earlier: Option<&Self>) -> usize {
        let faces = |actor: &Actor| if let Form::Surface(faces) = &actor.form { size_of_val(&**faces) } else { 0 };
        let cast = if earlier.is_some_and(|earlier| self.has_cast_of(earlier)) { &[] } else { self.actors() };
        let places: usize = self.places.iter().map(|place| size_of_val(place) + size_of_val(&**place)).sum();
        size_of::<Self>() + places + size_of_val(cast) + cast.iter().map(faces).sum::<usize>()
    }
}

fn packed(points: impl IntoIterator<Item = Vec3>) -> impl Iterator<Item = i32> {
    let mut last = IVec3::ZERO;
    let steps = points.into_iter().map(|point| (point * STEPS_PER_METRE).round().as_ivec3());
    steps.flat_map(move |point| point.wrapping_sub(std::mem::replace(&mut last, point)).to_array())
}

fn unpacked(numbers: &[i32]) -> impl Iterator<Item = Vec3> {
    numbers.as_chunks().0.iter().scan(IVec3::ZERO, |last, &step| {
        *last = last.wrapping_add(IVec3::from_array(step));
        Some(last.as_vec3() / STEPS_PER_METRE)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_track_grows_coarser_and_not_larger() {
        let mut track = Track::default();
        for tick in 0..100_000_u64 {
            if tick.is_multiple_of(track.ticks_apart()) {
                track.add(Sketch { tick, cast: Some([].into()), places: [vec![0; 100].into()].into() });
                track.thin(50_000);
            }
        }
        assert!((24_000..=50_000).contains(&track.bytes()), "{}", track.bytes());
        assert!(track.sketches[0].tick == 0 && track.end().unwrap() + track.ticks_apart() >= 100_000);
    }
}
