//! What a frame looks like, judged from pixels.

use crate::harness::{Run, gpu};
use glam::{Vec3, vec3};
use halyard_runtime::physics::{Frame, Strand};
use halyard_runtime::project::Project;
use halyard_runtime::render::{DrawOptions, Quality, Renderer};
use halyard_runtime::scene::sources::ShaderSources;
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::view::{Bounds, Camera};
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
    shot: DrawOptions,
    pixels: Vec<u8>,
}

impl Studio {
    fn new() -> Self {
        Self { renderer: Renderer::new(gpu(), &ShaderSources::new()).unwrap() }
    }

    fn take(&mut self, frame: &Frame, shot: DrawOptions) -> Picture {
        Picture { pixels: self.renderer.pixels(frame, &shot).unwrap(), shot }
    }

    fn pick(&self, frame: &Frame, shot: &DrawOptions, pixel: (u32, u32)) -> Option<String> {
        self.renderer.pick(frame, shot, pixel).wait().unwrap().map(|hit| hit.entity.to_string())
    }
}

fn shot(target: Vec3, yaw: f32, pitch: f32) -> DrawOptions {
    let camera = Camera { target, yaw, pitch, distance: 7.0, ..Camera::default() };
    DrawOptions::new(camera, (SIDE, SIDE))
}

