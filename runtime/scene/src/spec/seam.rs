//! The fields of a seam.

use glam::Vec3;
use halyard_core::fields::Referent;
use halyard_core::spec;

spec! {
    /// Sews an edge of one cloth to an edge of another, or of the same one.
    pub struct SeamSpec {
        /// The two cloths, or one that is sewn to itself.
        between: Vec<String> = Vec::new() => required(), names(Referent::Entity);
        /// For each of the two edges, a point by it in its cloth's own space. If empty, the nearest edges are sewn.
        #[serde(default)]
        near: Vec<Vec3> = Vec::new() => position();
        /// The force per metre of its length at which it rips.
        #[serde(default)]
        tear_strength: Option<f32> = None
            => unit("N/m"), valid(1e-6..=1e12), logarithmic(10.0, 1e5), absent("never rips"), typical(1000.0);
    }
}

impl SeamSpec {
    /// The cloth of each of its two edges.
    pub fn cloths(&self) -> Option<[&str; 2]> {
        Some([self.between.first()?, self.between.last()?].map(String::as_str))
    }
}
