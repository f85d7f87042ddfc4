//! Samples the meshes of characters: in their bind spaces with the joints' transforms, or else as posed vertices.

use super::sampling::{Geometry, MeshKind, MeshSample, Part};
use glam::{Quat, Vec3};
use halyard_geometry::character::{Model, ModelPose, SkinnedMesh, Transform};
use halyard_physics::World;
use halyard_render::{mesh_vertices, posed_vertices};
use halyard_simulation::view::PosedCharacter;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A character's pose in one frame, as glTF stores it.
pub struct JointKeys {
    /// By node: its translation, rotation and scale under its parent.
    pub transforms: Vec<(Vec3, Quat, Vec3)>,
    pub weights: Vec<f32>,
}

impl JointKeys {
    fn of(pose: &ModelPose) -> Self {
        let key = |it: &Transform| (it.translation.as_vec3(), it.rotation.as_quat().normalize(), it.scale.as_vec3());
        let weights = pose.weights.iter().map(|&weight| weight as f32).collect();
        Self { transforms: pose.transforms.iter().map(key).collect(), weights }
    }
}

/// What moves a mesh that is exported in its bind space.
pub struct Binding {
    pub character: Arc<str>,
    pub model: Arc<Model>,
    /// Among the model's.
    pub mesh: usize,
    /// One for each frame.
    pub poses: Vec<Arc<JointKeys>>,
}

#[derive(Default)]
pub struct CharacterSampler {
    /// Whether the format has skins.
    pub keeps_skins: bool,
    /// By the model's digest and the mesh's index.
    bound: BTreeMap<(u64, usize), Arc<Geometry>>,
}

impl CharacterSampler {
    pub fn sample(&mut self, world: &World, samples: &mut Vec<MeshSample>) {
        for character in PosedCharacter::all(world) {
            let (model, keys) = (character.model(), self.keeps_skins.then(|| Arc::new(JointKeys::of(character.pose))));
            for drawn in character.meshes() {
                let (skinned, owner) = (drawn.skinned, drawn.material_owner);
                let geometry = if self.keeps_skins {
                    let bound = self.bound.entry((model.digest, drawn.index));
                    bound.or_insert_with(|| bound_geometry(model, skinned).into()).clone()
                } else {
                    let vertices = posed_vertices(model, skinned, character.pose);
                    let indices = skinned.mesh.triangles.as_flattened().to_vec();
                    Geometry { vertices, attributes: skinned.mesh.attributes.clone(), indices }.into()
                };
                let parts = world.settings.drawn_parts(owner, &skinned.mesh).filter(|part| !part.triangles.is_empty());
                samples.push(MeshSample {
                    name: format!("{}/{}", character.name, model.nodes[skinned.node].name).into(),
                    kind: MeshKind::Character,
                    is_movable: true,
                    world_from_local: character.entity.world_from_local,
                    geometry,
                    parts: parts.map(|part| Part::of(world, owner, part)).collect(),
                    binding: keys.clone().map(|keys| Binding {
                        character: character.name.clone(),
                        model: model.clone(),
                        mesh: drawn.index,
                        poses: vec![keys],
                    }),
                });
            }
        }
    }
}

/// The import reversed the winding under a mirroring node, and so will whoever reads the export.
fn bound_geometry(model: &Model, skinned: &SkinnedMesh) -> Geometry {
    let volumes = model.lineage(skinned.node).map(|node| model.rest.transforms[node].scale.element_product());
    let is_mirrored = volumes.product::<f64>() < 0.0;
    let wound = |&[a, b, c]: &[u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] };
    let indices = skinned.mesh.triangles.iter().flat_map(wound).collect();
    Geometry { vertices: mesh_vertices(&skinned.mesh), attributes: skinned.mesh.attributes.clone(), indices }
}
