//! What the scene costs: particles against its budget, the time of a tick, and the GPU's time in each pass.

use crate::window::desk::Desk;
use crate::window::theme;
use egui::{Align, Color32, Label, Layout, RichText, ScrollArea, Sense, Ui, vec2};
use halyard_runtime::physics::TICK_SECONDS;

/// `adapter` describes the GPU.
pub fn statistics(ui: &mut Ui, desk: &mut Desk, adapter: &str) {
    let (state, world) = (desk.state, &desk.state.frame.world);
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        theme::title(ui, "Scene");
        row(ui, "Entities", grouped(world.entities.len() as u64));
        let budget = u64::from(world.settings.particle_budget);
        row(ui, "Particles", format!("{} of {}", grouped(world.particles), grouped(budget)));
        limit(ui, world.particles as f32 / budget.max(1) as f32);
        if let Some(capacity) =
            world.capacity.as_ref().map(|capacity| capacity.particles).filter(|&capacity| capacity < budget)
        {
            row(ui, "This GPU holds", grouped(capacity));
        }

        ui.add_space(10.0);
        theme::title(ui, "Tick");
        row(ui, "Time", format!("{:.2} of {:.1} ms", state.tick_seconds * 1e3, TICK_SECONDS * 1e3));
        limit(ui, state.tick_seconds / TICK_SECONDS);

        ui.add_space(10.0);
        theme::title(ui, "GPU passes");
        let mut passes: Vec<_> = state.pass_times.iter().collect();
        // By name, since rows in order of cost would change places all the time.
        passes.sort_by_key(|pass| pass.name);
        let total: f64 = passes.iter().map(|pass| pass.seconds).sum();
        if passes.is_empty() {
            ui.weak(match (state.frame.surfaces.is_some(), state.playing) {
                (false, _) => "Only cloth and soft bodies run on the GPU.",
                (_, false) => "Play or step to time them.",
                (_, true) => "The GPU has given no times.",
            });
        } else {
            row(ui, "All", format!("{:.3} ms", total * 1e3));
        }
        ui.spacing_mut().item_spacing.y = 2.0;
        for pass in passes {
            row(ui, &format!("{}  ×{}", pass.name, pass.dispatches), format!("{:.3} ms", pass.seconds * 1e3));
            bar(ui, (pass.seconds / total.max(f64::MIN_POSITIVE)) as f32, 2.0, theme::NOTE);
        }
        ui.add_space(10.0);
        ui.label(RichText::new(adapter).small().weak());
    });
}

fn row(ui: &mut Ui, name: &str, value: String) {
    ui.horizontal(|ui| {
        ui.weak(name);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.add(Label::new(RichText::new(value).monospace()).truncate());
        });
    });
}

fn limit(ui: &mut Ui, share: f32) {
    bar(ui, share, 5.0, if share > 0.9 { theme::WARNING } else { theme::NOTE });
}

fn bar(ui: &mut Ui, share: f32, height: f32, color: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
    ui.painter().rect_filled(rect, 2, theme::BACKDROP);
    if share > 0.0 {
        ui.painter().rect_filled(rect.with_max_x(rect.left() + (rect.width() * share.min(1.0)).max(2.0)), 2, color);
    }
}

fn grouped(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}
