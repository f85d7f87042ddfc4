//! Imports the triangles of a glTF scene, or of one node and its descendants, in the pose that the file stores.

mod accessors;
mod character;
mod clips;
mod container;
mod draco;
mod materials;
mod meshopt;
mod nodes;
mod primitive;
mod schema;
mod skinning;
mod textures;

pub use character::parse as parse_character;
pub use textures::embedded_image;

use super::{ImportLog, Read, check_node_name, check_size, damaged, pluralize};
use crate::MeshSource;
use crate::mesh::attributes::CornerAttributes;
use crate::mesh::surface::{Corner, Surface};
use accessors::AccessorReader;
use container::Buffers;
use glam::{DMat4, DVec2, DVec3, DVec4, Vec2, Vec4};
use halyard_core::Diagnostic;
use nodes::{Hierarchy, Instance};
use primitive::{Mode, PrimitiveReader};
use schema::{Document, Integer, Primitive, item};
use skinning::{PosedVertex, Transform};
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use textures::UvMapping;

const USED_EXTENSIONS: [&str; 5] = [
    "KHR_mesh_quantization",
    "KHR_draco_mesh_compression",
    "KHR_meshopt_compression",
    "EXT_meshopt_compression",
    "KHR_texture_transform",
];

pub fn parse(bytes: &[u8], source: &MeshSource, read: &mut Read, log: &mut ImportLog) -> Result<Surface, Diagnostic> {
    let (document, binary_chunk) = container::open(bytes)?;
    if source.node.as_ref().is_some_and(|node| !nodes::unique_names(&document).contains(node)) {
        check_node_name(source, document.nodes.iter().filter_map(|node| node.name.as_deref()))?;
    }
    let hierarchy = Hierarchy::of(&document, source.node.as_deref())?;
    check_total_size(&document, &hierarchy)?;
    // With `node` set, the rest of the file is left out on purpose.
    let clips = document.animations.as_ref().map_or(0, Vec::len);
    log.unused.extend((clips > 0 && source.node.is_none()).then(|| pluralize(clips, "animation")));
    note_unused(&document, &hierarchy, source.node.is_none(), log);
    let accessors = AccessorReader::new(Buffers::new(&document, binary_chunk, &source.path, read));
    let mut builder = Builder::new(accessors, &hierarchy, &source.path, log);
    for instance in &hierarchy.instances {
        let mesh = &document.meshes[instance.mesh.index()];
        let morph_weights = instance.weights.or(mesh.weights.as_deref()).unwrap_or_default();
        mesh.primitives.iter().try_for_each(|primitive| builder.add(instance, primitive, morph_weights))?;
    }
    Ok(builder.surface)
}

/// Nodes can instance a mesh many times, so the total is checked before any geometry is read.
fn check_total_size(document: &Document, hierarchy: &Hierarchy) -> Result<(), Diagnostic> {
    let mut triangles: u64 = 0;
    for instance in &hierarchy.instances {
        for primitive in &item(&document.meshes, instance.mesh, "mesh")?.primitives {
            triangles = triangles.saturating_add(primitive.size(document)?);
            check_size(triangles)?;
        }
    }
    Ok(())
}

fn note_unused(document: &Document, hierarchy: &Hierarchy, is_whole_file: bool, log: &mut ImportLog) {
    log.unused
        .extend(document.cameras.iter().filter(|list| !list.is_empty()).map(|list| pluralize(list.len(), "camera")));
    if is_whole_file {
        let taken: BTreeSet<_> = hierarchy.instances.iter().map(|instance| instance.mesh).collect();
        let others = (0..document.meshes.len() as u64).filter(|&mesh| !taken.contains(&Integer(mesh)));
        log.unused.extend(others.map(|mesh| format!("mesh {mesh} (not in the default scene)")));
        if document.scenes.len() > 1 {
            log.unused.insert(pluralize(document.scenes.len() - 1, "other scene"));
        }
    }
    let is_used = |name: &str| USED_EXTENSIONS.contains(&name) || materials::reads_extension(name);
    let extensions = document.extensions_used.iter().chain(&document.extensions_required);
    log.unused.extend(extensions.filter(|name| !is_used(name)).map(|name| format!("`{name}`")));
}

