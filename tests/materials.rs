//! What materials and their textures do to a picture. Most tests compare a texture with the plain value that it equals.

mod alpha;
pub mod easel;
mod shapes;

use easel::{BLUE, GREEN, MIDDLE, Picture, RED, SIDE, SQUARES, YELLOW, hue, showing};
use glam::{Vec3, vec3};
use halyard_runtime::geometry::image::{Image, Pixels};
use halyard_runtime::render::{MipChain, Quality, TexelKind};
use std::sync::Arc;

const QUARTERS: &str = r#"base_color_texture: "quarters.png""#;
/// Shows `quarters.png` on any side, in or out of the sun.
const GLOWING: &str = r##"base_color: "#000000", roughness: 1, emissive_texture: "quarters.png""##;

fn drawn(subject: &str, material: &str) -> Picture {
    showing(&[(subject, material)]).draw()
}

/// In reading order, as seen from +Z.
fn corners(picture: &Picture, reach: f32) -> [Option<[u8; 4]>; 4] {
    [(-1.0, 1.0), (1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].map(|(x, y)| hue(picture.on_square(x * reach, y * reach)))
}

#[test]
fn a_picture_reads_upright_and_unmirrored_from_the_front_of_everything() {
    for subject in ["cloth", "box", "ball", "pill", "drum", "jelly"] {
        assert_eq!(corners(&drawn(subject, QUARTERS), 0.4), [RED, GREEN, BLUE, YELLOW].map(Some), "{subject}");
    }
}

#[test]
fn a_cloth_is_printed_through_and_a_box_has_the_picture_on_each_face() {
    let [cloth, solid] = SQUARES.map(|subject| corners(&showing(&[(subject, GLOWING)]).behind().draw(), 0.5));
    assert_eq!(cloth, [RED, GREEN, BLUE, YELLOW].map(Some));
    assert_eq!(solid, [GREEN, RED, YELLOW, BLUE].map(Some));
}

#[test]
fn a_picture_runs_along_a_rope_once_for_each_circumference() {
    // The rope is as long as it is round.
    let picture = drawn("rope", GLOWING);
    let [start, end] = [-0.6, 0.6].map(|x| hue(picture.on_square(x, 0.15)));
    assert!([(Some(RED), Some(GREEN)), (Some(BLUE), Some(YELLOW))].contains(&(start, end)), "{start:?} {end:?}");
}

#[test]
fn a_flat_texture_equals_its_value_in_the_colour_space_of_its_slot() {
    for subject in SQUARES {
        let plain = drawn(subject, "");
        for (textured, valued) in [
            (r#"base_color_texture: "tan.png""#, r##"base_color: "#c08040""##),
            (r#"emissive_texture: "tan.png""#, r##"emissive: "#c08040""##),
            (r#"metallic_roughness_texture: "finish.png""#, "roughness: 0.4, metallic: 0.6"),
            (r#"metallic_roughness_texture: "finish.png", metallic: 0.5"#, "roughness: 0.4, metallic: 0.3"),
            // #bcbcbc is half of white's light, and #8c5d2d half of the tan's.
            (r##"base_color_texture: "tan.png", base_color: "#bcbcbc""##, r##"base_color: "#8c5d2d""##),
        ] {
            let picture = drawn(subject, textured);
            assert!(picture.difference(&drawn(subject, valued)) <= 2, "{subject}: {textured}");
            assert!(picture.difference(&plain) > 8, "{subject}: {textured}");
        }
        assert!(drawn(subject, r#"normal_texture: "level.png""#).difference(&plain) <= 1, "{subject}");
    }
}

#[test]
fn a_normal_map_turns_a_surface_towards_the_sun_or_away() {
    // The sun is in front, above and to the left.
    for subject in ["cloth", "box", "drum"] {
        let light = |fields: &str| drawn(subject, fields).at(MIDDLE)[0];
        let [left, right, up, down] =
            ["left", "right", "up", "down"].map(|way| light(&format!(r#"normal_texture: "{way}.png""#)));
        let level = light("");
        assert!(left > level + 3 && up > level + 3 && right < level - 10 && down < level - 10, "{subject}");
        assert_eq!(light(r#"normal_texture: "left.png", normal_scale: 0"#), level);
        assert_eq!(light(r#"normal_texture: "left.png", tiling: (-1, 1)"#), right);
    }
}

#[test]
fn what_leans_up_on_the_front_of_a_cloth_leans_down_on_its_back() {
    let [up, down] = ["up", "down"].map(|way| {
        let mut easel = showing(&[("cloth", &format!(r#"normal_texture: "{way}.png", translucency: 0"#))]).behind();
        let sun = &mut Arc::make_mut(&mut Arc::make_mut(&mut easel.frame.world).settings).sun;
        sun.azimuth = 180.0;
        easel.draw().at(MIDDLE)[0]
    });
    assert!(down > up + 10, "{up} {down}");
}

#[test]
fn occlusion_takes_the_light_of_the_sky_and_leaves_the_sun() {
    for subject in SQUARES {
        let [open, occluded] = ["translucency: 0", r#"translucency: 0, occlusion_texture: "black.png""#]
            .map(|fields| showing(&[(subject, fields)]))
            .map(|easel| [easel.clone().draw().at(MIDDLE)[1], easel.behind().draw().at(MIDDLE)[1]]);
        assert!(occluded[0] < open[0] && occluded[0] > open[0] / 2, "{subject}: {open:?} {occluded:?}");
        assert!(occluded[1] < open[1] / 4, "{subject}: {open:?} {occluded:?}");
    }
}

#[test]
fn tiling_repeats_a_picture_and_one_shown_once_does_not_bleed_round_its_edge() {
    for subject in SQUARES {
        let tiled = drawn(subject, &format!("{QUARTERS}, tiling: (2, 1)"));
        let row = [-0.75, -0.25, 0.25, 0.75].map(|x| hue(tiled.on_square(x, 0.5)));
        assert_eq!(row, [RED, GREEN, RED, GREEN].map(Some), "{subject}");

        let edge = MIDDLE + vec3(-0.995, 0.5, 0.0);
        let close = showing(&[(subject, GLOWING)]).seen_from(edge + Vec3::Z * 0.1, edge).draw();
        assert_eq!(hue(close.at(edge)), Some(RED), "{subject}");
    }
}

#[test]
fn fine_checks_average_to_half_of_the_light_and_do_not_shimmer() {
    for (subject, quality) in [("cloth", Quality::Full), ("box", Quality::Draft)] {
        let [checked, grey] = [r#"base_color_texture: "checks.png""#, r##"base_color: "#bcbcbc""##].map(|fields| {
            let mut easel = showing(&[(subject, fields)]);
            easel.shot.quality = quality;
            easel.draw()
        });
        assert!(checked.difference(&grey) <= 2, "{subject}");
    }
}

#[test]
fn a_floor_repeats_each_metre_with_no_grid_however_far_out() {
    let above = |at: Vec3, fields: &str| showing(&[("floor", fields)]).seen_from(at + vec3(0.0, 3.0, 1.0), at).draw();
    let near = above(Vec3::ZERO, QUARTERS);
    let hues = [(0.25, 0.25), (0.75, 0.25), (-0.75, -0.25), (-0.25, -0.25)].map(|(x, z)| hue(near.at(vec3(x, 0.0, z))));
    assert_eq!(hues, [RED, GREEN, BLUE, YELLOW].map(Some));
    assert!(above(vec3(300_001.0, 0.0, -70_003.0), QUARTERS).difference(&near) <= 2);
    assert_eq!(hue(above(Vec3::ZERO, &format!("{QUARTERS}, tiling: (0.5, 0.5)")).at(vec3(0.75, 0.0, 0.75))), Some(RED));

    let spread = |picture: Picture| {
        let reds = || (0..SIDE).map(|x| picture.color((x, SIDE / 3))[0]);
        reds().zip(reds().skip(1)).map(|(a, b)| (a - b).abs()).max().unwrap()
    };
    assert!(spread(above(Vec3::ZERO, r#"base_color_texture: "tan.png""#)) <= 2);
    assert!(spread(above(Vec3::ZERO, r##"base_color: "#c08040""##)) > 5);
}

#[test]
fn an_image_wider_than_the_gpu_takes_is_scaled_down() {
    // The software driver takes the widest file that can be read, so this gives a smaller limit.
    let texels = (0..16 * 4).map(|at| if at % 16 < 8 { RED } else { GREEN }).collect();
    let mips = MipChain::new(
        &Image { size: (16, 4), pixels: Pixels::Bytes(texels), is_placeholder: false },
        TexelKind::Color,
        5,
    );
    assert_eq!((mips.size, mips.levels(), mips.bytes.len()), ((4, 1), 3, (4 + 2 + 1) * 4));
    assert_eq!(mips.bytes[..16], [RED, RED, GREEN, GREEN].concat());
}

#[test]
fn a_missing_file_shows_the_placeholder_whatever_its_slot() {
    let expected = drawn("box", r#"base_color_texture: "lost.png", roughness: 1"#);
    let is_magenta =
        |x| matches!(expected.color((x, SIDE / 2 - 3)), [red, green, blue] if red.min(blue) > 2 * green + 20);
    assert!((0..SIDE).any(is_magenta));
    for slot in ["normal", "metallic_roughness", "occlusion", "emissive"] {
        let fields = format!(r##"{slot}_texture: "lost.png", base_color: "#008000", roughness: 1"##);
        assert_eq!(drawn("box", &fields).difference(&expected), 0, "{slot}");
    }
}
