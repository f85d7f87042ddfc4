//! Field metadata (documentation, unit, valid range and editor hints), and common ranges.

use std::ops::RangeInclusive;

pub const FINITE: RangeInclusive<f32> = f32::MIN..=f32::MAX;
pub const NON_NEGATIVE: RangeInclusive<f32> = 0.0..=f32::MAX;
pub const FRACTION: RangeInclusive<f32> = 0.0..=1.0;
/// Beyond this, neighbouring `f32` values are a metre apart.
pub const POSITION: RangeInclusive<f32> = -crate::MAX_COORDINATE..=crate::MAX_COORDINATE;
/// Sizes and masses stay where their squares, products and inverses are still ordinary `f32` values.
pub const SIZE: RangeInclusive<f32> = 1e-6..=1e6;
pub const DIRECTION: RangeInclusive<f32> = -1e18..=1e18;

/// What a string field refers to.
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

/// The metadata of one field. For a vector or a list, it applies to every item.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: &'static str,
    /// Its doc comment, with a space before each line.
    pub doc: &'static str,
    pub unit: &'static str,
    pub valid: RangeInclusive<f32>,
    pub valid_counts: RangeInclusive<u32>,
    /// The slider's range, which covers typical values and may be narrower than `valid`.
    pub slider: Option<RangeInclusive<f32>>,
    pub is_logarithmic: bool,
    pub names: Option<Referent>,
    /// A file must give the field. Its default is only the initial value in the editor.
    pub is_required: bool,
    /// The label shown for an optional field that is unset.
    pub absent: &'static str,
    /// An optional field that has an effective value even when unset. The editor shows that value.
    pub is_implied: bool,
    /// The initial value of an optional number when it is enabled.
    pub typical: Option<f32>,
}

impl Field {
    pub const fn new(name: &'static str, doc: &'static str) -> Self {
        Self {
            name,
            doc,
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

    pub const fn slider(self, min: f32, max: f32) -> Self {
        Self { slider: Some(min..=max), ..self }
    }

    pub const fn logarithmic(self, min: f32, max: f32) -> Self {
        Self { is_logarithmic: true, ..self.slider(min, max) }
    }

    /// From 0 to 1.
    pub const fn fraction(self) -> Self {
        self.valid(FRACTION).slider(0.0, 1.0)
    }

    /// Valid from 0 up, with a slider that ends at `max`.
    pub const fn non_negative(self, max: f32) -> Self {
        self.valid(NON_NEGATIVE).slider(0.0, max)
    }

    /// A size in metres.
    pub const fn length(self) -> Self {
        self.unit("m").valid(SIZE).logarithmic(0.01, 30.0)
    }

    /// A position in metres.
    pub const fn position(self) -> Self {
        self.unit("m").valid(POSITION)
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
