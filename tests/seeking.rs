//! Going back in a recording, and on from there.

use crate::harness::{gpu, parse, sources};
use glam::vec3;
use halyard_runtime::physics::EventKind;
use halyard_runtime::scene::Edit;
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::replay::{Playback, Recording};
use halyard_runtime::simulation::session::{Seekable, Session};
use halyard_runtime::{Simulation, Sources};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const YARD: &str = r#"Scene(entities: [
    (name: "ground", collider: (shape: Plane)),
    (name: "hook", position: (2, 1, 0)),
    (name: "line", position: (-2, 2, 0), rope: (length: 1, segments: 4)),
    (name: "flag", position: (0, 2, 1), cloth: (columns: 4, rows: 4, substeps: 4, pinning: TopRow)),
    (name: "ball", position: (0, 0.4, 0), body: Dynamic(mass: 1), collider: (shape: Sphere(radius: 0.2))),
])"#;

/// A ball falls through a weak sheet, while a weight snaps its line.
const IMPACT: &str = r#"Scene(entities: [
    (name: "sheet", rotation: (90, 0, 0), cloth: (columns: 9, rows: 9, width: 1, height: 1, tear_strength: 30,
        pins: [(min: (-1, -0.01, -1), max: (1, 0.01, 1)), (min: (-1, -1.01, -1), max: (1, -0.99, 1))])),
    (name: "ball", position: (0, 0.3, -0.5), body: Dynamic(mass: 20), collider: (shape: Sphere(radius: 0.2))),
    (name: "weight", position: (3, -0.8, 0), body: Dynamic(mass: 50), collider: (shape: Sphere(radius: 0.1))),
    (name: "line", position: (3, 0, 0), rope: (length: 1, segments: 4, break_strain: 0.002, to: (entity: "weight"))),
])"#;

fn script(gain: u32) -> String {
    format!(
        "fn state() {{ #{{ sum: 0.0 }} }}
        fn tick(world) {{ this.sum += {gain} * sin(world.time); world.wind.strength = this.sum % 3.0; }}"
    )
}

fn yard() -> Sources {
    sources(YARD, &script(1))
}

fn play(session: &mut Session, ticks: u64) {
    (0..ticks).for_each(|_| assert_eq!(session.step().unwrap().problems, []));
}

fn hook_at(height: f32) -> Input {
    Input::Edits(vec![Edit::Move {
        entity: "hook".into(),
        position: vec3(2.0, height, 0.0),
        rotation: vec3(0.0, 0.0, 0.0),
    }])
}

fn hook_height(session: &Session) -> f32 {
    session.simulation().world().entities["hook"].world_from_local.translation.y
}

fn hashes(recording: &Recording) -> Vec<u64> {
    recording.timeline.iter().map(|tick| tick.after.hash).collect()
}

fn replayed(recording: Recording) -> u64 {
    let mut playback = Playback::new(gpu(), recording).unwrap();
    while playback.step().unwrap().is_some() {}
    assert_eq!(playback.divergence(), None);
    playback.simulation().hash()
}

#[test]
fn a_rewind_into_an_impact_runs_on_to_the_hash_of_the_unbroken_run() {
    let mut session = Session::new(gpu(), sources(IMPACT, &script(1))).unwrap();
    let events: Vec<_> = (0..40).flat_map(|_| session.step().unwrap().events).collect();
    let tick_of = |kind| events.iter().find(|event| event.kind == kind).unwrap_or_else(|| panic!("no {kind:?}")).tick;
    let recorded = hashes(session.recording());
    for tick in [tick_of(EventKind::Tear) + 1, tick_of(EventKind::Break), 31] {
        session.seek(tick).unwrap();
        assert_eq!((session.tick(), session.simulation().hash()), (tick, recorded[tick as usize - 1]));
        play(&mut session, 40 - tick);
        assert_eq!((session.simulation().hash(), session.divergence()), (recorded[39], None));
    }

    let mut playback = Playback::new(gpu(), session.recording().clone()).unwrap();
    for tick in [33, 20, 40] {
        playback.seek(tick).unwrap();
        assert_eq!((playback.simulation().hash(), playback.divergence()), (recorded[tick as usize - 1], None));
    }
}

