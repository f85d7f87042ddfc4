//! Everything simulated that lives on the CPU, and the changes that edits make to it.
//! A clone is independent, so with the particles it is a snapshot.

use super::contacts::Contacts;
use super::deformable::Deformables;
use super::hand::Hand;
use super::hanging::carry_along;
use super::hierarchy::{Changes, Hierarchy, Jumps};
use super::joints::{Joints, joined_nodes};
use super::publishing::Published;
use super::rigid::RigidWorld;
use super::ropes::Ropes;
use super::{LiveEntity, News, World};
use halyard_scene::{Entity, Scene, Settings, Wind};
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Clone)]
pub struct State {
    /// The document, as edits have left it. Play never writes to it.
    pub document: Scene,
    /// The same with the parts of its prefabs.
    pub authored: Scene,
    pub world: Arc<World>,
    pub hierarchy: Hierarchy,
    pub rigid: RigidWorld,
    pub ropes: Ropes,
    pub joints: Joints,
    pub contacts: Contacts,
    pub deformables: Deformables,
    pub hand: Option<Hand>,
    /// Of the tick that is running, or else of the last. Any stage of a tick may add to it.
    pub news: News,
    /// By node.
    pub published: Vec<Published>,
    /// By node, then of the wind and the scripts.
    pub digests: Vec<(Arc<str>, u64)>,
    pub hash: u64,
}

impl State {
    pub fn empty() -> Self {
        let mut state = Self {
            document: Scene::default(),
            authored: Scene::default(),
            world: Arc::default(),
            hierarchy: Hierarchy::default(),
            rigid: RigidWorld::default(),
            ropes: Ropes::default(),
            joints: Joints::default(),
            contacts: Contacts::default(),
            deformables: Deformables::default(),
            hand: None,
            news: News::default(),
            published: Vec::new(),
            digests: Vec::new(),
            hash: 0,
        };
        state.renumber_digests();
        state
    }

    /// Follows the document to `scene`. Whatever is the same in both is left as play has made it.
    pub fn adopt(&mut self, mut scene: Scene) {
        let old = self.authored.by_name();
        // Every edit places the prefabs anew. Were their parts not shared, each snapshot would hold its own copy.
        for entity in &mut scene.entities {
            if let Some((_, twin)) = old.get(entity.name.as_str()).filter(|(_, old)| are_twins(old, entity)) {
                *entity = Arc::clone(twin);
            }
        }
        let new = scene.by_name();
        let gone = old.keys().filter(|name| !new.contains_key(*name));
        let mut changes: Changes = gone.map(|&name| (name.into(), None)).collect();
        let is_edited = |entity: &&Arc<Entity>| old.get(entity.name.as_str()).is_none_or(|(_, old)| old != entity);
        let mut met = BTreeSet::new();
        for entity in scene.entities.iter().filter(is_edited) {
            changes.insert(entity.name.as_str().into(), Some(entity.clone()));
            // Ancestors that a script removed or replaced come back. The entity's place is given in their space, and
            // a stand-in could be its own descendant.
            let parent = |child: &Arc<Entity>| Some(new.get(child.parent.as_deref()?)?.1);
            let ancestors = std::iter::successors(parent(entity), |child| parent(child));
            for ancestor in ancestors.take_while(|&ancestor| met.insert(ancestor.name.as_str())) {
                let live = self.hierarchy.find(&ancestor.name).map(|node| &self.hierarchy.nodes[node].spec);
                if live.is_none_or(|live| live.parent != ancestor.parent) {
                    changes.insert(ancestor.name.as_str().into(), Some(ancestor.clone()));
                }
            }
        }
        self.adopt_settings(&scene.settings);
        let parts = scene.entities.iter().filter(|entity| entity.name.contains('/'));
        Arc::make_mut(&mut self.world).parts = Arc::new(parts.map(|part| (part.name.clone(), part.clone())).collect());
        let mut cameras: Vec<_> = scene.entities.iter().filter(|entity| entity.camera.is_some()).collect();
        cameras.sort_by_key(|entity| entity.name.contains('/'));
        Arc::make_mut(&mut self.world).authored_cameras = cameras.iter().map(|it| it.name.as_str().into()).collect();
        self.authored = scene;
        self.change_entities(&changes);
    }

