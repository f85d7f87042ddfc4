//! Plays characters' clips, and moves their parts. Characters are kept in node order.
//!
//! A pose changes in two ways. Within a tick it *moves*, and pushes what it touches. Between ticks it may be *cut*, as when
//! a clip is switched with no fade or loops back to another pose: the parts then jump, and garments settle on the new pose.

mod character;
mod playback;

pub use character::{Character, Cut};

use crate::hierarchy::{Hierarchy, Jumps, NewNames};
use glam::Vec3;
use halyard_geometry::character::ModelPose;
use std::collections::BTreeMap;
use std::sync::Arc;

/// In metres. A character whose move in a tick differs from its last by more than this has been teleported.
const MAX_STRIDE_CHANGE: f32 = 1.0;
/// So has one that turns more than 45° in a tick. This is the cosine of half of that.
const MIN_TURN_COSINE: f32 = 0.923_879_5;

#[derive(Clone, Default)]
pub struct Characters {
    pub list: Vec<Character>,
}

impl Characters {
    pub fn at(&self, node: usize) -> Option<&Character> {
        self.index_of(node).map(|index| &self.list[index])
    }

    fn index_of(&self, node: usize) -> Option<usize> {
        self.list.binary_search_by_key(&node, |character| character.node).ok()
    }

    /// Builds, updates and drops characters to match the nodes, and puts their parts in place.
    pub fn match_nodes(&mut self, hierarchy: &mut Hierarchy, is_start: bool) -> Jumps {
        let mut old: BTreeMap<_, _> = self.list.drain(..).map(|it| (it.name.clone(), it)).collect();
        for (index, node) in hierarchy.nodes.iter().enumerate() {
            let Some(spec) = &node.spec.character else { continue };
            let mut character = old.remove(&node.name).unwrap_or_else(|| Character::new(&node.name, spec));
            character.update_spec(spec, is_start);
            let is_own =
                |part: &usize| hierarchy.nodes[*part].parent == Some(index) && !hierarchy.nodes[*part].is_dynamic();
            let part = |name: &str| hierarchy.find(&format!("{}/{name}", node.name)).filter(is_own);
            (character.node, character.parts) =
                (index, spec.model().nodes.iter().map(|node| part(&node.name)).collect());
            self.list.push(character);
        }
        self.place_parts(hierarchy, |_| true)
    }

    pub fn rename(&mut self, names: &NewNames) {
        self.list.iter_mut().for_each(|character| names.apply(&mut character.name));
    }

    /// Takes a node's new `clip`, `speed` and `looping`. With a fade, it starts that clip even if it is playing.
    pub fn tune(&mut self, node: usize, hierarchy: &mut Hierarchy, fade_seconds: Option<f32>, is_start: bool) -> Jumps {
        let Some((index, spec)) = self.index_of(node).zip(hierarchy.nodes[node].spec.character.as_ref()) else {
            return Jumps::new();
        };
        let character = &mut self.list[index];
        if let Some(seconds) = fade_seconds {
            character.spec.clip.clone_from(&spec.clip);
            character.play(seconds);
        }
        character.update_spec(spec, is_start);
        self.place_parts(hierarchy, |character| character.node == node)
    }

    /// Cuts each clip that would loop back to another pose in the coming tick.
    pub fn cut_loops(&mut self, hierarchy: &mut Hierarchy) -> Jumps {
        self.list.iter_mut().for_each(Character::cut_if_looping);
        self.place_parts(hierarchy, |character| character.cut.is_some())
    }

    /// Turns a move that no body could make in a tick into a teleport, so that it flings and pierces nothing.
    pub fn catch_teleports(&mut self, hierarchy: &mut Hierarchy) -> Jumps {
        let mut jumps = Jumps::new();
        for character in &mut self.list {
            let node = &hierarchy.nodes[character.node];
            let (now, goal) = (node.pose, hierarchy.goal(character.node));
            let stride = if node.is_dynamic() { Vec3::ZERO } else { goal.translation - now.translation };
            let is_spun = !node.is_dynamic() && goal.rotation.dot(now.rotation).abs() < MIN_TURN_COSINE;
            let change = stride - character.stride;
            let is_repeated = stride.distance(std::mem::replace(&mut character.last_move, stride)) <= MAX_STRIDE_CHANGE;
            if change.length() <= MAX_STRIDE_CHANGE {
                character.stride = stride;
            } else if is_repeated {
                character.stride += change.clamp_length_max(MAX_STRIDE_CHANGE);
            }
            if is_spun || stride != character.stride {
                jumps.extend(hierarchy.restart_move(character.node, goal.append_translation(-character.stride)));
            }
        }
        jumps
    }

    /// Moves one character to a pose through the coming tick.
    pub fn move_to(&mut self, node: usize, pose: Arc<ModelPose>, hierarchy: &mut Hierarchy) {
        if let Some(index) = self.index_of(node) {
            let character = &mut self.list[index];
            character.start = std::mem::replace(&mut character.pose, pose);
            character.placements(&character.pose).for_each(|(part, pose)| hierarchy.move_part(part, pose));
        }
    }

    /// Moves every character through the coming tick.
    pub fn advance(&mut self, hierarchy: &mut Hierarchy) {
        for character in &mut self.list {
            character.advance();
            character.placements(&character.pose).for_each(|(part, pose)| hierarchy.move_part(part, pose));
        }
    }

    fn place_parts(&self, hierarchy: &mut Hierarchy, is_chosen: impl Fn(&Character) -> bool) -> Jumps {
        let chosen = self.list.iter().filter(|character| is_chosen(character));
        hierarchy.jump_locally(chosen.flat_map(|character| character.placements(&character.pose)))
    }
}
