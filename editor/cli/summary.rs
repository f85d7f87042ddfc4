//! Formats a run's report as text.

use halyard_runtime::physics::{Event, Reading, TICKS_PER_SECOND};
use halyard_runtime::simulation::report::Report;

/// Entities beyond this many are only counted.
pub const MAX_LISTED: usize = 40;

pub fn lines(report: &Report) -> Vec<String> {
    let seconds = report.ticks as f32 / TICKS_PER_SECOND as f32;
    let mut lines = vec![
        format!("{} ticks ({} s) on {}", report.ticks, number(seconds), report.adapter),
        format!("hash {}", report.hash),
    ];
    for (name, readings) in report.entities.iter().take(MAX_LISTED) {
        let is_worth_showing =
            |&&(field, value): &&(&str, Reading)| field != "rotation" || format_reading(value) != "(0, 0, 0)";
        lines.push(name.to_string());
        let readings = readings.0.iter().filter(is_worth_showing);
        lines.extend(readings.map(|(field, value)| format!("  {field:<17} {}", format_reading(*value))));
    }
    if report.entities.len() > MAX_LISTED {
        lines.push(format!("and {} more entities, which --json lists", report.entities.len() - MAX_LISTED));
    }
    lines.extend(report.events.iter().map(event_line));
    lines
}

pub fn event_line(event: &Event) -> String {
    let (kind, position) =
        (format!("{:?}", event.kind).to_lowercase(), format_reading(Reading::Vector(event.position)));
    let torque = event.torque.map_or(String::new(), |torque| format!(" and {} N·m", number(torque)));
    format!("tick {}: {kind} of {} at {position}, {} N{torque}", event.tick, event.entity, number(event.force))
}

pub fn format_reading(reading: Reading) -> String {
    match reading {
        Reading::Number(value) => number(value),
        Reading::Count(count) => count.to_string(),
        Reading::Flag(flag) => flag.to_string(),
        Reading::Vector(vector) => format!("({})", vector.to_array().map(number).join(", ")),
        other => format!("{other:?}"),
    }
}

fn number(value: f32) -> String {
    // Adding zero clears a negative zero.
    ((f64::from(value) * 1e4).round() / 1e4 + 0.0).to_string()
}
