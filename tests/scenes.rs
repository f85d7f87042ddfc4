//! The scene format: what it accepts, what it says about the rest, and the edits between two scenes.

use glam::{Vec3, vec3};
use halyard_runtime::Diagnostic;
use halyard_runtime::scene;
use halyard_runtime::scene::{Body, ClothSpec, Collider, Color, Dynamic, Edit, Entity, Pinning, Scene, Shape};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::sync::Arc;

const YARD: &str = r##"// A yard.
Scene(
    version: 1,
    wind: (direction: (0, 0, 1), strength: 8, turbulence: 1.5),
    materials: { "red": (base_color: "#b02020", roughness: 0.9) },
    entities: [
        (name: "floor", collider: (shape: Plane, friction: 0.6)),
        (name: "hook", position: (5, 5, 0)),
        (name: "штора 幕", parent: "hook", material: "red",
         cloth: (columns: 6, rows: 6, stiffness: 0.5, pinning: TopRow, colliders: ["floor"],
                 pins: [(min: (-1, -1, -1), max: (1, 1, 1), to: "hook")])),
        (name: "crate", position: (5, 2.75, 0), body: Dynamic(mass: 10),
         collider: (shape: Sphere(radius: 1))),
    ],
)
"##;

fn parsed(text: &str) -> Scene {
    scene::parse("yard.ron", text).unwrap_or_else(|problems| panic!("{}", problems[0]))
}

fn refusal(text: &str) -> Diagnostic {
    scene::parse("yard.ron", text).expect_err(text.get(..2000).unwrap_or(text)).remove(0)
}

fn yard_with(old: &str, new: &str) -> String {
    assert!(YARD.contains(old), "{old}");
    YARD.replacen(old, new, 1)
}

fn as_saved_elsewhere(text: &str) -> [String; 4] {
    [format!("\u{feff}{text}"), text.replace('\n', "\r\n"), text.replace('\n', "\r"), text.replace("    ", "\t")]
}

#[test]
fn written_values_arrive_and_the_rest_take_their_defaults() {
    let Scene { settings, entities } = parsed(YARD);
    assert_eq!((settings.gravity, settings.air_density), (vec3(0.0, -9.81, 0.0), 1.225));
    assert_eq!((settings.wind.strength, settings.wind.gust_strength), (8.0, 0.0));
    assert_eq!(settings.materials["red"].base_color(), Color([0xb0, 0x20, 0x20]));
    assert_eq!(entities[0].collider, Some(Collider { shape: Shape::Plane, friction: 0.6, ..Default::default() }));
    let cloth = entities[2].cloth.as_ref().unwrap();
    assert_eq!((cloth.columns, cloth.width, cloth.pins[0].to.as_deref()), (6, 3.0, Some("hook")));
    assert_eq!(entities[3].body, Body::Dynamic(Dynamic { mass: 10.0, ..Dynamic::default() }));
    assert_eq!(parsed("()"), Scene::default());
}

#[test]
fn every_spelling_of_a_scene_reads_the_same() {
    let spellings = [
        ("Scene(", "("),
        ("Scene(", "#![enable(implicit_some)]\n#![enable(unwrap_newtypes, unwrap_variant_newtypes)]\nScene\n("),
        ("version: 1,", "/* a /* nested */ comment */"),
        ("columns: 6", "columns: 6.0"),
        ("strength: 8", "strength: +0.8e1"),
        ("strength: 8", "strength: 8."),
        ("stiffness: 0.5", "stiffness: .5"),
        ("version: 1", "particle_budget: 4_000_000"),
        ("version: 1", "scripts: None, shaders: None"),
        ("parent: \"hook\"", "parent: Some(r#\"hook\"#)"),
        ("\"floor\"", "\"fl\\u{6f}or\""),
        ("TopRow", "Some(TopRow)"),
        ("cloth: (", "cloth: Cloth("),
        ("(name: \"hook\"", "Entity(name: \"hook\""),
        ("(5, 5, 0)", "[5, 5, 0,]"),
        ("(5, 5, 0)", "Vec3(5.0, 5.0, 0.0)"),
        ("Sphere(radius: 1)", "Sphere(1)"),
        ("Dynamic(mass: 10)", "Dynamic((mass: 10))"),
    ];
    let respelt = spellings.map(|(old, new)| yard_with(old, new));
    for text in respelt.iter().chain(&as_saved_elsewhere(YARD)) {
        assert_eq!(parsed(text), parsed(YARD), "{text}");
    }
    assert_eq!(parsed(&yard_with("Dynamic(mass: 10)", "Dynamic")).entities[3].body, Body::Dynamic(Dynamic::default()));
}

