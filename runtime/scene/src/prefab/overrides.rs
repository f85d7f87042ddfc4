//! Applies an override to a part, and computes the override that turns one part into another.
//!
//! Both work on an entity's RON text, so a new field needs no code here. Structs merge field by field; any other value,
//! including a list, is replaced whole.

use crate::error::SceneError;
use crate::reader::Reader;
use crate::syntax::{Kind, Node};
use crate::{Entity, RawRon, writer};
use halyard_core::fields::Step;
use serde::Deserialize;

/// A syntax node with its source text.
#[derive(Clone, Copy)]
struct Value<'a>(&'a str, &'a Node);

impl<'a> Value<'a> {
    fn written(self) -> &'a str {
        &self.0[self.1.span.clone()]
    }

    fn name(self) -> &'a str {
        self.1.name(self.0)
    }

    /// `None` unless it is a struct with named fields.
    fn fields(self) -> Option<Vec<(String, Value<'a>)>> {
        let field = |(key, value): (&Node, &'a Node)| (key.string(self.0), Value(self.0, value.without_some(self.0)));
        let fields = self.1.children.iter().map(|child| child.pair().map(field));
        (self.1.kind == Kind::Group).then(|| fields.collect()).flatten()
    }

    fn field(self, name: &str) -> Option<Value<'a>> {
        self.fields()?.into_iter().find(|(known, _)| known == name).map(|(_, value)| value)
    }

    /// Whether both are structs with named fields, of the same variant.
    fn merges_with(self, other: Value) -> bool {
        self.fields().is_some() && other.fields().is_some() && (self.name() == other.name() || self.name().is_empty())
    }
}

fn bracketed(name: &str, fields: impl IntoIterator<Item = (String, String)>) -> String {
    let key =
        |key: String| if key.chars().all(|it| it.is_alphabetic() || it == '_') { key } else { format!("{key:?}") };
    let fields: Vec<_> = fields.into_iter().map(|(field, value)| format!("{}: {value}", key(field))).collect();
    format!("{name}({})", fields.join(", "))
}

fn merged(base: Value, over: Value) -> String {
    if !base.merges_with(over) {
        return over.written().to_owned();
    }
    let kept = base.fields().into_iter().flatten().filter(|(field, _)| over.field(field).is_none());
    let given = over.fields().into_iter().flatten().map(|(field, value)| {
        let text = base.field(&field).map_or_else(|| value.written().to_owned(), |base| merged(base, value));
        (field, text)
    });
    bracketed(over.name(), kept.map(|(field, value)| (field, value.written().to_owned())).chain(given))
}

/// The override that turns `base` into `full`. `short` is `full` with its defaults omitted.
fn difference(base: Value, full: Value, short: Option<Value>) -> Option<String> {
    if !base.merges_with(full) {
        return (base.written() != full.written()).then(|| short.unwrap_or(full).written().to_owned());
    }
    let differing = full.fields()?.into_iter().filter_map(|(field, value)| {
        let short = short.and_then(|short| short.field(&field));
        let text = match base.field(&field) {
            Some(base) => difference(base, value, short)?,
            None => value.written().to_owned(),
        };
        Some((field, text))
    });
    let differing: Vec<_> = differing.collect();
    (!differing.is_empty()).then(|| bracketed(full.name(), differing))
}

/// The path to the innermost value at a byte offset.
fn path_at(Value(text, mut node): Value, offset: usize) -> Vec<Step> {
    let mut path = Vec::new();
    while let Some((index, child)) = node.children.iter().enumerate().find(|(_, it)| it.span.contains(&offset)) {
        path.push(child.pair().map_or(index.into(), |(key, _)| Step::Field(key.string(text).into())));
        node = child.pair().map_or(child, |(_, value)| value);
    }
    path
}

impl RawRon {
    pub(super) fn removed() -> Self {
        Self("None".into())
    }

    /// Applies this override. Returns `None` if it removes the part. An error comes with the path to its value.
    pub(super) fn over(&self, part: &Entity) -> Result<Option<Entity>, (Vec<Step>, SceneError)> {
        let parse = |text| Node::parse(text).map_err(|error| (Vec::new(), error));
        let base = writer::short_text(part);
        let (base_root, root) = (parse(&base)?, parse(&self.0)?);
        let over = Value(&self.0, root.without_some(&self.0));
        if over.written() == "None" {
            return Ok(None);
        }
        if over.fields().is_none() {
            let remedy = "write some of its fields, as in `(material: \"blue\")`, or `None` to leave it out";
            return Err((Vec::new(), SceneError::new("an override takes named fields in round brackets", remedy)));
        }
        if let Some(field) = ["name", "prefab"].into_iter().find(|field| over.field(field).is_some()) {
            let cause = format!("`{field}` cannot be overridden");
            return Err((vec![field.into()], SceneError::new(cause, "change it in the prefab's own file")));
        }
        let text = merged(Value(&base, &base_root), over);
        let root = parse(&text)?;
        let placed = |error: SceneError| (path_at(Value(&text, &root), error.offset.unwrap_or_default()), error);
        Entity::deserialize(Reader::new(&text, &root, "overrides")).map(Some).map_err(placed)
    }

    /// The minimal override that turns `part` into `edited`, if they differ.
    pub(super) fn between(part: &Entity, edited: &Entity) -> Option<Self> {
        let texts = [writer::full_text(part), writer::full_text(edited), writer::short_text(edited)];
        let [base, full, short] = texts.each_ref().map(|text| Node::parse(text).ok());
        let short = short.as_ref().map(|short| Value(&texts[2], short));
        difference(Value(&texts[0], &base?), Value(&texts[1], &full?), short).map(Self)
    }

    /// The names of the entity's fields that it sets.
    pub fn fields(&self) -> Vec<String> {
        let fields = Node::parse(&self.0).ok().and_then(|root| {
            Some(Value(&self.0, &root).fields()?.into_iter().map(|(field, _)| field).collect::<Vec<_>>())
        });
        fields.unwrap_or_default()
    }

    /// This override without `field`, or `None` if nothing would remain.
    pub(super) fn without(&self, field: &str) -> Option<Self> {
        let root = Node::parse(&self.0).ok()?;
        let kept = Value(&self.0, &root).fields()?.into_iter().filter(|(known, _)| known != field);
        let kept: Vec<_> = kept.map(|(field, value)| (field, value.written().to_owned())).collect();
        (!kept.is_empty()).then(|| Self(bracketed("", kept)))
    }
}
