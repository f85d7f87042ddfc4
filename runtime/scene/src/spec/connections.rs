//! The fields of ropes and springs.

use glam::Vec3;
use halyard_core::fields::Referent;
use halyard_core::fields::field::SIZE;
use halyard_core::spec;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// From far softer than rubber to far stiffer than diamond.
const MODULUS: RangeInclusive<f32> = 1e-3..=1e15;
const AREA: RangeInclusive<f32> = 1e-12..=1e3;
const DAMPING_RATIO: RangeInclusive<f32> = 0.0..=1e3;
const STRAIN: RangeInclusive<f32> = 1e-9..=1e6;
pub(super) const BREAK_LOAD: RangeInclusive<f32> = 1e-9..=1e18;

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

spec! {
    /// A point that a rope runs through, and cannot leave.
    pub struct Eyelet {
        /// The entity that carries it.
        entity: String = String::new() => required(), names(Referent::Entity);
        /// The point, in that entity's space.
        #[serde(default)]
        offset: Vec3 = Vec3::ZERO => position();
        /// The friction coefficient: 0 for a pulley, about 0.2 for a steel ring.
        #[serde(default)]
        friction: f32 = 0.0 => non_negative(1.5);
    }
}

spec! {
    #[derive(Copy)]
    #[serde(default)]
    pub struct Winch {
        /// How fast it hauls in. A negative speed pays out, and at 0 it holds.
        speed: f32 = 0.0 => unit("m/s"), valid(-1e3..=1e3), slider(-2.0, 2.0);
        /// The tension at which it stalls.
        max_force: Option<f32> = None
            => unit("N"), valid(0.0..=*BREAK_LOAD.end()), logarithmic(1.0, 1e6), absent("never stalls"), typical(2000.0);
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
        /// Hauls it in at its start.
        winch: Option<Winch> = None => absent("none");
        /// The start. If unset, the rope's own entity.
        from: Option<End> = None => absent("its own position");
        /// The end. If unset, the rope hangs free.
        to: Option<End> = None => absent("hangs free");
        /// The eyelets and pulleys that it runs through, in order from its start.
        through: Vec<Eyelet> = Vec::new();
        /// The ropes that it is knotted to, each where their straight lines from end to end pass nearest.
        knots: Vec<String> = Vec::new() => names(Referent::Entity);
        /// The rest length. If unset, the distance from end to end, by way of the eyelets.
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
        /// The tension at which it breaks, in place of `break_strain`.
        break_force: Option<f32> = None
            => unit("N"), valid(BREAK_LOAD), logarithmic(1.0, 1e6), absent("never"), typical(5000.0);
        /// The moment over the curvature: 0 for a rope, about 0.05 for a garden hose.
        bending_stiffness: f32 = 0.0 => unit("N·m²"), valid(0.0..=1e9), slider(0.0, 1.0);
        /// Whether its tied ends keep their directions. It needs `bending_stiffness`.
        clamped: bool = false;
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
        /// The force at which it breaks, in place of `break_strain`.
        break_force: Option<f32> = None
            => unit("N"), valid(BREAK_LOAD), logarithmic(1.0, 1e6), absent("never"), typical(5000.0);
    }
}

impl RopeSpec {
    pub const MAX_SEGMENTS: usize = 4096;

    /// The most that a rope of this many metres is made of. None is shorter than 5 mm.
    pub fn max_segments(length: f64) -> usize {
        ((length * 200.0).round() as usize).clamp(1, Self::MAX_SEGMENTS)
    }
}
