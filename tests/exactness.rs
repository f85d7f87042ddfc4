//! The same bits after any snapshot. `selftest.rs` holds the pinned hashes.

use crate::harness::Run;
use glam::vec3;
use halyard_runtime::simulation::Input;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn busy_scene(columns: u32, crate_mass: u32) -> String {
    format!(
        "Scene(wind: (strength: 4, gust_strength: 2, turbulence: 1), entities: [
            (name: \"floor\", collider: (shape: Plane)),
            (name: \"curtain\", position: (0, 1.6, 0), cloth: (columns: {columns}, rows: 6)),
            (name: \"flag\", position: (4, 2, 0), cloth: (columns: 4, rows: 4, pinning: LeftEdge)),
            (name: \"crate\", position: (0, 0.5, 0.5), rotation: (20, 0, 30), body: Dynamic(mass: {crate_mass}),
             collider: (shape: Box(size: (0.5, 0.5, 0.5)))),
        ])"
    )
}

const COUNTER: &str = "fn state() { #{ n: 0 } }  fn tick(world) { this.n += 1; world.wind.strength = this.n % 7; }";

#[derive(Clone, Debug)]
enum Action {
    Wait(u32),
    Save(u32, u32),
    Drag(&'static str, f32),
    Release,
    Reset(&'static str),
}

fn action() -> impl Strategy<Value = Action> {
    let entity = || prop::sample::select(&["curtain", "crate", "floor"][..]);
    prop_oneof![
        3 => (1..8_u32).prop_map(Action::Wait),
        1 => (5..8_u32, 1..4_u32).prop_map(|(columns, mass)| Action::Save(columns, mass)),
        1 => (entity(), 0.0..0.5_f32).prop_map(|(entity, height)| Action::Drag(entity, height)),
        1 => Just(Action::Release),
        1 => entity().prop_map(Action::Reset),
    ]
}

/// The hash after each action.
fn perform(run: &mut Run, actions: &[Action]) -> Vec<u64> {
    let perform = |action: &Action| {
        match *action {
            Action::Wait(ticks) => run.ticks(ticks),
            Action::Save(columns, mass) => run.save(&busy_scene(columns, mass)),
            Action::Drag(entity, height) => run.apply(Input::Drag {
                entity: entity.into(),
                position: vec3(0.0, height, 0.1),
                rotation: vec3(5.0, 0.0, 0.0),
            }),
            Action::Release => run.apply(Input::ReleasePins { entity: "curtain".into() }),
            Action::Reset(entity) => run.apply(Input::Reset { entity: entity.into() }),
        };
        run.simulation.hash()
    };
    actions.iter().map(perform).collect()
}

proptest! {
    #![proptest_config(Config { cases: 10, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn restored_snapshot_runs_on_with_the_same_hashes(
        before in prop::collection::vec(action(), 2..8),
        mut after in prop::collection::vec(action(), 0..6),
    ) {
        after.push(Action::Wait(10));
        let mut run = Run::scripted(&busy_scene(6, 2), COUNTER);
        perform(&mut run, &before);
        let (hash, snapshot) = (run.simulation.hash(), run.snapshot());
        let first = perform(&mut run, &after);
        run.restore(&snapshot);
        prop_assert_eq!(run.simulation.hash(), hash);
        prop_assert_eq!(&perform(&mut run, &after), &first);

        let mut fresh = Run::new("Scene()");
        fresh.restore(&snapshot);
        prop_assert_eq!(&perform(&mut fresh, &after), &first);
    }
}
