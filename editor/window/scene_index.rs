//! Finds authored entities by name with a binary search. The order is worked out once for each version of the scene, on
//! first use.

use halyard_runtime::scene::{Entity, Scene};
use parking_lot::Mutex;
use std::sync::{Arc, Weak};

/// A version of the scene, and the indices of its entities in the order of their names.
#[derive(Clone, Default)]
pub struct SceneIndex(Arc<Mutex<(Weak<Scene>, Vec<usize>)>>);

impl SceneIndex {
    pub fn find<'a>(&self, scene: &'a Arc<Scene>, name: &str) -> Option<&'a Arc<Entity>> {
        let (version, order) = &mut *self.0.lock();
        let name_at = |&index: &usize| scene.entities[index].name.as_str();
        // The weak pointer keeps its address from being given to another version.
        if !std::ptr::eq(version.as_ptr(), Arc::as_ptr(scene)) {
            (*version, *order) = (Arc::downgrade(scene), (0..scene.entities.len()).collect());
            order.sort_by_key(name_at);
        }
        order.binary_search_by_key(&name, name_at).ok().map(|at| &scene.entities[order[at]])
    }
}
