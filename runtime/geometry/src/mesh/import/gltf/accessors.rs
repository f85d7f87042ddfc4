//! Reads glTF accessors, checking every offset and count against the actual buffer size.

use super::container::{Buffers, span, truncated};
use super::schema::{Accessor, Document, Integer, item};
use crate::mesh::import::damaged;
use halyard_core::Diagnostic;

/// The limit on components read from one file. Morph targets and joint sets can use an accessor any number of times, so
/// the triangle limit alone does not bound import time.
const MAX_NUMBERS: u64 = 1 << 30;

#[derive(Clone, Copy)]
pub enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    pub fn of(code: Integer) -> Option<Self> {
        Some(match code.0 {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return None,
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn read(self, bytes: &[u8]) -> f64 {
        match self {
            Self::I8 => (bytes[0] as i8).into(),
            Self::U8 => bytes[0].into(),
            Self::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            Self::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        }
    }

    pub fn normalized(self, number: f64) -> f64 {
        let max: f64 = match self {
            Self::I8 => i8::MAX.into(),
            Self::U8 => u8::MAX.into(),
            Self::I16 => i16::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::U32 | Self::F32 => return number,
        };
        (number / max).max(-1.0)
    }
}

impl Accessor {
    /// Components per element, or 0 for a type that meshes do not use.
    pub fn width(&self) -> usize {
        match self.shape.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            _ => 0,
        }
    }
}

impl Document {
    pub fn accessor(&self, index: Integer) -> Result<&Accessor, Diagnostic> {
        item(&self.accessors, index, "accessor")
    }
}

pub struct AccessorReader<'a, 'r> {
    pub buffers: Buffers<'a, 'r>,
    numbers_read: u64,
}

impl<'a, 'r> AccessorReader<'a, 'r> {
    pub fn new(buffers: Buffers<'a, 'r>) -> Self {
        Self { buffers, numbers_read: 0 }
    }

    /// Reads elements of `N` components. `f64` holds every component type exactly. The caller must have bounded the
    /// count.
    pub fn read<const N: usize>(&mut self, index: Integer) -> Result<Vec<[f64; N]>, Diagnostic> {
        let accessor = self.buffers.document.accessor(index)?;
        let wrong_type = || damaged(format!("accessor {index} holds the wrong type for its use"));
        let component = Component::of(accessor.component_type).filter(|_| accessor.width() == N);
        let (component, count) = (component.ok_or_else(wrong_type)?, accessor.count.0);
        self.numbers_read = self.numbers_read.saturating_add(count.saturating_mul(N as u64));
        if self.numbers_read > MAX_NUMBERS {
            let cause = format!("posing the mesh takes more than the limit of {MAX_NUMBERS} numbers");
            return Err(Diagnostic::error(cause, "apply its morph targets and its skin before exporting it"));
        }
        let mut elements = match accessor.buffer_view {
            Some(view) => self.elements(view, accessor.byte_offset, count, component)?,
            None => vec![[0.0; N]; count as usize],
        };
        if let Some(sparse) = &accessor.sparse {
            let (indices, values, count) = (&sparse.indices, &sparse.values, sparse.count.0.min(count));
            let index_component = Component::of(indices.component_type).ok_or_else(wrong_type)?;
            let indices = self.elements(indices.buffer_view, indices.byte_offset, count, index_component)?;
            let values = self.elements(values.buffer_view, values.byte_offset, count, component)?;
            for ([position], value) in indices.into_iter().zip(values) {
                let outside = || damaged(format!("accessor {index} replaces an element that it does not have"));
                *elements.get_mut(position as usize).ok_or_else(outside)? = value;
            }
        }
        if accessor.normalized {
            elements.as_flattened_mut().iter_mut().for_each(|number| *number = component.normalized(*number));
        }
        Ok(elements)
    }

    fn elements<const N: usize>(
        &mut self,
        view: Integer,
        offset: Integer,
        count: u64,
        component: Component,
    ) -> Result<Vec<[f64; N]>, Diagnostic> {
        let size = component.size();
        let stride = item(&self.buffers.document.buffer_views, view, "buffer view")?.byte_stride.0;
        let (bytes, stride) = (self.buffers.view(view)?, stride.max((N * size) as u64));
        let element = |element: u64| {
            let start = element.saturating_mul(stride).saturating_add(offset.0);
            let bytes = span(bytes, start, (N * size) as u64).ok_or_else(|| truncated(view))?;
            Ok(std::array::from_fn(|part| component.read(&bytes[part * size..])))
        };
        (0..count).map(element).collect()
    }
}
