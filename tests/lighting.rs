//! The sky, the sun and lamps, judged from pixels against what physics expects.

mod ghost;
mod lamp_shadows;
mod lamps;
mod occlusion;
mod orthographic;
mod shadows;
mod sky;

use crate::harness::{Run, renderer};
use glam::{Vec2, Vec3};
use halyard_runtime::physics::Frame;
use halyard_runtime::render::{DrawOptions, Quality};
use halyard_runtime::simulation::view::Camera;

const SIDE: u32 = 96;
/// What a matt white surface gives back when it faces a light of intensity 1.
const SUNLIGHT: f32 = 1.25;
const NO_SUN: &str = "sun: (intensity: 0),";
const NO_SKY: &str = "sky: (intensity: 0, haze: 0),";
/// Wide, and with no grid drawn on it.
const SLAB: &str = r#"(name: "slab", position: (0, -0.5, 0), material: "white", collider: (shape: Box((90, 1, 90)))),"#;

fn scene(settings: &str, entities: &str) -> String {
    let materials = r##"{
        "white": (base_color: "#ffffff", roughness: 1),
        "opaque": (base_color: "#ffffff", roughness: 1, translucency: 0),
        "mirror": (base_color: "#ffffff", roughness: 0, metallic: 1),
    }"##;
    format!("Scene(air_density: 0, {settings} materials: {materials}, entities: [{entities}])")
}

fn frame(settings: &str, entities: &str) -> Frame {
    Run::new(&scene(settings, entities)).simulation.frame()
}

fn looking(eye: Vec3, target: Vec3) -> DrawOptions {
    DrawOptions::new(Camera::look_at(eye, target), (SIDE, SIDE))
}

fn draft(shot: &DrawOptions) -> DrawOptions {
    DrawOptions { quality: Quality::Draft, ..shot.clone() }
}

struct Picture {
    shot: DrawOptions,
    /// Linear. Below 0.7, where the tone curve begins to bend, this is the light itself.
    pixels: Vec<Vec3>,
}

fn take(frame: &Frame, shot: &DrawOptions) -> Picture {
    let bytes = renderer().pixels(frame, shot).unwrap();
    let linear = |byte: u8| match f32::from(byte) / 255.0 {
        value if value <= 0.04045 => value / 12.92,
        value => Vec2::splat((value + 0.055) / 1.055).powf(2.4).x,
    };
    let pixels = bytes.chunks(4).map(|pixel| Vec3::from([pixel[0], pixel[1], pixel[2]].map(linear))).collect();
    Picture { shot: shot.clone(), pixels }
}

impl Picture {
    fn color(&self, point: Vec3) -> Vec3 {
        let (camera, side) = (&self.shot.camera, self.shot.size.0 as f32);
        let screen = camera.project(camera.to_eye(point), 1.0).unwrap();
        assert!(screen.abs().max_element() < 1.0, "{point} is out of the picture");
        let [x, y] = [1.0 + screen.x, 1.0 - screen.y].map(|share| (share * side / 2.0) as usize);
        self.pixels[y * side as usize + x]
    }

    fn at(&self, point: Vec3) -> f32 {
        self.color(point).y
    }

    fn greens(&self) -> impl Iterator<Item = f32> {
        self.pixels.iter().map(|pixel| pixel.y)
    }
}

