//! The macros that declare the scene format. A field reads
//!
//! ```text
//! /// What it means, which is also its tooltip.
//! density: f32 = 0.2 => unit("kg/m²"), valid(SIZE), logarithmic(0.01, 2.0);
//! ```
//!
//! where what follows `=>` calls the methods of [`Field`](super::Field).

/// Declares a struct with public fields, and implements `Default`, serde and `Reflect` for it. Fields in a trailing
/// `unlisted` block are hidden from reflection, and so from the inspector and from range checks.
#[macro_export]
macro_rules! spec {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident {$(
            $(#[doc = $doc:literal])+ $(#[serde($($serde:tt)*)])?
            $field:ident: $type:ty = $default:expr $(=> $($method:ident($($argument:expr),*)),+)?;
        )*}
        $(unlisted {$($(#[$extra_attribute:meta])* $visibility:vis $extra:ident: $extra_type:ty;)*})?
    ) => {
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        $(#[$attribute])*
        pub struct $name {
            $($(#[doc = $doc])+ $(#[serde($($serde)*)])? pub $field: $type,)*
            $($($(#[$extra_attribute])* $visibility $extra: $extra_type,)*)?
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* $($($extra: Default::default(),)*)? }
            }
        }

        const _: () = {
            use $crate::fields::Step;
            use $crate::fields::{Field, Reflect, Value, Visitor};

            impl Reflect for $name {
                fn value(&self) -> Value {
                    Value::Group
                }

                fn assign(&mut self, value: &Value) -> bool {
                    *value == Value::Group
                }

                fn parts<'a>(&'a self, visit: Visitor<'a, '_>) {
                    $(visit(stringify!($field).into(), &self.$field, Some(&const {
                        Field::new(stringify!($field), concat!($($doc),+))$($(.$method($($argument),*))+)?
                    }));)*
                }

                fn part_mut(&mut self, step: &Step) -> Option<&mut dyn Reflect> {
                    match step.name()? {
                        $(stringify!($field) => Some(&mut self.$field),)*
                        _ => None,
                    }
                }

                fn is_default(&self, step: &Step) -> bool {
                    match step.name() {
                        $(Some(stringify!($field)) => <$type as PartialEq>::eq(&self.$field, &$default),)*
                        _ => false,
                    }
                }

                fn leave_out(&mut self, step: &Step) {
                    match step.name() {
                        $(Some(stringify!($field)) => self.$field = $default,)*
                        _ => {}
                    }
                }
            }
        };
    };
}

/// Declares an enum, and implements serde and `Reflect` for it. A variant is a unit, wraps a spec, as in `Mesh(source:
/// MeshSource)`, or has named fields, all of which are required.
#[macro_export]
macro_rules! choice {
    (
        $(#[$attribute:meta])*
        pub enum $name:ident {$(
            $(#[$variant_attribute:meta])*
            $variant:ident $(($inner:ident: $inner_type:ty))? $({$(
                $(#[doc = $doc:literal])+
                $field:ident: $type:ty = $default:expr => $($method:ident($($argument:expr),*)),+;
            )*})?,
        )*}
    ) => {
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        $(#[$attribute])*
        pub enum $name {$(
            $(#[$variant_attribute])*
            $variant $(($inner_type))? $({$($(#[doc = $doc])+ $field: $type,)*})?,
        )*}

        const _: () = {
            use $crate::fields::{self, Step};

            impl fields::Reflect for $name {
                fn value(&self) -> fields::Value {
                    fields::Value::Choice(match self { $(Self::$variant { .. } => stringify!($variant),)* }.into())
                }

                fn assign(&mut self, value: &fields::Value) -> bool {
                    let (fields::Value::Choice(name) | fields::Value::Text(name)) = value else { return false };
                    match name.as_str() {
                        $(stringify!($variant) => if !matches!(self, Self::$variant { .. }) {
                            *self = Self::$variant $((<$inner_type>::default()))? $({$($field: $default,)*})?;
                        })*
                        _ => return false,
                    }
                    true
                }

                fn parts<'a>(&'a self, _visit: fields::Visitor<'a, '_>) {
                    match self {$(
                        Self::$variant $(($inner))? $({$($field,)*})? => {
                            $($inner.parts(_visit);)?
                            $($(_visit(stringify!($field).into(), $field, Some(&const {
                                fields::Field::new(stringify!($field), concat!($($doc),+))
                                    .required()$(.$method($($argument),*))+
                            }));)*)?
                        }
                    )*}
                }

                fn part_mut(&mut self, step: &Step) -> Option<&mut dyn fields::Reflect> {
                    match (self, step.name()?) {
                        $(
                            $((Self::$variant($inner), _) => $inner.part_mut(step),)?
                            $($((Self::$variant { $field, .. }, stringify!($field)) => Some($field),)*)?
                        )*
                        _ => None,
                    }
                }

                fn is_default(&self, _step: &Step) -> bool {
                    match self {
                        $($(Self::$variant($inner) => $inner.is_default(_step),)?)*
                        _ => false,
                    }
                }

                fn leave_out(&mut self, _step: &Step) {
                    match self {
                        $($(Self::$variant($inner) => $inner.leave_out(_step),)?)*
                        _ => {}
                    }
                }

                fn choices(&self) -> &'static [&'static str] {
                    &[$(stringify!($variant)),*]
                }
            }
        };
    };
}
