//! What one frame shows, as plain triangles: all that the renderer draws of its entities.

use super::finish::Finish;
use glam::{Quat, Vec3, Vec3Swizzles, vec3};
use halyard_core::Diagnostic;
use halyard_geometry::mesh::{DrawnPart, Mesh, Samplers, VertexAttributes};
use halyard_gpu::Gpu;
use halyard_physics::{Frame, LiveEntity, Strand, Vertex, World};
use halyard_render::{Tubes, sized, vertices_of};
use halyard_scene::{Body, Entity, Pose, Shape};
use halyard_simulation::view::Bounds;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// Half the side of the smallest square that stands for a plane.
const LEAST_FLOOR: f32 = 10.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A cloth or a soft body.
    Surface,
    /// Every piece of a rope or a spring.
    Strand,
    Solid,
}

#[derive(Clone)]
pub struct Geometry {
    pub vertices: Vec<Vertex>,
    pub attributes: Arc<VertexAttributes>,
    pub indices: Vec<u32>,
}

impl Geometry {
    fn plain(vertices: Vec<Vertex>, indices: Vec<u32>) -> Self {
        Self { vertices, attributes: Arc::default(), indices }
    }
}

#[derive(Clone, PartialEq)]
pub struct Part {
    pub indices: Range<usize>,
    pub finish: Finish,
    pub samplers: Samplers,
}

impl Part {
    fn of(world: &World, entity: &Entity, DrawnPart { triangles, material, samplers }: DrawnPart) -> Self {
        let (indices, finish) =
            (3 * triangles.start as usize..3 * triangles.end as usize, Finish::of(world, entity, material));
        Self { indices, samplers: samplers.map(|sampler| sampler.repeating(finish.repeats)), finish }
    }

    fn whole(world: &World, entity: &Entity, geometry: &Geometry) -> Self {
        let (triangles, material) = (0..geometry.indices.len() as u32 / 3, world.settings.authored_material(entity));
        Self::of(world, entity, DrawnPart { triangles, material, samplers: Samplers::default() })
    }
}

pub struct Sighting {
    pub name: Arc<str>,
    pub kind: Kind,
    /// Whether it is a thing that moves, though it may be at rest.
    pub is_free: bool,
    pub world_from_local: Pose,
    pub geometry: Arc<Geometry>,
    pub parts: Vec<Part>,
}

/// What a solid's triangles were made from.
enum Source {
    Mesh(Arc<Mesh>),
    Shape(Shape),
}

/// Keeps solids' triangles from frame to frame, by entity.
#[derive(Default)]
pub struct Lookout(BTreeMap<Arc<str>, (Source, Arc<Geometry>)>);

impl Lookout {
    /// By name, and so in the same order whatever that of the scene's file.
    pub fn sightings(&mut self, gpu: &Gpu, frame: &Frame) -> Result<Vec<Sighting>, Diagnostic> {
        let (world, mut seen) = (&*frame.world, Vec::new());
        if let Some(surfaces) = &frame.surfaces {
            let (vertices, indices) = surfaces.read(gpu)?;
            for surface in &surfaces.list {
                let Some(LiveEntity { spec, .. }) = world.entities.get(&surface.entity) else { continue };
                let indices = indices[surface.indices.start as usize..surface.indices.end as usize].to_vec();
                let count = indices.iter().max().map_or(0, |last| *last as usize + 1);
                let vertices = vertices[surface.base_vertex as usize..][..count].to_vec();
                let attributes = surface.figure.attributes().clone();
                let parts = surface.parts(&world.settings, spec).into_iter().filter(|part| !part.triangles.is_empty());
                let parts = parts.map(|part| Part::of(world, spec, part)).collect();
                let geometry = Geometry { vertices, attributes, indices };
                seen.push(deforming(&surface.entity, Kind::Surface, surface.origin, geometry, parts));
            }
        }
        for pieces in frame.strands.chunk_by(|one, other| one.entity == other.entity) {
            let origin = pieces[0].points.first().map_or(Vec3::ZERO, |(point, _)| *point);
            let Some(LiveEntity { spec, .. }) = world.entities.get(&pieces[0].entity) else { continue };
            let geometry = tubes(pieces, origin);
            let parts = vec![Part::whole(world, spec, &geometry)];
            seen.push(deforming(&pieces[0].entity, Kind::Strand, origin, geometry, parts));
        }
        self.0.retain(|name, _| world.entities.contains_key(name));
        seen.extend(world.entities.iter().filter_map(|(name, entity)| self.solid(world, name, entity)));
        seen.retain(|sighting| !sighting.geometry.indices.is_empty());
        seen.sort_by(|one, other| (&one.name, one.kind).cmp(&(&other.name, other.kind)));
        Ok(seen)
    }

