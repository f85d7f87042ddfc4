//! What is known of a field beside its type, and the ranges that many fields share.

use std::ops::RangeInclusive;

pub const FINITE: RangeInclusive<f32> = f32::MIN..=f32::MAX;
pub const NOT_NEGATIVE: RangeInclusive<f32> = 0.0..=f32::MAX;
pub const SHARE: RangeInclusive<f32> = 0.0..=1.0;
/// Beyond this, neighbouring `f32` values are a metre apart.
pub const PLACE: RangeInclusive<f32> = -crate::FARTHEST..=crate::FARTHEST;
/// Sizes and masses stay where their squares, products and inverses are still ordinary `f32` values.
pub const SIZE: RangeInclusive<f32> = 1e-6..=1e6;
pub const DIRECTION: RangeInclusive<f32> = -1e18..=1e18;

/// What a field's text names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Referent {
    Entity,
    /// An entity that has a collider.
    Collider,
    Material,
    /// A file with one of these extensions.
    File(&'static [&'static str]),
    Folder,
}

/// For a vector or a list, each part of the description applies to every item.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: &'static str,
    /// Its doc comment, with a space before each line.
    pub meaning: &'static str,
    pub unit: &'static str,
    pub valid: RangeInclusive<f32>,
    pub valid_counts: RangeInclusive<u32>,
    /// The values in everyday use.
    pub slider: Option<RangeInclusive<f32>>,
    pub is_logarithmic: bool,
    pub names: Option<Referent>,
    /// A file must give it; its default is only where a new one starts.
    pub is_required: bool,
    /// What it means to leave an optional field out, in a word or two.
    pub absent: &'static str,
    /// An optional field that always has a value in force, which is what is shown when it is left out.
    pub is_implied: bool,
    /// Where an optional number starts when it is switched on.
    pub typical: Option<f32>,
}

impl Field {
    pub const fn new(name: &'static str, meaning: &'static str) -> Self {
        Self {
            name,
            meaning,
            unit: "",
            valid: FINITE,
            valid_counts: 0..=u32::MAX,
            slider: None,
            is_logarithmic: false,
            names: None,
            is_required: false,
            absent: "none",
            is_implied: false,
            typical: None,
        }
    }

    pub const fn unit(self, unit: &'static str) -> Self {
        Self { unit, ..self }
    }

    pub const fn valid(self, valid: RangeInclusive<f32>) -> Self {
        Self { valid, ..self }
    }

    pub const fn counts(self, valid_counts: RangeInclusive<u32>) -> Self {
        Self { valid_counts, ..self }
    }

    pub const fn slider(self, least: f32, most: f32) -> Self {
        Self { slider: Some(least..=most), ..self }
    }

    pub const fn logarithmic(self, least: f32, most: f32) -> Self {
        Self { is_logarithmic: true, ..self.slider(least, most) }
    }

    /// From 0 to 1.
    pub const fn share(self) -> Self {
        self.valid(SHARE).slider(0.0, 1.0)
    }

    /// From 0 up, and seldom above `most`.
    pub const fn amount(self, most: f32) -> Self {
        self.valid(NOT_NEGATIVE).slider(0.0, most)
    }

    /// A size in metres.
    pub const fn length(self) -> Self {
        self.unit("m").valid(SIZE).logarithmic(0.01, 30.0)
    }

    /// A position in metres.
    pub const fn place(self) -> Self {
        self.unit("m").valid(PLACE)
    }

    pub const fn names(self, referent: Referent) -> Self {
        Self { names: Some(referent), ..self }
    }

    pub const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub const fn absent(self, absent: &'static str) -> Self {
        Self { absent, ..self }
    }

    pub const fn implied(self) -> Self {
        Self { is_implied: true, ..self }
    }

    pub const fn typical(self, value: f32) -> Self {
        Self { typical: Some(value), ..self }
    }
}
