// Sets off two charges in front of the wall. A blast's strength is the impulse on each square metre, at its centre.

fn state() { #{ broken: 0 } }

fn on_break(world, event) { this.broken += 1; }

fn tick(world) {
    let charge = vec3(0, 1, 0.4);
    if world.tick == 30 { world.blast(charge, 1, 50); }
    if world.tick == 90 {
        assert(this.broken == 0, "the wall should bear its own weight and the small blast");
        world.blast(charge, 1, 3500);
    }
    if world.tick == 239 {
        assert(this.broken >= 5, `only ${this.broken} joints broke`);
        assert(world["brick 3c"].position.z < -0.5, "the middle of the wall should have been blown out");
        for end in ["1a", "3a", "5a", "1e", "3e", "5e"] {
            assert(!world[`mortar ${end}`].broken, `brick ${end}, at the end of the wall, should stand`);
        }
        print("Done: the wall bore the small blast and broke under the large one.");
    }
}
