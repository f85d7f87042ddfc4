// The stones that cobbles.rhai and cobbles_normal.rhai both draw, on a canvas of 512 pixels that tiles. Every canvas
// script draws the same random numbers, so the two agree.

// Each is a map of `x`, `y`, `width`, `height` and `corner`, and a `tone` and a `warmth` from -1 to 1.
fn stones() {
    let stones = [];
    for y in range(0, 512, 32) {
        let first = random(0, 40);
        let x = first;
        while x < first + 511 {
            let left_over = first + 512 - x;
            let width = if left_over < 72 { left_over } else { random(30, 50) };
            let stone = #{
                x: x + 1.2, y: y + random(0.6, 2), width: width - 2.4, height: random(28.5, 30), corner: random(6, 11),
                tone: random(-1, 1), warmth: random(-1, 1),
            };
            stones.push(stone);
            x += width;
            // One that runs off the right comes back on the left.
            if x > 512 {
                stone.x -= 512;
                stones.push(stone);
            }
        }
    }
    stones
}