fn pixel_of(shot: &DrawOptions, point: Vec3) -> (u32, u32) {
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
        let [front, back] =
            [0.0, 3.1].map(|yaw| studio.take(&frame, DrawOptions { quality, ..shot(MIDDLE, yaw, 0.0) }));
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
        // The curtain would also hide a little of the sky from the floor beside its shadow.
        let text = scene(&entities).replace("Scene(", "Scene(sky: (occlusion: 0), ");
        studio.take(&Run::new(&text).ticks(1).simulation.frame(), shot(IN_SHADOW, 2.0, 1.2))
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
    let picture = studio.take(&frame, DrawOptions { quality: Quality::Draft, ..shot(center, 0.5, 0.2) });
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
fn a_pick_gives_the_point_and_the_normal_on_either_side_of_a_cloth() {
    let (studio, frame, point) = (Studio::new(), after(CURTAIN, 0), MIDDLE + vec3(0.5, 0.3, 0.0));
    for (yaw, normal) in [(0.4, Vec3::Z), (2.8, Vec3::NEG_Z)] {
        let shot = shot(MIDDLE, yaw, 0.2);
        let hit = studio.renderer.pick(&frame, &shot, pixel_of(&shot, point)).wait().unwrap().unwrap();
        // A pixel is 4 cm across.
        assert!(hit.point.distance(point) < 0.04 && hit.point.z.abs() < 0.002, "{hit:?}");
        assert!(hit.normal.abs_diff_eq(normal, 0.02), "{hit:?}");
    }
}

#[test]
fn a_hidden_entity_is_neither_drawn_nor_picked_and_the_grid_stands_in_for_a_floor() {
    let (mut studio, frame, plain) = (Studio::new(), after(CURTAIN, 0), shot(MIDDLE, 0.0, 0.3));
    let hidden = studio.take(&frame, DrawOptions { hidden: ["red".into()].into(), ..plain.clone() });
    assert!(hidden.pixels == studio.take(&after("", 0), plain.clone()).pixels);
    assert_eq!(studio.pick(&frame, &hidden.shot, pixel_of(&plain, MIDDLE)), None);

    let ruled = studio.take(&frame, DrawOptions { grid: true, ..hidden.shot.clone() });
    let (on_line, between) = (vec3(0.0, 0.0, -0.5), vec3(0.5, 0.0, -0.5));
    assert!(ruled.at(on_line)[1] + 8 < hidden.at(on_line)[1]);
    assert_eq!(ruled.at(between), hidden.at(between));
}

#[test]
fn the_selection_is_outlined_and_otherwise_unchanged() {
    let mut studio = Studio::new();
    let frame = after(CURTAIN, 0);
    let [plain, selected] = [[].into(), ["red".into()].into()]
        .map(|selection| studio.take(&frame, DrawOptions { selection, ..shot(MIDDLE, 0.0, 0.0) }));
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

/// A red strand through `points`, whose material is stretched by `stretch`.
fn strand_through(others: &str, points: &[Vec3], radius: f32, stretch: f32) -> Frame {
    let mut frame = after(&format!(r#"{others}(name: "red", position: (0, 2, 0))"#), 0);
    let points = points.iter().map(|&point| (point, point.distance(points[0]) / stretch)).collect();
    frame.strands = vec![Strand::whole_rope("red", radius, points)];
    frame
}

const LEVEL: [Vec3; 2] = [vec3(-2.0, 2.0, 0.0), vec3(2.0, 2.0, 0.0)];

impl Picture {
    /// Pixels that are nearer to red than to the sky.
    fn reddish_in_column(&self, x: u32) -> usize {
        (0..SIDE).map(|y| self.color((x, y))).filter(|[red, _, blue]| *red > blue + 15).count()
    }
}

#[test]
fn a_rope_has_its_own_width_but_never_thins_out_of_sight_or_reach() {
    let mut studio = Studio::new();
    // A pixel is 4 cm across at this distance.
    for (radius, widths) in [(0.2, 9..=11), (0.0005, 1..=2)] {
        let frame = strand_through("", &LEVEL, radius, 1.0);
        let picture = studio.take(&frame, DrawOptions { quality: Quality::Draft, ..shot(MIDDLE, 0.0, 0.0) });
        for x in 20..SIDE - 20 {
            assert!(widths.contains(&picture.reddish_in_column(x)), "{radius} at {x}");
        }
        let picked = |rise: u32| studio.pick(&frame, &picture.shot, (SIDE / 2, SIDE / 2 - rise));
        assert_eq!((picked(2), picked(8)), (Some("red".into()), None));
    }
}

#[test]
fn the_lay_of_a_rope_stretches_with_it_and_fades_from_afar() {
    let mut studio = Studio::new();
    let mut grooves = |radius, stretch| {
        let picture = studio.take(&strand_through("", &LEVEL, radius, stretch), shot(MIDDLE, 0.0, 0.0));
        let reds: Vec<_> = (20..SIDE - 20).map(|x| picture.color((x, SIDE / 2))[0]).collect();
        let dark = reds.iter().sum::<i32>() / reds.len() as i32 - 8;
        reds.windows(2).filter(|pair| pair[0] >= dark && pair[1] < dark).count()
    };
    // Three to a circumference, over the 3.5 m in view.
    assert!((8..=9).contains(&grooves(0.2, 1.0)) && (4..=5).contains(&grooves(0.2, 2.0)));
    assert_eq!(grooves(0.01, 1.0), 0);
}

#[test]
fn a_rope_casts_a_shadow_and_is_outlined_when_selected() {
    let mut studio = Studio::new();
    let frame = strand_through(FLOOR, &[MIDDLE - Vec3::X * 0.2, MIDDLE + Vec3::X * 0.2], 0.1, 1.0);
    let from_above = studio.take(&frame, shot(IN_SHADOW, 2.0, 1.2));
    assert!(from_above.at(IN_SHADOW)[0] < from_above.at(IN_SHADOW + Vec3::Z * 0.7)[0] * 3 / 4);
    let selected = studio.take(&frame, DrawOptions { selection: ["red".into()].into(), ..shot(MIDDLE, 0.0, 0.0) });
    let is_amber = |[red, green, blue]: [i32; 3]| red > 220 && green > 140 && blue < 120;
    assert!((0..SIDE).any(|y| is_amber(selected.color((SIDE / 2, y)))));
}

#[test]
fn a_taut_rope_is_straight_up_to_its_kink() {
    let points = [(-2.0, 4.0), (-1.0, 2.5), (0.0, 1.0), (1.0, 2.5), (2.0, 4.0)].map(|(x, y)| vec3(x, y, 0.0));
    let picture = Studio::new().take(&strand_through("", &points, 0.07, 1.0), shot(MIDDLE, 0.0, 0.0));
    for share in [0.2, 0.4, 0.6, 0.8] {
        assert!(is_red(picture.at(points[1].lerp(points[2], share))), "{share}");
    }
}

#[test]
fn a_broken_end_is_frayed_and_a_spring_is_coiled() {
    let mut studio = Studio::new();
    let mut frame = strand_through("", &[LEVEL[0], MIDDLE], 0.1, 1.0);
    let mut seen_in = |frame: &Frame, x| studio.take(frame, shot(MIDDLE, 0.0, 0.0)).reddish_in_column(x);
    assert_eq!(seen_in(&frame, SIDE / 2 + 8), 0);
    frame.strands[0].frayed = [false, true];
    assert!(seen_in(&frame, SIDE / 2 + 8) > 2);

    let mut frame = strand_through("", &LEVEL, 0.03, 1.0);
    frame.strands[0].is_spring = true;
    let picture = studio.take(&frame, shot(MIDDLE, 0.0, 0.0));
    let crests =
        [-0.22, 0.22].map(|y| (-30..30).filter(|&x| is_red(picture.at(vec3(x as f32 * 0.04, 2.0 + y, 0.0)))).count());
    assert!(crests.iter().all(|count| (5..50).contains(count)), "{crests:?}");
}

#[test]
fn the_default_view_holds_a_rope_and_not_the_origin_that_it_was_never_at() {
    let entities = r#"(name: "hook", position: (50, 9, 0)), (name: "eye", position: (51, 9, 0)),
        (name: "red", rope: (from: (entity: "hook"), length: 6, area: 0.01)),
        (name: "coil", spring: (from: (entity: "hook"), to: (entity: "eye"))),
        (name: "pin", joint: (from: (entity: "hook"), to: (entity: "eye")))"#;
    let frame = after(entities, 1);
    let camera = Camera::framing(&frame.world, 1.0);
    assert!(camera.target.distance(vec3(50.5, 6.0, 0.0)) < 1.0 && camera.distance < 12.0, "{camera:?}");
    let picture = Studio::new().take(&frame, DrawOptions { camera, ..shot(MIDDLE, 0.0, 0.0) });
    assert!(picture.reddish_in_column(pixel_of(&picture.shot, vec3(50.0, 4.0, 0.0)).0) > 10);
}

#[test]
fn an_empty_scene_is_drawn_and_an_impossible_size_is_refused() {
    let (mut studio, frame) = (Studio::new(), after("", 0));
    let mut draw = |size| studio.renderer.pixels(&frame, &DrawOptions::new(Camera::initial(&frame.world, 0.6), size));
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
    let mut project = Project::open_with_shaders(&path, Some(&shaders)).unwrap();
    let mut save = |sky: &str| {
        let built_in = halyard_shaders::built_in("render/background.wgsl").unwrap();
        fs::write(shaders.join("render/background.wgsl"), built_in.replace("sky(direction)", sky)).unwrap();
        project.poll(|input| {
            let Input::Shaders(shaders) = input else { panic!("only a shader changed") };
            Renderer::new(gpu(), shaders).map(|built| studio.renderer.adopt(built))
        });
        (is_red(studio.take(&frame, shot(MIDDLE, 0.0, 0.0)).at(MIDDLE)), project.problems())
    };
    assert_eq!(save("vec3f(0.5, 0.0, 0.0)"), (true, vec![]));
    let (still_red, problems) = save("vec3f(0.0, 0.5, nonsense)");
    assert!(still_red);
    assert!(problems[0].place().unwrap().contains("background.wgsl:"), "{problems:?}");
    assert_eq!(save("vec3f(0.0, 0.5, 0.0)"), (false, vec![]));
}

#[test]
fn meshes_are_drawn_shadowed_picked_and_framed_in_place_of_their_colliders() {
    let panel = crate::assets::swept(&[(-1.0, 0.0), (1.0, 0.0)], -3.0, -1.0);
    let upright = r#"rotation: (90, 0, 0), material: "red""#;
    let entities = format!(
        r#"{FLOOR} (name: "scenery", {upright}, mesh: (path: "it.obj"), collider: (shape: Box((9, 9, 9)))),
            (name: "solid", position: (-2.2, 0, 0), {upright}, collider: (shape: Mesh("it.obj")))"#
    );
    let frame = crate::assets::run_with(&panel, &scene(&entities), "").simulation.frame();
    let bounds = Bounds::of(&frame.world.entities["scenery"]).unwrap();
    assert!(bounds.min.abs_diff_eq(vec3(-1.0, 1.0, 0.0), 1e-5) && bounds.max.abs_diff_eq(vec3(1.0, 3.0, 0.0), 1e-5));

    let mut studio = Studio::new();
    for yaw in [0.0, std::f32::consts::PI] {
        let picture = studio.take(&frame, shot(MIDDLE, yaw, 0.0));
        for (name, point) in [("scenery", MIDDLE), ("solid", MIDDLE - Vec3::X * 1.6)] {
            let [red, green, _] = picture.at(point);
            assert!(red > 2 * green, "an open mesh has two sides");
            assert_eq!(studio.pick(&frame, &picture.shot, pixel_of(&picture.shot, point)).as_deref(), Some(name));
        }
    }
    let from_above = shot(IN_SHADOW, 1.5, 1.2);
    let (shaded, bare) = (studio.take(&frame, from_above.clone()), studio.take(&after(FLOOR, 0), from_above));
    assert!(shaded.at(IN_SHADOW)[1] + 20 < bare.at(IN_SHADOW)[1]);
}
