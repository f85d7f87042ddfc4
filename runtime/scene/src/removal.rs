//! Takes entities out of a scene so that what is left is valid: whatever named them is mended, or goes too.

use super::{Edit, End, Entity, Scene};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

impl Scene {
    /// The edits that delete these entities, their children, and the ropes, springs and joints that they hold.
    pub fn removing(&self, names: &BTreeSet<String>) -> Vec<Edit> {
        let gone = self.dependants(names.clone(), |entity, name| {
            entity.parent.as_deref() == Some(name) || entity.is_tie() && entity.ends().any(|end| end.entity == name)
        });
        let edit = |entity: &Arc<Entity>| {
            if gone.contains(&entity.name) {
                return Some(Edit::Remove { entity: entity.name.clone() });
            }
            let mended = entity.without(|name| gone.contains(name));
            (mended != **entity).then(|| Edit::Replace(mended.into()))
        };
        self.entities.iter().filter_map(edit).collect()
    }

    /// `found`, with every entity that `depends` on one of them, at any remove.
    pub(super) fn dependants(
        &self,
        mut found: BTreeSet<String>,
        depends: impl Fn(&Entity, &str) -> bool,
    ) -> BTreeSet<String> {
        let mut naming: BTreeMap<&str, Vec<&Entity>> = BTreeMap::new();
        for entity in &self.entities {
            for name in entity.parent.iter().chain(entity.ends().map(|end| &end.entity)) {
                naming.entry(name).or_default().push(entity);
            }
        }
        let mut waiting: Vec<_> = found.iter().cloned().collect();
        while let Some(name) = waiting.pop() {
            for entity in naming.get(name.as_str()).into_iter().flatten() {
                if depends(entity, &name) && found.insert(entity.name.clone()) {
                    waiting.push(entity.name.clone());
                }
            }
        }
        found
    }
}

impl Entity {
    /// Whether it is a rope, a spring or a joint, and nothing else.
    pub(super) fn is_tie(&self) -> bool {
        let ties = self.rope.is_some() || self.spring.is_some() || self.joint.is_some();
        ties && !self.has_surface() && self.prefab.is_none()
    }

    pub(super) fn ends(&self) -> impl Iterator<Item = &End> {
        (self.rope.iter().flat_map(|rope| rope.from.iter().chain(&rope.to)))
            .chain(self.spring.iter().flat_map(|spring| spring.from.iter().chain(&spring.to)))
            .chain(self.joint.iter().flat_map(|joint| [&joint.from, &joint.to]))
    }

    /// This entity with no mention of those that are gone. Pins that followed one stay where they are.
    pub(super) fn without(&self, is_gone: impl Fn(&str) -> bool) -> Self {
        let mut mended = self.clone();
        mended.parent.take_if(|parent| is_gone(parent));
        if self.ends().any(|end| is_gone(&end.entity)) {
            (mended.rope, mended.spring, mended.joint) = (None, None, None);
        }
        let cloth = mended.cloth.as_mut().map(|cloth| (&mut cloth.pins[..], &mut cloth.colliders));
        let body = mended.soft_body.as_mut().map(|body| (&mut body.pins[..], &mut body.colliders));
        let rope = mended.rope.as_mut().map(|rope| (&mut [][..], &mut rope.colliders));
        for (pins, colliders) in [cloth, body, rope].into_iter().flatten() {
            pins.iter_mut().for_each(|pin| _ = pin.to.take_if(|holder| is_gone(holder)));
            colliders.iter_mut().for_each(|listed| listed.retain(|name| !is_gone(name)));
        }
        mended
    }
}
