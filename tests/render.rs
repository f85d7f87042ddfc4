//! What a frame looks like, judged from pixels.

use crate::harness::{Run, gpu};
use glam::{Vec3, vec3};
use halyard_runtime::project::Project;
use halyard_runtime::render::{Bounds, Camera, Quality, Renderer, Shot, still};
use halyard_runtime::sim::{Frame, Input};
use halyard_runtime::sources::ShaderSources;
use std::fs;

const SIDE: u32 = 128;
const FLOOR: &str = r#"(name: "floor", collider: (shape: Plane)),"#;
const CURTAIN: &str = r#"(name: "red", position: (0, 3, 0), cloth: (columns: 6, rows: 6, width: 2, height: 2)),"#;
const MIDDLE: Vec3 = vec3(0.0, 2.0, 0.0);
/// Where the line from the sun through the curtain's middle meets the floor.
const IN_SHADOW: Vec3 = vec3(1.875, 0.0, -1.5);

fn scene(entities: &str) -> String {
    let materials = r##"{
        "red": (base_color: "#c02020", roughness: 1),
        "one-sided": (base_color: "#c02020", double_sided: false),
    }"##;
    format!("Scene(air_density: 0, materials: {materials}, entities: [{entities}])")
}

fn after(entities: &str, ticks: u32) -> Frame {
    Run::new(&scene(entities)).ticks(ticks).simulation.frame()
}

struct Studio {
    renderer: Renderer,
}

struct Picture {
    shot: Shot,
    pixels: Vec<u8>,
}

impl Studio {
    fn new() -> Self {
        Self { renderer: Renderer::new(gpu(), &ShaderSources::new()).unwrap() }
    }

    fn take(&mut self, frame: &Frame, shot: Shot) -> Picture {
        Picture { pixels: self.renderer.pixels(frame, &shot).unwrap(), shot }
    }

    fn pick(&self, frame: &Frame, shot: &Shot, pixel: (u32, u32)) -> Option<String> {
        self.renderer.pick(frame, shot, pixel).wait().unwrap().map(|name| name.to_string())
    }
}

fn shot(target: Vec3, yaw: f32, pitch: f32) -> Shot {
    let camera = Camera { target, yaw, pitch, distance: 7.0 };
    Shot { camera, size: (SIDE, SIDE), quality: Quality::Full, selection: None }
}

fn pixel_of(shot: &Shot, point: Vec3) -> (u32, u32) {
    let screen = shot.camera.project(shot.camera.to_eye(point), 1.0).unwrap() * SIDE as f32 / 2.0;
    ((SIDE as f32 / 2.0 + screen.x) as u32, (SIDE as f32 / 2.0 - screen.y) as u32)
}

impl Picture {
    fn color(&self, (x, y): (u32, u32)) -> [i32; 3] {
        std::array::from_fn(|channel| self.pixels[(y * SIDE + x) as usize * 4 + channel].into())
    }

    fn at(&self, point: Vec3) -> [i32; 3] {
        self.color(pixel_of(&self.shot, point))
    }
}

fn is_red([red, green, blue]: [i32; 3]) -> bool {
    red > 80 && red > 2 * green && red > 2 * blue
}

#[test]
fn cloth_is_lit_evenly_on_both_sides_and_brighter_towards_the_sun() {
    let mut studio = Studio::new();
    let frame = after(CURTAIN, 1);
    for quality in [Quality::Draft, Quality::Full] {
        let [front, back] = [0.0, 3.1].map(|yaw| studio.take(&frame, Shot { quality, ..shot(MIDDLE, yaw, 0.0) }));
        assert!(is_red(front.at(MIDDLE)) && is_red(back.at(MIDDLE)), "{:?} {:?}", front.at(MIDDLE), back.at(MIDDLE));
        assert!(front.at(MIDDLE)[0] > back.at(MIDDLE)[0] + 5);
        // A flat sheet that shaded itself would be striped.
        for picture in [front, back] {
            for step in -20..=20 {
                let red = picture.at(MIDDLE + vec3(0.04, 0.03, 0.0) * step as f32)[0];
                assert!((red - picture.at(MIDDLE)[0]).abs() <= 3, "{quality:?} at {step}");
            }
        }
    }
}

