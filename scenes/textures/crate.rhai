// One side of a crate: planks inside a frame, with a brace and nails.
import "planks" as planks;

fn draw() {
    let c = planks::draw();
    for board in ["M 24 360 L 360 24", "M 24 0 L 24 384 M 360 0 L 360 384", "M 0 24 L 384 24 M 0 360 L 384 360"] {
        c.stroke(board, 56, "#20140c90");
        c.stroke(board, 48, "#e6ddd0");
    }
    for grain in 0..12 {
        let at = random(2, 46);
        let far = 384 - at;
        let dark = rgba(0.2, 0.12, 0.05, random(0.06, 0.2));
        c.stroke(`M 0 ${at} L 384 ${at} M 0 ${far} L 384 ${far} M ${at} 52 L ${at} 332 M ${far} 52 L ${far} 332`, 1.5, dark);
    }
    for x in [24, 360] {
        for y in [24, 360] { c.circle(x, y, 5, "#383430"); }
    }
    c
}
