//! Edits of parts as overrides, and unpacking and making prefabs.

use super::{STALL, applied, files, loaded, market, named};
use crate::harness::parse;
use glam::{Vec3, vec3};
use halyard_runtime::scene;
use halyard_runtime::scene::Edit;
use halyard_runtime::scene::assets::Asset;

#[test]
fn an_edit_of_a_part_is_the_least_override_and_can_be_reverted() {
    let scene = parse(&market(""));
    let mut post = named(&loaded(&scene, &files()), "one/post").clone();
    // Back to the format's default, which the prefab's own value is not.
    post.collider.as_mut().unwrap().friction = 0.5;
    let moved = Edit::Move { entity: post.name.clone(), position: vec3(2.0, 1.0, 0.0), rotation: Vec3::ZERO };
    let edited = applied(&scene, [Edit::Replace(post.into()), moved]);
    assert_eq!(edited.override_of("one/post").unwrap().0, "(position: (2, 1, 0), collider: (friction: 0.5))");
    assert_eq!(parse(&scene::splice_scene_text(&market(""), &scene, &edited, &[])), edited);
    let partly = applied(&edited, edited.revert_override("one/post", Some("collider")));
    assert_eq!(partly.override_of("one/post").unwrap().0, "(position: (2, 1, 0))");
    assert_eq!(applied(&edited, edited.revert_override("one/post", None)), scene);
}

#[test]
fn deleting_a_part_leaves_it_out_with_what_it_held() {
    let scene = parse(&market(""));
    let edited = applied(&scene, loaded(&scene, &files()).removal_edits(&["one/lamp".into()].into()));
    assert_eq!(["one/lamp", "one/cord"].map(|part| &edited.override_of(part).unwrap().0), ["None"; 2]);
    assert_eq!(loaded(&edited, &files()).entities.len(), 3 + 2 + 4);
}

#[test]
fn renaming_a_placer_renames_what_names_its_parts() {
    let scene = parse(&market(r#""lamp": (parent: "one/post")"#));
    let renamed = applied(&scene, [Edit::Rename { entity: "one".into(), to: "first".into() }]);
    assert_eq!(named(&loaded(&renamed, &files()), "first/lamp").parent.as_deref(), Some("first/post"));
}

#[test]
fn unpacking_changes_nothing_that_is_seen() {
    let scene = parse(&market(r#""awning": (cloth: (density: 0.3))"#));
    let unpacked = applied(&scene, scene.unpack_prefab(named(&scene, "one"), &files()).unwrap());
    let [before, after] = [&scene, &unpacked].map(|scene| loaded(scene, &files()));
    assert_eq!(named(&unpacked, "one/awning").cloth, named(&before, "one/awning").cloth);
    let [was, is] = [before, after].map(|whole| whole.settings.material_of(named(&whole, "one/post")));
    assert_eq!((was, &named(&unpacked, "one").prefab), (is, &None));
}

#[test]
fn a_packed_selection_keeps_its_place_and_its_ties_to_the_rest() {
    let scene = parse(STALL);
    let (file, edits) = scene.pack_prefab(&["awning".into(), "lamp".into()].into(), "kit", "kit.ron");
    let files = [("kit.ron".into(), Asset::new(scene::scene_text(&file).as_bytes()))].into();
    let whole = loaded(&applied(&scene, edits), &files);
    assert_eq!(named(&whole, "kit").position + named(&whole, "kit/lamp").position, vec3(3.0, 1.0, 0.0));
    assert_eq!(named(&whole, "kit/awning").pins()[0].to.as_deref(), Some("post"));
    assert_eq!(named(&whole, "cord").rope.as_ref().unwrap().to.as_ref().unwrap().entity, "kit/lamp");
    assert_eq!(whole.settings.material_of(named(&whole, "kit/awning")).roughness(), 1.0);
}
