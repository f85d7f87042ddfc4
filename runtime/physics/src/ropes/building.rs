//! Builds, updates and drops ropes to match the entities, and resolves their attachments. An unchanged rope is left
//! alone.

use super::Ropes;
use super::material::Material;
use super::rope::{Attachment, Rope, Target};
use crate::hierarchy::{Hierarchy, NewNames};
use crate::rigid::RigidWorld;
use halyard_scene::End;
use std::collections::BTreeMap;

/// Metres. A shorter rope or spring is a lashing: it holds its ends so close together that they must not collide.
pub const MAX_LASHING_LENGTH: f64 = 0.25;

impl Ropes {
    pub fn match_nodes(&mut self, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        self.gravity = rigid.physics.gravity;
        let mut old: BTreeMap<_, _> = self.list.drain(..).map(|rope| (rope.name.clone(), rope)).collect();
        let renumber = |node: usize| hierarchy.find(self.names.get(node)?);
        let old_nodes: Vec<_> = old.values().map(|rope| rope.node).collect();
        for (index, node) in hierarchy.nodes.iter().enumerate() {
            let Some(material) = Material::of(&node.spec) else { continue };
            let mut rope = match old.remove(&node.name) {
                Some(rope) if rope.material == material => rope,
                Some(rope) if rope.can_keep_state(&material) => rope.with_material(material),
                _ => Rope::new(node.name.clone(), material),
            };
            rope.node = index;
            rope.collision
                .contacts
                .retain_mut(|contact| renumber(contact.node).map(|node| contact.node = node).is_some());
            self.list.push(rope);
        }
        if !self.list.iter().map(|rope| rope.node).eq(old_nodes) {
            self.list.iter_mut().for_each(|rope| rope.collision.rope_contacts.clear());
        }
        let bodies = std::mem::take(&mut self.bodies).into_iter();
        self.bodies = bodies.filter_map(|(node, body)| Some((renumber(node)?, body))).collect();
        self.names = hierarchy.nodes.iter().map(|node| node.name.clone()).collect();
        self.colliders_changed = true;
        self.connect(hierarchy);
        self.follow(hierarchy, rigid);
    }

    /// Takes the names that the nodes have been given.
    pub fn rename(&mut self, names: &NewNames, hierarchy: &Hierarchy) {
        self.names.iter_mut().for_each(|name| names.apply(name));
        for rope in &mut self.list {
            names.apply(&mut rope.name);
            Material::of(&hierarchy.nodes[rope.node].spec).into_iter().for_each(|material| rope.material = material);
            rope.knots.iter_mut().for_each(|knot| names.apply(&mut knot.name));
            for Attachment { end, .. } in rope.attachments.iter_mut().flatten() {
                end.entity = names.get(&end.entity).unwrap_or_else(|| end.entity.clone());
            }
        }
    }

    /// Resolves each end's target, detaches the ends whose target is gone, and places new ropes.
    pub fn connect(&mut self, hierarchy: &Hierarchy) {
        for index in 0..self.list.len() {
            for side in 0..2 {
                let attachment = self.list[index].attachments[side].take();
                let found = attachment.and_then(|attachment| {
                    Some(Attachment { target: self.target(&attachment.end, hierarchy)?, ..attachment })
                });
                self.list[index].attachments[side] = found;
            }
            self.list[index].connect_eyelets(hierarchy);
        }
        self.connect_knots(hierarchy);
        if self.list.iter().any(|rope| rope.chain.particles.is_empty()) {
            self.follow_ends(hierarchy, |node| node.precise_pose, |rope| !rope.has_run);
        }
        self.tie_knots(hierarchy);
        self.list.iter_mut().for_each(|rope| (rope.carries_ropes, rope.collision.ignored_bodies) = (false, Vec::new()));
        for index in 0..self.list.len() {
            let targets = self.list[index].targets();
            for other in self.list[index].knots.iter().map(|knot| knot.rope).collect::<Vec<_>>() {
                (self.list[index].carries_ropes, self.list[other].carries_ropes) = (true, true);
            }
            let is_lashing = self.list[index].chain.length() < MAX_LASHING_LENGTH;
            for side in 0..2 {
                let Some(Target::Rope { index: support, .. }) = targets[side] else { continue };
                self.list[support].carries_ropes = true;
                if let (true, Some(Target::Node(node))) = (is_lashing, targets[1 - side]) {
                    self.list[support].collision.ignored_bodies.push(hierarchy.nodes[node].host.unwrap_or(node));
                }
            }
        }
    }

    fn target(&self, end: &End, hierarchy: &Hierarchy) -> Option<Target> {
        let node = hierarchy.find(&end.entity)?;
        match end.along {
            Some(along) => Some(Target::Rope { index: self.index_of(node)?, along }),
            None if hierarchy.nodes[node].spec.deforms() => Some(Target::Deformable(node)),
            None => Some(Target::Node(node)),
        }
    }
}
