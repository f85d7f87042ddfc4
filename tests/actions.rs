//! What scripts do to a running scene, and what they hear back from it.

use crate::harness::{Run, assert_near, gpu, sources};
use crate::joints::{DROP, block, joint, names, scene};
use glam::{Vec3, vec3};
use halyard_runtime::physics::Reading;
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::replay::Playback;
use halyard_runtime::simulation::session::Session;
use std::f32::consts::PI;

const HOOK: &str = r#"(name: "hook"),"#;
const FLOOR: &str = r#"(name: "floor", position: (0, -6, 0), collider: (shape: Plane)),"#;

/// EA is 10,000 N.
pub fn rope(name: &str, from: &str, to: &str, fields: &str) -> String {
    format!(
        r#"(name: "{name}", rope: (from: (entity: "{from}"), to: (entity: "{to}"), segments: 8, density: 0.05,
            young_modulus: 1e8, area: 1e-4, damping_ratio: 1, {fields})),"#
    )
}

fn hung_crate() -> String {
    [HOOK, &block("crate", Vec3::Y * -2.0, 10.0), &rope("line", "hook", "crate", "")].concat()
}

fn weightless(entities: &str) -> String {
    scene(entities).replace("air_density", "gravity: (0, 0, 0), air_density")
}

#[test]
fn breaks_yields_and_cuts_reach_their_hooks_once_each_in_name_order() {
    let mut parts = [
        block("a load", vec3(1.0, -1.0, 0.0), 1.0),
        block("b load", vec3(0.0, -2.0, 0.0), 1.0),
        block("c load", vec3(2.0, -1.0, 0.0), 1.0),
        joint("c", "hook", "c load", ""),
        joint("a", "hook", "a load", ""),
        rope("b", "hook", "b load", ""),
        rope("d", "hook", "winch", "yield_strain: 0.01, break_strain: 0.05"),
        format!(r#"{HOOK} (name: "winch", position: (0, 2, 0)),"#),
    ];
    let script = r#"
        fn tick(world) {
            if world.tick == 5 { for name in ["c", "b", "a", "b"] { world[name].cut(); } }
            world["winch"].position.y = 2 + 0.002 * world.tick;
        }
        fn on_break(world, event) { print(`${event.kind} ${event.entity} ${world.tick - event.tick}`); }
        fn on_yield(world, event) { print(`${event.kind} ${event.entity} ${world.tick - event.tick}`); }"#;
    let mut run = Run::scripted(&scene(&parts.concat()), script);
    let (events, prints) = run.listen(90);
    assert_eq!(prints, ["break a 1", "break b 1", "break c 1", "yield d 1", "break d 1"]);
    assert_eq!(names(&events), ["a", "b", "c", "d", "d"]);
    parts.reverse();
    assert_eq!(Run::scripted(&scene(&parts.concat()), script).listen(90).0, events);
}

#[test]
fn cut_is_told_even_if_the_rope_is_removed_or_reset_at_once() {
    let parts = [hung_crate(), rope("spare", "hook", "crate", "")].concat();
    let script = r#"fn start(world) {
        world["line"].cut(); world["line"].remove();
        world["spare"].cut(); world["spare"].reset();
    }"#;
    let mut run = Run::scripted(&scene(&parts), script);
    assert_eq!(names(&run.listen(10).0), ["line", "spare"]);
    assert_eq!(run.reading("spare", "broken"), Reading::Flag(false));
}

#[test]
fn script_reads_the_forces_in_a_rope_and_a_joint() {
    let parts = [hung_crate(), block("weight", Vec3::Y * -3.0, 5.0), joint("pin", "crate", "weight", "")].concat();
    let script = r#"fn tick(world) { if world.tick == 240 {
        let line = world["line"];
        for force in [line.tension, -line.from_force.y, line.to_force.y, world["pin"].force] { print(force); }
    } }"#;
    let (_, prints) = Run::scripted(&scene(&parts), script).listen(241);
    assert_eq!(prints.len(), 4);
    for (text, kilograms) in prints.iter().zip([15.1, 15.1, 15.0, 5.0]) {
        assert_near(text.parse().unwrap(), kilograms * 9.81, 0.02);
    }
}

