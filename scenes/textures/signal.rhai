// The demo's flag: a compass rose on a swallowtail.
fn draw() {
    let c = canvas(480, 320);
    c.path("M 0 0 L 480 0 L 390 160 L 480 320 L 0 320 Z", "#eaa820");
    c.rect(0, 0, 250, 320, "#17457f");
    c.rect(250, 0, 16, 320, "#f6efe0");
    c.star(125, 160, 72, 4, 22, 45, "#eaa820");
    c.star(125, 160, 106, 4, 24, 0, "#f6efe0");
    c.circle(125, 160, 11, "#17457f");
    c
}
