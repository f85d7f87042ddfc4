//! Captures a keyframe. Its readback is begun before a tick and finished after it, so it adds no wait for the GPU.

use super::{
    Geometry, Keyframe, MAX_BYTES, ProxyMesh, STEPS_PER_QUATERNION, Track, TrackCharacter, TrackObject, characters,
    delta_encode,
};
use crate::Simulation;
use crate::view::PosedCharacter;
use glam::{Vec3, Vec4};
use halyard_physics::ParticleReadback;
use halyard_scene::Shape;
use std::sync::Arc;

/// TetMesh cells of the proxy meshes: in the whole scene, and the minimum and maximum for one body.
const SCENE_CELLS: usize = 600;
const BODY_CELLS: [usize; 2] = [6, 110];
const STRAND_SEGMENTS: usize = 24;

pub struct PendingKeyframe {
    tick: u64,
    objects: Vec<TrackObject>,
    /// Those of every object but the surfaces, which come last in `objects`.
    coordinates: Vec<Box<[i32]>>,
    surfaces: Vec<(Vec3, Arc<ProxyMesh>)>,
    fetch: Option<ParticleReadback>,
}

impl Track {
    /// `None` if no keyframe is due at this tick.
    pub(crate) fn begin(&mut self, simulation: &Simulation) -> Option<PendingKeyframe> {
        let world = Some(simulation.world()).filter(|world| world.tick.is_multiple_of(self.keyframe_interval()))?;
        let object = |name: &Arc<str>, geometry| {
            let material = world.entities.get(name).map(|entity| world.settings.material_of(&entity.spec));
            TrackObject { name: name.clone(), material: material.unwrap_or_default(), geometry }
        };
        let (mut objects, mut coordinates) = (Vec::new(), Vec::new());
        let solids =
            world.entities.iter().filter(|(_, entity)| !entity.spec.is_invisible()).filter_map(|(name, entity)| {
                let mesh = entity.spec.rigid_mesh().map(|source| Shape::Mesh(source.options()));
                let shape = mesh.or_else(|| Some(entity.spec.collider.as_ref()?.shape.clone()));
                Some((name, entity.spec.terrain.clone().map(Geometry::Terrain).or(shape.map(Geometry::Solid))?))
            });
        let cameras =
            world.cameras().filter_map(|name| Some((name, Geometry::Camera(world.entities[name].spec.camera?))));
        let figures = PosedCharacter::all(world).map(|PosedCharacter { name, entity, spec, pose, .. }| {
            let character = TrackCharacter {
                path: halyard_core::names::of(&spec.path),
                scale: spec.scale,
                hidden_meshes: spec.hidden_meshes().to_vec(),
                has_material: world.settings.materials.contains_key(entity.spec.material_name()),
            };
            ((name, Geometry::Character(character)), characters::encode(spec.model(), pose))
        });
        for ((name, geometry), joints) in solids.chain(cameras).map(|rigid| (rigid, Vec::new())).chain(figures) {
            let Some(pose) = Some(world.entities[name].world_from_local).filter(|pose| pose.is_finite()) else {
                continue;
            };
            let rotation = (Vec4::from(pose.rotation) * STEPS_PER_QUATERNION).round().as_ivec4();
            objects.push(object(name, geometry));
            coordinates.push(delta_encode([pose.translation]).chain(rotation.to_array()).chain(joints).collect());
        }
        for strand in simulation.physics().strands() {
            let last = strand.points.len() - 1;
            let segments = last.clamp(1, STRAND_SEGMENTS);
            objects
                .push(object(&strand.entity, Geometry::Strand { radius: strand.radius, is_spring: strand.is_spring }));
            coordinates
                .push(delta_encode((0..=segments).map(|point| strand.points[point * last / segments].0)).collect());
        }

        let figures: Vec<_> = simulation.physics().topologies().collect();
        let cells = (SCENE_CELLS / figures.len().max(1)).clamp(BODY_CELLS[0], BODY_CELLS[1]);
        let (mut known, mut surfaces, mut bodies) = (std::mem::take(&mut self.proxies), Vec::new(), Vec::new());
        for (body, (name, origin, figure)) in figures.into_iter().enumerate().filter_map(|(at, it)| Some((at, it?))) {
            let proxy = known.remove(&name).filter(|proxy| proxy.matches(&figure));
            let proxy = proxy.unwrap_or_else(|| ProxyMesh::new(figure, cells).into());
            objects.push(object(&name, Geometry::Surface(proxy.triangles.clone())));
            self.proxies.insert(name, proxy.clone());
            surfaces.push((origin, proxy));
            bodies.push(body);
        }
        let fetch =
            simulation.physics().fetch(bodies.into_iter().zip(surfaces.iter().map(|(_, proxy)| &proxy.particles[..])));
        Some(PendingKeyframe { tick: world.tick, objects, coordinates, surfaces, fetch })
    }

    /// If the GPU has failed, the keyframe is dropped and the next tick reports the failure.
    pub(crate) fn finish(
        &mut self,
        PendingKeyframe { tick, objects, mut coordinates, surfaces, fetch }: PendingKeyframe,
    ) {
        let Ok(positions) = fetch.map(ParticleReadback::positions).transpose() else { return };
        let mut positions = positions.into_iter().flatten();
        for (origin, proxy) in surfaces {
            coordinates
                .push(delta_encode(positions.by_ref().take(proxy.particles.len()).map(|at| origin + at)).collect());
        }
        self.add(Keyframe { tick, objects: Some(objects.into()), coordinates: coordinates.into() });
        self.decimate(MAX_BYTES);
    }
}
