//! An entity that is ready to be added, with its real size. A mesh, a character or a prefab is read to measure it.

use super::files::has_extension;
use super::free_spot::extent_of;
use super::loader::Loader;
use crate::window::placement::rounded;
use crate::window::posed_shape::{self, PosedShape};
use glam::{Vec3, vec3};
use halyard_runtime::Diagnostic;
use halyard_runtime::scene::{CharacterSpec, Collider, Entity, MeshSource, Pose, PrefabSpec, Scene, Shape, assets};
use halyard_runtime::simulation::view::Bounds;
use std::path::Path;

/// In metres: how far above the floor the hem of a prefab's cloth starts.
const HEM_CLEARANCE: f32 = 0.1;
/// A prefab with less than this fraction of its height below its origin was made to be set into the ground.
const MAX_FOOTING: f32 = 0.1;

#[derive(Clone)]
pub struct Addition {
    /// The start of its name.
    pub stem: String,
    /// Its position is relative to the spot on the floor where it is put.
    pub entity: Entity,
    /// Its bounds at rest, in its own space.
    pub extent: [Vec3; 2],
    /// Whether it is or has a cloth or a soft body.
    pub deforms: bool,
    /// For the console, once it is added.
    pub warnings: Vec<Diagnostic>,
}

impl Addition {
    /// For an entity that names no file.
    pub fn new(stem: &str, entity: Entity) -> Self {
        Self { stem: stem.into(), extent: extent_of(&entity), deforms: entity.deforms(), entity, warnings: Vec::new() }
    }

    /// A character if the file has clips or a skin, and otherwise a fixed collider.
    pub fn of_model(path: &str, loader: &mut Loader) -> Result<Self, Diagnostic> {
        let model = has_extension(path.as_ref(), CharacterSpec::EXTENSIONS)
            .then(|| assets::import_model(&CharacterSpec::new(path), &mut |name| loader.read(name)));
        match &model {
            Some(Ok(model)) if !model.clips.is_empty() || model.meshes.iter().any(|mesh| mesh.has_skin) => {
                Self::of_character(path, loader)
            }
            Some(Err(problem)) => Self::of_mesh(path, loader).map(|mut still| {
                let cause = format!("this is added as a still mesh, since it cannot be a character: {}", problem.cause);
                still.warnings.push(Diagnostic::warning(cause, problem.remedy.clone()).in_file(path));
                still
            }),
            _ => Self::of_mesh(path, loader),
        }
    }

    /// It plays its clip named "Idle", if it has one.
    pub fn of_character(path: &str, loader: &mut Loader) -> Result<Self, Diagnostic> {
        let mut character = CharacterSpec::new(path);
        let model = assets::import_model(&character, &mut |name| loader.read(name))?;
        let rest = model.posed(&model.rest);
        let points = model.meshes.iter().flat_map(|mesh| mesh.posed_positions(&model, &rest));
        let corners =
            points.map(|at| [at; 2]).reduce(|[min, max], [at, _]| [min.min(at), max.max(at)]).unwrap_or_default();
        let mut warnings: Vec<_> = model.warnings.iter().map(|warning| warning.clone().in_file(path)).collect();
        character.scale = unit_scale(path, corners, &mut warnings);
        character.clip =
            model.clips.iter().map(|clip| clip.name.clone()).find(|name| name.eq_ignore_ascii_case("idle"));
        let extent @ [min, max] = corners.map(|corner| corner * character.scale);
        // Its clips put its feet at its origin, unless that is plainly somewhere else.
        let height = if min.y.abs() < MAX_FOOTING * (max.y - min.y) { 0.0 } else { -min.y };
        let entity = Entity { position: Vec3::Y * height, character: Some(character), ..Entity::default() };
        Ok(Self { stem: stem_of(path), entity, extent, deforms: false, warnings })
    }

