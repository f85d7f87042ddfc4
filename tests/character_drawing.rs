//! Characters as they are drawn, picked, framed, recorded and exported, and colliders that are invisible.

mod exporting;

use crate::character_files::{Gltf, figure};
use crate::harness::{Run, gpu, renderer};
use glam::{Vec3, vec3};
use halyard_runtime::physics::Frame;
use halyard_runtime::render::DrawOptions;
use halyard_runtime::scene::assets::Asset;
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::replay::Recording;
use halyard_runtime::simulation::session::Session;
use halyard_runtime::simulation::view::{Bounds, Camera};

const SIDE: u32 = 96;
/// The middle of the hat when the figure is upright, and when it has bowed.
const HAT: [Vec3; 2] = [vec3(0.0, 2.2, 0.0), vec3(1.2, 1.0, 0.0)];

fn scene(fields: &str, others: &str) -> String {
    format!(
        r#"Scene(bloom: 0, entities: [(name: "hero", character: (path: "hero.glb", looping: false, {fields})), {others}])"#
    )
}

fn run(file: &Gltf, fields: &str, others: &str) -> Run {
    Run::of(file.sources(&scene(fields, others), ""))
}

/// From +Z, with no perspective.
fn front() -> DrawOptions {
    let camera = Camera { target: Vec3::Y * 1.2, yaw: 0.0, pitch: 0.0, distance: 5.0, ..Camera::default() };
    DrawOptions::new(Camera { is_orthographic: true, ..camera }, (SIDE, SIDE))
}

fn pixel_of(shot: &DrawOptions, point: Vec3) -> (u32, u32) {
    let screen = shot.camera.project(shot.camera.to_eye(point), 1.0).unwrap() * SIDE as f32 / 2.0;
    ((SIDE as f32 / 2.0 + screen.x) as u32, (SIDE as f32 / 2.0 - screen.y) as u32)
}

fn pick(frame: &Frame, point: Vec3) -> Option<String> {
    let pick = renderer().pick(frame, &front(), pixel_of(&front(), point));
    pick.wait().unwrap().map(|hit| hit.entity.to_string())
}

fn color(pixels: &[u8], shot: &DrawOptions, point: Vec3) -> Vec3 {
    let (x, y) = pixel_of(shot, point);
    Vec3::from([0, 1, 2].map(|channel| f32::from(pixels[(y * SIDE + x) as usize * 4 + channel])))
}

/// The channel that is far above the others at each point.
fn hues<const N: usize>(frame: &Frame, points: [Vec3; N]) -> [Option<char>; N] {
    let pixels = renderer().pixels(frame, &front()).unwrap();
    points
        .map(|point| color(&pixels, &front(), point))
        .map(|color| (color.max_element() > 0.6 * color.element_sum()).then(|| ['r', 'g', 'b'][color.max_position()]))
}

