//! Terrain: its shape, its normal map, and what meets it.

use crate::harness::{Run, parse};
use glam::{Vec3, Vec3Swizzles, vec3};
use halyard_runtime::geometry::image::Pixels;
use halyard_runtime::physics::PickRay;
use halyard_runtime::scene;
use halyard_runtime::scene::Terrain;
use halyard_runtime::simulation::view::Camera;

const GROUND: &str = r#"(name: "ground", terrain:
    (size: 16, resolution: 33, height: 1, wavelength: 6, craters: 6, crater_radius: 2, seed: 3))"#;

fn on_ground(entities: &str) -> String {
    format!("(entities: [{GROUND}, {entities}])")
}

/// How far a point is above the ground that is drawn.
fn clearance(run: &Run, point: Vec3) -> f32 {
    let probe = PickRay { origin: point + Vec3::Y * 10.0, direction: Vec3::NEG_Y };
    probe.cast_solid(&run.simulation.world().entities["ground"]).unwrap() - 10.0
}

#[test]
fn hills_stay_within_their_height_and_the_clearing_is_level() {
    for resolution in [2, 16, 65] {
        let hills = Terrain { resolution, height: 2.0, clearing: 3.0, ..Terrain::default() };
        let [least, most] = hills.geometry().bounds();
        assert_eq!((least.xz(), most.xz()), (glam::Vec2::splat(-20.0), glam::Vec2::splat(20.0)));
        assert!(least.y >= -2.0 && most.y <= 2.0 && (resolution == 2 || most.y - least.y > 1.0), "{least} {most}");
        let mesh = Terrain { craters: 80, ..hills }.geometry().mesh.clone();
        assert!(mesh.positions.iter().all(|point| point.xz().length() > 3.0 || point.y == 0.0));
        assert!(mesh.vertices.iter().all(|vertex| {
            let place = mesh.positions[vertex.position as usize].xz();
            vertex.normal.y > 0.0 && vertex.uv.abs_diff_eq(place / 40.0 + 0.5, 1e-5)
        }));
    }
}

#[test]
fn a_crater_is_a_bowl_in_a_raised_rim() {
    let terrain =
        Terrain { resolution: 81, height: 0.0, wavelength: 1.0, clearing: 0.0, craters: 1, ..Terrain::default() };
    let mesh = terrain.geometry().mesh.clone();
    let floor = mesh.positions.iter().min_by(|a, b| a.y.total_cmp(&b.y)).unwrap();
    let rim = mesh.positions.iter().max_by(|a, b| a.y.total_cmp(&b.y)).unwrap();
    // A simple crater is about a fifth as deep as it is wide.
    assert!((0.15..0.25).contains(&((rim.y - floor.y) / 6.0)) && rim.y > 0.15, "{floor} {rim}");
    assert!((2.4..3.8).contains(&rim.xz().distance(floor.xz())), "{floor} {rim}");
    assert!(mesh.positions.iter().all(|point| point.xz().distance(floor.xz()) < 8.0 || point.y == 0.0));
}

#[test]
fn the_normal_map_adds_detail_to_the_slopes_of_the_mesh() {
    let normals = |terrain: Terrain| {
        let map = Terrain { resolution: 17, size: 8.0, ..terrain }.geometry().normal_map.clone();
        let Pixels::Bytes(pixels) = &map.pixels else { panic!("a normal map is bytes") };
        assert!(map.size.0 >= 8 * 16);
        let decoded = pixels.iter().map(|&[x, y, z, _]| vec3(x.into(), y.into(), z.into()) / 127.5 - 1.0);
        decoded.collect::<Vec<_>>()
    };
    assert!(normals(Terrain { height: 0.0, ..Terrain::default() }).iter().all(|it| it.abs_diff_eq(Vec3::Z, 0.01)));
    let rough = normals(Terrain { craters: 10, crater_radius: 1.0, ..Terrain::default() });
    assert!(rough.iter().all(|normal| (normal.length() - 1.0).abs() < 0.02 && normal.z > 0.0));
    let mean = rough.iter().sum::<Vec3>() / rough.len() as f32;
    let tilted = rough.iter().filter(|normal| normal.truncate().length() > 0.05).count();
    assert!(mean.truncate().length() < 0.02 && tilted > rough.len() / 3, "{mean} {tilted}");
}

