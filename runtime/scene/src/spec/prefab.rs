//! The fields of a prefab instance.

use crate::{Entity, RawRon};
use halyard_core::fields::Referent;
use halyard_core::spec;
use std::collections::BTreeMap;

spec! {
    /// An instance of a scene file, whose entities become children of this one.
    pub struct PrefabSpec {
        /// A scene file, relative to this scene's folder.
        path: String = String::new() => required(), names(Referent::File(&["ron"]));
    }
    unlisted {
        /// By the part's name in the prefab's file.
        #[serde(default)]
        pub overrides: BTreeMap<String, RawRon>;
        /// After expansion: the settings in the prefab's file that have no effect.
        #[serde(skip)]
        pub(crate) ignored: Vec<&'static str>;
    }
}

impl PrefabSpec {
    pub fn new(path: &str) -> Self {
        Self { path: path.to_owned(), overrides: BTreeMap::new(), ignored: Vec::new() }
    }
}

impl Entity {
    /// Whether it is a prefab's instance or a character.
    pub fn has_parts(&self) -> bool {
        self.overrides().is_some()
    }

    /// Of its parts, by their names within it.
    pub fn overrides(&self) -> Option<&BTreeMap<String, RawRon>> {
        self.prefab.as_ref().map(|it| &it.overrides).or(self.character.as_ref().map(|it| &it.overrides))
    }

    pub fn overrides_mut(&mut self) -> Option<&mut BTreeMap<String, RawRon>> {
        self.prefab.as_mut().map(|it| &mut it.overrides).or(self.character.as_mut().map(|it| &mut it.overrides))
    }
}

/// Whether `name` has the form of a part of `instance`.
pub fn is_under(name: &str, instance: &str) -> bool {
    name.strip_prefix(instance).is_some_and(|rest| rest.starts_with('/'))
}
