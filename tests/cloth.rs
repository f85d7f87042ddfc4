//! Cloth against closed-form physics, with g = 9.81.

use crate::harness::{Run, assert_near};
use glam::{Vec3, Vec3Swizzles, vec3};
use halyard_runtime::EventKind;
use halyard_runtime::scene::rotation_from_degrees;
use halyard_runtime::simulation::Input;

/// A scene of `settings`, a cloth with `placement` and `fields`, and `others`.
fn scene(settings: &str, placement: &str, fields: &str, others: &str) -> String {
    format!("Scene({settings} entities: [(name: \"cloth\", {placement} cloth: ({fields})), {others}])")
}

impl Run {
    fn center(&self) -> Vec3 {
        self.vector("cloth", "center")
    }

    fn lowest(&self) -> f32 {
        self.vector("cloth", "min").y
    }

    fn strain(&self) -> f32 {
        self.number("cloth", "max_strain")
    }

    /// Fails unless the cloth's centre and bounds move less than a millimetre in a quarter of a second.
    #[track_caller]
    fn assert_cloth_is_still(&mut self) {
        let outline = |run: &Self| ["center", "min", "max"].map(|reading| run.vector("cloth", reading));
        let before = outline(self);
        for _ in 0..3 {
            let now = outline(self.ticks(5));
            assert!((0..3).all(|index| now[index].distance(before[index]) < 1e-3), "from {before:?} to {now:?}");
        }
    }
}

fn hangs_with_its_own_weight(particles: u32) {
    let fields = format!("columns: {particles}, rows: {particles}, width: 2, height: 2, density: 0.25");
    let mut run = Run::new(&scene("", "", &fields, ""));
    run.ticks(150).assert_cloth_is_still();
    assert_near(run.number("cloth", "mass"), 1.0, 1e-6);
    assert_near(run.vector("cloth", "pin_force").y, -9.81, 0.02);
    assert!((2.0..=2.1).contains(&-run.lowest()), "hangs {} m", -run.lowest());
    assert!(run.strain() <= 0.05);
}

#[test]
fn coarse_cloth_hangs_with_its_own_weight() {
    hangs_with_its_own_weight(8);
    hangs_with_its_own_weight(32);
}

#[test]
fn fine_cloth_hangs_with_its_own_weight() {
    hangs_with_its_own_weight(128);
}

#[test]
fn knit_hangs_longer_than_canvas_and_within_the_limit() {
    let hang = |stiffness| {
        let fields = format!("columns: 8, rows: 16, width: 1, height: 2, density: 0.05, stiffness: {stiffness}");
        let mut run = Run::new(&scene("", "", &fields, ""));
        run.ticks(400);
        assert!(run.strain() <= 0.05);
        -run.lowest() - 2.0
    };
    // A strip stretches by density · g · height² / 2 over its modulus, which is 40 N/m for a knit.
    assert_near(hang(0), 0.05 * 9.81 * 4.0 / 80.0, 0.1);
    assert!(hang(1) < 0.01);
}

#[test]
fn stiff_fabric_stretches_by_its_modulus_however_few_the_substeps() {
    // Halfway from 40 to 40,000 N/m.
    let modulus = 40.0 * 1000.0_f32.sqrt();
    for (rows, substeps) in [(20, ""), (301, "substeps: 4")] {
        let fields = format!(
            "columns: 3, rows: {rows}, width: 0.3, height: 2, density: 1, stiffness: 0.5, damping: 0.9, {substeps}"
        );
        let mut run = Run::new(&scene("", "", &fields, ""));
        assert_near(-run.ticks(60).lowest() - 2.0, 9.81 * 4.0 / (2.0 * modulus), 0.02);
        assert_near(run.vector("cloth", "pin_force").y, -0.6 * 9.81, 0.02);
    }
}

