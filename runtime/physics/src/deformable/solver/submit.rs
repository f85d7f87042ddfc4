//! Encodes and submits a tick's dispatches, and waits for its results.
//!
//! A tick nearly always has the same dispatches as the one before. So while the GPU works they are encoded again, and
//! the next tick only has to submit them. They hold no data, so this never changes a result.

use super::passes::{Pass, Stage};
use super::{Batch, SUBSTEP_STRIDE, Solver, TickResults, plan, records, table};
use halyard_core::Diagnostic;
use halyard_gpu::Readback;

/// The GPU starts on one submission while the next is encoded, and a window can draw between them.
const DISPATCHES_PER_SUBMISSION: usize = 32;
/// Workgroups in a row of a dispatch, as in `sim/data.wgsl`.
const DISPATCH_WIDTH: u32 = 16384;

#[derive(PartialEq)]
struct Schedule {
    /// Each with its substep.
    dispatches: Vec<(Stage, u32)>,
    proxies: u32,
}

/// Command buffers that are valid until a buffer or a pipeline is replaced.
pub struct Encoded {
    schedule: Schedule,
    submissions: Vec<wgpu::CommandBuffer>,
}

impl Schedule {
    fn proxy_bytes(&self) -> u64 {
        u64::from(self.proxies) * size_of::<records::ProxyRecord>() as u64
    }
}

impl Solver {
    /// Submits each body's substeps, which may be none. Returns `None` if there is no body.
    pub fn submit(&mut self, mut batch: Batch) -> Result<Option<Readback>, Diagnostic> {
        if batch.bodies.is_empty() {
            return Ok(None);
        }
        self.load(&mut batch);
        let schedule = Schedule { dispatches: plan::plan(&batch, &self.storage), proxies: batch.proxies.len() as u32 };
        let bytes = self.storage.jobs.partial_sum_bytes() + schedule.proxy_bytes();
        let ready = self.encoded.take().filter(|encoded| encoded.schedule == schedule && self.profiler.is_none());
        if let Some(Encoded { submissions, .. }) = ready {
            submissions.into_iter().for_each(|commands| self.gpu.submit([commands]));
        } else {
            self.prepare(&schedule, bytes)?;
            self.encode(&schedule, |commands| self.gpu.submit([commands]))?;
        }
        let is_tick = batch.bodies.iter().any(|body| body.substeps > 0);
        if is_tick {
            self.write_vertices_ahead();
        }
        if is_tick && self.profiler.is_none() {
            let mut submissions = Vec::new();
            self.encode(&schedule, |commands| submissions.push(commands))?;
            self.encoded = Some(Encoded { schedule, submissions });
        } else if let Some(profiler) = &mut self.profiler {
            profiler.collect_times(&self.gpu, &schedule.dispatches)?;
        }
        Ok(Some(Readback::start(&self.gpu, &self.readback, bytes)))
    }

    /// Waits for what [`Self::submit`] started.
    pub fn finish(&self, readback: Option<Readback>) -> Result<TickResults, Diagnostic> {
        let Some(readback) = readback else { return Ok(TickResults::default()) };
        let bytes: Vec<u8> = readback.wait()?;
        let (partial_sums, proxies) = bytes.split_at(self.storage.jobs.partial_sum_bytes() as usize);
        Ok(TickResults {
            summaries: self.storage.jobs.summaries(partial_sums),
            proxies: bytemuck::pod_collect_to_vec(proxies),
        })
    }

    fn prepare(&mut self, schedule: &Schedule, result_bytes: u64) -> Result<(), Diagnostic> {
        for &(stage, _) in &schedule.dispatches {
            if !self.groups.contains_key(&stage) {
                self.groups.insert(stage, self.bind(self.passes.get(stage)?, &self.storage.particles.solved));
            }
        }
        if self.readback.size() < result_bytes {
            self.readback = table::buffer(&self.gpu, "readback", 2 * result_bytes, self.readback.usage());
        }
        Ok(())
    }

    fn encode(&self, schedule: &Schedule, mut emit: impl FnMut(wgpu::CommandBuffer)) -> Result<(), Diagnostic> {
        let numbered: Vec<_> = schedule.dispatches.iter().copied().enumerate().collect();
        let mut submissions = numbered.chunks(DISPATCHES_PER_SUBMISSION).peekable();
        while let Some(dispatches) = submissions.next() {
            let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
            for batch in dispatches.chunks(if self.profiler.is_some() { 1 } else { dispatches.len() }) {
                let timestamp_writes =
                    self.profiler.as_ref().and_then(|profiler| profiler.timestamp_writes(batch[0].0));
                let mut compute =
                    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
                for &(_, (stage, substep)) in batch {
                    let pass = self.passes.get(stage)?;
                    let workgroups = match stage {
                        Stage::IntegrateProxies => schedule.proxies.div_ceil(records::WORKGROUP_SIZE),
                        _ => self.storage.jobs.count(pass.job_kind),
                    };
                    self.dispatch(&mut compute, pass, &self.groups[&stage], substep, workgroups);
                }
            }
            if submissions.peek().is_none() {
                let partial_sum_bytes = self.storage.jobs.partial_sum_bytes();
                encoder.copy_buffer_to_buffer(&self.storage.jobs.partial_sums, 0, &self.readback, 0, partial_sum_bytes);
                encoder.copy_buffer_to_buffer(
                    &self.storage.inputs.proxies,
                    0,
                    &self.readback,
                    partial_sum_bytes,
                    schedule.proxy_bytes(),
                );
            }
            emit(encoder.finish());
        }
        Ok(())
    }

    pub(super) fn bind(&self, pass: &Pass, vertices: &wgpu::Buffer) -> wgpu::BindGroup {
        let entry = |&binding| {
            let resource = self.storage.resource(binding, pass.job_kind).unwrap_or(vertices.as_entire_binding());
            wgpu::BindGroupEntry { binding, resource }
        };
        let entries: Vec<_> = pass.bindings.iter().map(entry).collect();
        self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pass.layout,
            entries: &entries,
        })
    }

    pub(super) fn dispatch(
        &self,
        compute: &mut wgpu::ComputePass,
        pass: &Pass,
        group: &wgpu::BindGroup,
        substep: u32,
        jobs: u32,
    ) {
        compute.set_pipeline(&pass.pipeline);
        compute.set_bind_group(0, group, &[]);
        compute.set_bind_group(1, &self.substep_group, &[substep * SUBSTEP_STRIDE]);
        compute.dispatch_workgroups(jobs.min(DISPATCH_WIDTH), jobs.div_ceil(DISPATCH_WIDTH), 1);
    }
}
