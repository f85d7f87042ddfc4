//! `Instance` of `render/instance.wgsl`: one object's transform and material parameters.

use super::Camera;
use super::shapes::Primitive;
use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};
use halyard_scene::{Pose, Shape};

/// The bits of [`Instance::flags`]. They have the same names in `render/instance.wgsl`.
pub mod flag {
    /// Back faces are discarded.
    pub const HIDES_BACK: u32 = 1;
    pub const HIDES_FRONT: u32 = 2;
    pub const SELECTED: u32 = 4;
    /// Shaded as a laid rope, with procedural strands and yarns.
    pub const LAID: u32 = 8;
    /// The tube of a rope or a spring.
    pub const STRAND: u32 = 16;
    pub const GROUND: u32 = 32;
    /// Shows the ground's grid lines.
    pub const RULED: u32 = 64;
    pub const CUT_OUT: u32 = 128;
    pub const BLENDED: u32 = 256;
    pub const MULTISAMPLED: u32 = 512;
    /// The first of the bits that say which slots hold a texture, in binding order.
    pub const HAS_BASE_COLOR: u32 = 1024;
    pub const HAS_NORMAL: u32 = HAS_BASE_COLOR << 2;
    /// Has a terrain's generated normal map.
    pub const HAS_RELIEF: u32 = HAS_BASE_COLOR << 5;
    pub const HAS_ANY_TEXTURE: u32 = HAS_BASE_COLOR * 0b11_1111;
    pub const HAS_VERTEX_COLORS: u32 = 1 << 16;
    pub const HAS_SLOT_UVS: u32 = 1 << 17;

    pub fn when(is_set: bool, flag: u32) -> u32 {
        u32::from(is_set) * flag
    }
}

/// The period of the ground's grid, in tiles.
const GRID_PERIOD: f64 = 10.0;

#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Instance {
    pub rotation: [f32; 4],
    pub translation: Vec3,
    /// How far a sphere's halves move apart to make a capsule.
    pub stretch: f32,
    pub scale: Vec3,
    pub base_color: Vec3,
    pub opacity: f32,
    pub roughness: f32,
    pub metallic: f32,
    pub sheen: f32,
    pub translucency: f32,
    pub emissive: Vec3,
    pub tiling: Vec2,
    /// The UV offset of a ground plane.
    pub ground_origin: Vec2,
    pub normal_scale: Vec2,
    pub alpha_cutoff: f32,
    /// The width of a terrain's edge fade.
    pub fade: f32,
    pub flags: u32,
    pub id: u32,
}

impl Instance {
    pub const ATTRIBUTES: [wgpu::VertexAttribute; 10] = wgpu::vertex_attr_array![
        3 => Float32x4, 4 => Float32x4, 5 => Float32x3, 6 => Float32x4, 7 => Float32x4,
        8 => Float32x3, 9 => Float32x4, 10 => Float32x4, 11 => Uint32, 12 => Uint32,
    ];

    pub fn has(&self, any_of: u32) -> bool {
        self.flags & any_of != 0
    }

    pub fn with_pose(self, pose: Pose, camera: &Camera) -> Self {
        Self { rotation: pose.rotation.to_array(), translation: camera.to_eye(pose.translation), ..self }
    }

    /// Places and scales the primitive of a built-in shape. `None` for a mesh.
    pub fn with_shape(self, shape: &Shape, pose: Pose, camera: &Camera) -> Option<(Primitive, Self)> {
        if *shape == Shape::Plane {
            return Some((Primitive::Ground, self.with_ground_pose(pose, camera)));
        }
        let (primitive, scale, stretch) = Primitive::of(shape)?;
        Some((primitive, Self { scale, stretch, ..self.with_pose(pose, camera) }))
    }

    /// Places a ground plane. Its mesh follows the camera while its UVs stay fixed in the world. It is drawn slightly
    /// low, to avoid z-fighting with what lies on it.
    pub fn with_ground_pose(self, pose: Pose, camera: &Camera) -> Self {
        let is_textured = self.has(flag::HAS_ANY_TEXTURE);
        let tiling = if is_textured { self.tiling } else { Vec2::ONE };
        let eye = camera.precise_eye() - pose.translation.as_dvec3();
        let eye = pose.rotation.as_dquat().normalize().inverse() * eye;
        // A selected floor has no outline, so its lines show even over a texture.
        let ruled = flag::when(!is_textured || self.has(flag::SELECTED), flag::RULED);
        // Orthographic depth is linear, so its precision follows the depth of the whole view.
        let drop = (1e-4 * camera.distance).max(2e-6 * camera.setback());
        Self {
            rotation: pose.rotation.to_array(),
            translation: pose.rotation * Vec3::NEG_Y * (eye.y as f32 + drop),
            scale: Vec3::splat(camera.distance.max(eye.y as f32).max(1.0)),
            tiling,
            ground_origin: (eye.xz() * tiling.as_dvec2() % DVec2::splat(GRID_PERIOD)).as_vec2(),
            flags: self.flags | flag::GROUND | flag::HIDES_BACK | ruled,
            ..self
        }
    }
}
