// Six upright planks in grey, for the material to stain.
fn draw() {
    let c = canvas(384, 384);
    for left in range(0, 384, 64) {
        c.rect(left, 0, 64, 384, grey(random(0.76, 0.92)));
        c.rect(left, 0, 2, 384, "#20140cb0");
    }
    c.grain(4, 96, 0.22);
    c
}
