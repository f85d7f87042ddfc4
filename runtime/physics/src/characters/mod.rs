//! Plays characters' clips, and moves their parts. Characters are kept in node order.
//!
//! A pose changes in two ways. Within a tick it *moves*, and pushes what it touches. Between ticks it may be *cut*, as when
//! a clip is switched with no fade or loops back to another pose: the parts then jump, and garments settle on the new pose.

mod playback;

use crate::Reading;
use crate::hierarchy::{Hierarchy, Jumps, NewNames};
use glam::Vec3;
use halyard_core::digest::Digest;
use halyard_geometry::character::{LocalPose, Model, ModelPose};
use halyard_scene::{CharacterSpec, Pose};
use playback::{Fade, FadeSource, Playhead};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The fade when a playing character's `clip` is edited.
const DEFAULT_FADE_SECONDS: f32 = 0.2;
/// In metres. A clip whose last pose is this near to its first loops smoothly.
const MAX_LOOP_GAP: f32 = 0.01;
/// In metres. A character whose move in a tick differs from its last by more than this has been teleported.
const MAX_STRIDE_CHANGE: f32 = 1.0;
/// So has one that turns more than 45° in a tick. This is the cosine of half of that.
const MIN_TURN_COSINE: f32 = 0.923_879_5;

#[derive(Clone)]
pub struct Character {
    name: Arc<str>,
    pub node: usize,
    pub spec: CharacterSpec,
    /// The hierarchy's node for each of the model's, unless that part is left out.
    parts: Arc<[Option<usize>]>,
    playhead: Playhead,
    fade: Option<Fade>,
    local: Arc<LocalPose>,
    /// At the start and at the end of the current or last tick.
    pub start: Arc<ModelPose>,
    pub pose: Arc<ModelPose>,
    /// The node that its poses are aligned at.
    pelvis: Option<usize>,
    /// One that its garments have yet to follow.
    pub cut: Option<Cut>,
    /// How far its entity moved in the last tick: but for any teleport, and in all.
    stride: Vec3,
    last_move: Vec3,
}

/// The pose before a cut.
#[derive(Clone)]
pub struct Cut {
    pub local: Arc<LocalPose>,
    pub pose: Arc<ModelPose>,
}

impl Character {
    fn new(name: &Arc<str>, spec: &CharacterSpec) -> Self {
        let (node, parts, fade, local, start, pose, cut, stride, last_move) = Default::default();
        let (name, spec, pelvis) = (name.clone(), spec.clone(), spec.model().common_joint());
        let playhead = Playhead::start_of(spec.clip_index());
        let mut character =
            Self { name, node, spec, parts, playhead, fade, local, start, pose, pelvis, cut, stride, last_move };
        character.show(character.sample());
        character.start = character.pose.clone();
        character
    }

    pub fn model(&self) -> &Arc<Model> {
        self.spec.model()
    }

    pub fn local_pose(&self) -> &Arc<LocalPose> {
        &self.local
    }

    pub fn pelvis(&self, pose: &ModelPose) -> Pose {
        self.pelvis.map_or(Pose::IDENTITY, |node| pose.nodes[node])
    }

    /// Moves a pose so that its pelvis is where the character's now is.
    pub fn aligned(&self, pose: &ModelPose) -> ModelPose {
        self.carried(pose, pose, &self.pose)
    }

    /// Moves a pose as the pelvis moves between two others. What is not under the pelvis is as in the second.
    fn carried(&self, pose: &ModelPose, from: &ModelPose, to: &ModelPose) -> ModelPose {
        let by = self.pelvis(to) * self.pelvis(from).inverse();
        self.pelvis.map_or_else(|| pose.clone(), |pelvis| self.model().grafted(to, pelvis, pose, by))
    }

    fn sample(&self) -> LocalPose {
        self.faded(self.playhead.pose_at(self.model(), self.playhead.position(self.model(), self.spec.looping).1))
    }

    fn faded(&self, pose: LocalPose) -> LocalPose {
        self.fade.as_ref().map(|fade| fade.blend(self.model(), &pose)).unwrap_or(pose)
    }

    fn show(&mut self, local: LocalPose) {
        if local != *self.local {
            (self.pose, self.local) = (self.model().posed(&local).into(), local.into());
        }
    }

    fn begin_cut(&mut self) {
        self.cut.get_or_insert_with(|| Cut { local: self.local.clone(), pose: self.pose.clone() });
    }

    fn cut_to(&mut self, local: LocalPose) {
        self.begin_cut();
        self.show(local);
        self.start = self.pose.clone();
    }

    /// The first and the last pose of its clip.
    fn clip_ends(&self) -> [ModelPose; 2] {
        let (model, playhead) = (self.model(), self.playhead);
        [0.0, playhead.duration(model)].map(|seconds| model.posed(&playhead.pose_at(model, seconds)))
    }

