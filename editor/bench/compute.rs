//! Compute buffers, pipelines and dispatch, shared by the stretch meter and the Verlet baseline.

use halyard_runtime::{Diagnostic, Gpu};
use wgpu::BufferUsages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

/// Must match both shaders.
const WORKGROUP_SIZE: u32 = 256;
/// Workgroups in one row of a 2D dispatch. Must match both shaders.
const WORKGROUPS_PER_ROW: u32 = 16384;

/// A buffer that shaders can bind in any way, and that can be copied to and from.
pub fn buffer<T: bytemuck::Pod>(gpu: &Gpu, label: &str, contents: &[T]) -> wgpu::Buffer {
    let usage = BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    let contents = bytemuck::cast_slice(contents);
    gpu.device.create_buffer_init(&BufferInitDescriptor { label: Some(label), contents, usage })
}

pub fn pipeline(
    gpu: &Gpu,
    module: &wgpu::ShaderModule,
    entry_point: &str,
    layout: Option<&wgpu::PipelineLayout>,
) -> wgpu::ComputePipeline {
    gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(entry_point),
        layout,
        module,
        entry_point: Some(entry_point),
        compilation_options: Default::default(),
        cache: None,
    })
}

/// Binds `resources` at consecutive bindings from 0.
pub fn group<'a>(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

pub fn dispatch(pass: &mut wgpu::ComputePass, threads: u32) {
    let workgroups = threads.div_ceil(WORKGROUP_SIZE);
    pass.dispatch_workgroups(workgroups.min(WORKGROUPS_PER_ROW), workgroups.div_ceil(WORKGROUPS_PER_ROW), 1);
}

/// Waits until all submitted work has finished.
pub fn finish(gpu: &Gpu) -> Result<(), Diagnostic> {
    // Spin on a real GPU, where waking from a wait costs much of a tick. Block on a software driver, which needs the
    // core.
    let poll = || if gpu.is_software() { wgpu::PollType::wait_indefinitely() } else { wgpu::PollType::Poll };
    let failed = |error| Diagnostic::error(format!("the GPU failed: {error}"), "run the benchmark again");
    while !gpu.device.poll(poll()).map_err(failed)?.is_queue_empty() {
        gpu.health()?;
    }
    gpu.health()
}
