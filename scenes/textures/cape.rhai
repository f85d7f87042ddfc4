// Crimson wool, with a gold border and a sun between the shoulders.
import "lib/fabric" as fabric;

fn draw() {
    let c = canvas(512, 768);
    let gold = "#e9b44c";
    c.fill(linear_gradient(0, 0, 0, 768, ["#8e1420", "#b01e24"]));
    c.stroke("M 0 0 L 0 768 L 512 768 L 512 0 Z", 30, gold);
    c.stroke("M 30 0 L 30 735 L 482 735 L 482 0", 4, gold);
    for x in range(64, 480, 48) { c.polygon([[x, 676], [x + 13, 698], [x, 720], [x - 13, 698]], gold); }
    c.star(256, 290, 100, 16, 52, 0, gold);
    c.circle(256, 290, 42, "#9b1822");
    c.circle(256, 290, 32, gold);
    fabric::threads(c, 512, 768)
}
