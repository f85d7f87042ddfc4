//! Decodes a buffer view of `KHR_meshopt_compression`, or of `EXT_meshopt_compression`, which is a subset of it.

use super::schema::{Integer, Meshopt};
use crate::mesh::import::damaged;
use halyard_core::Diagnostic;
use meshoptimizer_rs::{Error, Workspace, codec};

/// The caller has bounded the size of the result.
pub fn decode(layout: &Meshopt, bytes: &[u8], view: Integer) -> Result<Vec<u8>, Diagnostic> {
    let (count, stride, workspace) = (layout.count.index(), layout.byte_stride.index(), &mut Workspace::default());
    let unknown =
        |noun: &str, name: &str| damaged(format!("buffer view {view} has the unknown meshopt {noun} `{name}`"));
    let failed = |error: Error| damaged(format!("the meshopt data in buffer view {view} cannot be decoded: {error}"));
    let decoded = match layout.mode.as_str() {
        "ATTRIBUTES" => codec::decode_vertex_buffer(count, stride, bytes, workspace),
        "TRIANGLES" => codec::decode_index_buffer(count, stride, bytes, workspace),
        "INDICES" => codec::decode_index_sequence(count, stride, bytes, workspace),
        mode => return Err(unknown("mode", mode)),
    };
    let mut decoded = decoded.map_err(failed)?;
    let filtered = match layout.filter.as_deref().unwrap_or("NONE") {
        "NONE" => Ok(()),
        "OCTAHEDRAL" => codec::decode_filter_oct(&mut decoded, count, stride, workspace),
        "QUATERNION" => codec::decode_filter_quat(&mut decoded, count, stride, workspace),
        "EXPONENTIAL" => codec::decode_filter_exp(&mut decoded, count, stride, workspace),
        "COLOR" => codec::decode_filter_color(&mut decoded, count, stride, workspace),
        filter => return Err(unknown("filter", filter)),
    };
    filtered.map(|()| decoded).map_err(failed)
}
