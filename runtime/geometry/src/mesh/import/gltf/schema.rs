//! The parts of the glTF schema that are read. Unknown properties, including `extras`, are skipped.
//!
//! Only geometry is strongly typed, so that an error in a material or an animation does not prevent the import.

use crate::mesh::import::damaged;
use halyard_core::Diagnostic;
use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use std::collections::BTreeMap;
use std::fmt;

/// An index, count or size. JSON Schema lets an integer be written `2.0` or `2e0`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Integer(pub u64);

impl Integer {
    pub fn of(value: &Value) -> Option<Self> {
        let whole = || value.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0);
        value.as_u64().or_else(|| whole().map(|number| number as u64)).map(Self)
    }

    pub fn index(self) -> usize {
        self.0.try_into().unwrap_or(usize::MAX)
    }
}

impl<'de> Deserialize<'de> for Integer {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::Number(Deserialize::deserialize(deserializer)?);
        Self::of(&value).ok_or_else(|| Error::custom(format!("expected a whole number from 0 up, not {value}")))
    }
}

impl fmt::Display for Integer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

pub fn item<'a, T>(list: &'a [T], index: Integer, noun: &str) -> Result<&'a T, Diagnostic> {
    let missing = || damaged(format!("{noun} {index} is used, but the file has only {}", list.len()));
    list.get(index.index()).ok_or_else(missing)
}

/// By name, such as `POSITION`.
pub type Attributes = BTreeMap<String, Integer>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    pub accessors: Vec<Accessor>,
    pub buffers: Vec<Buffer>,
    pub buffer_views: Vec<View>,
    pub meshes: Vec<Mesh>,
    pub nodes: Vec<Node>,
    pub scene: Option<Integer>,
    pub scenes: Vec<Scene>,
    pub skins: Vec<Skin>,
    pub materials: Value,
    pub textures: Value,
    pub samplers: Value,
    pub images: Value,
    pub animations: Option<Vec<Value>>,
    pub cameras: Option<Vec<IgnoredAny>>,
    pub extensions_used: Vec<String>,
    pub extensions_required: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Accessor {
    pub buffer_view: Option<Integer>,
    #[serde(default)]
    pub byte_offset: Integer,
    pub component_type: Integer,
    pub count: Integer,
    #[serde(default)]
    pub normalized: bool,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub struct Sparse {
    pub count: Integer,
    pub indices: SparseArray,
    pub values: SparseArray,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparseArray {
    pub buffer_view: Integer,
    #[serde(default)]
    pub byte_offset: Integer,
    /// Only the indices have one.
    #[serde(default)]
    pub component_type: Integer,
}

#[derive(Deserialize)]
pub struct Buffer {
    pub uri: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    pub buffer: Integer,
    #[serde(default)]
    pub byte_offset: Integer,
    pub byte_length: Integer,
    #[serde(default)]
    pub byte_stride: Integer,
    #[serde(default)]
    pub extensions: ViewExtensions,
}

#[derive(Default, Deserialize)]
pub struct ViewExtensions {
    #[serde(rename = "KHR_meshopt_compression", alias = "EXT_meshopt_compression")]
    pub meshopt: Option<Meshopt>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Meshopt {
    pub buffer: Integer,
    #[serde(default)]
    pub byte_offset: Integer,
    pub byte_length: Integer,
    pub byte_stride: Integer,
    pub count: Integer,
    pub mode: String,
    pub filter: Option<String>,
}

#[derive(Deserialize)]
pub struct Mesh {
    pub primitives: Vec<Primitive>,
    pub weights: Option<Vec<f64>>,
}

#[derive(Deserialize)]
pub struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<Integer>,
    pub material: Option<Integer>,
    pub mode: Option<Integer>,
    pub targets: Option<Vec<Attributes>>,
    #[serde(default)]
    pub extensions: PrimitiveExtensions,
}

#[derive(Default, Deserialize)]
pub struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<Draco>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Draco {
    pub buffer_view: Integer,
    /// The id of each within the compressed data.
    pub attributes: Attributes,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub name: Option<String>,
    pub children: Option<Vec<Integer>>,
    pub mesh: Option<Integer>,
    pub skin: Option<Integer>,
    pub weights: Option<Vec<f64>>,
    pub matrix: Option<[f32; 16]>,
    pub translation: Option<[f32; 3]>,
    pub rotation: Option<[f32; 4]>,
    pub scale: Option<[f32; 3]>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub nodes: Vec<Integer>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Skin {
    pub joints: Vec<Integer>,
    pub inverse_bind_matrices: Option<Integer>,
}
