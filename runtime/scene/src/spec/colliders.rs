//! An entity's effective collider: its own, or its terrain's.

use crate::{Collider, Entity, Shape};
use std::borrow::Cow;

impl Entity {
    /// The collider that other objects hit.
    pub fn solid(&self) -> Option<Cow<'_, Collider>> {
        let Some(terrain) = &self.terrain else { return self.collider.as_ref().map(Cow::Borrowed) };
        let shape = Shape::Mesh(terrain.geometry().source.clone());
        Some(Cow::Owned(Collider { shape, friction: terrain.friction, ..Collider::default() }))
    }

    /// Whether [`Self::solid`] returns a collider, without generating the terrain.
    pub fn is_solid(&self) -> bool {
        self.collider.is_some() || self.terrain.is_some()
    }

    /// Whether a `colliders` list can name it.
    pub fn collides(&self) -> bool {
        self.is_solid() || self.deforms() || self.rope.is_some() || self.character.is_some()
    }

    /// Whether its collider is not drawn, and no mesh or terrain is drawn in its place.
    pub fn is_invisible(&self) -> bool {
        self.collider.as_ref().is_some_and(|collider| !collider.visible)
            && self.mesh.is_none()
            && self.terrain.is_none()
    }

    /// Whether it is a plane or a terrain.
    pub fn is_floor(&self) -> bool {
        self.terrain.is_some() || self.collider.as_ref().is_some_and(|collider| collider.shape == Shape::Plane)
    }
}
