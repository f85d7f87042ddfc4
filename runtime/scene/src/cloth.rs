//! The fields of a cloth and of its pins.

use super::MeshSource;
use super::fields::Referent;
use super::fields::field::SIZE;
use glam::{Vec2, Vec3};
use halyard_core::{choice, spec};

spec! {
    #[serde(default)]
    pub struct ClothSpec {
        /// Particles across.
        columns: u32 = 96 => counts(2..=u32::MAX), logarithmic(2.0, 256.0);
        /// Particles down.
        rows: u32 = 64 => counts(2..=u32::MAX), logarithmic(2.0, 256.0);
        /// At rest, along its X axis.
        width: f32 = 3.0 => length();
        /// At rest, down from its origin.
        height: f32 = 2.0 => length();
        /// A mesh in place of the grid, with a particle at each vertex.
        mesh: Option<MeshSource> = None => absent("a grid");
        /// What its own entity holds. Left out, it is `TopRow` on a grid and `None` on a mesh.
        pinning: Option<Pinning> = None => absent("automatic");
        /// Boxes in its own space, whose particles are held.
        pins: Vec<PinBox> = Vec::new();
        /// The mass of a square metre, whatever the resolution.
        density: f32 = 0.2 => unit("kg/m²"), valid(SIZE), logarithmic(0.01, 3.0);
        /// From 0 for a knit to 1 for canvas.
        stiffness: f32 = 0.85 => share();
        /// The greatest length of a thread over its rest length.
        strain_limit: f32 = 1.05 => valid(1.0..=f32::MAX), slider(1.0, 1.5);
        /// The share of its velocity that is left after 1/240 s; 1 loses nothing.
        damping: f32 = 0.996 => share(), slider(0.95, 1.0);
        /// Steps in a tick. Left out, it rises and falls with the strain so as to hold the limit.
        substeps: Option<u32> = None => counts(1..=256), logarithmic(1.0, 256.0), absent("automatic"), typical(24.0);
        /// Multiplies the substeps.
        solver_iterations: Option<u32> = None => counts(1..=16), slider(1.0, 16.0), absent("1"), typical(2.0);
        /// For this cloth alone.
        gravity: Option<Vec3> = None => unit("m/s²"), absent("the scene's");
        /// Multiplies the wind that it feels.
        wind_response: f32 = 1.0 => amount(3.0);
        /// A world height that it cannot sink under, with no collider needed.
        ground_height: Option<f32> = None => place();
        /// Its clearance from colliders.
        thickness: f32 = 0.01 => unit("m"), valid(0.0..=*SIZE.end()), slider(0.0, 0.1);
        /// A contact uses the mean of its two surfaces.
        friction: f32 = 0.5 => amount(1.5);
        /// The only entities that it collides with. Left out, all of them.
        colliders: Option<Vec<String>> = None => names(Referent::Collider), absent("all");
        /// Whether it meets itself. Different cloths and soft bodies meet when either sets it.
        self_collision: bool = false;
        /// The force, for each metre of width, at which it tears: 100 for tissue, 20,000 for sailcloth.
        tear_strength: Option<f32> = None
            => unit("N/m"), valid(1e-6..=1e12), logarithmic(10.0, 1e5), absent("never tears"), typical(1000.0);
        /// Repeats of its texture coordinates.
        texture_tiling: Vec2 = Vec2::ONE;
    }
}

impl ClothSpec {
    /// The least and the most corner at rest, in its entity's own space.
    pub fn bounds(&self) -> [Vec3; 2] {
        let grid = [Vec3::new(-self.width / 2.0, -self.height, 0.0), Vec3::X * self.width / 2.0];
        self.mesh.as_ref().map_or(grid, MeshSource::bounds)
    }

    pub fn pinning(&self) -> Pinning {
        self.pinning.unwrap_or(if self.mesh.is_some() { Pinning::None } else { Pinning::TopRow })
    }
}

choice! {
    /// In a file, a written `None` is [`Pinning::None`], and does not leave the field out.
    #[derive(Copy, Default)]
    pub enum Pinning {
        #[default]
        TopRow,
        TopCorners,
        LeftEdge,
        AllCorners,
        None,
    }
}

spec! {
    /// Pins every particle whose rest position lies in a box, in its entity's own space.
    pub struct PinBox {
        /// The box's least corner.
        min: Vec3 = Vec3::splat(-0.1) => required(), unit("m");
        /// The box's greatest corner.
        max: Vec3 = Vec3::splat(0.1) => required(), unit("m");
        /// The entity that the particles follow; without one, their own.
        #[serde(default)]
        to: Option<String> = None => names(Referent::Entity), absent("its own entity");
    }
}

impl PinBox {
    /// A box takes in particles that lie on its faces, whatever the rounding.
    pub fn holds(&self, rest_position: Vec3) -> bool {
        const SLACK: f32 = 1e-4;
        rest_position.cmpge(self.min - SLACK).all() && rest_position.cmple(self.max + SLACK).all()
    }
}
