//! Tracks: keyframed values of a scene's fields.

use glam::{Vec2, Vec3};
use halyard_core::fields::{Referent, Reflect, Value};
use halyard_core::{Color, choice, spec};
use serde::de::{self, IntoDeserializer, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use std::fmt;

spec! {
    pub struct Track {
        /// The entity that has the field. If unset, it is a field of the scene, such as `wind.strength`.
        #[serde(default)]
        entity: Option<String> = None => names(Referent::Entity), absent("the scene");
        /// The path to a number, a vector or a colour, such as `position`, `rotation.y` or `params.gale`.
        field: String = "wind.strength".into() => required();
        /// Pairs of seconds and a value, in order of time.
        keys: Vec<Key> = vec![Key::default()] => required();
        /// How the value goes from one key to the next.
        #[serde(default)]
        ease: Ease = Ease::Smooth;
        /// Starts again from the first key after the last.
        #[serde(default)]
        repeat: bool = false;
    }
}

choice! {
    #[derive(Copy, Default)]
    pub enum Ease {
        #[default]
        Smooth,
        Linear,
        Step,
    }
}

spec! {
    #[derive(Copy)]
    #[serde(from = "KeyPair", into = "(f32, KeyValue)")]
    pub struct Key {
        /// When the field has this value.
        time: f32 = 0.0 => unit("s"), non_negative(60.0);
        /// In the field's own unit.
        value: KeyValue = KeyValue::Number(0.0);
    }
}

/// The values that can be interpolated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum KeyValue {
    Number(f32),
    Pair(Vec2),
    Vector(Vec3),
    Color(Color),
}

impl KeyValue {
    pub fn of(value: &Value) -> Option<Self> {
        Some(match *value {
            Value::Number(number) => Self::Number(number),
            Value::Count(count) => Self::Number(count as f32),
            Value::Pair(pair) => Self::Pair(pair),
            Value::Vector(vector) => Self::Vector(vector),
            Value::Color(color) => Self::Color(color),
            _ => return None,
        })
    }

    pub fn dimensions(self) -> usize {
        match self {
            Self::Number(_) => 1,
            Self::Pair(_) => 2,
            Self::Vector(_) | Self::Color(_) => 3,
        }
    }

    /// Padded with zeros. A colour's are its sRGB bytes.
    pub fn components(self) -> Vec3 {
        match self {
            Self::Number(number) => Vec3::ZERO.with_x(number),
            Self::Pair(pair) => pair.extend(0.0),
            Self::Vector(vector) => vector,
            Self::Color(Color(bytes)) => bytes.map(f32::from).into(),
        }
    }

    /// A value of the same kind.
    pub fn with_components(self, components: Vec3) -> Self {
        match self {
            Self::Number(_) => Self::Number(components.x),
            Self::Pair(_) => Self::Pair(components.truncate()),
            Self::Vector(_) => Self::Vector(components),
            Self::Color(_) => Self::Color(Color(components.round().to_array().map(|channel| channel as u8))),
        }
    }
}

impl Reflect for KeyValue {
    fn value(&self) -> Value {
        match *self {
            Self::Number(number) => Value::Number(number),
            Self::Pair(pair) => Value::Pair(pair),
            Self::Vector(vector) => Value::Vector(vector),
            Self::Color(color) => Value::Color(color),
        }
    }

    fn assign(&mut self, value: &Value) -> bool {
        Self::of(value).map(|value| *self = value).is_some()
    }
}

impl<'de> Deserialize<'de> for KeyValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = KeyValue;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number, two or three numbers in brackets, or a colour such as \"#b02020\"")
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<KeyValue, E> {
        Ok(KeyValue::Number(number as f32))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<KeyValue, E> {
        if !text.starts_with('#') {
            return Err(E::invalid_type(de::Unexpected::Str(text), &self));
        }
        Color::deserialize(text.into_deserializer()).map(KeyValue::Color)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<KeyValue, A::Error> {
        let numbers: Vec<f32> = std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>()?;
        match numbers[..] {
            [x, y] => Ok(KeyValue::Pair(Vec2::new(x, y))),
            [x, y, z] => Ok(KeyValue::Vector(Vec3::new(x, y, z))),
            _ => Err(de::Error::invalid_length(numbers.len(), &self)),
        }
    }
}

/// A key as it is written.
struct KeyPair(f32, KeyValue);

impl From<KeyPair> for Key {
    fn from(KeyPair(time, value): KeyPair) -> Self {
        Self { time, value }
    }
}

impl From<Key> for (f32, KeyValue) {
    fn from(key: Key) -> Self {
        (key.time, key.value)
    }
}

impl<'de> Deserialize<'de> for KeyPair {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PairVisitor)
    }
}

struct PairVisitor;

const KEY_FORM: &str = "a key, which is its seconds and its value, as in `(2, 15)` or `(2, (0, 3, 0))`";

impl<'de> Visitor<'de> for PairVisitor {
    type Value = KeyPair;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(KEY_FORM)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<KeyPair, A::Error> {
        match (items.next_element()?, items.next_element()?, items.next_element::<KeyValue>()?) {
            (Some(time), Some(value), None) => Ok(KeyPair(time, value)),
            _ => Err(de::Error::custom(format!("this is not {KEY_FORM}"))),
        }
    }
}
