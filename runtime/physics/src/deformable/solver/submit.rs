//! Encodes and submits a tick's dispatches, and waits for its results.
//!
//! A tick nearly always has the same dispatches as the one before. So while the GPU works they are encoded again, and
//! the next tick only has to submit them. They hold no data, so this never changes a result.

use super::passes::{Pass, Stage};
use super::records::{ListCounts, ProbeRecord, ProxyRecord, SCRATCH_BYTES, Statistics};
use super::schedule::{Counts, Dispatch, Schedule};
use super::storage::Outcome;
use super::tie_records::TieRecord;
use super::{Batch, SUBSTEP_STRIDE, Solver, TickResults, particle_bytes, table};
use halyard_core::Diagnostic;
use halyard_gpu::Readback;

/// The GPU starts on one submission while the next is encoded, and a window can draw between them.
const DISPATCHES_PER_SUBMISSION: usize = 32;
/// Workgroups in a row of a dispatch, as in `sim/data.wgsl`.
const DISPATCH_WIDTH: u32 = 16384;

/// A run of the solver that has not yet been read back.
pub struct Submitted {
    pub readback: Readback,
    /// Kept in case it must be run again.
    batch: Batch,
}

/// Command buffers that are valid until a buffer or a pipeline is replaced.
pub struct Encoded {
    schedule: Schedule,
    submissions: Vec<wgpu::CommandBuffer>,
}

impl Solver {
    /// Submits each body's substeps, which may be none. Returns `None` if there is no body.
    pub fn submit(&mut self, mut batch: Batch) -> Result<Option<Submitted>, Diagnostic> {
        if batch.bodies.is_empty() {
            return Ok(None);
        }
        self.load(&mut batch);
        let schedule = Schedule::of(&batch, &self.storage, &self.gpu);
        let bytes = self.results(schedule.counts).iter().map(|(_, size)| size).sum();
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
            profiler.collect_times(&self.gpu, schedule.stages())?;
        }
        Ok(Some(Submitted { readback: Readback::start(&self.gpu, &self.readback, bytes), batch }))
    }

    /// The buffers that are read back, in order, each with its bytes.
    fn results(&self, Counts { proxies, ties, probes }: Counts) -> [(&wgpu::Buffer, u64); 6] {
        let storage = &self.storage;
        [
            (&storage.jobs.partial_sums, storage.jobs.partial_sum_bytes()),
            (&storage.scratch.statistics, (storage.allocations.len() * size_of::<Statistics>()) as u64),
            (&storage.lists.counts, size_of::<ListCounts>() as u64),
            (&storage.inputs.proxies, u64::from(proxies) * size_of::<ProxyRecord>() as u64),
            (&storage.ties.records, u64::from(ties) * size_of::<TieRecord>() as u64),
            (&storage.inputs.probes, u64::from(probes) * size_of::<ProbeRecord>() as u64),
        ]
    }

    /// Waits for what [`Self::submit`] started.
    pub fn finish(&mut self, submitted: Option<Submitted>) -> Result<TickResults, Diagnostic> {
        let Some(Submitted { readback, mut batch }) = submitted else { return Ok(TickResults::default()) };
        let bytes: Vec<u8> = readback.wait()?;
        let mut rest = &bytes[..];
        let [partial_sums, statistics, counts, proxies, ties, probes] = self
            .results(Counts::of(&batch))
            .map(|(_, size)| rest.split_off(..size as usize).expect("the readback holds every result"));
        let outcome = match batch.pairs.is_empty() {
            true => Outcome::Complete,
            false => self.storage.lists.review(bytemuck::pod_read_unaligned(counts), batch.max_list_bytes),
        };
        if outcome == Outcome::Complete {
            return Ok(TickResults {
                summaries: self.storage.jobs.summaries(partial_sums, &bytemuck::pod_collect_to_vec(statistics)),
                proxies: bytemuck::pod_collect_to_vec(proxies),
                ties: bytemuck::pod_collect_to_vec(ties),
                probes: bytemuck::pod_collect_to_vec(probes),
                is_out_of_room: false,
            });
        }
        let is_out_of_room = outcome == Outcome::Exhausted;
        if is_out_of_room {
            batch.bodies.iter_mut().for_each(|body| body.substeps = 0);
            (batch.pairs, batch.proxies) = Default::default();
        }
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let (storage, size) = (&self.storage, particle_bytes(self.storage.particle_count()));
        encoder.copy_buffer_to_buffer(&storage.lists.backup, 0, &storage.particles.current, 0, size);
        encoder.clear_buffer(&storage.scratch.jacobi_deltas, 0, None);
        self.gpu.submit([encoder.finish()]);
        let submitted = self.submit(batch)?;
        let results = self.finish(submitted)?;
        Ok(TickResults { is_out_of_room: is_out_of_room || results.is_out_of_room, ..results })
    }

    fn prepare(&mut self, schedule: &Schedule, result_bytes: u64) -> Result<(), Diagnostic> {
        self.passes.prepare(schedule.stages())?;
        for stage in schedule.stages() {
            if !self.groups.contains_key(&stage) {
                self.groups.insert(stage, self.bind(stage, self.passes.get(stage)?, &self.storage.particles.solved));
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
            let results = self.results(schedule.counts);
            if dispatches[0].0 == 0 {
                results[1..3].iter().for_each(|&(buffer, size)| encoder.clear_buffer(buffer, 0, Some(size)));
                if schedule.has_pairs {
                    let (storage, size) = (&self.storage, particle_bytes(self.storage.particle_count()));
                    encoder.copy_buffer_to_buffer(&storage.particles.current, 0, &storage.lists.backup, 0, size);
                    let (deltas, of_bodies) = (&storage.scratch.jacobi_deltas, storage.allocations.len() as u64);
                    encoder.clear_buffer(deltas, deltas.size() - of_bodies * SCRATCH_BYTES, None);
                }
            }
            for batch in dispatches.chunks(if self.profiler.is_some() { 1 } else { dispatches.len() }) {
                let timestamp_writes =
                    self.profiler.as_ref().and_then(|profiler| profiler.timestamp_writes(batch[0].0));
                let mut compute =
                    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
                for &(_, Dispatch { stage, substep, workgroups }) in batch {
                    self.dispatch(&mut compute, self.passes.get(stage)?, &self.groups[&stage], substep, workgroups);
                }
            }
            if submissions.peek().is_none() {
                let mut offset = 0;
                for (buffer, size) in results {
                    encoder.copy_buffer_to_buffer(buffer, 0, &self.readback, offset, size);
                    offset += size;
                }
            }
            emit(encoder.finish());
        }
        Ok(())
    }

    pub(super) fn bind(&self, stage: Stage, pass: &Pass, vertices: &wgpu::Buffer) -> wgpu::BindGroup {
        let entry = |&binding| {
            let resource = self.storage.resource(binding, stage.job_kind()).unwrap_or(vertices.as_entire_binding());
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
        [jobs, layers]: [u32; 2],
    ) {
        compute.set_pipeline(&pass.pipeline);
        compute.set_bind_group(0, group, &[]);
        compute.set_bind_group(1, &self.substep_group, &[substep * SUBSTEP_STRIDE]);
        compute.dispatch_workgroups(jobs.min(DISPATCH_WIDTH), jobs.div_ceil(DISPATCH_WIDTH), layers);
    }
}
