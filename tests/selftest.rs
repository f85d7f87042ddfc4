//! Every case of `halyard selftest`, and the command itself.

use crate::harness::gpu;
use halyard_editor::selftest::{CASES, Case, hashes};
use halyard_editor::window::engine::examples;
use std::process::Command;

macro_rules! cases {
    ($($case:ident: $test:ident,)*) => {
        const TESTED: &[&str] = &[$(stringify!($case)),*];

        $(#[test]
        fn $test() {
            let checks = Case::named(stringify!($case)).unwrap().run(gpu(), false).unwrap();
            let failed: Vec<_> = checks.iter().filter(|check| !check.passed).collect();
            assert!(!checks.is_empty() && failed.is_empty(), "{failed:#?}");
        })*
    };
}

cases! {
    weight: cloth_hangs_with_its_own_weight,
    drag: wind_presses_as_on_a_flat_plate,
    friction: friction_follows_coulomb,
    ropes: ropes_and_joints_carry_true_loads,
    stretch: warp_and_weft_stretch_by_their_stiffnesses,
    shear: a_hem_shifts_by_the_shear_stiffness,
    bending: a_cantilever_dips_by_the_bending_stiffness,
    drape: cotton_drapes_within_its_published_range,
    rest_shape: meshes_keep_their_modelled_shape,
    damping: damping_never_acts_against_the_world,
    pins: pins_outlast_a_change_of_resolution,
    block: a_soft_block_shortens_and_touches_the_floor,
    beam: soft_beams_sag_truly,
    filling: meshes_with_holes_and_overlaps_are_filled,
    carrying: each_kind_of_thing_carries_each_other_kind,
    small_bodies: a_small_ball_never_passes_through_a_coarse_surface,
    crowds: partners_and_colliders_have_no_cap,
    crushing: sheets_under_a_heavy_ball_never_cross,
    wringing: a_wrung_strip_never_crosses_and_untwists,
    whirling: wound_funnelled_and_whipped_cloth_never_crosses,
    drops: seeded_harsh_drops_never_cross,
    untangling: sheets_that_start_crossed_come_gently_apart,
    solids: cloth_that_starts_in_a_solid_comes_gently_out,
    pinches: pinched_cloth_is_held_and_carries_a_crate,
    heap: a_heap_comes_to_rest_and_sleeps,
    momentum: contacts_keep_momentum,
    hashes: shipped_scenes_give_their_pinned_hashes_and_keep_their_claims,
}

#[test]
fn every_case_is_tested_and_every_example_has_a_pinned_hash() {
    assert_eq!(Vec::from_iter(CASES.iter().map(|case| case.name)), TESTED);
    assert_eq!(Vec::from_iter(examples()), Vec::from_iter(hashes::PINNED.iter().map(|(name, ..)| *name)));
}

#[test]
fn the_command_gives_expected_got_and_a_verdict() {
    let run = |line: &str| {
        let output = Command::new(env!("CARGO_BIN_EXE_halyard")).args(line.split(' ')).output().unwrap();
        (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    };
    let (status, text, _) = run("selftest drag");
    assert!(status == Some(0) && text.contains("61.25") && text.contains("2 of 2 checks passed"), "{text}");
    let report: serde_json::Value = serde_json::from_str(&run("selftest drag --json").1).unwrap();
    assert_eq!((report["passed"].as_bool(), report["checks"][1]["expected"].as_f64()), (Some(true), Some(245.0)));
    let (status, _, problem) = run("selftest bendng");
    assert!(status == Some(2) && problem.contains("did you mean `bending`?"), "{problem}");
}
