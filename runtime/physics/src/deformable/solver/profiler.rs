//! Times each dispatch of a tick with timestamp queries. It slows the tick a little and changes no result.

use super::passes::Stage;
use super::table;
use halyard_core::Diagnostic;
use halyard_gpu::Gpu;
use std::collections::BTreeMap;
use wgpu::BufferUsages;

/// What one pass cost in a tick.
#[derive(Clone, Debug)]
pub struct PassTime {
    /// Its entry point.
    pub name: &'static str,
    pub dispatches: u32,
    pub seconds: f64,
}

pub struct GpuProfiler {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    pub times: Vec<PassTime>,
}

impl GpuProfiler {
    /// Later dispatches are assumed to cost the same as these.
    const MAX_TIMED: usize = wgpu::QUERY_SET_MAX_QUERIES as usize / 2;

    /// `None` if the device has no timestamp queries.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        let (ty, count) = (wgpu::QueryType::Timestamp, wgpu::QUERY_SET_MAX_QUERIES);
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: gpu.device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count }),
            resolved: table::buffer(
                gpu,
                "times",
                8 * u64::from(count),
                BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC,
            ),
            times: Vec::new(),
        })
    }

    /// For a compute pass that holds only the dispatch with this index.
    pub fn timestamp_writes(&self, dispatch: usize) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        (dispatch < Self::MAX_TIMED).then(|| wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(2 * dispatch as u32),
            end_of_pass_write_index: Some(2 * dispatch as u32 + 1),
        })
    }

    pub fn collect_times(&mut self, gpu: &Gpu, stages: impl ExactSizeIterator<Item = Stage>) -> Result<(), Diagnostic> {
        let count = 2 * stages.len().min(Self::MAX_TIMED) as u32;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.resolve_query_set(&self.queries, 0..count, &self.resolved, 0);
        gpu.submit([encoder.finish()]);
        let stamps: Vec<[u64; 2]> = gpu.download(&self.resolved, 0..8 * u64::from(count))?;
        let mut by_stage = BTreeMap::<_, (u32, u32, u64)>::new();
        for (index, stage) in stages.enumerate() {
            let (dispatches, timed, ticks) = by_stage.entry(stage).or_default();
            *dispatches += 1;
            if let Some([start, end]) = stamps.get(index) {
                *timed += 1;
                *ticks += end.saturating_sub(*start);
            }
        }
        let period = f64::from(gpu.queue.get_timestamp_period()) * 1e-9;
        let time = |(stage, (dispatches, timed, ticks)): (Stage, (u32, u32, u64))| PassTime {
            name: stage.name(),
            dispatches,
            seconds: ticks as f64 * period * f64::from(dispatches) / f64::from(timed.max(1)),
        };
        self.times = by_stage.into_iter().map(time).collect();
        Ok(())
    }
}
