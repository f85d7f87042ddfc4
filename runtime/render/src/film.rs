//! Turns the light of the lit pass into the picture, by the passes of `render/develop.wgsl`.

use super::Quality;
use super::layouts::{self, Layouts, group};
use super::light_pipelines::LightPipelines;
use super::targets::{self, COLOR, COMPUTED, PICTURE, Targets};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::TextureUsages;

/// The widest level of the bloom has at most this many rows, so a glow is the same share of any size of picture.
const COARSEST_ROWS: u32 = 24;

pub struct Film {
    /// Each step of the bloom, with what it writes: one that gathers, and then as many that grow as that shrink.
    bloom: Vec<(wgpu::BindGroup, wgpu::TextureView)>,
    /// Stands for the editor's layers when there are none, and for what a step does not read.
    clear: wgpu::TextureView,
    sampler: wgpu::Sampler,
}

impl Film {
    pub fn new(device: &wgpu::Device, layouts: &Layouts, targets: &Targets) -> Self {
        let clear = targets::attachment(device, PICTURE, (1, 1), 1, TextureUsages::TEXTURE_BINDING);
        let sampler = device.create_sampler(&layouts::bilinear());
        let step = |size, source: &wgpu::TextureView, other: &wgpu::TextureView| {
            let level = targets::attachment(device, COLOR, size, 1, COMPUTED);
            let resources = [
                (1, TextureView(&targets.light)),
                (2, TextureView(source)),
                (3, TextureView(other)),
                (4, Sampler(&sampler)),
                (5, TextureView(&level)),
            ];
            (group(device, &layouts.bloom, resources), level)
        };
        let mut bloom = Vec::new();
        if targets.quality == Quality::Full {
            let size = |level: usize| (targets.size.0.div_ceil(4 << level), targets.size.1.div_ceil(4 << level));
            bloom.push(step(size(0), &clear, &clear));
            while size(bloom.len() - 1).1 > COARSEST_ROWS || bloom.len() < 2 {
                bloom.push(step(size(bloom.len()), &bloom[bloom.len() - 1].1, &clear));
            }
            for level in (0..bloom.len() - 1).rev() {
                bloom.push(step(size(level), &bloom[bloom.len() - 1].1, &bloom[level].1));
            }
        }
        Self { bloom, clear, sampler }
    }

    /// `lights` binds their uniform; `layers` is what the editor has drawn over the scene.
    pub fn develop(
        &self,
        (device, layouts, pipelines): (&wgpu::Device, &Layouts, &LightPipelines),
        encoder: &mut wgpu::CommandEncoder,
        (targets, layers): (&Targets, Option<&wgpu::TextureView>),
        lights: &wgpu::BindGroup,
        blooms: bool,
    ) {
        let (light, layers) = (TextureView(&targets.light), TextureView(layers.unwrap_or(&self.clear)));
        let Some((_, glow)) = self.bloom.last() else {
            let inputs = group(device, &layouts.develop_draft, [(2, light), (3, layers)]);
            let mut pass = targets::begin(encoder, &inputs, Some(targets::cleared(&targets.picture)), None);
            pass.set_pipeline(&pipelines.develop_draft);
            pass.set_bind_group(1, lights, &[]);
            return pass.draw(0..3, 0..1);
        };
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_bind_group(1, lights, &[]);
        for (index, (inputs, level)) in self.bloom.iter().enumerate().filter(|_| blooms) {
            pass.set_pipeline(match index {
                0 => &pipelines.gather_bloom,
                _ if index <= self.bloom.len() / 2 => &pipelines.shrink_bloom,
                _ => &pipelines.grow_bloom,
            });
            pass.set_bind_group(0, inputs, &[]);
            targets::dispatch_over(&mut pass, level);
        }
        let picture = TextureView(&targets.picture);
        let resources = [(1, light), (2, TextureView(glow)), (3, layers), (4, Sampler(&self.sampler)), (6, picture)];
        pass.set_pipeline(&pipelines.develop);
        pass.set_bind_group(0, &group(device, &layouts.develop, resources), &[]);
        targets::dispatch_over(&mut pass, &targets.picture);
    }
}
