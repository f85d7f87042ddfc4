//! Decodes a primitive of `KHR_draco_mesh_compression`.

use super::accessors::Component;
use super::schema::{Accessor, Draco};
use crate::mesh::import::damaged;
use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use halyard_core::Diagnostic;

/// Room for sixteen attributes of four floats.
const MAX_BYTES_PER_VERTEX: u64 = 256;

pub struct Decoded<'a> {
    layout: &'a Draco,
    mesh: Mesh,
}

impl<'a> Decoded<'a> {
    /// `triangles` is the count that the accessors declare, already checked against the limit. It bounds the decoder,
    /// since a few bytes of Draco can describe any number of triangles.
    pub fn new(layout: &'a Draco, bytes: &[u8], triangles: u64) -> Result<Self, Diagnostic> {
        let vertices = 3 * (triangles + 1);
        let limits = DecodeLimits::default().with_max_faces(triangles).with_max_points(vertices);
        let limits = limits.with_max_decoded_bytes(limits.max_decoded_bytes.min(vertices * MAX_BYTES_PER_VERTEX));
        let failed = |why: String| {
            damaged(format!("the Draco data in buffer view {} cannot be decoded: {why}", layout.buffer_view))
        };
        let mut mesh = Mesh::new();
        let decoded = MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh);
        decoded.map_err(|error| failed(error.to_string()))?;
        if mesh.num_points() as u64 > vertices {
            return Err(failed("it has more vertices than its accessors declare".into()));
        }
        Ok(Self { layout, mesh })
    }

    /// An encoder may split or merge vertices, and some leave the accessors' counts as they were before.
    pub fn vertex_count(&self) -> usize {
        self.mesh.num_points()
    }

    pub fn indices(&self) -> Vec<usize> {
        self.mesh.faces().iter().flatten().map(|point| point.0 as usize).collect()
    }

    /// `None` if the attribute is stored uncompressed.
    pub fn attribute<const N: usize>(
        &self,
        name: &str,
        accessor: &Accessor,
    ) -> Result<Option<Vec<[f64; N]>>, Diagnostic> {
        let Some(id) = self.layout.attributes.get(name) else { return Ok(None) };
        let stored = u32::try_from(id.0).ok().and_then(|id| self.mesh.attribute_by_unique_id(id));
        let stored = stored.filter(|stored| usize::from(stored.num_components()) == N);
        let (Some(stored), Some(component)) = (stored, Component::of(accessor.component_type)) else {
            return Err(damaged(format!("the Draco data does not hold `{name}` as its accessor describes it")));
        };
        let is_normalized = accessor.normalized && stored.data_type() != draco_core::DataType::Float32;
        let number = |value: f32| if is_normalized { component.normalized(value.into()) } else { value.into() };
        let values = stored.read_f32s(self.vertex_count(), N);
        Ok(Some(values.as_chunks::<N>().0.iter().map(|element| element.map(number)).collect()))
    }
}
