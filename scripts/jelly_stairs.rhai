// Watches the jellies' volumes, which a `poisson_ratio` near 0.5 keeps through every blow.

fn jellies() { ["cherry", "lime", "orange"] }

fn state() { #{ volumes: #{} } }

fn start(world) {
    for name in jellies() { this.volumes[name] = world[name].volume; }
}

fn tick(world) {
    for name in jellies() {
        let jelly = world[name];
        let share = jelly.volume / this.volumes[name];
        assert(jelly.min.y > 0, `${name} should stay above the floor`);
        assert(share > 0.75, `${name} should not be crushed`);
        if world.tick == 199 {
            assert(jelly.center.y < 0.75, `${name} should have come down the stairs`);
            assert(share > 0.95 && jelly.inverted_cells == 0, `${name} should be whole`);
        }
    }
    if world.tick == 199 { print("Done: three jellies came down the stairs whole."); }
}
