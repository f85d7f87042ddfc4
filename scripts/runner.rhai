// Carries the runner round its path, makes it leap now and then, and checks its clothes for the first five seconds.

const RADIUS = 12.0; // m
const SPEED = 4.0; // m/s, at which the feet of "Run" and "Jump" do not slide
const STRIDE = 42; // ticks of "Run"
const LEAP = 69; // ticks of "Jump", which starts and ends as a stride does

fn tick(world) {
    let runner = world["runner"];
    let angle = (world.tick + 1) / 60.0 * global::SPEED / global::RADIUS;
    runner.position = vec3(-cos(angle), 0, sin(angle)) * global::RADIUS;
    runner.rotation = vec3(0, angle * 180 / PI(), 0);

    let beat = world.tick % (4 * global::STRIDE + global::LEAP);
    if beat == 4 * global::STRIDE { runner.play("Jump", 0.1); }
    if beat == 0 && world.tick > 0 { runner.play("Run", 0.1); }

    if world.tick >= 300 { return; }
    for name in ["cape", "skirt"] {
        let cloth = world[name];
        assert(cloth.crossings == 0, `the ${name} passed through itself or the other garment`);
        assert(cloth.max_strain < 0.1, `the ${name} is stretched by ${cloth.max_strain}`);
    }
    if world.tick == 299 { print("Done: through a run and a leap, nothing crossed and nothing was overstretched."); }
}
