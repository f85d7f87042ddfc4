// Slides the curtain's rings together over the first second.

fn tick(world) {
    let spacing = lerp(0.3, world.param("spacing", 0.2, 0.1, 0.3), smoothstep(0, 1, world.time));
    for ring in 0..9 { world[`ring ${ring}`].position.x = spacing * (ring - 4); }
}
