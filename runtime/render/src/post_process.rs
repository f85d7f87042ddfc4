//! Resolves the HDR image to the sRGB output, with the passes of `render/post_process.wgsl`: a bloom pyramid, tone
//! mapping, and compositing of the debug overlays.

use super::Quality;
use super::effect_pipelines::EffectPipelines;
use super::layouts::{self, Layouts, group};
use super::targets::{self, COMPUTE_OUTPUT, HDR, OUTPUT, Targets};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::TextureUsages;

/// The coarsest bloom level has at most this many rows, so the bloom's radius scales with the image.
const MAX_COARSEST_ROWS: u32 = 24;

pub struct PostProcess {
    /// The bind group and the output of each bloom pass: a threshold, then downsamples, then as many upsamples. It is
    /// empty at draft quality.
    bloom: Vec<(wgpu::BindGroup, wgpu::TextureView)>,
    /// A transparent texel, bound when there are no overlays and wherever a pass reads nothing.
    blank: wgpu::TextureView,
    sampler: wgpu::Sampler,
}

impl PostProcess {
    pub fn new(device: &wgpu::Device, layouts: &Layouts, targets: &Targets) -> Self {
        let blank = targets::attachment(device, OUTPUT, (1, 1), 1, TextureUsages::TEXTURE_BINDING);
        let sampler = device.create_sampler(&layouts::bilinear());
        let step = |size, source: &wgpu::TextureView, secondary: &wgpu::TextureView| {
            let level = targets::attachment(device, HDR, size, 1, COMPUTE_OUTPUT);
            let resources = [
                (1, TextureView(&targets.hdr)),
                (2, TextureView(source)),
                (3, TextureView(secondary)),
                (4, Sampler(&sampler)),
                (5, TextureView(&level)),
            ];
            (group(device, &layouts.bloom, resources), level)
        };
        let mut bloom = Vec::new();
        if targets.quality == Quality::Full {
            let size = |level: usize| (targets.size.0.div_ceil(4 << level), targets.size.1.div_ceil(4 << level));
            bloom.push(step(size(0), &blank, &blank));
            while size(bloom.len() - 1).1 > MAX_COARSEST_ROWS || bloom.len() < 2 {
                bloom.push(step(size(bloom.len()), &bloom[bloom.len() - 1].1, &blank));
            }
            for level in (0..bloom.len() - 1).rev() {
                bloom.push(step(size(level), &bloom[bloom.len() - 1].1, &bloom[level].1));
            }
        }
        Self { bloom, blank, sampler }
    }

    /// `lights` binds the `Lights` uniform. `overlays` is composited after tone mapping.
    pub fn record(
        &self,
        (device, layouts, pipelines): (&wgpu::Device, &Layouts, &EffectPipelines),
        encoder: &mut wgpu::CommandEncoder,
        (targets, overlays): (&Targets, Option<&wgpu::TextureView>),
        lights: &wgpu::BindGroup,
        has_bloom: bool,
    ) {
        let (hdr, overlays) = (TextureView(&targets.hdr), TextureView(overlays.unwrap_or(&self.blank)));
        let Some((_, bloom)) = self.bloom.last() else {
            let inputs = group(device, &layouts.resolve_draft, [(2, hdr), (3, overlays)]);
            let mut pass = targets::begin(encoder, &inputs, Some(targets::cleared(&targets.output)), None);
            pass.set_pipeline(&pipelines.resolve_draft);
            pass.set_bind_group(1, lights, &[]);
            return pass.draw(0..3, 0..1);
        };
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_bind_group(1, lights, &[]);
        for (index, (inputs, level)) in self.bloom.iter().enumerate().filter(|_| has_bloom) {
            pass.set_pipeline(match index {
                0 => &pipelines.threshold_bloom,
                _ if index <= self.bloom.len() / 2 => &pipelines.downsample_bloom,
                _ => &pipelines.upsample_bloom,
            });
            pass.set_bind_group(0, inputs, &[]);
            targets::dispatch_over(&mut pass, level);
        }
        let output = TextureView(&targets.output);
        let resources = [(1, hdr), (2, TextureView(bloom)), (3, overlays), (4, Sampler(&self.sampler)), (6, output)];
        pass.set_pipeline(&pipelines.resolve);
        pass.set_bind_group(0, &group(device, &layouts.resolve, resources), &[]);
        targets::dispatch_over(&mut pass, &targets.output);
    }
}
