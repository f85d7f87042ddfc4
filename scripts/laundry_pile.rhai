// Checks that nothing crosses in any tick, and that the heap falls asleep.

fn tick(world) {
    let washing = ["sheet", "denim", "blanket", "towel", "napkin"];
    for name in washing {
        assert(world[name].crossings == 0, `the ${name} passed through something`);
    }
    if world.tick == 419 {
        for name in washing { assert(world[name].asleep, `the ${name} is still moving`); }
        print("Done: nothing crossed, and the heap is asleep.");
    }
}
