//! The runs of a mesh's triangles that share a material, and the material that each is drawn with in a scene.

use super::Mesh;
use crate::Material;
use std::ops::Range;

/// A run of triangles that look alike.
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

/// How a texture is filtered, and what lies past its edges.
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

/// A run of an entity's triangles, with the material in force.
pub struct DrawnPart<'a> {
    pub triangles: Range<u32>,
    pub material: &'a Material,
    pub samplers: Samplers,
}

impl Mesh {
    /// That of the part with the most triangles.
    pub fn main_material(&self) -> Option<&Material> {
        self.parts.iter().rev().max_by_key(|part| part.triangles.len())?.material.as_ref()
    }

    /// For a material of the scene's. A slot that keeps one of the file's images keeps its sampler, so that editing
    /// the roughness, which copies the material into the scene, does not change how the textures lie.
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
