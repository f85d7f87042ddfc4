//! Interpolates the track's keyframes into frames. A file's contents are untrusted, so whatever cannot be drawn is
//! skipped.

use super::{Geometry, Track, TrackCharacter, TrackObject, characters, delta_decode};
use glam::{IVec4, Quat, Vec2, Vec3};
use halyard_geometry::mesh::{Mesh, MeshVertex};
use halyard_physics::{Frame, LiveEntity, Strand, World};
use halyard_scene as scene;
use halyard_scene::assets;
use halyard_scene::assets::AssetFiles;
use halyard_scene::{CharacterSpec, Collider, Entity, MeshSource, Pose, Scene, Settings, Shape};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Metres. It is less than a proxy mesh strays from the surface that it stands for.
const MAX_SHARED_GAP: f32 = 0.005;
/// The numbers of a rigid object's point and quaternion.
const POSE_NUMBERS: usize = 7;

/// One object between two keyframes.
struct Sample<'a> {
    object: &'a TrackObject,
    points: Vec<Vec3>,
    rotation: Quat,
    /// A character's pose in each keyframe.
    joints: [&'a [i32]; 2],
    fraction: f32,
}

impl Track {
    /// The state after `tick` ticks, interpolated between the keyframes on either side. Rigid meshes come from `files`.
    pub fn frame(&self, tick: u64, files: &AssetFiles) -> Frame {
        let (mut world, mut settings, mut strands) = (World { tick, ..World::default() }, Settings::default(), vec![]);
        for Sample { object, points, rotation, joints, fraction } in self.sample(tick) {
            let Some(&first) = points.first() else { continue };
            let mut spec = Entity { name: object.name.to_string(), ..Entity::default() };
            let middle = points.iter().map(|point| *point - first).sum::<Vec3>() / points.len() as f32 + first;
            let spec = match &object.geometry {
                Geometry::Solid(shape) => solid(spec, shape, files),
                Geometry::Terrain(terrain) => valid(Entity { terrain: Some(terrain.clone()), ..spec }),
                &Geometry::Camera(camera) => {
                    world.authored_cameras = world.authored_cameras.iter().chain([&object.name]).cloned().collect();
                    let body = world.entities.get(&object.name).map_or(spec, |live| Entity::clone(&live.spec));
                    valid(Entity { camera: Some(camera), ..body })
                }
                Geometry::Character(recorded) => character(&object.name, recorded, files).map(|character| {
                    let [start, end] = joints.map(|numbers| characters::decode(character.model(), numbers));
                    let pose = character.model().posed(&start.lerp(&end, fraction.into()));
                    world.poses.insert(object.name.clone(), pose.into());
                    let body = world.entities.get(&object.name).map_or(spec, |live| Entity::clone(&live.spec));
                    Entity { character: Some(character), ..body }.into()
                }),
                Geometry::Surface(triangles) => {
                    let positions = points.iter().map(|point| *point - middle).collect();
                    spec.mesh = surface(positions, triangles).map(MeshSource::holding);
                    Some(spec.into())
                }
                &Geometry::Strand { radius, is_spring } => {
                    let along = points.iter().scan((first, 0.0), |last, &point| {
                        *last = (point, last.1 + last.0.distance(point));
                        Some(*last)
                    });
                    let (entity, points, radius) = (object.name.clone(), along.collect(), radius.clamp(1e-5, 1e3));
                    strands.push(Strand { entity, is_spring, radius, points, frayed: [false; 2] });
                    Some(spec.into())
                }
            };
            let Some(spec) = spec else { continue };
            let mut material = object.material.clone();
            // Only solids and characters have UVs here.
            if !matches!(object.geometry, Geometry::Solid(_) | Geometry::Character(_)) {
                material.image_slots_mut().into_iter().for_each(|slot| *slot = None);
            }
            if let Geometry::Character(TrackCharacter { has_material: false, .. }) = object.geometry {
                settings.materials.remove(&spec.name);
            } else {
                settings.materials.insert(spec.name.clone(), material);
            }
            let world_from_local = Pose::from_parts(middle, rotation);
            world.entities.insert(object.name.clone(), LiveEntity { spec, world_from_local, readings: Vec::new() });
        }
        (world.settings, world.assets) = (settings.into(), files.clone().into());
        Frame { world: world.into(), surfaces: None, strands }
    }

