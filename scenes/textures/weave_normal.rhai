// The normal map of a coarse weave, made from a picture of its heights: uneven threads that run both ways.
fn draw() {
    let c = canvas(1200, 960);
    c.fill("#404040");
    for x in range(0, 1200, 3) { c.rect(x, 0, 2, 960, rgba(1, 1, 1, random(0.25, 0.5))); }
    for y in range(0, 960, 3) { c.rect(0, y, 1200, 2, rgba(1, 1, 1, random(0.25, 0.5))); }
    c.grain(12, 3, 0.25);
    c.normal_map(1.5)
}
