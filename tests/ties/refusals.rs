//! References that could not hold are refused, with their line and a remedy.

use halyard_runtime::scene;

#[test]
fn what_cannot_be_tied_or_sewn_is_refused_on_its_line() {
    let pins = |fields| format!("cloth: (pins: [(min: (-1, -1, -1), max: (1, 1, 1), {fields})])");
    for (fields, cause, remedy) in [
        (r#"seam: (between: [])"#, "one or two cloths", "a seam for each pair"),
        (r#"seam: (between: ["sail", "crate"])"#, "is not a cloth", "`pins`"),
        (r#"seam: (between: ["sail"], near: [(0, 0, 0)])"#, "each of the two edges", "two points"),
        (r#"seam: (between: ["sail"], near: [(0, 0, 0), (0.1, 0, 0)])"#, "the same edge", "the other edge"),
        (r#"seam: (between: ["disc"])"#, "only one edge", "a second cloth"),
        (r#"joint: (from: (entity: "sail"), to: (entity: "crate"))"#, "not rigid", "`pins`"),
        (r#"rope: (from: (entity: "crate"), to: (entity: "clew"))"#, "would stay put", r#"(entity: "sail", offset"#),
        (r#"parent: "sail", rope: (length: 1)"#, "would stay put", r#"(entity: "sail", offset"#),
        (r#"rope: (length: 1, through: [(entity: "clew")])"#, "would stay put", "another parent"),
        (&pins(r#"to: "clew""#), "would stay put", r#"naming "sail""#),
        (&pins(r#"to: "crate", slide: ()"#), "cannot slide", "`Capsule`"),
        (&pins("slide: ()"), "nothing to slide along", "`Capsule`"),
    ] {
        let text = format!(
            r#"(entities: [(name: "sail", cloth: ()), (name: "clew", parent: "sail"), (name: "disc", cloth: (outline: Disc)),
            (name: "crate", body: Dynamic, collider: (shape: Box(size: (1, 1, 1)))),
            (name: "it", {fields})])"#
        );
        let problem = scene::parse("scene.ron", &text).expect_err(fields).remove(0);
        assert!(problem.cause.contains(cause) && problem.remedy.contains(remedy), "{problem}");
        assert_eq!(problem.location.unwrap().line, 3, "{fields}");
    }
}