    fn adopt_settings(&mut self, settings: &Settings) {
        let (old, new) = (self.authored.settings.wind, settings.wind);
        let world = Arc::make_mut(&mut self.world);
        fn pick<T: PartialEq>(old: T, new: T, live: T) -> T {
            if old == new { live } else { new }
        }
        let live = world.wind;
        world.wind = Wind {
            direction: pick(old.direction, new.direction, live.direction),
            strength: pick(old.strength, new.strength, live.strength),
            gust_strength: pick(old.gust_strength, new.gust_strength, live.gust_strength),
            gust_frequency: pick(old.gust_frequency, new.gust_frequency, live.gust_frequency),
            turbulence: pick(old.turbulence, new.turbulence, live.turbulence),
        };
        self.set_settings(Arc::new(self.merged_settings(settings)));
    }

    pub fn change_entities(&mut self, changes: &Changes) {
        if changes.is_empty() {
            return;
        }
        let ties = self.ties();
        let names: Vec<_> = self.hierarchy.nodes.iter().map(|node| node.name.clone()).collect();
        let mut jumps = self.hierarchy.change(changes);
        self.hand.take_if(|hand| self.hierarchy.find(&hand.entity).is_none());
        let numbers: Vec<_> = names.iter().map(|name| self.hierarchy.find(name)).collect();
        let ties =
            ties.iter().filter_map(|[one, other]| Some([one.renumbered(&numbers)?, other.renumbered(&numbers)?]));
        let carried = carry_along(&ties.collect::<Vec<_>>(), &mut self.hierarchy, &mut jumps);
        self.rigid.match_nodes(&self.hierarchy.nodes, &joined_nodes(&self.hierarchy));
        self.rigid.jump(&jumps, &self.hierarchy.nodes);
        self.joints.match_nodes(&self.hierarchy, &mut self.rigid);
        self.joints.follow(&jumps, &self.hierarchy, &mut self.rigid);
        // Ropes go by their old numbers until they are matched, and one that is laid afresh must not be moved again.
        let old_jump = |(old, new): (usize, &Option<usize>)| Some((old, *carried.get(new.as_ref()?)?));
        self.ropes.carry(&numbers.iter().enumerate().filter_map(old_jump).collect());
        self.ropes.match_nodes(&self.hierarchy, &mut self.rigid);
        let jumps = self.with_carried_ropes(jumps, carried);
        self.deformables.match_nodes(&self.hierarchy, &jumps, self.world.tick == 0);
        self.note_jumps(&jumps);
        let live = |node: &super::hierarchy::Node| LiveEntity {
            spec: node.spec.clone(),
            world_from_local: node.pose,
            readings: Vec::new(),
        };
        let solid = |(index, node): (usize, &super::hierarchy::Node)| {
            Some((node.name.clone(), self.rigid.collider(index)?.shared_shape().clone()))
        };
        let world = Arc::make_mut(&mut self.world);
        world.solids = Arc::new(self.hierarchy.nodes.iter().enumerate().filter_map(solid).collect());
        world.entities = self.hierarchy.nodes.iter().map(|node| (node.name.clone(), live(node))).collect();
        self.renumber_digests();
    }

    /// Moves an entity through the next tick to the place that the document now gives it.
    pub fn drag(&mut self, name: &str) {
        let spec = self.authored.entities.iter().find(|entity| entity.name == name);
        if let (Some(index), Some(spec)) = (self.hierarchy.find(name), spec) {
            if let Some(part) = Arc::make_mut(&mut Arc::make_mut(&mut self.world).parts).get_mut(name) {
                *part = spec.clone();
            }
            // Its other fields stay as scripts have set them.
            let live = &self.hierarchy.nodes[index].spec;
            let moved = Entity { position: spec.position, rotation: spec.rotation, ..Entity::clone(live) };
            self.hierarchy.retouch(index, if moved == **spec { spec.clone() } else { Arc::new(moved) });
            self.hierarchy.drag(index, spec.parent_from_local());
        }
    }

    /// Moves the clock and the wind on to the next tick, and puts the news in order for it.
    pub fn close_tick(&mut self) {
        self.news.sort();
        let world = Arc::make_mut(&mut self.world);
        world.wind_field.advance(&world.wind);
        world.tick += 1;
    }

    /// The jumps as cloths see them: pins along a rope go where the rope goes, and not where its entity does.
    pub fn with_carried_ropes(&self, mut jumps: Jumps, carried: Jumps) -> Jumps {
        let is_rope = |node: &usize| self.hierarchy.nodes[*node].spec.rope.is_some();
        jumps.retain(|node, _| !is_rope(node));
        jumps.extend(carried.into_iter().filter(|(node, _)| is_rope(node)));
        jumps
    }
}

/// Equal specs can still differ in the materials of their meshes' files.
fn are_twins(one: &Arc<Entity>, other: &Arc<Entity>) -> bool {
    one == other && one.meshes().zip(other.meshes()).all(|((_, one), (_, other))| Arc::ptr_eq(one.mesh(), other.mesh()))
}
