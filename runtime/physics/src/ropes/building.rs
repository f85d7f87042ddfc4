//! Makes ropes match the entities: builds, revises and drops them. A rope whose fields are the same is left alone.

use super::Ropes;
use super::material::Material;
use super::rope::{Particle, Rope, SHORTEST, Segment, Target, Tie};
use crate::hierarchy::Hierarchy;
use crate::rigid::RigidWorld;
use glam::DVec3;
use halyard_scene::End;
use std::collections::BTreeMap;

/// Metres. A rope or spring shorter than this lashes its ends together.
pub const LASHING: f64 = 0.25;

impl Ropes {
    /// Builds, revises and drops ropes and springs to match the nodes.
    pub fn match_nodes(&mut self, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        self.gravity = rigid.physics.gravity;
        let mut old: BTreeMap<_, _> = self.list.drain(..).map(|rope| (rope.name.clone(), rope)).collect();
        let renumber = |node: usize| hierarchy.find(self.names.get(node)?);
        for (index, node) in hierarchy.nodes.iter().enumerate() {
            let Some(material) = Material::of(&node.spec) else { continue };
            let mut rope = match old.remove(&node.name) {
                Some(rope) if rope.material == material => rope,
                Some(rope) if rope.can_become(&material) => rope.revised(material),
                _ => Rope::new(node.name.clone(), material),
            };
            rope.node = index;
            rope.contacts.retain_mut(|contact| renumber(contact.node).map(|node| contact.node = node).is_some());
            self.list.push(rope);
        }
        let bodies = std::mem::take(&mut self.bodies).into_iter();
        self.bodies = bodies.filter_map(|(node, body)| Some((renumber(node)?, body))).collect();
        self.names = hierarchy.nodes.iter().map(|node| node.name.clone()).collect();
        self.colliders_changed = true;
        self.connect(hierarchy);
        self.follow(hierarchy, rigid);
    }

    /// Finds what each end names, frees those that name nothing, and lays the ropes that are new.
    pub(super) fn connect(&mut self, hierarchy: &Hierarchy) {
        for index in 0..self.list.len() {
            for side in 0..2 {
                let tie = self.list[index].ties[side].take();
                let found = tie.and_then(|tie| Some(Tie { target: self.target(&tie.end, hierarchy)?, ..tie }));
                self.list[index].ties[side] = found;
            }
        }
        if self.list.iter().any(|rope| rope.particles.is_empty()) {
            self.follow_ends(hierarchy, |node| node.precise_pose, |rope| !rope.has_run);
        }
        self.list.iter_mut().for_each(|rope| (rope.has_riders, rope.lashed) = (false, Vec::new()));
        for index in 0..self.list.len() {
            let targets = self.list[index].targets();
            let is_lashing = self.list[index].authored_length() < LASHING;
            for side in 0..2 {
                let Some(Target::Rope { index: ridden, .. }) = targets[side] else { continue };
                self.list[ridden].has_riders = true;
                if let (true, Some(Target::Node(node))) = (is_lashing, targets[1 - side]) {
                    self.list[ridden].lashed.push(hierarchy.nodes[node].host.unwrap_or(node));
                }
            }
        }
    }

    fn target(&self, end: &End, hierarchy: &Hierarchy) -> Option<Target> {
        let node = hierarchy.find(&end.entity)?;
        match end.along {
            Some(along) => Some(Target::Rope { index: self.index_of(node)?, along }),
            None => Some(Target::Node(node)),
        }
    }
}

impl Tie {
    /// Its target is found by [`Ropes::connect`].
    pub fn new(end: End, seen: DVec3) -> Self {
        Self { end, target: Target::Node(0), seen, force: DVec3::ZERO }
    }
}

impl Rope {
    pub fn new(name: std::sync::Arc<str>, material: Material) -> Self {
        let ties = material.ends.clone().map(|end| Some(Tie::new(end?, DVec3::ZERO)));
        Self { name, material, ties, ..Self::default() }
    }

    pub fn targets(&self) -> [Option<Target>; 2] {
        self.ties.each_ref().map(|tie| tie.as_ref().map(|tie| tie.target))
    }

    /// Makes new particles. One is moved to each of `stations`, where other ropes are tied, so that it can kink there.
    pub fn mesh(&mut self, length: f64, count: usize, stations: &[f32]) {
        let length = length.max(SHORTEST);
        let mut fixed = BTreeMap::from([(0, 0.0), (count, length)]);
        for along in stations.iter().map(|&along| f64::from(along)) {
            fixed.entry((along * count as f64).round() as usize).or_insert(along * length);
        }
        self.particles = vec![Particle::default()];
        for ((&first, &near), (&last, &far)) in fixed.iter().zip(fixed.iter().skip(1)) {
            let back = |index: usize| (far - near) * (last - index) as f64 / (last - first) as f64;
            let particle = |index| Particle { distance: far - back(index), ..Particle::default() };
            self.particles.extend((first + 1..=last).map(particle));
        }
        self.segments.clear();
        (self.laid_length, self.spacing) = (length, length / count as f64);
        self.measure();
    }

    /// Makes it `length` long, with every segment keeping its share.
    pub fn rescale(&mut self, length: f64) {
        let scale = length.max(SHORTEST) / self.authored_length();
        self.particles.iter_mut().for_each(|particle| particle.distance *= scale);
        self.laid_length *= scale;
        self.spacing *= scale;
        self.measure();
    }

    fn can_become(&self, material: &Material) -> bool {
        let is_remeshed = self.material.segments != material.segments;
        self.has_run
            && !self.is_set_aside
            && self.material.is_spring == material.is_spring
            && !(is_remeshed && self.is_broken)
    }

    fn revised(mut self, material: Material) -> Self {
        let old = std::mem::replace(&mut self.material, material);
        for side in (0..2).filter(|&side| old.ends[side] != self.material.ends[side]) {
            let seen = self.particles[self.end_particle(side)].position;
            self.ties[side] = self.material.ends[side].clone().map(|end| Tie::new(end, seen));
        }
        if old.segments != self.material.segments {
            self.resample();
        }
        if old.length != self.material.length {
            let chord = self.particles[0].position.distance(self.particles[self.segments.len()].position);
            self.rescale(self.material.length.unwrap_or(chord));
            if !self.material.is_spring {
                self.ease();
            }
        }
        self.measure();
        self
    }

    fn resample(&mut self) {
        let old = self.clone();
        self.mesh(old.authored_length(), self.material.segment_count(old.authored_length()), &[]);
        let start = old.particles[0].distance;
        for particle in &mut self.particles {
            let distance = particle.distance + start;
            *particle = Particle { distance, ..old.between(old.locate(distance)) };
        }
        let set = old.segments.iter().map(|segment| segment.set).sum::<f64>() / old.authored_length();
        for (segment, particle) in self.segments.iter_mut().zip(&self.particles) {
            let was = old.segments[old.locate(particle.distance + 0.5 * segment.length).0];
            let stretch = was.stretch * segment.length / was.length;
            *segment = Segment { set: set * segment.length, stretch, tension: was.tension, ..*segment };
        }
        self.laid_length = old.laid_length;
        self.contacts.clear();
    }
}
