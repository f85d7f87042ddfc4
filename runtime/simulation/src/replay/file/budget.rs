//! Bounds the memory that reading a replay takes. A few bytes of JSON can stand for a large value, and compress to
//! almost nothing, so the size of a file says little.
//!
//! [`Metered`] wraps each of serde's traits, and charges every value that is built at its size in memory.

use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use std::cell::Cell;
use std::fmt;

/// The bytes that are left, or `None` once more have been asked for.
pub struct Budget(Cell<Option<usize>>);

impl Budget {
    pub fn new(bytes: usize) -> Self {
        Self(Cell::new(Some(bytes)))
    }

    /// Returns whether that many bytes were left.
    pub fn spend(&self, bytes: usize) -> bool {
        self.0.set(self.0.get().and_then(|left| left.checked_sub(bytes)));
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.0.get().is_none()
    }

    pub fn meter<T>(&self, inner: T) -> Metered<'_, T> {
        Metered(inner, self)
    }

    fn charge<E: de::Error>(&self, bytes: usize) -> Result<(), E> {
        if self.spend(bytes) { Ok(()) } else { Err(E::custom("it takes too much memory")) }
    }

    /// A growing vector, or a node of a tree, may be half empty.
    fn charge_item<T, E: de::Error>(&self) -> Result<(), E> {
        self.charge(2 * size_of::<T>())
    }
}

pub struct Metered<'a, T>(T, &'a Budget);

macro_rules! forward_requests {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Result<V::Value, D::Error> {
            self.0.$method($($argument,)* self.1.meter(visitor))
        }
    )*};
}

type Names = &'static [&'static str];

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Metered<'_, D> {
    type Error = D::Error;

    forward_requests! {
        deserialize_any() deserialize_bool() deserialize_char() deserialize_f32() deserialize_f64()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64()
        deserialize_str() deserialize_string() deserialize_bytes() deserialize_byte_buf()
        deserialize_option() deserialize_unit() deserialize_seq() deserialize_map() deserialize_tuple(length: usize)
        deserialize_unit_struct(name: &'static str) deserialize_newtype_struct(name: &'static str)
        deserialize_tuple_struct(name: &'static str, length: usize) deserialize_enum(name: &'static str, variants: Names)
    }

    /// A struct may be boxed, and then its container has been charged for only the pointer.
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.1.charge(size_of::<V::Value>())?;
        self.0.deserialize_struct(name, fields, self.1.meter(visitor))
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0.deserialize_identifier(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0.deserialize_ignored_any(visitor)
    }
}

/// The smallest block that an allocator hands out.
const ALLOCATION_BYTES: usize = 32;

macro_rules! forward_values {
    ($($method:ident($($value:ident: $type:ty)?))*) => {$(
        fn $method<E: de::Error>(self, $($value: $type)?) -> Result<V::Value, E> {
            self.0.$method($($value)?)
        }
    )*};
}

/// Implements only the methods that the JSON deserializer calls.
impl<'de, V: Visitor<'de>> Visitor<'de> for Metered<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.expecting(f)
    }

    forward_values! {
        visit_bool(value: bool) visit_i64(value: i64) visit_u64(value: u64) visit_f64(value: f64) visit_none() visit_unit()
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<V::Value, E> {
        self.1.charge(ALLOCATION_BYTES + text.len())?;
        self.0.visit_str(text)
    }

    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<V::Value, D::Error> {
        self.0.visit_some(self.1.meter(inner))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<V::Value, D::Error> {
        self.0.visit_newtype_struct(self.1.meter(inner))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<V::Value, A::Error> {
        self.0.visit_seq(self.1.meter(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        self.0.visit_map(self.1.meter(entries))
    }

    fn visit_enum<A: EnumAccess<'de>>(self, choice: A) -> Result<V::Value, A::Error> {
        self.0.visit_enum(self.1.meter(choice))
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Metered<'_, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, inner: D) -> Result<S::Value, D::Error> {
        self.0.deserialize(self.1.meter(inner))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Metered<'_, A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        let item = self.0.next_element_seed(self.1.meter(seed))?;
        item.map(|item| self.1.charge_item::<S::Value, _>().map(|()| item)).transpose()
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Metered<'_, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        self.0.next_key_seed(self.1.meter(seed))
    }

    /// A struct's fields come here too, so a value is charged by its own type and not again as an item.
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.0.next_value_seed(self.1.meter(seed))
    }

    fn next_entry_seed<K, S>(&mut self, key: K, value: S) -> Result<Option<(K::Value, S::Value)>, A::Error>
    where
        K: DeserializeSeed<'de>,
        S: DeserializeSeed<'de>,
    {
        let entry = self.0.next_entry_seed(self.1.meter(key), self.1.meter(value))?;
        entry.map(|entry| self.1.charge_item::<(K::Value, S::Value), _>().map(|()| entry)).transpose()
    }
}

impl<'a, 'de, A: EnumAccess<'de>> EnumAccess<'de> for Metered<'a, A> {
    type Error = A::Error;
    type Variant = Metered<'a, A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self::Variant), A::Error> {
        self.0.variant_seed(seed).map(|(name, variant)| (name, self.1.meter(variant)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Metered<'_, A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.0.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.0.newtype_variant_seed(self.1.meter(seed))
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, A::Error> {
        self.0.tuple_variant(length, self.1.meter(visitor))
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value, A::Error> {
        self.0.struct_variant(fields, self.1.meter(visitor))
    }
}
