//! What is tied to a cloth or a soft body: ropes, springs, other bodies' pins, seams and rings.

mod pins;
mod refusals;
mod rings;
mod ropes;
mod seams;

use crate::harness::Run;
use glam::Vec3;

const GRAVITY: f32 = 9.81;

/// The mean of something over the next ticks.
fn mean(run: &mut Run, ticks: u32, measure: impl Fn(&Run) -> f32) -> f32 {
    (0..ticks).map(|_| measure(run.ticks(1))).sum::<f32>() / ticks as f32
}

fn weight(run: &Run, entities: &[&str]) -> f32 {
    entities.iter().map(|entity| run.number(entity, "mass") * GRAVITY).sum()
}

/// A point of a body's material, as the corner of a drawn triangle that starts nearest to it.
struct Mark(&'static str, usize);

impl Mark {
    fn new(run: &mut Run, entity: &'static str, point: Vec3) -> Self {
        let corners = run.triangles(entity).concat();
        let nearest =
            (0..corners.len()).min_by(|&a, &b| corners[a].distance(point).total_cmp(&corners[b].distance(point)));
        Self(entity, nearest.unwrap())
    }

    fn position(&self, run: &mut Run) -> Vec3 {
        run.triangles(self.0).as_flattened()[self.1]
    }
}

#[test]
fn a_rewind_repeats_every_kind_of_tie_exactly() {
    let scene = r#"(wind: (strength: 4), entities: [
        (name: "post", position: (-0.7, 3, 0)),
        (name: "line", position: (0.7, 3, 0), rope: (to: (entity: "post"), length: 1.42)),
        (name: "top", position: (0, 2.9, 0), cloth: (columns: 7, rows: 4, width: 1, height: 0.5, pinning: None,
         pins: [(min: (-1, -0.01, -1), max: (1, 0.01, 1), to: "line", slide: (friction: 0.1))])),
        (name: "hem", position: (0, 2.4, 0), cloth: (columns: 5, rows: 4, width: 1, height: 0.5, pinning: None)),
        (name: "seam", seam: (between: ["top", "hem"], tear_strength: 20)),
        (name: "tag", position: (0, 1.9, 0), cloth: (columns: 3, rows: 3, width: 0.2, height: 0.2, pinning: None,
         pins: [(min: (-1, -0.01, -1), max: (1, 0.01, 1), to: "hem")])),
        (name: "bob", position: (0.5, 1.6, 0), body: Dynamic(mass: 2), collider: (shape: Sphere(radius: 0.05))),
        (name: "cord", rope: (from: (entity: "hem", offset: (0.5, -0.5, 0)), to: (entity: "bob"), length: 0.5)),
    ])"#;
    let mut run = Run::new(scene);
    let start = run.ticks(5).snapshot();
    let hashes = |run: &mut Run| Vec::from_iter((0..40).map(|_| run.ticks(1).simulation.hash()));
    let first = hashes(&mut run);
    assert!(run.number("seam", "length") < 1.0, "the seam should rip in the ticks that are compared");
    run.restore(&start);
    assert_eq!(hashes(&mut run), first);
}
