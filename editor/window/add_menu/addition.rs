//! An entity that is ready to be added, with its real size. A mesh or a prefab is read to measure it.

use super::free_spot::extent_of;
use super::loader::Loader;
use crate::window::placement::rounded;
use crate::window::posed_shape::{self, PosedShape};
use glam::{Vec3, vec3};
use halyard_runtime::Diagnostic;
use halyard_runtime::scene::{Collider, Entity, MeshSource, Pose, PrefabSpec, Scene, Shape, assets};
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

    /// A fixed collider. `path` is as the scene will store it.
    pub fn of_mesh(path: &str, loader: &mut Loader) -> Result<Self, Diagnostic> {
        let (mut source, mut unscaled) = (MeshSource::new(path), MeshSource::new(path));
        unscaled.load(assets::import(&source, &mut |name| loader.read(name))?);
        let mut warnings: Vec<_> = unscaled.warnings().iter().map(|warning| warning.clone().in_file(path)).collect();
        let size = (unscaled.bounds()[1] - unscaled.bounds()[0]).max_element();
        if let Some(scale) = guess_unit_scale(size) {
            source.scale = scale;
            let cause = format!("in metres this mesh would be {size} m long, so it has been given a scale of {scale}");
            let remedy = "if it really is that size, reset Scale in the inspector";
            warnings.push(Diagnostic::warning(cause, remedy).in_file(path));
        }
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

/// If `size` suggests units other than metres, returns the power of ten that brings it to between 0.3 and 3.
fn guess_unit_scale(size: f32) -> Option<f32> {
    let scales = [1e-5, 1e-4, 0.001, 0.01, 0.1, 10.0, 100.0, 1e3, 1e4];
    scales.into_iter().find(|scale| !(0.02..=30.0).contains(&size) && (0.3..3.0).contains(&(size * scale)))
}
