// Stained plaster, nearly white, for the material to tint.
fn draw() {
    let c = canvas(256, 256);
    c.fill("#ece9e4");
    c.grain(64, 0.1);
    c.grain(8, 64, 0.04);
    c.grain(2, 0.04);
    c
}
