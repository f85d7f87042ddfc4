// Checks that the cloth lies on the table's top, 0.75 m up, and hangs down all round it.

fn tick(world) {
    let cloth = world["cloth"];
    assert(cloth.max.y > 0.755, "the cloth should not sink into the table");
    if world.tick == 119 {
        assert(cloth.max_strain <= 0.05, "the cloth should hang within its strain limit");
        assert(cloth.max.y < 0.8, "the cloth should lie on the top, but for a ripple at the rim");
        assert(cloth.min.y > 0.05 && cloth.min.y < 0.25, "its corners should hang 0.64 m down, clear of the floor");
        assert(abs(cloth.center.x) + abs(cloth.center.z) < 0.04, "it should not have slipped");
        print("Done: the cloth is draped over the table.");
    }
}
