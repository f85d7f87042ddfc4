//! What is drawn of a character in a world: its pose, and its meshes with the parts that stand for them.

use super::Bounds;
use halyard_geometry::character::{Model, ModelPose, SkinnedMesh};
use halyard_physics::{LiveEntity, World};
use halyard_scene::{CharacterSpec, Entity};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct PosedCharacter<'a> {
    pub name: &'a Arc<str>,
    pub entity: &'a LiveEntity,
    pub spec: &'a CharacterSpec,
    pub pose: &'a Arc<ModelPose>,
    world: &'a World,
}

pub struct CharacterMesh<'a> {
    /// Among the model's meshes.
    pub index: usize,
    pub skinned: &'a SkinnedMesh,
    /// The name of its node's part, or of the character in a world that has no parts.
    pub part: &'a Arc<str>,
    /// Whose material it takes: its part's if the scene has one for that, and otherwise the character's.
    pub material_owner: &'a Entity,
}

impl<'a> PosedCharacter<'a> {
    pub fn named(world: &'a World, name: &str) -> Option<Self> {
        let ((name, pose), entity) = (world.poses.get_key_value(name)?, world.entities.get(name)?);
        let spec = entity.spec.character.as_ref()?;
        let model = spec.model();
        let fits = (pose.nodes.len(), pose.bones.len(), pose.weights.len())
            == (model.nodes.len(), model.bones.len(), model.rest.weights.len());
        fits.then_some(Self { name, entity, spec, pose, world })
    }

    pub fn all(world: &'a World) -> impl Iterator<Item = Self> {
        world.poses.keys().filter_map(|name| Self::named(world, name))
    }

    /// The character that an entity is, or is a part of.
    pub fn containing(world: &'a World, name: &str) -> Option<Self> {
        let owners = name.match_indices('/').map(|(end, _)| &name[..end]);
        owners.chain([name]).rev().find_map(|owner| Self::named(world, owner))
    }

    pub fn model(&self) -> &'a Arc<Model> {
        self.spec.model()
    }

    pub fn meshes(self) -> impl Iterator<Item = CharacterMesh<'a>> {
        self.spec.meshes().map(move |(index, skinned)| {
            let name = format!("{}/{}", self.name, self.model().nodes[skinned.node].name);
            let (part, live) = self.world.entities.get_key_value(name.as_str()).unwrap_or((self.name, self.entity));
            let has_material = self.world.settings.materials.contains_key(live.spec.material_name());
            let material_owner = if has_material { &live.spec } else { &self.entity.spec };
            CharacterMesh { index, skinned, part, material_owner }
        })
    }

    /// Of all its meshes, in the world.
    pub fn bounds(&self) -> Option<Bounds> {
        self.spec.meshes().filter_map(|(index, _)| self.mesh_bounds(index)).reduce(Bounds::union)
    }

    pub fn mesh_bounds(&self, mesh: usize) -> Option<Bounds> {
        let bounds = Bounds::posed(self.model().mesh_bounds(mesh, self.pose), self.entity.world_from_local);
        (bounds.max - bounds.min).is_finite().then_some(bounds)
    }
}
