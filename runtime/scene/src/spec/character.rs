//! The fields of an animated character.

use crate::RawRon;
use halyard_core::fields::Referent;
use halyard_core::fields::field::SIZE;
use halyard_core::{choice, spec};
use halyard_geometry::character::{Model, SkinnedMesh};
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, LazyLock};

spec! {
    /// An animated glTF model. Its nodes and its colliders are parts of this entity, as a prefab's are.
    pub struct CharacterSpec {
        /// A glTF or GLB file, relative to the scene's folder.
        path: String = String::new() => required(), names(Referent::File(CharacterSpec::EXTENSIONS));
        /// Metres per unit of the file.
        #[serde(default = "one")]
        scale: f32 = 1.0 => valid(SIZE), logarithmic(0.001, 100.0);
        /// The animation that plays. If unset, the file's first.
        #[serde(default)]
        clip: Option<String> = None => absent("the first");
        /// Seconds of the clip in each second. It may be 0, or negative.
        #[serde(default = "one")]
        speed: f32 = 1.0 => valid(-1e3..=1e3), slider(0.0, 3.0);
        /// Whether the clip starts again at its end. Otherwise its last pose is held.
        #[serde(default = "yes")]
        looping: bool = true;
        /// What cloth, ropes and bodies meet: capsules fitted to the skin, or each joint's share of the mesh.
        #[serde(default)]
        collision: CharacterCollision = CharacterCollision::Capsules;
        /// The friction coefficient of those colliders.
        #[serde(default = "default_friction")]
        friction: f32 = default_friction() => non_negative(1.5);
    }
    unlisted {
        /// By the part's name, without the character's.
        #[serde(default)]
        pub overrides: BTreeMap<String, RawRon>;
        #[serde(skip)]
        pub(crate) loaded: LoadedModel;
    }
}

fn one() -> f32 {
    1.0
}

fn yes() -> bool {
    true
}

fn default_friction() -> f32 {
    0.3
}

choice! {
    #[derive(Copy, Default)]
    pub enum CharacterCollision {
        #[default]
        Capsules,
        Mesh,
        None,
    }
}

#[derive(Clone, Default)]
pub(crate) struct LoadedModel {
    pub model: Option<Arc<Model>>,
    /// The meshes that have become cloth, or whose parts are left out, in order.
    pub hidden_meshes: Vec<usize>,
}

impl CharacterSpec {
    pub const EXTENSIONS: &[&str] = &["gltf", "glb"];

    pub fn new(path: &str) -> Self {
        Self { path: path.to_owned(), ..Self::default() }
    }

    pub fn is_loaded(&self) -> bool {
        self.loaded.model.is_some()
    }

    /// Empty until it is loaded. Every spec that the simulation or the renderer sees is.
    pub fn model(&self) -> &Arc<Model> {
        static NOTHING: LazyLock<Arc<Model>> = LazyLock::new(Arc::default);
        self.loaded.model.as_ref().unwrap_or(&NOTHING)
    }

    /// The model's meshes that are drawn and collide, with their indices: those that no cloth or override has taken away.
    pub fn meshes(&self) -> impl Iterator<Item = (usize, &SkinnedMesh)> {
        self.model().meshes.iter().enumerate().filter(|(index, _)| !self.loaded.hidden_meshes.contains(index))
    }

    /// `None` if the model has no clips, or none of that name.
    pub fn clip_index(&self) -> Option<usize> {
        let model = self.model();
        self.clip.as_ref().map_or((!model.clips.is_empty()).then_some(0), |name| model.clip_named(name))
    }

    /// Whether the two have the same parts, whatever they are playing.
    pub fn has_parts_of(&self, other: &Self) -> bool {
        *self == Self { clip: self.clip.clone(), speed: self.speed, looping: self.looping, ..other.clone() }
    }

    /// A copy with only its model, and which of its meshes are hidden.
    pub fn shape_only(&self) -> Self {
        Self { loaded: self.loaded.clone(), ..Self::default() }
    }

    /// A loaded copy that shows all of a model's meshes but those `hidden`, for drawing without its parts.
    pub fn showing(&self, model: Arc<Model>, hidden_meshes: Vec<usize>) -> Self {
        Self { loaded: LoadedModel { model: Some(model), hidden_meshes }, ..self.clone() }
    }

    /// The indices of the model's meshes that [`Self::meshes`] leaves out.
    pub fn hidden_meshes(&self) -> &[usize] {
        &self.loaded.hidden_meshes
    }

    /// A copy with another path, and no model.
    pub fn at(&self, path: String) -> Self {
        Self { path, loaded: LoadedModel::default(), ..self.clone() }
    }
}

impl PartialEq for LoadedModel {
    fn eq(&self, other: &Self) -> bool {
        let digest = |loaded: &Self| loaded.model.as_ref().map(|model| model.digest);
        digest(self) == digest(other) && self.hidden_meshes == other.hidden_meshes
    }
}

impl fmt::Debug for LoadedModel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.model.as_ref().map(|model| format!("{} nodes", model.nodes.len())).fmt(f)
    }
}
