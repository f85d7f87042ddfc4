//! Takes a sketch. It is begun before a tick and finished after it, so the tick's own wait for the GPU serves both.

use super::{Actor, Cage, Form, MOST_BYTES, STEPS_PER_QUATERNION, Sketch, Track, packed};
use crate::Simulation;
use glam::{Vec3, Vec4};
use halyard_physics::Fetch;
use halyard_scene::Shape;
use std::sync::Arc;

/// Of a cage: for the whole scene, and the fewest and the most for one body.
const SCENE_CELLS: usize = 600;
const BODY_CELLS: [usize; 2] = [6, 110];
const STRAND_SEGMENTS: usize = 24;

pub struct Sketching {
    tick: u64,
    cast: Vec<Actor>,
    /// Of all but the surfaces, which come last in the cast.
    places: Vec<Box<[i32]>>,
    surfaces: Vec<(Vec3, Arc<Cage>)>,
    fetch: Option<Fetch>,
}

impl Track {
    /// `None` in the ticks between sketches.
    pub(crate) fn begin(&mut self, simulation: &Simulation) -> Option<Sketching> {
        let world = Some(simulation.world()).filter(|world| world.tick.is_multiple_of(self.ticks_apart()))?;
        let actor = |name: &Arc<str>, form| {
            let material = world.entities.get(name).map(|entity| world.settings.material_of(&entity.spec));
            Actor { name: name.clone(), material: material.unwrap_or_default(), form }
        };
        let (mut cast, mut places) = (Vec::new(), Vec::new());
        let solids = world.entities.iter().filter_map(|(name, entity)| {
            let mesh = entity.spec.rigid_mesh().map(|source| Shape::Mesh(source.options()));
            let shape = mesh.or_else(|| Some(entity.spec.collider.as_ref()?.shape.clone()));
            Some((name, entity.spec.terrain.clone().map(Form::Terrain).or(shape.map(Form::Solid))?))
        });
        let cameras = world.cameras().filter_map(|name| Some((name, Form::Camera(world.entities[name].spec.camera?))));
        for (name, form) in solids.chain(cameras) {
            let Some(pose) = Some(world.entities[name].world_from_local).filter(|pose| pose.is_finite()) else {
                continue;
            };
            let rotation = (Vec4::from(pose.rotation) * STEPS_PER_QUATERNION).round().as_ivec4();
            cast.push(actor(name, form));
            places.push(packed([pose.translation]).chain(rotation.to_array()).collect());
        }
        for strand in simulation.physics().strands() {
            let last = strand.points.len() - 1;
            let segments = last.clamp(1, STRAND_SEGMENTS);
            cast.push(actor(&strand.entity, Form::Strand { radius: strand.radius, is_spring: strand.is_spring }));
            places.push(packed((0..=segments).map(|point| strand.points[point * last / segments].0)).collect());
        }

        let figures: Vec<_> = simulation.physics().figures().collect();
        let cells = (SCENE_CELLS / figures.len().max(1)).clamp(BODY_CELLS[0], BODY_CELLS[1]);
        let (mut known, mut surfaces, mut bodies) = (std::mem::take(&mut self.cages), Vec::new(), Vec::new());
        for (body, (name, origin, figure)) in figures.into_iter().enumerate().filter_map(|(at, it)| Some((at, it?))) {
            let cage = known.remove(&name).filter(|cage| cage.fits(&figure));
            let cage = cage.unwrap_or_else(|| Cage::new(figure, cells).into());
            cast.push(actor(&name, Form::Surface(cage.triangles.clone())));
            self.cages.insert(name, cage.clone());
            surfaces.push((origin, cage));
            bodies.push(body);
        }
        let fetch =
            simulation.physics().fetch(bodies.into_iter().zip(surfaces.iter().map(|(_, cage)| &cage.particles[..])));
        Some(Sketching { tick: world.tick, cast, places, surfaces, fetch })
    }

    /// If the GPU has failed there is no sketch, and the next tick tells why.
    pub(crate) fn finish(&mut self, Sketching { tick, cast, mut places, surfaces, fetch }: Sketching) {
        let Ok(positions) = fetch.map(Fetch::positions).transpose() else { return };
        let mut positions = positions.into_iter().flatten();
        for (origin, cage) in surfaces {
            places.push(packed(positions.by_ref().take(cage.particles.len()).map(|at| origin + at)).collect());
        }
        self.add(Sketch { tick, cast: Some(cast.into()), places: places.into() });
        self.thin(MOST_BYTES);
    }
}
