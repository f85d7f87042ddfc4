//! Live measurements, with their units.

use crate::window::theme;
use egui::{Align, Label, Layout, RichText, Ui};
use glam::Vec3;
use halyard_runtime::sim::{LiveEntity, Reading, World};

pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(12.0);
    theme::title(ui, title);
}

pub fn of_entity(ui: &mut Ui, entity: &LiveEntity) {
    section(ui, "Readings");
    row(ui, "position", describe("position", Reading::Vector(entity.world_from_local.translation)));
    for &(name, reading) in &entity.readings {
        row(ui, name, describe(name, reading));
    }
}

pub fn of_world(ui: &mut Ui, world: &World) {
    let wind = world.wind;
    section(ui, "Wind in force");
    row(ui, "direction", vector(wind.direction.normalize_or_zero()));
    row(ui, "strength", format!("{:.2} m/s", wind.strength));
    row(ui, "gust_strength", format!("{:.2} m/s", wind.gust_strength));
    row(ui, "gust_frequency", format!("{:.2} Hz", wind.gust_frequency));
    row(ui, "turbulence", format!("{:.2} m/s", wind.turbulence));
    section(ui, "World");
    row(ui, "gravity", format!("{} m/s²", vector(world.settings.gravity)));
    row(ui, "air_density", format!("{} kg/m³", world.settings.air_density));
    row(ui, "entities", world.entities.len().to_string());
    row(ui, "particles", world.particles.to_string());
}

/// Names are shown as scripts and reports spell them.
fn row(ui: &mut Ui, name: &str, value: String) {
    ui.horizontal(|ui| {
        ui.weak(name);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.add(Label::new(RichText::new(value).monospace()).truncate());
        });
    });
}

fn describe(name: &str, reading: Reading) -> String {
    let unit = match name {
        "position" | "center" | "min" | "max" => " m",
        "velocity" => " m/s",
        "angular_velocity" => " °/s",
        "mass" => " kg",
        _ if name.ends_with("force") => " N",
        _ => "",
    };
    match reading {
        Reading::Number(share) if name.ends_with("strain") => format!("{:.2} %", share * 100.0),
        Reading::Number(number) => format!("{number:.3}{unit}"),
        Reading::Count(count) => count.to_string(),
        Reading::Flag(flag) => flag.to_string(),
        Reading::Vector(value) => vector(value) + unit,
    }
}

fn vector(value: Vec3) -> String {
    // Adding zero turns a rounded -0 into 0.
    let [x, y, z] = ((value * 100.0).round() / 100.0 + 0.0).to_array();
    format!("{x:.2}, {y:.2}, {z:.2}")
}
