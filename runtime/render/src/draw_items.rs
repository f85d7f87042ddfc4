//! Collects a frame's draw items. Each is one range of triangles, with one material and one transform.

use super::attributes::{AttributeCache, AttributeGroup};
use super::instance::{Instance, flag};
use super::materials::{MaterialBinder, MaterialInstance};
use super::meshes::{MeshBuffers, MeshCache};
use super::shapes::{Primitive, PrimitiveMeshes};
use super::surface_pipelines::DrawMode;
use super::tubes::Tubes;
use super::{Bounds, DrawOptions};
use glam::{Vec2, Vec3};
use halyard_geometry::mesh::Mesh;
use halyard_physics::{Frame, LiveEntity};
use halyard_scene::{Material, Pose};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// The buffers that hold an item's triangles. Draws are sorted in this order, roughly front to back, to reduce
/// overdraw.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum MeshSource {
    Tubes,
    Surfaces,
    /// An index into [`DrawCollector::imported`].
    Imported(usize),
    /// The same, for the posed vertices of characters.
    Skinned(usize),
    Shape(Primitive),
}

impl MeshSource {
    pub fn is_rigid(self) -> bool {
        matches!(self, Self::Imported(_) | Self::Shape(_))
    }
}

#[derive(Clone)]
pub struct MeshRange {
    pub source: MeshSource,
    pub indices: Range<u32>,
    pub base_vertex: i32,
    pub attributes: Option<AttributeGroup>,
}

impl MeshRange {
    fn without_attributes(source: MeshSource, indices: Range<u32>) -> Self {
        Self { source, indices, base_vertex: 0, attributes: None }
    }
}

#[derive(Clone)]
pub struct DrawItem {
    pub mode: DrawMode,
    /// From the eye to its centre, for sorting. It is 0 unless the item is blended.
    pub distance: f32,
    /// In eye space, for culling. `None` if the solver deforms it, or it is unbounded.
    pub bounds: Option<Bounds>,
    pub mesh_range: MeshRange,
    pub material: MaterialInstance,
}

pub struct DrawCollector<'a> {
    pub frame: &'a Frame,
    pub options: &'a DrawOptions,
    pub materials: MaterialBinder<'a>,
    pub attributes: &'a AttributeCache,
    pub items: Vec<DrawItem>,
    pub imported: Vec<MeshBuffers>,
    /// The world bounds of everything shown, all of which may cast shadows.
    pub casters: Vec<Bounds>,
    /// The entity of id `n` is at `n - 1`.
    pub entities: Vec<Arc<str>>,
}

impl<'a> DrawCollector<'a> {
    pub fn add_surfaces(&mut self) {
        for surface in self.frame.surfaces.iter().flat_map(|surfaces| &surfaces.list) {
            let Some(entity) = self.visible_entity(&surface.entity) else { continue };
            let (base_vertex, attributes) = (surface.base_vertex, self.attributes.group(surface.topology.attributes()));
            for part in surface.parts(&self.frame.world.settings, &entity.spec) {
                let mut material = self.materials.part_instance(&entity.spec, &part);
                material.instance.translation = self.options.camera.to_eye(surface.origin);
                let [start, end] = [part.triangles.start, part.triangles.end].map(|at| surface.indices.start + 3 * at);
                let mesh_range = MeshRange {
                    source: MeshSource::Surfaces,
                    indices: start..end,
                    base_vertex,
                    attributes: attributes.clone(),
                };
                self.add(&surface.entity, entity, None, mesh_range, material);
            }
        }
    }

    pub fn add_strands(&mut self, tubes: &mut Tubes) {
        for strand in &self.frame.strands {
            let Some(entity) = self.visible_entity(&strand.entity) else { continue };
            let mut material = self.materials.instance(&entity.spec, self.authored_material(entity), None);
            let is_laid = !strand.is_spring && !material.instance.has(flag::HAS_BASE_COLOR | flag::HAS_NORMAL);
            material.instance.flags |= flag::STRAND | flag::HIDES_BACK | flag::when(is_laid, flag::LAID);
            let mesh_range = MeshRange::without_attributes(MeshSource::Tubes, tubes.add(strand));
            self.add(&strand.entity, entity, None, mesh_range, material);
            // A spring attached along a rope has no bounds other than those of its strand.
            let points = strand.points.iter().filter(|(point, _)| point.is_finite());
            let points = points.map(|(point, _)| Bounds::around(*point, Vec3::splat(strand.radius)));
            self.casters.extend(points.reduce(Bounds::union));
        }
    }