#[test]
fn pinning_none_differs_from_leaving_it_out() {
    let pinning = |written| parsed(&yard_with("pinning: TopRow,", written)).entities[2].cloth.as_ref().unwrap().pinning;
    assert_eq!(pinning("pinning: None,"), Some(Pinning::None));
    assert_eq!(pinning("pinning: Some(None),"), Some(Pinning::None));
    assert_eq!(pinning(""), None);
}

/// What to replace, with what, and words of the message. `§` marks where the message must point.
const MISTAKES: &[(&str, &str, &[&str])] = &[
    ("columns: 6,", "columns: 6§", &["comma", "add `,`"]),
    ("(5, 5, 0)),", "(5, 5, 0))§", &["comma"]),
    ("columns: 6", "columns§ 6", &["colon"]),
    ("columns: 6", "columns §= 6", &["`:`"]),
    ("(5, 5, 0)),", "(5, 5, 0)§],", &["line 8", "`)`"]),
    ("\"#b02020\"", "§\"#b02020", &["not closed"]),
    ("\"#b02020\"", "§\"red\"", &["colour"]),
    ("\"#b02020\"", "§(1, 0.2, 0)", &["\"#ff3300\""]),
    ("\"#b02020\"", "§[176, 32, 32, 255]", &["\"#b02020\""]),
    ("\"#b02020\"", "§red", &["a colour such as \"#b02020\""]),
    ("material: \"red\"", "material: §(roughness: 1)", &["no brackets"]),
    ("Sphere(radius: 1)", "§Box(0.5, 0.5, 0.5)", &["`Box(size: (0.5, 0.5, 0.5))`"]),
    ("Sphere(radius: 1)", "§Sphere(1, 2, 3)", &["`radius` takes a number"]),
    ("Sphere(radius: 1)", "Box(size: §1, 2, 3)", &["`size: (1, 2, 3)`"]),
    ("rows: 6", "height: §2,5", &["decimal point", "`2.5`"]),
    ("mass: 10", "mass: §1,200", &["`1200`", "`1.200`"]),
    ("(5, 5, 0)", "§(5, 2,5, 0)", &["`2.5`"]),
    ("stiffness", "§stifness", &["штора 幕", "did you mean `stiffness`"]),
    ("entities", "§entites", &["did you mean `entities`"]),
    ("rows: 6", "rows: 6, §rows: 7", &["twice"]),
    ("0.9) }", "0.9), §\"red\": () }", &["twice"]),
    ("TopRow", "§Toprow", &["did you mean `TopRow`"]),
    ("TopRow", "§\"TopRow\"", &["without quotes"]),
    ("(shape: Plane, friction: 0.6)", "§(friction: 0.6)", &["`shape` is missing"]),
    ("(5, 5, 0)", "§(5, 5)", &["3 numbers"]),
    ("version: 1", "version: §2, fog: 1", &["newer Halyard"]),
    ("version: 1", "gravity: §None", &["3 numbers"]),
    ("version: 1", "scripts: [\"a.rhai\", §\"./a.rhai\"]", &["twice"]),
    ("\"crate\"", "§\"hook\"", &["already named \"hook\""]),
    ("(name: \"crate\", ", "§(", &["no name"]),
    ("parent: \"hook\"", "parent: §\"hok\"", &["no entity", "did you mean \"hook\""]),
    ("to: \"hook\"", "to: Some(§\"nail\")", &["no entity named \"nail\""]),
    ("material: \"red\"", "material: §\"redd\"", &["did you mean \"red\""]),
    ("[\"floor\"]", "[\"floor\", §\"hook\"]", &["no collider"]),
    ("name: \"hook\",", "name: \"hook\", parent: §\"штора 幕\",", &["cycle"]),
    ("columns: 6", "columns: §1", &["at least 2"]),
    ("columns: 6", "columns: §2.5", &["whole number"]),
    ("columns: 6", "columns: §-6", &["whole number"]),
    ("columns: 6", "substeps: §257", &["1 to 256"]),
    ("columns: 6", "solver_iterations: §0", &["1 to 16"]),
    ("columns: 6", "strain_limit: §0.05", &["at least 1"]),
    ("stiffness: 0.5", "stiffness: §1.5", &["0 to 1"]),
    ("stiffness: 0.5", "stiffness: §NaN", &["NaN"]),
    ("strength: 8", "strength: §1e99", &["finite"]),
    ("(5, 5, 0)", "(5, §-inf, 0)", &["position"]),
    ("(0, 0, 1)", "§(0, 0, 0)", &["zero"]),
    ("roughness: 0.9", "roughness: §9", &["0 to 1"]),
    ("mass: 10", "mass: §-10", &["crate", "positive"]),
    ("Sphere(radius: 1)", "Capsule(radius: 1, height: §1.5)", &["twice the radius"]),
    ("\"floor\", ", "\"floor\", body: §Dynamic, ", &["Plane"]),
    ("min: (-1, -1, -1)", "min: §(-1, 2, -1)", &["along Y"]),
    ("(columns: 6, rows: 6", "§(columns: 4e9, rows: 4e9", &["штора 幕", "4000000"]),
];

