//! Reads a buffer back to the CPU. It polls the device and never blocks inside wgpu, which would hold up `present`.

use crate::{Gpu, gpu_failed};
use halyard_core::Diagnostic;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// The number of polls that yield rather than sleep. A tick on a real GPU takes less time than the shortest sleep.
const SPIN_POLLS: u64 = 2000;

/// A buffer that will be mapped once the work submitted so far is done.
pub struct Readback {
    gpu: Gpu,
    buffer: wgpu::Buffer,
    size: u64,
    mapped: Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>,
}

impl Readback {
    /// Asks for the first `size` bytes of a `MAP_READ` buffer.
    pub fn start(gpu: &Gpu, buffer: &wgpu::Buffer, size: u64) -> Self {
        let mapped = Arc::new(OnceLock::new());
        let result = mapped.clone();
        buffer.map_async(wgpu::MapMode::Read, ..size, move |outcome| _ = result.set(outcome));
        Self { gpu: gpu.clone(), buffer: buffer.clone(), size, mapped }
    }

    /// Whether [`Self::wait`] would return at once, with the data or with an error.
    pub fn is_ready(&self) -> bool {
        self.poll().unwrap_or(true)
    }

    pub fn wait<T: bytemuck::Pod>(self) -> Result<Vec<T>, Diagnostic> {
        let mut polls = 0;
        while !self.poll()? {
            // A software driver needs the core that spinning would take.
            if polls < SPIN_POLLS && !self.gpu.is_software() {
                std::thread::yield_now();
            } else {
                std::thread::sleep(Duration::from_micros(250));
            }
            polls += 1;
        }
        let contents = bytemuck::pod_collect_to_vec(&self.buffer.get_mapped_range(..self.size).map_err(gpu_failed)?);
        self.buffer.unmap();
        Ok(contents)
    }

    fn poll(&self) -> Result<bool, Diagnostic> {
        self.gpu.device.poll(wgpu::PollType::Poll).map_err(gpu_failed)?;
        self.gpu.health()?;
        self.mapped.get().cloned().transpose().map(|mapped| mapped.is_some()).map_err(gpu_failed)
    }
}
