// Rolls the barrel from one cliff to the other at a walking pace, and checks that only the rotten plank gives way.

const PACE = 1.5; // m/s

fn tick(world) {
    let barrel = world["barrel"];
    let speed = global::PACE * smoothstep(0.5, 1.2, world.time) * smoothstep(-4.3, -3.6, -barrel.position.x);
    barrel.angular_velocity = vec3(0, 0, -to_degrees(speed / 0.5));

    if world.tick == 479 {
        assert(barrel.position.x > 3.5 && barrel.position.y > 2.7, `the barrel got to ${barrel.position}`);
        assert(world["plank 08"].position.y < world["plank 07"].position.y - 0.5, "the rotten plank should dangle");
        print("Done: the rotten plank gave way, and the barrel got across.");
    }
}

fn on_break(world, event) {
    assert(event.entity.starts_with("tie 08 near"), `${event.entity} should have held`);
    assert(abs(world["barrel"].position.x - 0.23) < 0.6, "the plank should hold until the barrel is on it");
}
