//! Lists what a frame shows, as pieces: each is one run of triangles with one material, in one place.

use super::attributes::{AttributeGroup, Attributes};
use super::instance::{Instance, flag};
use super::looks::{Look, Looks};
use super::meshes::{Buffers, Meshes};
use super::shapes::{Mesh, Shapes};
use super::surface_pipelines::Style;
use super::tubes::Tubes;
use super::{Bounds, Shot};
use glam::{Vec2, Vec3};
use halyard_geometry::mesh;
use halyard_physics::{Frame, LiveEntity};
use halyard_scene::{Material, Pose};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// The buffers that hold a piece's triangles, roughly from front to back so that little is shaded twice.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Tubes,
    Surfaces,
    /// One of the users' meshes of this frame.
    Imported(usize),
    Shape(Mesh),
}

impl Source {
    pub fn is_rigid(self) -> bool {
        matches!(self, Self::Imported(_) | Self::Shape(_))
    }
}

#[derive(Clone)]
pub struct Run {
    pub source: Source,
    pub indices: Range<u32>,
    pub base_vertex: i32,
    pub attributes: Option<AttributeGroup>,
}

impl Run {
    fn plain(source: Source, indices: Range<u32>) -> Self {
        Self { source, indices, base_vertex: 0, attributes: None }
    }
}

#[derive(Clone)]
pub struct Piece {
    pub style: Style,
    /// Of its middle from the eye, if it blends.
    pub distance: f32,
    /// In eye space, if it is rigid and has an end.
    pub bounds: Option<Bounds>,
    pub run: Run,
    pub look: Look,
}

pub struct Gathering<'a> {
    pub frame: &'a Frame,
    pub shot: &'a Shot,
    pub looks: Looks<'a>,
    pub attributes: &'a Attributes,
    pub pieces: Vec<Piece>,
    pub imported: Vec<Buffers>,
    /// In the world, of all that is shown and so may cast a shadow.
    pub casters: Vec<Bounds>,
    /// The entity of id `n` is at `n - 1`.
    pub entities: Vec<Arc<str>>,
}

impl<'a> Gathering<'a> {
    pub fn add_surfaces(&mut self) {
        for surface in self.frame.surfaces.iter().flat_map(|surfaces| &surfaces.list) {
            let Some(entity) = self.shown(&surface.entity) else { continue };
            let (base_vertex, attributes) = (surface.base_vertex, self.attributes.group(surface.figure.attributes()));
            for part in surface.parts(&self.frame.world.settings, &entity.spec) {
                let mut look = self.looks.of_part(&entity.spec, &part);
                look.instance.translation = self.shot.camera.to_eye(surface.origin);
                let [start, end] = [part.triangles.start, part.triangles.end].map(|at| surface.indices.start + 3 * at);
                let run =
                    Run { source: Source::Surfaces, indices: start..end, base_vertex, attributes: attributes.clone() };
                self.add(&surface.entity, entity, None, run, look);
            }
        }
    }

    pub fn add_strands(&mut self, tubes: &mut Tubes) {
        for strand in &self.frame.strands {
            let Some(entity) = self.shown(&strand.entity) else { continue };
            let mut look = self.looks.of(&entity.spec, self.material(entity), None);
            let is_laid = !strand.is_spring && !look.instance.has(flag::HAS_BASE_COLOR | flag::HAS_NORMAL);
            look.instance.flags |= flag::STRAND | flag::HIDES_BACK | flag::when(is_laid, flag::LAID);
            let run = Run::plain(Source::Tubes, tubes.add(strand));
            self.add(&strand.entity, entity, None, run, look);
            // A spring that is tied along a rope has no bounds but those of its strand.
            let points = strand.points.iter().filter(|(point, _)| point.is_finite());
            let points = points.map(|(point, _)| Bounds::around(*point, Vec3::splat(strand.radius)));
            self.casters.extend(points.reduce(Bounds::union));
        }
    }

