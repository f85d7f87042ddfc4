// The colour of cobbles.
import "lib/paving" as paving;

fn draw() {
    let c = canvas(512, 512);
    c.fill("#484036");
    for stone in paving::stones() {
        let tone = 0.52 + 0.08 * stone.tone;
        let warmth = 0.035 + 0.02 * stone.warmth;
        c.rect(stone.x, stone.y, stone.width, stone.height, stone.corner, rgb(tone + warmth, tone, tone - warmth));
    }
    c.grain(8, 0.15);
    c
}
