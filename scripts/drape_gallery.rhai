// Checks that each cloth stays on its table, and that a stiffer fabric stands further out.

fn spread(world, name) {
    let cloth = world[name];
    assert(cloth.max.y > world[name + " table"].position.y, `the ${name} slid off its table`);
    cloth.max.x - cloth.min.x + cloth.max.z - cloth.min.z
}

fn tick(world) {
    if world.tick == 119 {
        let spreads = ["silk", "cotton", "canvas"].map(|name| spread(world, name));
        assert(spreads[0] < spreads[1] && spreads[1] < spreads[2], `the spreads are ${spreads}`);
        print("Done: silk hangs closest, and canvas stands furthest out.");
    }
}
