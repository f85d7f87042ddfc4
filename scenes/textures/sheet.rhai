// White linen with blue bands and a pointed hem.
import "lib/fabric" as fabric;

fn draw() {
    let c = canvas(384, 280);
    c.rect(0, 0, 384, 268, "#f6f1e6");
    for x in range(8, 384, 16) {
        c.polygon([[x - 8, 267], [x + 8, 267], [x, 280]], "#f6f1e6");
        c.polygon([[x, 226], [x + 6, 235], [x, 244], [x - 6, 235]], "#3b62a3");
    }
    for y in [14, 216, 250] { c.rect(0, y, 384, 4, "#3b62a3"); }
    fabric::threads(c, 384, 268)
}
