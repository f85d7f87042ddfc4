// The flag of Argentina, with the Sun of May: 16 straight rays and 16 wavy ones, by turns, round a face.

const GOLD = "#f6b40e";
const BROWN = "#85340a";

// A point of a path, `out` from the sun's centre along a ray and `aside` from that ray.
fn on_ray(angle, out, aside) {
    `${640 + out * sin(angle) + aside * cos(angle)} ${400 - out * cos(angle) + aside * sin(angle)}`
}

fn ray(angle, wavy) {
    let there = "";
    let back = "";
    for step in 0..=16 {
        let share = step / 16.0;
        let out = lerp(42, 111, share);
        let half_width = if wavy { 4.2 * (1 - share * share) } else { min(4.2 + 3 * share, 8.5 * (1 - share)) };
        let wave = if wavy { 3.2 * sqrt(share) * sin(share * 4 * PI()) } else { 0 };
        there += `${if step == 0 { "M" } else { "L" }} ${on_ray(angle, out, wave - half_width)} `;
        back = `L ${on_ray(angle, out, wave + half_width)} ${back}`;
    }
    `${there}${back}Z`
}

fn draw() {
    let c = canvas(1280, 800);   // 8 to 5
    c.fill("#74acdf");
    c.rect(0, 800.0 / 3, 1280, 800.0 / 3, "#ffffff");

    for index in 0..32 {
        let outline = ray(index * PI() / 16, index % 2 == 1);
        c.path(outline, global::GOLD);
        c.stroke(outline, 1.2, global::BROWN);
    }
    c.circle(640, 400, 45.5, global::BROWN);
    c.circle(640, 400, 44, global::GOLD);

    // Each half of the face: a brow that runs into the nose, an eye, and a cheek.
    for side in [-1, 1] {
        let x = [];
        for out in 0..=32 { x.push(640 + side * out); }
        c.stroke(`M ${x[32]} 386 C ${x[24]} 377 ${x[10]} 378 ${x[5]} 386 L ${x[4]} 402 C ${x[10]} 407 ${x[6]} 410 640 411`, 1.8, global::BROWN);
        c.stroke(`M ${x[9]} 392 C ${x[14]} 386 ${x[23]} 386 ${x[28]} 392 C ${x[23]} 397 ${x[14]} 397 ${x[9]} 392 Z`, 1.6, global::BROWN);
        c.circle(x[18], 391.5, 3.8, global::BROWN);
        c.stroke(`M ${x[14]} 408 C ${x[18]} 411 ${x[20]} 415 ${x[20]} 419`, 1, global::BROWN);
    }
    c.stroke("M 626 420 C 632 417 637 415 640 417 C 643 415 648 417 654 420 C 647 428 633 428 626 420 L 654 420", 1.6, global::BROWN);
    c.stroke("M 633 434 C 637 431 643 431 647 434", 1.4, global::BROWN);
    c
}
