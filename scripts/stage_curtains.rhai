// Draws the two carriers apart, and checks that the curtains have gathered behind them.

const OPENING = 1.45; // m from the middle

fn tick(world) {
    let drawn = lerp(0.02, global::OPENING, smoothstep(0.2, 2.6, world.time));
    world["left carrier"].position.x = -drawn;
    world["right carrier"].position.x = drawn;

    if world.tick == 209 {
        for side in ["left", "right"] {
            let curtain = world[`${side} curtain`];
            let weight = (curtain.mass + world[`${side} border`].mass) * 9.81;
            assert(abs(curtain.center.x) > global::OPENING, `the ${side} curtain should lie behind its carrier`);
            assert(curtain.max.z - curtain.min.z > 0.1, "it should hang in pleats");
            assert(abs(curtain.pin_force.y + weight) < 0.05 * weight, `its rings carry ${curtain.pin_force} N`);
            assert(world[`${side} seam`].gap < 0.002, "its border should stay sewn on");
        }
        print("Done: the curtains have gathered at the ends of the rod.");
    }
}
