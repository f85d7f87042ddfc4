// Spins the sphere once the sheet has landed, and checks that the sheet never passes through itself.

fn tick(world) {
    let speed = world.param("degrees a second", 240, 0, 720);
    world["sphere"].rotation = vec3(0, speed * max(world.time - 0.8, 0), 0);
    let sheet = world["sheet"];
    assert(sheet.crossings == 0, "the sheet passed through itself");
    if world.tick == 179 {
        assert(sheet.max.y > 0.55, "the sheet slid off");
        print("Done: the sheet is wound round the sphere, and nothing crossed.");
    }
}
