//! How much memory a snapshot holds: what is its own, and what it shares with others, which is counted only once.
//!
//! Lists are measured. What lies in trees and inside rapier is estimated from counts, erring on the high side.

use super::state::State;
use super::{LiveEntity, Reading};
use halyard_scene::Entity;
use rapier3d_f64::prelude::{Collider, ContactManifold, ContactPair, ImpulseJoint, RigidBody};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The allocator's header and rounding.
const ALLOCATION: usize = 32;
/// An entity's entries in the scene's lists, the rigid world's parts and the tree of the broad phase.
const BOOKKEEPING: usize = 512;
/// An entry in a tree by name.
const NAMED_ENTRY: usize = 128;
/// The points of a manifold, and what the solver keeps for them.
const CONTACT_POINTS: usize = 768;

#[derive(Default)]
pub struct Footprint {
    pub own_bytes: usize,
    /// By address, which stays unique while the snapshot is held.
    pub shared_bytes: BTreeMap<usize, usize>,
}

impl Footprint {
    pub fn own<T>(&mut self, list: &[T]) {
        self.own_bytes += size_of_val(list) + ALLOCATION;
    }

    pub(super) fn share<T: ?Sized>(&mut self, value: &Arc<T>, heap_bytes: usize) {
        let address = Arc::as_ptr(value).cast::<()>() as usize;
        self.shared_bytes.insert(address, size_of_val(&**value) + heap_bytes + ALLOCATION);
    }

    pub(super) fn share_rows<T>(&mut self, rows: &Arc<Vec<T>>) {
        self.share(rows, rows.capacity() * size_of::<T>());
    }
}

impl State {
    pub fn footprint(&self) -> Footprint {
        let own_bytes = size_of::<Self>();
        let mut footprint = Footprint { own_bytes, ..Footprint::default() };
        footprint.own(&self.hierarchy.nodes);
        footprint.own(&self.published);
        footprint.own(&self.digests);
        footprint.own(&self.news.events);
        footprint.own(&self.news.contacts);
        for entity in self.world.entities.values() {
            let readings = entity.readings.capacity() * size_of::<(&str, Reading)>();
            footprint.own_bytes += 2 * size_of::<LiveEntity>() + readings + BOOKKEEPING;
            footprint.share(&entity.spec, size_of::<Entity>() / 4);
            let ground = entity.spec.terrain.as_ref().map(|terrain| terrain.geometry().mesh.clone());
            if let Some(mesh) = ground.as_ref().or(entity.spec.rigid_mesh().map(|source| source.mesh())) {
                // The collider has a copy, with a tree over it.
                footprint.share(mesh, size_of_val(&mesh.vertices[..]) + 12 * size_of_val(&mesh.triangles[..]));
            }
        }
        let authored = self.authored.entities.iter().chain(&self.document.entities);
        authored.for_each(|spec| footprint.share(spec, size_of::<Entity>() / 4));
        footprint.share(&self.world.parts, self.world.parts.len() * NAMED_ENTRY);
        footprint.share(&self.world.solids, self.world.solids.len() * NAMED_ENTRY);
        self.world.assets.values().for_each(|asset| footprint.share(asset.bytes(), 0));
        let physics = &self.rigid.physics;
        let pairs = physics.narrow_phase.contact_pairs().map(|pair| {
            2 * size_of::<ContactPair>() + pair.manifolds().len() * (size_of::<ContactManifold>() + CONTACT_POINTS)
        });
        footprint.own_bytes += pairs.sum::<usize>()
            + physics.bodies.len() * size_of::<RigidBody>()
            + physics.colliders.len() * size_of::<Collider>()
            + physics.impulse_joints.len() * 2 * size_of::<ImpulseJoint>();
        self.deformables.add_footprint(&mut footprint);
        self.ropes.weigh(&mut footprint);
        footprint
    }
}