struct Builder<'a, 'r> {
    accessors: AccessorReader<'a, 'r>,
    hierarchy: &'a Hierarchy<'a>,
    path: &'a str,
    log: &'a mut ImportLog,
    surface: Surface,
    /// By material, for each of its texture slots.
    mappings: BTreeMap<Integer, [UvMapping; 5]>,
    /// Each skin's joint matrices.
    skins: BTreeMap<Integer, Rc<[DMat4]>>,
}

impl<'a, 'r> Builder<'a, 'r> {
    fn new(
        accessors: AccessorReader<'a, 'r>,
        hierarchy: &'a Hierarchy<'a>,
        path: &'a str,
        log: &'a mut ImportLog,
    ) -> Self {
        let (surface, mappings, skins) = Default::default();
        Self { accessors, hierarchy, path, log, surface, mappings, skins }
    }

    /// Adds a primitive in the pose that the file stores.
    fn add(&mut self, instance: &Instance, primitive: &'a Primitive, weights: &'a [f64]) -> Result<(), Diagnostic> {
        let targets = primitive.targets.as_ref().map_or(0, Vec::len);
        if (0..targets).any(|target| weights.get(target).is_none_or(|weight| *weight == 0.0)) {
            self.log.unused.insert("morph targets whose weight is 0".into());
        }
        let skin = instance.skin.filter(|_| primitive.attributes.contains_key("JOINTS_0"));
        if let Some(skin) = skin
            && let Entry::Vacant(entry) = self.skins.entry(skin)
        {
            entry.insert(skinning::joint_matrices(&mut self.accessors, skin, &self.hierarchy.scene_from_node)?.into());
        }
        let joints = skin.map(|skin| self.skins[&skin].clone());
        self.add_primitive(primitive, weights, |reader, vertices, log| {
            let Some(joints) = joints else {
                Transform::new(instance.scene_from_mesh).apply_to_all(vertices);
                return Ok(());
            };
            if skinning::skin(vertices, &joints, reader)? > 0 {
                let cause = "some skinned vertices have no weights, and stay where they are stored";
                log.warn(Diagnostic::warning(cause, "give every vertex a joint, and export the mesh again"));
            }
            Ok(())
        })
    }

    /// `pose` may move the vertices from where they are stored.
    fn add_primitive(
        &mut self,
        primitive: &'a Primitive,
        weights: &'a [f64],
        pose: impl FnOnce(&mut PrimitiveReader, &mut [PosedVertex], &mut ImportLog) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        if primitive.mode()? == Mode::PointsOrLines {
            self.log.unused.insert("points and lines".into());
            return Ok(());
        }
        let mappings = self.material(primitive.material);
        let Some(mut reader) = PrimitiveReader::new(&mut self.accessors, primitive, weights)? else {
            self.log.unused.insert("a primitive without positions".into());
            return Ok(());
        };

        let (positions, normals) = (reader.attribute("POSITION")?.unwrap_or_default(), reader.attribute("NORMAL")?);
        let stored = |(index, position): (usize, [f64; 3])| PosedVertex {
            position: position.into(),
            normal: normals.as_ref().map_or(DVec3::ZERO, |normals| normals[index].into()),
            orientation: 1.0,
        };
        let mut vertices: Vec<_> = positions.into_iter().enumerate().map(stored).collect();
        pose(&mut reader, &mut vertices, self.log)?;
        let surface = &mut self.surface;
        let first = surface.positions.len();
        surface.positions.extend(vertices.iter().map(|vertex| vertex.position.as_vec3()));
        if !surface.positions[first..].iter().all(|position| position.is_finite()) {
            return Err(damaged("a vertex, or the transform of its node, is not a finite number"));
        }

        let (uvs, slot_uvs) = texture_coordinates(&mut reader, mappings, self.log)?;
        let (colors, first_attributes) = (reader.colors()?, surface.attributes.len());
        let has_attributes = colors.is_some() || slot_uvs.is_some();
        if has_attributes {
            surface.attributes.extend((0..vertices.len()).map(|index| CornerAttributes {
                color: colors.as_ref().map_or(Vec4::ONE, |colors| DVec4::from(colors[index]).as_vec4()),
                slot_uvs: slot_uvs.as_ref().map(|uvs| uvs[index]),
            }));
        }
        let material = primitive.material.map(|index| index.0 as u32);
        let material = material.or_else(|| colors.is_some().then(|| surface.vertex_color_material()));
        let corner = |index: usize| Corner {
            position: (first + index) as u32,
            normal: normals.is_some().then(|| vertices[index].normal.as_vec3()),
            uv: uvs.as_ref().map(|uvs| uvs[index]),
            attributes: has_attributes.then_some((first_attributes + index) as u32),
            material,
        };
        let wound = |[a, b, c]: [usize; 3]| if vertices[a].orientation < 0.0 { [a, c, b] } else { [a, b, c] };
        surface.faces.extend(reader.triangles()?.into_iter().map(|triangle| wound(triangle).map(corner)));
        self.log.unused.extend(reader.unread_attributes().map(|name| format!("the attribute `{name}`")));
        Ok(())
    }

