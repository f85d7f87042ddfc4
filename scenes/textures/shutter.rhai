// A louvred shutter in grey, for the material to paint.
fn draw() {
    let c = canvas(64, 192);
    c.fill("#f0f0f0");
    for y in range(10, 182, 8) {
        if y == 90 { continue; }
        c.rect(9, y, 46, 3, "#606060");
        c.rect(9, y + 3, 46, 2, "#c0c0c0");
    }
    c
}
