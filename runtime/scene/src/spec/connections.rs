//! The fields of ropes, springs and joints.

use glam::Vec3;
use halyard_core::fields::Referent;
use halyard_core::fields::field::{DIRECTION, SIZE};
use halyard_core::{choice, spec};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// From far softer than rubber to far stiffer than diamond.
const MODULUS: RangeInclusive<f32> = 1e-3..=1e15;
const AREA: RangeInclusive<f32> = 1e-12..=1e3;
const DAMPING_RATIO: RangeInclusive<f32> = 0.0..=1e3;
const STRAIN: RangeInclusive<f32> = 1e-9..=1e6;
const BREAK_LOAD: RangeInclusive<f32> = 1e-9..=1e18;

spec! {
    /// A point in an entity's space, or on a rope.
    pub struct End {
        /// The entity that this end is attached to.
        entity: String = String::new() => required(), names(Referent::Entity);
        /// The point, in that entity's space.
        #[serde(default)]
        offset: Vec3 = Vec3::ZERO => position();
        /// For an end on a rope: the fraction of that rope's length from its `from` end.
        #[serde(default)]
        along: Option<f32> = None => fraction(), typical(0.5);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    From,
    To,
}

spec! {
    /// By default, 10 mm hemp that neither yields nor breaks.
    #[serde(default)]
    pub struct RopeSpec {
        /// The start. If unset, the rope's own entity.
        from: Option<End> = None => absent("its own position");
        /// The end. If unset, the rope hangs free.
        to: Option<End> = None => absent("hangs free");
        /// The rest length. If unset, the distance between the ends.
        length: Option<f32> = None => length(), absent("end to end"), typical(2.0);
        /// More segments follow curves better. Stiffness and mass stay the same.
        segments: Option<u32> = None => counts(1..=10_000), logarithmic(1.0, 256.0), absent("automatic"), typical(16.0);
        /// Mass per metre.
        density: f32 = 0.075 => unit("kg/m"), valid(SIZE), logarithmic(0.001, 10.0);
        /// The stiffness of its material: about 2e6 for rubber, 1e9 for hemp and 1e11 for steel cable.
        young_modulus: f32 = 1e9 => unit("Pa"), valid(MODULUS), logarithmic(1e5, 1e12);
        /// The cross-section area, which also sets the drawn thickness.
        area: f32 = 7.854e-5 => unit("m²"), valid(AREA), logarithmic(1e-6, 1e-2);
        /// The damping of stretch: 0 is undamped, 1 is critical.
        damping_ratio: f32 = 0.1 => valid(DAMPING_RATIO), slider(0.0, 1.0);
        /// The strain beyond which stretch is permanent.
        yield_strain: Option<f32> = None => valid(STRAIN), logarithmic(0.001, 3.0), absent("never"), typical(0.01);
        /// The strain at which it breaks.
        break_strain: Option<f32> = None => valid(STRAIN), logarithmic(0.001, 3.0), absent("never"), typical(0.08);
        /// The friction coefficient. A contact uses the mean of its two surfaces.
        friction: f32 = 0.5 => non_negative(1.5);
        /// Scales the wind that acts on it.
        wind_response: f32 = 1.0 => non_negative(3.0);
        /// The only entities that it collides with. If unset, all of them.
        colliders: Option<Vec<String>> = None => names(Referent::Collider), absent("all");
    }
}

spec! {
    /// Massless and straight; it pushes as well as pulls.
    #[serde(default)]
    pub struct SpringSpec {
        /// The start. If unset, the spring's own entity.
        from: Option<End> = None => absent("its own position");
        /// The end.
        to: Option<End> = None => required();
        /// The rest length. If unset, the distance between the ends.
        length: Option<f32> = None => length(), absent("end to end"), typical(1.0);
        /// Its stiffness in N/m is this times `area`, over `length`.
        young_modulus: f32 = 1e9 => unit("Pa"), valid(MODULUS), logarithmic(1e5, 1e12);
        /// The cross-section area, which also sets the drawn thickness.
        area: f32 = 7.854e-5 => unit("m²"), valid(AREA), logarithmic(1e-6, 1e-2);
        /// 0 is undamped, 1 is critical.
        damping_ratio: f32 = 0.1 => valid(DAMPING_RATIO), slider(0.0, 1.0);
        /// The strain beyond which stretch is permanent.
        yield_strain: Option<f32> = None => valid(STRAIN), logarithmic(0.001, 3.0), absent("never"), typical(0.5);
        /// The strain at which it breaks.
        break_strain: Option<f32> = None => valid(STRAIN), logarithmic(0.001, 3.0), absent("never"), typical(1.0);
    }
}

spec! {
    /// Joins two entities in their initial relative pose, about a pivot at the `from` point.
    pub struct JointSpec {
        /// One of the two entities, and the pivot.
        from: End = End::default() => required();
        /// The other entity.
        to: End = End::default() => required();
        /// A hinge rotates about its axis, a ball rotates freely, and a slider moves along its axis.
        #[serde(default)]
        kind: JointKind = JointKind::Fixed;
        /// The force at which it breaks.
        #[serde(default)]
        break_force: Option<f32> = None
            => unit("N"), valid(BREAK_LOAD), logarithmic(1.0, 1e6), absent("never"), typical(2000.0);
        /// The torque about the pivot at which it breaks.
        #[serde(default)]
        break_torque: Option<f32> = None
            => unit("N·m"), valid(BREAK_LOAD), logarithmic(1.0, 1e6), absent("never"), typical(500.0);
    }
}

choice! {
    #[derive(Copy, Default)]
    pub enum JointKind {
        #[default]
        Fixed,
        Hinge {
            /// The axis of rotation, in the space of the `from` entity.
            axis: Vec3 = Vec3::Y => valid(DIRECTION);
        },
        Ball,
        Slider {
            /// The axis of travel, in the space of the `from` entity.
            axis: Vec3 = Vec3::X => valid(DIRECTION);
        },
    }
}