#[test]
fn a_ball_rolls_over_it_to_the_same_bits_everywhere() {
    let ball =
        r#"(name: "ball", position: (5, 1.5, 4), body: Dynamic(mass: 1), collider: (shape: Sphere(radius: 0.25)))"#;
    let mut run = Run::new(&on_ground(ball));
    run.ticks(90);
    assert!((0.24..0.33).contains(&clearance(&run, run.position("ball"))));
    assert_eq!(run.simulation.hash(), 0xe836_3482_6786_f3ca);
}

#[test]
fn cloth_ropes_soft_bodies_and_rays_meet_it() {
    let scene = on_ground(
        r#"(name: "sheet", position: (4, 1, -4), rotation: (-90, 0, 0),
            cloth: (columns: 5, rows: 5, width: 0.6, height: 0.6, pinning: None, substeps: 4, colliders: ["ground"])),
        (name: "jelly", position: (0, 0.4, 0), soft_body: (shape: Box(size: (0.3, 0.3, 0.3)), cell_size: 0.15)),
        (name: "line", position: (-4, 1, 4), rope: (length: 0.5, segments: 4))"#,
    );
    let script = r#"fn start(world) { print(world.raycast(vec3(5, 9, 5), vec3(0, -1, 0)).position.y); }
        fn tick(world) { if world.tick == 0 { world["line"].cut(); } }"#;
    let mut run = Run::scripted(&scene, script);
    let (_, prints) = run.listen(70);
    assert!(clearance(&run, vec3(5.0, prints[0].parse().unwrap(), 5.0)).abs() < 1e-4);
    let fallen = run.simulation.frame().strands.pop().unwrap().points.iter().map(|point| point.0).collect();
    for points in [run.triangles("sheet").concat(), run.triangles("jelly").concat(), fallen] {
        let lowest = points.iter().map(|&point| clearance(&run, point)).fold(f32::MAX, f32::min);
        assert!((-0.01..0.08).contains(&lowest), "{lowest} at {}", points[0]);
    }
}

#[test]
fn an_edit_rebuilds_what_is_solid() {
    let scene = |size: u32| {
        format!(
            r#"(entities: [(name: "ground", terrain: (size: {size}, resolution: 5, height: 0)),
            (name: "ball", position: (3, 0.25, 0), body: Dynamic(mass: 1), collider: (shape: Sphere(radius: 0.25)))])"#
        )
    };
    let mut run = Run::new(&scene(10));
    assert!(run.ticks(30).position("ball").y > 0.24);
    assert!(run.save(&scene(4)).ticks(30).position("ball").y < -0.5);
}

#[test]
fn framing_passes_over_it_as_over_a_floor() {
    let framing = |scene: &str| Camera::framing(Run::new(scene).simulation.world(), 1.5);
    let ball = r#"(name: "ball", position: (0, 1, 0), collider: (shape: Sphere(radius: 0.5)))"#;
    assert_eq!(framing(&on_ground(ball)), framing(&format!("(entities: [{ball}])")));
    assert!(framing(&on_ground("")).distance > 10.0);
}

#[test]
fn it_is_neither_dynamic_nor_a_second_collider() {
    parse(r#"(entities: [(name: "ground", body: Kinematic, terrain: ())])"#);
    for (field, cause) in [("body: Dynamic()", "cannot be `Dynamic`"), ("collider: (shape: Plane)", "`collider` too")] {
        let problems = scene::parse("scene.ron", &format!("(entities: [(name: \"a\", terrain: (), {field})])"));
        assert!(problems.unwrap_err().iter().any(|problem| problem.cause.contains(cause)), "{field}");
    }
}
