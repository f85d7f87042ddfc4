//! The names by which one entity refers to others. Whatever renames, copies or places entities goes through here, so
//! that a new kind of reference is added once.

use super::{End, Entity, PinBox};

impl Entity {
    /// Every name by which it refers to another entity: its parent, what its pins follow, its `colliders` and its ends.
    pub fn references_mut(&mut self) -> impl Iterator<Item = &mut String> {
        fn held<'a>(pins: &'a mut [PinBox], colliders: &'a mut Option<Vec<String>>) -> Vec<&'a mut String> {
            pins.iter_mut().filter_map(|pin| pin.to.as_mut()).chain(colliders.iter_mut().flatten()).collect()
        }
        fn tied(ends: [Option<&mut End>; 2]) -> impl Iterator<Item = &mut String> {
            ends.into_iter().flatten().map(|end| &mut end.entity)
        }
        let mut names: Vec<_> = self.parent.iter_mut().collect();
        if let Some(cloth) = &mut self.cloth {
            names.extend(held(&mut cloth.pins, &mut cloth.colliders));
        }
        if let Some(body) = &mut self.soft_body {
            names.extend(held(&mut body.pins, &mut body.colliders));
        }
        if let Some(rope) = &mut self.rope {
            names.extend(tied([rope.from.as_mut(), rope.to.as_mut()]).chain(rope.colliders.iter_mut().flatten()));
        }
        if let Some(spring) = &mut self.spring {
            names.extend(tied([spring.from.as_mut(), spring.to.as_mut()]));
        }
        if let Some(joint) = &mut self.joint {
            names.extend(tied([Some(&mut joint.from), Some(&mut joint.to)]));
        }
        names.into_iter()
    }

    /// Replaces each reference that `renamed` has a new name for, those in a prefab's overrides too.
    pub fn rename_references(&mut self, renamed: impl Fn(&str) -> Option<String>) {
        for name in self.references_mut() {
            if let Some(new) = renamed(name) {
                *name = new;
            }
        }
        for written in self.prefab.iter_mut().flat_map(|prefab| prefab.overrides.values_mut()) {
            written.rename(&["parent", "to", "entity", "colliders"], &renamed);
        }
    }
}
