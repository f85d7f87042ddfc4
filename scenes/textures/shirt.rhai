// A shirt with its sleeves along the line. It is white, for the material to dye.
fn draw() {
    let c = canvas(256, 208);
    c.path("M 0 0 L 256 0 L 256 48 L 190 62 L 194 196 C 160 212 96 212 62 196 L 66 62 L 0 48 Z", "#ffffff");
    for x in range(70, 190, 8) { c.rect(x, 0, 2, 196, "#d8d8d8"); }
    c.stroke("M 100 0 L 110 30 L 128 16 L 146 30 L 156 0 M 128 16 L 128 204 M 14 0 L 14 49 M 242 0 L 242 49", 3, "#a8a8a8");
    for y in range(44, 190, 28) { c.circle(135, y, 3, "#707070"); }
    c
}
