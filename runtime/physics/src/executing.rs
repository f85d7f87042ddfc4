//! Carries out what scripts and the editor ask for between ticks. None of it touches the document.

use super::deformable::Blade;
use super::hierarchy::{Changes, Jumps};
use super::state::State;
use crate::Command;
use halyard_core::UnionFind;
use halyard_scene::Body;
use std::sync::Arc;

impl State {
    /// A command that names an entity which is gone, or of another kind, does nothing.
    pub fn obey(&mut self, commands: impl IntoIterator<Item = Command>) {
        // A change of entities costs as much as the scene is large, so a run of them is made at once.
        let mut changes = Changes::new();
        // A run of teleports is one jump, so that a load goes along when each of its supports is sent the same way.
        let mut jumps = Jumps::new();
        // What only sets things going waits for the end of a run of spawns and removals, and does not break it up.
        let (mut waiting, mut is_blow_waiting) = (Vec::new(), false);
        for command in commands {
            if !matches!(command, Command::Teleport { .. }) {
                self.finish_jump(std::mem::take(&mut jumps));
            }
            // The speed that a blow gives depends on the parts that its body has.
            let bears_on_waiting = match &command {
                Command::Move { .. }
                | Command::SetWind(_)
                | Command::SetVelocity { .. }
                | Command::SetSpin { .. }
                | Command::Strike { .. }
                    if !changes.is_empty() =>
                {
                    is_blow_waiting |= matches!(command, Command::Strike { .. });
                    waiting.push(command);
                    continue;
                }
                Command::Spawn(spec) => {
                    changes.contains_key(spec.name.as_str()) || is_blow_waiting && spec.parent.is_some()
                }
                Command::Remove { entity } => changes.contains_key(entity) || is_blow_waiting,
                _ => true,
            };
            if bears_on_waiting && !waiting.is_empty() {
                self.finish_changes(&mut changes, &mut waiting);
                is_blow_waiting = false;
            }
            let (name, spec) = match command {
                Command::Revise(spec) if !changes.contains_key(spec.name.as_str()) && self.tune(&spec) => continue,
                Command::Spawn(spec) | Command::Revise(spec) => (spec.name.as_str().into(), Some(spec)),
                Command::Remove { entity } => (entity, None),
                command => {
                    self.change_entities(&std::mem::take(&mut changes));
                    self.act(command, &mut jumps);
                    continue;
                }
            };
            if changes.contains_key(&name) {
                self.change_entities(&std::mem::take(&mut changes));
            }
            changes.insert(name, spec);
        }
        self.finish_jump(jumps);
        self.finish_changes(&mut changes, &mut waiting);
    }

    fn finish_changes(&mut self, changes: &mut Changes, waiting: &mut Vec<Command>) {
        self.change_entities(&std::mem::take(changes));
        waiting.drain(..).for_each(|command| _ = self.act(command, &mut Jumps::new()));
    }

