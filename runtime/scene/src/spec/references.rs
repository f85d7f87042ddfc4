//! References from one entity to others. Renaming, copying and prefab expansion all go through here, so a new kind of
//! reference is added once.

use crate::{End, Entity, PinBox};

impl Entity {
    /// The ends of its rope, spring or joint.
    pub(crate) fn ends(&self) -> impl Iterator<Item = &End> {
        (self.rope.iter().flat_map(|rope| rope.from.iter().chain(&rope.to)))
            .chain(self.spring.iter().flat_map(|spring| spring.from.iter().chain(&spring.to)))
            .chain(self.joint.iter().flat_map(|joint| [&joint.from, &joint.to]))
    }

    /// The entities that its rope, spring, joint or seam joins, and cannot exist without.
    pub(crate) fn joined(&self) -> impl Iterator<Item = &String> {
        self.ends().map(|end| &end.entity).chain(self.seam.iter().flat_map(|seam| &seam.between))
    }

    /// The entities that its ends, seam, eyelets, pins and skin are attached to.
    pub(crate) fn attachment_targets(&self) -> impl Iterator<Item = &str> {
        let pins = self.pins().iter().flat_map(|pins| &pins.to);
        let eyelets = self.rope.iter().flat_map(|rope| &rope.through).map(|eyelet| &eyelet.entity);
        let wearer = self.cloth.iter().flat_map(|cloth| &cloth.skin).flat_map(|skin| &skin.to);
        self.joined().chain(eyelets).chain(pins).chain(wearer).map(String::as_str)
    }

    /// Every reference to another entity: its parent, pin targets, `colliders`, ends and sewn cloths.
    pub fn references_mut(&mut self) -> impl Iterator<Item = &mut String> {
        fn pin_and_collider_names<'a>(
            pins: &'a mut [PinBox],
            colliders: &'a mut Option<Vec<String>>,
        ) -> Vec<&'a mut String> {
            pins.iter_mut().filter_map(|pin| pin.to.as_mut()).chain(colliders.iter_mut().flatten()).collect()
        }
        fn end_names(ends: [Option<&mut End>; 2]) -> impl Iterator<Item = &mut String> {
            ends.into_iter().flatten().map(|end| &mut end.entity)
        }
        let mut names: Vec<_> = self.parent.iter_mut().collect();
        if let Some(cloth) = &mut self.cloth {
            names.extend(pin_and_collider_names(&mut cloth.pins, &mut cloth.colliders));
            names.extend(cloth.skin.iter_mut().flat_map(|skin| &mut skin.to));
        }
        if let Some(body) = &mut self.soft_body {
            names.extend(pin_and_collider_names(&mut body.pins, &mut body.colliders));
        }
        if let Some(rope) = &mut self.rope {
            names.extend(end_names([rope.from.as_mut(), rope.to.as_mut()]).chain(rope.colliders.iter_mut().flatten()));
            names.extend(rope.through.iter_mut().map(|eyelet| &mut eyelet.entity).chain(&mut rope.knots));
        }
        if let Some(spring) = &mut self.spring {
            names.extend(end_names([spring.from.as_mut(), spring.to.as_mut()]));
        }
        if let Some(joint) = &mut self.joint {
            names.extend(end_names([Some(&mut joint.from), Some(&mut joint.to)]));
        }
        names.extend(self.seam.iter_mut().flat_map(|seam| &mut seam.between));
        names.into_iter()
    }

    /// Replaces each reference that `renamed` has a new name for, those in a prefab's overrides too.
    pub fn rename_references(&mut self, renamed: impl Fn(&str) -> Option<String>) {
        for name in self.references_mut() {
            if let Some(new) = renamed(name) {
                *name = new;
            }
        }
        for written in self.overrides_mut().into_iter().flat_map(|overrides| overrides.values_mut()) {
            written.rename(&["parent", "to", "entity", "colliders", "knots", "between"], &renamed);
        }
    }
}
