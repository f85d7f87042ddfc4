//! `Reflect` for scalars, vectors, colours and strings. As in a file, whole numbers convert between `u32` and `f32`.

use super::{Reflect, Value};
use crate::Color;
use glam::{Vec2, Vec3};

macro_rules! leaf {
    ($type:ty, $variant:ident $(, $other:pat $(if $guard:expr)? => $converted:expr)?) => {
        impl Reflect for $type {
            fn value(&self) -> Value {
                Value::$variant(self.to_owned())
            }

            fn assign(&mut self, value: &Value) -> bool {
                match *value {
                    Value::$variant(ref value) => value.clone_into(self),
                    $($other $(if $guard)? => *self = $converted,)?
                    _ => return false,
                }
                true
            }
        }
    };
}

leaf!(bool, Flag);
leaf!(u32, Count, Value::Number(number) if f64::from(number as u32) == f64::from(number) => number as u32);
leaf!(f32, Number, Value::Count(count) => count as f32);
leaf!(Vec2, Pair);
leaf!(Vec3, Vector);
leaf!(Color, Color);
leaf!(String, Text);
