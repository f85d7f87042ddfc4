//! Pipeline warm-up for reloaded shaders, on a thread that neither draws nor simulates.
//!
//! A software driver generates machine code only when a pipeline first runs, on the thread that does all of a device's
//! work, which would stall the window. On such a driver the scene is first run on a spare device, to fill the driver's
//! cache.

use halyard_runtime::render::{DrawOptions, Quality, Renderer};
use halyard_runtime::simulation::view::Camera;
use halyard_runtime::{Diagnostic, Gpu, Simulation, Sources, physics};
use std::sync::OnceLock;

const SIZE: (u32, u32) = (64, 40);

pub struct PipelineWarmUp {
    gpu: Gpu,
    spare: OnceLock<Option<Gpu>>,
}

impl PipelineWarmUp {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), spare: OnceLock::new() }
    }

    pub fn prepare(&self, sources: &Sources) -> Result<(), Diagnostic> {
        physics::prepare_shaders(&self.gpu, &sources.shaders)?;
        Renderer::new(&self.gpu, &sources.shaders)?;
        if let Some(spare) = self.spare.get_or_init(|| self.gpu.is_software().then(|| self.gpu.another().ok())?) {
            // A failure only means that the window stalls later.
            _ = run_once(spare, sources);
        }
        Ok(())
    }
}

fn run_once(gpu: &Gpu, sources: &Sources) -> Result<(), Diagnostic> {
    let overrides = |folder| sources.shaders.keys().any(|name| name.starts_with(folder));
    let mut simulation = Simulation::new(gpu, sources)?;
    let frame = simulation.frame();
    if overrides("sim/") {
        simulation.step()?;
    }
    if overrides("render/") {
        let mut renderer = Renderer::new(gpu, &sources.shaders)?;
        let camera = Camera::initial(&frame.world, SIZE.0 as f32 / SIZE.1 as f32);
        for quality in [Quality::Draft, Quality::Full] {
            renderer.pixels(&frame, &DrawOptions { quality, grid: true, ..DrawOptions::new(camera, SIZE) })?;
        }
    }
    Ok(())
}