#[test]
fn cloth_casts_a_shadow_on_the_ground() {
    let mut studio = Studio::new();
    let [bare, shaded] = [FLOOR.into(), format!("{FLOOR}{CURTAIN}")].map(|entities| {
        let frame = after(&entities, 1);
        studio.take(&frame, shot(IN_SHADOW, 2.0, 1.2))
    });
    assert!(shaded.at(IN_SHADOW)[0] < bare.at(IN_SHADOW)[0] * 3 / 4);
    let beside = IN_SHADOW + Vec3::X * 1.7;
    assert_eq!(shaded.at(beside), bare.at(beside));
}

#[test]
fn a_single_sided_cloth_is_neither_seen_nor_picked_from_behind() {
    let mut studio = Studio::new();
    let frame = after(&CURTAIN.replace("cloth:", r#"material: "one-sided", cloth:"#), 0);
    for (yaw, seen) in [(0.0, true), (3.1, false)] {
        let picture = studio.take(&frame, shot(MIDDLE, yaw, 0.0));
        assert_eq!(is_red(picture.at(MIDDLE)), seen);
        assert_eq!(studio.pick(&frame, &picture.shot, pixel_of(&picture.shot, MIDDLE)).is_some(), seen);
    }
}

#[test]
fn a_fallen_sheet_is_drawn_and_picked_to_the_pixel_where_it_is() {
    let mut studio = Studio::new();
    let frame = after(&CURTAIN.replace("rows: 6", "rows: 6, pinning: None, damping: 1"), 90);
    let center = Bounds::of(&frame.world.entities["red"]).unwrap().center();
    assert!(center.y < -8.0, "a second and a half of free fall is 11 m");
    let picture = studio.take(&frame, Shot { quality: Quality::Draft, ..shot(center, 0.5, 0.2) });
    assert!(is_red(picture.at(center)));
    for pixel in (0..SIDE).flat_map(|step| [(step, SIDE / 2), (SIDE / 2, step)]) {
        let expected = is_red(picture.color(pixel)).then(|| "red".into());
        assert_eq!(studio.pick(&frame, &picture.shot, pixel), expected, "{pixel:?}");
    }
}

#[test]
fn each_shape_has_its_authored_size_and_hides_what_is_behind_it() {
    let studio = Studio::new();
    let shot = shot(MIDDLE, 0.0, 0.0);
    for (shape, half_height, has_corners) in [
        ("Sphere(radius: 0.5)", 0.5, false),
        ("Box(size: (1, 1.4, 0.2))", 0.7, true),
        ("Capsule(radius: 0.5, height: 1.6)", 0.8, false),
        ("Cylinder(radius: 0.5, height: 1.4)", 0.7, true),
    ] {
        let frame = after(&format!(r#"{CURTAIN}(name: "it", position: (0, 2, 0.6), collider: (shape: {shape}))"#), 0);
        let hit = |x: f32, y: f32| {
            studio.pick(&frame, &shot, pixel_of(&shot, vec3(x, 2.0 + y, 0.6))).as_deref() == Some("it")
        };
        assert!(hit(0.43, 0.0) && hit(0.0, half_height - 0.07), "{shape}");
        assert!(!hit(0.58, 0.0) && !hit(0.0, half_height + 0.12), "{shape}");
        assert_eq!(hit(0.44, half_height - 0.05), has_corners, "{shape}");
    }
}

#[test]
fn the_selection_is_outlined_and_otherwise_unchanged() {
    let mut studio = Studio::new();
    let frame = after(CURTAIN, 0);
    let [plain, selected] =
        [None, Some("red".into())].map(|selection| studio.take(&frame, Shot { selection, ..shot(MIDDLE, 0.0, 0.0) }));
    assert_eq!(selected.at(MIDDLE), plain.at(MIDDLE));
    let [red, green, blue] = selected.at(MIDDLE + Vec3::X);
    assert!(red > 220 && green > 140 && blue < 120, "{red} {green} {blue}");
}

#[test]
fn a_scene_far_from_the_origin_looks_the_same() {
    let mut studio = Studio::new();
    let far = format!("{FLOOR}{CURTAIN}")
        .replace("(0, 3, 0)", "(2000, 303, 0)")
        .replace("collider:", "position: (2000, 300, 0), collider:");
    let [near, far] =
        [(format!("{FLOOR}{CURTAIN}"), Vec3::ZERO), (far, vec3(2000.0, 300.0, 0.0))].map(|(entities, at)| {
            let frame = after(&entities, 1);
            studio.take(&frame, shot(at + MIDDLE, 0.4, 0.3))
        });
    // The shadow map's texels lie differently, which moves a shadow's soft edge a little.
    let differing = near.pixels.iter().zip(&far.pixels).filter(|(near, far)| near.abs_diff(**far) > 8).count();
    assert!(differing < near.pixels.len() / 500, "{differing}");
}

#[test]
fn the_default_view_holds_the_whole_scene_at_any_shape_of_picture() {
    let frame = after(&format!(r#"{FLOOR}{CURTAIN}(name: "hook", position: (9, 6, -4))"#), 0);
    for aspect in [0.3, 1.0, 4.0] {
        let camera = Camera::framing(&frame.world, aspect);
        let points =
            Bounds::of(&frame.world.entities["red"]).unwrap().corners().into_iter().chain([vec3(9.0, 6.0, -4.0)]);
        let reach = points.map(|point| camera.project(camera.to_eye(point), aspect).unwrap().abs().max_element());
        assert!((0.7..1.0).contains(&reach.fold(0.0, f32::max)), "{aspect}");
    }
}

#[test]
fn an_empty_scene_is_drawn_and_an_impossible_size_is_refused() {
    let draw = |size| still(gpu(), &after("", 0), &ShaderSources::new(), size);
    assert_eq!(draw((3, 5)).unwrap().len(), 3 * 5 * 4);
    assert!(draw((1_000_000, 5)).unwrap_err().cause.contains("1000000x5"));
    assert!(draw((0, 5)).is_err());
}

#[test]
fn a_broken_render_shader_keeps_the_last_good_one() {
    let mut studio = Studio::new();
    let frame = after("", 0);
    let folder = tempfile::tempdir().unwrap();
    let (path, shaders) = (folder.path().join("scene.ron"), folder.path().join("shaders"));
    fs::write(&path, scene("")).unwrap();
    fs::create_dir_all(shaders.join("render")).unwrap();
    let mut project = Project::open(&path, Some(&shaders)).unwrap();
    let mut save = |sky: &str| {
        let built_in = halyard_shaders::built_in("render/background.wgsl").unwrap();
        fs::write(shaders.join("render/background.wgsl"), built_in.replace("sky(direction)", sky)).unwrap();
        project.poll(|input| {
            let Input::Shaders(shaders) = input else { panic!("only a shader changed") };
            Renderer::new(gpu(), shaders).map(|built| studio.renderer = built)
        });
        (is_red(studio.take(&frame, shot(MIDDLE, 0.0, 0.0)).at(MIDDLE)), project.problems())
    };
    assert_eq!(save("vec3f(0.5, 0.0, 0.0)"), (true, vec![]));
    let (still_red, problems) = save("vec3f(0.0, 0.5, nonsense)");
    assert!(still_red);
    assert!(problems[0].place().unwrap().contains("background.wgsl:"), "{problems:?}");
    assert_eq!(save("vec3f(0.0, 0.5, 0.0)"), (false, vec![]));
}