#[test]
fn cloth_moves_the_same_whatever_other_cloth_shares_the_solver() {
    let flown = |others| {
        let wind = "wind: (direction: (1, 0, 0), strength: 20, turbulence: 3),";
        let mut run =
            Run::new(&scene(wind, "", "columns: 41, rows: 9, width: 1, height: 0.3, pinning: LeftEdge", others));
        ["min", "max"].map(|corner| run.ticks(15).vector("cloth", corner))
    };
    assert_eq!(flown(""), flown("(name: \"long\", position: (9, 0, 0), cloth: (columns: 300, rows: 2, substeps: 1))"));
}

#[test]
fn grid_too_long_for_one_yarn_still_hangs() {
    let mut run = Run::new(&scene("", "", "columns: 1030, rows: 3, width: 50, height: 0.1", ""));
    assert_near(run.ticks(10).vector("cloth", "pin_force").y, -9.81, 0.02);
    assert!(run.strain() <= 0.05);
}

#[test]
fn unpinned_cloth_falls_freely_anywhere_in_the_world() {
    for placement in ["", "position: (2000, 300, 0),", "position: (2000, 300, 0), rotation: (50, 20, 10),"] {
        let mut run =
            Run::new(&scene("air_density: 0,", placement, "columns: 16, rows: 16, pinning: None, damping: 1", ""));
        let start = run.center();
        let fall = start - run.ticks(60).center();
        assert_near(fall.y, 4.905, 0.02);
        assert!(fall.with_y(0.0).length() < 1e-3, "drifted by {fall}");
    }
}

#[test]
fn wind_presses_with_the_square_of_its_speed() {
    let pressure = |particles: u32, direction: f32, speed: f32, response: f32| {
        let settings = format!("gravity: (0, 0, 0), wind: (direction: (0, 0, {direction}), strength: {speed}),");
        let fields = format!(
            "columns: {particles}, rows: {particles}, width: 1, height: 1, wind_response: {response},
             pins: [(min: (-1, -2, -1), max: (1, 1, 1))]"
        );
        Run::new(&scene(&settings, "", &fields, "")).ticks(2).vector("cloth", "pin_force").z
    };
    for particles in [2, 9, 50] {
        assert_near(pressure(particles, 1.0, 10.0, 1.0), 61.25, 0.02);
        assert_near(pressure(particles, -1.0, 10.0, 1.0), -61.25, 0.02);
    }
    assert_near(pressure(9, 1.0, 20.0, 1.0), 245.0, 0.02);
    assert_eq!(pressure(9, 1.0, 20.0, 0.0), 0.0);
}

#[test]
fn gusts_travel_downwind() {
    let vane = |name, z| {
        format!(
            "(name: \"{name}\", position: (0, 0, {z}), cloth: (columns: 2, rows: 2, width: 0.1, height: 0.1, pinning: AllCorners, substeps: 1)),"
        )
    };
    let wind = "wind: (strength: 6, gust_strength: 4, gust_frequency: 0.5)";
    let mut run = Run::new(&format!("Scene({wind}, entities: [{} {}])", vane("near", 0), vane("far", 4)));
    let mut forces = Vec::new();
    for _ in 0..120 {
        run.ticks(1);
        forces.push(["near", "far"].map(|name| run.vector(name, "pin_force").z));
    }
    assert!(forces.iter().any(|[near, far]| *near > 2.0 * far));
    // At 8 m/s, a gust takes 30 ticks to cross 4 m.
    forces.iter().zip(&forces[30..]).for_each(|(then, now)| assert_near(now[1], then[0], 0.02));
}

#[test]
fn flag_flies_out_and_flutters_within_the_strain_limit() {
    let wind = "wind: (direction: (1, 0, 0), strength: 12, turbulence: 1.5),";
    let mut run = Run::new(&scene(wind, "", "columns: 24, rows: 16, width: 1.5, height: 1, pinning: LeftEdge", ""));
    let (mut reach, mut sways, mut side) = (0.0, 0, false);
    for tick in 0..300 {
        assert!(run.ticks(1).strain() <= 0.05, "strain {} in tick {tick}", run.strain());
        if tick >= 60 {
            reach += (run.vector("cloth", "max").x + 0.75) / 240.0;
            let swung = run.center().z * if side { -1.0 } else { 1.0 } > 0.005;
            sways += u32::from(swung);
            side ^= swung;
        }
    }
    assert!(reach > 1.3, "reaches {reach} m of 1.5");
    assert!(sways >= 8, "crossed its own plane {sways} times");
}