    /// Reads a material when it is first used.
    fn material(&mut self, index: Option<Integer>) -> [UvMapping; 5] {
        let Some(index) = index else { return Default::default() };
        if let Entry::Vacant(entry) = self.mappings.entry(index) {
            match materials::read(self.accessors.buffers.document, index, self.path, self.log) {
                Some((material, mappings)) => {
                    self.surface.materials.insert(index.0 as u32, material);
                    entry.insert(mappings);
                }
                None => {
                    let cause = format!("material {index} is used, but the file has none of that number");
                    self.log.warn(Diagnostic::warning(cause, "export the mesh again with its materials"));
                }
            }
        }
        self.mappings.get(&index).copied().unwrap_or_default()
    }
}

/// The base colour UVs, and those of the other four slots if any of them differs.
type TextureCoordinates = (Option<Vec<Vec2>>, Option<Vec<[Vec2; 4]>>);

/// Texture transforms are applied here, so that the UVs stay right under any material and in any export.
fn texture_coordinates(
    reader: &mut PrimitiveReader,
    mappings: [UvMapping; 5],
    log: &mut ImportLog,
) -> Result<TextureCoordinates, Diagnostic> {
    let mut mapped = |mapping: UvMapping| {
        let mut uvs = reader.attribute::<2>(&format!("TEXCOORD_{}", mapping.set))?;
        if uvs.is_none() && mapping.is_textured {
            let cause = format!("a texture needs `TEXCOORD_{}`, which its primitive does not have", mapping.set);
            log.warn(Diagnostic::warning(cause, "it is drawn with other UVs; export the mesh again with its UVs"));
            uvs = reader.attribute("TEXCOORD_0")?;
        }
        let transformed = |uv: [f64; 2]| mapping.apply(DVec2::from(uv)).as_vec2();
        Ok::<Option<Vec<_>>, Diagnostic>(uvs.map(|uvs| uvs.into_iter().map(transformed).collect()))
    };
    let [base_color, others @ ..] = mappings;
    let (uvs, mut slot_uvs) = (mapped(base_color)?, None);
    for (slot, mapping) in others.into_iter().enumerate().filter(|(_, mapping)| *mapping != base_color) {
        let Some(own) = mapped(mapping)? else { continue };
        let shared = || uvs.as_ref().unwrap_or(&own).iter().map(|&uv| [uv; 4]).collect::<Vec<_>>();
        slot_uvs.get_or_insert_with(shared).iter_mut().zip(&own).for_each(|(slots, uv)| slots[slot] = *uv);
    }
    Ok((uvs, slot_uvs))
}
