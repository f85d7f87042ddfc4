//! Cloth that is cut to an outline: its mesh, what holds it, and the outlines that are refused.

use crate::harness::{Run, assert_near, parse};
use glam::{Vec2, Vec3, vec2, vec3};
use halyard_runtime::scene::{self, ClothSpec, Panel, Pinning};
use std::f32::consts::{PI, TAU};

const NOTCHED: &str = "Polygon(points: [(-1, 0), (1, -0.3), (0.13, -1.02), (1, -1.7), (-1, -2)])";

fn cloth(name: &str, outline: &str, count: u32, x: f32) -> String {
    format!(
        r#"(name: "{name}", position: ({x}, 0, 0), cloth: (outline: {outline}, width: 2, height: 2,
            columns: {count}, rows: {count}, density: 0.5)),"#
    )
}

fn panel(outline: &str, count: u32) -> Panel {
    let scene = parse(&format!("Scene(entities: [{}])", cloth("it", outline, count, 0.0)));
    scene.entities[0].cloth.as_ref().and_then(ClothSpec::panel).unwrap()
}

#[test]
fn outline_has_its_area_and_a_smooth_edge_with_no_slivers() {
    let on_circle = |step: u32| Vec2::from(libm::sincosf(TAU * step as f32 / 900.0)) * 0.9 - Vec2::Y;
    let traced: String = (0..900).map(on_circle).map(|at| format!("({}, {}),", at.x, at.y)).collect();
    let traced = format!("Polygon(points: [{traced}])");
    let notched_sides = [vec2(2.0, 0.3), vec2(0.87, 0.72), vec2(0.87, 0.68), vec2(2.0, 0.3), vec2(0.0, 2.0)];
    for (outline, area, perimeter) in [
        ("Triangle", 2.0, 4.0 + 8_f32.sqrt()),
        ("Disc", PI, TAU),
        ("Tube", 4.0, 4.0),
        (NOTCHED, 3.4 - 0.7 * 0.87, notched_sides.map(Vec2::length).iter().sum()),
        (&traced, PI * 0.81, TAU * 0.9),
    ] {
        for count in [20, 33, 96] {
            let (panel, spacing) = (panel(outline, count), 2.0 / (count - 1) as f32);
            let mesh = panel.mesh();
            assert_near(mesh.area(), area, 0.003);
            assert_near(mesh.open_edges() as f32 * spacing, perimeter, 0.08);
            let budgeted = panel.max_particles() as usize;
            assert!(mesh.positions.len() <= budgeted && (budgeted < mesh.positions.len() * 5 / 4 || outline == traced));
            for face in mesh.faces() {
                let [a, b, c] = face.map(|corner| mesh.positions[corner as usize]);
                for (first, second) in [(b - a, c - a), (c - b, a - b), (a - c, b - c)] {
                    assert!(first.normalize().dot(second.normalize()) < libm::cosf(20_f32.to_radians()), "{a} {b} {c}");
                    assert!((0.5..2.1).contains(&(first.length() / spacing)), "{a} {b} {c}");
                }
                let outward = if outline == "Tube" { a.with_y(0.0) } else { Vec3::Z };
                assert!((b - a).cross(c - a).dot(outward) > 0.0);
            }
            for vertex in mesh.vertices.iter().filter(|_| outline != "Tube") {
                let at = mesh.positions[vertex.position as usize];
                assert!(vertex.uv.abs_diff_eq(vec2(at.x + 1.0, -at.y) / 2.0, 1e-5));
            }
        }
    }
}

#[test]
fn pinning_takes_the_edges_and_corners_of_the_outline() {
    let held = |outline: &str, pinning: Pinning| {
        let panel = panel(outline, 21);
        let positions = panel.mesh().positions;
        let is_held = pinning.on_panel(&panel, &positions);
        positions.into_iter().zip(is_held).filter_map(|(at, is_held)| is_held.then_some(at)).collect::<Vec<_>>()
    };
    assert_eq!(held("Triangle", Pinning::TopRow), [Vec3::NEG_X]);
    assert_eq!(held("Triangle", Pinning::TopCorners), [Vec3::NEG_X]);
    assert!(held("Triangle", Pinning::AllCorners).contains(&vec3(1.0, -2.0, 0.0)));
    let pinnings = [Pinning::TopRow, Pinning::LeftEdge, Pinning::TopCorners, Pinning::AllCorners];
    for (outline, counts) in
        [("Triangle", [1, 21, 1, 3]), ("Disc", [1, 1, 2, 4]), ("Tube", [20, 21, 2, 4]), (NOTCHED, [21, 21, 2, 4])]
    {
        assert_eq!(pinnings.map(|pinning| held(outline, pinning).len()), counts, "{outline}");
    }
}

#[test]
fn outline_hangs_from_its_pins_with_the_weight_of_its_area() {
    let cases = [("Triangle", 2.0), ("Tube", 4.0), (NOTCHED, 2.791)];
    let cloths = (0..3).map(|index| cloth(&index.to_string(), cases[index].0, 11, 4.0 * index as f32));
    let mut run = Run::new(&format!("Scene(air_density: 0, entities: [{}])", cloths.collect::<String>()));
    run.ticks(30);
    for (index, (_, area)) in cases.into_iter().enumerate() {
        let name = index.to_string();
        assert_near(run.number(&name, "mass"), 0.5 * area, 0.001);
        // No thread's way from the pins is longer than the width and the height together.
        assert!(run.vector(&name, "min").y > -4.0 && run.number(&name, "max_strain") < 0.05);
        assert_eq!(run.number(&name, "pieces"), 1.0);
    }
    assert_near(run.vector("1", "pin_force").y, -2.0 * 9.81, 0.1);
    assert_near(run.vector("1", "max").x - run.vector("1", "min").x, 2.0 / PI, 0.05);
}

#[test]
fn bad_outline_is_refused_at_its_line() {
    for (fields, cause) in [
        ("outline: Polygon(points: [(-1, 0), (1, -2), (1, 0), (-1, -2)])", "crosses itself"),
        ("outline: Polygon(points: [(-1, 0), (0, 0), (1, 0)])", "crosses itself"),
        ("outline: Polygon(points: [(-1, 0), (1, 0), (-1, 0)])", "fewer than 3"),
        ("outline: Polygon(points: [(-1, 0), (1, 0), (1, 0), (0, -1)])", "twice"),
        ("outline: Polygon(points: [(-1, 0), (1, 0), (0, 1)])", "outside"),
        ("outline: Tube, columns: 3", "flat"),
        ("outline: Disc, columns: 4000000000, rows: 4000000000", "particle_budget"),
    ] {
        let text = format!("Scene(entities: [\n(name: \"it\", cloth: ({fields}))])");
        let problem = scene::parse("scene.ron", &text).unwrap_err()[0].to_string();
        assert!(problem.contains(cause) && problem.contains("scene.ron:2"), "{problem}");
    }
}
