//! The fields that tie a cloth to a character's skin, by the conventions that Chaos, NvCloth and Jolt share.

use crate::Mappable;
use halyard_core::fields::Referent;
use halyard_core::fields::field::SIZE;
use halyard_core::spec;

spec! {
    /// Each particle has a skinned position: where it would be if the character's skin carried it.
    #[serde(default)]
    pub struct SkinSpec {
        /// A character. Any other entity carries the cloth's rest shape rigidly. If unset, its own entity does.
        to: Option<String> = None => names(Referent::Entity), absent("its own entity");
        /// How far a particle may be from its skinned position; 0 pins it. If unset, the cloth hangs freely from its top.
        max_distance: Option<Mappable> = None => unit("m"), valid(0.0..=1e6), slider(0.0, 1.0), absent("automatic"), typical(0.2);
        /// How far a particle may go behind its skinned position, towards the body.
        backstop: Option<Mappable> = None => unit("m"), valid(0.0..=1e6), slider(0.0, 0.2), absent("none"), typical(0.01);
        /// The radius of the sphere that the backstop is.
        backstop_radius: Option<f32> = None => unit("m"), valid(SIZE), logarithmic(0.05, 10.0), absent("flat"), typical(0.5);
        /// A damped pull towards the skinned position: 0.1 is a gentle one, and 1 holds it there.
        drive: Mappable = Mappable::Number(0.0) => fraction();
        /// The share of its character's motion through the world that the cloth feels, as inertia and as wind.
        motion_share: f32 = 1.0 => fraction();
        /// How long it settles, unseen, before its first tick.
        pre_roll: f32 = 1.0 => unit("s"), valid(0.0..=10.0), slider(0.0, 3.0);
    }
}
