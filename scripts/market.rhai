// Raises a storm out of an evening breeze, lets it die, and starts again.

fn tick(world) {
    let breeze = world.param("breeze", 2, 0, 12);       // m/s
    let storm = world.param("storm", 6, 0, 12);         // m/s
    let gusts = world.param("gustiness", 0.4, 0, 1);    // a share of the wind
    let period = world.param("period", 24, 8, 120);     // seconds from one storm to the next

    let rise = 0.5 - 0.5 * cos(2 * PI() * world.time / period);
    let speed = lerp(breeze, storm, rise) * smoothstep(0, 1, world.time);
    world.wind.strength = speed;
    world.wind.gust_strength = speed * gusts;
    world.wind.turbulence = speed * gusts * 0.6;
    world.wind.direction = vec3(0.3 + 0.3 * noise(world.time / 5), 0, 1);
    plot("wind", speed);

    // Each string of lanterns leans with the wind, and swings about that.
    for block in 1..=4 {
        let facing = if block % 2 == 0 { -1 } else { 1 };
        for string in 1..=4 {
            let name = `block ${block}/lanterns ${string}`;
            let swing = -speed * (1.5 + sin(world.time * 3.4 + block * 2.1 + string * 1.3));
            world[name + "/wire"].rotation = vec3(swing * facing, 0, 0).then_rotate(world[name].rotation);
        }
    }
}
