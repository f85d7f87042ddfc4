// Eases the sail to give it a belly, then raises the wind from a breeze to a gale.

fn state() { #{ rips: 0, particles: 0 } }

fn start(world) {
    this.particles = world["sail"].particles;
}

fn tick(world) {
    let sail = world["sail"];
    world["boom"].position = vec3(0, 0.94 + 0.13 * smoothstep(0, 0.5, world.time), 0);
    world.wind.strength = 5 * smoothstep(0, 0.8, world.time) + 13 * smoothstep(1, 3, world.time);

    if world.tick == 60 {
        assert(this.rips == 0 && sail.pin_force.z > 40, "the sail should be whole, and drawing");
    }
    if world.tick == 169 {
        assert(this.rips > 0 && sail.particles > this.particles + 20, "the gale should have ripped it open");
        assert(abs(sail.mass - 2.4 * 2.2 * 0.5) < 0.001, "no cloth should be lost");
        print("Done: the sail drew in a breeze and tore in a gale.");
    }
}

fn on_break(world, event) {
    assert(world.wind.strength > 9, `it should not tear at ${world.wind.strength} m/s`);
    if this.rips == 0 { print(`The sail tore at ${round(world.wind.strength)} m/s.`); }
    this.rips += 1;
}
