//! Platform-independent hashing of simulation state: chained XXH3 over little-endian bytes.

use crate::transform::{DPose, Pose};
use glam::Vec3;
use xxhash_rust::xxh3::xxh3_64_with_seed;

#[derive(Clone, Copy, Default)]
pub struct Digest(pub u64);

impl Digest {
    pub fn bytes(self, bytes: &[u8]) -> Self {
        Self(xxh3_64_with_seed(bytes, self.0))
    }

    pub fn word(self, word: u64) -> Self {
        self.bytes(&word.to_le_bytes())
    }

    /// Adding zero turns -0 into 0, so that the two hash alike.
    pub fn numbers(self, numbers: impl IntoIterator<Item = impl Into<f64>>) -> Self {
        numbers.into_iter().fold(self, |digest, number| digest.word((number.into() + 0.0).to_bits()))
    }

    pub fn vector(self, vector: Vec3) -> Self {
        self.numbers(vector.to_array())
    }

    pub fn precise_pose(self, pose: &DPose) -> Self {
        self.numbers(pose.translation.to_array()).numbers(pose.rotation.to_array())
    }

    pub fn pose(self, pose: &Pose) -> Self {
        self.vector(pose.translation).numbers(pose.rotation.to_array())
    }
}
