//! What the adapter's buffers hold, just past the edge. Nothing so large is built, so these are quick.

use crate::harness::{Run, gpu, sources};
use halyard_runtime::Simulation;

/// Of particles in a plain grid.
fn capacity() -> f64 {
    Run::new("Scene()").simulation.world().particle_capacity.unwrap() as f64
}

/// The fields of each kind of body, at the least size that does not fit.
fn too_large() -> [String; 3] {
    let side = |weight: f64| (capacity() / weight).sqrt() as u32 + 1;
    // The cubes along a side of 1 m are one fewer than its particles.
    let cubes = (1..).take_while(|side: &u64| 8 * side.pow(3) <= capacity() as u64).last().unwrap() as f64;
    [
        format!("cloth: (columns: {0}, rows: {0})", side(1.0)),
        format!("cloth: (columns: {0}, rows: {0}, self_collision: true)", side(2.0)),
        format!("soft_body: (cell_size: {})", 1.0 / cubes),
    ]
}

#[test]
fn a_body_too_large_for_the_buffers_is_refused_by_name() {
    for fields in too_large() {
        let scene = format!("Scene(particle_budget: 100000000, entities: [(name: \"giant\", {fields})])");
        let cause = Simulation::new(gpu(), &sources(&scene, "")).err().unwrap().cause;
        assert!(cause.contains("\"giant\"") && cause.contains(&format!("buffers hold {}", capacity())), "{cause}");
    }
}

#[test]
fn a_script_cannot_spawn_such_a_body_and_the_run_goes_on() {
    for fields in too_large() {
        let script = format!("fn start(world) {{ world.spawn(`(name: \"giant\", {fields})`); }}");
        let mut run = Run::scripted("Scene(particle_budget: 100000000)", &script);
        let problems = run.simulation.step().unwrap().problems;
        assert!(problems[0].cause.contains("\"giant\"") && problems[0].cause.contains("buffers hold"), "{problems:?}");
        assert_eq!(run.ticks(1).simulation.entities().count(), 0);
    }
}
