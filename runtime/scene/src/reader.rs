//! A lenient serde `Deserializer` over the RON syntax tree, which accepts every unambiguous spelling.
//!
//! It knows no particular field except those in [`NONE_IS_A_CHOICE`] and [`NAMES_ARE_OPTIONAL`], and every error that
//! it returns has an offset.

use crate::error::SceneError;
use crate::stray_commas;
use crate::syntax::{Kind, Node};
use halyard_core::diagnostic::shortened;
use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, Expected, IntoDeserializer, Visitor};
use std::collections::BTreeSet;

/// Optional fields where `None` is one of the values, and so differs from leaving the field out.
const NONE_IS_A_CHOICE: [&str; 1] = ["pinning"];
/// Fields that hold a pair of values, which may be given in order with no names.
const NAMES_ARE_OPTIONAL: [&str; 3] = ["limits", "motor", "winch"];

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    text: &'a str,
    node: &'a Node,
    /// The nearest field that holds this value.
    field: &'a str,
    /// Fields of this struct that the caller reads itself.
    skipped: &'a [&'a str],
    /// The node's name has been read as a variant, so its brackets may be absent or hold values without names.
    is_variant: bool,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, node: &'a Node, field: &'a str) -> Self {
        Self { text, node: node.without_some(text), field, skipped: &[], is_variant: false }
    }

    pub fn skipping(self, skipped: &'a [&'a str]) -> Self {
        Self { skipped, ..self }
    }

    /// The items of a list. `None` is an empty one.
    pub fn items(self) -> Result<impl Iterator<Item = Reader<'a>>, SceneError> {
        if self.node.kind != Kind::List && !self.is_word("None") {
            return Err(self.mismatch("a list", "put it in square brackets: `[...]`"));
        }
        Ok(self.children())
    }

    pub fn node(self) -> &'a Node {
        self.node
    }

    fn children(self) -> impl Iterator<Item = Reader<'a>> {
        self.node.children.iter().map(move |child| Self::new(self.text, child, self.field))
    }

    /// The one value of a variant such as `Image("mask.png")`.
    fn only_value(self) -> Result<Self, SceneError> {
        let [child] = &*self.node.children else {
            let remedy = "write it as in `VertexColor(Red)`, `Image(\"mask.png\")` or `Painted(\"cape.paint\")`";
            return Err(self.mismatch("one value in brackets", remedy));
        };
        Ok(Self::new(self.text, child.pair().map_or(child, |(_, value)| value), self.field))
    }

    fn number_or_map<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SceneError> {
        match self.node.kind {
            Kind::Group if self.node.children.iter().any(|child| child.kind == Kind::Pair) => {
                self.deserialize_struct("Map", &["map", "low", "high", "paint"], visitor)
            }
            Kind::Group if !self.node.name(self.text).is_empty() => {
                let remedy = format!("write `(map: {}, low: ..., high: ...)`", shortened(self.written()));
                Err(self.mismatch("a number, or a map with its range", remedy))
            }
            _ => self.deserialize_f32(visitor),
        }
    }

    fn written(self) -> &'a str {
        &self.text[self.node.span.clone()]
    }

    fn is_word(self, word: &str) -> bool {
        self.node.kind == Kind::Word && self.written() == word
    }

    fn locate<T>(self, result: Result<T, SceneError>) -> Result<T, SceneError> {
        result.map_err(|error| error.at(self.node.span.start))
    }

    fn mismatch(self, expected: &str, remedy: impl Into<String>) -> SceneError {
        let found = shortened(self.written().lines().next().unwrap_or_default());
        SceneError::new(format!("`{}` takes {expected}, but found `{found}`", self.field), remedy)
            .at(self.node.span.start)
    }

    fn number<T: std::str::FromStr>(self) -> Result<T, SceneError> {
        let parsed = self.written().replace('_', "").parse();
        parsed.map_err(|_| self.mismatch("a number", "write one such as `2` or `0.5`, without quotes or units"))
    }

    /// A type name before a bracket is optional, but a wrong one is an error.
    fn check_name(self, expected: &str) -> Result<(), SceneError> {
        let name = self.node.name(self.text);
        if self.is_variant || expected.to_lowercase().starts_with(&name.to_lowercase()) {
            return Ok(());
        }
        Err(self.mismatch("plain brackets", format!("remove `{}` from before the bracket", shortened(name))))
    }

    fn named_fields<'de, V: Visitor<'de>>(self, fields: &[&'static str], visitor: V) -> Result<V::Value, SceneError> {
        let known = [fields, self.skipped].concat();
        let mut entries: Vec<(&str, Reader)> = Vec::new();
        for (index, child) in self.children().enumerate() {
            let unnamed = || {
                let (before, rest) = self.node.children.split_at(index);
                before.last().and_then(|last| stray_commas::after_field(self.text, last, rest)).unwrap_or_else(|| {
                    child.mismatch("named fields", format!("write a name first, as in `{}: ...`", known[0]))
                })
            };
            let (key, value) = child.node.pair().ok_or_else(unnamed)?;
            let name = key.string(self.text);
            let field = known.iter().find(|field| **field == name);
            let field = *field.ok_or_else(|| SceneError::unknown_field_among(&name, &known).at(key.span.start))?;
            if entries.iter().any(|(earlier, _)| *earlier == field) {
                return Err(SceneError::repeated(field).at(key.span.start));
            }
            entries.push((field, Reader::new(self.text, value, field)));
        }
        entries.retain(|(field, _)| !self.skipped.contains(field));
        self.locate(visitor.visit_map(Fields { entries: entries.into_iter(), value: self }))
    }
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = SceneError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SceneError> {
        match self.node.kind {
            Kind::Number => self.deserialize_f64(visitor),
            Kind::Text | Kind::Word => self.deserialize_identifier(visitor),
            Kind::List => self.deserialize_seq(visitor),
            Kind::Group if self.node.children.iter().all(|child| child.kind != Kind::Pair) => {
                self.locate(visitor.visit_seq(SeqDeserializer::new(self.children())))
            }
            Kind::Group | Kind::Map | Kind::Pair => self.deserialize_map(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SceneError> {
        let parsed = self.written().parse();
        visitor.visit_bool(parsed.map_err(|_| self.mismatch("a yes or no", "write `true` or `false`"))?)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SceneError> {
        visitor.visit_f32(self.number()?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SceneError> {
        self.locate(visitor.visit_f64(self.number()?))
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SceneError> {
        let number: f64 = self.number()?;
        if f64::from(number as u32) != number {
            let remedy = format!("write one with no fraction, from 0 to the limit of {}", u32::MAX);
            return Err(self.mismatch("a whole number", remedy));
        }
        visitor.visit_u32(number as u32)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SceneError> {
        match self.node.kind {
            _ if self.is_variant => self.only_value()?.deserialize_string(visitor),
            Kind::Text => self.deserialize_identifier(visitor),
            Kind::Word | Kind::Number => Err(self.mismatch("text", "put it in double quotes")),
            _ => Err(self.mismatch("text", "write one name in double quotes, with no brackets")),
        }
    }

    /// A string with its own syntax, such as a colour. A list of numbers goes to the visitor too, for a better error.
    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SceneError> {
        match &*self.node.children {
            _ if self.node.kind == Kind::Text => self.deserialize_identifier(visitor),
            numbers @ [_, ..] if numbers.iter().all(|node| node.kind == Kind::Number) => {
                self.locate(visitor.visit_seq(SeqDeserializer::new(self.children())))
            }
            _ => Err(self.mismatch(&(&visitor as &dyn Expected).to_string(), "write the value in that form")),
        }
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SceneError> {
        self.locate(visitor.visit_string(self.node.string(self.text)))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SceneError> {
        if self.is_word("None") && !NONE_IS_A_CHOICE.contains(&self.field) {
            return visitor.visit_none();
        }
        self.locate(visitor.visit_some(self))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SceneError> {
        self.locate(visitor.visit_seq(SeqDeserializer::new(self.items()?)))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &str,
        count: usize,
        visitor: V,
    ) -> Result<V::Value, SceneError> {
        if !matches!(self.node.kind, Kind::Group | Kind::List) || self.node.children.len() != count {
            let split =
                stray_commas::in_vector(self.text, &self.node.children).filter(|_| self.node.children.len() > count);
            let remedy = split.unwrap_or_else(|| format!("write them as in `({})`", vec!["1"; count].join(", ")));
            return Err(self.mismatch(&format!("{count} numbers"), remedy));
        }
        self.check_name(name)?;
        self.locate(visitor.visit_seq(SeqDeserializer::new(self.children())))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SceneError> {
        let mismatch = |at: Reader| at.mismatch("entries by name", "write them as in `{ \"name\": (...) }`");
        if self.node.kind != Kind::Map && !self.is_word("None") {
            return Err(mismatch(self));
        }
        let (mut names, mut entries) = (BTreeSet::new(), Vec::new());
        for child in self.children() {
            let (key, value) = child.node.pair().ok_or_else(|| mismatch(child))?;
            let name = key.string(self.text);
            if !names.insert(name.clone()) {
                return Err(SceneError::repeated(&name).at(key.span.start));
            }
            entries.push((name, Reader::new(self.text, value, self.field)));
        }
        self.locate(visitor.visit_map(MapDeserializer::new(entries.into_iter())))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, SceneError> {
        if self.node.kind != Kind::Group && !self.is_variant {
            return Err(self.mismatch("fields in round brackets", format!("write it as `({}: ...)`", fields[0])));
        }
        // Fields are skipped only at the top of a file, which is named `Scene` whatever type is being read.
        self.check_name(if self.skipped.is_empty() { name } else { "Scene" })?;
        let has_names = |node: &Node| node.children.iter().any(|child| child.kind == Kind::Pair);
        match &*self.node.children {
            // Strict RON doubles the brackets: `Dynamic((mass: 1))`.
            [inner] if self.is_variant && inner.kind == Kind::Group && has_names(inner) => {
                Reader::new(self.text, inner, self.field).deserialize_struct(name, fields, visitor)
            }
            [first, .., last] if self.is_variant && !has_names(self.node) && fields.len() == 1 => {
                // If the values are not valid as the single field either, report that error instead.
                let entries = [(fields[0], Self { field: fields[0], ..self })].into_iter();
                self.locate(visitor.visit_map(Fields { entries, value: self }))?;
                let (name, values) =
                    (self.node.name(self.text), shortened(&self.text[first.span.start..last.span.end]));
                let cause = format!("the numbers of a `{name}` are one value, its `{}`", fields[0]);
                Err(SceneError::new(cause, format!("write `{name}({}: ({values}))`", fields[0]))
                    .at(self.node.span.start))
            }
            values @ [_, ..]
                if (self.is_variant || NAMES_ARE_OPTIONAL.contains(&self.field)) && !has_names(self.node) =>
            {
                if values.len() > fields.len() {
                    return Err(self.mismatch("fewer values", format!("name them: `{}: ...`", fields.join(": ..., "))));
                }
                let entries =
                    fields.iter().zip(values).map(|(field, node)| (*field, Self::new(self.text, node, field)));
                self.locate(visitor.visit_map(Fields { entries, value: self }))
            }
            _ => self.named_fields(fields, visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, SceneError> {
        if self.is_variant {
            return self.only_value()?.deserialize_enum(name, variants, visitor);
        }
        if self.node.name(self.text).is_empty() {
            let remedy = format!("write one of `{}`, without quotes", variants.join("`, `"));
            return Err(self.mismatch("one of its choices", remedy));
        }
        self.locate(visitor.visit_enum(Self { is_variant: true, ..self }))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, SceneError> {
        if name == crate::Mappable::NAME {
            return self.number_or_map(visitor);
        }
        if name != crate::RawRon::NAME {
            return self.deserialize_any(visitor);
        }
        visitor.visit_newtype_struct(self.written().into_deserializer())
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u64 char bytes byte_buf unit unit_struct tuple ignored_any
    }
}

/// `MapAccess` over a struct's fields. It locates the errors that a value's own type raises, such as a bad colour.
struct Fields<'a, I> {
    entries: I,
    value: Reader<'a>,
}

impl<'de, 'a, I: Iterator<Item = (&'a str, Reader<'a>)>> de::MapAccess<'de> for Fields<'a, I> {
    type Error = SceneError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, SceneError> {
        let Some((field, value)) = self.entries.next() else { return Ok(None) };
        self.value = value;
        seed.deserialize(field.into_deserializer()).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, SceneError> {
        self.value.locate(seed.deserialize(self.value))
    }
}

impl IntoDeserializer<'_, SceneError> for Reader<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> de::EnumAccess<'de> for Reader<'_> {
    type Error = SceneError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), SceneError> {
        Ok((seed.deserialize(self)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Reader<'_> {
    type Error = SceneError;

    fn unit_variant(self) -> Result<(), SceneError> {
        let name = self.node.name(self.text);
        let error = || SceneError::new(format!("`{name}` takes no values"), "remove the brackets after it");
        self.node.children.is_empty().then_some(()).ok_or_else(error)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, SceneError> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, count: usize, visitor: V) -> Result<V::Value, SceneError> {
        self.deserialize_tuple_struct("", count, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, SceneError> {
        self.deserialize_struct("", fields, visitor)
    }
}