    pub fn add_solids(&mut self, device: &wgpu::Device, shapes: &Shapes, meshes: &Meshes) {
        let (frame, shot, mut numbers) = (self.frame, self.shot, BTreeMap::new());
        let mut source_of = |mesh: &Arc<mesh::Mesh>, imported: &mut Vec<Buffers>| {
            *numbers.entry(Arc::as_ptr(mesh)).or_insert_with(|| {
                imported.push(meshes.buffers(device, mesh)?);
                Some(Source::Imported(imported.len() - 1))
            })
        };
        for (name, entity) in &frame.world.entities {
            let (spec, pose) = (&*entity.spec, entity.world_from_local);
            if shot.hidden.contains(name) {
                continue;
            }
            let bounds = Bounds::of(entity);
            self.casters.extend(Bounds::of_ends(&frame.world, entity).chain(bounds).reduce(Bounds::union));
            if !pose.is_finite() {
                continue;
            }
            if let Some(terrain) = &spec.terrain {
                let ground = terrain.ground();
                let Some(source) = source_of(&ground.mesh, &mut self.imported) else { continue };
                let mut look = self.looks.of(spec, self.material(entity), Some(&*ground.normal_map));
                look.instance = Instance { fade: terrain.fade, ..look.instance.placed(pose, &shot.camera) };
                let indices = 0..3 * ground.mesh.triangles.len() as u32;
                self.add(name, entity, bounds, Run::plain(source, indices), look);
            } else if let Some(mesh) = spec.rigid_mesh().map(|source| source.mesh()) {
                let Some(source) = source_of(mesh, &mut self.imported) else { continue };
                let attributes = self.attributes.group(&mesh.attributes);
                for part in frame.world.settings.drawn_parts(spec, mesh) {
                    let mut look = self.looks.of_part(spec, &part);
                    look.instance = look.instance.placed(pose, &shot.camera);
                    let indices = 3 * part.triangles.start..3 * part.triangles.end;
                    let run = Run { attributes: attributes.clone(), ..Run::plain(source, indices) };
                    self.add(name, entity, bounds, run, look);
                }
            } else if let Some(collider) = &spec.collider {
                let mut look = self.looks.of(spec, self.material(entity), None);
                look.instance.flags |= flag::when(shot.selection.contains(name), flag::SELECTED);
                let Some((mesh, instance)) = look.instance.shaped(&collider.shape, pose, &shot.camera) else {
                    continue;
                };
                let run = Run::plain(Source::Shape(mesh), shapes.range(mesh));
                self.add(name, entity, bounds, run, Look { instance, ..look });
            }
        }
    }

    /// The grid that stands in for a floor, if one is wanted and there is none.
    pub fn add_grid(&mut self, shapes: &Shapes) {
        let is_floor = |piece: &Piece| piece.look.instance.has(flag::GROUND | flag::HAS_RELIEF);
        if self.shot.grid && !self.pieces.iter().any(is_floor) {
            let run = Run::plain(Source::Shape(Mesh::Ground), shapes.range(Mesh::Ground));
            let instance =
                Instance { tiling: Vec2::ONE, ..Instance::default() }.ground(Pose::IDENTITY, &self.shot.camera);
            self.pieces.push(Piece {
                style: Style::Grid,
                distance: 0.0,
                bounds: None,
                run,
                look: Look { instance, group: 0 },
            });
        }
    }

    fn shown(&self, name: &Arc<str>) -> Option<&'a LiveEntity> {
        self.frame.world.entities.get(name).filter(|_| !self.shot.hidden.contains(name))
    }

    fn material(&self, entity: &'a LiveEntity) -> &'a Material {
        self.frame.world.settings.authored_material(&entity.spec)
    }

    /// `rigid_bounds` are in the world.
    fn add(&mut self, name: &Arc<str>, entity: &LiveEntity, rigid_bounds: Option<Bounds>, run: Run, mut look: Look) {
        if self.entities.last().is_none_or(|last| !Arc::ptr_eq(last, name)) {
            self.entities.push(name.clone());
        }
        let instance = &mut look.instance;
        instance.id = self.entities.len() as u32;
        instance.flags |= flag::when(self.shot.selection.contains(name), flag::SELECTED);
        instance.flags |= run.attributes.as_ref().map_or(0, |attributes| attributes.flags);
        let style = match instance {
            _ if instance.fade > 0.0 => Style::Fading,
            _ if instance.has(flag::BLENDED) => Style::Blended,
            _ if instance.has(flag::CUT_OUT) || !instance.has(flag::HIDES_BACK) => Style::Sheet,
            _ => Style::Solid,
        };
        let bounds = rigid_bounds.filter(|_| !look.instance.has(flag::GROUND));
        let bounds = bounds.map(|it| Bounds::around(self.shot.camera.to_eye(it.center()), 0.51 * (it.max - it.min)));
        let mut piece = Piece { style, distance: 0.0, bounds, run, look };
        if matches!(style, Style::Fading | Style::Blended) {
            let bounds = Bounds::with_ends(&self.frame.world, entity).filter(|_| !look.instance.has(flag::GROUND));
            piece.distance = bounds.map_or(f32::MAX, |bounds| self.shot.camera.to_eye(bounds.center()).length());
        }
        // Its far side is mostly its back faces, so those go first.
        if style == Style::Blended && !look.instance.has(flag::HIDES_BACK) {
            let mut far_side = piece.clone();
            far_side.look.instance.flags |= flag::HIDES_FRONT;
            piece.look.instance.flags |= flag::HIDES_BACK;
            self.pieces.push(far_side);
        }
        self.pieces.push(piece);
    }
}
