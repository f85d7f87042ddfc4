// A grey check, for the material to dye.
fn draw() {
    let c = canvas(192, 256);
    c.fill("#ffffff");
    for at in range(8, 256, 32) {
        c.rect(at, 0, 16, 256, "#40202050");
        c.rect(0, at, 192, 16, "#40202050");
    }
    c
}
