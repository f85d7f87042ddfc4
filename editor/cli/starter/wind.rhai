// The wind of scene.ron. Save a change while the scene plays and it acts at once.
// If the change has a mistake, the last good version carries on and the console says where.

// What the script remembers between ticks, as `this`. A reload keeps these values.
fn state() {
    #{ strongest_pull: 0.0 }
}

// Runs before every tick, 60 times a second.
fn tick(world) {
    // A named setting, with its default, least and most. Try 1 for squalls.
    let gustiness = world.param("gustiness", 0.35, 0, 1.5);

    // The strength is the scene's, or its track's. Gusts swell and ease in proportion, and the wind veers.
    world.wind.gust_strength = gustiness * world.wind.strength * (1 + 0.4 * sin(0.7 * world.time));
    world.wind.direction = vec3(1, 0, -0.4 + 0.25 * sin(0.3 * world.time));

    // Entities go by name, and can be measured and moved.
    this.strongest_pull = max(this.strongest_pull, world["flag"].pin_force.length());
    if world.tick == 300 {
        print(`The flag has pulled on its pole with up to ${this.strongest_pull.round()} N.`);
    }

    // Take the slashes off the next line to let the banner blow away.
    // if world.time > 4 { world["banner"].release_pins(); }
}
