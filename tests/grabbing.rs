//! The hand: it lifts, throws, is too weak to break what is tied down, and replays exactly.

use crate::harness::{Run, assert_near, gpu, sources};
use glam::{Vec3, vec3};
use halyard_runtime::physics::GrabPoint;
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::replay::Playback;
use halyard_runtime::simulation::session::Session;

const CRATE: &str = r#"(name: "it", body: Dynamic(mass: 50), collider: (shape: Box(size: (0.4, 0.4, 0.4))))"#;
const ROPE: &str = r#"(name: "it", rope: (length: 1, segments: 8))"#;
const CLOTH: &str = r#"(name: "it", cloth: (columns: 9, rows: 9, width: 1, height: 1, pinning: None))"#;
const JELLY: &str = r#"(name: "it", soft_body: (shape: Box(size: (0.3, 0.3, 0.3)), cell_size: 0.1))"#;

fn scene(entity: &str) -> String {
    format!("Scene(air_density: 0, entities: [{entity}])")
}

fn grab(spot: GrabPoint, goal: Vec3) -> Input {
    Input::Grab { entity: "it".into(), spot, goal }
}

#[test]
fn a_body_hangs_from_the_point_that_is_held() {
    let (mut run, corner) = (Run::new(&scene(CRATE)), Vec3::splat(0.2));
    run.apply(grab(GrabPoint::Offset(corner), Vec3::Y)).ticks(240);
    assert!(run.position("it").distance(Vec3::Y * (1.0 - corner.length())) < 0.01, "{}", run.position("it"));
}

#[test]
fn what_is_let_go_keeps_the_speed_of_the_hand() {
    let top = Vec3::Y * 0.15;
    for (entity, spot) in
        [(CRATE, GrabPoint::Offset(Vec3::ZERO)), (CLOTH, GrabPoint::Rest(Vec3::ZERO)), (JELLY, GrabPoint::Rest(top))]
    {
        let mut run = Run::new(&scene(entity));
        let place = |run: &Run| if entity == CRATE { run.position("it") } else { run.vector("it", "center") };
        for tick in 0..45 {
            run.apply(grab(spot, Vec3::Y * (tick as f32 * 2.0 / 60.0))).ticks(1);
        }
        let before = place(&run);
        assert!(before.y > 0.7, "{entity} was not lifted: {before}");
        run.apply(Input::Release).ticks(6);
        assert_near(place(&run).y - before.y, 2.0 * 0.1 - 9.81 * 0.1 * 0.1 / 2.0, 0.2);
    }
}

#[test]
fn a_rope_is_drawn_out_no_further_than_it_is_long() {
    let mut run = Run::new(&scene(ROPE));
    run.apply(grab(GrabPoint::Along(0.5), Vec3::X * 1000.0)).ticks(120);
    let (held, _) = run.simulation.frame().strands[0].points[4];
    assert_near(held.x, 0.5, 0.03);
}

#[test]
fn a_pinned_cloth_holds_against_a_hand_that_goes_far_away() {
    let mut run = Run::new(&scene(&CLOTH.replace("None", "TopRow")));
    run.apply(grab(GrabPoint::Rest(Vec3::NEG_Y), Vec3::Z * 1000.0)).ticks(60);
    assert_near(run.vector("it", "max").z, 1.0, 0.15);
    assert!(run.number("it", "max_strain") < 0.06);
}

#[test]
fn a_grab_is_in_the_hash_the_snapshot_and_the_replay() {
    let held = grab(GrabPoint::Rest(Vec3::ZERO), vec3(1.0, 1.0, 0.0));
    let mut run = Run::new(&scene(CLOTH));
    let free = run.simulation.hash();
    assert_ne!(run.apply(held.clone()).simulation.hash(), free);
    let snapshot = run.snapshot();
    assert_eq!(run.apply(Input::Release).simulation.hash(), free);
    run.apply(grab(GrabPoint::Along(0.5), Vec3::ZERO)).ticks(1).restore(&snapshot);

    let mut session = Session::new(gpu(), sources(&scene(CLOTH), "")).unwrap();
    session.apply(&held).unwrap();
    let mut hashes = [0; 4].map(|_| session.step().unwrap().hash).into_iter();
    let mut playback = Playback::new(gpu(), session.recording().clone()).unwrap();
    while let Some(outcome) = playback.step().unwrap() {
        assert_eq!([hashes.next().unwrap(), run.ticks(1).simulation.hash()], [outcome.hash; 2]);
    }
    assert_eq!(hashes.len(), 0);
    assert!(run.simulation.apply(&grab(GrabPoint::Along(0.5), Vec3::NAN)).is_err());
}
