// The normal map of cobbles, made from a picture of their heights.
import "lib/paving" as paving;

fn draw() {
    let c = canvas(512, 512);
    c.fill("#000000");
    for stone in paving::stones() {
        c.rect(stone.x, stone.y, stone.width, stone.height, stone.corner, grey(0.8 + 0.15 * stone.warmth));
    }
    c.grain(16, 0.25);
    c.normal_map(6, 2)
}