const RIGGING: &str = r#"Scene(entities: [
    (name: "hook", position: (0, 5, 0)),
    (name: "crate", body: Dynamic, collider: (shape: Sphere(radius: 1))),
    (name: "line", rope: (from: (entity: "hook"), to: (entity: "crate", offset: (0, 1, 0)), segments: 8)),
    (name: "tail", rope: (from: (entity: "line", along: 0.5), length: 2)),
    (name: "knot", rope: (from: (entity: "line", along: 1), to: (entity: "crate", offset: (0, 1, 0)))),
    (name: "coil", spring: (to: (entity: "tail", along: 1), yield_strain: 0.1, break_strain: 0.2)),
    (name: "pin", joint: (from: (entity: "crate"), to: (entity: "hook"), kind: Hinge(axis: (0, 0, 2)))),
    (name: "towel", cloth: (columns: 2, rows: 2, pins: [(min: (-9, 0, 0), max: (9, 0, 0), to: "line")])),
])"#;

const RIGGING_MISTAKES: &[(&str, &str, &[&str])] = &[
    ("entity: \"hook\"", "entity: §\"hok\"", &["\"line\"", "did you mean \"hook\""]),
    ("entity: \"tail\"", "entity: §\"nothing\"", &["\"coil\"", "no entity named \"nothing\""]),
    ("to: (entity: \"hook\")", "to: (entity: §\"nothing\")", &["\"pin\"", "no entity"]),
    ("entity: \"hook\"", "entity: §\"line\", along: 1", &["tied to itself"]),
    ("entity: \"hook\"", "entity: \"hook\", along: §0", &["not a rope", "`offset`"]),
    ("(entity: \"line\", along: 0.5)", "§(entity: \"line\")", &["add `along`"]),
    ("along: 0.5", "along: §1.5", &["0 to 1"]),
    ("along: 0.5", "along: 0.5, offset: §(0, 1, 0)", &["remove `offset`"]),
    ("(0, 1, 0)", "(0, §NaN, 0)", &["`offset`"]),
    ("(from: (entity: \"line\", along: 0.5), length: 2)", "§()", &["add `length`"]),
    ("length: 2", "length: §0", &["positive"]),
    ("segments: 8", "segments: §0", &["1 to 10000"]),
    ("segments: 8", "segments: §10001", &["1 to 10000"]),
    ("segments: 8", "density: §0", &["positive"]),
    ("segments: 8", "young_modulus: §-1e9", &["positive"]),
    ("segments: 8", "area: §0", &["positive"]),
    ("segments: 8", "damping_ratio: §-1", &["from 0"]),
    ("segments: 8", "break_strain: §0", &["positive"]),
    ("segments: 8", "friction: §-1", &["at least 0"]),
    ("segments: 8", "colliders: [§\"hook\"]", &["no collider"]),
    ("segments: 8", "§segmnts: 8", &["did you mean `segments`"]),
    ("yield_strain: 0.1", "yield_strain: §0.2", &["below `break_strain`"]),
    ("spring: (to: (entity: \"tail\", along: 1), ", "spring: §(", &["add `to"]),
    ("(0, 0, 2)", "§(0, 0, 0)", &["zero"]),
    ("Hinge(axis: (0, 0, 2))", "Slider(axis: §(0, 0, 0))", &["zero"]),
    ("kind:", "break_force: §-5, kind:", &["positive"]),
    ("kind:", "break_torque: §inf, kind:", &["break_torque"]),
    ("to: (entity: \"hook\")", "to: (entity: §\"crate\")", &["two different"]),
    ("to: (entity: \"hook\")", "to: (entity: §\"line\", along: 0.5)", &["short rope"]),
    ("\"towel\", ", "\"towel\", rope: §(length: 1), ", &["both a cloth and a rope"]),
];

#[test]
fn a_mistake_is_reported_at_its_place_with_a_remedy() {
    assert_each_is_located(YARD, MISTAKES);
}

#[test]
fn a_mistake_in_a_rope_spring_or_joint_is_reported_at_its_place() {
    parsed(RIGGING);
    assert_each_is_located(RIGGING, RIGGING_MISTAKES);
}

