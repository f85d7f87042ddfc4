//! Serializes any part of a scene to a tree of RON values, so a new field needs no code here.

use crate::RawRon;
use crate::syntax::Node;
use serde::Serialize;
use serde::de::value::Error;
use serde::ser::{self, Error as _, Impossible};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A number, a word or quoted text, as it is written.
    Atom(String),
    /// `None`.
    Absent,
    Group(Group),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub form: Form,
    /// The name before the bracket, or empty.
    pub variant: &'static str,
    pub items: Vec<Item>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// With the name of its type.
    Fields(&'static str),
    Tuple,
    List,
    Map,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    /// As it is written; empty in a tuple or a list.
    pub key: String,
    pub value: Value,
    /// Whether it can be omitted.
    pub is_default: bool,
}

impl Value {
    pub fn of(value: &(impl Serialize + ?Sized)) -> Self {
        value.serialize(Builder).expect("a scene holds only what its format can write")
    }

    pub fn items(&self) -> &[Item] {
        if let Self::Group(group) = self { &group.items } else { &[] }
    }
}

impl Item {
    pub fn new(key: &str, value: Value) -> Self {
        Self { key: key.into(), value, is_default: false }
    }
}

impl Group {
    pub fn new(form: Form, variant: &'static str) -> Self {
        Self { form, variant, items: Vec::new() }
    }

    pub fn get(&self, key: &str) -> Option<&Item> {
        self.items.iter().find(|item| item.key == key)
    }

    fn push(&mut self, key: &str, value: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        self.items.push(Item::new(key, value.serialize(Builder)?));
        Ok(())
    }
}

pub fn quoted(text: &str) -> String {
    let escaped = |character: char| match character {
        '"' | '\\' | '\n' | '\r' | '\t' => character.escape_default().to_string(),
        _ if character.is_control() => character.escape_unicode().to_string(),
        _ => character.into(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

/// The shortest text that parses back to the same number, with an exponent if it would have many zeros.
fn number(value: impl std::fmt::Display + std::fmt::LowerExp) -> Value {
    let (normalize_text, short) = (value.to_string(), format!("{value:e}"));
    Value::Atom(match normalize_text.as_str() {
        "-0" => "0".into(),
        _ if normalize_text.contains("0.0000") && normalize_text.len() > short.len()
            || normalize_text.ends_with("00000") =>
        {
            short
        }
        _ => normalize_text,
    })
}

struct Builder;

macro_rules! displayed {
    ($($method:ident: $type:ty),*) => {$(
        fn $method(self, value: $type) -> Result<Value, Error> {
            Ok(Value::Atom(value.to_string()))
        }
    )*};
}

impl ser::Serializer for Builder {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Group;
    type SerializeTuple = Group;
    type SerializeTupleStruct = Group;
    type SerializeTupleVariant = Impossible<Value, Error>;
    type SerializeMap = Group;
    type SerializeStruct = Group;
    type SerializeStructVariant = Group;

    displayed!(serialize_bool: bool, serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64);
    displayed!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64);

    fn serialize_f32(self, value: f32) -> Result<Value, Error> {
        Ok(number(value))
    }

    fn serialize_f64(self, value: f64) -> Result<Value, Error> {
        Ok(number(value))
    }

    fn serialize_char(self, value: char) -> Result<Value, Error> {
        self.serialize_str(&value.to_string())
    }

    fn serialize_str(self, value: &str) -> Result<Value, Error> {
        Ok(Value::Atom(quoted(value)))
    }

    fn serialize_bytes(self, value: &[u8]) -> Result<Value, Error> {
        self.collect_seq(value)
    }

    fn serialize_none(self) -> Result<Value, Error> {
        Ok(Value::Absent)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value, Error> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<Value, Error> {
        Ok(Value::Absent)
    }

    fn serialize_unit_struct(self, name: &'static str) -> Result<Value, Error> {
        Ok(Value::Atom(name.into()))
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &'static str) -> Result<Value, Error> {
        Ok(Value::Atom(variant.into()))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Result<Value, Error> {
        match value.serialize(self)? {
            Value::Atom(text) if name == RawRon::NAME => {
                Ok(Value::Atom(Node::parse(&text).map_err(Error::custom)?.string(&text)))
            }
            other => Ok(other),
        }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Value, Error> {
        Ok(Value::Group(match value.serialize(self)? {
            Value::Group(group @ Group { form: Form::Fields(_), .. }) => Group { variant, ..group },
            other => Group { form: Form::Tuple, variant, items: vec![Item::new("", other)] },
        }))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Group, Error> {
        Ok(Group::new(Form::List, ""))
    }

    fn serialize_tuple(self, _: usize) -> Result<Group, Error> {
        Ok(Group::new(Form::Tuple, ""))
    }

    fn serialize_tuple_struct(self, _: &str, count: usize) -> Result<Group, Error> {
        self.serialize_tuple(count)
    }

    fn serialize_tuple_variant(self, name: &str, _: u32, _: &str, _: usize) -> Result<Impossible<Value, Error>, Error> {
        Err(Error::custom(format!("the values of a `{name}` need names")))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Group, Error> {
        Ok(Group::new(Form::Map, ""))
    }

    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Group, Error> {
        Ok(Group::new(Form::Fields(name), ""))
    }

    fn serialize_struct_variant(
        self,
        name: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Group, Error> {
        Ok(Group::new(Form::Fields(name), variant))
    }
}

macro_rules! gathering {
    ($($trait:ident :: $method:ident($($key:ident)?)),*) => {$(
        impl ser::$trait for Group {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Result<(), Error> {
                self.push([$($key,)? ""][0], value)
            }

            fn end(self) -> Result<Value, Error> {
                Ok(Value::Group(self))
            }
        }
    )*};
}

gathering!(SerializeSeq::serialize_element(), SerializeTuple::serialize_element());
gathering!(SerializeTupleStruct::serialize_field());
gathering!(SerializeStruct::serialize_field(key), SerializeStructVariant::serialize_field(key));

impl ser::SerializeMap for Group {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        let Value::Atom(key) = key.serialize(Builder)? else { return Err(Error::custom("a key is not text")) };
        self.push(&key, &())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let value = value.serialize(Builder)?;
        self.items.last_mut().map(|item| item.value = value).ok_or_else(|| Error::custom("a value has no key"))
    }

    fn end(self) -> Result<Value, Error> {
        Ok(Value::Group(self))
    }
}
