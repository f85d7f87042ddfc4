//! The same bits: on every driver, and after any snapshot.

use crate::harness::{Run, gpu};
use glam::vec3;
use halyard_runtime::simulation::Input;
use halyard_runtime::{Project, Simulation};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::path::Path;

/// Scene, ticks and hash. Each was measured alike on Mesa's software driver and on a real GPU.
const PINNED: &[(&str, u32, &str)] = &[
    ("blasted_wall.ron", 120, "b2076e5b4ece12fd"),
    ("brocade.ron", 10, "fb9cb696a90d4e1f"),
    ("bungee.ron", 120, "23e8930c81e4ed8f"),
    ("curtain.ron", 30, "a70d778c91456274"),
    ("demo.ron", 120, "f5d5799418b63270"),
    ("drape.ron", 120, "f9e28242888b8251"),
    ("fragile_crate.ron", 120, "d385ebb34750cb01"),
    ("hanging_curtain.ron", 60, "3eaeb9575c1fe5b6"),
    ("jelly_stairs.ron", 60, "fce5c6f8251d9765"),
    ("market.ron", 10, "81ecd64f6224fc69"),
    ("moon_flag.ron", 20, "d6183e3bd85cfd35"),
    ("rated_rope.ron", 120, "e5d605bf8e65d034"),
    ("rope_bridge.ron", 240, "09d4089140e36705"),
    ("shear_pin.ron", 120, "636df8e77ded5334"),
    ("shot_sheet.ron", 60, "b59830b1a7c3f30d"),
    ("tablecloth.ron", 30, "d4f630102a6137e9"),
    ("torn_sail.ron", 170, "0a78ebc9a7b19f53"),
    ("washing_line.ron", 60, "e170b4dcd3933962"),
    ("whirlwind.ron", 120, "0f10496d8678a2fe"),
];

#[test]
fn shipped_scenes_give_their_pinned_hashes_and_keep_their_claims() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes");
    let mut shipped: Vec<_> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    shipped.retain(|name| name.ends_with(".ron"));
    shipped.sort();
    assert_eq!(shipped, PINNED.iter().map(|(name, ..)| *name).collect::<Vec<_>>());

    let play = |&(name, ticks, _): &(&'static str, u32, &str)| {
        let project = Project::open(folder.join(name)).unwrap();
        let mut simulation = Simulation::new(gpu(), &project.sources()).unwrap();
        (0..ticks).for_each(|_| assert_eq!(simulation.step().unwrap().problems, [], "{name}"));
        format!("{name} {ticks} {:016x}", simulation.hash())
    };
    let pinned: Vec<_> = PINNED.iter().map(|(name, ticks, hash)| format!("{name} {ticks} {hash}")).collect();
    assert_eq!(PINNED.iter().map(play).collect::<Vec<_>>(), pinned);
}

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
