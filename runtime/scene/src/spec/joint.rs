//! The fields of a joint.

use super::connections::{BREAK_LOAD, End};
use glam::Vec3;
use halyard_core::fields::field::DIRECTION;
use halyard_core::{choice, spec};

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
        /// The stops of a hinge or a slider, measured from where it starts.
        #[serde(default)]
        limits: Option<Limits> = None => absent("moves freely");
        /// Drives the `to` end of a hinge or a slider.
        #[serde(default)]
        motor: Option<Motor> = None => absent("none");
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

spec! {
    /// Written `(least: -30, most: 45)`, or `(-30, 45)`.
    #[derive(Copy)]
    pub struct Limits {
        /// The lower stop: degrees for a hinge, and metres for a slider.
        least: f32 = -45.0 => required(), valid(-1e9..=1e9);
        /// The upper stop: degrees for a hinge, and metres for a slider.
        most: f32 = 45.0 => required(), valid(-1e9..=1e9);
    }
}

spec! {
    #[derive(Copy)]
    #[serde(default)]
    pub struct Motor {
        /// Degrees a second for a hinge, and m/s for a slider. At 0 it is a brake.
        speed: f32 = 0.0 => valid(-1e6..=1e6);
        /// What it stalls at: N·m for a hinge, and N for a slider.
        max_force: Option<f32> = None
            => valid(0.0..=*BREAK_LOAD.end()), logarithmic(1.0, 1e6), absent("never stalls"), typical(1000.0);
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
