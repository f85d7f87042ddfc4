// The flag of the United States. Lengths are shares of its height, as its specification gives them.
fn draw() {
    let height = 780.0;
    let c = canvas(1482, 780);   // 1.9 to 1
    c.fill("#ffffff");
    for stripe in range(0, 13, 2) { c.rect(0, stripe * height / 13, 1.9 * height, height / 13, "#b22234"); }

    let union_width = 0.76 * height;
    let union_height = 7 * height / 13;
    c.rect(0, 0, union_width, union_height, "#3c3b6e");

    // Nine rows, of six and of five by turns.
    for row in 1..=9 {
        for column in range(2 - row % 2, 12, 2) {
            c.star(column * union_width / 12, row * union_height / 10, 0.0308 * height, "#ffffff");
        }
    }
    c
}
