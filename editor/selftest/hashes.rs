//! The examples give the same bits on every GPU.

use super::play::Play;
use super::{Check, Trial, Value};
use crate::window::engine::open_example;
use halyard_runtime::Diagnostic;

/// Example, ticks and hash. Each was measured alike on Mesa's software driver and on a real GPU.
pub const PINNED: &[(&str, u32, &str)] = &[
    ("beaufort_scale", 40, "6fbc54272b1505dc"),
    ("blasted_wall", 120, "b2076e5b4ece12fd"),
    ("bouncy_castle", 6, "22925bcbf1b3cdee"),
    ("brocade", 10, "4c8ac27a7533e79d"),
    ("bungee", 120, "1f2467cb4c18e6c9"),
    ("courtyard", 40, "7a797ef1ff3d25b8"),
    ("crane", 120, "a62a369f7ffcdf1f"),
    ("curtain", 30, "82558fb993fd6bc3"),
    ("demo", 120, "657924cf6ae96a55"),
    ("drape", 120, "8986d7122c41ed3b"),
    ("drape_gallery", 10, "b8440b9fd0b8a31e"),
    ("fragile_crate", 120, "d385ebb34750cb01"),
    ("goal_net", 40, "72589a4adb42fb38"),
    ("gusty_field", 20, "1b3d1f70535d67e1"),
    ("hammock", 10, "456369004f2fe394"),
    ("hanging_curtain", 60, "e1bcab50b458b262"),
    ("jelly_stairs", 60, "a804496b78dd3c3d"),
    ("kite", 20, "1e09a1173991a385"),
    ("laundry_pile", 30, "d039d97c7816dc3c"),
    ("market", 10, "17a470b37af7bbbf"),
    ("moon_flag", 20, "52750ddcf507eec9"),
    ("parachute", 15, "05582e27989e7561"),
    ("rated_rope", 120, "0576c5995fb52fdc"),
    ("rope_bridge", 240, "1955d8e7612739af"),
    ("runner", 10, "3abb79d967217f46"),
    ("shear_pin", 120, "4f419fc6d47fe9e7"),
    ("shot_sheet", 60, "7ca2ceee4c01e9a9"),
    ("sloop", 12, "5bc336d96cda3598"),
    ("spinning_sphere", 30, "71d5e74e2db0076a"),
    ("stage_curtains", 12, "7f56977d2c2cdfaa"),
    ("tablecloth", 30, "aa29f5dc4144a4a2"),
    ("torn_sail", 170, "6eb65c48f8a32229"),
    ("washing_line", 60, "11f78e44abc75d1b"),
    ("whirlwind", 120, "cf0fb13033ba1fba"),
    ("wind_mast", 20, "e2c86b206a5b7d9b"),
    ("wrung_towel", 20, "b90cba7f3977f91c"),
];

/// By then every example's script has checked its claims.
const CLAIM_TICKS: u32 = 480;

pub(super) fn hashes(trial: &mut Trial) -> Result<(), Diagnostic> {
    for &(name, ticks, expected) in PINNED {
        let project = open_example(name, None).map_err(|mut problems| problems.remove(0))?;
        let mut play = Play(project.start(trial.gpu)?);
        let got = format!("{:016x}", play.ticks(ticks)?.0.hash());
        // A failed assertion in its script stops the case.
        play.ticks(if trial.is_full { CLAIM_TICKS - ticks } else { 0 })?;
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
