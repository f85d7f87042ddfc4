//! The recorded track: coarse keyframes of the motion, which show the recorded run without simulating it.
//!
//! It does not affect any hash. Over [`MAX_BYTES`] every other keyframe is dropped, so a long run has a coarser track
//! and not a larger one.

mod capture;
mod characters;
mod interpolation;
mod proxy_mesh;

pub(crate) use capture::PendingKeyframe;
use glam::{IVec3, Vec3};
use halyard_scene::{CameraSpec, Material, Shape, Terrain};
use proxy_mesh::ProxyMesh;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

const KEYFRAME_INTERVAL: u64 = 10;
const MAX_BYTES: usize = 16 << 20;
const STEPS_PER_METRE: f32 = 1000.0;
const STEPS_PER_QUATERNION: f32 = 4096.0;

/// The keyframes of a recording.
#[derive(Clone, Debug, Default)]
pub struct Track {
    /// In order of tick. Each has its `objects`.
    pub(super) keyframes: Vec<Keyframe>,
    decimations: u32,
    bytes: usize,
    proxies: BTreeMap<Arc<str>, Arc<ProxyMesh>>,
}

/// The visible state at the start of a tick.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Keyframe {
    pub tick: u64,
    /// Omitted in a file where it is the same as the previous keyframe's.
    #[serde(rename = "cast", default, skip_serializing_if = "Option::is_none")]
    pub objects: Option<Arc<[TrackObject]>>,
    /// For each object, its points in millimetres, delta-encoded. A rigid object has one point, then its quaternion,
    /// and a character then has its pose.
    #[serde(rename = "places")]
    pub coordinates: Arc<[Box<[i32]>]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct TrackObject {
    pub name: Arc<str>,
    pub material: Material,
    #[serde(rename = "form")]
    pub geometry: Geometry,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Geometry {
    Solid(Shape),
    Surface(Arc<[[u32; 3]]>),
    Strand { radius: f32, is_spring: bool },
    Terrain(Terrain),
    Camera(CameraSpec),
    Character(TrackCharacter),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct TrackCharacter {
    pub path: String,
    pub scale: f32,
    pub hidden_meshes: Vec<usize>,
    /// Whether the object's material covers those of the file.
    pub has_material: bool,
}

impl Track {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The tick of the last keyframe.
    pub fn end(&self) -> Option<u64> {
        self.keyframes.last().map(|keyframe| keyframe.tick)
    }

    /// Whether the run got as far as `tick`, to within the spacing of keyframes.
    pub fn reaches(&self, tick: u64) -> bool {
        let [.., before, last] = &self.keyframes[..] else { return self.end().is_some() && tick <= KEYFRAME_INTERVAL };
        tick <= last.tick.saturating_add(last.tick - before.tick)
    }

    pub(super) fn between(&self, from: u64, to: u64) -> &[Keyframe] {
        let [from, to] = [from, to].map(|tick| self.keyframes.partition_point(|keyframe| keyframe.tick < tick));
        &self.keyframes[from..to]
    }

    pub(super) fn truncate(&mut self, ticks: u64) {
        self.retain(|keyframe| keyframe.tick < ticks);
    }

    /// Appends a keyframe, or drops it if it is out of order.
    pub(super) fn add(&mut self, mut keyframe: Keyframe) {
        let last = self.keyframes.last();
        if let Some(last) = last.filter(|last| keyframe.objects.is_none() || keyframe.objects == last.objects) {
            keyframe.objects.clone_from(&last.objects);
        }
        if keyframe.objects.is_some() && last.is_none_or(|last| last.tick < keyframe.tick) {
            self.bytes += keyframe.bytes_after(last);
            self.keyframes.push(keyframe);
        }
    }

    fn decimate(&mut self, max_bytes: usize) {
        while self.bytes > max_bytes && self.keyframes.len() > 2 {
            self.decimations += 1;
            let interval = self.keyframe_interval();
            self.retain(|keyframe| keyframe.tick.is_multiple_of(interval));
        }
    }

    fn keyframe_interval(&self) -> u64 {
        KEYFRAME_INTERVAL << self.decimations
    }

    fn retain(&mut self, wanted: impl Fn(&Keyframe) -> bool) {
        self.keyframes.retain(wanted);
        let earlier = [None].into_iter().chain(self.keyframes.iter().map(Some));
        self.bytes = self.keyframes.iter().zip(earlier).map(|(keyframe, earlier)| keyframe.bytes_after(earlier)).sum();
    }
}

impl Keyframe {
    pub fn shares_objects_with(&self, other: &Self) -> bool {
        self.objects.as_ref().zip(other.objects.as_ref()).is_some_and(|(one, other)| Arc::ptr_eq(one, other))
    }

    fn objects(&self) -> &[TrackObject] {
        self.objects.as_deref().unwrap_or_default()
    }

    fn bytes_after(&self, earlier: Option<&Self>) -> usize {
        let faces = |object: &TrackObject| {
            if let Geometry::Surface(faces) = &object.geometry { size_of_val(&**faces) } else { 0 }
        };
        let objects =
            if earlier.is_some_and(|earlier| self.shares_objects_with(earlier)) { &[] } else { self.objects() };
        let coordinates: usize =
            self.coordinates.iter().map(|values| size_of_val(values) + size_of_val(&**values)).sum();
        size_of::<Self>() + coordinates + size_of_val(objects) + objects.iter().map(faces).sum::<usize>()
    }
}

fn delta_encode(points: impl IntoIterator<Item = Vec3>) -> impl Iterator<Item = i32> {
    let mut last = IVec3::ZERO;
    let steps = points.into_iter().map(|point| (point * STEPS_PER_METRE).round().as_ivec3());
    steps.flat_map(move |point| point.wrapping_sub(std::mem::replace(&mut last, point)).to_array())
}

fn delta_decode(numbers: &[i32]) -> impl Iterator<Item = Vec3> {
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
            if tick.is_multiple_of(track.keyframe_interval()) {
                track.add(Keyframe { tick, objects: Some([].into()), coordinates: [vec![0; 100].into()].into() });
                track.decimate(50_000);
            }
        }
        assert!((24_000..=50_000).contains(&track.bytes()), "{}", track.bytes());
        assert!(track.keyframes[0].tick == 0 && track.end().unwrap() + track.keyframe_interval() >= 100_000);
    }
}
