//! GPU buffers that grow as needed.

use bytemuck::Pod;
use halyard_gpu::Gpu;
use std::collections::BTreeMap;
use std::sync::Arc;
use wgpu::BufferUsages;

/// No binding may be smaller than one of its records.
const MIN_BYTES: u64 = 512;

pub fn buffer(gpu: &Gpu, label: &str, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    let size = size.max(MIN_BYTES);
    gpu.device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}

pub fn storage(gpu: &Gpu, label: &str, size: u64) -> wgpu::Buffer {
    buffer(gpu, label, size, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
}

/// Writes `records`, into a larger buffer if they need one. Returns whether they did.
pub fn upload<T: Pod>(gpu: &Gpu, target: &mut wgpu::Buffer, records: &[T]) -> bool {
    let bytes: &[u8] = bytemuck::cast_slice(records);
    let grows = bytes.len() as u64 > target.size();
    if grows {
        *target = buffer(gpu, "records", (bytes.len() as u64).next_power_of_two(), target.usage());
    }
    gpu.queue.write_buffer(target, 0, bytes);
    grows
}

/// As [`upload`], unless the buffer has these records already. `sent` is a copy of what it has.
pub fn update<T: Pod>(gpu: &Gpu, target: &mut wgpu::Buffer, sent: &mut Vec<u8>, records: &[T]) -> bool {
    let bytes: &[u8] = bytemuck::cast_slice(records);
    if bytes == sent {
        return false;
    }
    bytes.clone_into(sent);
    upload(gpu, target, records)
}

/// Immutable records, shared by bodies that are alike.
pub type Rows<T> = Arc<Vec<T>>;

/// Every body's rows of one kind, in one buffer. It is append-only, so frames in flight stay valid.
pub struct Table<T> {
    pub buffer: wgpu::Buffer,
    /// By address, which holding the rows keeps unique.
    resident: BTreeMap<usize, (Rows<T>, u32)>,
    length: u32,
}

impl<T: Pod> Table<T> {
    pub fn new(gpu: &Gpu) -> Self {
        let usage = BufferUsages::STORAGE | BufferUsages::INDEX | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Self { buffer: buffer(gpu, "table", 0, usage), resident: BTreeMap::new(), length: 0 }
    }

    /// Makes each of `wanted` resident, and returns where it starts.
    pub fn place<'a>(&mut self, gpu: &Gpu, wanted: impl Iterator<Item = &'a Rows<T>> + Clone) -> Vec<u32> {
        let address = |rows: &Rows<T>| Arc::as_ptr(rows) as usize;
        let sizes: BTreeMap<_, _> = wanted.clone().map(|rows| (address(rows), Self::bytes(rows.len()))).collect();
        let missing: u64 = sizes.iter().filter(|(key, _)| !self.resident.contains_key(key)).map(|(_, size)| size).sum();
        if Self::bytes(self.length as usize) + missing > self.buffer.size() {
            let needed: u64 = sizes.values().sum();
            // Most tables are filled once. One that has had to grow is likely to again.
            let spare = if self.length == 0 { 0 } else { needed / 8 };
            let with_spare = (needed + spare).min(gpu.device.limits().max_storage_buffer_binding_size) & !3;
            self.buffer = buffer(gpu, "table", with_spare.max(needed), self.buffer.usage());
            self.resident.clear();
            self.length = 0;
        }
        let start = |rows: &Rows<T>| {
            if rows.is_empty() {
                return 0;
            }
            let entry = self.resident.entry(address(rows)).or_insert_with(|| {
                gpu.queue.write_buffer(&self.buffer, Self::bytes(self.length as usize), bytemuck::cast_slice(rows));
                self.length += rows.len() as u32;
                (rows.clone(), self.length - rows.len() as u32)
            });
            entry.1
        };
        wanted.map(start).collect()
    }

    fn bytes(rows: usize) -> u64 {
        (rows * size_of::<T>()) as u64
    }
}