#[test]
fn the_particle_budget_counts_ropes() {
    let entities =
        r#"entities: [(name: "a", cloth: (columns: 5, rows: 2)), (name: "b", rope: (length: 1, segments: 9))]"#;
    parsed(&format!("(particle_budget: 20, {entities})"));
    let problem = refusal(&format!("(particle_budget: 19, {entities})"));
    assert!(problem.cause.contains("\"b\"") && problem.remedy.contains("`segments`"), "{problem}");
}

fn assert_each_is_located(valid: &str, mistakes: &[(&str, &str, &[&str])]) {
    for (old, new, words) in mistakes {
        assert!(valid.contains(old), "{old}");
        let marked = valid.replacen(old, new, 1);
        for marked in as_saved_elsewhere(&marked).into_iter().chain([marked]) {
            let before = marked.split('§').next().unwrap().replace("\r\n", "\n").replace('\r', "\n");
            let (line, column) = (before.split('\n').count(), before.rsplit('\n').next().unwrap().chars().count() + 1);
            let problem = refusal(&marked.replace('§', ""));
            assert_eq!(problem.place().unwrap(), format!("yard.ron:{line}:{column}"), "{problem}");
            let message = format!("{} {}", problem.cause, problem.remedy);
            assert!(!problem.remedy.is_empty() && words.iter().all(|word| message.contains(word)), "{problem}");
        }
    }
}

fn warnings(text: &str) -> Vec<Diagnostic> {
    scene::warnings("yard.ron", text, &parsed(text))
}

#[test]
fn a_pin_box_that_misses_its_cloth_is_warned_of_with_the_bounds_of_its_cloth() {
    // Particles lie 0.6 apart across, from -1.5, and 0.4 apart down.
    let with_box = |corners| warnings(&yard_with("min: (-1, -1, -1), max: (1, 1, 1)", corners));
    for caught in [
        "min: (0.3, -0.4, 0), max: (0.3, -0.4, 0)",
        "min: (1.5, -3e38, -1), max: (3e38, -2, 1)",
        "min: (0.35, -0.5, -1), max: (0.8, -0.3, 1)",
    ] {
        assert_eq!(with_box(caught), []);
    }
    for missed in ["min: (4, 4, -1), max: (6, 6, 1)", "min: (-2, -3, 0.1), max: (-1, -1.9, 1)"] {
        let [warning] = &with_box(missed)[..] else { panic!("{missed}") };
        assert_eq!((warning.is_error(), warning.place().unwrap().as_str()), (false, "yard.ron:11:25"));
        assert!(warning.remedy.contains("(-1.5, -2, 0) to (1.5, 0, 0)"), "{warning}");
    }
}

