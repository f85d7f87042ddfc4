//! A rope bridge, where a load reaches the ropes only through rigid contacts.

use super::bridge_scene::{CABLE_DENSITY, PLANK_MASS, PLANKS, bridge};
use super::{GRAVITY, assert_still, pull_on_ends};
use crate::harness::{Run, assert_near};
use halyard_runtime::simulation::Input;

fn settled(load: f32, rigidity: f32) -> Run {
    println!("{load} kg, EA = {rigidity} N");
    let mut run = Run::new(&bridge(load, rigidity));
    assert_still(run.ticks(900), "box");
    assert!(run.position("box").y > -2.0);
    let mass = load + PLANKS as f32 * PLANK_MASS + 21.0 * CABLE_DENSITY;
    assert_near(pull_on_ends(&run, "near").y + pull_on_ends(&run, "far").y, -mass * GRAVITY, 0.02);
    run
}

#[test]
fn bridge_carries_a_box_until_a_cable_is_cut() {
    let mut run = settled(80.0, 1e6);
    assert!(run.apply(Input::Cut { entity: "near".into() }).ticks(150).position("box").y < -8.0);
}

#[test]
fn bridge_is_still_under_any_load_at_any_stiffness() {
    for (load, rigidity) in [(20.0, 1e5), (20.0, 1e8), (200.0, 1e7), (500.0, 1e5), (500.0, 1e8)] {
        settled(load, rigidity);
    }
}
