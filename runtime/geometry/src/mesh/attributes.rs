//! Optional vertex attributes: colours, and UVs that differ between texture slots.
//!
//! They are stored apart from the vertices, so they cost nothing in a mesh without them, and the solver never sees
//! them.

use super::surface::{Corner, Surface};
use glam::{Vec2, Vec4};

/// Each list is empty, or has one element for each vertex.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VertexAttributes {
    /// Linear RGBA, which multiplies the base colour and the opacity.
    pub colors: Vec<Vec4>,
    /// For the metallic-roughness, normal, occlusion and emissive textures. The base colour has the vertex's own UV.
    pub slot_uvs: Vec<[Vec2; 4]>,
}

impl VertexAttributes {
    pub fn is_empty(&self) -> bool {
        self.colors.is_empty() && self.slot_uvs.is_empty()
    }

    /// The attributes of the given vertices, in that order.
    pub fn picked(&self, vertices: &[u32]) -> Self {
        Self {
            colors: vertices.iter().filter_map(|&at| self.colors.get(at as usize).copied()).collect(),
            slot_uvs: vertices.iter().filter_map(|&at| self.slot_uvs.get(at as usize).copied()).collect(),
        }
    }

    /// Adds a vertex inside a triangle of `source`. `fractions` are the barycentric weights of its second and third
    /// corners.
    pub fn push_interpolated(&mut self, source: &Self, triangle: [u32; 3], fractions: Vec2) {
        let triangle = triangle.map(|vertex| vertex as usize);
        if !source.colors.is_empty() {
            let [a, b, c] = triangle.map(|vertex| source.colors[vertex]);
            self.colors.push((a + (b - a) * fractions.x + (c - a) * fractions.y).clamp(Vec4::ZERO, Vec4::ONE));
        }
        if !source.slot_uvs.is_empty() {
            self.slot_uvs.push(std::array::from_fn(|slot| {
                let [a, b, c] = triangle.map(|vertex| source.slot_uvs[vertex][slot]);
                a + (b - a) * fractions.x + (c - a) * fractions.y
            }));
        }
    }
}

/// The optional attributes of one corner of a [`Surface`].
#[derive(Clone, Copy)]
pub struct CornerAttributes {
    pub color: Vec4,
    /// `None` if every slot has the corner's own UV.
    pub slot_uvs: Option<[Vec2; 4]>,
}

impl Surface {
    pub fn color(&self, corner: &Corner) -> Vec4 {
        corner.attributes.map_or(Vec4::ONE, |at| self.attributes[at as usize].color)
    }

    fn own_slot_uvs(&self, corner: &Corner) -> Option<[Vec2; 4]> {
        self.attributes[corner.attributes? as usize].slot_uvs
    }

    pub fn slot_uvs(&self, corner: &Corner) -> [Vec2; 4] {
        self.own_slot_uvs(corner).unwrap_or([corner.uv.unwrap_or_default(); 4])
    }

    /// Adds attributes interpolated between two corners, if either has any, and returns their index.
    pub fn attributes_between(&mut self, from: &Corner, to: &Corner, fraction: f32) -> Option<u32> {
        from.attributes.or(to.attributes)?;
        let mixed = |(from, to): ([Vec2; 4], [Vec2; 4])| {
            std::array::from_fn(|slot| from[slot] * (1.0 - fraction) + to[slot] * fraction)
        };
        let color = self.color(from) * (1.0 - fraction) + self.color(to) * fraction;
        let slot_uvs = self.own_slot_uvs(from).zip(self.own_slot_uvs(to)).map(mixed);
        self.attributes.push(CornerAttributes { color, slot_uvs });
        Some(self.attributes.len() as u32 - 1)
    }

    /// Clamps colours, as glTF requires, and removes non-finite values. Returns the number of corners that had one.
    pub fn repair_attributes(&mut self) -> usize {
        let are_finite = |uvs: &[Vec2; 4]| uvs.iter().all(|uv| uv.is_finite());
        let is_non_finite = |corner: &&Corner| {
            !self.color(corner).is_finite() || self.own_slot_uvs(corner).is_some_and(|uvs| !are_finite(&uvs))
        };
        let non_finite = self.faces.iter().flatten().filter(is_non_finite).count();
        for CornerAttributes { color, slot_uvs } in &mut self.attributes {
            *color = if color.is_finite() { color.clamp(Vec4::ZERO, Vec4::ONE) } else { Vec4::ONE };
            *slot_uvs = slot_uvs.filter(are_finite);
        }
        non_finite
    }
}
