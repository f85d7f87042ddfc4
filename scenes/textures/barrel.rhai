// Staves under four iron hoops.
fn draw() {
    let c = canvas(512, 256);
    for left in range(0, 512, 32) {
        let tone = random(0.8, 1);
        c.rect(left, 0, 32, 256, rgb(0.62 * tone, 0.42 * tone, 0.25 * tone));
        for grain in 0..8 { c.rect(left + random(2, 30), 0, 1, 256, rgba(0.15, 0.08, 0.03, random(0.05, 0.25))); }
        c.rect(left, 0, 2, 256, "#20140cb0");
    }
    for y in [8, 64, 176, 232] {
        c.rect(0, y, 512, 16, "#3c3a3a");
        for x in range(16, 512, 64) { c.circle(x, y + 8, 2.5, "#8a8580"); }
    }
    c
}
