//! The fields of a wind zone, with their defaults, which make a fan.

use super::Shape;
use super::fields::field::{DIRECTION, SIZE};
use glam::Vec3;
use halyard_core::{choice, spec};
use std::ops::RangeInclusive;

const SPEED: RangeInclusive<f32> = -1e3..=1e3;

spec! {
    #[derive(Copy)]
    #[serde(default)]
    pub struct WindZone {
        /// It blows one way, away from its centre or around its Y axis, or else keeps the wind out.
        kind: WindKind = WindKind::Directional;
        /// Centred on the entity. Outside it, the zone does nothing.
        shape: ZoneShape = ZoneShape::Box { size: Vec3::splat(4.0) };
        /// The speed that it adds to the wind. A negative one blows the other way.
        strength: f32 = 10.0 => unit("m/s"), valid(SPEED), slider(-30.0, 30.0);
        /// Where it blows to, in its own space; any length but zero.
        direction: Vec3 = Vec3::Z => valid(DIRECTION);
        /// The speed at which a vortex rises along its axis.
        lift: f32 = 0.0 => unit("m/s"), valid(SPEED), slider(-15.0, 15.0);
        /// The speed at which a vortex draws air towards its axis.
        inflow: f32 = 0.0 => unit("m/s"), valid(SPEED), slider(-15.0, 15.0);
        /// The share of the wind that a shelter lets through.
        porosity: f32 = 0.0 => share();
        /// The share of the way from its edge to its centre over which it fades in. At 0 the edge is sharp.
        falloff: f32 = 0.25 => share();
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
            /// Half its width.
            radius: f32 = 2.0 => length();
        },
        Cylinder {
            /// Half its width.
            radius: f32 = 2.0 => length();
            /// Along its Y axis.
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
        Shape::from(self).bounds().map_or(Vec3::ONE, |[_, most]| most)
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
