//! Exports, read back as another program would read them.

mod command;
pub mod reading;

use crate::harness::{Run, gpu};
use glam::{Vec2, Vec3, vec2, vec3};
use halyard_runtime::export::{Bake, Baked, Target, TickRange};
use reading::{Glb, Obj, bounds, point_cache};
use std::path::Path;
use tempfile::TempDir;

fn begin(out: &Path, ticks: u32) -> Bake {
    let target = Target::new(out, Default::default()).unwrap();
    let span = TickRange::new(target.format(), 0, ticks.into(), 1);
    Bake::new(gpu(), target, span).unwrap()
}

/// Bakes the first frame and `ticks` more to each of `names`.
pub fn bake<const N: usize>(run: &mut Run, ticks: u32, folder: &Path, names: [&str; N]) -> [Baked; N] {
    let mut bakes = names.map(|name| begin(&folder.join(name), ticks));
    for tick in 0..=ticks {
        let frame = run.ticks(tick.min(1)).simulation.frame();
        bakes.iter_mut().for_each(|bake| bake.add_tick(tick.into(), &[], || frame.clone()).unwrap());
    }
    bakes.map(|bake| bake.finish().unwrap())
}

#[track_caller]
fn assert_alike(measured: &[Vec3], expected: &[Vec3], tolerance: f32) {
    assert_eq!(measured.len(), expected.len());
    for (measured, expected) in measured.iter().zip(expected) {
        assert!(measured.distance(*expected) <= tolerance, "measured {measured}, expected {expected}");
    }
}

#[test]
fn a_cut_cloth_and_a_parted_rope_keep_one_vertex_order_and_every_frame() {
    let scene = r#"Scene(entities: [
        (name: "cloth", position: (0, 2, 0), cloth: (columns: 6, rows: 6, width: 1, height: 1, substeps: 2)),
        (name: "hook", position: (3, 2, 0)),
        (name: "line", rope: (from: (entity: "hook"), length: 1, segments: 6)),
    ])"#;
    let script = r#"fn tick(world) {
        if world.tick == 2 { world["line"].cut(); world["cloth"].cut(); }
        if world.tick == 5 { world["cloth"].cut(vec3(0, 0, 0), vec3(0, 3, 0)); }
    }"#;
    let (mut run, folder) = (Run::scripted(scene, script), TempDir::new().unwrap());
    let mut bakes = ["a.glb", "a.pc2"].map(|name| begin(&folder.path().join(name), 10));
    let mut drawn = Vec::new();
    for tick in 0..=10 {
        let frame = run.ticks(tick.min(1)).simulation.frame();
        bakes.iter_mut().for_each(|bake| bake.add_tick(tick.into(), &[], || frame.clone()).unwrap());
        drawn.push(run.triangles("cloth").into_flattened());
    }
    assert!(bakes.into_iter().all(|bake| bake.finish().unwrap().warnings.is_empty()));
    assert_eq!([run.number("cloth", "pieces"), run.number("line", "pieces")], [4.0, 2.0]);

    let (glb, base) = (Glb::read(&folder.path().join("a.glb")), Obj::read(&folder.path().join("a.obj")));
    let cache = point_cache(&folder.path().join("a.pc2"));
    assert_eq!(glb.names(), ["cloth", "line"]);
    for (frame, drawn) in drawn.iter().enumerate() {
        assert_alike(&glb.corners("cloth", frame), drawn, 1e-5);
        let cached: Vec<_> = base.corners.iter().map(|&vertex| cache[frame][vertex]).collect();
        assert_alike(&cached, &[glb.corners("cloth", frame), glb.corners("line", frame)].concat(), 1e-5);
    }
    // A 10 mm rope of 1 m is a closed tube before it parts, and each piece is after.
    let area = |frame| -> f32 {
        glb.corners("line", frame).as_chunks().0.iter().map(|&[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
    };
    [0, 10].into_iter().for_each(|frame| crate::harness::assert_near(area(frame), 0.01 * std::f32::consts::PI, 0.05));
    assert_alike(&bounds(&glb.corners("line", 10)), &[run.vector("line", "min"), run.vector("line", "max")], 0.01);
}

#[test]
fn what_comes_and_goes_shows_only_in_its_own_frames() {
    let scene = r#"Scene(entities: [(name: "old", collider: (shape: Box(size: (1, 1, 1))))])"#;
    let script = r#"fn tick(world) {
        if world.tick == 1 { world.spawn(`(name: "new", position: (5, 0, 0), collider: (shape: Sphere(radius: 1)))`); }
        if world.tick == 2 { world["old"].remove(); }
    }"#;
    let (mut run, folder) = (Run::scripted(scene, script), TempDir::new().unwrap());
    let [_, cached] = bake(&mut run, 3, folder.path(), ["a.glb", "a.pc2"]);
    let (glb, cache) = (Glb::read(&folder.path().join("a.glb")), point_cache(&folder.path().join("a.pc2")));
    let width = |points: &[Vec3]| (bounds(points)[1] - bounds(points)[0]).x.round();
    let widths = |name| [0, 1, 2, 3].map(|frame| width(&glb.points(name, frame)));
    assert_eq!([widths("old"), widths("new")], [[1.0, 1.0, 1.0, 0.0], [0.0, 0.0, 2.0, 2.0]]);
    assert_eq!([0, 1, 2, 3].map(|frame| width(&cache[frame][..24])), widths("old"));
    assert_eq!([0, 1, 2, 3].map(|frame| width(&cache[frame][24..])), widths("new"));
    assert!(cached.warnings[0].cause.contains("shrinks to a point"));
}

