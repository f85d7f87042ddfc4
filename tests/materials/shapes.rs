//! What brings a look of its own: a glTF's parts, and a terrain.

use super::GLOWING;
use super::easel::{BLUE, Easel, GREEN, Picture, RED, YELLOW, hue, png, showing};
use crate::harness::{Run, sources};
use glam::{Vec3, vec3};
use halyard_runtime::scene::assets::Asset;
use std::sync::Arc;

/// A red triangle on the left, and on the right a larger square with a green texture.
const MODEL: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [
        {"attributes": {"POSITION": 0}, "material": 0}, {"attributes": {"POSITION": 1}, "material": 1}]}],
    "materials": [
        {"pbrMetallicRoughness": {"baseColorFactor": [0.6, 0, 0, 1], "metallicFactor": 0}},
        {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0}}],
    "textures": [{"source": 0}], "images": [{"uri": "green.png"}],
    "accessors": [
        {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3},
        {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 6, "byteOffset": 36}],
    "bufferViews": [{"buffer": 0, "byteLength": 108}], "buffers": [{"uri": "model.bin", "byteLength": 108}]}"#;

#[test]
fn a_gltf_keeps_its_materials_unless_the_scene_gives_one() {
    let corners = [(-1, 1), (0, 1), (0, 3), (0, 1), (1, 1), (1, 3), (0, 1), (1, 3), (0, 3)];
    let bytes: Vec<_> =
        corners.into_iter().flat_map(|(x, y)| [x as f32, y as f32, 0.0]).flat_map(f32::to_le_bytes).collect();
    let scene = r##"Scene(materials: {"blue": (base_color: "#0000c0")}, entities: [
        (name: "kept", mesh: (path: "model.gltf")), (name: "painted", material: "blue", mesh: (path: "model.gltf")),
        (name: "cloth", cloth: (mesh: (path: "model.gltf")))])"##;
    let mut sources = sources(scene, "");
    let files = [("model.gltf", Asset::new(MODEL.as_bytes())), ("model.bin", Asset::new(bytes))];
    sources.assets.extend(
        files.into_iter().chain([("green.png", png((1, 1), |_, _| GREEN))]).map(|(name, it)| (name.into(), it)),
    );
    let frame = Run::of(sources).simulation.frame();
    for (subject, expected) in [("kept", [RED, GREEN]), ("painted", [BLUE; 2]), ("cloth", [RED, GREEN])] {
        let mut easel = Easel::of(frame.clone());
        easel.shot.hidden = frame.world.entities.keys().filter(|name| &***name != subject).cloned().collect();
        let picture = easel.draw();
        assert_eq!([-0.3, 0.5].map(|x| hue(picture.on_square(x, -0.5))), expected.map(Some), "{subject}");
        assert_eq!(picture.picked(vec3(-0.3, 1.5, 0.0)), Some(subject.into()));
    }
}

fn from_above(easel: Easel) -> Picture {
    easel.seen_from(vec3(0.0, 7.0, 0.5), Vec3::ZERO).draw()
}

#[test]
fn a_terrain_wears_its_photograph_and_fades_out_in_a_circle() {
    let (sky, land) = (from_above(showing(&[])), from_above(showing(&[("land", GLOWING)])));
    let hues = [(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)].map(|(x, z)| hue(land.at(vec3(x, 0.0, z))));
    assert_eq!(hues, [RED, GREEN, BLUE, YELLOW].map(Some));
    let [inner, fringe, corner] = [0.5, 1.15, 1.7].map(|reach| vec3(-reach, 0.0, -reach));
    assert!(land.at(inner)[2] + 10 < land.at(fringe)[2] && land.at(fringe)[2] + 3 < sky.at(fringe)[2]);
    assert_eq!((land.at(corner), land.picked(corner)), (sky.at(corner), None));

    let mut square = showing(&[("land", GLOWING)]);
    let entity = Arc::make_mut(&mut square.frame.world).entities.get_mut("land").unwrap();
    Arc::make_mut(&mut entity.spec).terrain.as_mut().unwrap().fade = 0.0;
    assert_eq!(hue(from_above(square).at(corner)), Some(RED));
}

#[test]
fn a_terrains_own_relief_ignores_the_tiling() {
    let [once, tiled] = ["", "tiling: (7, 3)"].map(|fields| from_above(showing(&[("land", fields)])));
    assert_eq!(once.difference(&tiled), 0);
}
