//! Runs a piece of WGSL on the GPU, once for each row of inputs.

use crate::inputs::Row;
use halyard_shaders::{FENCE_BINDING, FENCE_GROUP, FENCE_WORDS};
use std::borrow::Cow;
use std::sync::LazyLock;
use wgpu::BufferUsages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

static GPU: LazyLock<(wgpu::Device, wgpu::Queue)> = LazyLock::new(|| {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(wgpu::util::initialize_adapter_from_env_or_default(&instance, None));
    let adapter = adapter.expect("these tests need a GPU adapter; `tools/test` installs a software one");
    println!("adapter: {} ({})", adapter.get_info().name, adapter.get_info().driver_info);
    pollster::block_on(adapter.request_device(&Default::default())).unwrap()
});

/// Compiles `code` as a file in `folder`, and calls its `fn compute(a: vec4f, b: vec4f, c: vec4f) -> vec4f`.
pub fn run(folder: &str, code: &str, rows: &[Row]) -> Vec<[f32; 4]> {
    let text = format!(
        "@group(0) @binding(1) var<storage> rows: array<array<vec4f, 3>>;
        @group(0) @binding(2) var<storage, read_write> results: array<vec4f>;
        @compute @workgroup_size(64)
        fn main(@builtin(global_invocation_id) id: vec3u) {{
            results[id.x] = compute(rows[id.x][0], rows[id.x][1], rows[id.x][2]);
        }}
        {code}"
    );
    let compiled = crate::compile(&[(&format!("{folder}/test.wgsl"), &text)]).unwrap_or_else(|error| panic!("{error}"));
    let (device, queue) = &*GPU;
    let source = wgpu::ShaderSource::Naga(Cow::Owned(compiled.module));
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });

    let buffer =
        |contents: &[u8], usage| device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
    let blank = vec![0; rows.len() * 16];
    let inputs = buffer(bytemuck::cast_slice(rows), BufferUsages::STORAGE);
    let results = buffer(&blank, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let readable = buffer(&blank, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
    let fence = buffer(bytemuck::cast_slice(&FENCE_WORDS), BufferUsages::STORAGE);
    let bound = [(1, &inputs), (2, &results)].into_iter().chain((folder == "sim").then_some((FENCE_BINDING, &fence)));
    let entries: Vec<_> =
        bound.map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }).collect();
    let layout = pipeline.get_bind_group_layout(FENCE_GROUP);
    let group =
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries });

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(FENCE_GROUP, &group, &[]);
    assert!(rows.len().is_multiple_of(64));
    pass.dispatch_workgroups(rows.len() as u32 / 64, 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&results, 0, &readable, 0, None);
    queue.submit([encoder.finish()]);
    let (sender, receiver) = std::sync::mpsc::channel();
    readable.map_async(wgpu::MapMode::Read, .., move |mapped| sender.send(mapped).unwrap());
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    receiver.recv().unwrap().unwrap();
    bytemuck::pod_collect_to_vec(&readable.get_mapped_range(..).unwrap())
}

/// The code for [`run`] that returns one expression.
pub fn returning(expression: &str) -> String {
    format!("fn compute(a: vec4f, b: vec4f, c: vec4f) -> vec4f {{ return vec4f({expression}); }}")
}
