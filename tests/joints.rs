//! Joints of every kind: what they hold, what they read and when they break. Rigs stand side by side in one scene.

use crate::harness::{Run, assert_near};
use glam::{Vec3, vec3};
use halyard_runtime::physics::{Event, Reading};
use halyard_runtime::simulation::Input;

const G: f32 = 9.81;
/// A fall of half a second.
pub const DROP: f32 = 0.5 * G * 0.25;
const KINDS: [&str; 4] = ["Fixed", "Ball", "Hinge(axis: (0, 0, 1))", "Slider(axis: (1, 0, 0))"];

pub fn scene(entities: &str) -> String {
    format!("Scene(air_density: 0, entities: [{entities}])")
}

pub fn block(name: &str, position: Vec3, mass: f32) -> String {
    let [x, y, z] = position.to_array();
    format!(
        r#"(name: "{name}", position: ({x}, {y}, {z}), body: Dynamic(mass: {mass}),
            collider: (shape: Box(size: (0.2, 0.2, 0.2)))),"#
    )
}

pub fn joint(name: &str, from: &str, to: &str, fields: &str) -> String {
    format!(r#"(name: "{name}", joint: (from: (entity: "{from}"), to: (entity: "{to}"), {fields})),"#)
}

/// The joint `name` holds "`name` load" at `arm` from "`name` hook", which is `lane` metres along Z.
fn rig(name: &str, lane: usize, arm: Vec3, mass: f32, fields: &str) -> String {
    let (hook, load) = (format!("{name} hook"), format!("{name} load"));
    let body = block(&load, arm + Vec3::Z * lane as f32, mass);
    format!(r#"(name: "{hook}", position: (0, 0, {lane})), {body} {}"#, joint(name, &hook, &load, fields))
}

pub fn names(events: &[Event]) -> Vec<&str> {
    events.iter().map(|event| event.entity.as_str()).collect()
}

#[test]
fn joint_of_any_kind_reads_its_load_and_breaks_only_past_its_rating() {
    let cases: Vec<_> = KINDS.into_iter().flat_map(|kind| [0.05, 10.0, 5000.0].map(|mass| (kind, mass))).collect();
    let rigs = cases.iter().enumerate().flat_map(|(case, &(kind, mass))| {
        [(0, "weak", 9.0), (1, "strong", 11.0)].map(|(side, name, rating)| {
            let fields = format!("kind: {kind}, break_force: {}", rating * mass);
            rig(&format!("{name} {case:02}"), 2 * case + side, -Vec3::Y, mass, &fields)
        })
    });
    let mut run = Run::new(&scene(&rigs.collect::<String>()));
    let (events, _) = run.listen(300);
    assert_eq!(names(&events), (0..cases.len()).map(|case| format!("weak {case:02}")).collect::<Vec<_>>());
    for (case, (&(_, mass), event)) in cases.iter().zip(events).enumerate() {
        assert_near(run.number(&format!("strong {case:02}"), "force"), mass * G, 0.005);
        assert_near(run.position(&format!("strong {case:02} load")).y, -1.0, 0.001);
        assert_near(event.force, mass * G, 0.02);
        assert!(event.position.distance(Vec3::Z * 2.0 * case as f32) < 0.01, "{event:?}");
        assert_eq!(run.reading(&event.entity, "broken"), Reading::Flag(true));
        assert_near(run.position(&format!("weak {case:02} load")).y + 1.0, -0.5 * G * 25.0, 0.02);
    }
}

#[test]
fn cantilever_reads_its_moment_and_breaks_only_past_break_torque() {
    let kinds = ["Fixed", "Hinge(axis: (0, 1, 0))", "Slider(axis: (1, 0, 0))"];
    let rigs = kinds.iter().enumerate().flat_map(|(case, kind)| {
        [(0, "weak", 180), (1, "strong", 215)].map(|(side, name, rating)| {
            let fields = format!("kind: {kind}, break_torque: {rating}");
            rig(&format!("{name} {case}"), 2 * case + side, Vec3::X * 2.0, 10.0, &fields)
        })
    });
    let mut run = Run::new(&scene(&rigs.collect::<String>()));
    let events = run.listen(120).0;
    assert_eq!(names(&events), ["weak 0", "weak 1", "weak 2"]);
    for event in &events {
        assert_near(event.torque.unwrap(), 10.0 * G * 2.0, 0.02);
    }
    for name in ["strong 0", "strong 1", "strong 2"] {
        assert_near(run.number(name, "torque"), 10.0 * G * 2.0, 0.01);
        assert_near(run.number(name, "force"), 10.0 * G, 0.01);
        assert!(run.position(&format!("{name} load")).y.abs() < 0.005);
    }
}

#[test]
fn each_kind_leaves_free_only_its_own_motion() {
    let mut run = Run::new(&scene(
        &[
            rig("hinge", 0, Vec3::X, 3.0, "kind: Hinge(axis: (0, 0, 1))"),
            rig("ball", 3, vec3(0.6, 0.0, 0.8), 3.0, "kind: Ball"),
            rig("slider", 6, Vec3::ZERO, 3.0, "kind: Slider(axis: (4, -3, 0))"),
        ]
        .concat(),
    ));
    // From level, a pendulum of 1 m takes 1.854 √(l/g) to reach the bottom, where it pulls with three times its weight.
    run.ticks(36);
    for (name, lane) in [("hinge", 0.0), ("ball", 3.0)] {
        assert!(run.position(&format!("{name} load")).distance(vec3(0.0, -1.0, lane)) < 0.06, "{name}");
        assert_near(run.vector(&format!("{name} load"), "velocity").length(), (2.0 * G).sqrt(), 0.02);
        assert_near(run.number(name, "force"), 3.0 * 3.0 * G, 0.03);
        assert!(run.number(name, "torque") < 0.1, "{name}");
    }
    let slid = vec3(0.8, -0.6, 0.0) * 0.5 * (0.6 * G) * 0.6 * 0.6;
    assert!(run.position("slider load").distance(slid + Vec3::Z * 6.0) < 0.02);
    assert_near(run.number("slider", "force"), 3.0 * G * 0.8, 0.01);
}

#[test]
fn slow_pendulum_never_falls_asleep_in_mid_swing() {
    let mut run = Run::new(&scene(&rig("pivot", 0, vec3(0.03, -3.0, 0.0), 10.0, "kind: Ball")));
    // Two and a half periods of 2π √(l/g).
    assert_near(run.ticks(521).position("pivot load").x, -0.03, 0.02);
}

fn chain(kind: &str, ratings: [f32; 3]) -> String {
    let bodies = ["hook", "upper", "lower", "load"];
    let blocks = [(1, 0.5), (2, 0.5), (3, 200.0)].map(|(i, mass)| block(bodies[i], Vec3::NEG_Y * i as f32, mass));
    let fields = ratings.map(|rating| format!("kind: {kind}, break_force: {rating}"));
    let joints = [0, 1, 2].map(|i| joint(&format!("pin {i}"), bodies[i], bodies[i + 1], &fields[i]));
    scene(&format!(r#"(name: "hook"), {} {}"#, blocks.concat(), joints.concat()))
}

#[test]
fn light_links_carry_a_heavy_load_without_sinking() {
    for kind in ["Fixed", "Ball"] {
        let mut run = Run::new(&chain(kind, [2100.0; 3]));
        assert_eq!(run.listen(90).0, []);
        assert_near(run.position("load").y, -3.0, 0.001);
        assert_near(run.number("pin 0", "force"), 201.0 * G, 0.002);
        assert_near(run.number("pin 2", "force"), 200.0 * G, 0.002);
    }
}

#[test]
fn shear_pin_protects_the_rest_from_a_blow() {
    let script = r#"fn tick(world) { if world.tick == 10 { world["load"].apply_impulse(vec3(0, -1000, 0)); } }"#;
    let mut run = Run::scripted(&chain("Fixed", [4000.0, 3000.0, 4000.0]), script);
    assert_eq!(names(&run.listen(12).0), ["pin 1"]);
    assert_near(run.vector("load", "velocity").y, -5.0 - G / 60.0, 0.05);
    assert_eq!(run.listen(30).0, []);
    assert_near(run.number("pin 0", "force"), 0.5 * G, 0.02);
}

#[test]
fn sleeping_load_follows_its_hook_and_falls_when_its_support_goes() {
    let rigs = |rating: u32| {
        let rated = format!("break_force: {rating}");
        let rigs = [("cut", ""), ("dragged", ""), ("orphaned", ""), ("removed", ""), ("weakened", &*rated)];
        let rigs = rigs.iter().enumerate().map(|(lane, (name, fields))| rig(name, lane, -Vec3::Y, 10.0, fields));
        scene(&rigs.collect::<String>())
    };
    let script = r#"fn tick(world) {
        if world.tick == 600 { world["cut"].cut(); world["cut"].cut(); }
        if world.tick == 600 { world["orphaned hook"].remove(); world["removed"].remove(); }
        if world.tick >= 600 { world["dragged hook"].position.y += 1.0 / 30; }
    }"#;
    let mut run = Run::scripted(&rigs(110), script);
    let (events, _) = run.ticks(600).save(&rigs(90)).listen(30);
    assert_eq!((names(&events), events[0].tick), (vec!["cut", "weakened"], 600));
    assert_near(events[0].force, 10.0 * G, 0.01);
    assert!(run.position("dragged load").y.abs() < 0.01);
    for name in ["cut", "orphaned", "removed", "weakened"] {
        assert_near(-1.0 - run.position(&format!("{name} load")).y, DROP, 0.07);
    }
}

#[test]
fn broken_joint_stays_broken_through_a_reload_until_it_is_reset() {
    let text = |rating| scene(&rig("pin", 0, -Vec3::Y, 10.0, &format!("break_force: {rating}")));
    let mut run = Run::new(&text(90));
    run.ticks(10).save(&text(110)).ticks(1);
    assert_eq!(run.reading("pin", "broken"), Reading::Flag(true));
    run.apply(Input::Reset { entity: "pin load".into() }).apply(Input::Reset { entity: "pin".into() });
    assert_eq!(run.listen(30).0, []);
    assert_near(run.position("pin load").y, -1.0, 0.001);
    assert_eq!(names(&run.apply(Input::Cut { entity: "pin".into() }).listen(5).0), ["pin"]);
}
