//! Missing clips and joints, damaged skins, and garments in the wrong place.

use crate::character_files::{Gltf, figure};
use halyard_runtime::Project;

/// All that opening the scene says.
fn problems(file: &Gltf, fields: &str, others: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let scene = format!("Scene(entities: [\n(name: \"hero\", character: (path: \"hero.glb\", {fields})),\n{others}])");
    std::fs::write(folder.path().join("hero.glb"), file.glb()).unwrap();
    std::fs::write(folder.path().join("scene.ron"), scene).unwrap();
    match Project::open(folder.path().join("scene.ron")) {
        Ok(project) => project.warnings().iter().map(ToString::to_string).collect(),
        Err(errors) => errors.to_string(),
    }
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn a_missing_clip_or_joint_is_an_error_that_lists_those_there_are() {
    let file = figure();
    assert_says(
        &problems(&file, r#"clip: "Dance""#, ""),
        &["scene.ron:2:", "no clip named \"Dance\"", "Bow", "Spread"],
    );
    let lamp = r#"(name: "lamp", parent: "hero/tentacle", light: ())"#;
    assert_says(&problems(&file, "", lamp), &["scene.ron:3:", "hero/tentacle", "root", "waist"]);
    assert_says(&problems(&file, r#"overrides: { "tail": None }"#, ""), &["scene.ron:2:", "\"tail\"", "root", "waist"]);

    let mut run = super::play(&file, "", "", r#"fn tick(world) { world["hero"].play("Dance"); }"#);
    assert_says(&run.simulation.step().unwrap().problems[0].to_string(), &["script.rhai:1:", "Dance", "Bow", "Spread"]);
}

#[test]
fn a_damaged_skin_is_refused_with_its_cause() {
    type Damage = fn(&mut Gltf);
    let damages: [(Damage, &str); 4] = [
        (|file| file.json["skins"][0]["joints"] = [0].into(), "uses joint 1"),
        (|file| file.json["skins"][0]["joints"] = [0, 1, 3].into(), "inverse bind matrices"),
        (|file| file.json["skins"][0]["joints"] = [0, 99].into(), "node 99"),
        (|file| file.skin(2, &[0, 1], &[f32::NAN; 40]), "skin weight"),
    ];
    for (damage, cause) in damages {
        let mut file = figure();
        damage(&mut file);
        assert_says(&problems(&file, "", ""), &["scene.ron:2:", "hero.glb", cause]);
    }
}

#[test]
fn only_a_garment_that_is_far_from_its_character_gets_a_warning() {
    let sash = |x: f32| {
        format!(r#"(name: "sash", position: ({x}, 1.9, 0.2), cloth: (width: 0.2, height: 1, skin: (to: "hero")))"#)
    };
    assert_eq!(problems(&figure(), "", &[super::cape(""), sash(0.0)].concat()), "");
    assert_says(&problems(&figure(), "", &sash(5.0)), &["scene.ron:3:", "m from \"hero\"", "parent"]);
}

#[test]
fn a_mesh_on_an_unnamed_node_is_worn_by_its_parts_name() {
    let mut file = figure();
    file.json["nodes"][4].as_object_mut().unwrap().remove("name");
    let run = super::play(&file, "", &super::cape("pre_roll: 0").replace(r#"node: "cape""#, r#"node: "node 4""#), "");
    assert_eq!(run.number("cape", "particles"), 25.0);
    assert_eq!(run.simulation.world().entities["hero"].spec.character.as_ref().unwrap().meshes().count(), 2);
}

#[test]
fn a_forgotten_owner_or_scale_is_pointed_out() {
    assert_says(&problems(&figure(), "", r#"(name: "lamp", parent: "waist", light: ())"#), &["write \"hero/waist\""]);
    let mut giant = figure();
    giant.json["nodes"][0]["scale"] = [100, 100, 100].into();
    assert_says(&problems(&giant, "", ""), &["scene.ron:2:", "not be in metres"]);
    assert_eq!(problems(&giant, "scale: 0.01", ""), "");
}
