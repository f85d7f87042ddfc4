//! Garments through loops, cuts, teleports and speed, and through edits, snapshots and replays.

use super::{cape, furthest_apart, particles, play};
use crate::character_files::figure;
use crate::harness::{Run, gpu};
use glam::{Quat, Vec3};
use halyard_runtime::scene::assets::Asset;
use halyard_runtime::simulation::Input;
use halyard_runtime::{ClothHandle, Control, Session};

/// Through `ticks`: the cape's highest strain, and its highest speed relative to `velocity`.
fn worst(run: &mut Run, ticks: u32, velocity: Vec3) -> (f32, f32) {
    let handle: ClothHandle = run.simulation.find("cape").unwrap();
    (0..ticks).fold((0.0, 0.0), |(strain, speed), _| {
        assert_eq!(run.ticks(1).number("cape", "crossings"), 0.0);
        let speeds = run.simulation.particles(&handle).unwrap().into_iter().map(|it| it.velocity.distance(velocity));
        (run.number("cape", "max_strain").max(strain), speeds.fold(speed, f32::max))
    })
}

fn in_heros_space(run: &Run) -> Vec<Vec3> {
    let hero = run.simulation.world().entities["hero"].world_from_local;
    particles(run, "cape").into_iter().map(|at| hero.inverse_transform_point(at)).collect()
}

