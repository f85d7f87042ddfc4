//! Duplicating, pasting and deleting, and what becomes of the names between entities.

use super::{applied, files, loaded, market, named};
use crate::harness::parse;
use halyard_runtime::scene;
use halyard_runtime::scene::{IncludeConnections, Scene};

const SWING: &str = r#"Scene(materials: { "plank": (roughness: 0.1) }, entities: [
    (name: "post", collider: (shape: Sphere(1))),
    (name: "plank", body: Dynamic, collider: (shape: Sphere(1))),
    (name: "nail", parent: "plank"),
    (name: "hanger", rope: (from: (entity: "post"), to: (entity: "plank"))),
    (name: "tassel", rope: (from: (entity: "hanger", along: 0.5), length: 1)),
    (name: "flag", cloth: (colliders: ["post", "plank"], pins: [(min: (0, 0, 0), max: (1, 1, 1), to: "nail")])),
])"#;

fn pasted(scene: &Scene, excerpt: &Scene) -> Scene {
    let exists = |name: &str| scene.entities.iter().any(|entity| entity.name == name);
    applied(scene, scene.paste_edits(excerpt, exists).edits)
}

fn names(scene: &Scene) -> Vec<&str> {
    scene.entities.iter().map(|entity| entity.name.as_str()).collect()
}

#[test]
fn a_plank_is_duplicated_with_its_children_and_its_rope_and_a_post_alone() {
    let duplicate =
        |scene: &Scene, name: &str| pasted(scene, &scene.excerpt(&[name.into()].into(), IncludeConnections::Hanging));
    let scene = duplicate(&duplicate(&duplicate(&parse(SWING), "plank"), "plank 2"), "post");
    assert_eq!(names(&scene)[6..], ["plank 2", "nail 2", "hanger 2", "plank 3", "nail 3", "hanger 3", "post 2"]);
    let rope = named(&scene, "hanger 3").rope.clone().unwrap();
    assert_eq!([rope.from, rope.to].map(|end| end.unwrap().entity), ["post", "plank 3"]);
    assert_eq!(named(&scene, "nail 2").parent.as_deref(), Some("plank 2"));
    assert_eq!(scene.settings.material_of(named(&scene, "plank 3")).roughness(), 0.1);
}

#[test]
fn text_pasted_into_another_scene_brings_its_materials_and_drops_what_is_missing() {
    let text =
        scene::scene_text(&parse(SWING).excerpt(&["plank".into(), "flag".into()].into(), IncludeConnections::Hanging));
    let other = parse(r#"(materials: { "plank": (roughness: 0.9) })"#);
    let scene = pasted(&other, &scene::parse_excerpt(&text).unwrap());
    assert_eq!(names(&scene), ["plank", "nail", "flag"]);
    assert_eq!(named(&scene, "flag").cloth.as_ref().unwrap().colliders, Some(vec!["plank".into()]));
    assert_eq!(scene.settings.material_of(named(&scene, "plank")).roughness(), 0.1);
    assert_eq!(scene.settings.materials["plank"].roughness(), 0.9);
    for text in ["(name: \"a\"),\r\n(name: \"b\"), // two", r#"[(name: "a"), (name: "b")]"#] {
        assert_eq!(names(&scene::parse_excerpt(text).unwrap()), ["a", "b"]);
    }
    scene::parse_excerpt("Dear Sir,").unwrap_err();
}

#[test]
fn deleting_mends_or_removes_what_named_the_entity() {
    let scene = parse(SWING);
    let scene = applied(&scene, scene.removal_edits(&["plank".into()].into()));
    assert_eq!(names(&scene), ["post", "flag"]);
    let cloth = named(&scene, "flag").cloth.as_ref().unwrap();
    assert_eq!((&cloth.colliders, &cloth.pins[0].to), (&Some(vec!["post".into()]), &None));
}

#[test]
fn a_duplicated_prefab_is_placed_again_with_its_overrides() {
    let scene = parse(&market(r#""lamp": (parent: "one/post", material: "blue")"#));
    let excerpt = loaded(&scene, &files()).excerpt(&["one".into()].into(), IncludeConnections::Hanging);
    let again = pasted(&scene, &excerpt);
    assert_eq!(names(&again), ["one", "two", "line", "one 2"]);
    assert_eq!(named(&loaded(&again, &files()), "one 2/lamp").parent.as_deref(), Some("one 2/post"));
}
