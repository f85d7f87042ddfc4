// Slides the rings together, lets the draught die, and weighs the curtain once it is still.

fn tick(world) {
    let spacing = lerp(0.4, 0.29, smoothstep(0, 1.5, world.time));
    for ring in 0..7 { world[`ring ${ring}`].position.x = spacing * (ring - 3); }
    world.wind.strength = 1 - smoothstep(0.5, 1.5, world.time);

    if world.tick == 299 {
        let curtain = world["curtain"];
        let weight = 2.4 * 2.2 * 0.4 * 9.81;
        assert(abs(curtain.pin_force.y + weight) < 0.03 * weight, `the rings carry ${curtain.pin_force} N`);
        assert(curtain.max_strain < 0.05, `it has stretched by ${curtain.max_strain}`);
        assert(abs(curtain.min.y - 0.25) < 0.12, "the hem should hang the curtain's height below the rings");
        assert(curtain.max.z - curtain.min.z > 0.08, "it should hang in folds");
        print("Done: the curtain hangs in folds, and the rings carry its weight.");
    }
}