#[test]
fn winch_lifts_a_load_and_lowers_it_again() {
    let script = r#"fn tick(world) {
        if world.tick < 100 { world["line"].rest_length -= 0.01; }
        if world.tick in 160..360 { world["line"].rest_length += 0.01; }
    }"#;
    let mut run = Run::scripted(&scene(&hung_crate()), script);
    for (ticks, metres) in [(160, 1.0), (280, 3.0)] {
        assert_near(run.ticks(ticks).number("line", "rest_length"), metres, 0.001);
        assert_near(-run.position("crate").y, metres * (1.0 + 98.1 / 1e4), 0.005);
        assert_near(run.number("line", "mass"), 0.05 * metres, 0.001);
    }
}

#[test]
fn detached_load_falls_with_no_break_and_the_rope_takes_another() {
    let script = r#"fn tick(world) {
        if world.tick == 300 { world["line"].detach("to"); }
        if world.tick == 330 {
            let bob = world.spawn(#{ name: "bob", position: vec3(0, -2.5, 0), body: #{ Dynamic: #{ mass: 4 } } });
            world["line"].attach("to", bob, vec3(0, 0.5, 0));
        }
    }"#;
    let mut run = Run::scripted(&scene(&hung_crate()), script);
    let hung = run.ticks(300).position("crate").y;
    assert_eq!(run.listen(30).0, []);
    assert_near(hung - run.position("crate").y, DROP, 0.02);
    assert_near(run.ticks(180).vector("line", "to_force").y, 4.0 * 9.81, 0.02);
    assert_near(run.position("bob").y, -2.5 - 2.0 * 4.0 * 9.81 / 1e4, 0.005);
    assert_eq!(run.reading("line", "broken"), Reading::Flag(false));
}

