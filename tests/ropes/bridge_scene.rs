//! The rope bridge that tests and the benchmark share.

use glam::Vec2;

pub const PLANKS: u32 = 20;
pub const PLANK_MASS: f32 = 5.0;
pub const CABLE_DENSITY: f32 = 0.3;

/// Two 10.5 m cables across 10 m, "near" and "far", with planks lashed to them by each corner and "box" on the middle.
pub fn bridge(load: f32, rigidity: f32) -> String {
    // A catenary of this parameter has that length and span.
    const BEND: f32 = 9.1965;
    let at = |arc: f32| {
        let height = |arc: f32| (BEND * BEND + arc * arc).sqrt();
        (BEND * Vec2::splat((arc + height(arc)) / BEND).ln().x, height(arc) - height(5.25))
    };
    let mut text = String::from("Scene(entities: [\n");
    for (cable, z) in [("near", 0.5), ("far", -0.5)] {
        text += &format!(
            r#"(name: "{cable}", position: (-5, 0, {z}), rope: (to: (entity: "bank", offset: (5, 0, {z})), length: 10.5,
                density: {CABLE_DENSITY}, young_modulus: {}, area: 1e-4)),"#,
            rigidity * 1e4
        );
    }
    for plank in 0..PLANKS {
        let arc = (plank as f32 - 9.5) * 0.5;
        let ((x, y), tilt) = (at(arc), Vec2::new(BEND, arc).to_angle().to_degrees());
        text += &format!(
            r#"(name: "plank {plank}", position: ({x}, {y}, 0), rotation: (0, 0, {tilt}), body: Dynamic(mass: {PLANK_MASS}),
                collider: (shape: Box(size: (0.4, 0.05, 1)), friction: 0.8)),"#
        );
        for (cable, x, z) in [("near", -0.15, 0.5), ("near", 0.15, 0.5), ("far", -0.15, -0.5), ("far", 0.15, -0.5)] {
            text += &format!(
                r#"(name: "tie {plank} {cable} {x}", spring: (from: (entity: "{cable}", along: {}),
                    to: (entity: "plank {plank}", offset: ({x}, 0, {z})))),"#,
                0.5 + (arc + x) / 10.5
            );
        }
    }
    text += &format!(
        r#"(name: "bank"), (name: "box", position: (0, {}, 0), body: Dynamic(mass: {load}),
            collider: (shape: Box(size: (0.6, 0.4, 0.6)), friction: 0.8))])"#,
        at(0.3).1 + 0.226
    );
    text
}
