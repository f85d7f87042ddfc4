// Weighs the hammock by the pull of its cords on the posts, once the sleeper has settled.

const FIRST = 70;
const LAST = 89;

fn state() { #{ load: 0.0 } }

fn tick(world) {
    if world.tick < global::FIRST || world.tick > global::LAST { return; }
    let weight = (world["sleeper"].mass + world["bed"].mass) * 9.81;
    for side in ["west", "east"] {
        for number in 0..5 {
            let cord = world[`${side} cord ${number}`];
            this.load -= cord.from_force.y / (global::LAST - global::FIRST + 1);
            weight += cord.mass * 9.81;
        }
    }

    if world.tick == global::LAST {
        assert(abs(this.load - weight) < 0.03 * weight, `the posts carry ${this.load} N of ${weight} N`);
        assert(world["sleeper"].position.y > 0.6, "the sleeper should lie clear of the ground");
        assert(world["bed"].max_strain < 0.05, `the canvas has stretched by ${world["bed"].max_strain}`);
        print("Done: the cords carry the sleeper.");
    }
}
