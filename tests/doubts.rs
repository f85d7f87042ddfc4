//! What a scene's author is told about the usual mistakes with ropes, springs, joints and materials.

use halyard_runtime::scene;

/// The hook is at (0, 5, 0) and the top of the crate is 2.5 m below it.
const CRANE: &str = r#"Scene(
    materials: { "shirt": (), "spare": () },
    entities: [
        (name: "jib", position: (0, 4, 0), rotation: (0, 0, 90)),
        (name: "hook", parent: "jib", position: (1, 0, 0)),
        (name: "crate", position: (0, 2, 0), body: Dynamic(mass: 9), collider: (shape: Sphere(0.5))),
        (name: "lug", parent: "crate"),
        (name: "hoist", rope: (from: (entity: "hook"), to: (entity: "crate", offset: (0, 0.5, 0)),
         length: 2.42, break_strain: 0.04)),
        (name: "coil", spring: (to: (entity: "crate"), length: 1)),
        (name: "pin", joint: (from: (entity: "lug"), to: (entity: "jib"))),
        (name: "shirt", cloth: (columns: 4, rows: 4, pinning: None,
         pins: [(min: (-2, 0, 0), max: (-1, 0, 0), to: "hoist")])),
    ],
)"#;

fn crane_with(changes: &[(&str, &str)]) -> String {
    changes.iter().fold(CRANE.into(), |text: String, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    })
}

fn warnings(changes: &[(&str, &str)]) -> Vec<String> {
    let text = crane_with(changes);
    let scene = scene::parse("crane.ron", &text).unwrap();
    scene::warnings("crane.ron", &text, &scene).iter().map(ToString::to_string).collect()
}

#[test]
fn likely_mistakes_are_warned_of_on_their_lines() {
    for (old, new, line, said) in [
        ("2.42", "2.4", 9, "2.5000 m apart"),
        ("2.42", "2.42, yield_strain: 0.03", 9, "yield at once"),
        ("length: 1)", "length: 1, break_strain: 0.9)", 10, "break at once"),
        ("2.42", "2.42, segments: 600", 9, "gets 484 segments"),
        ("strain: 0.04", "strain: 4", 9, "write 0.04"),
        (r#"entity: "lug""#, r#"entity: "hook""#, 11, "is dynamic"),
        ("pinning: None,", "", 13, "`pinning: None`"),
        (r#""shirt": ()"#, r#""shirtt": ()"#, 2, r#"rename it "shirt""#),
    ] {
        let found = warnings(&[(old, new)]);
        let [warning] = &found[..] else { panic!("{new}: {found:?}") };
        assert!(warning.contains(&format!("crane.ron:{line}:")) && warning.contains(said), "{warning}");
    }
}

#[test]
fn sound_scenes_that_resemble_them_are_not() {
    for changes in [
        &[][..],
        &[("strain: 0.04", "strain: 4, young_modulus: 2e6")],
        &[("pinning: None", "pinning: TopRow")],
        &[("pinning: None,", ""), ("max: (-1, 0, 0)", "max: (2, 0, 0)")],
        &[("pinning: None,", ""), (r#"to: "hoist""#, r#"to: "hook""#)],
        &[(r#""spare""#, r#""shirt2""#)],
    ] {
        assert_eq!(warnings(changes), [""; 0], "{changes:?}");
    }
}

#[test]
fn a_field_that_belongs_elsewhere_is_answered_with_what_stands_for_it() {
    for (old, new, said) in [
        ("length: 1)", "stiffness: 500)", "k = young_modulus × area / length"),
        ("body: Dynamic(mass: 9)", "mass: 9", "`body: Dynamic(mass: "),
        ("body: Dynamic(mass: 9)", "scale: 2", "give it to the mesh"),
        ("body: Dynamic(mass: 9)", "soft_body: (mass: 9)", "`density`"),
        ("body: Dynamic(mass: 9)", "soft_body: (stiffness: 9)", "in Pa"),
        ("body: Dynamic(mass: 9)", r#"soft_body: (mesh: (path: "a.obj"))"#, "`shape: Mesh(path: "),
    ] {
        let problems = scene::parse("crane.ron", &crane_with(&[(old, new)])).unwrap_err();
        assert!(problems[0].remedy.contains(said), "{}", problems[0]);
    }
}

#[test]
fn deep_overlaps_at_the_start_are_named() {
    let causes = |others: &str| {
        let text = format!("Scene(entities: [(name: \"curtain\", position: (0, 2.5, 0), cloth: ()), {others}])");
        let warnings = scene::warnings("a.ron", &text, &scene::parse("a.ron", &text).unwrap());
        warnings.into_iter().map(|warning| warning.cause).collect::<Vec<_>>()
    };
    for (other, said) in [
        ("position: (0, 1.5, 0.02), collider: (shape: Sphere(0.3))", "280 mm inside \"it\""),
        ("position: (0, 1, 0), collider: (shape: Plane)", "500 mm inside \"it\""),
        ("position: (0, 1.5, 0), soft_body: ()", "500 mm inside \"it\""),
        ("position: (0, 2, 0), rotation: (0, 60, 0), cloth: ()", "through \"curtain\""),
    ] {
        let causes = causes(&format!("(name: \"it\", {other})"));
        assert!(causes[0].contains(said), "{other}: {causes:?}");
    }
    for other in [
        "position: (0, 1.5, 0.29), collider: (shape: Sphere(0.3))",
        "position: (3, 2.5, 0), cloth: ()",
        "position: (0, 2, 0), rotation: (0, 60, 0), cloth: (colliders: [])",
    ] {
        assert_eq!(causes(&format!("(name: \"it\", {other})")), [""; 0], "{other}");
    }
}
