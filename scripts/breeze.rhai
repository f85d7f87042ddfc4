// The demo's wind. Change a number and save: the cloth answers at once.

fn tick(world) {
    let peak = 3.2; // m/s; try 9

    // It rises over the first two seconds, then swells and slackens.
    let swell = 0.8 + 0.2 * sin(world.time * 0.6);
    world.wind.strength = peak * swell * smoothstep(0, 2, world.time);

    // It also veers a little.
    let heading = 0.9 + 0.2 * sin(world.time * 0.25);
    world.wind.direction = vec3(sin(heading), 0, cos(heading));
}
