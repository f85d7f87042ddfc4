//! Scene files placed inside other scenes.
//!
//! A document holds only the entity that places a prefab. Its parts are made afresh from the files whenever the scene
//! is loaded, and are named "placer/part".

mod editing;
mod library;
mod overriding;
mod placing;

use super::fields::Referent;
use super::syntax::{Kind, Node};
use halyard_core::spec;
use serde::{Deserialize, Deserializer, Serialize, de};
use std::collections::BTreeMap;
use std::fmt;

spec! {
    /// A scene file whose entities stand under this one.
    pub struct PrefabSpec {
        /// A scene file, from this scene's folder.
        path: String = String::new() => required(), names(Referent::File(&["ron"]));
    }
    unlisted {
        /// By the names that the parts have in their own file.
        #[serde(default)]
        pub overrides: BTreeMap<String, Verbatim>;
        /// Once it is placed, the settings that its file gives to no effect.
        #[serde(skip)]
        pub(super) ignored: Vec<&'static str>;
    }
}

impl PrefabSpec {
    pub fn new(path: &str) -> Self {
        Self { path: path.to_owned(), overrides: BTreeMap::new(), ignored: Vec::new() }
    }
}

/// Whether `name` is of the form that the parts of `placer` have.
pub fn is_under(name: &str, placer: &str) -> bool {
    name.strip_prefix(placer).is_some_and(|rest| rest.starts_with('/'))
}

/// RON that has no type until it is laid over something: some of an entity's fields, or `None` to leave it out.
/// A scene file holds it bare, and any other format as a string.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Verbatim(pub String);

impl Verbatim {
    /// The name by which the scene's reader and writer know it.
    pub(super) const NAME: &str = "Verbatim";

    /// Replaces the texts that these fields hold, at any depth.
    pub(crate) fn rename(&mut self, fields: &[&str], renamed: &dyn Fn(&str) -> Option<String>) {
        fn find<'a>(text: &str, node: &'a Node, field: &str, fields: &[&str], found: &mut Vec<&'a Node>) {
            match node.pair() {
                Some((key, value)) => find(text, value, &key.string(text), fields, found),
                None if node.kind == Kind::Text && fields.contains(&field) => found.push(node),
                None => node.children.iter().for_each(|child| find(text, child, field, fields, found)),
            }
        }
        let Ok(root) = Node::parse(&self.0) else { return };
        let mut found = Vec::new();
        find(&self.0, &root, "", fields, &mut found);
        for node in found.into_iter().rev() {
            if let Some(new) = renamed(&node.string(&self.0)) {
                self.0.replace_range(node.span.clone(), &format!("{new:?}"));
            }
        }
    }
}

impl<'de> Deserialize<'de> for Verbatim {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Text;
        impl<'de> de::Visitor<'de> for Text {
            type Value = Verbatim;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an entity's fields")
            }

            fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Verbatim, D::Error> {
                String::deserialize(inner).map(Verbatim)
            }
        }
        deserializer.deserialize_newtype_struct(Self::NAME, Text)
    }
}
