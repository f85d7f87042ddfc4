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
