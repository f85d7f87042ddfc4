//! Brings the shared view, the digests and the hash up to date, with no work for an entity that has not changed.

use super::hierarchy::Node;
use super::state::State;
use super::{LiveEntity, Param, Reading};
use halyard_core::digest::Digest;
use halyard_scene::{Body, Wind};
use std::sync::Arc;

/// What is kept of a node until the hierarchy finds it stale.
#[derive(Clone, Copy, Default)]
pub struct Published {
    /// Of its name and its pose.
    placed: Digest,
    is_body: bool,
    /// A rope, a spring or a joint.
    is_connection: bool,
    /// Its digest covers more than `placed`.
    is_described: bool,
}

impl Published {
    /// Brings `live` to where the node is.
    fn place(node: &Node, live: &mut LiveEntity) -> Self {
        if !Arc::ptr_eq(&live.spec, &node.spec) {
            live.spec = node.spec.clone();
        }
        live.world_from_local = node.pose;
        Self {
            placed: node.digest.precise_pose(&node.precise_pose),
            is_body: node.is_dynamic(),
            is_connection: node.is_connection,
            is_described: true,
        }
    }
}

impl State {
    /// Makes room for the nodes as they are now numbered.
    pub fn renumber_digests(&mut self) {
        let names = self.hierarchy.nodes.iter().map(|node| node.name.clone());
        self.digests = names.chain(["(wind)".into(), "(scripts)".into()]).map(|name| (name, 0)).collect();
        self.published.resize(self.hierarchy.nodes.len(), Published::default());
    }

    /// The part of [`Self::publish`] that takes no reading, and so need not wait for the GPU.
    pub fn publish_places(&mut self) {
        let entities = Arc::make_mut(&mut self.world).entities.values_mut();
        for (index, (live, published)) in entities.zip(&mut self.published).enumerate() {
            if self.hierarchy.take_stale(index) {
                *published = Published::place(&self.hierarchy.nodes[index], live);
            }
        }
    }

    pub fn publish(&mut self, params: Vec<Param>, script_digest: u64) {
        let world = Arc::make_mut(&mut self.world);
        world.last_jumps.retain(|_, tick| *tick + 1 >= world.tick);
        world.particles = self.ropes.particles();
        let mut deformables = self.deformables.list.iter().peekable();
        let held = self.hand.as_ref().and_then(|hand| Some((self.hierarchy.find(&hand.entity)?, hand)));
        let mut hash = Digest(world.tick);
        let kept = self.published.iter_mut().zip(&mut self.digests);
        for (index, (live, (published, (_, told)))) in world.entities.values_mut().zip(kept).enumerate() {
            if self.hierarchy.take_stale(index) {
                *published = Published::place(&self.hierarchy.nodes[index], live);
            }
            let deformable = deformables.next_if(|it| it.node == index);
            let hand = held.filter(|(node, _)| *node == index);
            let is_described = published.is_body || published.is_connection || deformable.is_some() || hand.is_some();
            if std::mem::replace(&mut published.is_described, is_described) || is_described {
                let (readings, mut digest) = (&mut live.readings, published.placed);
                readings.clear();
                if published.is_body {
                    if let Some((velocity, spin)) = self.rigid.motion(index) {
                        readings.push(("velocity", Reading::Vector(velocity.as_vec3())));
                        readings.push(("angular_velocity", Reading::Vector(spin.map(f64::to_degrees).as_vec3())));
                        digest = digest.numbers(velocity.to_array()).numbers(spin.to_array());
                    }
                    if let (Body::Dynamic(body), false, None) = (live.spec.body, live.spec.deforms(), &live.spec.rope) {
                        readings.push(("mass", Reading::Number(body.mass)));
                    }
                }
                if let Some(deformable) = deformable {
                    deformable.read(readings);
                    digest = deformable.digest(digest);
                    world.particles += u64::from(deformable.particle_count());
                }
                if published.is_body || published.is_connection {
                    digest = self.ropes.describe(index, readings, digest);
                    digest = self.joints.describe(index, readings, digest);
                }
                *told = hand.map_or(digest, |(_, hand)| hand.digest(digest)).0;
            }
            hash = hash.word(*told);
        }
        world.params = params;
        let Wind { direction, strength, gust_strength, gust_frequency, turbulence } = world.wind;
        let wind = Digest::default().vector(direction).numbers([strength, gust_strength, gust_frequency, turbulence]);
        let others = [wind.numbers(world.wind_field.phases()), self.news.digest(Digest(script_digest))];
        for ((_, told), digest) in self.digests[self.published.len()..].iter_mut().zip(others) {
            *told = digest.0;
            hash = hash.word(digest.0);
        }
        self.hash = hash.0;
    }
}
