// Hoists the crate by 1.1 m, slews through 45°, and lowers it. The tackle takes four metres of rope for each that it lifts.

// The speed that covers `distance` smoothly between two times.
fn pace(time, start, end, distance) {
    distance * 60.0 * (smoothstep(start, end, time + 1.0 / 60.0) - smoothstep(start, end, time))
}

fn tick(world) {
    world["fall"].rope.winch.speed = pace(world.time, 0.0, 2.8, 4.4) - pace(world.time, 6.2, 7.6, 1.0);
    world["slew"].joint.motor.speed = pace(world.time, 2.4, 6.0, 45.0);
    let crate = world["crate"];
    if world.tick == 200 {
        assert(abs(crate.position.y - 1.55) < 0.04, "the crate did not rise by a quarter of what was hauled in");
        assert(abs(world["fall"].tension / (415.0 * 9.81 / 4.0) - 1.0) < 0.1, "the fall does not bear a quarter of the load");
    } else if world.tick == 479 {
        assert(abs(crate.position.y - 1.35) < 0.02 && crate.position.z < -1.7, "the crate is not on the stack");
        print("Done: the crate stands on the stack.");
    }
}
