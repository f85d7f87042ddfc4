// Walks the whirlwind to the middle of the beach and lets it wander there.

fn state() { #{ highest: 0.0 } }

fn tick(world) {
    let arrived = smoothstep(0, 2.5, world.time);
    world["whirlwind"].position = vec3(3 * arrived - 3, 1.1, 0.4 * sin(world.time));
    this.highest = max(this.highest, world["ball"].position.y);

    if world.tick == 179 {
        assert(this.highest > 1.5, "the beach ball should have been lifted");
        assert(length(world["crate"].position - vec3(0.3, 0.25, -0.6)) < 0.01, "the crate should stay put");
        let sheltered = world["sheltered ball"].position;
        assert(length(world.wind_at(sheltered)) == 0, "the air should be still in the shelter");
        assert(length(world.wind_at(sheltered + vec3(-1, 0, -0.5))) > 5, "it should blow hard outside");
        assert(length(sheltered - vec3(1.7, 0.25, 1.5)) < 0.01, "the sheltered ball should stay put");
        print("Done: the whirlwind took the beach ball, and left the crate and the sheltered ball.");
    }
}