    fn solid(&mut self, world: &World, name: &Arc<str>, entity: &LiveEntity) -> Option<Sighting> {
        let (spec, world_from_local) = (&*entity.spec, entity.world_from_local);
        let source = match (&spec.terrain, spec.rigid_mesh()) {
            (Some(terrain), _) => Source::Mesh(terrain.ground().mesh.clone()),
            (None, Some(source)) => Source::Mesh(source.mesh().clone()),
            (None, None) => Source::Shape(spec.collider.as_ref()?.shape.clone()),
        };
        let geometry = match (self.0.get(name), &source) {
            (Some((Source::Mesh(old), kept)), Source::Mesh(mesh)) if Arc::ptr_eq(old, mesh) => kept.clone(),
            (Some((Source::Shape(old), kept)), Source::Shape(shape)) if old == shape => kept.clone(),
            (_, Source::Mesh(mesh)) => {
                let indices = mesh.triangles.as_flattened().to_vec();
                Geometry { vertices: vertices_of(mesh), attributes: mesh.attributes.clone(), indices }.into()
            }
            (_, Source::Shape(Shape::Plane)) => floor(world, world_from_local).into(),
            (_, Source::Shape(shape)) => {
                sized(shape).map(|(vertices, indices)| Geometry::plain(vertices, indices))?.into()
            }
        };
        let parts = match &source {
            Source::Mesh(mesh) if spec.terrain.is_none() => {
                let parts = world.settings.drawn_parts(spec, mesh).filter(|part| !part.triangles.is_empty());
                parts.map(|part| Part::of(world, spec, part)).collect()
            }
            _ => vec![Part::whole(world, spec, &geometry)],
        };
        self.0.insert(name.clone(), (source, geometry.clone()));
        let is_free = !matches!(spec.body, Body::Fixed);
        Some(Sighting { name: name.clone(), kind: Kind::Solid, is_free, world_from_local, geometry, parts })
    }
}

fn deforming(name: &Arc<str>, kind: Kind, origin: Vec3, geometry: Geometry, parts: Vec<Part>) -> Sighting {
    let world_from_local = Pose::from_parts(origin, Quat::IDENTITY);
    Sighting { name: name.clone(), kind, is_free: true, world_from_local, geometry: geometry.into(), parts }
}

fn tubes(pieces: &[Strand], origin: Vec3) -> Geometry {
    let mut tubes = Tubes::steady();
    for piece in pieces {
        let points = piece.points.iter().map(|&(point, along)| (point - origin, along)).collect();
        tubes.add(&Strand { points, entity: piece.entity.clone(), ..*piece });
    }
    Geometry::plain(tubes.vertices, tubes.indices)
}

/// A plane has no end, so a square of it is taken, under the rest of the scene and well past it.
fn floor(world: &World, world_from_local: Pose) -> Geometry {
    let things = world.entities.values().filter(|entity| !entity.spec.is_floor());
    let (middle, reach) = things.filter_map(Bounds::of).reduce(Bounds::union).map_or((Vec3::ZERO, 0.0), |bounds| {
        let middle = world_from_local.rotation.inverse() * (bounds.center() - world_from_local.translation);
        (middle.round(), bounds.min.distance(bounds.max).ceil())
    });
    let corner = |(x, z): (f32, f32)| {
        let position = middle.with_y(0.0) + vec3(x, 0.0, z) * reach.max(LEAST_FLOOR);
        // The picture repeats each metre.
        let [u, v] = position.xz().to_array();
        Vertex { position, u, normal: Vec3::Y, v, tangent: Vec3::X, handedness: 1.0 }
    };
    let vertices = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(corner).into();
    Geometry::plain(vertices, vec![0, 2, 1, 1, 2, 3])
}