#[test]
fn skins_rigid_meshes_and_morph_targets_follow_each_character_s_own_clip() {
    let other =
        r#"(name: "twin", position: (-1, 0, 0), character: (path: "hero.glb", clip: "Spread", looping: false))"#;
    let mut run = run(&figure(), r#"clip: "Bow""#, other);
    let points = [HAT[0], HAT[1], vec3(0.0, 1.7, 0.0), vec3(0.7, 1.0, 0.0), vec3(-1.6, 0.1, 0.0), vec3(0.6, 0.1, 0.0)];
    assert_eq!(hues(&run.simulation.frame(), points), [Some('b'), None, Some('r'), None, None, None]);
    let bowed = run.ticks(60).simulation.frame();
    assert_eq!(hues(&bowed, points), [None, Some('b'), None, Some('r'), Some('r'), None]);
    assert_eq!([HAT[1], points[4]].map(|point| pick(&bowed, point).unwrap()), ["hero/hat", "twin/body"]);
}

#[test]
fn a_posed_skin_is_lit_and_shadows_as_a_box_in_its_place_does() {
    let floor = r#"(name: "floor", collider: (shape: Plane))"#;
    // From behind, so that the shadow falls towards the camera.
    let settings = "bloom: 0, sun: (azimuth: 180, elevation: 50)";
    let posed =
        Run::of(figure().sources(&scene("", floor).replace("bloom: 0", settings), "")).ticks(60).simulation.frame();
    let boxed = format!(
        r##"Scene({settings}, materials: {{"box": (base_color: "#ff0000", roughness: 1)}}, entities: [{floor},
            (name: "box", position: (0.8, 1, 0), collider: (shape: Box(size: (1.2, 0.4, 0.4))))])"##
    );
    let boxed = Run::new(&boxed).simulation.frame();
    let shot = DrawOptions::new(Camera { pitch: 0.9, is_orthographic: false, ..front().camera }, (SIDE, SIDE));
    let sun = posed.world.settings.sun;
    let sun = Vec3::Z.rotate_x(-sun.elevation.to_radians()).rotate_y(sun.azimuth.to_radians());
    let (top, shadow) = (vec3(0.7, 1.2, 0.05), vec3(0.9, 1.0, 0.0) - sun / sun.y);
    let [posed, boxed] = [posed, boxed].map(|frame| renderer().pixels(&frame, &shot).unwrap());
    for point in [top, shadow] {
        let [one, other] = [&posed, &boxed].map(|pixels| color(pixels, &shot, point));
        assert!(one.abs_diff_eq(other, 12.0), "at {point}: {one} and {other}");
    }
    assert!(color(&posed, &shot, shadow).x < color(&posed, &shot, vec3(-1.2, 0.0, 0.5)).x - 30.0);
}

