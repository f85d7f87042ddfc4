// Follows the jumper down and up again, and holds the depth of the fall to the conservation of energy.

fn state() { #{ deepest: 0, rebound: 0 } }

fn tick(world) {
    let fall = 6.8 - world["jumper"].position.y;
    this.deepest = max(this.deepest, fall);
    this.rebound = max(this.rebound, this.deepest - fall);

    if world.tick == 239 {
        // At the bottom, m g (length + stretch) = k stretch² / 2.
        let sag = 80 * 9.81 / 1000;
        let expected = 3 + sag + sqrt(sag * sag + 2 * sag * 3);
        assert(abs(this.deepest - expected) < 0.04 * expected, `fell ${this.deepest} m, not ${expected} m`);
        assert(this.deepest < 6.3, "the jumper should stay dry");
        assert(this.rebound > 0.75 * this.deepest, `sprang back only ${this.rebound} m`);

        let stretch = world["coil"].length - 1.5;
        assert(abs(stretch - 20 * 9.81 / 400) < 0.01, `the coil should stretch by m g / k, not by ${stretch} m`);
        print("Done: the jumper stopped short of the water and sprang back.");
    }
}
