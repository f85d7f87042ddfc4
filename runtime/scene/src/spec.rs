//! The fields of a scene, with their defaults. Units are metres, kilograms, seconds, newtons and degrees; Y is up.

use super::fields::Referent;
use super::fields::field::DIRECTION;
use super::{
    CameraSpec, ClothSpec, JointSpec, Light, Material, MeshSource, PinBox, Pose, PrefabSpec, RopeSpec, Shape, Sky,
    SoftBodySpec, SpringSpec, Sun, Terrain, WindZone, rotation_from_degrees,
};
use glam::{Vec3, vec3};
use halyard_core::{choice, spec};
use halyard_geometry::mesh::Lattice;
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

spec! {
    #[serde(default)]
    pub struct Settings {
        /// The acceleration of everything that falls.
        gravity: Vec3 = vec3(0.0, -9.81, 0.0) => unit("m/s²");
        /// At 0 there is neither wind nor drag.
        air_density: f32 = 1.225 => unit("kg/m³"), amount(5.0);
        /// The wind that covers the scene, to which wind zones add.
        wind: Wind = Wind::default();
        /// What surrounds the scene, and lights it from every side.
        sky: Sky = Sky::default();
        /// The one light that casts shadows.
        sun: Sun = Sun::default();
        /// Brightens the picture; each stop doubles the light.
        exposure: f32 = 0.0 => unit("stops"), valid(-30.0..=30.0), slider(-4.0, 4.0);
        /// The glow around lanterns and other very bright things.
        bloom: f32 = 1.0 => amount(4.0);
        /// Rhai files, run in this order.
        scripts: Vec<String> = Vec::new() => names(Referent::File(&["rhai"]));
        /// A folder of shaders that take the place of the built-in ones.
        shaders: Option<String> = None => names(Referent::Folder), absent("built in");
        /// The most particles in all cloths, soft bodies and ropes together.
        particle_budget: u32 = 4_000_000 => logarithmic(1e4, 1e7);
        /// Materials that entities share, by name.
        materials: BTreeMap<String, Material> = BTreeMap::new();
        /// Values for what scripts ask for with `world.param`, by name.
        params: BTreeMap<String, f32> = BTreeMap::new();
        /// Picks the random numbers and the noise that scripts get.
        seed: u32 = 0;
    }
}

spec! {
    #[derive(Copy)]
    #[serde(default)]
    pub struct Wind {
        /// Where it blows to; any length but zero.
        direction: Vec3 = Vec3::Z => valid(DIRECTION);
        /// Its steady speed: 3 is a light breeze, and 18 a gale.
        strength: f32 = 0.0 => unit("m/s"), slider(0.0, 30.0);
        /// The most that a gust adds to or takes from the strength.
        gust_strength: f32 = 0.0 => unit("m/s"), amount(15.0);
        /// Gusts a second.
        gust_frequency: f32 = 0.5 => unit("Hz"), amount(3.0);
        /// Typical speed of eddies, in every direction.
        turbulence: f32 = 0.0 => unit("m/s"), amount(10.0);
    }
}

