//! Textures that scripts draw.

use super::{BLUE, GREEN, RED, Studio, pixel, png, wearing};
use halyard_runtime::geometry::image::{Image, Pixels};
use halyard_runtime::script::CANVAS_FORMS;
use std::f32::consts::PI;
use std::sync::Arc;

/// `body` is line 2.
fn script(body: &str) -> String {
    format!("fn draw() {{ let c = canvas(64, 64);\n{body};\nc }}")
}

fn studio(script: &str) -> Studio {
    Studio::new(&wearing("it.rhai"), &[("it.rhai", script.as_bytes()), ("logo.png", &png(RED))])
}

#[track_caller]
fn drawn(body: &str) -> Arc<Image> {
    studio(&script(body)).clean("it.rhai")
}

#[test]
fn shapes_cover_the_areas_that_geometry_gives() {
    for (body, area) in [
        ("c.rect(8, 8, 20.5, 10, ink)", 205.0),
        ("c.rect(8, 8, 40, 30, 10, ink)", 1200.0 - (4.0 - PI) * 100.0),
        ("c.circle(32, 32, 20, ink)", PI * 400.0),
        ("c.ellipse(32, 32, 30, 10, ink)", PI * 300.0),
        ("c.star(32, 32, 30, ink)", 1.1226 * 900.0),
        ("c.star(32, 32, 30, 2, 10, 45, ink)", 600.0),
        ("c.polygon([[0, 0], [40, 0], [0, 30.0]], ink)", 600.0),
        (r#"c.path("m10,10h30v20l-30-0z", ink)"#, 600.0),
        (r#"c.path("M 2 40 Q 32 0 62 40 Z", ink)"#, 800.0),
        (r#"c.path("M 32 32 H 52 A 20 20 0 1 1 32 12 Z", ink)"#, PI * 300.0),
        (r#"c.stroke("M 10 30 L 50 30", 10, ink)"#, 400.0 + PI * 25.0),
        ("c.translate(32, 32); c.rotate(30); c.scale(2); c.rect(-5, -5, 10, 10, ink)", 400.0),
        (r#"c.fill(ink); c.blend("erase"); c.rect(0, 0, 64, 16, ink)"#, 3072.0),
        ("c.rect(0, 0, 20, 20, ink); c.blur(7)", 400.0),
    ] {
        let image = drawn(&format!("let ink = rgb(1, 0, 0); {body}"));
        let Pixels::Bytes(pixels) = &image.pixels else { panic!() };
        let covered: f32 = pixels.iter().map(|pixel| f32::from(pixel[3]) / 255.0).sum();
        assert!((covered / area - 1.0).abs() < 0.02, "{body} covers {covered}, not {area}");
    }
}

#[test]
fn pixels_count_from_the_top_left_and_turns_are_clockwise() {
    let image = drawn(
        r##"c.star(32, 32, 30, "#f00"); c.save(); c.translate(64, 0); c.rotate(90); c.rect(0, 0, 20, 4, "#00ff00");
            c.restore(); c.rect(0, 0, 2, 2, "#0000ff80")"##,
    );
    assert_eq!([pixel(&image, 32, 8), pixel(&image, 62, 18), pixel(&image, 0, 0)], [RED, GREEN, [0, 0, 255, 128]]);
    assert_eq!(pixel(&image, 32, 52)[3], 0);
}

#[test]
fn gradients_run_between_their_colours_and_images_are_composited() {
    let linear = drawn("c.fill(linear_gradient(0, 0, 64, 0, [grey(0), grey(1)]))");
    let radial = drawn("c.fill(radial_gradient(0, 0.5, 32, [[0.5, grey(0)], [1, grey(1)]]))");
    let mixed = drawn(r##"c.fill("#00f"); c.image("logo.png", 32, 0, 32, 64, 0.5); c.image("logo.png", 0, 0)"##);
    let shrunk = drawn(
        "let fine = canvas(512, 512); fine.fill(grey(0)); for x in 0..64 { fine.rect(8 * x, 0, 2, 512, grey(1)); }
         c.image(fine, 0, 0, 64, 64)",
    );
    for (image, x, red) in [(&linear, 16, 66), (&radial, 9, 0), (&radial, 24, 135), (&mixed, 40, 128), (&shrunk, 9, 64)]
    {
        assert!(pixel(image, x, 0)[0].abs_diff(red) <= 1, "{:?} is not {red}", pixel(image, x, 0));
    }
    assert_eq!([pixel(&mixed, 3, 1), pixel(&mixed, 4, 2)], [RED, BLUE]);
}

#[test]
fn normal_map_of_a_dome_leans_outwards_with_green_up() {
    // A cone whose sides slope at 45°.
    let map = drawn("c.fill(radial_gradient(32.5, 32.5, 30, [grey(1), grey(0)])); c = c.normal_map(30, 3)");
    for ((x, y), expected) in [((47, 32), [218, 128, 218]), ((32, 17), [128, 218, 218]), ((1, 1), [128, 128, 255])] {
        let found = pixel(&map, x, y);
        assert!(found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 3), "{found:?}");
    }
}

#[test]
fn mistakes_and_limits_are_warnings_at_their_lines() {
    for (body, phrase) in [
        ("c.rect(1, 2", "mend the script"),
        ("c.circel(1, 2, 3, grey(0))", "did you mean `circle`"),
        ("c.circle(1, 2, grey(0))", "c.circle(x, y, radius, paint)"),
        (r#"c.fill("red")"#, "not a colour"),
        ("c.fill(rgb(255, 0, 0))", "from 0 to 1"),
        ("c.circle(0, 0, sqrt(-1), grey(0))", "finite"),
        (r#"c.path("M 0 0 L 5", grey(0))"#, "it ends where a number"),
        (r#"c.image("lost.png", 0, 0)"#, "no such file"),
        (r#"c.image("it.rhai", 0, 0)"#, "draw each other"),
        (r#"import "lost" as lost"#, "no script"),
        ("canvas(16385, 1)", "limit of 16384"),
        ("canvas(0, 1)", "at least 1"),
        ("let big = canvas(16384, 16384); loop { big.fill(grey(0)); }", "pixels of work"),
        ("loop { }", "5000000 operations"),
        ("let big = canvas(16384, 16384); try { loop { big.fill(grey(0)); } } catch { }", "pixels of work"),
        ("let s = ``; s.pad(900000, `a`); loop { s.to_upper(); }", "bytes of work"),
    ] {
        let studio = studio(&script(body));
        studio.warning("it.rhai", 2, phrase);
        assert!(studio.image("it.rhai").is_placeholder);
        assert!(studio.project.code().files.iter().any(|file| file.name == "it.rhai"));
    }
    studio("fn draw() {\n7 }").warning("it.rhai", 2, "must return a canvas");
}

#[test]
fn canvas_is_redrawn_when_anything_that_it_uses_is_saved() {
    let outer = script(r#"c.image("art/inner.rhai", 0, 0)"#);
    let inner = script(r#"import "ink" as ink; c.fill(ink::ink()); c.image("dot.png", 0, 0)"#);
    let inner = format!("\u{feff}{}", inner.replace('\n', "\r\n"));
    let files: [(_, &[u8]); 4] = [
        ("outer.rhai", outer.as_bytes()),
        ("art/inner.rhai", inner.as_bytes()),
        ("art/ink.rhai", b"fn ink() { rgb(1, 0, 0) }"),
        ("art/dot.png", &png(GREEN)),
    ];
    let mut studio = Studio::new(&wearing("outer.rhai"), &files);
    let seen = |studio: &Studio| [0, 9].map(|at| pixel(&studio.image("outer.rhai"), at, at));
    let first = studio.clean("outer.rhai");
    studio.save("unrelated.txt", "");
    assert!(Arc::ptr_eq(&first, &studio.image("outer.rhai")) && seen(&studio) == [GREEN, RED]);
    studio.save("art/dot.png", png(BLUE));
    assert_eq!(seen(&studio), [BLUE, RED]);
    studio.save("art/ink.rhai", "fn ink() {\n\nrbg(0, 1, 0) }");
    studio.warning("outer.rhai", 2, "ink.rhai:3:");
    assert_eq!(seen(&studio), [BLUE, RED]);
    studio.save("art/ink.rhai", "fn ink() { rgb(0, 1, 0) }");
    assert_eq!((seen(&studio), studio.project.problems()), ([BLUE, GREEN], Vec::new()));
}

#[test]
fn manual_has_every_function_and_its_examples_draw() {
    let manual = include_str!("../../docs/textures.md").replace("\r\n", "\n");
    CANVAS_FORMS.iter().for_each(|form| assert!(manual.contains(&format!("`{form}`")), "{form}"));
    let examples: Vec<_> = manual.split("```rhai\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(examples.len() >= 3);
    for example in examples {
        let image = studio(example).clean("it.rhai");
        assert!(
            matches!(&image.pixels, Pixels::Bytes(pixels) if pixels.iter().any(|it| *it != pixels[0])),
            "{example}"
        );
    }
}
