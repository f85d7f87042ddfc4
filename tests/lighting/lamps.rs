//! Point and spot lights.

use super::{NO_SKY, NO_SUN, Picture, SLAB, SUNLIGHT, draft, frame, looking, take};
use crate::harness::assert_near;
use glam::{Vec3, vec3};
use halyard_runtime::render::DrawOptions;

pub fn lamp(name: &str, Vec3 { x, y, z }: Vec3, fields: &str) -> String {
    format!(r##"(name: "{name}", position: ({x}, {y}, {z}), light: (color: "#ffffff", {fields})),"##)
}

pub fn in_the_dark(entities: &str, shot: &DrawOptions) -> Picture {
    // Bloom would carry a bright pool of light past its edge.
    take(&frame(&format!("{NO_SUN} {NO_SKY} bloom: 0,"), entities), shot)
}

fn from_above(lamps: &str) -> Picture {
    in_the_dark(&format!("{SLAB}{lamps}"), &looking(vec3(0.0, 9.0, 0.1), Vec3::ZERO))
}

#[test]
fn a_lamp_falls_off_with_the_square_of_distance_and_the_cosine() {
    for height in [1.0, 2.0] {
        let picture = from_above(&lamp("lamp", Vec3::Y * height, "intensity: 0.5, range: 100"));
        let beneath = 0.5 * SUNLIGHT / (height * height);
        assert_near(picture.at(Vec3::ZERO), beneath, 0.04);
        // At 45 degrees the square of the distance is doubled.
        assert_near(picture.at(Vec3::X * height), beneath * 0.5 * 0.5_f32.sqrt(), 0.08);
    }
}

#[test]
fn a_lamp_gives_nothing_past_its_range_or_when_hidden() {
    let lamp = lamp("lamp", Vec3::Y, "intensity: 20, range: 2");
    let picture = from_above(&lamp);
    assert!(picture.at(Vec3::X * 1.4) > 0.1 && picture.at(Vec3::X * 1.8) == 0.0);
    let hidden = DrawOptions { hidden: ["lamp".into()].into(), ..picture.shot };
    assert!(in_the_dark(&format!("{SLAB}{lamp}"), &hidden).greens().all(|light| light == 0.0));
}

#[test]
fn a_spot_lights_its_cone_alone_and_turns_with_its_entity() {
    let spot = |fields: &str| lamp("spot", Vec3::Y * 2.0, &format!("intensity: 2, {fields}"));
    let [point, hard, soft] =
        ["", "spot_angle: 90, softness: 0", "spot_angle: 90, softness: 0.8"].map(|fields| from_above(&spot(fields)));
    let (inside, outside) = (Vec3::X * 1.75, Vec3::X * 2.15);
    assert_eq!((hard.at(inside), hard.at(outside)), (point.at(inside), 0.0));
    assert!(point.at(outside) > 0.1 && soft.at(Vec3::ZERO) == point.at(Vec3::ZERO));
    assert!((0.001..0.3 * point.at(inside)).contains(&soft.at(inside)));

    let turned = from_above(&spot("spot_angle: 30").replace("light:", "rotation: (0, 0, 45), light:"));
    assert!(turned.at(Vec3::X * 2.0) > 0.1 && turned.at(Vec3::ZERO) == 0.0);
}

#[test]
fn three_hundred_lamps_give_the_sum_of_their_parts() {
    let place = |index: u16| vec3(f32::from(index % 10) * 1.3 - 6.0, 0.8, 4.0 - f32::from(index / 10) * 1.1);
    let lamps = |wanted: fn(&u16) -> bool| -> String {
        let fields =
            |index| format!("intensity: 0.12, range: 2.5, {}", ["", "spot_angle: 120"][usize::from(index % 3 == 0)]);
        (0..300).filter(wanted).map(|index| lamp(&index.to_string(), place(index), &fields(index))).collect()
    };
    let shot = DrawOptions { size: (128, 128), ..looking(vec3(1.0, 4.0, 6.0), vec3(0.0, 0.0, -3.0)) };
    let parts: [fn(&u16) -> bool; 3] = [|_| true, |index| *index < 117, |index| *index >= 117];
    let [all, near, far] = parts.map(|wanted| in_the_dark(&format!("{SLAB}{}", lamps(wanted)), &shot));
    // Each picture slices depth differently, so a lamp that a cluster had missed would show.
    for ((all, near), far) in all.greens().zip(near.greens()).zip(far.greens()) {
        assert!((all - near - far).abs() < 0.01, "{all} is not {near} + {far}");
    }
    let coarse = in_the_dark(&format!("{SLAB}{}", lamps(|_| true)), &draft(&shot));
    for index in [44, 75, 153, 286] {
        let beneath = place(index).with_y(0.0);
        assert!(all.at(beneath) > 0.1, "lamp {index}");
        assert_near(coarse.at(beneath), all.at(beneath), 0.03);
    }
}

#[test]
fn a_lamp_shines_through_cloth_by_its_translucency() {
    let through = |material: &str| {
        let sheet = r#"position: (0, 1, 0), cloth: (columns: 3, rows: 3, width: 2, height: 2)"#;
        let entities = format!(r#"(name: "sheet", material: "{material}", {sheet}),"#);
        let lamp = lamp("lamp", Vec3::NEG_Z, "intensity: 1");
        in_the_dark(&[entities, lamp].concat(), &looking(Vec3::Z * 4.0, Vec3::ZERO)).at(Vec3::ZERO)
    };
    assert!((0.2..0.5).contains(&(through("white") / SUNLIGHT)));
    assert_eq!(through("opaque"), 0.0);
}
