//! Transforms a primitive's vertices into scene space, by its node's matrix or by linear blend skinning.
//!
//! The arithmetic is in `f64`, for which glam uses no SIMD, so it rounds the same on every processor.

use super::accessors::AccessorReader;
use super::primitive::PrimitiveReader;
use super::schema::{Integer, item};
use crate::mesh::import::damaged;
use glam::{DMat3, DMat4, DVec3};
use halyard_core::Diagnostic;

/// `JOINTS_n` holds at most 16 bits.
const MAX_JOINTS: u64 = 1 << 16;

#[derive(Clone, Copy, Default)]
pub struct PosedVertex {
    pub position: DVec3,
    /// Not normalized.
    pub normal: DVec3,
    /// Negative where the mesh is mirrored, so that its triangles must be wound the other way.
    pub orientation: f64,
}

pub struct Transform {
    points: DMat4,
    normals: DMat3,
    orientation: f64,
}

impl Transform {
    pub fn new(points: DMat4) -> Self {
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = DMat3::from_mat4(points);
        let orientation = if x.cross(y).dot(z) < 0.0 { -1.0 } else { 1.0 };
        // The cofactor matrix transforms normals as the inverse transpose does, and exists even for a singular matrix.
        Self { points, normals: DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * orientation, orientation }
    }

    fn apply(&self, vertex: &PosedVertex) -> PosedVertex {
        let position = (self.points * vertex.position.extend(1.0)).truncate();
        PosedVertex { position, normal: self.normals * vertex.normal, orientation: self.orientation }
    }

    pub fn apply_to_all(&self, vertices: &mut [PosedVertex]) {
        vertices.iter_mut().for_each(|vertex| *vertex = self.apply(vertex));
    }
}

/// For each joint of a skin, its node's transform times its inverse bind matrix.
pub fn joint_matrices(
    accessors: &mut AccessorReader,
    skin: Integer,
    scene_from_node: &[DMat4],
) -> Result<Vec<DMat4>, Diagnostic> {
    let document = accessors.buffers.document;
    let described = item(&document.skins, skin, "skin")?;
    let joints = described.joints.iter().map(|&node| item(scene_from_node, node, "node").copied());
    let mut matrices = joints.collect::<Result<Vec<_>, _>>()?;
    if let Some(index) = described.inverse_bind_matrices {
        let (count, joints) = (document.accessor(index)?.count.0, matrices.len() as u64);
        if !(joints..=MAX_JOINTS).contains(&count) {
            return Err(damaged(format!("skin {skin} has {joints} joints and {count} inverse bind matrices")));
        }
        for (matrix, joint_from_mesh) in matrices.iter_mut().zip(accessors.read::<16>(index)?) {
            *matrix *= DMat4::from_cols_array(&joint_from_mesh);
        }
    }
    Ok(matrices)
}

/// Visits the vertex, the joint and the weight of each influence, in every set of `JOINTS_n` and `WEIGHTS_n`.
pub fn for_each_weight(
    reader: &mut PrimitiveReader,
    joints: usize,
    mut visit: impl FnMut(usize, usize, f64),
) -> Result<(), Diagnostic> {
    for set in 0.. {
        let Some(indices) = reader.attribute::<4>(&format!("JOINTS_{set}"))? else { break };
        let weights = reader.attribute::<4>(&format!("WEIGHTS_{set}"))?;
        let weights =
            weights.ok_or_else(|| damaged(format!("a primitive has `JOINTS_{set}` but no `WEIGHTS_{set}`")))?;
        for (vertex, (indices, weights)) in indices.into_iter().zip(weights).enumerate() {
            for (index, weight) in indices.into_iter().zip(weights).filter(|(_, weight)| *weight != 0.0) {
                if index as usize >= joints {
                    return Err(damaged(format!("a vertex uses joint {index}, but its skin has only {joints}")));
                }
                visit(vertex, index as usize, weight);
            }
        }
    }
    Ok(())
}

/// Returns how many vertices have no weight, and so stay put.
pub fn skin(vertices: &mut [PosedVertex], joints: &[DMat4], reader: &mut PrimitiveReader) -> Result<usize, Diagnostic> {
    let mut sums = vec![(PosedVertex::default(), 0.0); vertices.len()];
    for_each_weight(reader, joints.len(), |vertex, joint, weight| {
        let (moved, (sum, total)) = (Transform::new(joints[joint]).apply(&vertices[vertex]), &mut sums[vertex]);
        sum.position += weight * moved.position;
        sum.normal += weight * moved.normal.normalize_or(moved.normal);
        sum.orientation += weight * moved.orientation;
        *total += weight;
    })?;
    // Quantised weights seldom sum to exactly 1, and the shortfall would pull a vertex towards the origin.
    for (vertex, (sum, total)) in vertices.iter_mut().zip(&sums).filter(|(_, (_, total))| *total != 0.0) {
        *vertex = PosedVertex { position: sum.position / *total, ..*sum };
    }
    Ok(sums.iter().filter(|(_, total)| *total == 0.0).count())
}
