//! Gives nodes new names in place.

use super::Hierarchy;
use halyard_core::digest::Digest;
use halyard_scene::Entity;
use std::collections::BTreeMap;
use std::sync::Arc;

/// By old name.
pub struct NewNames(pub BTreeMap<Arc<str>, Arc<str>>);

impl NewNames {
    pub fn get(&self, old: &str) -> Option<String> {
        self.0.get(old).map(|new| new.to_string())
    }

    pub fn apply(&self, name: &mut Arc<str>) {
        self.0.get(name).inspect(|new| *name = Arc::clone(new));
    }
}

impl Hierarchy {
    /// Leaves the nodes out of order, so [`Self::change`] must follow before any is looked up by name.
    pub fn rename(&mut self, names: &NewNames, authored: &[Arc<Entity>]) {
        let authored: BTreeMap<_, _> = authored.iter().map(|entity| (entity.name.as_str(), entity)).collect();
        for node in &mut self.nodes {
            let mut spec = Entity::clone(&node.spec);
            spec.rename_references(|name| names.get(name));
            if names.0.contains_key(&node.name) {
                names.apply(&mut node.name);
                node.digest = Digest::default().bytes(node.name.as_bytes());
                spec.name = node.name.to_string();
                // A rename can make it name the material that it had by its own name.
                spec.material = spec.material.or_else(|| authored.get(&*node.name)?.material.clone());
            }
            if spec != *node.spec {
                node.spec = spec.into();
            }
        }
    }
}
