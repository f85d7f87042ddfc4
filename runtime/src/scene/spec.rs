//! The fields of a scene, with their defaults. Units are metres, kilograms, seconds, newtons and degrees; Y is up.

use super::{Color, JointSpec, MeshSource, PrefabSpec, RopeSpec, SoftBodySpec, SpringSpec};
use crate::mesh::Lattice;
use glam::{EulerRot, Quat, Vec2, Vec3, vec3};
pub use rapier3d::math::Pose;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// In a scene file the settings stand beside `entities`, with no level between.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scene {
    pub settings: Settings,
    pub entities: Vec<Arc<Entity>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub gravity: Vec3,
    pub air_density: f32,
    pub wind: Wind,
    pub scripts: Vec<String>,
    pub shaders: Option<String>,
    pub particle_budget: u32,
    pub materials: BTreeMap<String, Material>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gravity: vec3(0.0, -9.81, 0.0),
            air_density: 1.225,
            wind: Wind::default(),
            scripts: Vec::new(),
            shaders: None,
            particle_budget: 4_000_000,
            materials: BTreeMap::new(),
        }
    }
}

impl Settings {
    /// An entity that names no material has its own: the one that bears its name, or else the default for its kind.
    pub fn material_of(&self, entity: &Entity) -> Material {
        let is_open = entity.cloth.is_some() || entity.rigid_mesh().is_some_and(|source| source.open_edges() > 0);
        let mut material = self.materials.get(entity.material_name()).cloned().unwrap_or_else(|| {
            let of = |color, roughness, metallic| Material {
                base_color: Color(color),
                roughness,
                metallic,
                double_sided: None,
            };
            match entity {
                Entity { cloth: Some(_), .. } => of([0xd9, 0xcf, 0xb8], 0.9, 0.0),
                Entity { soft_body: Some(_), .. } => of([0xd8, 0x3a, 0x4c], 0.22, 0.0),
                Entity { rope: Some(_), .. } => of([0xb9, 0x8d, 0x52], 0.9, 0.0),
                Entity { spring: Some(_), .. } => of([0x9a, 0xa1, 0xab], 0.4, 1.0),
                _ => Material::default(),
            }
        });
        material.double_sided.get_or_insert(is_open);
        material
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Wind {
    /// Where it blows to; any length but zero.
    pub direction: Vec3,
    pub strength: f32,
    /// The most that a gust adds to or takes from the strength.
    pub gust_strength: f32,
    /// Gusts a second.
    pub gust_frequency: f32,
    /// Typical speed of eddies, in every direction.
    pub turbulence: f32,
}

impl Default for Wind {
    fn default() -> Self {
        Self { direction: Vec3::Z, strength: 0.0, gust_strength: 0.0, gust_frequency: 0.5, turbulence: 0.0 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Material {
    pub base_color: Color,
    pub roughness: f32,
    pub metallic: f32,
    /// Left out, it is true on cloth and on open meshes.
    pub double_sided: Option<bool>,
}

impl Default for Material {
    fn default() -> Self {
        Self { base_color: Color([0xa8, 0xa8, 0xa8]), roughness: 0.7, metallic: 0.0, double_sided: None }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Entity {
    pub name: String,
    pub parent: Option<String>,
    pub position: Vec3,
    /// About the fixed X, then Y, then Z axis.
    pub rotation: Vec3,
    pub material: Option<String>,
    pub body: Body,
    pub collider: Option<Collider>,
    /// Scenery. It meets nothing, and is drawn in the place of the collider.
    pub mesh: Option<MeshSource>,
    pub cloth: Option<ClothSpec>,
    pub soft_body: Option<SoftBodySpec>,
    pub rope: Option<RopeSpec>,
    pub spring: Option<SpringSpec>,
    pub joint: Option<JointSpec>,
    /// Another scene file, whose entities are placed under this one.
    pub prefab: Option<PrefabSpec>,
}

impl Entity {
    pub fn parent_from_local(&self) -> Pose {
        Pose::from_parts(self.position, rotation_from_degrees(self.rotation))
    }

    pub fn material_name(&self) -> &str {
        self.material.as_deref().unwrap_or(&self.name)
    }

    /// Whether it is a cloth or a soft body.
    pub fn deforms(&self) -> bool {
        self.cloth.is_some() || self.soft_body.is_some()
    }

    /// The pin boxes of a cloth or a soft body.
    pub fn pins(&self) -> &[PinBox] {
        let cloth = self.cloth.as_ref().map(|cloth| &cloth.pins[..]);
        cloth.or(self.soft_body.as_ref().map(|body| &body.pins[..])).unwrap_or_default()
    }

    /// Whether anything of it is drawn as a surface.
    pub fn has_surface(&self) -> bool {
        self.deforms() || self.collider.is_some() || self.mesh.is_some()
    }

    /// What it counts for against the scene's budget.
    pub(crate) fn particles(&self) -> u64 {
        let cloth = self.cloth.as_ref().map(|cloth| match &cloth.mesh {
            Some(source) => source.mesh().positions.len() as u64,
            None => u64::from(cloth.columns) * u64::from(cloth.rows),
        });
        let solid = self.soft_body.as_ref().and_then(|body| {
            let bounds = body.shape.bounds().filter(|[least, most]| least != most)?;
            Some(Lattice::most_particles(bounds, body.cell_size()))
        });
        let rope = self.rope.as_ref().map(|rope| u64::from(rope.segments.unwrap_or(1)) + 1);
        cloth.or(solid).or(rope).unwrap_or(0)
    }

    /// The field that holds its particles, and how to have fewer.
    pub(crate) fn coarsening(&self) -> (&'static str, &'static str) {
        match self {
            Self { cloth: Some(ClothSpec { mesh: Some(_), .. }), .. } => {
                ("cloth", "use a coarser mesh or a lower `subdivide`")
            }
            Self { cloth: Some(_), .. } => ("cloth", "use fewer `columns` and `rows`"),
            Self { soft_body: Some(_), .. } => ("soft_body", "use a larger `cell_size` or a smaller shape"),
            _ => ("rope", "use fewer `segments`"),
        }
    }
}

pub fn rotation_from_degrees(degrees: Vec3) -> Quat {
    let [x, y, z] = degrees.to_array().map(f32::to_radians);
    Quat::from_euler(EulerRot::XYZEx, x, y, z)
}

pub fn degrees_from_rotation(rotation: Quat) -> Vec3 {
    Vec3::from(rotation.to_euler(EulerRot::XYZEx)).map(f32::to_degrees)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Body {
    #[default]
    Fixed,
    Kinematic,
    /// Written `Dynamic(mass: 10)`, or bare.
    Dynamic(Dynamic),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Dynamic {
    pub mass: f32,
    pub velocity: Vec3,
    pub linear_damping: f32,
    pub angular_damping: f32,
}

impl Default for Dynamic {
    fn default() -> Self {
        Self { mass: 1.0, velocity: Vec3::ZERO, linear_damping: 0.0, angular_damping: 0.0 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Collider {
    pub shape: Shape,
    #[serde(default = "default_friction")]
    pub friction: f32,
    #[serde(default)]
    pub restitution: f32,
}

fn default_friction() -> f32 {
    0.5
}

/// Sizes are whole extents, centred on the entity. A capsule's height includes its caps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Shape {
    /// Solid below local y = 0.
    Plane,
    Sphere {
        radius: f32,
    },
    Box {
        size: Vec3,
    },
    Capsule {
        radius: f32,
        height: f32,
    },
    Cylinder {
        radius: f32,
        height: f32,
    },
    /// It keeps the origin of its file.
    Mesh(MeshSource),
}

impl Shape {
    /// The least and the greatest corner, in its own space. A plane has none.
    pub fn bounds(&self) -> Option<[Vec3; 2]> {
        let half_size = match *self {
            Self::Plane => return None,
            Self::Mesh(ref source) => return Some(source.bounds()),
            Self::Sphere { radius } => Vec3::splat(radius),
            Self::Box { size } => size / 2.0,
            Self::Capsule { radius, height } | Self::Cylinder { radius, height } => vec3(radius, height / 2.0, radius),
        };
        Some([-half_size, half_size])
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ClothSpec {
    pub columns: u32,
    pub rows: u32,
    pub width: f32,
    pub height: f32,
    /// In place of the grid.
    pub mesh: Option<MeshSource>,
    /// Left out, it is `TopRow` on a grid and `None` on a mesh. A written `None` is [`Pinning::None`].
    pub pinning: Option<Pinning>,
    pub pins: Vec<PinBox>,
    pub density: f32,
    pub stiffness: f32,
    pub strain_limit: f32,
    pub damping: f32,
    pub substeps: Option<u32>,
    pub solver_iterations: Option<u32>,
    pub gravity: Option<Vec3>,
    pub wind_response: f32,
    pub ground_height: Option<f32>,
    pub thickness: f32,
    pub friction: f32,
    pub colliders: Option<Vec<String>>,
    pub self_collision: bool,
    /// Newtons for each metre of width.
    pub tear_strength: Option<f32>,
    pub texture_tiling: Vec2,
}

impl Default for ClothSpec {
    fn default() -> Self {
        Self {
            columns: 96,
            rows: 64,
            width: 3.0,
            height: 2.0,
            mesh: None,
            pinning: None,
            pins: Vec::new(),
            density: 0.2,
            stiffness: 0.85,
            strain_limit: 1.05,
            damping: 0.996,
            substeps: None,
            solver_iterations: None,
            gravity: None,
            wind_response: 1.0,
            ground_height: None,
            thickness: 0.01,
            friction: default_friction(),
            colliders: None,
            self_collision: false,
            tear_strength: None,
            texture_tiling: Vec2::ONE,
        }
    }
}

impl ClothSpec {
    pub fn pinning(&self) -> Pinning {
        self.pinning.unwrap_or(if self.mesh.is_some() { Pinning::None } else { Pinning::TopRow })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pinning {
    TopRow,
    TopCorners,
    LeftEdge,
    AllCorners,
    None,
}

/// Pins every particle whose rest position lies in a box, in its entity's own space.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PinBox {
    pub min: Vec3,
    pub max: Vec3,
    /// The entity that they follow; without one, their own.
    #[serde(default)]
    pub to: Option<String>,
}

impl PinBox {
    /// A box takes in particles that lie on its faces, whatever the rounding.
    pub(crate) fn holds(&self, rest_position: Vec3) -> bool {
        const SLACK: f32 = 1e-4;
        rest_position.cmpge(self.min - SLACK).all() && rest_position.cmple(self.max + SLACK).all()
    }
}
