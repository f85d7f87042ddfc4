// Checks that the net stops the ball, and is not left stretched.

fn tick(world) {
    let ball = world["ball"];
    assert(ball.position.z > -1.5, "the ball went through the net");
    if world.tick == 239 {
        assert(ball.velocity.length() < 3.0 && ball.position.y < 0.2, "the net did not stop the ball");
        assert(world["weft 7"].tension < 10.0, "the net is still taut");
        print("Done: goal!");
    }
}
