//! Submeshes: ranges of triangles that share a material, and their texture samplers.

use super::Mesh;
use crate::Material;
use std::ops::Range;

/// A range of triangles with one material.
#[derive(Clone, Debug, PartialEq)]
pub struct MeshPart {
    pub triangles: Range<u32>,
    /// Its textures are named from the scene's folder.
    pub material: Option<Material>,
    pub samplers: Samplers,
}

/// A material as a mesh's file gives it.
#[derive(Clone)]
pub struct MeshMaterial {
    pub material: Material,
    pub samplers: Samplers,
}

/// In the order of [`Material::image_slots`].
pub type Samplers = [Sampler; 5];

/// A texture's filtering and wrap modes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sampler {
    /// Along u and v.
    pub wrap: [Wrap; 2],
    pub mag: Filter,
    pub min: Filter,
    /// `None` if only the full-size image is used.
    pub mipmap: Option<Filter>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Filter {
    Nearest,
    Linear,
}

impl Default for Sampler {
    fn default() -> Self {
        Self { wrap: [Wrap::Repeat; 2], mag: Filter::Linear, min: Filter::Linear, mipmap: Some(Filter::Linear) }
    }
}

impl Sampler {
    /// Clamped along each axis that does not repeat.
    pub fn repeating(self, repeats: [bool; 2]) -> Self {
        Self { wrap: [0, 1].map(|axis| if repeats[axis] { self.wrap[axis] } else { Wrap::Clamp }), ..self }
    }
}

/// A range of an entity's triangles, with its effective material.
pub struct DrawnPart<'a> {
    pub triangles: Range<u32>,
    pub material: &'a Material,
    pub samplers: Samplers,
}

impl Mesh {
    /// The material of the part with the most triangles.
    pub fn main_material(&self) -> Option<&Material> {
        self.parts.iter().rev().max_by_key(|part| part.triangles.len())?.material.as_ref()
    }

    /// The samplers for a scene material on this mesh. A slot that still uses one of the file's images keeps its
    /// sampler, so that editing a value, which copies the material into the scene, does not change wrapping or
    /// filtering.
    pub fn samplers_for(&self, material: &Material) -> Samplers {
        std::array::from_fn(|slot| {
            let image = material.image_slots()[slot];
            let has_image =
                |part: &&MeshPart| part.material.as_ref().is_some_and(|own| own.image_slots()[slot] == image);
            let part = image.and_then(|_| self.parts.iter().find(has_image));
            part.map(|part| part.samplers[slot]).unwrap_or_default()
        })
    }
}
