//! The fields of ropes, springs and joints, with their defaults.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A point in an entity's space, or on a rope.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct End {
    pub entity: String,
    #[serde(default)]
    pub offset: Vec3,
    /// On a rope: the share of its length from its `from` end.
    #[serde(default)]
    pub along: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    From,
    To,
}

/// By default, 10 mm hemp that neither yields nor breaks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RopeSpec {
    /// Left out, the rope's own entity.
    pub from: Option<End>,
    /// Left out, the rope hangs free.
    pub to: Option<End>,
    /// Left out, the distance between its ends.
    pub length: Option<f32>,
    pub segments: Option<u32>,
    /// kg/m.
    pub density: f32,
    pub young_modulus: f32,
    pub area: f32,
    pub damping_ratio: f32,
    pub yield_strain: Option<f32>,
    pub break_strain: Option<f32>,
    pub friction: f32,
    pub wind_response: f32,
    pub colliders: Option<Vec<String>>,
}

impl Default for RopeSpec {
    fn default() -> Self {
        Self {
            from: None,
            to: None,
            length: None,
            segments: None,
            density: 0.075,
            young_modulus: 1e9,
            area: 7.854e-5,
            damping_ratio: 0.1,
            yield_strain: None,
            break_strain: None,
            friction: 0.5,
            wind_response: 1.0,
            colliders: None,
        }
    }
}

/// Massless and straight; it pushes as well as pulls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SpringSpec {
    /// Left out, the spring's own entity.
    pub from: Option<End>,
    pub to: Option<End>,
    pub length: Option<f32>,
    pub young_modulus: f32,
    pub area: f32,
    pub damping_ratio: f32,
    pub yield_strain: Option<f32>,
    pub break_strain: Option<f32>,
}

impl Default for SpringSpec {
    fn default() -> Self {
        let RopeSpec { young_modulus, area, damping_ratio, .. } = RopeSpec::default();
        Self {
            from: None,
            to: None,
            length: None,
            young_modulus,
            area,
            damping_ratio,
            yield_strain: None,
            break_strain: None,
        }
    }
}

/// Holds two entities as they stand, about a pivot at the `from` point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JointSpec {
    pub from: End,
    pub to: End,
    #[serde(default)]
    pub kind: JointKind,
    #[serde(default)]
    pub break_force: Option<f32>,
    #[serde(default)]
    pub break_torque: Option<f32>,
}

/// An axis is in the space of the `from` entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum JointKind {
    #[default]
    Fixed,
    Hinge {
        axis: Vec3,
    },
    Ball,
    Slider {
        axis: Vec3,
    },
}
