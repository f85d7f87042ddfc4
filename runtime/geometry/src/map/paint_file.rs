//! The bytes of a painted map. After the signature, all little-endian: the counts of vertices and triangles and a word
//! of flags (`u32`), the bounds (6 `f32`), each vertex's position and then each one's level (`u16`), and each corner of each
//! triangle as its difference from the same corner of the one before (zigzag LEB128). In text it is that, in Base64.

use super::paint::{Paint, PaintedSurface};
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Vec3;
use halyard_core::Diagnostic;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::sync::OnceLock;

const SIGNATURE: &[u8] = b"HALYARD PAINT 1\0";
/// Squares of distances stay finite within this.
const MAX_COORDINATE: f32 = 1e15;

impl Paint {
    pub const EXTENSION: &str = "paint";

    pub fn encode(&self) -> Vec<u8> {
        let PaintedSurface { bounds, points, triangles, .. } = &*self.surface;
        let mut bytes = SIGNATURE.to_vec();
        let words = [points.len(), triangles.len(), self.is_from_vertex_colors.into()];
        bytes.extend(words.into_iter().flat_map(|word| (word as u32).to_le_bytes()));
        bytes.extend(bounds.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes));
        bytes.extend(points.as_flattened().iter().chain(&*self.levels).flat_map(|word| word.to_le_bytes()));
        let mut last = [0; 3];
        for (slot, &corner) in triangles.as_flattened().iter().enumerate() {
            let difference = corner.wrapping_sub(std::mem::replace(&mut last[slot % 3], corner)) as i32;
            let mut rest = ((difference << 1) ^ (difference >> 31)) as u32;
            while rest >= 0x80 {
                bytes.push(rest as u8 | 0x80);
                rest >>= 7;
            }
            bytes.push(rest as u8);
        }
        bytes
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, Diagnostic> {
        let Some(contents) = bytes.strip_prefix(SIGNATURE) else {
            let remedy = "name a `.paint` file that the editor's brush wrote, or use `Image` for a PNG";
            return Err(Diagnostic::error("the file is not a painted map", remedy));
        };
        read(contents).ok_or_else(|| Diagnostic::error("the file is damaged", "restore it, or paint the map again"))
    }
}

fn read(bytes: &[u8]) -> Option<Paint> {
    let (header, rest) = bytes.split_at_checked(36)?;
    let (counts, corners) = header.as_chunks::<4>().0.split_at(3);
    let [vertices, faces, flags] = [0, 1, 2].map(|index| u32::from_le_bytes(counts[index]) as usize);
    let bounds = [0, 3].map(|first| Vec3::from([0, 1, 2].map(|axis| f32::from_le_bytes(corners[first + axis]))));
    let (words, rest) = rest.split_at_checked(vertices.checked_mul(8)?)?;
    let words: Vec<_> = words.as_chunks().0.iter().map(|word| u16::from_le_bytes(*word)).collect();
    let (points, levels) = words.split_at(3 * vertices);
    let (mut rest, mut triangles, mut last) = (rest.iter(), Vec::new(), [0_u32; 3]);
    for _ in 0..faces {
        for corner in &mut last {
            let mut zigzag = 0;
            for shift in (0..32).step_by(7) {
                let byte = *rest.next()?;
                zigzag |= u32::from(byte & 0x7f) << shift;
                if byte < 0x80 {
                    break;
                }
            }
            *corner = corner.wrapping_add((zigzag >> 1) ^ (zigzag & 1).wrapping_neg());
        }
        triangles.push(Some(last).filter(|corners| corners.iter().all(|&corner| (corner as usize) < vertices))?);
    }
    let is_bounded = bounds.iter().all(|corner| corner.abs().cmple(Vec3::splat(MAX_COORDINATE)).all());
    let surface = PaintedSurface { bounds, points: points.as_chunks().0.into(), triangles, bvh: OnceLock::new() };
    (is_bounded && faces > 0 && rest.len() == 0).then(|| Paint {
        surface: surface.into(),
        levels: levels.into(),
        is_from_vertex_colors: flags & 1 != 0,
    })
}

impl Serialize for Paint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(self.encode()))
    }
}

impl<'de> Deserialize<'de> for Paint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?).ok();
        bytes.and_then(|bytes| Self::decode(&bytes).ok()).ok_or_else(|| de::Error::custom("this `paint` is damaged"))
    }
}
