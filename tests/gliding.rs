//! Frames between two ticks.

use crate::harness::{Run, gpu};
use glam::Vec3;
use halyard_runtime::physics::Frame;
use halyard_runtime::render::FrameInterpolator;

const SCENE: &str = r#"(entities: [
    (name: "ball", position: (5, 0, 0), body: Dynamic(velocity: (6, 0, 0))),
    (name: "flag", position: (0, 0, 3), cloth: (columns: 3, rows: 3, pinning: None, substeps: 2)),
    (name: "sheet", rotation: (-60, 0, 0), cloth: (columns: 4, rows: 4, substeps: 2)),
    (name: "line", position: (4, 0, 0), rope: (to: (entity: "ball"), length: 1.2, segments: 4)),
])"#;

/// The points of the ball, the rope, the flag and the sheet.
fn points(frame: &Frame) -> [Vec<Vec3>; 4] {
    let surfaces = frame.surfaces.as_ref().unwrap();
    let (vertices, _) = surfaces.read(gpu()).unwrap();
    let [flag, sheet] = [(0, 9), (1, 16)].map(|(index, count)| {
        let surface = &surfaces.list[index];
        vertices[surface.base_vertex as usize..][..count].iter().map(|it| surface.origin + it.position).collect()
    });
    let rope = frame.strands.iter().flat_map(|strand| &strand.points).map(|point| point.0).collect();
    [vec![frame.world.entities["ball"].world_from_local.translation], rope, flag, sheet]
}

/// Runs a tick, and checks how far through it each thing is in the frame a quarter of the way.
#[track_caller]
fn assert_shares(run: &mut Run, ticks: u32, shares: [f32; 4]) {
    let (earlier, later) = (run.simulation.frame(), run.ticks(ticks).simulation.frame());
    let between = FrameInterpolator::new(gpu(), &Default::default()).unwrap().interpolate(&earlier, &later, 0.25);
    let [starts, ends, middles] = [&earlier, &later, &between].map(points);
    for (thing, share) in shares.into_iter().enumerate() {
        assert!(starts[thing].iter().zip(&ends[thing]).any(|(start, end)| start.distance(*end) > 1e-3), "{thing}");
        for ((start, end), middle) in starts[thing].iter().zip(&ends[thing]).zip(&middles[thing]) {
            assert!(middle.abs_diff_eq(start.lerp(*end, share), 1e-5), "{thing}: {start} {middle} {end}");
        }
    }
}

#[test]
fn everything_glides_but_what_jumps_is_reset_or_breaks() {
    let script = r#"fn tick(world) {
        if world.tick == 11 { world["flag"].reset(); }
        if world.tick == 13 { world["line"].cut(); }
        if world.tick == 14 { world["ball"].teleport(vec3(9, 9, 9)); }
    }"#;
    let mut run = Run::scripted(SCENE, script);
    assert_shares(run.ticks(10), 1, [0.25; 4]);
    assert_shares(&mut run, 1, [0.25, 0.25, 1.0, 0.25]);
    assert_shares(&mut run, 1, [0.25; 4]);
    assert_shares(&mut run, 1, [0.25, 1.0, 0.25, 0.25]);
    let earlier = run.simulation.frame();
    let later = run.ticks(1).simulation.frame();
    let between = FrameInterpolator::new(gpu(), &Default::default()).unwrap().interpolate(&earlier, &later, 0.25);
    assert_eq!(points(&between)[0], points(&later)[0]);
    // Two ticks apart, as after a seek.
    assert_shares(&mut run, 2, [1.0; 4]);
}
