//! Executes [`Command`]s between ticks. They change the live state, never the document.

use super::State;
use crate::Command;
use crate::deformable::Blade;
use crate::hierarchy::{Changes, Jumps};
use halyard_core::UnionFind;
use halyard_scene::{Body, rotation_from_degrees};
use std::sync::Arc;

impl State {
    /// A command that names an entity which is gone, or of another kind, does nothing.
    pub fn execute(&mut self, commands: impl IntoIterator<Item = Command>) {
        // Changing entities takes time proportional to the scene, so consecutive changes are batched.
        let mut changes = Changes::new();
        // Consecutive teleports are batched too, so that a load is carried when all its supports move the same way.
        let mut jumps = Jumps::new();
        // Commands that only set motion are deferred until the batch of changes ends, so that they do not split it.
        let (mut deferred, mut is_impulse_deferred) = (Vec::new(), false);
        for command in commands {
            if !matches!(command, Command::Teleport { .. }) {
                self.finish_jump(std::mem::take(&mut jumps));
            }
            // The effect of an impulse depends on its body's child colliders, so it must precede any change to those.
            let affects_deferred = match &command {
                Command::Move { .. }
                | Command::Place { .. }
                | Command::SetWind(_)
                | Command::SetVelocity { .. }
                | Command::SetSpin { .. }
                | Command::ApplyImpulse { .. }
                    if !changes.is_empty() =>
                {
                    is_impulse_deferred |= matches!(command, Command::ApplyImpulse { .. });
                    deferred.push(command);
                    continue;
                }
                Command::Spawn(spec) => {
                    changes.contains_key(spec.name.as_str()) || is_impulse_deferred && spec.parent.is_some()
                }
                Command::Remove { entity } => changes.contains_key(entity) || is_impulse_deferred,
                _ => true,
            };
            if affects_deferred && !deferred.is_empty() {
                self.finish_changes(&mut changes, &mut deferred);
                is_impulse_deferred = false;
            }
            let (name, spec) = match command {
                Command::Update(spec) if !changes.contains_key(spec.name.as_str()) && self.update_in_place(&spec) => {
                    continue;
                }
                Command::Spawn(spec) | Command::Update(spec) => (spec.name.as_str().into(), Some(spec)),
                Command::Remove { entity } => (entity, None),
                command => {
                    self.change_entities(&std::mem::take(&mut changes));
                    self.apply_command(command, &mut jumps);
                    continue;
                }
            };
            if changes.contains_key(&name) {
                self.change_entities(&std::mem::take(&mut changes));
            }
            changes.insert(name, spec);
        }
        self.finish_jump(jumps);
        self.finish_changes(&mut changes, &mut deferred);
    }

    fn finish_changes(&mut self, changes: &mut Changes, deferred: &mut Vec<Command>) {
        self.change_entities(&std::mem::take(changes));
        deferred.drain(..).for_each(|command| _ = self.apply_command(command, &mut Jumps::new()));
    }

    fn apply_command(&mut self, command: Command, jumps: &mut Jumps) -> Option<()> {
        let Self { world, hierarchy, rigid, ropes, joints, deformables, .. } = self;
        match command {
            Command::SetWind(wind) => Arc::make_mut(world).wind = wind,
            Command::SetSettings(settings) => self.set_settings(settings),
            Command::Pin { entity, point, command } => deformables.queue_pin_command(&entity, point, command),
            Command::Move { entity, world_from_local } => hierarchy.move_to(hierarchy.find(&entity)?, world_from_local),
            Command::Place { entity, position, rotation } => {
                hierarchy.place(hierarchy.find(&entity)?, position, rotation.map(rotation_from_degrees));
            }
            Command::Teleport { entity, world_from_local } => {
                let node = hierarchy.find(&entity)?;
                for (node, jump) in hierarchy.teleport(&[(node, world_from_local)]) {
                    jumps.entry(node).or_insert(jump).to = jump.to;
                }
            }
            Command::Play { entity, fade_seconds } => {
                let node = hierarchy.find(&entity.name)?;
                hierarchy.set_spec(node, entity);
                let jumps = self.characters.tune(node, &mut self.hierarchy, Some(fade_seconds), false);
                self.finish_jump(jumps);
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
                deformables.cut_seam(node);
                deformables.get_mut(&entity)?.cut(Blade::Across(along));
            }
            Command::CutAlong { entity, line } => deformables.get_mut(&entity)?.cut(Blade::Line(line)),
            Command::CutWithTriangle { entity, blade } => deformables.get_mut(&entity)?.cut(Blade::Triangle(blade)),
            Command::Attach { entity, side, end } => ropes.attach(hierarchy.find(&entity)?, side, &end, hierarchy),
            Command::Detach { entity, side } => ropes.detach(hierarchy.find(&entity)?, side),
            Command::SetRestLength { entity, metres } => ropes.set_rest_length(hierarchy.find(&entity)?, metres),
            Command::ApplyImpulse { entity, impulse, point } => {
                rigid.apply_impulse(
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
            Command::Spawn(_) | Command::Update(_) | Command::Remove { .. } => unreachable!("`execute` gathers these"),
        }
        Some(())
    }

    fn reset(&mut self, node: usize) {
        self.record_jump(node);
        if self.hierarchy.nodes[node].is_dynamic() {
            self.reset_assembly(node);
        }
        self.ropes.reset(node, &self.hierarchy);
        self.joints.reset(node, &self.hierarchy, &mut self.rigid);
        if let Some(cloth) = self.deformables.get_mut(&self.hierarchy.nodes[node].name) {
            cloth.reset(&self.hierarchy);
        }
        self.deformables.reset_seams(node);
    }

    /// Resets a body with all that unbroken joints connect to it, since those joints would otherwise be violated.
    fn reset_assembly(&mut self, body: usize) {
        let nodes = &self.hierarchy.nodes;
        let mut assemblies = UnionFind::new(nodes.len());
        for ends in self.joints.connections() {
            if let [Some(first), Some(second)] = ends.map(|end| nodes[end].host) {
                assemblies.union(first, second);
            }
        }
        let members = (0..nodes.len()).filter(|&node| assemblies.find(node) == assemblies.find(body));
        let poses = self.hierarchy.authored_poses(&members.collect::<Vec<_>>());
        let jumps = self.hierarchy.teleport(&poses);
        self.finish_jump(jumps);
        for (node, _) in poses {
            if let Body::Dynamic(dynamic) = self.hierarchy.nodes[node].spec.body {
                self.rigid.set_motion(node, dynamic.velocity);
            }
        }
    }
}
