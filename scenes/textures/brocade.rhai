// The demo's curtain: gold flowers in a trellis, on crimson, above a border.
fn draw() {
    let c = canvas(960, 768);
    let gold = "#dfae55";
    c.fill("#9c1826");
    for row in 0..=10 {
        for column in 0..=10 {
            let x = 96 * column + 48 * (row % 2);
            let y = 64 * row;
            c.stroke(`M ${x} ${y - 64} C ${x} ${y - 32} ${x + 48} ${y - 32} ${x + 48} ${y} C ${x + 48} ${y + 32} ${x} ${y + 32} ${x} ${y + 64}`, 2.5, "#c9743e");
            if row % 2 == 0 {
                c.star(x, y, 23, 8, 11, 0, gold);
                c.circle(x, y, 7, "#9c1826");
                c.circle(x, y, 4, gold);
            } else {
                for petal in [[8, 0], [-8, 0], [0, 8], [0, -8]] { c.circle(x + petal[0], y + petal[1], 5.5, "#d4804a"); }
            }
        }
    }
    c.rect(0, 672, 960, 96, "#16304a");
    for y in [672, 742] { c.rect(0, y, 960, 7, gold); }
    for x in range(24, 960, 48) {
        c.polygon([[x, 690], [x + 18, 711], [x, 732], [x - 18, 711]], gold);
        c.circle(x, 711, 6, "#9c1826");
    }
    c
}