    /// The cloths, soft bodies and ropes that are in the same place in both tracks, at this one's keyframes on either
    /// side of `tick`.
    pub fn shapes_shared_with(&self, other: &Self, tick: u64) -> BTreeSet<Arc<str>> {
        let shared_at = |tick: u64| -> BTreeSet<_> {
            let others: BTreeMap<_, _> =
                other.sample(tick).into_iter().map(|it| (&it.object.name, it.points)).collect();
            let is_shared = |Sample { object, points, .. }: &Sample| {
                matches!(object.geometry, Geometry::Surface(_) | Geometry::Strand { .. })
                    && others.get(&object.name).is_some_and(|others| {
                        others.len() == points.len()
                            && others.iter().zip(points).all(|(one, other)| one.distance(*other) < MAX_SHARED_GAP)
                    })
            };
            self.sample(tick).into_iter().filter(is_shared).map(|it| it.object.name.clone()).collect()
        };
        let next = self.keyframes.partition_point(|keyframe| keyframe.tick <= tick);
        let around = self.keyframes[next.saturating_sub(1)..].iter().take(2);
        let around = around.filter(|keyframe| other.end().is_some_and(|end| keyframe.tick <= end));
        around.map(|keyframe| shared_at(keyframe.tick)).reduce(|one, other| &one & &other).unwrap_or_default()
    }

    fn sample<'a>(&'a self, tick: u64) -> Vec<Sample<'a>> {
        let (earlier, later) =
            self.keyframes.split_at(self.keyframes.partition_point(|keyframe| keyframe.tick <= tick));
        let Some(from) = earlier.last() else { return Vec::new() };
        let to = later.first().unwrap_or(from);
        let fraction = (tick - from.tick) as f32 / (to.tick - from.tick).max(1) as f32;
        let fraction = fraction.min(1.0);
        let blended = |(index, (object, start)): (usize, (&'a TrackObject, &'a [i32]))| {
            let end = to.coordinates.get(index).filter(|_| to.objects().get(index) == Some(object));
            let is_rigid = !matches!(object.geometry, Geometry::Surface(_) | Geometry::Strand { .. });
            let split = |numbers: &'a [i32]| {
                numbers.split_at_checked(POSE_NUMBERS).filter(|_| is_rigid).unwrap_or((numbers, &[]))
            };
            let (start, end) = (split(start), end.map(|end| split(end)));
            let ((start, first_joints), (end, last_joints)) =
                (start, end.filter(|end| end.0.len() == start.0.len()).unwrap_or(start));
            let points = delta_decode(start).zip(delta_decode(end)).map(|(start, end)| start.lerp(end, fraction));
            let rotation = |numbers: &[i32]| {
                let parts = IVec4::from_array(*numbers.last_chunk().filter(|_| is_rigid)?);
                parts.as_vec4().try_normalize().map(Quat::from_vec4)
            };
            let rotation = rotation(start).zip(rotation(end)).map(|(start, end)| start.lerp(end, fraction));
            Sample {
                object,
                points: points.take(if is_rigid { 1 } else { usize::MAX }).collect(),
                rotation: rotation.unwrap_or_default(),
                joints: [first_joints, last_joints],
                fraction,
            }
        };
        from.objects().iter().zip(from.coordinates.iter().map(|values| &**values)).enumerate().map(blended).collect()
    }
}

fn solid(spec: Entity, shape: &Shape, files: &AssetFiles) -> Option<Arc<Entity>> {
    let Shape::Mesh(source) = shape else {
        let collider = Some(Collider { shape: shape.clone(), ..Collider::default() });
        return Some(Entity { collider, ..spec }.into());
    };
    let spec = valid(Entity { mesh: Some(source.clone()), ..spec })?;
    scene::load_entity(&spec, Settings::default().particle_budget, &mut assets::reader(files)).ok()
}

fn character(name: &str, recorded: &TrackCharacter, files: &AssetFiles) -> Option<CharacterSpec> {
    let mut spec = CharacterSpec::new(&recorded.path);
    spec.scale = recorded.scale;
    valid(Entity { name: name.into(), character: Some(spec.clone()), ..Entity::default() })?;
    let model = assets::import_model(&spec, &mut assets::reader(files)).ok()?;
    Some(spec.showing(model, recorded.hidden_meshes.clone()))
}

fn valid(spec: Entity) -> Option<Arc<Entity>> {
    let mut alone = Scene { entities: vec![spec.into()], ..Scene::default() };
    alone.validate().ok().and_then(|()| alone.entities.pop())
}

fn surface(positions: Vec<Vec3>, triangles: &[[u32; 3]]) -> Option<Mesh> {
    let mut normals = vec![Vec3::ZERO; positions.len()];
    for face in triangles {
        let [a, b, c] = face.map(|corner| positions.get(corner as usize).copied());
        let normal = (b? - a?).cross(c? - a?);
        face.iter().for_each(|&corner| normals[corner as usize] += normal);
    }
    let vertex = |(position, normal): (u32, Vec3)| {
        let normal = normal.normalize_or(Vec3::Y);
        MeshVertex { position, normal, tangent: normal.any_orthonormal_vector(), handedness: 1.0, uv: Vec2::ZERO }
    };
    let vertices = (0..).zip(normals).map(vertex).collect();
    (!triangles.is_empty()).then(|| Mesh { positions, vertices, triangles: triangles.into(), ..Mesh::default() })
}
