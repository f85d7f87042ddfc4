// Drives both tractors away from their stumps, and watches what the protected rope has to bear.

fn state() { #{ peak: 0 } }

fn tick(world) {
    let driven = 0.6 * smoothstep(0, 3.5, world.time);
    world["near tractor"].position.x = 1 + driven;
    world["far tractor"].position.x = driven - 0.2;
    this.peak = max(this.peak, world["near rope"].tension);

    if world.tick == 239 {
        assert(world["pin"].broken, "the pin should have sheared");
        assert(!world["near rope"].broken, "the pin should have saved its rope");
        assert(abs(this.peak - 1500) < 150, `the pin should cap the pull near 1,500 N, not at ${this.peak} N`);
        assert(world["far rope"].broken, "with no pin, the rope should have snapped");
        print("Done: the pin sheared and saved its rope.");
    }
}
