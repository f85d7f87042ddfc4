//! Adds, replaces, removes and teleports live entities, and keeps every system in step with the hierarchy.

use super::State;
use crate::LiveEntity;
use crate::hierarchy::carrying::{Connection, Endpoint, carry_along};
use crate::hierarchy::{Changes, Jumps, Node};
use crate::joints::joined_nodes;
use halyard_scene::Entity;
use std::sync::Arc;

impl State {
    /// Applies a batch of changes. It renumbers the nodes, and takes time proportional to the scene.
    pub(super) fn change_entities(&mut self, changes: &Changes) {
        if changes.is_empty() {
            return;
        }
        let connections = self.connections();
        let names: Vec<_> = self.hierarchy.nodes.iter().map(|node| node.name.clone()).collect();
        let mut jumps = self.hierarchy.change(changes);
        for (part, jump) in self.characters.match_nodes(&mut self.hierarchy, self.world.tick == 0) {
            // A new part has come from nowhere.
            if names.binary_search(&self.hierarchy.nodes[part].name).is_ok() {
                jumps.entry(part).or_insert(jump).to = jump.to;
            }
        }
        self.grab.take_if(|grab| self.hierarchy.find(&grab.entity).is_none());
        let new_indices: Vec<_> = names.iter().map(|name| self.hierarchy.find(name)).collect();
        let connections = connections
            .iter()
            .filter_map(|[one, other]| Some([one.renumbered(&new_indices)?, other.renumbered(&new_indices)?]));
        let carried = carry_along(&connections.collect::<Vec<_>>(), &mut self.hierarchy, &mut jumps);
        self.rigid.match_nodes(&self.hierarchy.nodes, &joined_nodes(&self.hierarchy));
        self.rigid.jump(&jumps, &self.hierarchy.nodes);
        self.joints.match_nodes(&self.hierarchy, &mut self.rigid);
        self.joints.follow(&jumps, &self.hierarchy, &mut self.rigid);
        // Ropes keep their old node numbers until they are matched. Carry them first, so that a rebuilt one is not
        // moved twice.
        let old_jump = |(old, new): (usize, &Option<usize>)| Some((old, *carried.get(new.as_ref()?)?));
        self.ropes.carry(&new_indices.iter().enumerate().filter_map(old_jump).collect());
        self.ropes.match_nodes(&self.hierarchy, &mut self.rigid);
        let jumps = self.with_carried_ropes(jumps, carried);
        self.deformables.match_nodes(&self.hierarchy, &jumps, self.world.tick == 0);
        self.record_jumps(&jumps);
        let live =
            |node: &Node| LiveEntity { spec: node.spec.clone(), world_from_local: node.pose, readings: Vec::new() };
        let solid = |(index, node): (usize, &Node)| {
            Some((node.name.clone(), self.rigid.collider(index)?.shared_shape().clone()))
        };
        let world = Arc::make_mut(&mut self.world);
        world.collider_shapes = Arc::new(self.hierarchy.nodes.iter().enumerate().filter_map(solid).collect());
        world.entities = self.hierarchy.nodes.iter().map(|node| (node.name.clone(), live(node))).collect();
        self.publisher.match_nodes(&self.hierarchy);
    }

    /// Updates an entity without rebuilding anything, which keeps contacts and the GPU's tables: a script may set a
    /// field in every tick. That is possible for the parameters of a cloth, a soft body, a collider's surface, a wind
    /// zone, a light, a camera or a character's clip. For any other change, returns false and does nothing.
    pub(super) fn update_in_place(&mut self, spec: &Arc<Entity>) -> bool {
        let Some(node) = self.hierarchy.find(&spec.name) else { return false };
        let old = self.hierarchy.nodes[node].spec.clone();
        let (cloth, soft_body, collider) = (old.cloth.clone(), old.soft_body.clone(), old.collider.clone());
        let is_same_shape = old.collider.as_ref().map(|it| &it.shape) == spec.collider.as_ref().map(|it| &it.shape);
        let (wind_zone, light, camera) = (old.wind_zone, old.light, old.camera);
        let is_same_model =
            old.character.as_ref().zip(spec.character.as_ref()).is_some_and(|(old, new)| old.has_parts_of(new));
        let character = if is_same_model { &old.character } else { &spec.character }.clone();
        let is_same_otherwise =
            *old == Entity { cloth, soft_body, collider, wind_zone, light, camera, character, ..Entity::clone(spec) };
        if !(is_same_shape && is_same_otherwise && old.deforms() == spec.deforms() && self.deformables.can_tune(spec)) {
            return false;
        }
        self.hierarchy.set_spec(node, spec.clone());
        self.deformables.tune(node, &self.hierarchy);
        if let Some(collider) = spec.collider.as_ref().filter(|_| old.collider != spec.collider) {
            self.rigid.set_surface(node, collider);
        }
        let jumps = self.characters.tune(node, &mut self.hierarchy, None, self.world.tick == 0);
        self.finish_jump(jumps);
        true
    }

    /// Updates the bodies, joints, ropes and cloths after nodes have jumped.
    pub(crate) fn finish_jump(&mut self, mut jumps: Jumps) {
        if jumps.is_empty() {
            return;
        }
        let carried = carry_along(&self.connections(), &mut self.hierarchy, &mut jumps);
        self.rigid.jump(&jumps, &self.hierarchy.nodes);
        self.joints.follow(&jumps, &self.hierarchy, &mut self.rigid);
        self.ropes.carry(&carried);
        self.ropes.follow(&self.hierarchy, &self.rigid);
        let jumps = self.with_carried_ropes(jumps, carried);
        self.deformables.follow(&jumps);
        self.record_jumps(&jumps);
    }

    /// Records in the world that these nodes, and the cloths pinned to them, have jumped.
    fn record_jumps(&mut self, jumps: &Jumps) {
        if !jumps.is_empty() {
            let pinned = self.deformables.connections().into_iter().filter(|(_, holder)| jumps.contains_key(holder));
            pinned.map(|(cloth, _)| cloth).chain(jumps.keys().copied()).for_each(|node| self.record_jump(node));
        }
    }

    pub(super) fn record_jump(&mut self, node: usize) {
        let world = Arc::make_mut(&mut self.world);
        world.last_jumps.insert(self.hierarchy.nodes[node].name.clone(), world.tick);
    }

    /// The jumps as cloths see them: pins along a rope go where the rope goes, and not where its entity does.
    fn with_carried_ropes(&self, mut jumps: Jumps, carried: Jumps) -> Jumps {
        let is_rope = |node: &usize| self.hierarchy.nodes[*node].spec.rope.is_some();
        jumps.retain(|node, _| !is_rope(node));
        jumps.extend(carried.into_iter().filter(|(node, _)| is_rope(node)));
        jumps
    }

    fn connections(&self) -> Vec<Connection> {
        let flexible =
            self.ropes.connections().into_iter().chain(self.deformables.connections()).map(|(node, holder)| {
                let is_rope = holder != node && self.hierarchy.nodes[holder].spec.rope.is_some();
                [Endpoint::Flexible(node), if is_rope { Endpoint::Flexible(holder) } else { Endpoint::Node(holder) }]
            });
        flexible.chain(self.joints.connections().map(|ends| ends.map(Endpoint::Node))).collect()
    }
}
