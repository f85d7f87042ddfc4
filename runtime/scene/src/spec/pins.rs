//! The fields of a pin box, which cloths and soft bodies share.

use glam::Vec3;
use halyard_core::fields::Referent;
use halyard_core::spec;

spec! {
    /// Pins the material that rests in a box, in its entity's own space.
    pub struct PinBox {
        /// The box's minimum corner.
        min: Vec3 = Vec3::splat(-0.1) => required(), unit("m");
        /// The box's maximum corner.
        max: Vec3 = Vec3::splat(0.1) => required(), unit("m");
        /// The entity that the particles follow. If unset, their own.
        #[serde(default)]
        to: Option<String> = None => names(Referent::Entity), absent("its own entity");
        /// Makes the pins rings, which run along the rope, capsule or cylinder that `to` names.
        #[serde(default)]
        slide: Option<Slide> = None => absent("fixed");
    }
}

spec! {
    #[derive(Copy)]
    #[serde(default)]
    pub struct Slide {
        /// The friction coefficient between a ring and what it runs on.
        friction: f32 = 0.2 => non_negative(1.5);
    }
}

impl PinBox {
    /// Its corners, with a tolerance for rounding.
    pub fn bounds(&self) -> [Vec3; 2] {
        const TOLERANCE: f32 = 1e-4;
        [self.min - TOLERANCE, self.max + TOLERANCE]
    }

    pub fn contains(&self, rest_position: Vec3) -> bool {
        let [min, max] = self.bounds();
        rest_position.cmpge(min).all() && rest_position.cmple(max).all()
    }
}