#[test]
fn spawned_entities_outlive_a_reload_and_removed_ones_stay_away_until_edited() {
    let text = |x: f32| {
        scene(&format!(
            r#"{FLOOR} (name: "post", position: (9, 0, 0)), (name: "sign", parent: "post", position: ({x}, 0, 0))"#
        ))
    };
    let script = r#"fn start(world) {
        world.spawn(`(name: "ball", position: (0, -5, 0), body: Dynamic, collider: (shape: Sphere(radius: 0.25)))`);
        world["post"].remove();
        assert(!("sign" in world));
    }
    fn tick(world) { if world.tick == 61 { world.spawn(#{ name: "sign" }); world.spawn(#{ name: "post", parent: "sign" }); } }"#;
    let mut run = Run::scripted(&text(1.0), script);
    run.ticks(30).save(&text(1.0).replace("Plane", "Plane, friction: 1")).ticks(30);
    assert_near(run.position("ball").y, -5.75, 0.001);
    assert_eq!(run.simulation.world().entities.keys().map(|name| &**name).collect::<Vec<_>>(), ["ball", "floor"]);
    assert_eq!(run.ticks(2).save(&text(2.0)).ticks(1).position("sign"), Vec3::X * 11.0);
}

#[test]
fn spawned_rope_carries_its_load_until_its_hook_is_removed() {
    let script = r#"fn tick(world) {
        if world.tick == 0 {
            world.spawn(#{ name: "line", rope: #{ from: #{ entity: "hook" }, to: #{ entity: world["crate"] } } });
            world.spawn(#{ name: "rag", position: vec3(5, 0, 0), cloth: #{ columns: 3, rows: 3 } });
        }
        if world.tick == 3 { assert(world["rag"].particles == 9); world["rag"].remove(); }
        if world.tick == 300 { world["hook"].remove(); }
    }"#;
    let mut run = Run::scripted(&scene(&[HOOK, &block("crate", Vec3::Y * -2.0, 10.0)].concat()), script);
    assert_near(run.ticks(300).vector("line", "to_force").y, 98.1, 0.02);
    assert_eq!(run.listen(30).0, []);
    assert_near(-2.0 - run.position("crate").y, DROP, 0.03);
}

#[test]
fn impulse_gives_momentum_and_spin_even_to_a_body_just_spawned() {
    let script = r#"fn start(world) {
        world["block"].apply_impulse(vec3(0, 0, 1), vec3(0.1, 0, 0));
        world.spawn(#{ name: "shot", position: vec3(0, 5, 0), body: #{ Dynamic: #{ mass: 4 } },
            collider: #{ shape: #{ Sphere: #{ radius: 0.1 } } } }).apply_impulse(vec3(8, 0, 0));
        world["shot"].velocity.y = 1;
    }"#;
    let mut run = Run::scripted(&weightless(&block("block", Vec3::ZERO, 2.0)), script);
    assert_near(run.ticks(1).vector("block", "velocity").z, 0.5, 0.001);
    assert_near(run.vector("block", "angular_velocity").y.to_radians(), -0.1 / (2.0 * 0.04 / 6.0), 0.001);
    assert!(run.vector("shot", "velocity").abs_diff_eq(vec3(2.0, 1.0, 0.0), 1e-4));
}

#[test]
fn blast_throws_bodies_ropes_and_cloth_by_the_area_that_they_show() {
    let parts = r#"
        (name: "ball", position: (-2, 0, 0), body: Dynamic(mass: 2), collider: (shape: Sphere(radius: 0.5))),
        (name: "left", position: (5, 0, -0.2)), (name: "right", position: (5, 0, 0.2)),
        (name: "cord", rope: (from: (entity: "left"), to: (entity: "right"), density: 0.1, area: 7.854e-5)),
        (name: "rag", position: (0, 0.1, 5), cloth: (columns: 3, rows: 3, width: 0.2, height: 0.2, pinning: None,
            density: 0.5, damping: 1)),"#;
    let parts = [parts, &block("near", Vec3::Y * 5.0, 1.0), &block("far", Vec3::Y * -11.0, 1.0)].concat();
    let script = r#"fn start(world) {
        world["cord"].detach("from"); world["cord"].detach("to");
        world.blast(vec3(0, 0, 0), 10, 4);
    }"#;
    let mut run = Run::scripted(&weightless(&parts), script);
    assert_near(run.ticks(15).vector("ball", "velocity").x, -4.0 * 0.8 * PI * 0.25 / 2.0, 0.001);
    assert_near(run.vector("near", "velocity").y, 4.0 * 0.5 * 0.04, 0.001);
    assert_eq!(run.vector("far", "velocity"), Vec3::ZERO);
    assert_near((run.vector("cord", "center").x - 5.0) / 0.25, 4.0 * 0.5 * 0.01 / 0.1, 0.02);
    assert_near((run.vector("rag", "center").z - 5.0) / 0.25, 4.0 * 0.5 / 0.5, 0.02);
}

#[test]
fn blast_gives_light_cloth_its_whole_impulse() {
    let rag = r#"(name: "rag", position: (0, 0.1, 5), cloth: (columns: 3, rows: 3, width: 0.2, height: 0.2, pinning: None,
        density: 0.2, damping: 1)),"#;
    let mut run = Run::scripted(&weightless(rag), "fn start(world) { world.blast(vec3(0, 0, 0), 10, 50); }");
    assert_near((run.ticks(3).vector("rag", "center").z - 5.0) * 20.0, 50.0 * 0.5 / 0.2, 0.02);
}