    /// A fixed collider. `path` is as the scene will store it.
    pub fn of_mesh(path: &str, loader: &mut Loader) -> Result<Self, Diagnostic> {
        let (mut source, mut unscaled) = (MeshSource::new(path), MeshSource::new(path));
        unscaled.load(assets::import(&source, &mut |name| loader.read(name))?);
        let mut warnings: Vec<_> = unscaled.warnings().iter().map(|warning| warning.clone().in_file(path)).collect();
        source.scale = unit_scale(path, unscaled.bounds(), &mut warnings);
        let extent @ [min, max] = unscaled.bounds().map(|corner| corner * source.scale);
        let position = -vec3(min.x.midpoint(max.x), min.y, min.z.midpoint(max.z));
        let collider = Some(Collider { shape: Shape::Mesh(source), ..Collider::default() });
        let entity = Entity { position, collider, ..Entity::default() };
        Ok(Self { stem: stem_of(path), entity, extent, deforms: false, warnings })
    }

    /// It stands on its lowest part, except that a cloth or a lamp that was made to hang in the air stays there.
    pub fn of_prefab(path: &str, loader: &mut Loader) -> Result<Self, Diagnostic> {
        let entity = Entity { prefab: Some(PrefabSpec::new(path)), ..Entity::default() };
        let scene = loader.load(&entity)?;
        let shapes = posed_shape::without_points(shapes_of(&scene));
        let Bounds { min, max } = posed_shape::bounds(&shapes);
        let has = |test: fn(&Entity) -> bool| scene.entities.iter().any(|part| test(part));
        let hangs = min.y > 0.0 && has(|it| it.cloth.is_some() || it.rope.is_some() || it.light.is_some());
        let is_soft_below = shapes.iter().any(|it| it.margin > 0.0 && -it.reach(Vec3::NEG_Y) <= min.y);
        let clearance = if is_soft_below && has(|it| it.cloth.is_some()) { HEM_CLEARANCE } else { 0.0 };
        let is_planted = !is_soft_below && (0.0..MAX_FOOTING * (max.y - min.y)).contains(&-min.y);
        let height = if hangs || is_planted || has(Entity::is_floor) { 0.0 } else { clearance - min.y };
        // Its author chose its origin, so it is centred only roughly, and stays on the grid.
        let position = vec3(-rounded(min.x.midpoint(max.x), 0.25), height, -rounded(min.z.midpoint(max.z), 0.25));
        let (entity, deforms) = (Entity { position, ..entity }, has(Entity::deforms));
        Ok(Self { stem: stem_of(path), entity, extent: [min, max], deforms, warnings: Vec::new() })
    }
}

fn stem_of(path: &str) -> String {
    Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into()
}

/// The shapes of a loaded instance's parts, without floors.
fn shapes_of(scene: &Scene) -> Vec<PosedShape> {
    let by_name = scene.by_name();
    let parts = scene.entities.iter().skip(1).filter(|part| !part.is_floor());
    let shapes = parts.filter_map(|part| {
        let ancestors = std::iter::successors(Some(part), |it| Some(by_name.get(it.parent.as_deref()?)?.1));
        let pose = ancestors.take(by_name.len()).fold(Pose::IDENTITY, |pose, it| it.parent_from_local() * pose);
        PosedShape::of(part, pose)
    });
    shapes.collect()
}

/// 1, or else the scale that a mesh with these corners seems to need, with a warning.
fn unit_scale(path: &str, [min, max]: [Vec3; 2], warnings: &mut Vec<Diagnostic>) -> f32 {
    let size = (max - min).max_element();
    let Some(scale) = guess_unit_scale(size) else { return 1.0 };
    let cause = format!("in metres this mesh would be {size} m long, so it has been given a scale of {scale}");
    warnings.push(Diagnostic::warning(cause, "if it really is that size, reset Scale in the inspector").in_file(path));
    scale
}

/// If `size` suggests units other than metres, returns the power of ten that brings it to between 0.3 and 3.
fn guess_unit_scale(size: f32) -> Option<f32> {
    let scales = [1e-5, 1e-4, 0.001, 0.01, 0.1, 10.0, 100.0, 1e3, 1e4];
    scales.into_iter().find(|scale| !(0.02..=30.0).contains(&size) && (0.3..3.0).contains(&(size * scale)))
}
