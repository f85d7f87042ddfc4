//! The fields of a cloth and of its pins.

use crate::MeshSource;
use glam::{Vec2, Vec3};
use halyard_core::fields::Referent;
use halyard_core::fields::field::SIZE;
use halyard_core::{choice, spec};

spec! {
    #[serde(default)]
    pub struct ClothSpec {
        /// The number of particles across the grid.
        columns: u32 = 96 => counts(2..=u32::MAX), logarithmic(2.0, 256.0);
        /// The number of particles down the grid.
        rows: u32 = 64 => counts(2..=u32::MAX), logarithmic(2.0, 256.0);
        /// The rest width, along local X.
        width: f32 = 3.0 => length();
        /// The rest height, measured down from the origin.
        height: f32 = 2.0 => length();
        /// A mesh to use instead of the grid, with a particle at each vertex.
        mesh: Option<MeshSource> = None => absent("a grid");
        /// The particles pinned to the cloth's own entity. If unset: `TopRow` for a grid, `None` for a mesh.
        pinning: Option<Pinning> = None => absent("automatic");
        /// Boxes in local space that pin the particles inside them.
        pins: Vec<PinBox> = Vec::new();
        /// Mass per square metre, independent of the resolution.
        density: f32 = 0.2 => unit("kg/m²"), valid(SIZE), logarithmic(0.01, 3.0);
        /// From 0 for a knit to 1 for canvas.
        stiffness: f32 = 0.85 => fraction();
        /// The maximum ratio of a thread's length to its rest length.
        strain_limit: f32 = 1.05 => valid(1.0..=f32::MAX), slider(1.0, 1.5);
        /// The fraction of velocity kept after 1/240 s. 1 means no damping.
        damping: f32 = 0.996 => fraction(), slider(0.95, 1.0);
        /// Substeps per tick. If unset, the count adapts to hold the strain limit.
        substeps: Option<u32> = None => counts(1..=256), logarithmic(1.0, 256.0), absent("automatic"), typical(24.0);
        /// A multiplier on the number of substeps.
        solver_iterations: Option<u32> = None => counts(1..=16), slider(1.0, 16.0), absent("1"), typical(2.0);
        /// Overrides the scene's gravity for this cloth.
        gravity: Option<Vec3> = None => unit("m/s²"), absent("the scene's");
        /// Scales the wind that acts on it.
        wind_response: f32 = 1.0 => non_negative(3.0);
        /// The world height of a floor that this cloth stays above, with no collider needed.
        ground_height: Option<f32> = None => position();
        /// The distance that it keeps from colliders.
        thickness: f32 = 0.01 => unit("m"), valid(0.0..=*SIZE.end()), slider(0.0, 0.1);
        /// The friction coefficient. A contact uses the mean of its two surfaces.
        friction: f32 = 0.5 => non_negative(1.5);
        /// The only entities that it collides with. If unset, all of them.
        colliders: Option<Vec<String>> = None => names(Referent::Collider), absent("all");
        /// Whether it collides with itself. Two cloths or soft bodies collide when either sets this.
        self_collision: bool = false;
        /// The force per metre of width at which it tears: 100 for tissue, 20,000 for sailcloth.
        tear_strength: Option<f32> = None
            => unit("N/m"), valid(1e-6..=1e12), logarithmic(10.0, 1e5), absent("never tears"), typical(1000.0);
        /// A scale on the texture coordinates.
        texture_tiling: Vec2 = Vec2::ONE;
    }
}

impl ClothSpec {
    /// The minimum and maximum corners at rest, in local space.
    pub fn bounds(&self) -> [Vec3; 2] {
        let grid = [Vec3::new(-self.width / 2.0, -self.height, 0.0), Vec3::X * self.width / 2.0];
        self.mesh.as_ref().map_or(grid, MeshSource::bounds)
    }

    pub fn pinning(&self) -> Pinning {
        self.pinning.unwrap_or(if self.mesh.is_some() { Pinning::None } else { Pinning::TopRow })
    }
}

choice! {
    /// In a file, `None` means [`Pinning::None`], not an unset field.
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
        /// The box's minimum corner.
        min: Vec3 = Vec3::splat(-0.1) => required(), unit("m");
        /// The box's maximum corner.
        max: Vec3 = Vec3::splat(0.1) => required(), unit("m");
        /// The entity that the particles follow. If unset, their own.
        #[serde(default)]
        to: Option<String> = None => names(Referent::Entity), absent("its own entity");
    }
}

impl PinBox {
    /// Includes particles on the box's faces, with a tolerance for rounding.
    pub fn contains(&self, rest_position: Vec3) -> bool {
        const TOLERANCE: f32 = 1e-4;
        rest_position.cmpge(self.min - TOLERANCE).all() && rest_position.cmple(self.max + TOLERANCE).all()
    }
}