#[test]
fn a_white_furnace_neither_gains_nor_loses_light() {
    // Two stops down, so that a gain would not be hidden by the tone curve. Occlusion takes no account of colour, so
    // white things that hide the sky from each other would lose light by it.
    let white = r##"sky: (zenith: "#ffffff", horizon: "#ffffff", ground: "#ffffff", haze: 0, occlusion: 0),
        exposure: -2,"##;
    let things = r#"(name: "ball", position: (-0.6, 0, 0), material: "it", collider: (shape: Sphere(0.55))),
        (name: "sheet", position: (0.6, 0.5, 0), rotation: (0, 55, 0), material: "it",
         cloth: (columns: 3, rows: 3, width: 1, height: 1)),"#;
    let text = |material: &str| {
        format!(r#"Scene({white} {NO_SUN} materials: {{"it": (base_color: {material})}}, entities: [{things}])"#)
    };
    let shot = looking(Vec3::Z * 3.5, Vec3::ZERO);
    let mut run = Run::new(&text(r##""#808080""##));
    let grey = take(&run.simulation.frame(), &shot);
    assert!(grey.at(Vec3::X * 0.6) < 0.1 && grey.at(Vec3::X * -0.6) < 0.1, "both are in the picture");
    for kind in ["metallic: 0", "metallic: 0.5", "metallic: 1", "sheen: 1, translucency: 0.5"] {
        for roughness in [0.0, 0.3, 0.65, 1.0] {
            let material = format!(r##""#ffffff", roughness: {roughness}, {kind}"##);
            for light in take(&run.save(&text(&material)).simulation.frame(), &shot).greens() {
                assert!((0.245..0.255).contains(&light), "{material} gives back {light} of 0.25");
            }
        }
    }
}

/// The sky's light comes from tables and the lamps' from the lobes themselves, so this holds the two together.
#[test]
fn a_furnace_of_lamps_neither_gains_nor_loses_light() {
    const LAMPS: u16 = 400;
    // Evenly spread over a sphere, they give as much as a sky of 0.4.
    let intensity = 0.4 * 4.0 * 50.0 * 50.0 / (f32::from(LAMPS) * SUNLIGHT);
    let lamp = |index: u16| {
        let height = 1.0 - (2.0 * f32::from(index) + 1.0) / f32::from(LAMPS);
        let Vec2 { x: cosine, y: sine } = Vec2::from_angle(2.399_963 * f32::from(index));
        let Vec3 { x, y, z } = 50.0 * (Vec3::new(cosine, 0.0, sine) * (1.0 - height * height).sqrt()).with_y(height);
        format!(
            r##"(name: "{index}", position: ({x}, {y}, {z}), light: (color: "#ffffff", intensity: {intensity}, range: 900)),"##
        )
    };
    let lamps: String = (0..LAMPS).map(lamp).collect();
    let shot = DrawOptions { size: (32, 32), ..draft(&looking(Vec3::Z * 3.0, Vec3::ZERO)) };
    for material in ["roughness: 1, metallic: 1", "roughness: 0.6, metallic: 1", "sheen: 1, translucency: 0.4"] {
        let text = format!(
            r##"Scene({NO_SUN} {NO_SKY} materials: {{"ball": (base_color: "#ffffff", {material})}},
                entities: [{lamps} (name: "ball", collider: (shape: Sphere(1)))])"##
        );
        let picture = take(&Run::new(&text).simulation.frame(), &shot);
        for across in [0.0, 0.5, 0.85] {
            let light = picture.at(Vec3::X * across);
            assert!((0.38..0.42).contains(&light), "{material} gives back {light} of 0.4 at {across}");
        }
    }
}

#[test]
fn a_stop_of_exposure_doubles_the_light_and_highlights_keep_their_hue() {
    let shot = looking(Vec3::Z, Vec3::ZERO);
    let seen = |stops: i32| {
        let sky = r##"sky: (zenith: "#804020", horizon: "#804020", ground: "#804020"),"##;
        take(&frame(&format!("{sky} {NO_SUN} exposure: {stops},"), ""), &shot).color(Vec3::ZERO)
    };
    let authored = Vec3::new(0.2159, 0.0513, 0.0144);
    assert!(seen(0).abs_diff_eq(authored, 1e-3) && seen(1).abs_diff_eq(2.0 * authored, 5e-3));
    let bright = seen(3);
    assert!(bright.x > 0.9 && bright.x > 2.0 * bright.y && bright.y > bright.z, "{bright}");
}

#[test]
fn a_very_bright_edge_is_smooth_and_blooms() {
    let block = r#"(name: "block", rotation: (0, 0, 10), material: "white", collider: (shape: Box((1, 1, 0.01)))),"#;
    let sun = r##"sun: (azimuth: 0, elevation: 0, color: "#ffffff", intensity: 30),"##;
    let shot = looking(Vec3::Z * 4.0, Vec3::ZERO);
    let [plain, bloomed] = [0, 1].map(|bloom| take(&frame(&format!("{sun} {NO_SKY} bloom: {bloom},"), block), &shot));
    // Most of the 130 pixels along its edge are partly covered.
    assert!(plain.greens().filter(|light| (0.2..0.8).contains(light)).count() > 70);
    let beside = Vec3::X * 0.7;
    assert!(plain.at(beside) == 0.0 && bloomed.at(beside) > 0.05, "{}", bloomed.at(beside));
}