#[test]
fn shapes_keep_their_sizes_far_from_the_origin_and_names_stay_text() {
    let scene = r#"Scene(entities: [
        (name: "a \"pill\" #1", position: (2000, 1, 0), collider: (shape: Capsule(radius: 0.001, height: 0.005))),
        (name: "floor", collider: (shape: Plane)),
    ])"#;
    let (name, folder) = ("a \"pill\" #1", TempDir::new().unwrap());
    bake(&mut Run::new(scene), 0, folder.path(), ["a.GLB", "my pose.obj"]);
    let glb = Glb::read(&folder.path().join("a.GLB"));
    assert!(glb.names() == [name, "floor"] && glb.json["animations"].is_null());
    let half = vec3(0.001, 0.0025, 0.001);
    assert_alike(&bounds(&glb.attribute(name, "POSITION")), &[-half, half], 1e-8);
    let [least, most] = bounds(&glb.points("floor", 0));
    assert!(least.x < 1995.0 && most.x > 2005.0 && most.y == 0.0);
    let text = std::fs::read_to_string(folder.path().join("my pose.obj")).unwrap();
    assert!(
        text.contains("\no a__pill___1\n")
            && text.contains("\nv 2000.001000 ")
            && text.contains("mtllib my_pose.mtl\n")
    );
    assert!(folder.path().join("my_pose.mtl").is_file());
}

#[test]
fn materials_carry_their_pictures_tiling_and_alpha() {
    let folder = crate::commands::Folder::with_script("");
    let picture = image::RgbaImage::from_pixel(2, 2, image::Rgba([10, 20, 30, 40]));
    picture.save(folder.path("p.png")).unwrap();
    let scene = r##"Scene(
        materials: {
            "lace": (base_color_texture: "p.png", normal_texture: "p.png", metallic_roughness_texture: "p.png",
                     occlusion_texture: "p.png", emissive_texture: "p.png", alpha: CutOut, alpha_cutoff: 0.25, tiling: (3, 2)),
            "glass": (base_color: "#ff0000", opacity: 0.5),
        },
        entities: [(name: "lace", collider: (shape: Box(size: (1, 1, 1)))), (name: "glass", collider: (shape: Sphere(radius: 1)))],
    )"##;
    folder.write("scene.ron", scene);
    let project = halyard_runtime::project::Project::open(folder.path("scene.ron")).unwrap();
    let [_, baked] = bake(&mut Run::of(project.sources()), 0, &folder.path(""), ["a.glb", "a.obj"]);

    let glb = Glb::read(&folder.path("a.glb"));
    let [glass, lace] = [0, 1].map(|number| &glb.json["materials"][number]);
    assert_eq!(glass["alphaMode"], "BLEND");
    assert_eq!(glass["pbrMetallicRoughness"]["baseColorFactor"], serde_json::json!([1.0, 0.0, 0.0, 0.5]));
    assert!(lace["alphaMode"] == "MASK" && lace["alphaCutoff"] == 0.25);
    let metal = &lace["pbrMetallicRoughness"];
    for slot in [
        &metal["baseColorTexture"],
        &metal["metallicRoughnessTexture"],
        &lace["normalTexture"],
        &lace["occlusionTexture"],
        &lace["emissiveTexture"],
    ] {
        let png = glb.view(&glb.item("images", &glb.item("textures", &slot["index"])["source"])["bufferView"]);
        assert_eq!(image::load_from_memory(png).unwrap().to_rgba8(), picture);
    }
    assert_eq!(glb.attribute("lace", "TEXCOORD_0").into_iter().reduce(Vec2::max), Some(vec2(3.0, 2.0)));

    let library = std::fs::read_to_string(&baked.files[1]).unwrap();
    let first_pixel = |key: &str| {
        let file = library.lines().find_map(|line| line.strip_prefix(key)).unwrap();
        image::open(folder.path(file)).unwrap().to_rgba8()[(0, 0)].0
    };
    assert_eq!(
        ["map_Kd ", "map_Pr ", "map_Pm "].map(first_pixel),
        [[10, 20, 30, 40], [20, 20, 20, 255], [30, 30, 30, 255]]
    );
}