#[test]
fn a_branch_keeps_the_latest_edits_and_the_future_that_it_gave_up() {
    let mut session = Session::new(gpu(), yard()).unwrap();
    play(&mut session, 20);
    session.apply(&hook_at(5.0)).unwrap();
    play(&mut session, 5);
    session.mark(3, Some("early".into()));
    session.mark(24, Some("late".into()));
    let first = session.recording().clone();

    session.seek(10).unwrap();
    session.apply(&Input::Edits(vec![Edit::Remove { entity: "nothing".into() }])).unwrap_err();
    assert_eq!((hook_height(&session), session.recorded_ticks()), (1.0, 25));
    session.apply(&Input::Cut { entity: "line".into() }).unwrap();
    assert_eq!((hook_height(&session), session.recorded_ticks(), session.take_branch()), (5.0, 10, Some(10)));
    assert_eq!(session.recording().markers, first.markers[..1], "a marker past the end goes with its run");
    play(&mut session, 3);
    let second = session.recording().clone();
    session.seek(4).unwrap();
    session.apply(&hook_at(6.0)).unwrap();
    session.restart(gpu(), yard()).unwrap();

    assert_eq!(session.earlier_runs(), [25, 13]);
    for (index, run) in [first, second].iter().enumerate() {
        let kept = session.earlier_run(index).unwrap();
        assert_eq!((hashes(&kept), &kept.markers), (hashes(run), &run.markers));
        assert_eq!(replayed(kept), *hashes(run).last().unwrap());
    }
}

#[test]
fn a_snapshot_brings_back_the_shaders_of_its_time() {
    let mut run = crate::harness::Run::new(&YARD.replace("Scene(", "Scene(wind: (strength: 5),"));
    let start = run.snapshot();
    let usual = run.ticks(2).simulation.hash();
    let wind = halyard_shaders::built_in("sim/wind.wgsl").unwrap().replace("fn wind_at(", "fn usual(");
    let wind = wind + "fn wind_at(at: vec3f) -> vec3f { return usual(at) * 2.0; }";
    run.restore(&start);
    let edited = run.apply(Input::Shaders([("sim/wind.wgsl".into(), wind)].into())).snapshot();
    let stormy = run.ticks(2).simulation.hash();
    assert_ne!(usual, stormy);
    for (snapshot, hash) in [(start, usual), (edited, stormy)] {
        run.restore(&snapshot);
        assert_eq!(run.ticks(2).simulation.hash(), hash);
    }
}

#[test]
fn only_the_latest_earlier_runs_are_kept() {
    let mut session = Session::new(gpu(), sources("(entities: [(name: \"hook\")])", "")).unwrap();
    for round in 1..=40 {
        play(&mut session, 2);
        session.seek(round).unwrap();
        session.apply(&hook_at(round as f32)).unwrap();
    }
    assert_eq!(session.earlier_runs(), Vec::from_iter(10..=41));
    let oldest = session.earlier_run(0).unwrap();
    assert_eq!(replayed(oldest.clone()), hashes(&oldest)[9]);
}

#[test]
fn a_loop_plays_the_same_seconds_and_the_same_cut_with_a_new_script() {
    let (cut, new) = (Input::Cut { entity: "line".into() }, Input::Scripts(sources(YARD, &script(2)).scripts));
    let mut session = Session::new(gpu(), yard()).unwrap();
    session.set_loop(Some(5..20));
    play(&mut session, 15);
    session.apply(&cut).unwrap();
    play(&mut session, 5);
    session.seek(9).unwrap();
    session.apply(&new).unwrap();
    assert!(session.is_loop_stale());
    session.seek(5).unwrap();
    play(&mut session, 15);

    let mut straight = Session::new(gpu(), yard()).unwrap();
    for (ticks, input) in [(5, &new), (10, &cut)] {
        play(&mut straight, ticks);
        straight.apply(input).unwrap();
    }
    play(&mut straight, 5);
    assert_eq!(hashes(session.recording()), hashes(straight.recording()));
    assert_eq!((session.earlier_runs(), session.is_loop_stale()), (vec![20], false));
}

