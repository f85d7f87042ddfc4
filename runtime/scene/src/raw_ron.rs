//! RON text that is stored unparsed, because it has no type until it is merged into a value.

use crate::syntax::{Kind, Node};
use serde::{Deserialize, Deserializer, Serialize, de};
use std::fmt;

/// An override as unparsed RON: some of an entity's fields, or `None` to remove the part. A scene file holds it inline,
/// and other formats hold it as a string.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct RawRon(pub String);

impl RawRon {
    /// The serde newtype name, by which the reader and the writer recognise it.
    pub(crate) const NAME: &str = "RawRon";

    /// Renames the strings in these fields, at any depth.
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

impl<'de> Deserialize<'de> for RawRon {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Text;
        impl<'de> de::Visitor<'de> for Text {
            type Value = RawRon;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an entity's fields")
            }

            fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<RawRon, D::Error> {
                String::deserialize(inner).map(RawRon)
            }
        }
        deserializer.deserialize_newtype_struct(Self::NAME, Text)
    }
}
