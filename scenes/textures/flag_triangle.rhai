// A white equilateral triangle on black.
fn draw() {
    let c = canvas(900, 600);   // 3 to 2
    c.fill("#000000");
    c.polygon([[450, 127], [650, 473], [250, 473]], "#ffffff");
    c
}