#[test]
fn a_material_of_the_scene_covers_a_character_or_one_part_and_a_deleted_part_is_not_drawn() {
    let frame = |materials: &str, fields: &str| {
        let text = scene(fields, "").replace("bloom: 0", &format!("materials: {{{materials}}}"));
        Run::of(figure().sources(&text, "")).simulation.frame()
    };
    let (green, points) = (r##"(base_color: "#00ff00")"##, [HAT[0], Vec3::Y]);
    assert_eq!(hues(&frame(&format!(r#""hero": {green}"#), ""), points), [Some('g'); 2]);
    let hatted = frame(&format!(r#""felt": {green}"#), r#"overrides: {"hat": (material: "felt")}"#);
    assert_eq!(hues(&hatted, points), [Some('g'), Some('r')]);
    assert_eq!(hues(&frame("", r#"overrides: {"hat": None}"#), points), [None, Some('r')]);
}

#[test]
fn a_selected_part_is_outlined_alone() {
    let frame = run(&figure(), "", "").simulation.frame();
    let outlined = |name: &str| {
        let plain = renderer().pixels(&frame, &front()).unwrap();
        let marked = renderer().pixels(&frame, &DrawOptions { selection: [name.into()].into(), ..front() }).unwrap();
        let changed = (0..).zip(plain.chunks(4).zip(marked.chunks(4))).filter(|(_, (one, other))| one != other);
        changed.map(|(at, _): (u32, _)| at / SIDE).max().unwrap()
    };
    assert!(outlined("hero/hat").abs_diff(pixel_of(&front(), Vec3::Y * 2.0).1) <= 4);
    assert!(outlined("hero").abs_diff(pixel_of(&front(), Vec3::ZERO).1) <= 4);
}

#[test]
fn bounds_hold_the_pose_and_its_morph_targets() {
    let bounds = |clip: &str| {
        let frame = run(&figure(), &format!(r#"clip: "{clip}""#), "").ticks(60).simulation.frame();
        Bounds::with_ends(&frame.world, &frame.world.entities["hero"]).unwrap()
    };
    let (bowed, spread) = (bounds("Bow"), bounds("Spread"));
    assert!((bowed.max.x - 1.4).abs() < 1e-4 && (bowed.max.y - 1.3).abs() < 1e-4, "{bowed:?}");
    assert!((spread.min.x + 1.0).abs() < 1e-4 && (spread.max.y - 2.4).abs() < 1e-4, "{spread:?}");
}

#[test]
fn a_pose_is_interpolated_along_its_arc_but_not_across_a_cut() {
    let script = r#"fn tick(world) { if world.tick == 1 { world["hero"].play("Spread", 0); } }"#;
    let mut run = Run::of(figure().sources(&scene("speed: 60", ""), script));
    let frames = [0, 1, 1].map(|ticks| run.ticks(ticks).simulation.frame());
    let halfway = |tick: usize| renderer().interpolator.interpolate(&frames[tick], &frames[tick + 1], 0.5);
    let leaning = Vec3::Y + vec3(1.0, 1.0, 0.0).normalize() * 1.3;
    assert_eq!(pick(&halfway(0), leaning).as_deref(), Some("hero/hat"));
    assert_eq!([leaning, HAT[0]].map(|point| pick(&halfway(1), point)), [None, Some("hero/hat".into())]);
}

#[test]
fn a_saved_file_is_drawn_anew() {
    let (mut file, mut run) = (figure(), run(&figure(), "speed: 0", ""));
    assert_eq!(hues(&run.ticks(1).simulation.frame(), [HAT[0]]), [Some('b')]);
    file.json["materials"][1]["pbrMetallicRoughness"]["baseColorFactor"] = [0, 1, 0, 1].into();
    run.apply(Input::Assets { files: [("hero.glb".into(), Asset::new(file.glb()))].into(), edits: Vec::new() });
    assert_eq!(hues(&run.simulation.frame(), [HAT[0]]), [Some('g')]);
}

#[test]
fn the_recorded_track_shows_the_pose_and_is_a_ghost_only_where_it_differs() {
    let sources = figure().sources(&scene("", ""), "");
    let mut session = Session::new(gpu(), sources.clone()).unwrap();
    (0..61).for_each(|_| drop(session.step().unwrap()));
    let path = tempfile::TempDir::new().unwrap();
    session.recording().save(&path.path().join("run.halyard")).unwrap();
    let recording = Recording::load(&path.path().join("run.halyard")).unwrap();
    let [upright, leaning, bowed] = [0, 35, 60].map(|tick| recording.track.frame(tick, &sources.assets));
    assert_eq!(hues(&bowed, [HAT[0], HAT[1], Vec3::Y * 0.3]), [None, Some('b'), Some('r')]);
    let hat = figure_node(&leaning, "hat");
    assert!(hat.distance(Vec3::Y + Vec3::Y.rotate_z(-52.5_f32.to_radians())) < 2e-3, "{hat}");

    let now = Run::of(sources).ticks(60).simulation.frame();
    let [plain, same, other] =
        [None, Some(&bowed), Some(&upright)].map(|ghost| renderer().pixels_with_ghost(&now, ghost, &front()).unwrap());
    assert!(plain == same && color(&plain, &front(), HAT[0]) != color(&other, &front(), HAT[0]));
}

fn figure_node(frame: &Frame, name: &str) -> Vec3 {
    let model = frame.world.entities["hero"].spec.character.as_ref().unwrap().model();
    frame.world.poses["hero"].nodes[model.node_named(name).unwrap()].translation
}

#[test]
fn an_invisible_collider_changes_no_pixel_and_is_not_picked_but_holds_a_ball() {
    let ball = r#"(name: "ball", position: (0, 1.2, 0), body: Dynamic(), collider: (shape: Sphere(0.2)))"#;
    let shelf = r#"(name: "shelf", position: (0, 0.5, 0), collider: (shape: Box(size: (2, 1, 2)), visible: false))"#;
    let [mut with, mut without] = [shelf, ""].map(|shelf| Run::new(&format!("Scene(entities: [{ball}, {shelf}])")));
    let frames = [with.simulation.frame(), without.simulation.frame()];
    let [one, other] = frames.each_ref().map(|frame| renderer().pixels(frame, &front()).unwrap());
    assert!(one == other);
    assert_eq!(pick(&frames[0], Vec3::Y * 0.5), None);
    assert!((with.ticks(20).position("ball").y - 1.2).abs() < 0.01);
}