fn substeps_change_neither_the_hang_nor_the_decay_of_a_swing(curtain: &str) {
    let measure = |substeps: u32| {
        let curtain =
            |wind| scene(&format!("wind: (strength: {wind}),"), "", &format!("{curtain}, substeps: {substeps}"), "");
        let mut run = Run::new(&curtain(2));
        let blown = run.ticks(180).center();
        run.save(&curtain(0)).ticks(90);
        let swing = (0..130).map(|_| run.ticks(1).center().z.abs()).fold(0.0, f32::max);
        [blown.y, blown.z, swing]
    };
    measure(16).into_iter().zip(measure(64)).for_each(|(coarse, fine)| assert_near(coarse, fine, 0.05));
}

#[test]
fn substeps_do_not_change_a_coarse_heavy_curtain() {
    substeps_change_neither_the_hang_nor_the_decay_of_a_swing(
        "columns: 10, rows: 12, width: 1, height: 1.5, density: 1",
    );
}

#[test]
fn substeps_do_not_change_a_curtain_of_ordinary_cloth() {
    substeps_change_neither_the_hang_nor_the_decay_of_a_swing("columns: 32, rows: 26, width: 2.5, height: 2");
}

#[test]
fn pins_keep_up_with_their_entity_and_a_jump_carries_the_cloth() {
    let fields = "columns: 16, rows: 12";
    let mut run = Run::new(&scene("", "", fields, ""));
    for tick in 1..=30 {
        let position = vec3(0.0, 0.0, tick as f32 * 0.1);
        run.apply(Input::Drag { entity: "cloth".into(), position, rotation: Vec3::ZERO }).ticks(1);
        assert!((run.vector("cloth", "max").z - position.z).abs() < 1e-4, "the pins lead, at the entity");
        assert!(run.strain() <= 0.05);
    }
    let (trail, strain) = (run.center() - run.position("cloth"), run.strain());
    assert!(trail.z < -0.3);
    run.save(&scene("", "position: (100, 0, 3),", fields, ""));
    assert!((run.center() - vec3(100.0, 0.0, 3.0)).distance(trail) < 1e-3);
    assert!((run.strain() - strain).abs() < 1e-3);
    assert!((0..30).all(|_| run.ticks(1).strain() <= 0.05));
}

