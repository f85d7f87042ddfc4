// What the fabrics share. Each function takes a canvas and gives it back.

// Faint threads, light and dark, each way.
fn threads(c, width, height) {
    for x in range(0, width, 2) { c.rect(x, 0, 1, height, rgba(0.1, 0.05, 0, random(0, 0.07))); }
    for y in range(0, height, 2) { c.rect(0, y, width, 1, rgba(0.1, 0.05, 0, random(0, 0.07))); }
    c
}

// Stripes that each end in a scallop. What is left undrawn is clear, and a `CutOut` material has a hole there.
fn awning(colour) {
    let c = canvas(510, 512);
    for stripe in 0..15 {
        let x = 34 * stripe;
        let dye = if stripe % 2 == 0 { colour } else { "#f3e8d0" };
        c.rect(x, 0, 34, 494, dye);
        c.circle(x + 17, 494, 17, dye);
        if stripe % 2 == 1 { c.rect(x + 16, 0, 2, 494, colour); }
    }
    threads(c, 510, 494)
}

// A swallow-tailed field with a border, and a sun or a star.
fn banner(colour, points) {
    let c = canvas(208, 512);
    let gold = "#efbf55";
    c.path("M 0 0 L 208 0 L 208 512 L 104 430 L 0 512 Z", colour);
    c.stroke("M 14 40 L 194 40 L 194 482 L 104 411 L 14 482 Z", 7, gold);
    c.rect(0, 0, 208, 22, gold);
    c.star(104, 190, 74, points, 36, 0, gold);
    c.circle(104, 190, 28, colour);
    c.circle(104, 190, 20, gold);
    for x in [62, 104, 146] {
        c.star(x, 80, 14, gold);
        c.polygon([[x, 300], [x + 15, 325], [x, 350], [x - 15, 325]], gold);
    }
    threads(c, 208, 430)
}
