//! Animated characters and their garments.

mod changes;
mod errors;
mod formulas;
mod garments;
mod posing;
mod wardrobe;

use crate::character_files::Gltf;
use crate::harness::{Run, sources};
use glam::Vec3;
use halyard_runtime::ClothHandle;
use halyard_runtime::scene::assets::Asset;

/// A scene whose `hero` has these fields, and is read from `file`.
fn play_bytes(file: Vec<u8>, fields: &str, others: &str, script: &str) -> Run {
    let scene = format!(r#"Scene(entities: [(name: "hero", character: (path: "hero.glb", {fields})), {others}])"#);
    let mut sources = sources(&scene, script);
    sources.assets.insert("hero.glb".into(), Asset::new(file));
    Run::of(sources)
}

fn play(file: &Gltf, fields: &str, others: &str, script: &str) -> Run {
    play_bytes(file.glb(), fields, others, script)
}

/// The figure's own cape, of 25 particles, with these fields of `skin`.
fn cape(skin: &str) -> String {
    format!(
        r#"(name: "cape", cloth: (mesh: (path: "hero.glb", node: "cape", subdivide: 2), fabric: Wool,
            skin: (to: "hero", {skin}))),"#
    )
}

fn particles(run: &Run, cloth: &str) -> Vec<Vec3> {
    let handle: ClothHandle = run.simulation.find(cloth).unwrap();
    run.simulation.particles(&handle).unwrap().iter().map(|particle| particle.position).collect()
}

fn furthest_apart(one: &[Vec3], other: &[Vec3]) -> f32 {
    assert_eq!(one.len(), other.len());
    one.iter().zip(other).map(|(one, other)| one.distance(*other)).fold(0.0, f32::max)
}
