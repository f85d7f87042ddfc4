//! A map: a field that varies over a cloth, from `low` where its source is 0 to `high` where it is 1.

use halyard_core::fields::{Field, Referent, Reflect, Step, Value, Visitor};
use halyard_core::{choice, spec};
use halyard_geometry::map::{GreyImage, Paint};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::Arc;

spec! {
    pub struct Map {
        /// What gives each point a fraction from 0 to 1: the mesh's vertex colours, an image, or the brush.
        map: MapSource = MapSource::VertexColor(Channel::Red) => required();
        /// The value where the map is 0.
        low: f32 = 0.0 => required();
        /// The value where the map is 1.
        high: f32 = 1.0 => required();
    }
    unlisted {
        /// Paint that is not saved yet, which stands in for the `Painted` file. Being part of the scene, it is undone,
        /// recorded and recovered as any edit is.
        #[serde(default)]
        pub paint: Option<Paint>;
        #[serde(skip)]
        pub(crate) loaded: Option<Arc<MapFile>>;
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum MapSource {
    VertexColor(Channel),
    Image(String),
    Painted(String),
}

choice! {
    #[derive(Copy, Eq)]
    pub enum Channel {
        Red,
        Green,
        Blue,
        Alpha,
    }
}

/// The contents of a map's file.
pub enum MapFile {
    Image(GreyImage),
    Paint(Paint),
}

impl Map {
    pub fn new(map: MapSource, low: f32, high: f32) -> Self {
        Self { map, low, high, ..Self::default() }
    }

    /// Exactly `low` at 0, and exactly `high` at 1.
    pub fn value_at(&self, fraction: f32) -> f32 {
        let between = self.low * (1.0 - fraction) + self.high * fraction;
        between.max(self.low.min(self.high)).min(self.low.max(self.high))
    }

    /// Of a loaded `Image`.
    pub fn image(&self) -> Option<&GreyImage> {
        if let MapFile::Image(image) = self.loaded.as_deref()? { Some(image) } else { None }
    }

    /// Of a `Painted` map: what is not saved yet, or else its loaded file.
    pub fn painted(&self) -> Option<&Paint> {
        let saved = || if let MapFile::Paint(paint) = self.loaded.as_deref()? { Some(paint) } else { None };
        self.unsaved_paint().or_else(saved)
    }

    pub fn unsaved_paint(&self) -> Option<&Paint> {
        self.paint.as_ref().filter(|_| matches!(self.map, MapSource::Painted(_)))
    }

    /// Whether it is the mesh's vertex colours, or was painted over them.
    pub fn is_from_vertex_colors(&self) -> bool {
        matches!(self.map, MapSource::VertexColor(_)) || self.painted().is_some_and(|paint| paint.is_from_vertex_colors)
    }

    pub fn unload(&mut self) {
        self.loaded = None;
    }
}

impl MapSource {
    pub fn path(&self) -> Option<&String> {
        if let Self::Image(path) | Self::Painted(path) = self { Some(path) } else { None }
    }

    pub fn path_mut(&mut self) -> Option<&mut String> {
        if let Self::Image(path) | Self::Painted(path) = self { Some(path) } else { None }
    }
}

impl PartialEq for MapFile {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Image(one), Self::Image(other)) => std::ptr::eq(one, other) || one == other,
            (Self::Paint(one), Self::Paint(other)) => one == other,
            _ => false,
        }
    }
}

impl fmt::Debug for MapFile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("MapFile")
    }
}

/// `choice!` would write the one value of each variant with a name.
impl Reflect for MapSource {
    fn value(&self) -> Value {
        let index = match self {
            Self::VertexColor(_) => 0,
            Self::Image(_) => 1,
            Self::Painted(_) => 2,
        };
        Value::Choice(self.choices()[index].into())
    }

    fn assign(&mut self, value: &Value) -> bool {
        let (Value::Choice(name) | Value::Text(name)) = value else { return false };
        let fresh = [Self::VertexColor(Channel::Red), Self::Image(String::new()), Self::Painted(String::new())];
        let Some((_, fresh)) = self.choices().iter().zip(fresh).find(|(known, _)| *known == name) else { return false };
        if fresh.value() != self.value() {
            *self = fresh;
        }
        true
    }

    fn parts<'a>(&'a self, visit: Visitor<'a, '_>) {
        const CHANNEL: Field = Field::new("channel", " The part of the mesh's vertex colours that is read.").required();
        const IMAGE: Field = Field::new("path", " A PNG, laid on the cloth by its UVs. Black is 0 and white is 1.")
            .required()
            .names(Referent::File(&["png"]));
        const PAINTED: Field = Field::new("path", " The file in which the brush's paint is saved.")
            .required()
            .names(Referent::File(&[Paint::EXTENSION]));
        match self {
            Self::VertexColor(channel) => visit("channel".into(), channel, Some(&CHANNEL)),
            Self::Image(path) => visit("path".into(), path, Some(&IMAGE)),
            Self::Painted(path) => visit("path".into(), path, Some(&PAINTED)),
        }
    }

    fn part_mut(&mut self, step: &Step) -> Option<&mut dyn Reflect> {
        match (self, step.name()?) {
            (Self::VertexColor(channel), "channel") => Some(channel),
            (Self::Image(path) | Self::Painted(path), "path") => Some(path),
            _ => None,
        }
    }

    fn choices(&self) -> &'static [&'static str] {
        &["VertexColor", "Image", "Painted"]
    }
}