#[test]
fn pins_follow_another_entity_until_released() {
    let fields = "columns: 9, rows: 6, width: 2, height: 1, pinning: None,
        pins: [(min: (-1, 0, 0), max: (-1, 0, 0)), (min: (1, 0, 0), max: (1, 0, 0), to: \"hook\")]";
    let hook = |position| format!("(name: \"hook\", position: {position})");
    let mut run = Run::new(&scene("", "", fields, &hook("(1, 0, 0)")));
    // Before the first tick, an edit lays the cloth as the scene would load.
    run.ticks(1).save(&scene("", "", fields, &hook("(0.2, 1, 0)")));
    let top = run.vector("cloth", "max");
    assert!((top.y - 1.0).abs() < 1e-4, "that pin jumps with the hook, but the top is at {top}");
    run.ticks(600);
    assert!(run.center().y < 0.5, "a flat sheet must buckle, and not balance above its pins");
    assert_near(run.vector("cloth", "pin_force").y, -0.4 * 9.81, 0.02);
    run.apply(Input::ReleasePins { entity: "cloth".into() }).ticks(60);
    assert!(run.vector("cloth", "max").y < -0.5);
    assert_eq!(run.vector("cloth", "pin_force"), Vec3::ZERO);
}

const FLOOR: &str = "(name: \"floor\", collider: (shape: Plane)),";

/// A 2 m sheet with 10 cm spacing, lying flat and centred on the Y axis, with nothing to slow its fall.
fn drop_from(height: f32, others: &str) -> Run {
    let placement = format!("position: (0.03, {height}, 1.04), rotation: (90, 0, 0),");
    let fields = "columns: 21, rows: 21, width: 2, height: 2, pinning: None, damping: 1";
    Run::new(&scene("air_density: 0,", &placement, fields, others))
}

/// The height at which the vertical line through `point` meets a triangle, if it does.
fn height_over(point: Vec3, corners: [Vec3; 3]) -> Option<f32> {
    let [a, b, c] = corners.map(|corner| (corner - point).xz());
    let weights = vec3(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
    let weights = weights / weights.element_sum();
    weights.cmpge(Vec3::splat(-1e-5)).all().then(|| weights.dot(Vec3::from(corners.map(|corner| corner.y))))
}

#[test]
fn falling_cloth_passes_through_no_shape() {
    type IsInside = fn(Vec3) -> bool;
    // Each with its rotation, a level axis in its own space, and its inside there.
    let shapes: [(&str, Vec3, Vec3, IsInside); 6] = [
        ("Sphere(radius: 0.5)", Vec3::ZERO, Vec3::X * 0.3, |at| at.length() < 0.5),
        ("Box(size: (0.8, 0.01, 0.8))", Vec3::Y * 30.0, Vec3::X * 0.3, |at| {
            at.abs().cmplt(vec3(0.4, 0.005, 0.4)).all()
        }),
        ("Capsule(radius: 0.2, height: 3)", Vec3::Z * 90.0, Vec3::Y * 0.6, |at| {
            at.distance(Vec3::Y * at.y.clamp(-1.3, 1.3)) < 0.2
        }),
        ("Cylinder(radius: 0.4, height: 1)", Vec3::ZERO, Vec3::X * 0.3, |at| {
            at.xz().length() < 0.4 && at.y.abs() < 0.5
        }),
        ("Cylinder(radius: 0.01, height: 4)", Vec3::Z * 90.0, Vec3::Y * 0.6, |at| at.xz().length() < 0.01),
        ("Box(size: (4, 0.02, 0.02))", Vec3::Y * 17.0, Vec3::X * 0.6, |at| at.yz().abs().max_element() < 0.01),
    ];
    for (shape, degrees, axis, is_inside) in shapes {
        let thing =
            format!("(name: \"thing\", rotation: {:?}, collider: (shape: {shape}))", <(f32, f32, f32)>::from(degrees));
        let (mut run, rotation) = (drop_from(3.0, &thing), rotation_from_degrees(degrees));
        let mut lowest = f32::MAX;
        for tick in 0..90 {
            let triangles = run.ticks(1).triangles("cloth");
            let inside = triangles.as_flattened().iter().find(|corner| is_inside(rotation.inverse() * **corner));
            assert_eq!(inside, None, "inside {shape} in tick {tick}");
            // Particles could all be outside a thin shape that has slipped between them.
            // After it has landed, the sheet gathers along a rail and leaves the ends bare.
            let steps = if tick < 70 { -4..=4 } else { 0..=0 };
            for point in steps.map(|step| rotation * axis * (step as f32 / 4.0)) {
                let is_covered = triangles.iter().filter_map(|&it| height_over(point, it)).any(|height| height > 0.0);
                assert!(is_covered, "fell through {shape} at {point} in tick {tick}");
            }
            let pierces = |&[a, b, c]: &[Vec3; 3]| {
                let (along, normal) = (rotation * axis, (b - a).cross(c - a));
                let sides = [a.cross(b), b.cross(c), c.cross(a)].map(|side| side.dot(along));
                let is_within = sides.iter().all(|&it| it > 0.0) || sides.iter().all(|&it| it < 0.0);
                is_within && a.dot(normal).abs() < along.dot(normal).abs()
            };
            assert!(!triangles.iter().any(pierces), "{shape} is through a face in tick {tick}");
            lowest = run.lowest().min(lowest);
        }
        assert!(lowest < -0.3 || lowest < run.vector("cloth", "max").y - 0.3, "did not drape over {shape}");
    }
}

#[test]
fn cloth_thrown_into_a_corner_stays_out_of_floor_and_wall() {
    let wall = "(name: \"wall\", position: (1.5, 0, 0), rotation: (0, 0, 90), collider: (shape: Plane, friction: 0))";
    let fields = "columns: 21, rows: 21, width: 2, height: 2, pinning: None, damping: 1, gravity: (5, -9.81, 0)";
    let placement = "position: (0, 3, 1), rotation: (80, 0, 10),";
    let mut run = Run::new(&scene("air_density: 0,", placement, fields, &format!("{FLOOR} {wall}")));
    for _ in 0..120 {
        assert!(run.ticks(1).lowest() > 0.0 && run.vector("cloth", "max").x < 1.5);
    }
    assert!(run.lowest() < 0.02 && run.vector("cloth", "max").x > 1.48);
}

#[test]
fn cloth_rests_its_thickness_above_a_floor_and_right_on_its_ground_height() {
    let mut run = drop_from(3.0, FLOOR);
    run.ticks(70).assert_cloth_is_still();
    assert_near(run.lowest(), 0.01, 0.02);

    let fields = "columns: 6, rows: 6, pinning: None, ground_height: -0.5, colliders: []";
    let mut run = Run::new(&scene("", "position: (0, 0.2, 0), rotation: (90, 0, 0),", fields, FLOOR));
    assert!((0..90).all(|_| run.ticks(1).lowest() >= -0.50001));
    assert_near(run.lowest(), -0.5, 0.001);
}

#[test]
fn moving_colliders_push_and_carry_cloth() {
    let tray = "(name: \"tray\", body: Kinematic, collider: (shape: Box(size: (3, 0.02, 3)), friction: 1))";
    let fields = "columns: 8, rows: 8, width: 1, height: 1, pinning: None";
    let text = scene("air_density: 0,", "position: (0, 0.03, 0.5), rotation: (90, 0, 0),", fields, tray);
    let script = "fn tick(world) { let t = world.time; world[\"tray\"].position = vec3(t * t, 8 * t * t, 0); }";
    let mut run = Run::scripted(&text, script);
    let on_tray = run.ticks(60).center() - run.position("tray");
    assert!(on_tray.distance(vec3(0.0, 0.02, 0.0)) < 0.01, "lies at {on_tray}");
}

#[test]
fn friction_holds_on_a_gentle_slope_and_not_on_a_steep_one() {
    let slide = |degrees: f32, substeps: &str| {
        let text = format!(
            "Scene(air_density: 0, entities: [(name: \"slope\", rotation: (0, 0, {degrees}), collider: (shape: Plane, friction: 0.5)),
                (name: \"cloth\", parent: \"slope\", position: (0, 0.01, 0), rotation: (90, 0, 0),
                 cloth: (columns: 8, rows: 8, width: 1, height: 1, pinning: None, friction: 0.5, damping: 1, {substeps}))])"
        );
        let mut run = Run::new(&text);
        run.center().distance(run.ticks(60).center())
    };
    for substeps in ["", "substeps: 64"] {
        assert!(slide(20.0, substeps) < 1e-3);
        // g (sin 30° − 0.5 cos 30°) t² / 2
        assert_near(slide(30.0, substeps), 0.3286, 0.02);
    }
}

const BREEZE: &str = "wind: (strength: 3),";
const SMALL: &str = "columns: 10, rows: 8,";
const OTHER: &str = "(name: \"other\", position: (9, 0, 0), cloth: (columns: 4, rows: 4)), (name: \"ball\", position: (0, -0.7, 0.8), collider: (shape: Sphere(radius: 0.4)))";

#[test]
fn any_field_acts_from_the_next_tick_without_a_jump() {
    let mut run = Run::new(&scene(BREEZE, "", SMALL, OTHER));
    let snapshot = run.ticks(120).snapshot();
    let blown = run.center();
    assert!(blown.z > 0.3);
    let untouched = run.ticks(1).simulation.digests().to_vec();
    let changes = [
        "pinning: TopCorners",
        "pinning: LeftEdge",
        "pins: [(min: (-2, -0.3, -1), max: (0, 0, 1))]",
        "density: 0.8",
        "stiffness: 0.1",
        "strain_limit: 1.0001",
        "fabric: Silk",
        "stretch_stiffness: 300",
        "weft_stiffness: 300",
        "shear_stiffness: 40",
        "bending_stiffness: 1e-3",
        "grain: 30",
        "damping: 0.5",
        "substeps: 31",
        "solver_iterations: 3",
        "gravity: (3, 0, 0)",
        "wind_response: 2",
        "ground_height: -0.9",
        "thickness: 0.05",
        "friction: 0",
        "colliders: []",
    ];
    for change in changes {
        run.restore(&snapshot);
        run.save(&scene(BREEZE, "", &format!("{SMALL} {change}"), OTHER));
        assert_eq!(run.center(), blown, "{change}");
        assert!(run.ticks(1).center().distance(blown) < 0.1, "{change}");
        let differing: Vec<_> = run.simulation.digests().iter().filter(|digest| !untouched.contains(digest)).collect();
        assert!(matches!(differing[..], [(name, _)] if &**name == "cloth"), "{change} changed {differing:?}");
    }
}

#[test]
fn tear_strength_acts_from_the_next_tick() {
    let heavy = |fields: &str| scene(BREEZE, "", &format!("{SMALL} density: 2, pinning: TopCorners, {fields}"), "");
    let mut run = Run::new(&heavy(""));
    let hung = run.ticks(120).center();
    assert_eq!(run.save(&heavy("tear_strength: 2")).center(), hung);
    assert!(run.listen(30).0.iter().any(|event| event.kind == EventKind::Tear));
}

#[test]
fn new_size_rebuilds_that_cloth_alone_and_reset_restores_the_rest_pose() {
    let mut run = Run::new(&scene(BREEZE, "", SMALL, OTHER));
    let other = run.ticks(120).vector("other", "center");
    for (fields, particles) in [("columns: 12, rows: 9", 108.0), ("columns: 12, rows: 9, width: 1", 108.0)] {
        run.save(&scene(BREEZE, "", fields, OTHER));
        assert_eq!(run.number("cloth", "particles"), particles);
        assert!(run.center().distance(vec3(0.0, -1.0, 0.0)) < 1e-4);
        assert_eq!(run.vector("other", "center"), other);
    }
    let (position, rotation) = (vec3(0.5, 0.2, 0.0), vec3(0.0, 0.0, 90.0));
    run.apply(Input::Drag { entity: "cloth".into(), position, rotation }).ticks(5);
    run.apply(Input::ReleasePins { entity: "cloth".into() }).ticks(30);
    run.apply(Input::Reset { entity: "cloth".into() });
    assert!(run.center().distance(vec3(1.5, 0.2, 0.0)) < 1e-4);
    assert_ne!(run.ticks(1).vector("cloth", "pin_force"), Vec3::ZERO);
}

#[test]
fn cloth_that_blows_up_is_set_aside_and_named_once() {
    let text = |gravity| scene("", "", &format!("{SMALL} gravity: (0, {gravity}, 0)"), OTHER);
    let (mut run, mut calm) = (Run::new(&text("-9.81")), Run::new(&text("-9.81")));
    run.ticks(7).save(&text("-1e30"));
    let problems = run.simulation.step().unwrap().problems;
    assert!(
        matches!(&problems[..], [problem] if problem.cause.contains("\"cloth\" blew up in tick 7")),
        "{problems:?}"
    );
    assert_eq!(run.ticks(10).vector("other", "center"), calm.ticks(18).vector("other", "center"));
    assert!(run.center().is_finite());
    assert_eq!(run.simulation.frame().surfaces.unwrap().list.len(), 1);
    run.save(&text("-9.81")).ticks(5);
    assert_eq!(run.simulation.frame().surfaces.unwrap().list.len(), 2);
}
