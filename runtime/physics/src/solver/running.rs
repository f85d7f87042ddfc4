//! Sends a tick's dispatches to the GPU, and waits for its answer.
//!
//! A tick nearly always has the dispatches of the one before. So while the GPU works they are encoded again, and the
//! next tick only has to submit them. They hold no data, so this never changes a result.

use super::passes::{Pass, Stage};
use super::{Answer, Batch, ROUND_STRIDE, Solver, plan, records, table};
use halyard_core::Diagnostic;
use halyard_gpu::Readback;

/// Dispatches in a submission. The GPU starts on one while the next is encoded, and a window can draw between them.
const SUBMISSION: usize = 32;
/// Workgroups in a row of a dispatch, as in `sim/data.wgsl`.
const ROW: u32 = 16384;

#[derive(PartialEq)]
struct Schedule {
    /// Each with its round.
    dispatches: Vec<(Stage, u32)>,
    proxies: u32,
}

/// Commands that are good until a buffer or a pipeline is replaced.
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
        let bytes = self.storage.tally_bytes() + schedule.proxy_bytes();
        let ready = self.encoded.take().filter(|encoded| encoded.schedule == schedule && self.stopwatch.is_none());
        if let Some(Encoded { submissions, .. }) = ready {
            submissions.into_iter().for_each(|commands| self.gpu.submit([commands]));
        } else {
            self.provide_for(&schedule, bytes)?;
            self.encode(&schedule, |commands| self.gpu.submit([commands]))?;
        }
        let is_tick = batch.bodies.iter().any(|body| body.substeps > 0);
        if is_tick {
            self.write_vertices_ahead();
        }
        if is_tick && self.stopwatch.is_none() {
            let mut submissions = Vec::new();
            self.encode(&schedule, |commands| submissions.push(commands))?;
            self.encoded = Some(Encoded { schedule, submissions });
        } else if let Some(stopwatch) = &mut self.stopwatch {
            stopwatch.stop(&self.gpu, &schedule.dispatches)?;
        }
        Ok(Some(Readback::start(&self.gpu, &self.readback, bytes)))
    }

    /// Waits for what [`Self::submit`] started.
    pub fn finish(&self, readback: Option<Readback>) -> Result<Answer, Diagnostic> {
        let Some(readback) = readback else { return Ok(Answer::default()) };
        let bytes: Vec<u8> = readback.wait()?;
        let (tallies, proxies) = bytes.split_at(self.storage.tally_bytes() as usize);
        Ok(Answer { summaries: self.storage.summaries(tallies), proxies: bytemuck::pod_collect_to_vec(proxies) })
    }

    fn provide_for(&mut self, schedule: &Schedule, answer_bytes: u64) -> Result<(), Diagnostic> {
        for &(stage, _) in &schedule.dispatches {
            if !self.groups.contains_key(&stage) {
                self.groups.insert(stage, self.bind(self.passes.get(stage)?, &self.storage.solved));
            }
        }
        if self.readback.size() < answer_bytes {
            self.readback = table::buffer(&self.gpu, "readback", 2 * answer_bytes, self.readback.usage());
        }
        Ok(())
    }

    fn encode(&self, schedule: &Schedule, mut take: impl FnMut(wgpu::CommandBuffer)) -> Result<(), Diagnostic> {
        let numbered: Vec<_> = schedule.dispatches.iter().copied().enumerate().collect();
        let mut submissions = numbered.chunks(SUBMISSION).peekable();
        while let Some(dispatches) = submissions.next() {
            let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
            for together in dispatches.chunks(if self.stopwatch.is_some() { 1 } else { dispatches.len() }) {
                let timestamp_writes = self.stopwatch.as_ref().and_then(|stopwatch| stopwatch.around(together[0].0));
                let mut compute =
                    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
                for &(_, (stage, round)) in together {
                    let pass = self.passes.get(stage)?;
                    let workgroups = match stage {
                        Stage::Carry => schedule.proxies.div_ceil(records::BLOCK),
                        _ => self.storage.job_count(pass.work),
                    };
                    self.dispatch(&mut compute, pass, &self.groups[&stage], round, workgroups);
                }
            }
            if submissions.peek().is_none() {
                let tally_bytes = self.storage.tally_bytes();
                encoder.copy_buffer_to_buffer(&self.storage.tallies, 0, &self.readback, 0, tally_bytes);
                encoder.copy_buffer_to_buffer(
                    &self.storage.proxies,
                    0,
                    &self.readback,
                    tally_bytes,
                    schedule.proxy_bytes(),
                );
            }
            take(encoder.finish());
        }
        Ok(())
    }

    pub(super) fn bind(&self, pass: &Pass, vertices: &wgpu::Buffer) -> wgpu::BindGroup {
        let entry = |&binding| {
            let resource = self.storage.resource(binding, pass.work).unwrap_or(vertices.as_entire_binding());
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
        round: u32,
        jobs: u32,
    ) {
        compute.set_pipeline(&pass.pipeline);
        compute.set_bind_group(0, group, &[]);
        compute.set_bind_group(1, &self.rounds, &[round * ROUND_STRIDE]);
        compute.dispatch_workgroups(jobs.min(ROW), jobs.div_ceil(ROW), 1);
    }
}
