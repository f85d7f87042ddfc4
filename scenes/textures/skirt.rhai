// Unbleached cotton, with a woven band at the hem. It repeats round the skirt.
import "lib/fabric" as fabric;

fn draw() {
    let c = canvas(1024, 320);
    let teal = "#1f6470";
    c.fill("#f1e6cc");
    c.rect(0, 0, 1024, 14, teal);
    c.rect(0, 252, 1024, 4, teal);
    c.rect(0, 264, 1024, 40, teal);
    for x in range(16, 1024, 32) { c.polygon([[x, 271], [x + 9, 284], [x, 297], [x - 9, 284]], "#e9b44c"); }
    fabric::threads(c, 1024, 320)
}
