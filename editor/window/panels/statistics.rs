//! The scene's cost: particles against the budget, the time per tick, and the GPU time of each pass.

use crate::window::context::EditorContext;
use crate::window::theme;
use egui::{Color32, RichText, ScrollArea, Sense, Ui, vec2};
use halyard_runtime::physics::TICK_SECONDS;

/// `adapter` describes the GPU.
pub fn statistics(ui: &mut Ui, editor: &mut EditorContext, adapter: &str) {
    let (state, world) = (editor.state, &editor.state.frame.world);
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        theme::title(ui, "Scene");
        theme::value_row(ui, "Entities", with_thousands(world.entities.len() as u64));
        let budget = u64::from(world.settings.particle_budget);
        theme::value_row(ui, "Particles", format!("{} of {}", with_thousands(world.particles), with_thousands(budget)));
        usage_bar(ui, world.particles as f32 / budget.max(1) as f32);
        if let Some(capacity) =
            world.capacity.as_ref().map(|capacity| capacity.particles).filter(|&capacity| capacity < budget)
        {
            theme::value_row(ui, "This GPU holds", with_thousands(capacity));
        }

        ui.add_space(10.0);
        theme::title(ui, "Tick");
        theme::value_row(
            ui,
            "Time",
            format!("{:.2} of {:.1} ms", state.profile.tick_seconds * 1e3, TICK_SECONDS * 1e3),
        );
        usage_bar(ui, state.profile.tick_seconds / TICK_SECONDS);

        ui.add_space(10.0);
        theme::title(ui, "GPU passes");
        let mut passes: Vec<_> = state.profile.pass_times.iter().collect();
        // Sort by name, since rows sorted by cost would keep changing places.
        passes.sort_by_key(|pass| pass.name);
        let total: f64 = passes.iter().map(|pass| pass.seconds).sum();
        if passes.is_empty() {
            ui.weak(match (state.frame.surfaces.is_some(), state.transport.playing) {
                (false, _) => "Only cloth and soft bodies run on the GPU.",
                (_, false) => "Play or step to time them.",
                (_, true) => "The GPU has given no times.",
            });
        } else {
            theme::value_row(ui, "All", format!("{:.3} ms", total * 1e3));
        }
        ui.spacing_mut().item_spacing.y = 2.0;
        for pass in passes {
            theme::value_row(
                ui,
                &format!("{}  ×{}", pass.name, pass.dispatches),
                format!("{:.3} ms", pass.seconds * 1e3),
            );
            bar(ui, (pass.seconds / total.max(f64::MIN_POSITIVE)) as f32, 2.0, theme::NOTE);
        }
        ui.add_space(10.0);
        ui.label(RichText::new(adapter).small().weak());
    });
}

fn usage_bar(ui: &mut Ui, fraction: f32) {
    bar(ui, fraction, 5.0, if fraction > 0.9 { theme::WARNING } else { theme::NOTE });
}

fn bar(ui: &mut Ui, fraction: f32, height: f32, color: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
    ui.painter().rect_filled(rect, 2, theme::BACKDROP);
    if fraction > 0.0 {
        ui.painter().rect_filled(rect.with_max_x(rect.left() + (rect.width() * fraction.min(1.0)).max(2.0)), 2, color);
    }
}

fn with_thousands(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", with_thousands(count / 1000), count % 1000) }
}
