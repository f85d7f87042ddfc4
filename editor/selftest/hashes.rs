//! The examples give the same bits on every GPU.

use super::play::Play;
use super::{Check, Trial, Value};
use crate::window::engine::open_example;
use halyard_runtime::Diagnostic;

/// Example, ticks and hash. Each was measured alike on Mesa's software driver and on a real GPU.
pub const PINNED: &[(&str, u32, &str)] = &[
    ("blasted_wall", 120, "b2076e5b4ece12fd"),
    ("brocade", 10, "16851fc6336b355a"),
    ("bungee", 120, "23e8930c81e4ed8f"),
    ("curtain", 30, "ea7fd72004fcd233"),
    ("demo", 120, "724d0726d9b29a65"),
    ("drape", 120, "54a097f02a86df82"),
    ("drape_gallery", 10, "be10fa69b7f39551"),
    ("fragile_crate", 120, "d385ebb34750cb01"),
    ("hanging_curtain", 60, "8591536595173c20"),
    ("jelly_stairs", 60, "ee002e6c249c0629"),
    ("market", 10, "6f6c12f2762c33f6"),
    ("moon_flag", 20, "50fc47e788546526"),
    ("rated_rope", 120, "e5d605bf8e65d034"),
    ("rope_bridge", 240, "09d4089140e36705"),
    ("shear_pin", 120, "636df8e77ded5334"),
    ("shot_sheet", 60, "95df632b6229c8e4"),
    ("tablecloth", 30, "d8bf1045e3ecdab7"),
    ("torn_sail", 170, "bd191b90f0dd4d89"),
    ("washing_line", 60, "89531c67b8f8dfd9"),
    ("whirlwind", 120, "ef66247e0cf537f3"),
];

pub(super) fn hashes(trial: &mut Trial) -> Result<(), Diagnostic> {
    for &(name, ticks, expected) in PINNED {
        let project = open_example(name, None).map_err(|mut problems| problems.remove(0))?;
        let got = format!("{:016x}", Play(project.start(trial.gpu)?).ticks(ticks)?.0.hash());
        trial.checks.push(Check {
            case: trial.case,
            what: format!("{name} after {ticks} ticks"),
            passed: got == expected,
            expected: Value::Hash(expected.into()),
            tolerance: 0.0,
            got: Value::Hash(got),
            unit: "",
        });
    }
    Ok(())
}
