//! Collects the draw items of characters. All that share a model are posed together, into one vertex buffer.

pub mod skinning;
pub mod tables;

use super::draw_items::{DrawCollector, MeshRange, MeshSource};
use super::draw_list::Purpose;
use super::instance::flag;
use halyard_geometry::mesh::DrawnPart;
use halyard_gpu::Gpu;
use halyard_physics::World;
use halyard_scene::Entity;
use halyard_simulation::view::PosedCharacter;
use skinning::{Skin, SkinCache};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

/// Consecutive triangles of a character that one call can draw.
struct Run<'a> {
    /// What a pick reports.
    name: &'a Arc<str>,
    is_selected: bool,
    material_owner: &'a Entity,
    part: DrawnPart<'a>,
    indices: Range<u32>,
}

impl Run<'_> {
    fn leads_to(&self, next: &Self) -> bool {
        (self.indices.end, self.name, self.is_selected) == (next.indices.start, next.name, next.is_selected)
            && (self.part.material, self.part.samplers) == (next.part.material, next.part.samplers)
    }
}

impl<'a> DrawCollector<'a> {
    /// Returns the buffers of posed vertices, which must be held until the draws are submitted.
    pub fn add_characters(
        &mut self,
        (gpu, pipeline): (&Gpu, &wgpu::ComputePipeline),
        skins: &SkinCache,
        purpose: Purpose,
    ) -> Vec<Arc<wgpu::Buffer>> {
        let (mut by_model, mut buffers) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for character in PosedCharacter::all(&self.frame.world) {
            if !self.options.hidden.contains(character.name) && character.entity.world_from_local.is_finite() {
                by_model.entry(character.model().digest).or_default().push(character);
            }
        }
        for characters in by_model.values() {
            let model = characters[0].model();
            let Some(skin) = skins.skin(&gpu.device, model) else { continue };
            let attributes = self.attributes.group(&skin.attributes);
            for characters in characters.chunks(skin.capacity) {
                let poses: Vec<_> = characters.iter().map(|character| &**character.pose).collect();
                let vertices = buffers.push_mut(skin.pose((gpu, pipeline), model, &poses));
                self.imported.push([wgpu::Buffer::clone(vertices), skin.indices.clone()]);
                let source = MeshSource::Skinned(self.imported.len() - 1);
                for (index, &character) in characters.iter().enumerate() {
                    let base_vertex = (index * skin.vertex_count) as i32;
                    let whole = MeshRange { source, indices: 0..0, base_vertex, attributes: attributes.clone() };
                    self.add_character(character, &skin, &whole, purpose);
                }
            }
        }
        buffers
    }

    fn add_character(&mut self, character: PosedCharacter<'a>, skin: &Skin, whole: &MeshRange, purpose: Purpose) {
        let Some(bounds) = character.bounds() else { return };
        self.casters.push(bounds);
        for Run { name, is_selected, material_owner, part, indices } in self.runs(character, skin, purpose) {
            let mut material = self.materials.part_instance(material_owner, &part);
            material.instance = material.instance.with_pose(character.entity.world_from_local, &self.options.camera);
            material.instance.flags |= flag::when(is_selected, flag::SELECTED);
            self.add(name, character.entity, Some(bounds), MeshRange { indices, ..whole.clone() }, material);
        }
    }

    fn runs(&self, character: PosedCharacter<'a>, skin: &Skin, purpose: Purpose) -> Vec<Run<'a>> {
        let shown = character.meshes().filter(|mesh| !self.options.hidden.contains(mesh.part));
        let (shown, mut runs) = (BTreeMap::from_iter(shown.map(|mesh| (mesh.index, mesh))), Vec::<Run>::new());
        for segment in &skin.segments {
            let Some(mesh) = shown.get(&segment.mesh) else { continue };
            // A scene's material gives one part, which covers all of the mesh's own.
            let parts = self.frame.world.settings.drawn_parts(mesh.material_owner, &mesh.skinned.mesh);
            let Some(part) = parts.take(segment.part + 1).last() else { continue };
            let run = Run {
                name: if purpose == Purpose::Picking { mesh.part } else { character.name },
                is_selected: self.options.selection.contains(mesh.part),
                material_owner: mesh.material_owner,
                part,
                indices: segment.indices.clone(),
            };
            match runs.last_mut().filter(|last| last.leads_to(&run)) {
                Some(last) => last.indices.end = run.indices.end,
                None => runs.push(run),
            }
        }
        runs
    }
}

/// The invisible colliders that a selection shows: those that are in it, and all those of a character of which any
/// part is.
pub fn revealed_colliders<'a>(world: &'a World, selection: &BTreeSet<Arc<str>>) -> BTreeSet<&'a Arc<str>> {
    let characters = selection.iter().filter_map(|name| PosedCharacter::containing(world, name));
    let prefixes: BTreeSet<_> = characters.map(|character| format!("{}/", character.name)).collect();
    let parts = prefixes.iter().flat_map(|prefix| {
        let later = world.entities.range(Arc::<str>::from(prefix.as_str())..);
        later.take_while(move |(name, _)| name.starts_with(prefix))
    });
    let selected = selection.iter().filter_map(|name| world.entities.get_key_value(name));
    parts.chain(selected).filter(|(_, entity)| entity.spec.is_invisible()).map(|(name, _)| name).collect()
}