    fn loops_smoothly(&self) -> bool {
        let [first, last] = self.clip_ends();
        first.distance(&last) <= MAX_LOOP_GAP
    }

    /// Goes from one end of its clip to the other. A clip with root motion ends as it began, but elsewhere: the pose is
    /// then only moved back, so that the coming tick keeps its speed.
    fn cut_loop(&mut self, is_forward: bool) {
        let ([first, last], duration) = (self.clip_ends(), self.playhead.duration(self.model()));
        if first.distance(&last) <= MAX_LOOP_GAP {
            return;
        }
        let (from, to, seconds) = if is_forward { (last, first, 0.0) } else { (first, last, duration) };
        if self.fade.is_none() && self.carried(&from, &from, &to).distance(&to) <= MAX_LOOP_GAP {
            self.begin_cut();
            (self.pose, self.local) = (self.carried(&self.pose, &from, &to).into(), Arc::default());
            self.start = self.pose.clone();
        } else {
            self.cut_to(self.faded(self.playhead.pose_at(self.model(), seconds)));
        }
    }

    /// Starts the clip that its spec now names.
    fn play(&mut self, fade_seconds: f32) {
        let source = match (&self.fade, self.spec.looping && self.loops_smoothly()) {
            (Some(_), _) => FadeSource::Pose(self.local.clone()),
            (None, is_looping) => {
                FadeSource::Clip { playhead: self.playhead.rewound(self.model(), self.spec.looping), is_looping }
            }
        };
        self.playhead = Playhead::start_of(self.spec.clip_index());
        self.fade = (fade_seconds > 0.0).then(|| Fade::new(source, fade_seconds));
        if self.fade.is_none() {
            self.cut_to(self.sample());
        }
    }

    /// Keeps its place in the clip where it can.
    fn update_spec(&mut self, spec: &CharacterSpec, is_start: bool) {
        if spec.looping != self.spec.looping {
            self.playhead = self.playhead.rewound(self.model(), self.spec.looping);
        }
        let old = std::mem::replace(&mut self.spec, spec.clone());
        if old.model().digest != spec.model().digest {
            let ticks = if old.clip == spec.clip { self.playhead.ticks } else { 0.0 };
            (self.playhead, self.fade) = (Playhead { clip: spec.clip_index(), ticks }, None);
            (self.local, self.pelvis) = (Arc::default(), spec.model().common_joint());
            self.cut_to(self.sample());
            self.cut = None;
        } else if self.playhead.clip != spec.clip_index() {
            self.play(if is_start { 0.0 } else { DEFAULT_FADE_SECONDS });
        }
    }

    /// Each part, with its place under the character.
    pub fn placements<'a>(&'a self, pose: &'a ModelPose) -> impl Iterator<Item = (usize, Pose)> + 'a {
        self.parts.iter().zip(&pose.nodes).filter_map(|(part, pose)| Some(((*part)?, *pose)))
    }

    pub fn describe(&self, readings: &mut Vec<(&'static str, Reading)>, digest: Digest) -> Digest {
        let seconds = self.playhead.position(self.model(), self.spec.looping).1;
        readings.push(("clip_time", Reading::Number(seconds as f32)));
        readings.push(("clip_duration", Reading::Number(self.playhead.duration(self.model()) as f32)));
        let digest = digest
            .word(self.playhead.clip.unwrap_or(usize::MAX) as u64)
            .numbers([self.playhead.ticks])
            .vector(self.stride)
            .vector(self.last_move);
        self.fade.as_ref().map_or(digest, |fade| fade.digest(digest))
    }
}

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
        for character in &mut self.list {
            let (model, playhead, is_looping) = (character.model().clone(), character.playhead, character.spec.looping);
            let next = Playhead { ticks: playhead.ticks + f64::from(character.spec.speed), ..playhead };
            let [now, then] = [playhead, next].map(|playhead| playhead.position(&model, is_looping).0);
            if now != then {
                character.cut_loop(then > now);
            }
        }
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
            let speed = f64::from(character.spec.speed);
            character.playhead.ticks += speed;
            character.fade.take_if(|fade| !fade.advance(speed));
            character.start = character.pose.clone();
            character.show(character.sample());
            character.placements(&character.pose).for_each(|(part, pose)| hierarchy.move_part(part, pose));
        }
    }

    fn place_parts(&self, hierarchy: &mut Hierarchy, is_chosen: impl Fn(&Character) -> bool) -> Jumps {
        let chosen = self.list.iter().filter(|character| is_chosen(character));
        hierarchy.jump_locally(chosen.flat_map(|character| character.placements(&character.pose)))
    }
}