#[test]
fn each_landing_is_told_once_with_its_speed() {
    let parts = [FLOOR, &block("low", Vec3::Y * -5.4, 1.0), &block("high", vec3(2.0, -0.9, 0.0), 300.0)].concat();
    let script = "fn on_contact(world, hit) { print(`${hit.entity} ${hit.other} ${hit.normal.y}`); print(hit.speed); }";
    let (_, prints) = Run::scripted(&scene(&parts), script).listen(300);
    let [low, slow, high, fast] = &prints[..] else { panic!("{prints:?}") };
    assert_eq!([low, high], ["low floor 1.0", "high floor 1.0"]);
    assert_near(slow.parse().unwrap(), (2.0_f32 * 9.81 * 0.5).sqrt(), 0.02);
    assert_near(fast.parse().unwrap(), (2.0_f32 * 9.81 * 5.0).sqrt(), 0.02);
}

/// Uses every command and hook within 90 ticks.
const BUSY: &str = r#"
    fn state() { #{ heard: [] } }
    fn tick(world) {
        if world.tick < 20 { world["line"].rest_length -= 0.002; }
        switch world.tick {
            10 => { world.spawn(#{ position: vec3(3, -5, 0), body: "Dynamic", collider: #{ shape: #{ Sphere: #{ radius: 0.2 } } } }); }
            15 => world["hook"].teleport(vec3(1, 0, 0)),
            20 => world["weight"].apply_impulse(vec3(0, -60, 0)),
            25 => world.blast(vec3(0, -2, 1), 5, 20),
            30 => world["line"].detach("to"),
            32 => world["line"].attach("to", "crate"),
            45 => world["line"].cut(0.3),
            80 => world["weight"].remove(),
        }
    }
    fn on_break(world, event) { this.heard.push(event); }
    fn on_contact(world, event) { this.heard.push(event); }"#;

fn busy_scene() -> String {
    let pin = joint("pin", "crate", "weight", "break_force: 150");
    scene(&[FLOOR, &hung_crate(), &block("weight", Vec3::Y * -3.0, 2.0), &pin].concat())
}

#[test]
fn snapshot_at_any_tick_runs_on_through_breaks_to_the_same_hashes() {
    let mut run = Run::scripted(&busy_scene(), BUSY);
    let (mut snapshots, mut hashes, mut events) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..90 {
        snapshots.push(run.snapshot());
        events.extend(run.listen(1).0);
        hashes.push(run.simulation.hash());
    }
    assert_eq!(names(&events), ["pin", "line"]);
    let heard = events.iter().map(|event| event.tick as usize + 1);
    for start in [0, 12, 20, 31, 60].into_iter().chain(heard) {
        run.restore(&snapshots[start]);
        for (tick, hash) in hashes.iter().enumerate().skip(start) {
            assert_eq!(run.ticks(1).simulation.hash(), *hash, "from {start}, at {tick}");
        }
    }
}

#[test]
fn replay_repeats_commands_and_cuts_and_notices_one_that_is_missing() {
    let mut session = Session::new(gpu(), sources(&busy_scene(), BUSY)).unwrap();
    for tick in 0..90 {
        if tick == 5 {
            session.apply(&Input::Cut { entity: "pin".into() }).unwrap();
        }
        assert_eq!(session.step().unwrap().problems, []);
    }
    let mut uncut = session.recording().clone();
    uncut.timeline.iter_mut().for_each(|tick| tick.inputs.clear());
    for (recording, differs) in [(session.recording().clone(), false), (uncut, true)] {
        let mut playback = Playback::new(gpu(), recording).unwrap();
        while playback.step().unwrap().is_some() {}
        assert_eq!(playback.divergence().is_some(), differs);
    }
}

#[test]
fn bad_arguments_are_refused_at_their_line_and_change_nothing() {
    let mut run = Run::new(&busy_scene());
    let start = run.snapshot();
    let untouched = run.ticks(1).simulation.hash();
    for (line, said) in [
        (r#"world["crate"].cut()"#, "a rope, a spring or a joint"),
        (r#"world["line"].cut(2)"#, "from 0 to 1"),
        (r#"world["line"].detach("top")"#, "`to`"),
        (r#"world["pin"].detach("to")"#, "a rope or a spring"),
        (r#"world["line"].attach("to", "crat")"#, "`crate`"),
        (r#"world["line"].attach("to", "line", 0.5)"#, "itself"),
        (r#"world["line"].attach("to", "crate", 0.5)"#, "offset"),
        (r#"world["line"].attach("to", 3)"#, "its name"),
        (r#"world["line"].rest_length = -1"#, "cannot be -1"),
        (r#"world["line"].length -= 0.01"#, "`rest_length`"),
        (r#"world["line"].length = 1"#, "`rest_length`"),
        (r#"world["line"].cut"#, "`.cut()`"),
        (r#"world["crate"].remove"#, "`.remove()`"),
        ("vec3(1, 0, 0).to_string", "`.to_string()`"),
        ("world.blast", "`.blast()`"),
        (r#"world["line"].tension = 5"#, "cannot be set"),
        (r#"world["hook"].apply_impulse(vec3(1, 0, 0))"#, "a dynamic body"),
        (r#"world["crate"].apply_impulse(5)"#, "an impulse"),
        (r#"world["hook"].velocity = vec3(1, 0, 0)"#, "a dynamic body"),
        (r#"world["hook"].teleport(vec3(3e38, 0, 0))"#, "too far"),
        ("world.blast(vec3(0, 0, 0), 0, 5)", "radius"),
        ("world.blast(vec3(0, 0, 0), 1, 0.0 / 0)", "NaN"),
        (r#"world.spawn(#{ name: "crate" })"#, "already"),
        ("world.spawn(#{ postion: vec3(0, 0, 0) })", "`position`"),
        ("world.spawn(#{ body: #{ Dynamic: #{ mass: -1 } } })", "mass"),
        (r#"world.spawn(#{ parent: "hok" })"#, "hook"),
        ("world.spawn(#{ cloth: #{ columns: 3000, rows: 3000 } })", "particle_budget"),
        (r#"world.spawn("(name: ")"#, "help"),
        (r#"let gone = world["crate"]; gone.remove(); gone.remove()"#, "no entity"),
    ] {
        run.restore(&start);
        let script = format!("fn tick(world) {{\nworld[\"pin\"].cut();\n{line};\n}}");
        let outcome = run.apply(Input::Scripts(sources("Scene()", &script).scripts)).simulation.step().unwrap();
        let [problem] = &outcome.problems[..] else { panic!("{line}: {:?}", outcome.problems) };
        assert_eq!(problem.location.as_ref().map(|at| at.line), Some(3), "{problem}");
        assert!(format!("{}; help: {}", problem.cause, problem.remedy).contains(said), "{problem}");
        assert_eq!(outcome.events, [], "{line}");
        let quiet = Input::Scripts(Default::default());
        assert_eq!(run.apply(quiet).simulation.hash(), untouched, "{line}");
    }
}

#[test]
fn extreme_commands_leave_every_place_finite() {
    let mut run = Run::new(&busy_scene());
    let start = run.snapshot();
    for line in [
        r#"world["crate"].apply_impulse(vec3(3e38, 0, 0), vec3(0, 1e7, 0))"#,
        r#"world["weight"].angular_velocity = vec3(3e38, 0, 0)"#,
        r#"world["hook"].teleport(vec3(1e7, 0, 0))"#,
        r#"world["line"].attach("to", "floor", vec3(1e7, 0, 0))"#,
        r#"world["crate"].velocity = vec3(3e38, 3e38, 0)"#,
        r#"world["line"].rest_length = 0.001"#,
        "world.blast(vec3(0, -2, 0), 1e6, 1e9)",
    ] {
        run.restore(&start);
        run.apply(Input::Scripts(sources("Scene()", &format!("fn start(world) {{ {line}; }}")).scripts));
        (0..5).for_each(|_| _ = run.simulation.step().unwrap());
        assert!(["crate", "weight", "hook"].iter().all(|name| run.position(name).is_finite()), "{line}");
    }
}
