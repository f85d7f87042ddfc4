//! Live measurements with their units, under the names that scripts and reports use.

use crate::window::theme;
use egui::Ui;
use glam::Vec3;
use halyard_runtime::physics::{LiveEntity, Reading};
use halyard_runtime::scene::{Entity, Wind};
use halyard_runtime::simulation::view::has_own_position;

fn section(ui: &mut Ui, title: &str) {
    ui.separator();
    theme::title(ui, title);
}

pub fn of_entity(ui: &mut Ui, entity: &LiveEntity) {
    if entity.readings.is_empty() && !has_own_position(&entity.spec) {
        return;
    }
    section(ui, "Readings");
    if has_own_position(&entity.spec) {
        theme::value_row(ui, "position", describe("position", Reading::Vector(entity.world_from_local.translation)));
    }
    for &(name, reading) in &entity.readings {
        theme::value_row(ui, name, describe(name, reading));
    }
}

/// Shows the rated forces of a rope, spring or joint.
pub fn ratings(ui: &mut Ui, spec: &Entity) {
    let elastic = |stiffness: f32, yields: Option<f32>, breaks: Option<f32>, rated: Option<f32>| {
        let force = |strain: f32| strain * stiffness;
        vec![
            ("E × area", Some(stiffness), "N"),
            ("yields at", yields.map(force), "N"),
            ("breaks at", rated.or(breaks.map(force)), "N"),
        ]
    };
    let ratings = match (&spec.rope, &spec.spring, &spec.joint) {
        (Some(it), ..) => elastic(it.young_modulus * it.area, it.yield_strain, it.break_strain, it.break_force),
        (_, Some(it), _) => elastic(it.young_modulus * it.area, it.yield_strain, it.break_strain, it.break_force),
        (.., Some(it)) => vec![("break_force", it.break_force, "N"), ("break_torque", it.break_torque, "N·m")],
        _ => return,
    };
    section(ui, "Rating");
    for (name, value, unit) in ratings {
        theme::value_row(ui, name, value.map_or("never".into(), |value| format!("{value:.1} {unit}")));
    }
}

/// Shows the current wind, when a script has changed it from the scene's.
pub fn of_wind(ui: &mut Ui, wind: Wind) {
    section(ui, "Wind in force");
    theme::value_row(ui, "direction", vector(wind.direction.normalize_or_zero()));
    theme::value_row(ui, "strength", format!("{:.2} m/s", wind.strength));
    theme::value_row(ui, "gust_strength", format!("{:.2} m/s", wind.gust_strength));
    theme::value_row(ui, "gust_frequency", format!("{:.2} Hz", wind.gust_frequency));
    theme::value_row(ui, "turbulence", format!("{:.2} m/s", wind.turbulence));
}

fn describe(name: &str, reading: Reading) -> String {
    let unit = match name {
        "position" | "center" | "min" | "max" | "length" | "rest_length" | "travel" | "gap" => " m",
        "angle" => "°",
        "velocity" => " m/s",
        "angular_velocity" => " °/s",
        "volume" => " m³",
        "mass" => " kg",
        _ if name.ends_with("force") || name.ends_with("tension") => " N",
        _ if name.ends_with("torque") => " N·m",
        _ => "",
    };
    match reading {
        Reading::Number(fraction) if name.ends_with("strain") => format!("{:.2} %", fraction * 100.0),
        Reading::Number(number) => format!("{number:.3}{unit}"),
        Reading::Count(count) => count.to_string(),
        Reading::Flag(flag) => flag.to_string(),
        Reading::Vector(value) => vector(value) + unit,
        other => format!("{other:?}"),
    }
}

fn vector(value: Vec3) -> String {
    // Adding zero turns a rounded -0 into 0.
    let [x, y, z] = ((value * 100.0).round() / 100.0 + 0.0).to_array();
    format!("{x:.2}, {y:.2}, {z:.2}")
}