spec! {
    #[serde(default)]
    pub struct Entity {
        /// Scripts, other entities and reloads know it by this.
        name: String = String::new() => required();
        /// The entity in whose space this one is placed.
        parent: Option<String> = None => names(Referent::Entity);
        /// In its parent's space. Y is up.
        position: Vec3 = Vec3::ZERO => place();
        /// About the fixed X, then Y, then Z axis.
        rotation: Vec3 = Vec3::ZERO => unit("°");
        /// A material that it shares. Left out, it has its own.
        material: Option<String> = None => names(Referent::Material), absent("its own");
        /// A fixed body stays put, a kinematic one is moved by scripts and gizmos, and a dynamic one by forces.
        body: Body = Body::Fixed;
        /// A solid shape, which is also what is drawn.
        collider: Option<Collider> = None;
        /// Scenery. It meets nothing, and is drawn in the place of the collider.
        mesh: Option<MeshSource> = None;
        /// A sheet of fabric.
        cloth: Option<ClothSpec> = None;
        /// An elastic solid.
        soft_body: Option<SoftBodySpec> = None;
        /// It has mass, sags and only pulls.
        rope: Option<RopeSpec> = None;
        /// It is straight and massless, and pushes as well as pulls.
        spring: Option<SpringSpec> = None;
        /// Holds two entities as they stand.
        joint: Option<JointSpec> = None;
        /// A region that moves with it, in which the wind is different.
        wind_zone: Option<WindZone> = None;
        /// Uneven ground, which is also solid.
        terrain: Option<Terrain> = None;
        /// A lamp at its origin.
        light: Option<Light> = None;
        /// A view from its origin, along its -Z axis.
        camera: Option<CameraSpec> = None;
        /// Another scene file, whose entities are placed under this one.
        prefab: Option<PrefabSpec> = None;
    }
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

    /// Whether forces move it.
    pub fn is_dynamic(&self) -> bool {
        matches!(self.body, Body::Dynamic(_))
    }

    pub fn has_self_collision(&self) -> bool {
        let cloth = self.cloth.as_ref().map(|cloth| cloth.self_collision);
        cloth.or(self.soft_body.as_ref().map(|body| body.self_collision)).unwrap_or(false)
    }

    /// The pin boxes of a cloth or a soft body.
    pub fn pins(&self) -> &[PinBox] {
        let cloth = self.cloth.as_ref().map(|cloth| &cloth.pins[..]);
        cloth.or(self.soft_body.as_ref().map(|body| &body.pins[..])).unwrap_or_default()
    }

    /// Whether anything of it is drawn as a surface.
    pub fn has_surface(&self) -> bool {
        self.deforms() || self.is_solid() || self.mesh.is_some()
    }

    /// What it counts for against the scene's budget.
    pub fn particles(&self) -> u64 {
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
    pub fn coarsening(&self) -> (&'static str, String) {
        let (field, remedy) = match self {
            Self { cloth: Some(ClothSpec { mesh: Some(_), .. }), .. } => {
                ("cloth", "use a coarser mesh or a lower `subdivide`")
            }
            Self { cloth: Some(_), .. } => ("cloth", "use fewer `columns` and `rows`"),
            Self { soft_body: Some(_), .. } => ("soft_body", "use a larger `cell_size` or a smaller shape"),
            _ => ("rope", "use fewer `segments`"),
        };
        let mesh = self.meshes().find(|(place, _)| place[0] == field).map(|(_, source)| source.size_text());
        let doubt = mesh.map(|size| format!("its mesh measures {size}, so check its `scale`; otherwise "));
        (field, format!("{}{remedy}", doubt.unwrap_or_default()))
    }
}

choice! {
    #[derive(Copy, Default)]
    pub enum Body {
        #[default]
        Fixed,
        Kinematic,
        /// Written `Dynamic(mass: 10)`, or bare.
        Dynamic(dynamic: Dynamic),
    }
}

spec! {
    #[derive(Copy)]
    #[serde(default)]
    pub struct Dynamic {
        /// Of the whole body, with its children's colliders.
        mass: f32 = 1.0 => unit("kg"), valid(1e-9..=1e12), logarithmic(0.01, 1e4);
        /// At the start.
        velocity: Vec3 = Vec3::ZERO => unit("m/s");
        /// The rate at which its movement slows.
        linear_damping: f32 = 0.0 => unit("/s"), amount(5.0);
        /// The rate at which its turning slows.
        angular_damping: f32 = 0.0 => unit("/s"), amount(5.0);
        /// Multiplies the wind that it feels; at 0 it meets no air. Left out, it is 1 for a body of under 5 kg/m² in a
        /// scene with any wind, and otherwise 0.
        wind_response: Option<f32> = None => amount(3.0), absent("automatic"), typical(1.0);
    }
}

spec! {
    pub struct Collider {
        /// Centred on the entity, except that a mesh keeps the origin of its file.
        shape: Shape = Shape::Box { size: Vec3::ONE } => required();
        /// A contact uses the mean of its two surfaces.
        #[serde(default = "default_friction")]
        friction: f32 = default_friction() => amount(1.5);
        /// Its bounce, from 0 for none to 1 for a full rebound.
        #[serde(default)]
        restitution: f32 = 0.0 => share();
    }
}

fn default_friction() -> f32 {
    0.5
}
