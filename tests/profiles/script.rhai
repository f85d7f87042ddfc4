// Rhai's own limits on nesting are lower in a debug build, and this function passes them.

fn state() { #{ sum: 0.0, words: "" } }

fn tick(world) {
    for i in 0..2 { if i >= 0 { for j in [1] { switch i {
        0 => {
            let m = #{ a: #{ b: [i, j].map(|x| x * 2) } };
            this.words = `${m.a.b[1]} at ${vec3(i, 0.5, `${j}`.len)}`;
        }
        _ => this.sum += sin(world.time) ** 2 + noise(world.time) + random(),
    } } } }
    world.wind.strength = 3 + sin(this.sum);
    if world.tick == 450 { world["line"].cut(); }
}