#[test]
fn a_dynamic_body_is_warned_of_only_if_nothing_can_touch_or_hold_it() {
    let warned = |others: &str| {
        warnings(&format!(r#"(entities: [(name: "it", body: Dynamic), (name: "part", parent: "it"), {others}])"#))
    };
    assert_eq!(warned("")[0].place().unwrap(), "yard.ron:1:32");
    assert_eq!(warned(r#"(name: "a", parent: "it", body: Dynamic, collider: (shape: Sphere(1)))"#).len(), 1);
    for other in [
        r#"(name: "a", parent: "part", collider: (shape: Sphere(1)))"#,
        r#"(name: "a", position: (0, 1, 0), rope: (to: (entity: "part")))"#,
        r#"(name: "a", cloth: (pins: [(min: (-9, -9, 0), max: (9, -1, 0), to: "it")]))"#,
    ] {
        assert_eq!(warned(other), []);
    }
}

#[test]
fn several_mistakes_are_reported_together() {
    let text = yard_with("mass: 10", "mass: 0").replace("rows: 6", "rows: 0").replace("0.6", "-1");
    let problems = scene::parse("yard.ron", &text).unwrap_err();
    assert_eq!(problems.iter().map(|problem| problem.location.as_ref().unwrap().line).collect::<Vec<_>>(), [7, 10, 12]);
}

#[test]
fn the_particle_budget_covers_all_cloths_together() {
    let flags = r#"entities: [(name: "a", cloth: (columns: 5, rows: 2)), (name: "b", cloth: (columns: 5, rows: 2))]"#;
    parsed(&format!("(particle_budget: 20, {flags})"));
    let cause = refusal(&format!("(particle_budget: 19, {flags})")).cause;
    assert!(cause.contains("\"b\"") && cause.contains("19"), "{cause}");
}

#[test]
fn files_past_the_limits_are_refused() {
    for opener in ["(", "[", "Some(", "(a: ", "{\"a\": "] {
        assert!(refusal(&opener.repeat(200_000)).cause.contains("64 deep"));
    }
    assert!(refusal(&" ".repeat((64 << 20) + 1)).cause.contains("64 MB"));
    assert!(refusal(" \n").cause.contains("no scene"));
}

#[test]
fn a_long_chain_of_parents_is_valid_until_it_closes() {
    let link =
        |index: usize| Entity { name: index.to_string(), parent: Some((index + 1).to_string()), ..Entity::default() };
    let mut chain = Scene { entities: (0..100_000).map(link).map(Arc::new).collect(), ..Scene::default() };
    Arc::make_mut(chain.entities.last_mut().unwrap()).parent = None;
    assert_eq!(chain.validate(), Ok(()));
    Arc::make_mut(chain.entities.last_mut().unwrap()).parent = Some("0".into());
    assert!(chain.validate().unwrap_err().cause.contains("cycle"));
}

#[test]
fn reordering_touches_only_the_entity_that_moved() {
    let before = parsed(YARD);
    let mut after = before.clone();
    after.entities.rotate_right(1);
    let entity = after.entities[0].clone();
    assert_eq!(before.edits_to(&after), [Edit::Remove { entity: "crate".into() }, Edit::Insert { index: 0, entity }]);
}

fn any_vector() -> impl Strategy<Value = Vec3> {
    prop_oneof![Just(Vec3::ZERO), prop::array::uniform3(prop::num::f32::NORMAL).prop_map(Vec3::from)]
}

fn any_entity() -> impl Strategy<Value = Arc<Entity>> {
    let pinning = prop::option::of(prop::sample::select(vec![Pinning::None, Pinning::LeftEdge]));
    let cloth = prop::option::of(pinning.prop_map(|pinning| ClothSpec { pinning, ..ClothSpec::default() }));
    let shape = prop_oneof![Just(Shape::Plane), any_vector().prop_map(|size| Shape::Box { size })];
    let collider = prop::option::of(shape.prop_map(|shape| Collider { shape, friction: 0.1, ..Default::default() }));
    ("[a-fé\"]", any_vector(), cloth, collider).prop_map(|(name, position, cloth, collider)| {
        Arc::new(Entity { name, position, cloth, collider, ..Entity::default() })
    })
}

fn any_scene() -> impl Strategy<Value = Scene> {
    (any_vector(), prop::collection::vec(any_entity(), 0..12)).prop_map(|(gravity, entities)| {
        let mut scene = Scene::default();
        scene.settings.gravity = gravity;
        for entity in entities {
            scene.entities.retain(|other| other.name != entity.name);
            scene.entities.push(entity);
        }
        scene
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn edits_lead_to_the_other_scene_and_their_inverses_lead_back(start in any_scene(), end in any_scene()) {
        let mut scene = start.clone();
        let inverses: Vec<_> = start.edits_to(&end).into_iter().map(|edit| scene.apply(edit).unwrap()).collect();
        prop_assert_eq!(&scene, &end);
        prop_assert_eq!(scene.edits_to(&end), []);
        for inverse in inverses.into_iter().rev() {
            scene.apply(inverse).unwrap();
        }
        prop_assert_eq!(scene, start);
    }

    #[test]
    fn a_change_on_one_side_only_is_taken_whole(before in any_scene(), after in any_scene()) {
        prop_assert_eq!(&before.with_changes(&before, &after), &after);
        prop_assert_eq!(after.with_changes(&before, &before).entities.len(), after.entities.len());
        prop_assert!(after.with_changes(&before, &before).entities.iter().all(|kept| after.entities.contains(kept)));
    }

    #[test]
    fn a_scene_survives_json(scene in any_scene()) {
        prop_assert_eq!(serde_json::from_str::<Scene>(&serde_json::to_string(&scene).unwrap()).unwrap(), scene);
    }

    #[test]
    fn damaged_text_is_valid_or_refused_with_a_place(
        start in 0..YARD.len(), lost in 0..30_usize, noise in r#"[\[\](){}:,"'\\#!/*r0-9.eé\n -]{0,4}"#,
    ) {
        let (head, tail) = (&YARD[..YARD.floor_char_boundary(start)], &YARD[YARD.floor_char_boundary(start + lost)..]);
        match scene::parse("yard.ron", &format!("{head}{noise}{tail}")) {
            Ok(scene) => prop_assert_eq!(scene.validate(), Ok(())),
            Err(problems) => prop_assert!(problems.iter().all(|problem| problem.location.is_some())),
        }
    }
}
