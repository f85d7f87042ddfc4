//! Formats results as text: the details of each scene, then a table of times and stretches.

use super::meter::{Stretch, StretchRule};
use super::results::{Attempt, Comparison, Measurement, Outcome, Results, SolverSetting, Times, Verdict};
use std::fmt;

/// With fewer warm-up ticks than this, the table carries a warning.
const MIN_RELIABLE_WARM_UP: u64 = 30;

pub fn lines(results: &Results) -> Vec<String> {
    let Results { version, build, adapter, ticks, warm_up_ticks, stretch_limit, benchmarks } = results;
    let mut lines = vec![
        format!("Halyard {version} ({build} build) on {adapter}"),
        format!(
            "{} ticks timed after {warm_up_ticks} of warm-up; stretch must stay within {:.0}%",
            ticks - warm_up_ticks,
            stretch_limit * 100.0
        ),
    ];
    if *warm_up_ticks < MIN_RELIABLE_WARM_UP {
        lines.push("So short a run says little: cloth has hardly moved, and its first ticks build shaders.".into());
    }
    let mut rows =
        vec![["scene", "solver", "median", "slowest 1%", "worst link", "99.9% of links", "verdict"].map(String::from)];
    for scene in benchmarks {
        lines.push(String::new());
        lines.extend(details(scene));
        let rule = if scene.stretch_rule == StretchRule::EveryEdge { "every link" } else { "99.9% of links" };
        let verdict = match (scene.links, scene.holds) {
            (0, _) => "no links to stretch".into(),
            (_, true) => format!("holds for {rule}"),
            (_, false) => format!("DOES NOT HOLD for {rule}"),
        };
        rows.push(row(&scene.name, "halyard", Some((scene.tick_ms, scene.stretch)), verdict));
        rows.extend(scene.baselines.iter().map(|baseline| {
            let figures = baseline.best.map(|best| (best.tick_ms, best.stretch));
            let mut row = row("", baseline.name, figures, conclusion(baseline, scene));
            if figures.is_some() && baseline.verdict != Verdict::Holds {
                row[2..4].iter_mut().for_each(|time| *time = format!("({time})"));
            }
            row
        }));
    }
    lines.push(String::new());
    lines.extend(aligned(&rows, 2..6));
    lines
}

fn details(scene: &Measurement) -> Vec<String> {
    let Measurement { name, particles, links, hash, substeps, memory, .. } = scene;
    let [load, warm_up, vertices] = [scene.load_ms, scene.warm_up_ms, scene.vertices_ms.median].map(time);
    let dispatches = scene.dispatches.map_or("this adapter cannot time or count passes".into(), |count| {
        format!("{:.1} dispatches (at most {})", count.mean, count.max)
    });
    let each = memory.gpu_bytes_per_particle.map_or(String::new(), |bytes| format!(" ({bytes:.0} bytes a particle)"));
    let process = memory.process_bytes.map_or(String::new(), |bytes| format!(", process {:.0} MB", bytes as f64 / 1e6));
    let mut lines = vec![
        format!("{name}: {particles} particles, {links} links, hash {hash}"),
        format!("  load {load}, warm-up {warm_up}"),
        format!("  GPU memory {:.1} MB{each}{process}", memory.gpu_bytes as f64 / 1e6),
        format!(
            "  a tick: {:.1} substeps (at most {}), {dispatches}, vertices {vertices}",
            substeps.mean, substeps.max
        ),
    ];
    if !scene.passes.is_empty() {
        let mut rows = vec![["pass", "dispatches", "each", "GPU time"].map(String::from)];
        rows.extend(scene.passes.iter().map(|pass| {
            let each = time(pass.gpu_ms / pass.dispatches);
            [pass.name.into(), format!("{:.1}", pass.dispatches), each, time(pass.gpu_ms)]
        }));
        lines.extend(aligned(&rows, 1..4).map(|line| format!("    {line}")));
    }
    lines
}

fn row(scene: &str, solver: &str, figures: Option<(Times, Stretch)>, verdict: String) -> [String; 7] {
    let shown = |(times, stretch): (Times, Stretch)| {
        [time(times.median), time(times.p99), percent(stretch.worst), percent(stretch.p99_9)]
    };
    let [median, slow, worst, p99_9] = figures.map(shown).unwrap_or_default();
    [scene.into(), solver.into(), median, slow, worst, p99_9, verdict]
}

fn conclusion(baseline: &Comparison, scene: &Measurement) -> String {
    let allowance = format!("the {} s allowance was too short", baseline.allowance_seconds);
    match (baseline.verdict, baseline.best) {
        (Verdict::Unsupported, _) => format!("not run: this baseline has no {}", baseline.lacks.join(", no ")),
        (Verdict::Holds, Some(best)) => {
            let ratio = best.tick_ms.median / scene.tick_ms.median;
            let caveat = if baseline.ended_by_allowance {
                format!("; {allowance} to rule out a cheaper one")
            } else {
                "".into()
            };
            format!("holds at {}, in {ratio:.2} times Halyard's time{caveat}", best.setting)
        }
        (Verdict::NoneHolds, Some(best)) => format!("no setting holds; longest run: {best}"),
        (_, Some(best)) => format!("none found: {allowance}; longest run: {best}"),
        (_, None) => format!("none found: {allowance}"),
    }
}

impl fmt::Display for SolverSetting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { substeps, passes } = *self;
        let (s, es) = (if substeps == 1 { "" } else { "s" }, if passes == 1 { "" } else { "es" });
        write!(f, "{substeps} substep{s} × {passes} pass{es}")
    }
}

impl fmt::Display for Attempt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let outcome = match self.outcome {
            Outcome::Held => "held to",
            Outcome::Breached => "breached by",
            Outcome::Unfinished => "was stopped at",
        };
        write!(f, "{}, {outcome} tick {}", self.setting, self.ticks)
    }
}

/// Aligns columns two spaces apart. Those in `numbers` are right-aligned.
/// Pads each column to one width, and aligns those of `numbers` to the right.
pub fn aligned<const N: usize>(rows: &[[String; N]], numbers: std::ops::Range<usize>) -> impl Iterator<Item = String> {
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    rows.iter().map(move |row| {
        let cells = row.iter().zip(widths).enumerate().map(|(column, (cell, width))| {
            if numbers.contains(&column) { format!("{cell:>width$}") } else { format!("{cell:width$}") }
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    })
}

pub fn time(milliseconds: f64) -> String {
    let decimals = [1.0, 10.0, 100.0].iter().filter(|bound| milliseconds < **bound).count();
    format!("{milliseconds:.decimals$} ms")
}

pub fn percent(strain: f32) -> String {
    let decimals = if strain < 1.0 { 2 } else { 0 };
    format!("{:.decimals$}%", strain * 100.0)
}
