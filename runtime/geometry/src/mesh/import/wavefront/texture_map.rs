//! Reads a texture statement of an `.mtl` file: its options, and then the name of its image, which may have spaces.

use super::prescan::without_comment;
use crate::mesh::import::{ImportLog, image_beside, strip_absolute_folder};
use crate::mesh::{Sampler, Wrap};
use glam::{Affine2, Vec2, vec2};
use halyard_core::Diagnostic;

pub struct TextureMap {
    /// Relative to the scene's folder.
    pub image: String,
    pub sampler: Sampler,
    /// For UVs in which v runs down.
    pub uv_transform: Affine2,
    pub bump_scale: f32,
}

impl TextureMap {
    /// `library` is the `.mtl` file's name from the scene's folder.
    pub fn parse(statement: &str, library: &str, log: &mut ImportLog) -> Result<Self, Diagnostic> {
        let mut rest = without_comment(statement);
        let (mut offset, mut scale, mut bump_scale, mut wrap) = (Vec2::ZERO, Vec2::ONE, 1.0, Wrap::Repeat);
        loop {
            let (option, mut after) = first_word(rest);
            match option {
                "-o" => [offset.x, offset.y, _] = numbers(&mut after, 0.0),
                "-s" => [scale.x, scale.y, _] = numbers(&mut after, 1.0),
                "-bm" => [bump_scale] = numbers(&mut after, 1.0),
                "-clamp" => {
                    wrap = if first_word(after).0 == "on" { Wrap::Clamp } else { Wrap::Repeat };
                    after = first_word(after).1;
                }
                "-t" | "-mm" | "-boost" | "-texres" => {
                    numbers::<3>(&mut after, 0.0);
                    log.unused.insert(format!("the map option `{option}`"));
                }
                "-blendu" | "-blendv" | "-cc" | "-imfchan" | "-type" | "-colorspace" => {
                    after = first_word(after).1;
                    log.unused.insert(format!("the map option `{option}`"));
                }
                _ => break,
            }
            rest = after;
        }
        Ok(Self {
            image: image_beside(library, strip_absolute_folder(rest.trim_matches('"')))?,
            sampler: Sampler { wrap: [wrap; 2], ..Sampler::default() },
            // The options are in OBJ's own UVs, in which v runs up.
            uv_transform: Affine2::from_cols(
                Vec2::X * scale.x,
                Vec2::Y * scale.y,
                vec2(offset.x, 1.0 - scale.y - offset.y),
            ),
            bump_scale,
        })
    }

    pub fn has_image_of(&self, other: &Option<Self>) -> bool {
        other.as_ref().is_some_and(|other| other.image == self.image)
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// Takes up to `N` numbers from the start of `text`.
fn numbers<const N: usize>(text: &mut &str, default: f32) -> [f32; N] {
    std::array::from_fn(|_| {
        let (word, rest) = first_word(text);
        word.parse().ok().filter(|number: &f32| number.is_finite()).inspect(|_| *text = rest).unwrap_or(default)
    })
}
