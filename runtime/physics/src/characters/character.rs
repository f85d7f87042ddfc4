//! One character's pose, through its clips, fades and cuts.

use super::playback::{Fade, FadeSource, Playhead};
use crate::Reading;
use glam::Vec3;
use halyard_core::digest::Digest;
use halyard_geometry::character::{LocalPose, Model, ModelPose};
use halyard_scene::{CharacterSpec, Pose};
use std::sync::Arc;

/// The fade when a playing character's `clip` is edited.
const DEFAULT_FADE_SECONDS: f32 = 0.2;
/// In metres. A clip whose last pose is this near to its first loops smoothly.
const MAX_LOOP_GAP: f32 = 0.01;

#[derive(Clone)]
pub struct Character {
    pub(super) name: Arc<str>,
    pub node: usize,
    pub spec: CharacterSpec,
    /// The hierarchy's node for each of the model's, unless that part is left out.
    pub(super) parts: Arc<[Option<usize>]>,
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
    pub(super) stride: Vec3,
    pub(super) last_move: Vec3,
}

/// The pose before a cut.
#[derive(Clone)]
pub struct Cut {
    pub local: Arc<LocalPose>,
    pub pose: Arc<ModelPose>,
}

impl Character {
    pub(super) fn new(name: &Arc<str>, spec: &CharacterSpec) -> Self {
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

    /// Cuts if its clip would loop back to another pose in the coming tick.
    pub(super) fn cut_if_looping(&mut self) {
        let next = Playhead { ticks: self.playhead.ticks + f64::from(self.spec.speed), ..self.playhead };
        let [now, then] = [self.playhead, next].map(|playhead| playhead.position(self.model(), self.spec.looping).0);
        if now != then {
            self.cut_loop(then > now);
        }
    }

    /// Takes the pose at the end of the coming tick.
    pub(super) fn advance(&mut self) {
        let speed = f64::from(self.spec.speed);
        self.playhead.ticks += speed;
        self.fade.take_if(|fade| !fade.advance(speed));
        self.start = self.pose.clone();
        self.show(self.sample());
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
    pub(super) fn play(&mut self, fade_seconds: f32) {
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
    pub(super) fn update_spec(&mut self, spec: &CharacterSpec, is_start: bool) {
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
