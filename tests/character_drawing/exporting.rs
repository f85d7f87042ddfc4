//! Exported characters, posed again from the file by glTF's formulas.

use super::{HAT, scene};
use crate::character_files::{Gltf, column, figure};
use crate::export::bake;
use crate::export::reading::{Glb, Obj, bounds, point_cache};
use crate::harness::Run;
use glam::{Mat4, Quat, Vec3, vec3};
use serde_json::Value;
use tempfile::TempDir;

fn scene_from_node(glb: &Glb, node: usize, frame: usize) -> Mat4 {
    let is_parent = |other: &Value| other["children"].as_array().is_some_and(|all| all.contains(&node.into()));
    let parent = glb.json["nodes"].as_array().unwrap().iter().position(is_parent);
    let [scale, rotation, translation] =
        ["scale", "rotation", "translation"].map(|it| glb.property(glb.names()[node], it, frame));
    let (scale, rotation) = (scale.map_or(Vec3::ONE, |it| Vec3::from_slice(&it)), Quat::from_slice(&rotation.unwrap()));
    let own = Mat4::from_scale_rotation_translation(scale, rotation, Vec3::from_slice(&translation.unwrap()));
    parent.map_or(own, |parent| scene_from_node(glb, parent, frame) * own)
}

fn posed(glb: &Glb, name: &str, frame: usize) -> Vec<Vec3> {
    let (node, points) = (glb.node(name), glb.morphed(name, frame));
    let Some(skin) = glb.json["nodes"][node].get("skin").map(|skin| glb.item("skins", skin)) else {
        return points.into_iter().map(|point| scene_from_node(glb, node, frame).transform_point3(point)).collect();
    };
    let joints =
        skin["joints"].as_array().unwrap().iter().map(|it| scene_from_node(glb, it.as_u64().unwrap() as usize, frame));
    let bones: Vec<_> =
        joints.zip(glb.values::<Mat4>(&skin["inverseBindMatrices"])).map(|(joint, bind)| joint * bind).collect();
    let mut sums = vec![Vec3::ZERO; points.len()];
    for set in (0..).take_while(|set| glb.primitive(name)["attributes"].get(format!("JOINTS_{set}")).is_some()) {
        let joints = glb.attribute::<u16>(name, &format!("JOINTS_{set}"));
        for (slot, weight) in glb.attribute::<f32>(name, &format!("WEIGHTS_{set}")).into_iter().enumerate() {
            sums[slot / 4] += weight * bones[usize::from(joints[slot])].transform_point3(points[slot / 4]);
        }
    }
    sums
}

#[test]
fn a_blend_on_a_moving_character_is_the_same_in_a_skin_and_in_a_point_cache() {
    let script = r#"fn tick(world) {
        world["hero"].position = vec3(0.1 * world.tick, 0, 0);
        if world.tick == 6 { world["hero"].play("Spread", 0.1); }
    }"#;
    let mut run = Run::of(figure().sources(&scene("speed: 10, scale: 0.5", ""), script));
    let folder = TempDir::new().unwrap();
    assert!(bake(&mut run, 12, folder.path(), ["a.glb", "a.pc2"]).iter().all(|baked| baked.warnings.is_empty()));
    let (glb, cache) = (Glb::read(&folder.path().join("a.glb")), point_cache(&folder.path().join("a.pc2")));
    assert_eq!(glb.names(), ["hero", "hero/root", "hero/waist", "hero/hat", "hero/cape", "hero/body"]);
    assert_eq!(["skins", "materials"].map(|list| glb.json[list].as_array().unwrap().len()), [1, 3]);
    for (frame, cached) in cache.iter().enumerate() {
        let skinned = ["hero/body", "hero/cape", "hero/hat"].map(|name| posed(&glb, name, frame)).concat();
        assert!(
            skinned.len() == cached.len() && skinned.iter().zip(cached).all(|(a, b)| a.distance(*b) < 1e-5),
            "{frame}"
        );
    }
    let [min, max] = bounds(&posed(&glb, "hero/hat", 6));
    assert!(min.midpoint(max).distance(0.5 * HAT[1] + Vec3::X * 0.5) < 1e-5, "{min} {max}");
    let [min, max] = bounds(&cache[12]);
    assert!((max - min).abs_diff_eq(vec3(1.0, 1.2, 0.25), 1e-5), "{min} {max}");
    assert_eq!(Obj::read(&folder.path().join("a.obj")).points.len(), cache[0].len());
}

#[test]
fn more_than_four_joints_move_a_vertex_and_a_mirrored_mesh_keeps_its_winding() {
    let mut file = Gltf::default();
    let joints = [0, 1, 2, 3, 4].map(|joint| file.node(&format!("joint {joint}"), None, Vec3::X * joint as f32));
    let [body, mirrored] = ["body", "mirrored"].map(|name| file.node(name, None, Vec3::ZERO));
    [body, mirrored].into_iter().for_each(|node| file.mesh(node, column(1.0, &[0.0, 1.0]), Vec3::ONE));
    file.json["nodes"][mirrored]["scale"] = [-1, 1, 1].into();
    file.skin(body, &joints, &[0.2; 40]);
    file.channel("Lift", (joints[4], "translation"), "STEP", (&[0.0], &[4.0, 5.0, 0.0]));
    let folder = TempDir::new().unwrap();
    bake(&mut Run::of(file.sources(&scene("", ""), "")), 0, folder.path(), ["a.glb"]);
    let glb = Glb::read(&folder.path().join("a.glb"));
    let [min, max] = bounds(&posed(&glb, "hero/body", 0));
    assert!(min.abs_diff_eq(vec3(-0.5, 1.0, -0.5), 1e-5) && max.abs_diff_eq(vec3(0.5, 2.0, 0.5), 1e-5), "{min} {max}");
    // In its own space, it encloses a positive volume as it did in its file.
    let (points, indices) =
        (glb.morphed("hero/mirrored", 0), glb.values::<[u32; 3]>(&glb.primitive("hero/mirrored")["indices"]));
    let volume: f32 =
        indices.iter().map(|face| face.map(|at| points[at as usize])).map(|[a, b, c]| a.cross(b).dot(c) / 6.0).sum();
    assert!((volume - 1.0).abs() < 1e-5, "{volume}");
}

#[test]
fn an_invisible_collider_is_left_out() {
    let balls = r#"Scene(entities: [(name: "seen", collider: (shape: Sphere(1))),
        (name: "unseen", collider: (shape: Sphere(1), visible: false))])"#;
    let folder = TempDir::new().unwrap();
    bake(&mut Run::new(balls), 0, folder.path(), ["a.glb"]);
    assert_eq!(Glb::read(&folder.path().join("a.glb")).names(), ["seen"]);
}
