//! Reads glTF's typed arrays, checking every offset and count against the bytes that are really there.

use super::container::{Document, item};
use super::damaged;
use crate::diagnostic::Diagnostic;
use gltf_json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Index, buffer};
use std::sync::Arc;

pub struct Arrays<'a> {
    pub document: &'a Document,
    pub buffers: &'a [Arc<[u8]>],
}

impl Arrays<'_> {
    /// Known before anything is allocated.
    pub fn count(&self, index: Index<Accessor>) -> Result<u64, Diagnostic> {
        Ok(item(&self.document.accessors, index.value(), "accessor")?.count.0)
    }

    /// Elements of `N` numbers. A double holds every kind of number exactly.
    pub fn read<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[f64; N]>, Diagnostic> {
        let accessor = item(&self.document.accessors, index.value(), "accessor")?;
        let wrong_type = || damaged(format!("accessor {index} holds the wrong type for its use"));
        let kind = match (&accessor.component_type, &accessor.type_) {
            (&Valid(GenericComponentType(kind)), Valid(shape)) if shape.multiplicity() == N => kind,
            _ => return Err(wrong_type()),
        };
        let (offset, count) = (accessor.byte_offset.map_or(0, |offset| offset.0), accessor.count.0);
        let mut elements = match accessor.buffer_view {
            Some(view) => self.elements(view, offset, count, kind)?,
            None => vec![[0.0; N]; count as usize],
        };
        if let Some(sparse) = &accessor.sparse {
            let Valid(IndexComponentType(place_kind)) = sparse.indices.component_type else { return Err(wrong_type()) };
            let (places, values, count) = (&sparse.indices, &sparse.values, sparse.count.0.min(count));
            let places = self.elements(places.buffer_view, places.byte_offset.0, count, place_kind)?;
            let values = self.elements(values.buffer_view, values.byte_offset.0, count, kind)?;
            for ([place], value) in places.into_iter().zip(values) {
                let outside = || damaged(format!("accessor {index} replaces an element that it does not have"));
                *elements.get_mut(place as usize).ok_or_else(outside)? = value;
            }
        }
        if accessor.normalized {
            elements.as_flattened_mut().iter_mut().for_each(|number| *number = normalised(*number, kind));
        }
        Ok(elements)
    }

    fn elements<const N: usize>(
        &self,
        index: Index<buffer::View>,
        offset: u64,
        count: u64,
        kind: ComponentType,
    ) -> Result<Vec<[f64; N]>, Diagnostic> {
        let view = item(&self.document.buffer_views, index.value(), "buffer view")?;
        let buffer = item(self.buffers, view.buffer.value(), "buffer")?;
        let cut_short = || damaged(format!("the data in buffer view {index} is cut short"));
        let bytes = span(buffer, view.byte_offset.map_or(0, |offset| offset.0), view.byte_length.0);
        let (bytes, size) = (bytes.ok_or_else(cut_short)?, kind.size());
        let stride = view.byte_stride.map_or(0, |stride| stride.0).max(N * size) as u64;
        let element = |element: u64| {
            let start = element.saturating_mul(stride).saturating_add(offset);
            let bytes = span(bytes, start, (N * size) as u64).ok_or_else(cut_short)?;
            Ok(std::array::from_fn(|part| number(&bytes[part * size..], kind)))
        };
        (0..count).map(element).collect()
    }
}

fn span(bytes: &[u8], start: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(start).ok()?..)?.get(..usize::try_from(length).ok()?)
}

fn number(bytes: &[u8], kind: ComponentType) -> f64 {
    match kind {
        ComponentType::I8 => (bytes[0] as i8).into(),
        ComponentType::U8 => bytes[0].into(),
        ComponentType::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
        ComponentType::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
        ComponentType::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        ComponentType::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
    }
}

fn normalised(number: f64, kind: ComponentType) -> f64 {
    let greatest: f64 = match kind {
        ComponentType::I8 => i8::MAX.into(),
        ComponentType::U8 => u8::MAX.into(),
        ComponentType::I16 => i16::MAX.into(),
        ComponentType::U16 => u16::MAX.into(),
        ComponentType::U32 | ComponentType::F32 => return number,
    };
    (number / greatest).max(-1.0)
}
