//! Light from the built-in sky and from images, haze, and stars.

use super::{NO_SUN, Picture, frame, looking, scene, take};
use crate::harness::{Run, assert_near};
use glam::{Vec3, vec3};
use halyard_runtime::Project;
use halyard_runtime::physics::Frame;
use halyard_runtime::render::DrawOptions;
use std::fs;

const SPACE: &str = r##"zenith: "#000000", horizon: "#000000", ground: "#000000", haze: 0"##;

fn ball(material: &str) -> String {
    format!(r#"(name: "ball", material: "{material}", collider: (shape: Sphere(1))),"#)
}

/// Under a Radiance file of 128 by 64 pixels.
fn under(radiance: impl Fn(u32, u32) -> [f32; 3], fields: &str, entities: &str) -> Frame {
    let folder = tempfile::tempdir().unwrap();
    image::Rgb32FImage::from_fn(128, 64, |x, y| image::Rgb(radiance(x, y)))
        .save(folder.path().join("sky.hdr"))
        .unwrap();
    let path = folder.path().join("scene.ron");
    fs::write(&path, scene(&format!(r#"{NO_SUN} sky: (image: "sky.hdr", haze: 0, {fields}),"#), entities)).unwrap();
    Run::of(Project::open(&path).unwrap().sources()).simulation.frame()
}

#[test]
fn the_built_in_sky_lights_from_where_it_is_bright() {
    let shot = looking(Vec3::Z * 4.0, Vec3::ZERO);
    let sky = |intensity: f32| {
        format!(
            r##"{NO_SUN} sky: (zenith: "#c00000", horizon: "#000000", ground: "#0000c0", intensity: {intensity}),"##
        )
    };
    let [whole, half] = [1.0, 0.5].map(|intensity| take(&frame(&sky(intensity), &ball("white")), &shot));
    let [top, bottom] = [0.9, -0.9].map(|height| whole.color(Vec3::Y * height));
    assert!(top.x > 2.0 * top.z && bottom.z > 2.0 * bottom.x, "{top} {bottom}");
    assert_near(half.color(Vec3::Y * 0.9).x, top.x / 2.0, 0.03);
}

#[test]
fn an_hdr_file_is_seen_reflected_and_turned() {
    // Red over the half that lies towards +X, and green over the other.
    let halves = |x, _| if x >= 64 { [0.5, 0.0, 0.0] } else { [0.0, 0.5, 0.0] };
    let shot = looking(Vec3::Z * 5.0, Vec3::ZERO);
    let (red, green) = (Vec3::X * 0.5, Vec3::Y * 0.5);
    for (rotation, [left, right]) in [(0, [green, red]), (180, [red, green]), (90, [red, red])] {
        let picture = take(&under(halves, &format!("rotation: {rotation}"), &ball("mirror")), &shot);
        assert!(picture.color(Vec3::X * -1.6).abs_diff_eq(left, 0.01), "{rotation}");
        assert!(picture.color(Vec3::X * 1.6).abs_diff_eq(right, 0.01), "{rotation}");
        // The middle of a mirror ball shows what is behind the camera.
        let behind = if rotation == 90 { green } else { right };
        assert!(picture.color(vec3(0.3, 0.0, 0.95)).abs_diff_eq(behind, 0.02), "{rotation}");
    }
}

#[test]
fn a_small_bright_patch_of_an_hdr_file_lights_by_the_cosine() {
    // It lies along +Z, and each of its four pixels is 1/64 of a half turn wide.
    let patch = |x, y| [if (x == 0 || x == 127) && (y == 31 || y == 32) { 160.0 } else { 0.0 }; 3];
    let facing = 160.0 * 4.0 * std::f32::consts::PI / (64.0 * 64.0);
    let picture = take(&under(patch, "", &ball("white")), &looking(Vec3::Z * 4.0, Vec3::ZERO));
    for normal in [Vec3::Z, vec3(0.6, 0.0, 0.8), vec3(0.0, -0.8, 0.6)] {
        assert_near(picture.at(normal), facing * normal.z, 0.07);
    }
}

#[test]
fn haze_hides_the_distance_unless_there_is_no_air() {
    let wall = r#"(name: "wall", position: (0, 0, -500), material: "mirror", collider: (shape: Box((900, 900, 1))))"#;
    let [clear, hazy] = [0, 1].map(|haze| {
        let sky = format!(r##"{NO_SUN} sky: (zenith: "#000000", horizon: "#808080", haze: {haze}),"##);
        take(&frame(&sky, wall), &looking(Vec3::Z, Vec3::ZERO)).at(Vec3::Y * 0.33)
    });
    assert!(clear < 0.06 && hazy > 0.2, "{clear} {hazy}");
}

#[test]
fn stars_vary_twinkle_with_simulated_time_and_hide_behind_things() {
    let shot = DrawOptions { size: (128, 128), ..looking(Vec3::Z * 6.0, Vec3::ZERO) };
    let pair = |twinkle: f32| {
        let sky = format!("{NO_SUN} sky: ({SPACE}, stars: (count: 3000, twinkle: {twinkle})),");
        let mut run = Run::new(&scene(&sky, &ball("white")));
        [0, 20].map(|ticks| take(&run.ticks(ticks).simulation.frame(), &shot))
    };
    let ([still, later], [twinkling, then]) = (pair(0.0), pair(0.8));
    assert!(still.pixels == later.pixels && twinkling.pixels != then.pixels);

    let peaks = |Picture { pixels, .. }: &Picture| -> Vec<Vec3> {
        let is_peak =
            |at: &usize| [at - 1, at + 1, at - 128, at + 128].iter().all(|next| pixels[*next].y < pixels[*at].y);
        (128..127 * 128).filter(is_peak).map(|at| pixels[at]).collect()
    };
    // The picture takes in 3.7% of the sphere, and the ball hides a sixth of that.
    let stars = peaks(&still);
    assert!((60..125).contains(&stars.len()), "{}", stars.len());
    let brightest = stars.iter().map(|star| star.y).fold(0.0, f32::max);
    assert!(stars.iter().filter(|star| star.y < brightest / 4.0).count() > stars.len() / 2);
    assert!(stars.iter().any(|star| star.x > 1.3 * star.z) && stars.iter().any(|star| star.z > 1.3 * star.x));
    let over_ball = (-14..=14).flat_map(|x| (-14..=14).map(move |y| vec3(x as f32, y as f32, 0.0) * 0.045));
    assert!(over_ball.into_iter().all(|point| still.at(point) == 0.0));
}

#[test]
fn a_script_changes_the_sky_the_sun_and_a_lamp_in_play() {
    let script = r##"fn tick(world) {
        if world.tick == 0 { world.sky.horizon = "#ff0000"; }
        if world.tick == 1 { world.sun.color = "#00ff00"; world.sun.intensity = 0.5; }
        if world.tick == 2 { world["lamp"].light.intensity = 2; }
    }"##;
    let lamp = r##"(name: "lamp", position: (0, 0, 3), light: (color: "#0000ff", intensity: 0))"##;
    let mut run = Run::scripted(&scene(&format!("{NO_SUN} sky: ({SPACE}),"), &[&ball("white"), lamp].concat()), script);
    let shot = looking(Vec3::Z * 4.0, Vec3::ZERO);
    let lit = [0, 1, 1, 1].map(|ticks| take(&run.ticks(ticks).simulation.frame(), &shot).color(Vec3::Z));
    assert_eq!(lit[0], Vec3::ZERO);
    for channel in 0..3 {
        assert!(lit[channel + 1][channel] > lit[channel][channel] + 0.05, "{lit:?}");
    }
}
