//! Scene files placed inside other scenes.
//!
//! A document holds only the entity that places a prefab. Its parts are made afresh from the files whenever the scene
//! is loaded, and are named "placer/part".

use super::fields::Referent;
use super::fields::declaring::spec;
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
    }
}

/// RON that has no type until it is laid over something: some of an entity's fields, or `None` to leave it out.
/// A scene file holds it bare, and any other format as a string.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Verbatim(pub String);

impl Verbatim {
    /// The name by which the scene's reader and writer know it.
    pub(super) const NAME: &str = "Verbatim";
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
