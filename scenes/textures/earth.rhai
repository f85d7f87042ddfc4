// A blue planet: ragged lands, ice and streaks of cloud. It is no map.
fn blot(x, y, width, height) {
    let outline = [];
    for step in 0..48 {
        let way = vec3(cos(step * PI() / 24), sin(step * PI() / 24), 0);
        let reach = 1 + 0.5 * noise(way * 1.3 + vec3(x, y, 0)) + 0.25 * noise(way * 4 + vec3(y, x, 0));
        outline.push([x + width * reach * way.x, y + height * reach * way.y]);
    }
    outline
}

fn draw() {
    let c = canvas(512, 256);
    c.fill("#1c4c9c");
    for land in 0..14 {
        c.polygon(blot(random(40, 470), random(60, 190), random(12, 34), random(12, 34)), random_item(["#5c7844", "#a89060"]));
    }
    for cloud in 0..110 {
        c.polygon(blot(random(0, 512), random(10, 246), random(6, 30), random(2, 7)), rgba(1, 1, 1, random(0.3, 0.8)));
    }
    for y in [0, 238] { c.rect(0, y, 512, 18, "#f0f4f8"); }
    c
}
