//! Cut-outs and blending.

use super::drawn;
use super::easel::{BLUE, MIDDLE, Picture, RED, SIDE, SQUARES, hue, showing};
use glam::{Vec3, vec3};
use halyard_runtime::render::Quality;

const LEFT_HALF: &str = r#"base_color_texture: "left_half.png", alpha: CutOut"#;
const LEFT: Vec3 = vec3(-0.5, 2.0, 0.0);
const RIGHT: Vec3 = vec3(0.5, 2.0, 0.0);

/// From a point 2 m up to its shadow.
const SUNBEAM: Vec3 = vec3(1.875, -2.0, -1.5);

fn shadows(subject: &str, material: &str) -> [i32; 2] {
    let below = MIDDLE + SUNBEAM;
    let easel = showing(&[(subject, material), ("floor", r#"base_color_texture: "tan.png""#)]);
    let picture = easel.seen_from(below + vec3(0.0, 4.0, -1.0), below).draw();
    [LEFT, RIGHT].map(|point| picture.at(point + SUNBEAM)[0])
}

#[test]
fn a_hole_is_not_seen_picked_or_outlined_and_lets_the_sun_through() {
    let sky = showing(&[]).draw();
    for subject in SQUARES {
        let picture = showing(&[(subject, LEFT_HALF)]).draw();
        // The box is seen from outside only, so its back does not fill the hole in its front.
        assert_eq!((hue(picture.at(LEFT)), picture.at(RIGHT)), (Some(RED), sky.at(RIGHT)), "{subject}");
        assert_eq!((picture.picked(LEFT), picture.picked(RIGHT)), (Some(subject.into()), None));
        assert_eq!(drawn(subject, &LEFT_HALF.replace("CutOut", "Opaque")).picked(RIGHT), Some(subject.into()));
    }
    let mut selected = showing(&[("cloth", LEFT_HALF)]);
    selected.shot.selection.insert("cloth".into());
    let (selected, far_edge) = (selected.draw(), MIDDLE + Vec3::X);
    assert!(matches!(selected.at(MIDDLE), [220..=255, 140..=255, 0..120]), "{:?}", selected.at(MIDDLE));
    assert_eq!(selected.at(far_edge), sky.at(far_edge));

    let ([shaded, _], [lit, _]) = (shadows("cloth", ""), shadows("hook", ""));
    let [left, right] = shadows("cloth", LEFT_HALF);
    assert!(shaded < lit * 3 / 4 && (left - shaded).abs() <= 3 && (right - lit).abs() <= 3, "{left} {right}");
    let all_hole = r#"base_color_texture: "left_half.png", alpha: CutOut, alpha_cutoff: 1, opacity: 0.5"#;
    assert!(shadows("box", all_hole).iter().all(|light| (light - lit).abs() <= 3));
}

#[test]
fn the_cutoff_is_compared_with_alpha_times_opacity() {
    for (fields, is_seen) in
        [("alpha_cutoff: 0.3", true), ("alpha_cutoff: 0.5", false), ("alpha_cutoff: 0.3, opacity: 0.5", false)]
    {
        let picture = drawn("cloth", &format!(r#"base_color_texture: "half_clear.png", alpha: CutOut, {fields}"#));
        assert!(
            picture.difference(&if is_seen {
                drawn("cloth", r##"base_color: "#ffffff""##)
            } else {
                showing(&[]).draw()
            }) <= 1,
            "{fields}"
        );
    }
}

#[test]
fn the_edge_of_a_hole_is_smooth_and_takes_no_colour_from_it() {
    let easel = showing(&[("pane", LEFT_HALF), ("box", r#"base_color_texture: "black.png", roughness: 1"#)]);
    let picture = easel.seen_from(MIDDLE + vec3(1.0, 1.5, 3.0), MIDDLE).draw();
    let along = (-8..=8).map(|step| picture.pixel_of(MIDDLE + vec3(0.0, 0.05 * step as f32, 0.51)));
    let edge: Vec<_> =
        along.flat_map(|(x, y)| (x - 2..=x + 2).map(move |x| (x, y))).map(|at| picture.color(at)).collect();
    let (darkest, reddest) =
        edge.iter().fold((255, 0), |(least, most), color| (color[0].min(least), color[0].max(most)));
    assert!(edge.iter().filter(|color| color[0] > darkest + 20 && color[0] < reddest - 15).count() > 5);
    // The hole's texels are green. All the green that may show is the white gleam, which has as much blue.
    assert!(edge.iter().all(|[_, green, blue]| *green <= blue + 2), "{edge:?}");
}

#[test]
fn a_net_too_fine_to_see_still_covers_its_share() {
    let mut easel = showing(&[("cloth", r#"base_color_texture: "net.png", alpha: CutOut"#)]);
    easel.shot.quality = Quality::Draft;
    let picture = easel.draw();
    let middle = (0..256).map(|at| picture.color((SIDE / 2 - 8 + at % 16, SIDE / 2 - 8 + at / 16)));
    // One thread in four.
    assert!((56..=72).contains(&middle.filter(|&color| hue(color) == Some(RED)).count()));
}

#[test]
fn opacity_or_a_texture_lets_the_background_and_some_sun_through() {
    let sky = showing(&[]).draw().at(MIDDLE)[2];
    for subject in SQUARES {
        let [whole, part] = ["", "opacity: 0.4"].map(|it| drawn(subject, &format!(r##"base_color: "#ff0000", {it}"##)));
        let blue = part.at(MIDDLE)[2];
        assert!(blue > whole.at(MIDDLE)[2] + 20 && blue < sky - 20, "{subject}");
        let textured = r##"base_color: "#ff0000", base_color_texture: "half_clear.png", alpha: Blend"##;
        assert!(drawn(subject, textured).difference(&part) <= 2, "{subject}");
        assert_eq!(drawn(subject, r##"base_color: "#ff0000", opacity: 0.4, alpha: Opaque"##).difference(&whole), 0);
        assert_eq!(part.picked(MIDDLE), Some(subject.into()));
    }
    let [dark, dim, lit] = ["opacity: 1", "opacity: 0.5", "opacity: 0"].map(|fields| shadows("cloth", fields)[0]);
    assert!(dark + 10 < dim && dim + 10 < lit, "{dark} {dim} {lit}");
}

#[test]
fn the_nearer_of_two_blended_things_is_on_top_from_either_side() {
    let glass = |color: &str| format!(r##"base_color: "#000000", roughness: 1, emissive: "{color}", opacity: 0.9"##);
    let easel = showing(&[("pane", &glass("#c00000")), ("cloth", &glass("#0000c0"))]);
    let seen = |picture: Picture| hue(picture.at(MIDDLE));
    assert_eq!((seen(easel.clone().draw()), seen(easel.behind().draw())), (Some(RED), Some(BLUE)));
}
