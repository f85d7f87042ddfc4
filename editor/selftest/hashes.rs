//! The examples give the same bits on every GPU.

use super::play::Play;
use super::{Check, Trial, Value};
use crate::window::engine::open_example;
use halyard_runtime::Diagnostic;

/// Example, ticks and hash. Each was measured alike on Mesa's software driver and on a real GPU.
pub const PINNED: &[(&str, u32, &str)] = &[
    ("blasted_wall", 120, "b2076e5b4ece12fd"),
    ("brocade", 10, "16851fc6336b355a"),
    ("bungee", 120, "1f2467cb4c18e6c9"),
    ("crane", 120, "a62a369f7ffcdf1f"),
    ("curtain", 30, "ea7fd72004fcd233"),
    ("demo", 120, "f48410df23f2b78c"),
    ("drape", 120, "98c531bae0daa2af"),
    ("drape_gallery", 10, "028d4211d9bdf716"),
    ("fragile_crate", 120, "d385ebb34750cb01"),
    ("goal_net", 40, "72589a4adb42fb38"),
    ("hammock", 10, "1fbf919c5e20dbf1"),
    ("hanging_curtain", 60, "8591536595173c20"),
    ("jelly_stairs", 60, "aad62660ff876c60"),
    ("laundry_pile", 30, "ed12c5bc6d42fb34"),
    ("market", 10, "48150557f70910e9"),
    ("moon_flag", 20, "50fc47e788546526"),
    ("rated_rope", 120, "0576c5995fb52fdc"),
    ("rope_bridge", 240, "1955d8e7612739af"),
    ("runner", 10, "7ca7ea10dd32c87b"),
    ("shear_pin", 120, "4f419fc6d47fe9e7"),
    ("shot_sheet", 60, "0890e15354016443"),
    ("sloop", 12, "5fbc47a38a86dc05"),
    ("spinning_sphere", 30, "52d1c406c7fbaa2b"),
    ("stage_curtains", 12, "9b6ab3b8f96b680c"),
    ("tablecloth", 30, "b561a6ec7c9759f9"),
    ("torn_sail", 170, "88acf4dfb47fc197"),
    ("washing_line", 60, "f19f9ce741ea8623"),
    ("whirlwind", 120, "1359abfa431d4fc9"),
    ("wrung_towel", 20, "48de8c818cedc0e1"),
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
