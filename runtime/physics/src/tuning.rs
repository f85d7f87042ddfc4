//! Takes on the fields that scripts set. A script may set one in every tick, so a change that needs no rebuilding
//! is made in place, and keeps contacts and the GPU's tables as they are.

use super::state::State;
use halyard_scene::{Entity, Settings};
use std::sync::Arc;

impl State {
    /// Returns false, and changes nothing, if more is needed than new numbers for a cloth, a soft body, a
    /// surface, a wind zone, a lamp or a camera.
    pub fn tune(&mut self, spec: &Arc<Entity>) -> bool {
        let Some(node) = self.hierarchy.find(&spec.name) else { return false };
        let old = self.hierarchy.nodes[node].spec.clone();
        let (cloth, soft_body, collider) = (old.cloth.clone(), old.soft_body.clone(), old.collider.clone());
        let is_same_shape = old.collider.as_ref().map(|it| &it.shape) == spec.collider.as_ref().map(|it| &it.shape);
        let (wind_zone, light, camera) = (old.wind_zone, old.light, old.camera);
        let is_same_otherwise =
            *old == Entity { cloth, soft_body, collider, wind_zone, light, camera, ..Entity::clone(spec) };
        if !(is_same_shape && is_same_otherwise && old.deforms() == spec.deforms() && self.deformables.can_tune(spec)) {
            return false;
        }
        self.hierarchy.retouch(node, spec.clone());
        self.deformables.tune(node, &self.hierarchy);
        if let Some(collider) = spec.collider.as_ref().filter(|_| old.collider != spec.collider) {
            self.rigid.resurface(node, collider);
        }
        true
    }

    pub fn set_settings(&mut self, settings: Arc<Settings>) {
        self.rigid.set_gravity(settings.gravity);
        Arc::make_mut(&mut self.world).settings = settings;
    }

    /// The document's new settings, with what scripts have made of those that the edit left alone.
    pub fn merged_settings(&self, new: &Settings) -> Settings {
        let (old, live, mut merged) = (&self.authored.settings, &self.world.settings, new.clone());
        if old.gravity == new.gravity {
            merged.gravity = live.gravity;
        }
        if old.air_density == new.air_density {
            merged.air_density = live.air_density;
        }
        let untouched = live.materials.iter().filter(|(name, _)| old.materials.get(*name) == new.materials.get(*name));
        merged.materials.extend(untouched.map(|(name, material)| (name.clone(), material.clone())));
        merged
    }
}