#[test]
fn a_teleport_or_a_move_too_far_for_a_tick_leaves_the_cape_as_it_hung() {
    for jump in [
        "hero.teleport(vec3(500, 20, -80), vec3(0, 130, 0))",
        "hero.position = vec3(40, 0, 9)",
        "hero.rotation = vec3(0, 180, 0)",
    ] {
        let script = format!(r#"fn tick(world) {{ let hero = world["hero"]; if world.tick == 3 {{ {jump}; }} }}"#);
        let mut run = play(&figure(), "speed: 0", &cape(""), &script);
        let hung = in_heros_space(&run);
        let (strain, speed) = worst(&mut run, 10, Vec3::ZERO);
        assert!(strain < 0.01 && speed < 0.05, "{jump}: {strain} {speed}");
        assert!(run.position("hero/cape").distance(Vec3::new(0.0, 1.9, -0.3)) > 0.5);
        assert!(furthest_apart(&hung, &in_heros_space(&run)) < 0.005, "{jump}");
    }
}

#[test]
fn a_clip_that_loops_to_another_pose_or_is_switched_gives_no_jolt() {
    // The bow alone moves the cape's top at 1.5 m/s. A pose that jumped in one tick would move it at 76 m/s.
    for script in ["", r#"fn tick(world) { if world.tick == 55 { world["hero"].play("Spread"); } }"#] {
        let mut run = play(&figure(), "", &cape(""), script);
        let (strain, speed) = worst(run.ticks(54), 16, Vec3::ZERO);
        assert!(strain < 0.05 && speed < 3.0, "{strain} {speed}");
        assert!(run.vector("cape", "max").y > 1.85 && run.vector("cape", "min").y < 1.2);
    }
}

#[test]
fn root_motion_loops_as_if_it_went_on() {
    let shape_after = |seconds: f32| {
        let mut file = figure();
        file.channel(
            "Walk",
            (0, "translation"),
            "LINEAR",
            (&[0.0, seconds], &[0.0, 0.0, 0.0, 0.0, 0.0, 2.0 * seconds]),
        );
        let mut run = play(&file, r#"clip: "Walk""#, &cape(""), "");
        let root = run.ticks(36).position("hero/root");
        Vec::from_iter(particles(&run, "cape").into_iter().map(|at| at - root))
    };
    let difference = furthest_apart(&shape_after(0.5), &shape_after(5.0));
    assert!(difference < 0.002, "{difference}");
}

#[test]
fn a_cape_comes_along_at_30_metres_a_second() {
    for start in [0, 5] {
        let script = format!(r#"fn tick(world) {{ if world.tick >= {start} {{ world["hero"].position.z += 0.5; }} }}"#);
        let mut run = play(&figure(), "speed: 0", &cape(""), &script);
        let (strain, _) = worst(&mut run, 60, Vec3::Z * 30.0);
        let trail = run.position("hero").z - run.vector("cape", "center").z;
        assert!(strain <= 0.05 && (0.45..0.75).contains(&trail), "{strain} {trail}");
    }
}

#[test]
fn tuning_keeps_the_motion_and_a_finer_mesh_is_draped_where_the_character_now_is() {
    let script = r#"fn tick(world) { world["hero"].position.x += 0.02; }"#;
    let mut run = play(&figure(), "speed: 0", &cape(""), script);
    let before = particles(run.ticks(30), "cape");
    let tune = |entity: &mut halyard_runtime::scene::Entity| {
        entity.cloth.as_mut().unwrap().skin.as_mut().unwrap().max_distance = Some(0.5.into());
    };
    run.simulation.update_entity("cape", tune).unwrap();
    assert_eq!(particles(&run, "cape"), before);
    run.simulation.update_entity("cape", |it| it.cloth.as_mut().unwrap().mesh.as_mut().unwrap().subdivide = 3).unwrap();
    assert_eq!(run.number("cape", "particles"), 81.0);
    assert!((run.vector("cape", "center").x - 0.6).abs() < 0.05);
}

#[test]
fn a_reloaded_file_and_a_removed_wearer_leave_the_garment_whole() {
    let mut run = play(&figure(), "speed: 0", &cape(""), "");
    let mut taller = figure();
    taller.json["nodes"][0]["translation"][1] = 0.5.into();
    let files = [("hero.glb".into(), Asset::new(taller.glb()))].into();
    run.ticks(2).apply(Input::Assets { files, edits: Vec::new() });
    assert!((run.ticks(2).vector("cape", "max").y - 2.4).abs() < 1e-3);

    let script = r#"fn tick(world) { if world.tick == 1 { world["hero"].remove(); } }"#;
    assert!(play(&figure(), "", &cape(""), script).ticks(40).vector("cape", "max").y < 1.0);
}

#[test]
fn snapshots_and_replays_are_exact_through_a_blend_a_cut_and_a_teleport() {
    let scene = format!(
        r#"Scene(entities: [(name: "hero", character: (path: "hero.glb", speed: 4)), {}])"#,
        cape("motion_share: 0.5")
    );
    let script = r#"fn tick(world) {
        if world.tick == 18 { world["hero"].play("Spread", 0.1); }
        if world.tick == 26 { world["hero"].play("Bow"); }
    }"#;
    let mut session = Session::new(gpu(), figure().sources(&scene, script)).unwrap();
    for tick in 0..30 {
        let position = Vec3::X * if tick < 8 { 0.02 * tick as f32 } else { 9.0 };
        session.apply(&Input::Drag { entity: "hero".into(), position, rotation: Vec3::ZERO }).unwrap();
        session.step().unwrap();
    }
    session.recording().verify(gpu()).unwrap();

    let mut run = Run::of(figure().sources(&scene, script));
    run.simulation.move_entity("hero", Vec3::X * 0.1, Quat::IDENTITY).unwrap();
    let snapshot = run.ticks(10).snapshot();
    let hash = run.ticks(20).simulation.hash();
    run.restore(&snapshot);
    assert_eq!(run.ticks(20).simulation.hash(), hash);
}

#[test]
fn an_edited_capsule_leaves_the_garment_in_play() {
    let scene = |overrides: &str| {
        format!(
            r#"Scene(entities: [(name: "hero", character: (path: "hero.glb", overrides: {{ {overrides} }})), {}])"#,
            cape("")
        )
    };
    let mut run = Run::of(figure().sources(&scene(""), ""));
    let before = particles(run.ticks(10), "cape");
    run.save(&scene(r#""waist collider": (collider: (shape: Sphere(radius: 0.4)))"#));
    assert_eq!(particles(&run, "cape"), before);
    assert!(worst(&mut run, 10, Vec3::ZERO).0 < 0.05);
}

#[test]
fn a_separate_garment_stays_on_a_character_that_a_script_places_at_the_start() {
    let sash = r#"(name: "sash", position: (0, 1.9, 0.3), cloth: (columns: 3, rows: 3, width: 0.2, height: 1, skin: (to: "hero")))"#;
    let script = r#"fn start(world) { world["hero"].teleport(vec3(7, 0, 0)); world["marker"].remove(); }"#;
    let mut run = play(&figure(), "speed: 0", &format!(r#"{sash}, (name: "marker")"#), script);
    assert!((run.ticks(2).vector("sash", "center").x - 7.0).abs() < 0.01);
}