#[test]
fn ten_times_the_length_stays_within_the_bound_and_evenly_spread() {
    // Nearly all of this state is a script's: 1,000 numbers of at least 8 bytes.
    let hoard = "fn state() { let kept = []; kept.pad(1000, 0.5); #{ kept: kept } }";
    let falling = r#"Scene(entities: [(name: "ball", body: Dynamic(mass: 1), collider: (shape: Sphere(radius: 1)))])"#;
    let mut session = Session::new(gpu(), sources(falling, hoard)).unwrap();
    play(&mut session, 150);
    let (bound, count) = (session.snapshots().bytes(), session.snapshots().ticks().count());
    assert!(count > 5 && bound > count * 8_000, "{count} snapshots in {bound} bytes");
    session.snapshots().limit(bound);
    for _ in 150..1500 {
        session.step().unwrap();
        assert!(session.snapshots().bytes() <= bound);
    }
    let ticks: Vec<_> = session.snapshots().ticks().chain([1500]).collect();
    assert!(
        ticks.len() <= count + 1 && ticks.windows(2).all(|pair| pair[1] - pair[0] <= 2 * 1500 / count as u64),
        "{ticks:?}"
    );
    let recorded = hashes(session.recording());
    session.seek(7).unwrap();
    assert_eq!((recorded.len(), session.simulation().hash()), (1500, recorded[6]));
}

/// What the user has done, kept without any snapshot: each tick's inputs, and what has been authored so far.
struct Diary {
    inputs: Vec<Vec<Input>>,
}

impl Diary {
    fn note(&mut self, tick: usize, input: Input) {
        let future = self.inputs.split_off(tick + 1).concat();
        let last_edit = future.iter().rfind(|input| matches!(input, Input::Edits(_)));
        let last_script = future.iter().rfind(|input| matches!(input, Input::Scripts(_)));
        self.inputs[tick].extend(last_edit.into_iter().chain(last_script).cloned().chain([input]));
    }

    fn straight_hash(&self) -> u64 {
        let mut simulation = Simulation::new(gpu(), &yard()).unwrap();
        for (tick, inputs) in self.inputs.iter().enumerate() {
            if tick > 0 {
                simulation.step().unwrap();
            }
            inputs.iter().for_each(|input| simulation.apply(input).unwrap());
        }
        simulation.hash()
    }
}

fn input_of(kind: u8, number: u32) -> Input {
    match kind {
        0 => Input::Scripts(sources(YARD, &script(number)).scripts),
        1 => {
            let mut settings = parse(YARD).settings;
            settings.gravity.y = -(number as f32);
            Input::Edits(vec![Edit::Settings(settings.into())])
        }
        2 => Input::Cut { entity: ["line", "flag"][number as usize % 2].into() },
        _ => Input::Reset { entity: ["line", "flag", "ball"][number as usize % 3].into() },
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 6, rng_seed: RngSeed::Fixed(6), failure_persistence: None, max_shrink_iters: 20, ..ProptestConfig::default()
    })]

    #[test]
    fn any_mix_of_inputs_seeks_and_branches_ends_on_the_hash_of_a_straight_run(
        is_cramped: bool,
        deeds in prop::collection::vec((0..10_u8, 0..20_u32), 20..30),
    ) {
        let (mut session, mut diary) = (Session::new(gpu(), yard()).unwrap(), Diary { inputs: vec![Vec::new()] });
        if is_cramped {
            session.snapshots().limit(100_000);
        }
        for (kind, number) in deeds {
            match kind {
                0..4 => {
                    diary.note(session.tick() as usize, input_of(kind, number));
                    session.apply(&input_of(kind, number)).unwrap();
                }
                4..7 => session.seek(session.recorded_ticks() * u64::from(20 + number) / 40).unwrap(),
                _ => {
                    let reached = session.tick() as usize + number as usize;
                    diary.inputs.resize(diary.inputs.len().max(reached + 1), Vec::new());
                    play(&mut session, number.into());
                }
            }
        }
        session.seek(u64::MAX).unwrap();
        prop_assert_eq!(session.divergence(), None);
        prop_assert_eq!(session.simulation().hash(), diary.straight_hash());
        prop_assert_eq!(session.simulation().hash(), replayed(session.recording().clone()));
    }
}
