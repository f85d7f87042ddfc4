//! Where a character is in its clip, and its cross-fade from the one before.

use crate::TICKS_PER_SECOND;
use halyard_core::digest::Digest;
use halyard_geometry::character::{LocalPose, Model};
use std::sync::Arc;

const RATE: f64 = TICKS_PER_SECOND as f64;

#[derive(Clone, Copy)]
pub struct Playhead {
    /// `None` for a model with no clips.
    pub clip: Option<usize>,
    /// The sum of the speeds of its ticks, which at a steady speed has no rounding to add up.
    pub ticks: f64,
}

impl Playhead {
    pub fn start_of(clip: Option<usize>) -> Self {
        Self { clip, ticks: 0.0 }
    }

    pub fn duration(self, model: &Model) -> f64 {
        self.clip.map_or(0.0, |clip| model.clips[clip].duration)
    }

    /// The loops that it has completed, and the seconds into the next.
    pub fn position(self, model: &Model, is_looping: bool) -> (f64, f64) {
        let (seconds, duration) = (self.ticks / RATE, self.duration(model));
        if !is_looping || duration <= 0.0 {
            return (0.0, seconds.clamp(0.0, duration.max(0.0)));
        }
        let loops = (seconds / duration).floor();
        (loops, seconds - loops * duration)
    }

    pub fn pose_at(self, model: &Model, seconds: f64) -> LocalPose {
        self.clip.map_or_else(|| model.rest.clone(), |clip| model.sample(clip, seconds))
    }

    /// The same place, counted from the start of its own loop.
    pub fn rewound(self, model: &Model, is_looping: bool) -> Self {
        Self { ticks: self.position(model, is_looping).1 * RATE, ..self }
    }
}

#[derive(Clone)]
pub enum FadeSource {
    /// It plays on. One that does not loop smoothly holds its last pose.
    Clip { playhead: Playhead, is_looping: bool },
    /// Where another fade was interrupted.
    Pose(Arc<LocalPose>),
}

#[derive(Clone)]
pub struct Fade {
    source: FadeSource,
    ticks: f64,
    length: f64,
}

impl Fade {
    pub fn new(source: FadeSource, seconds: f32) -> Self {
        Self { source, ticks: 0.0, length: f64::from(seconds) * RATE }
    }

    /// Returns whether it goes on.
    pub fn advance(&mut self, speed: f64) -> bool {
        if let FadeSource::Clip { playhead, .. } = &mut self.source {
            playhead.ticks += speed;
        }
        self.ticks += 1.0;
        // A length such as 0.2 s is a little over its ticks.
        self.ticks < self.length - 1e-3
    }

    /// Eased at both ends, so that no joint's speed jumps.
    pub fn blend(&self, model: &Model, target: &LocalPose) -> LocalPose {
        let t = self.ticks / self.length;
        let eased = t * t * (3.0 - 2.0 * t);
        match &self.source {
            FadeSource::Pose(pose) => pose.lerp(target, eased),
            FadeSource::Clip { playhead, is_looping } => {
                playhead.pose_at(model, playhead.position(model, *is_looping).1).lerp(target, eased)
            }
        }
    }

    pub fn digest(&self, digest: Digest) -> Digest {
        digest.numbers([self.ticks, self.length])
    }
}
