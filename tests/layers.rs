//! Cloths that meet themselves, each other and soft bodies.

use crate::harness::Run;
use glam::Vec3;

const FLOOR: &str = "(name: \"floor\", collider: (shape: Plane))";

fn pierces([start, end]: [Vec3; 2], [a, b, c]: [Vec3; 3]) -> bool {
    let side = |p: Vec3, q: Vec3, r: Vec3, s: Vec3| (q - p).cross(r - p).dot(s - p);
    let around = [side(start, end, a, b), side(start, end, b, c), side(start, end, c, a)];
    let normal = (b - a).cross(c - a).normalize_or_zero();
    let heights = [start, end].map(|point| normal.dot(point - a));
    heights[0].min(heights[1]) < -1e-5
        && heights[0].max(heights[1]) > 1e-5
        && (around.iter().all(|&turn| turn > 0.0) || around.iter().all(|&turn| turn < 0.0))
}

/// How many edges of these surfaces pass through a triangle of them.
fn crossings(run: &mut Run, entities: &[&str]) -> usize {
    let mut triangles: Vec<_> = entities.iter().flat_map(|entity| run.triangles(entity)).collect();
    let low = |[a, b, c]: &[Vec3; 3]| a.min(*b).min(*c);
    let high = |[a, b, c]: &[Vec3; 3]| a.max(*b).max(*c);
    let edges_through =
        |[a, b, c]: [Vec3; 3], other| [[a, b], [b, c], [c, a]].iter().filter(|&&edge| pierces(edge, other)).count();
    triangles.sort_by(|first, second| low(first).x.total_cmp(&low(second).x));
    let mut count = 0;
    for (index, first) in triangles.iter().enumerate() {
        let (least, most) = (low(first), high(first));
        for second in triangles[index + 1..].iter().take_while(|second| low(second).x <= most.x) {
            let overlaps = low(second).cmple(most).all() && high(second).cmpge(least).all();
            if overlaps && !second.iter().any(|corner| first.contains(corner)) {
                count += edges_through(*first, *second) + edges_through(*second, *first);
            }
        }
    }
    count
}

fn dropped_edge_first(columns: u32, self_collision: bool) -> Run {
    Run::new(&edge_first_scene(columns, self_collision))
}

fn edge_first_scene(columns: u32, self_collision: bool) -> String {
    format!(
        "Scene(entities: [{FLOOR}, (name: \"sheet\", position: (0, 2.3, 0), rotation: (2, 0, 1), cloth: (width: 0.5,
            height: 2, columns: {columns}, rows: {}, pinning: None, self_collision: {self_collision}))])",
        4 * columns - 3
    )
}

#[test]
fn sheet_dropped_edge_first_folds_without_passing_through_itself() {
    let mut unguarded = dropped_edge_first(8, false);
    assert!((0..12).any(|_| crossings(unguarded.ticks(5), &["sheet"]) > 0), "without it, the sheet does cross");
    for columns in [5, 6, 7, 8, 10, 12, 16] {
        let mut run = dropped_edge_first(columns, true);
        assert_eq!((0..6).map(|_| crossings(run.ticks(15), &["sheet"])).collect::<Vec<_>>(), [0; 6], "{columns}");
        assert!(run.vector("sheet", "max").y < 0.3, "it lies in a heap");
        assert!(run.number("sheet", "substeps") > 15.0, "the heap's weight must not press its layers through");
    }
}

#[test]
fn self_collision_acts_from_the_next_tick() {
    let mut run = dropped_edge_first(8, false);
    let falling = run.ticks(12).vector("sheet", "center");
    assert_eq!(run.save(&edge_first_scene(8, true)).vector("sheet", "center"), falling);
    assert!(run.ticks(1).vector("sheet", "center").distance(falling) < 0.05);
    assert_eq!((0..6).map(|_| crossings(run.ticks(15), &["sheet"])).collect::<Vec<_>>(), [0; 6]);
}

