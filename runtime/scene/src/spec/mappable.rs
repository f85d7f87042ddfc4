//! A number that may be a [`Map`] instead, and the list of the fields that have that type.
//!
//! As a number it is written, reflected and recorded exactly as an `f32` is.

use crate::{ClothSpec, Entity, Map};
use halyard_core::fields::{self, Field, Reflect, Step, Value, Visitor};
use serde::de::value::MapAccessDeserializer;
use serde::{Deserialize, Deserializer, Serialize, de};
use std::fmt;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Mappable {
    Number(f32),
    Map(Box<Map>),
}

/// One field of a cloth that takes a map.
pub struct MappableField {
    /// From the entity, as a track names it.
    pub path: &'static str,
    /// These give `None` if the field is unset, or what would hold it is.
    pub get: fn(&ClothSpec) -> Option<&Mappable>,
    get_mut: fn(&mut ClothSpec) -> Option<&mut Mappable>,
}

macro_rules! optional {
    ($field:ident) => {
        MappableField {
            path: concat!("cloth.", stringify!($field)),
            get: |cloth| cloth.$field.as_ref(),
            get_mut: |cloth| cloth.$field.as_mut(),
        }
    };
}

/// Validation, loading, saving, the inspector and the brush all go by this list.
pub static MAPPABLE_FIELDS: &[MappableField] = &[
    MappableField {
        path: "cloth.skin.max_distance",
        get: |cloth| cloth.skin.as_ref()?.max_distance.as_ref(),
        get_mut: |cloth| cloth.skin.as_mut()?.max_distance.as_mut(),
    },
    MappableField {
        path: "cloth.skin.backstop",
        get: |cloth| cloth.skin.as_ref()?.backstop.as_ref(),
        get_mut: |cloth| cloth.skin.as_mut()?.backstop.as_mut(),
    },
    MappableField {
        path: "cloth.skin.drive",
        get: |cloth| Some(&cloth.skin.as_ref()?.drive),
        get_mut: |cloth| Some(&mut cloth.skin.as_mut()?.drive),
    },
    optional!(bending_stiffness),
    optional!(stretch_stiffness),
    optional!(weft_stiffness),
    optional!(shear_stiffness),
    optional!(density),
    MappableField {
        path: "cloth.wind_response",
        get: |cloth| Some(&cloth.wind_response),
        get_mut: |cloth| Some(&mut cloth.wind_response),
    },
    optional!(tear_strength),
];

impl MappableField {
    pub fn steps(&self) -> Vec<Step> {
        fields::path(self.path)
    }

    /// Its name, unit and ranges. `None` if the entity lacks what would hold the field.
    pub fn metadata(&self, entity: &Entity) -> Option<&'static Field> {
        let (steps, mut found) = (self.steps(), None);
        let (last, parents) = steps.split_last()?;
        fields::find(entity, parents)
            .ok()?
            .parts(&mut |step, _, field| found = found.or(field.filter(|_| step == *last)));
        found
    }

    pub fn of<'a>(&self, entity: &'a Entity) -> Option<&'a Mappable> {
        (self.get)(entity.cloth.as_ref()?)
    }

    pub fn map_mut<'a>(&self, entity: &'a mut Entity) -> Option<&'a mut Map> {
        if let Mappable::Map(map) = (self.get_mut)(entity.cloth.as_mut()?)? { Some(map) } else { None }
    }

    /// Does nothing if the entity lacks what would hold the field.
    pub fn set(&self, entity: &mut Entity, value: Mappable) {
        _ = fields::set(entity, &self.steps(), &Value::Number(0.0));
        if let Some(own) = entity.cloth.as_mut().and_then(self.get_mut) {
            *own = value;
        }
    }
}

impl ClothSpec {
    pub fn maps(&self) -> impl Iterator<Item = (&'static MappableField, &Map)> {
        MAPPABLE_FIELDS.iter().filter_map(|field| Some((field, (field.get)(self)?.map()?)))
    }

    /// If so, they are data, and do not tint it.
    pub fn maps_vertex_colors(&self) -> bool {
        self.maps().any(|(_, map)| map.is_from_vertex_colors())
    }
}

impl Entity {
    pub fn maps(&self) -> impl Iterator<Item = (&'static MappableField, &Map)> {
        self.cloth.iter().flat_map(ClothSpec::maps)
    }

    pub fn for_each_map(&mut self, mut change: impl FnMut(&mut Map)) {
        MAPPABLE_FIELDS.iter().for_each(|field| field.map_mut(self).into_iter().for_each(&mut change));
    }
}

impl Mappable {
    /// The serde newtype name, by which the reader recognises it.
    pub(crate) const NAME: &str = "Mappable";

    pub fn map(&self) -> Option<&Map> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }

    /// The least that it can be anywhere.
    pub fn min(&self) -> f32 {
        match self {
            Self::Number(number) => *number,
            Self::Map(map) => map.low.min(map.high),
        }
    }

    /// The most that it can be anywhere.
    pub fn max(&self) -> f32 {
        match self {
            Self::Number(number) => *number,
            Self::Map(map) => map.low.max(map.high),
        }
    }
}

impl Default for Mappable {
    fn default() -> Self {
        Self::Number(0.0)
    }
}

impl From<f32> for Mappable {
    fn from(number: f32) -> Self {
        Self::Number(number)
    }
}

impl From<Map> for Mappable {
    fn from(map: Map) -> Self {
        Self::Map(map.into())
    }
}

impl Reflect for Mappable {
    fn value(&self) -> Value {
        if let Self::Number(number) = self { Value::Number(*number) } else { Value::Group }
    }

    fn assign(&mut self, value: &Value) -> bool {
        match (value, &*self) {
            (Value::Number(number), _) => *self = Self::Number(*number),
            (Value::Count(count), _) => *self = Self::Number(*count as f32),
            (Value::Group, &Self::Number(number)) => *self = Map { low: number, high: number, ..Map::default() }.into(),
            (Value::Group, Self::Map(_)) => {}
            _ => return false,
        }
        true
    }

    fn parts<'a>(&'a self, visit: Visitor<'a, '_>) {
        self.map().into_iter().for_each(|map| map.parts(visit));
    }

    fn part_mut(&mut self, step: &Step) -> Option<&mut dyn Reflect> {
        if let Self::Map(map) = self { map.part_mut(step) } else { None }
    }
}

impl<'de> Deserialize<'de> for Mappable {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> de::Visitor<'de> for Either {
            type Value = Mappable;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a number or a map")
            }

            fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Mappable, D::Error> {
                inner.deserialize_any(self)
            }

            fn visit_f64<E>(self, number: f64) -> Result<Mappable, E> {
                Ok(Mappable::Number(number as f32))
            }

            fn visit_u64<E>(self, number: u64) -> Result<Mappable, E> {
                Ok(Mappable::Number(number as f32))
            }

            fn visit_i64<E>(self, number: i64) -> Result<Mappable, E> {
                Ok(Mappable::Number(number as f32))
            }

            fn visit_map<A: de::MapAccess<'de>>(self, fields: A) -> Result<Mappable, A::Error> {
                Map::deserialize(MapAccessDeserializer::new(fields)).map(Mappable::from)
            }
        }
        deserializer.deserialize_newtype_struct(Self::NAME, Either)
    }
}
