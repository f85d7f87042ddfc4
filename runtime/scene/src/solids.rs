//! The collider that an entity presents: its own, or its terrain's.

use crate::{Collider, Entity, Shape};
use std::borrow::Cow;

impl Entity {
    /// What other things meet: its collider, or that of its terrain.
    pub fn solid(&self) -> Option<Cow<'_, Collider>> {
        let Some(terrain) = &self.terrain else { return self.collider.as_ref().map(Cow::Borrowed) };
        let shape = Shape::Mesh(terrain.ground().source.clone());
        Some(Cow::Owned(Collider { shape, friction: terrain.friction, restitution: 0.0 }))
    }

    /// Whether [`Self::solid`] gives anything, at no cost.
    pub fn is_solid(&self) -> bool {
        self.collider.is_some() || self.terrain.is_some()
    }

    /// Whether it is a plane or a terrain: what a scene stands on, and not a thing in it.
    pub fn is_floor(&self) -> bool {
        self.terrain.is_some() || self.collider.as_ref().is_some_and(|collider| collider.shape == Shape::Plane)
    }
}
