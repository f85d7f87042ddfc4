// Wrings the towel for 3.5 s and back, and checks that it never passes through itself.

fn tick(world) {
    let turns = world.param("turns", 3, 0, 5);
    let part = smoothstep(0.0, 3.5, world.time) - smoothstep(3.5, 7.0, world.time);
    let towel = world["towel"];
    world["towel"].rotation = vec3(0, 360 * turns * part, 0);
    assert(towel.crossings == 0, "the towel passed through itself");
    if world.tick == 479 {
        assert(towel.max.z - towel.min.z < 0.1, "the towel is still twisted");
        print("Done: nothing crossed, and the towel hangs flat again.");
    }
}
