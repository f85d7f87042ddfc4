// Where a paper lantern glows: most at its waist, and least at its ribs.
fn draw() {
    let c = canvas(8, 128);
    for y in 0..128 {
        let glow = sin(PI() * (y + 0.5) / 128) * if y % 10 == 0 { 0.7 } else { 1 };
        c.rect(0, y, 8, 1, rgb(glow, glow ** 1.4, glow ** 2));
    }
    c
}
