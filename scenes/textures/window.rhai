// Six panes behind drawn curtains. It serves as the colour of a dark window, and as the glow of a lit one.
fn draw() {
    let c = canvas(64, 112);
    c.fill("#ffffff");
    c.path("M 0 0 L 30 0 C 28 40 16 62 8 72 L 12 112 L 0 112 Z M 64 0 L 34 0 C 36 40 48 62 56 72 L 52 112 L 64 112 Z", "#c89878");
    for x in [0, 30, 60] { c.rect(x, 0, 4, 112, "#181008"); }
    for y in [0, 36, 72, 109] { c.rect(0, y, 64, 3, "#181008"); }
    c
}
