//! What was authored for a body of either kind, and the fields that the two kinds have in common.

use super::garment::limits::PinSource;
use halyard_scene::{ClothSpec, Entity, PinBox, Pinning, SoftBodySpec};

#[derive(Clone, Copy, PartialEq)]
pub enum Spec<'a> {
    Cloth(&'a ClothSpec),
    SoftBody(&'a SoftBodySpec),
}

/// A field that both kinds of spec have.
macro_rules! common {
    ($spec:expr, $field:ident) => {
        match $spec {
            Spec::Cloth(spec) => &spec.$field,
            Spec::SoftBody(spec) => &spec.$field,
        }
    };
}

impl<'a> Spec<'a> {
    /// `None` if the entity does not deform. The scene's rules refuse one that is of both kinds.
    pub fn of(entity: &'a Entity) -> Option<Self> {
        entity.cloth.as_ref().map(Self::Cloth).or(entity.soft_body.as_ref().map(Self::SoftBody))
    }

    /// Its distance from cloth and soft bodies.
    pub fn thickness(self) -> f32 {
        match self {
            Self::Cloth(spec) => spec.thickness(),
            Self::SoftBody(spec) => spec.thickness(),
        }
    }

    /// Its distance from colliders.
    pub fn clearance(self) -> f32 {
        match self {
            Self::Cloth(spec) => spec.thickness(),
            Self::SoftBody(spec) => spec.clearance(),
        }
    }

    /// The largest, if it has a map.
    pub fn wind_response(self) -> f32 {
        match self {
            Self::Cloth(spec) => spec.wind_response.max(),
            Self::SoftBody(spec) => spec.wind_response,
        }
    }

    pub fn self_collision(self) -> bool {
        *common!(self, self_collision)
    }

    /// The names of the colliders that it touches, or `None` for all.
    pub fn colliders(self) -> Option<&'a [String]> {
        common!(self, colliders).as_deref()
    }

    pub fn pins(self) -> &'a [PinBox] {
        common!(self, pins).as_slice()
    }

    pub fn pinning(self) -> Pinning {
        match self {
            Self::Cloth(spec) => spec.pinning(),
            Self::SoftBody(_) => Pinning::None,
        }
    }

    /// The entity that its own pins follow, if that is not its own.
    pub fn wearer(self) -> Option<&'a str> {
        if let Self::Cloth(spec) = self { spec.skin.as_ref()?.to.as_deref() } else { None }
    }

    pub fn has_same_pins(self, other: Spec) -> bool {
        match (self, other) {
            (Spec::Cloth(one), Spec::Cloth(other)) => {
                let worn = |cloth: &ClothSpec| cloth.skin.as_ref().map(|it| (it.to.clone(), PinSource::of(cloth, it)));
                one.pinning == other.pinning && one.pins == other.pins && worn(one) == worn(other)
            }
            (Spec::SoftBody(one), Spec::SoftBody(other)) => one.pins == other.pins,
            _ => false,
        }
    }
}
