// Takes up the strain slowly, since a rating is for a rope held still, and then hoists. A jerk would snap both ropes.

fn state() { #{ light: 0, heavy: 0 } }

fn start(world) {
    this.light = world["light rope"].rest_length;
    this.heavy = world["heavy rope"].rest_length;
}

fn tick(world) {
    let taken_in = 0.1 * smoothstep(0, 2, world.time) + 0.6 * smoothstep(2, 4.5, world.time);
    world["light rope"].rest_length = this.light - taken_in;
    if !world["heavy rope"].broken { world["heavy rope"].rest_length = this.heavy - taken_in; }

    if world.tick == 299 {
        let tension = world["light rope"].tension;
        assert(world["light load"].position.y > 0.85, "120 kg should be in the air");
        assert(abs(tension - 120 * 9.81) < 35, `the rope should carry its load's weight, not ${tension} N`);
        assert(world["heavy rope"].broken && world["heavy load"].position.y < 0.33, "250 kg should not have risen");
        print("Done: the rope held 120 kg and snapped under 250 kg.");
    }
}

fn on_break(world, event) {
    assert(event.entity == "heavy rope", `${event.entity} should have held`);
    assert(abs(event.force - 2000) < 100, `it should part at its rating, not at ${event.force} N`);
}
