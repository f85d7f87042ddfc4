// Checks that only the fast ball gets through, and that it pays for the hole.

fn state() { #{ torn: false } }

fn tick(world) {
    if world.tick == 20 {
        let ball = world["fast ball"];
        assert(this.torn && ball.position.z > 1, "the fast ball should be through");
        assert(ball.velocity.z < 39.5, `tearing should have slowed it, and it has ${ball.velocity.z} m/s`);
    }
    if world.tick == 59 {
        assert(world["slow ball"].position.z < 0.1, "the slow ball should have been stopped");
        print("Done: one sheet stopped 2 J, and 800 J went through the other.");
    }
}

fn on_break(world, event) {
    assert(event.kind == "tear" && event.entity == "right sheet", `${event.entity} should have held`);
    this.torn = true;
}