    fn act(&mut self, command: Command, jumps: &mut Jumps) -> Option<()> {
        let Self { world, hierarchy, rigid, ropes, joints, deformables, .. } = self;
        match command {
            Command::SetWind(wind) => Arc::make_mut(world).wind = wind,
            Command::SetSettings(settings) => self.set_settings(settings),
            Command::Pin { entity, spot, order } => deformables.queue_pin_command(&entity, spot, order),
            Command::Move { entity, world_from_local } => hierarchy.steer(hierarchy.find(&entity)?, world_from_local),
            Command::Teleport { entity, world_from_local } => {
                let node = hierarchy.find(&entity)?;
                for (node, jump) in hierarchy.teleport(&[(node, world_from_local)]) {
                    jumps.entry(node).or_insert(jump).to = jump.to;
                }
            }
            Command::ReleasePins { entity } => deformables.get_mut(&entity)?.release_pins(hierarchy),
            Command::Reset { entity } => {
                let node = hierarchy.find(&entity)?;
                self.reset(node);
            }
            Command::Cut { entity, along } => {
                let node = hierarchy.find(&entity)?;
                ropes.cut(node, along);
                joints.cut(node, hierarchy, rigid);
                deformables.get_mut(&entity)?.cut(Blade::Across(along));
            }
            Command::CutAlong { entity, line } => deformables.get_mut(&entity)?.cut(Blade::Line(line)),
            Command::Slash { entity, blade } => deformables.get_mut(&entity)?.cut(Blade::Triangle(blade)),
            Command::Attach { entity, side, end } => ropes.attach(hierarchy.find(&entity)?, side, &end, hierarchy),
            Command::Detach { entity, side } => ropes.detach(hierarchy.find(&entity)?, side),
            Command::SetRestLength { entity, metres } => ropes.set_rest_length(hierarchy.find(&entity)?, metres),
            Command::Strike { entity, impulse, point } => {
                rigid.strike(
                    hierarchy.nodes[hierarchy.find(&entity)?].host?,
                    impulse,
                    point.map(|point| point.as_dvec3()),
                );
            }
            Command::SetVelocity { entity, velocity } => {
                rigid.body_mut(hierarchy.find(&entity)?)?.set_linvel(velocity.as_dvec3(), true);
            }
            Command::SetSpin { entity, degrees } => {
                rigid.body_mut(hierarchy.find(&entity)?)?.set_angvel(degrees.as_dvec3().map(f64::to_radians), true);
            }
            Command::Blast { center, radius, strength } => self.blast(center, radius, strength),
            Command::Spawn(_) | Command::Revise(_) | Command::Remove { .. } => unreachable!("`obey` gathers these"),
        }
        Some(())
    }

    /// Brings everything else after nodes that have jumped.
    fn finish_jump(&mut self, mut jumps: Jumps) {
        if jumps.is_empty() {
            return;
        }
        let carried = super::hanging::carry_along(&self.ties(), &mut self.hierarchy, &mut jumps);
        self.rigid.jump(&jumps, &self.hierarchy.nodes);
        self.joints.follow(&jumps, &self.hierarchy, &mut self.rigid);
        self.ropes.carry(&carried);
        self.ropes.follow(&self.hierarchy, &self.rigid);
        let jumps = self.with_carried_ropes(jumps, carried);
        self.deformables.follow(&jumps);
        self.note_jumps(&jumps);
    }

    /// Notes the nodes, and the cloths that are pinned to them.
    pub(super) fn note_jumps(&mut self, jumps: &Jumps) {
        if !jumps.is_empty() {
            let pinned = self.deformables.ties().into_iter().filter(|(_, holder)| jumps.contains_key(holder));
            pinned.map(|(cloth, _)| cloth).chain(jumps.keys().copied()).for_each(|node| self.note_jump(node));
        }
    }

    fn note_jump(&mut self, node: usize) {
        let world = Arc::make_mut(&mut self.world);
        world.last_jumps.insert(self.hierarchy.nodes[node].name.clone(), world.tick);
    }

    fn reset(&mut self, node: usize) {
        self.note_jump(node);
        if self.hierarchy.nodes[node].is_dynamic() {
            self.reset_assembly(node);
        }
        self.ropes.reset(node, &self.hierarchy);
        self.joints.reset(node, &self.hierarchy, &mut self.rigid);
        if let Some(cloth) = self.deformables.get_mut(&self.hierarchy.nodes[node].name) {
            cloth.reset(&self.hierarchy);
        }
    }

    /// The bodies that whole joints link to a body go back with it, or their joints would be left out of shape.
    fn reset_assembly(&mut self, body: usize) {
        let nodes = &self.hierarchy.nodes;
        let mut groups = UnionFind::new(nodes.len());
        for ends in self.joints.ties() {
            if let [Some(first), Some(second)] = ends.map(|end| nodes[end].host) {
                groups.union(first, second);
            }
        }
        let members = (0..nodes.len()).filter(|&node| groups.find(node) == groups.find(body));
        let places = self.hierarchy.authored_poses(&members.collect::<Vec<_>>());
        let jumps = self.hierarchy.teleport(&places);
        self.finish_jump(jumps);
        for (node, _) in places {
            if let Body::Dynamic(dynamic) = self.hierarchy.nodes[node].spec.body {
                self.rigid.set_motion(node, dynamic.velocity);
            }
        }
    }
}
