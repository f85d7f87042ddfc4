//! The fields of a wind zone. The defaults describe a fan.

use crate::Shape;
use glam::Vec3;
use halyard_core::fields::field::{DIRECTION, SIZE};
use halyard_core::{choice, spec};
use std::ops::RangeInclusive;

const SPEED: RangeInclusive<f32> = -1e3..=1e3;

spec! {
    #[derive(Copy)]
    #[serde(default)]
    pub struct WindZone {
        /// Whether it blows in one direction, away from its centre or around its Y axis, or blocks the wind.
        kind: WindKind = WindKind::Directional;
        /// Centred on the entity. Outside it, the zone does nothing.
        shape: ZoneShape = ZoneShape::Box { size: Vec3::splat(4.0) };
        /// The speed that it adds to the wind. A negative one blows the other way.
        strength: f32 = 10.0 => unit("m/s"), valid(SPEED), slider(-30.0, 30.0);
        /// The direction that it blows towards, in local space. Any non-zero length.
        direction: Vec3 = Vec3::Z => valid(DIRECTION);
        /// The speed at which a vortex rises along its axis.
        lift: f32 = 0.0 => unit("m/s"), valid(SPEED), slider(-15.0, 15.0);
        /// The speed at which a vortex draws air towards its axis.
        inflow: f32 = 0.0 => unit("m/s"), valid(SPEED), slider(-15.0, 15.0);
        /// The fraction of the wind that a shelter lets through.
        porosity: f32 = 0.0 => fraction();
        /// The fraction of the distance from edge to centre over which it fades in. At 0 the edge is sharp.
        falloff: f32 = 0.25 => fraction();
    }
}

choice! {
    #[derive(Copy)]
    pub enum WindKind {
        Directional,
        Radial,
        Vortex,
        Shelter,
    }
}

choice! {
    #[derive(Copy)]
    pub enum ZoneShape {
        Box {
            /// The full length of each side.
            size: Vec3 = Vec3::splat(4.0) => unit("m"), valid(SIZE);
        },
        Sphere {
            /// The sphere's radius.
            radius: f32 = 2.0 => length();
        },
        Cylinder {
            /// The cylinder's radius.
            radius: f32 = 2.0 => length();
            /// The length along local Y.
            height: f32 = 4.0 => length();
        },
    }
}

impl WindZone {
    /// Whether a field means anything to a zone of this kind.
    pub fn uses(&self, field: &str) -> bool {
        match field {
            "strength" => self.kind != WindKind::Shelter,
            "direction" => self.kind == WindKind::Directional,
            "lift" | "inflow" => self.kind == WindKind::Vortex,
            "porosity" => self.kind == WindKind::Shelter,
            _ => true,
        }
    }
}

impl ZoneShape {
    pub fn half_size(self) -> Vec3 {
        Shape::from(self).bounds().map_or(Vec3::ONE, |[_, max]| max)
    }
}

impl From<ZoneShape> for Shape {
    fn from(shape: ZoneShape) -> Self {
        match shape {
            ZoneShape::Box { size } => Self::Box { size },
            ZoneShape::Sphere { radius } => Self::Sphere { radius },
            ZoneShape::Cylinder { radius, height } => Self::Cylinder { radius, height },
        }
    }
}
