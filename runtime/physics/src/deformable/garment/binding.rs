//! Binds each particle of an intact garment to what carries it: a character's skin, or any other entity's frame.

use crate::deformable::solver::Rows;
use crate::deformable::solver::records::{SkinInfluence, SkinMorph, SkinParticle};
use crate::deformable::topology::Topology;
use glam::{DAffine3, Vec3, Vec4};
use halyard_geometry::character::{BoundPoint, Influence, ModelPose, RestSkin};
use halyard_scene::{CharacterSpec, Pose};

/// What a binding is made from, besides the topology. Equal sources give equal bindings.
#[derive(Clone, PartialEq)]
pub struct BindingSource {
    /// With no clip, so that playing another changes nothing here.
    pub character: Option<CharacterSpec>,
    /// The character's meshes that the garment is made of, if it is a part of it.
    pub own_meshes: Vec<usize>,
    pub wearer_from_body: Pose,
}

pub struct Binding {
    pub source: BindingSource,
    /// With no limits yet.
    pub particles: Vec<SkinParticle>,
    /// From the nearest skin to each particle, at rest. Zero if there is none.
    pub gaps: Vec<Vec3>,
    pub influences: Rows<SkinInfluence>,
    pub morphs: Rows<SkinMorph>,
    /// The model's bones that it uses, each with a transform that comes before it. With no skin, there are none.
    bones: Vec<(usize, DAffine3)>,
    /// The model's morph weights that it uses.
    weights: Vec<usize>,
}

impl Binding {
    pub fn new(source: BindingSource, topology: &Topology) -> Self {
        let positions: Vec<_> =
            topology.positions.iter().map(|&at| source.wearer_from_body.transform_point(at)).collect();
        let (body, own) = source.character.as_ref().map_or((None, None), |character| {
            let (model, has_skin) = (character.model(), character.meshes().any(|(_, mesh)| mesh.has_skin));
            let body = character.meshes().map(|(_, mesh)| mesh).filter(|mesh| mesh.has_skin || !has_skin);
            (RestSkin::new(model, body), RestSkin::new(model, source.own_meshes.iter().map(|&it| &model.meshes[it])))
        });
        let bind = |(&position, normal): (&Vec3, Vec3)| match (&own, &body) {
            (Some(own), _) => own.bind_own(position, normal),
            (None, Some(body)) => body.bind_near(position, normal),
            (None, None) => {
                BoundPoint { position, normal, influences: vec![Influence { bone: 0, weight: 1.0 }], morphs: vec![] }
            }
        };
        let gap = |&at: &Vec3| body.as_ref().map_or(Vec3::ZERO, |body| at - body.closest_point(at));
        let gaps: Vec<_> = positions.iter().map(gap).collect();
        let normals = outward_normals(topology, &positions, &gaps);
        let (mut bones, mut weights, mut influences, mut morphs) = (vec![], vec![], vec![], vec![]);
        let add_rows = |point: BoundPoint| {
            let (first_influence, first_morph) = (influences.len() as u32, morphs.len() as u32);
            let influence = |it: &Influence| SkinInfluence { bone: slot_of(&mut bones, it.bone), weight: it.weight };
            influences.extend(point.influences.iter().map(influence));
            let morph = |&(weight, shift): &(u32, Vec3)| SkinMorph { shift, weight: slot_of(&mut weights, weight) };
            morphs.extend(point.morphs.iter().map(morph));
            SkinParticle {
                position: point.position,
                normal: point.normal,
                first_influence,
                end_influence: influences.len() as u32,
                first_morph,
                end_morph: morphs.len() as u32,
                ..SkinParticle::default()
            }
        };
        let particles = positions.iter().zip(normals).map(bind).map(add_rows).collect();
        let bones = match (&own, &body) {
            (Some(_), _) => bones.into_iter().map(|bone| (bone, DAffine3::IDENTITY)).collect(),
            (None, Some(body)) => bones.into_iter().map(|bone| (bone, body.mesh_from_model(bone))).collect(),
            (None, None) => Vec::new(),
        };
        drop((body, own));
        Self { source, particles, gaps, influences: influences.into(), morphs: morphs.into(), bones, weights }
    }

    /// Whether bones move it, and not its wearer's frame alone.
    pub fn has_bones(&self) -> bool {
        !self.bones.is_empty()
    }

    /// Appends one pose as `sim/garment/skinning.wgsl` reads it: three rows for each bone, and then the morph weights.
    pub fn add_pose(&self, rows: &mut Vec<Vec4>, origin_from_wearer: DAffine3, pose: Option<&ModelPose>) {
        let mut add = |matrix: DAffine3| {
            rows.extend([0, 1, 2].map(|row| matrix.matrix3.row(row).extend(matrix.translation[row]).as_vec4()));
        };
        let Some(pose) = pose.filter(|_| self.has_bones()) else { return add(origin_from_wearer) };
        self.bones.iter().for_each(|&(bone, before)| add(origin_from_wearer * pose.bones[bone] * before));
        rows.extend(self.weights.iter().map(|&weight| Vec4::splat(pose.weights[weight] as f32)));
    }

    /// Where the morph weights start in a pose's rows.
    pub fn first_weight(&self) -> usize {
        3 * self.bones.len().max(1)
    }

    pub fn skinned_position(&self, particle: &SkinParticle, pose: &[Vec4]) -> Vec3 {
        let morphs = &self.morphs[particle.first_morph as usize..particle.end_morph as usize];
        let shifts = morphs.iter().map(|morph| morph.shift * pose[self.first_weight() + morph.weight as usize].x);
        let point = particle.position + shifts.sum::<Vec3>();
        let moved = |influence: &SkinInfluence| {
            let row = |row: usize| pose[3 * influence.bone as usize + row];
            Vec3::from([0, 1, 2].map(|axis| row(axis).truncate().dot(point) + row(axis).w)) * influence.weight
        };
        self.influences[particle.first_influence as usize..particle.end_influence as usize].iter().map(moved).sum()
    }
}

/// An item's place in a short list, to which it is added if it is new.
fn slot_of(list: &mut Vec<usize>, item: u32) -> u32 {
    let slot = list.iter().position(|&known| known == item as usize).unwrap_or_else(|| {
        list.push(item as usize);
        list.len() - 1
    });
    slot as u32
}

/// The surface's normals, turned piece by piece so that most of it faces away from the body.
fn outward_normals(topology: &Topology, positions: &[Vec3], gaps: &[Vec3]) -> Vec<Vec3> {
    let mut normals = vec![Vec3::ZERO; positions.len()];
    for face in topology.surface_triangles() {
        let [a, b, c] = face.map(|corner| positions[corner as usize]);
        face.iter().for_each(|&corner| normals[corner as usize] += (b - a).cross(c - a));
    }
    let mut facing = vec![0.0; topology.pieces.count() as usize];
    for (particle, (normal, gap)) in normals.iter().zip(gaps).enumerate() {
        facing[topology.pieces.of(particle) as usize] += normal.dot(*gap);
    }
    let turned = |(particle, normal): (usize, Vec3)| {
        normal.normalize_or(Vec3::Z) * if facing[topology.pieces.of(particle) as usize] < 0.0 { -1.0 } else { 1.0 }
    };
    normals.into_iter().enumerate().map(turned).collect()
}
