//! Garments with no tuning, on figures that run, jump and fall over.

use super::play_bytes;
use crate::character_files::figure;
use crate::harness::{Run, sources};
use crate::meshes::samples::sample;
use glam::Vec3;
use halyard_runtime::Control;
use halyard_runtime::scene::assets::Asset;

const RUNNER: &[u8] = include_bytes!("../../scenes/meshes/runner.glb");
const FLOOR: &str = r#"(name: "floor", collider: (shape: Plane)),"#;

fn pierces([from, to]: [Vec3; 2], [a, b, c]: [Vec3; 3]) -> bool {
    let side = |w: Vec3, x: Vec3, y: Vec3, z: Vec3| (x - w).cross(y - w).dot(z - w).signum();
    let around = [side(from, to, a, b), side(from, to, b, c), side(from, to, c, a)];
    side(from, a, b, c) != side(to, a, b, c) && around == [around[0]; 3]
}

/// The bones between each chain's joints, on both sides.
fn limbs(run: &Run, chains: &[&[&str]]) -> Vec<[Vec3; 2]> {
    let bones = chains.iter().flat_map(|chain| chain.windows(2)).flat_map(|bone| [(bone, "l"), (bone, "r")]);
    bones.map(|(bone, side)| [0, 1].map(|end| run.position(&format!("hero/{}.{side}", bone[end])))).collect()
}

/// Blends to each clip and plays it once. Returns what went wrong, in any of the cloths.
fn faults_through(run: &mut Run, cloths: &[&str], clips: &[&str], chains: &[&[&str]]) -> Vec<String> {
    let mut faults = Vec::new();
    for &clip in clips {
        run.simulation.update_entity("hero", |it| it.character.as_mut().unwrap().clip = Some(clip.into())).unwrap();
        let mut was_strained = false;
        for tick in 0..((run.number("hero", "clip_duration") * 60.0) as u32).max(20) {
            run.ticks(1);
            let strain = cloths.iter().map(|cloth| run.number(cloth, "max_strain")).fold(0.0, f32::max);
            if std::mem::replace(&mut was_strained, strain > 0.05) && strain > 0.05 {
                faults.push(format!("{clip}, tick {tick}: still strained by {strain}"));
            }
            for cloth in cloths {
                let (triangles, limbs) = (run.triangles(cloth), limbs(run, chains));
                let through = limbs.iter().position(|&limb| triangles.iter().any(|&face| pierces(limb, face)));
                faults.extend(through.map(|limb| format!("{clip}, tick {tick}: limb {limb} is through the {cloth}")));
            }
        }
    }
    faults
        .extend(cloths.iter().filter(|it| run.number(it, "crossings") > 0.0).map(|it| format!("the {it} is tangled")));
    faults
}

fn knight_through(subdivide: u32, choose: impl Fn(&[&str]) -> Vec<String>) {
    let cape = format!(
        r#"{FLOOR} (name: "cape", cloth: (mesh: (path: "hero.glb", node: "Knight_Cape", subdivide: {subdivide}), fabric: Wool,
            skin: (to: "hero")))"#
    );
    let mut run = play_bytes(sample("Knight.glb"), r#"clip: "Idle""#, &cape, "");
    let model = run.simulation.world().entities["hero"].spec.character.as_ref().unwrap().model().clone();
    let (hung, chosen) =
        (run.vector("cape", "center"), choose(&Vec::from_iter(model.clips.iter().map(|it| &*it.name))));
    let clips: Vec<_> = chosen.iter().map(String::as_str).chain(["Idle"]).collect();
    let chains: [&[_]; 2] = [&["upperarm", "lowerarm", "wrist", "hand"], &["upperleg", "lowerleg", "foot", "toes"]];
    assert_eq!(faults_through(&mut run, &["cape"], &clips, &chains), [""; 0]);
    assert!(run.vector("cape", "center").distance(hung) < 0.08, "it no longer hangs as it did");
}

/// A software driver would take half an hour over all 76.
#[test]
#[ignore = "needs HALYARD_SAMPLE_MESHES"]
fn the_knights_cape_comes_through_his_clips() {
    match std::env::var_os("HALYARD_ALL_CLIPS") {
        Some(_) => knight_through(2, |all| all.iter().map(|clip| clip.to_string()).collect()),
        None => knight_through(1, |_| ["Running_A", "2H_Melee_Attack_Spinning", "Death_A"].map(String::from).into()),
    }
}

#[test]
#[ignore = "needs HALYARD_SAMPLE_MESHES"]
fn a_skirt_from_another_file_stays_on_a_runner() {
    let scene = format!(
        r#"Scene(entities: [{FLOOR}
            (name: "hero", character: (path: "hero.glb", clip: "Run", overrides: {{ "Cape": None, "Skirt": None }})),
            (name: "skirt", parent: "hero", position: (0, 1.08, -0.03),
             cloth: (mesh: (path: "skirt.obj", scale: 0.01), fabric: Cotton, skin: (to: "hero"))),
        ])"#
    );
    let mut sources = sources(&scene, "");
    sources
        .assets
        .extend([("hero.glb".into(), Asset::new(RUNNER)), ("skirt.obj".into(), Asset::new(sample("skirt.obj")))]);
    let faults = faults_through(&mut Run::of(sources), &["skirt"], &["Run", "Run"], &[&["thigh", "shin", "foot"]]);
    assert_eq!(faults, [""; 0]);
}

#[test]
fn layers_stay_in_order_through_a_bow_and_a_cut() {
    let layer = |name: &str, z: f32, fabric: &str| {
        format!(
            r#"(name: "{name}", parent: "hero", position: (0, 1.9, {z}), cloth: (columns: 6, rows: 7, width: 0.6,
                height: 0.8, fabric: {fabric}, skin: (to: "hero", pre_roll: 0.3))),"#
        )
    };
    let layers = [layer("lining", -0.32, "Silk"), layer("coat", -0.35, "Denim")].concat();
    let script = "fn tick(world) { world.wind.strength = 8.0 * sin(8.0 * world.time).abs(); }";
    let mut run = super::play(&figure(), r#"speed: 2, overrides: { "cape": None }"#, &layers, script);
    for tick in 0..40 {
        assert_eq!(run.ticks(1).number("lining", "crossings"), 0.0, "tick {tick}");
    }
    assert!(run.vector("lining", "center").z > run.vector("coat", "center").z);
}