#[test]
fn three_sheets_stack_in_order() {
    let sheet = |name: &str, height: f32, turn: f32, fields: &str| {
        format!(
            "(name: \"{name}\", position: (0, {height}, 0.5), rotation: (90, {turn}, 0),
              cloth: (width: 1, height: 1, pinning: None, bending_stiffness: 6e-4, {fields}))"
        )
    };
    let sheets = [
        sheet("first", 1.0, 0.0, "columns: 12, rows: 12, self_collision: true"),
        sheet("second", 1.05, 5.0, "columns: 9, rows: 15, density: 0.5, self_collision: true"),
        sheet("third", 2.0, -5.0, "columns: 16, rows: 16"),
    ];
    let mut run = Run::new(&format!("Scene(air_density: 0, entities: [{FLOOR}, {}])", sheets.join(",")));
    let names = ["first", "second", "third"];
    assert_eq!((0..8).map(|_| crossings(run.ticks(15), &names)).collect::<Vec<_>>(), [0; 8]);
    let centers = names.map(|name| run.vector(name, "center"));
    assert!(centers.windows(2).all(|pair| (0.006..0.012).contains(&(pair[1].y - pair[0].y))), "{centers:?}");
    assert!(run.ticks(30).vector("third", "center").distance(centers[2]) < 1e-3);
}

#[test]
fn cloths_ignore_each_other_unless_one_asks() {
    let scene = |asks: bool| {
        format!(
            "Scene(entities: [
                (name: \"awning\", position: (0, 0, 1), rotation: (90, 0, 0), cloth: (columns: 9, rows: 9, width: 2, pinning: AllCorners)),
                (name: \"rag\", position: (0, 0.3, 0.2), rotation: (90, 0, 0),
                 cloth: (columns: 5, rows: 5, width: 0.4, height: 0.4, pinning: None, self_collision: {asks}))])"
        )
    };
    assert!(Run::new(&scene(false)).ticks(90).vector("rag", "center").y < -1.0);
    let mut run = Run::new(&scene(true));
    assert!(run.ticks(90).vector("rag", "min").y > run.vector("awning", "min").y);
}

#[test]
fn awning_carries_a_soft_body_and_a_soft_body_a_sheet() {
    let mut run = Run::new(
        "Scene(entities: [
            (name: \"awning\", position: (0, 0, 1), rotation: (90, 0, 0), cloth: (fabric: Canvas, columns: 13, rows: 13, width: 2, pinning: AllCorners)),
            (name: \"cushion\", position: (0, 0.2, 0),
             soft_body: (shape: Box(size: (0.6, 0.2, 0.6)), cell_size: 0.1, density: 30, young_modulus: 2e4, self_collision: true)),
            (name: \"napkin\", position: (0, 0.5, 0.2), rotation: (90, 0, 0), cloth: (columns: 6, rows: 6, width: 0.4, height: 0.4, pinning: None))])",
    );
    run.ticks(60);
    let carried: f32 = (0..360).map(|_| -run.ticks(1).vector("awning", "pin_force").y / 360.0).sum();
    let weight = ["awning", "cushion", "napkin"].map(|name| run.number(name, "mass") * 9.81).iter().sum::<f32>();
    crate::harness::assert_near(carried, weight, 0.02);
    assert!(run.vector("napkin", "min").y > run.vector("cushion", "center").y + 0.09);
}

#[test]
fn snapshot_in_mid_collapse_runs_on_alike() {
    let mut run = dropped_edge_first(4, true);
    let snapshot = run.ticks(35).snapshot();
    let mut fresh = Run::new("Scene()");
    fresh.restore(&snapshot);
    assert_eq!(fresh.ticks(20).simulation.hash(), run.ticks(20).simulation.hash());
}

#[test]
fn sheet_dropped_exactly_upright_does_not_stay_standing() {
    let mut run = Run::new(&format!(
        "Scene(entities: [{FLOOR}, (name: \"sheet\", position: (0, 1.2, 0),
            cloth: (width: 0.7, height: 0.7, columns: 8, rows: 8, pinning: None))])"
    ));
    assert!(run.ticks(120).vector("sheet", "max").y < 0.2);
}