    pub fn add_rigid(&mut self, device: &wgpu::Device, shapes: &PrimitiveMeshes, meshes: &MeshCache) {
        let (frame, options, mut sources) = (self.frame, self.options, BTreeMap::new());
        let mut source_of = |mesh: &Arc<Mesh>, imported: &mut Vec<MeshBuffers>| {
            *sources.entry(Arc::as_ptr(mesh)).or_insert_with(|| {
                imported.push(meshes.buffers(device, mesh)?);
                Some(MeshSource::Imported(imported.len() - 1))
            })
        };
        for (name, entity) in &frame.world.entities {
            let (spec, pose) = (&*entity.spec, entity.world_from_local);
            if options.hidden.contains(name) || spec.is_invisible() {
                continue;
            }
            let bounds = Bounds::of(entity);
            self.casters.extend(Bounds::of_ends(&frame.world, entity).chain(bounds).reduce(Bounds::union));
            if !pose.is_finite() {
                continue;
            }
            if let Some(terrain) = &spec.terrain {
                let ground = terrain.geometry();
                let Some(source) = source_of(&ground.mesh, &mut self.imported) else { continue };
                let mut material =
                    self.materials.instance(spec, self.authored_material(entity), Some(&*ground.normal_map));
                material.instance =
                    Instance { fade: terrain.fade, ..material.instance.with_pose(pose, &options.camera) };
                let indices = 0..3 * ground.mesh.triangles.len() as u32;
                self.add(name, entity, bounds, MeshRange::without_attributes(source, indices), material);
            } else if let Some(mesh) = spec.rigid_mesh().map(|source| source.mesh()) {
                let Some(source) = source_of(mesh, &mut self.imported) else { continue };
                let attributes = self.attributes.group(&mesh.attributes);
                for part in frame.world.settings.drawn_parts(spec, mesh) {
                    let mut material = self.materials.part_instance(spec, &part);
                    material.instance = material.instance.with_pose(pose, &options.camera);
                    let indices = 3 * part.triangles.start..3 * part.triangles.end;
                    let mesh_range =
                        MeshRange { attributes: attributes.clone(), ..MeshRange::without_attributes(source, indices) };
                    self.add(name, entity, bounds, mesh_range, material);
                }
            } else if let Some(collider) = &spec.collider {
                let mut material = self.materials.instance(spec, self.authored_material(entity), None);
                material.instance.flags |= flag::when(options.selection.contains(name), flag::SELECTED);
                let Some((primitive, instance)) = material.instance.with_shape(&collider.shape, pose, &options.camera)
                else {
                    continue;
                };
                let mesh_range = MeshRange::without_attributes(MeshSource::Shape(primitive), shapes.range(primitive));
                self.add(name, entity, bounds, mesh_range, MaterialInstance { instance, ..material });
            }
        }
    }

    /// Adds a reference grid, if the options ask for one and the scene has no floor or terrain.
    pub fn add_grid(&mut self, shapes: &PrimitiveMeshes) {
        let is_floor = |item: &DrawItem| item.material.instance.has(flag::GROUND | flag::HAS_RELIEF);
        if self.options.grid && !self.items.iter().any(is_floor) {
            let mesh_range =
                MeshRange::without_attributes(MeshSource::Shape(Primitive::Ground), shapes.range(Primitive::Ground));
            let instance = Instance { tiling: Vec2::ONE, ..Instance::default() }
                .with_ground_pose(Pose::IDENTITY, &self.options.camera);
            self.items.push(DrawItem {
                mode: DrawMode::Grid,
                distance: 0.0,
                bounds: None,
                mesh_range,
                material: MaterialInstance { instance, group: 0 },
            });
        }
    }

    fn visible_entity(&self, name: &Arc<str>) -> Option<&'a LiveEntity> {
        self.frame.world.entities.get(name).filter(|_| !self.options.hidden.contains(name))
    }

    fn authored_material(&self, entity: &'a LiveEntity) -> &'a Material {
        self.frame.world.settings.authored_material(&entity.spec)
    }

    /// `culling_bounds` are in world space.
    pub fn add(
        &mut self,
        name: &Arc<str>,
        entity: &LiveEntity,
        culling_bounds: Option<Bounds>,
        mesh_range: MeshRange,
        mut material: MaterialInstance,
    ) {
        if self.entities.last().is_none_or(|last| !Arc::ptr_eq(last, name)) {
            self.entities.push(name.clone());
        }
        let instance = &mut material.instance;
        instance.id = self.entities.len() as u32;
        instance.flags |= flag::when(self.options.selection.contains(name), flag::SELECTED);
        instance.flags |= mesh_range.attributes.as_ref().map_or(0, |attributes| attributes.flags);
        let mode = match instance {
            _ if instance.fade > 0.0 => DrawMode::Fading,
            _ if instance.has(flag::BLENDED) => DrawMode::Blended,
            _ if instance.has(flag::CUT_OUT) || !instance.has(flag::HIDES_BACK) => DrawMode::TwoSided,
            _ => DrawMode::Opaque,
        };
        let bounds = culling_bounds.filter(|_| !material.instance.has(flag::GROUND));
        let bounds = bounds.map(|it| Bounds::around(self.options.camera.to_eye(it.center()), 0.51 * (it.max - it.min)));
        let mut item = DrawItem { mode, distance: 0.0, bounds, mesh_range, material };
        if matches!(mode, DrawMode::Fading | DrawMode::Blended) {
            let bounds = Bounds::with_ends(&self.frame.world, entity).filter(|_| !material.instance.has(flag::GROUND));
            let camera = &self.options.camera;
            item.distance = bounds.map_or(f32::MAX, |bounds| match camera.to_eye(bounds.center()) {
                center if camera.is_orthographic => (center.dot(camera.forward()) + camera.setback()).max(0.0),
                center => center.length(),
            });
        }
        // Its far side is mostly back faces, so those are drawn first.
        if mode == DrawMode::Blended && !material.instance.has(flag::HIDES_BACK) {
            let mut far_side = item.clone();
            far_side.material.instance.flags |= flag::HIDES_FRONT;
            item.material.instance.flags |= flag::HIDES_BACK;
            self.items.push(far_side);
        }
        self.items.push(item);
    }
}
