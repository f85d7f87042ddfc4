//! Removes entities and keeps the scene valid: whatever referred to them is updated or removed too.

use crate::{Edit, Entity, Scene, Settings};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

impl Scene {
    /// The edits that delete these entities, their children and tracks, and the ropes, springs, joints and seams on to them.
    pub fn removal_edits(&self, names: &BTreeSet<String>) -> Vec<Edit> {
        let removed = self.dependants(names.clone(), |entity, name| {
            entity.parent.as_deref() == Some(name)
                || entity.is_connection() && entity.joined().any(|joined| joined == name)
        });
        let edit = |entity: &Arc<Entity>| {
            if removed.contains(&entity.name) {
                return Some(Edit::Remove { entity: entity.name.clone() });
            }
            let repaired = entity.without(|name| removed.contains(name));
            (repaired != **entity).then(|| Edit::Replace(repaired.into()))
        };
        let is_removed = |name: &str| {
            removed.contains(name) || self.instance_containing(name).is_some_and(|it| removed.contains(&it.name))
        };
        let tracks = self.settings.tracks.iter().filter(|track| !track.entity.as_deref().is_some_and(is_removed));
        let settings = Settings { tracks: Arc::new(tracks.cloned().collect()), ..self.settings.clone() };
        let settings = (settings.tracks.len() < self.settings.tracks.len()).then(|| Edit::Settings(settings.into()));
        self.entities.iter().filter_map(edit).chain(settings).collect()
    }

    /// `found`, with every entity that transitively `depends` on one of them.
    pub(crate) fn dependants(
        &self,
        mut found: BTreeSet<String>,
        depends: impl Fn(&Entity, &str) -> bool,
    ) -> BTreeSet<String> {
        let mut referrers: BTreeMap<&str, Vec<&Entity>> = BTreeMap::new();
        for entity in &self.entities {
            for name in entity.parent.iter().chain(entity.joined()) {
                referrers.entry(name).or_default().push(entity);
            }
        }
        let mut pending: Vec<_> = found.iter().cloned().collect();
        while let Some(name) = pending.pop() {
            for entity in referrers.get(name.as_str()).into_iter().flatten() {
                if depends(entity, &name) && found.insert(entity.name.clone()) {
                    pending.push(entity.name.clone());
                }
            }
        }
        found
    }
}

impl Entity {
    /// Whether it is a rope, a spring, a joint or a seam, and nothing else.
    pub(crate) fn is_connection(&self) -> bool {
        let connections = self.rope.is_some() || self.spring.is_some() || self.joint.is_some() || self.seam.is_some();
        connections && !self.has_surface() && !self.has_parts()
    }

    /// This entity without its references to removed ones. Pins that followed one stay where they are.
    pub(crate) fn without(&self, is_removed: impl Fn(&str) -> bool) -> Self {
        let mut repaired = self.clone();
        repaired.parent.take_if(|parent| is_removed(parent));
        if self.joined().any(|name| is_removed(name)) {
            (repaired.rope, repaired.spring, repaired.joint, repaired.seam) = (None, None, None, None);
        }
        if let Some(rope) = &mut repaired.rope {
            rope.through.retain(|eyelet| !is_removed(&eyelet.entity));
            rope.knots.retain(|name| !is_removed(name));
        }
        if let Some(cloth) = &mut repaired.cloth {
            cloth.skin.take_if(|skin| skin.to.as_deref().is_some_and(&is_removed));
        }
        let cloth = repaired.cloth.as_mut().map(|cloth| (&mut cloth.pins[..], &mut cloth.colliders));
        let body = repaired.soft_body.as_mut().map(|body| (&mut body.pins[..], &mut body.colliders));
        let rope = repaired.rope.as_mut().map(|rope| (&mut [][..], &mut rope.colliders));
        for (pins, colliders) in [cloth, body, rope].into_iter().flatten() {
            for pin in pins.iter_mut().filter(|pin| pin.to.as_deref().is_some_and(&is_removed)) {
                (pin.to, pin.slide) = (None, None);
            }
            colliders.iter_mut().for_each(|listed| listed.retain(|name| !is_removed(name)));
        }
        repaired
    }
}
