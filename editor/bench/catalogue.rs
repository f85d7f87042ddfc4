//! The built-in benchmarks.

use crate::sample_meshes;
use crate::window::engine::open_example;
use glam::{UVec2, Vec2, uvec2, vec2};
use halyard_runtime::diagnostic::closest;
use halyard_runtime::{Diagnostic, Project};
use serde::Serialize;
use std::path::Path;

#[derive(Serialize)]
pub struct Benchmark {
    pub name: &'static str,
    pub about: &'static str,
    /// Whether it runs when none is named.
    pub standard: bool,
    /// Whether it is one of the examples, which are small enough for a software driver.
    #[serde(skip)]
    pub is_example: bool,
    /// Values for the `world.param` calls of its scripts.
    #[serde(skip)]
    pub params: &'static [(&'static str, f32)],
    /// The points and size of the irregular mesh that it hangs in place of the curtain, if it does.
    #[serde(skip)]
    mesh: Option<(UVec2, Vec2)>,
}

const fn standard(name: &'static str, about: &'static str) -> Benchmark {
    Benchmark { name, about, standard: true, is_example: false, params: &[], mesh: None }
}

const fn irregular(name: &'static str, about: &'static str, counts: UVec2, size: Vec2) -> Benchmark {
    Benchmark { mesh: Some((counts, size)), ..standard(name, about) }
}

/// Its mesh is too large to ship, so it is generated.
const MESH_SCENE: &str = r#"Scene(
    wind: (direction: (0, 0, 1), strength: 8, gust_strength: 4, gust_frequency: 0.5, turbulence: 1.5),
    entities: [
        (name: "floor", collider: (shape: Plane)),
        (name: "curtain", position: (0, 4.6, 0),
         cloth: (mesh: (path: "curtain.obj"), pinning: TopRow, self_collision: false)),
    ],
)"#;

pub static BENCHMARKS: [Benchmark; 14] = [
    Benchmark { is_example: true, ..standard("curtain", "A curtain of 128 × 96") },
    standard("curtain_512", "A 4 m curtain of 512 × 512"),
    standard("curtain_1024", "A 4 m curtain of 1024 × 1024"),
    irregular("mesh", "The curtain of 128 × 96 as an irregular mesh", uvec2(128, 96), vec2(6.0, 4.0)),
    irregular("mesh_256", "A 4 m irregular mesh of 256 × 256", uvec2(256, 256), vec2(4.0, 4.0)),
    irregular("mesh_512", "A 4 m irregular mesh of 512 × 512", uvec2(512, 512), vec2(4.0, 4.0)),
    standard("flags", "1,024 flags of 32 × 32"),
    standard("dropped_sheet", "256 × 256 with self-collision, dropped over a ball in still air"),
    standard("tetrahedra", "A jelly of 109,760 tetrahedra, dropped on a floor"),
    Benchmark {
        is_example: true,
        params: &[("breeze", 8.0), ("storm", 8.0), ("gustiness", 0.5)],
        ..standard("market", "A street of cloths and ropes, with its script")
    },
    Benchmark { standard: false, ..standard("blown_sheet", "The dropped sheet, blown off its ball") },
    Benchmark { standard: false, ..standard("folding_curtain", "A curtain of 256 × 256 with self-collision") },
    Benchmark {
        standard: false,
        ..standard("garment", "A skirt of 14,784 particles on a runner, with self-collision")
    },
    Benchmark { standard: false, ..standard("capes", "100 runners, each in a cape of 520 particles") },
];

impl Benchmark {
    pub fn named(name: &str) -> Result<&'static Self, Diagnostic> {
        BENCHMARKS.iter().find(|benchmark| benchmark.name == name).ok_or_else(|| {
            let names: Vec<_> = BENCHMARKS.iter().map(|benchmark| benchmark.name).collect();
            let guess = closest(name, names.iter().copied()).map(|guess| format!("did you mean `{guess}`? Otherwise "));
            let remedy = format!("{}name a scene file, or one of {}", guess.unwrap_or_default(), names.join(", "));
            Diagnostic::error(format!("there is no benchmark or file named \"{name}\""), remedy)
        })
    }

    /// Makes any file that it needs, and returns what opens it, so that opening can be timed alone.
    pub fn opener(&self) -> impl Fn(Option<&Path>) -> Result<Project, Vec<Diagnostic>> {
        let mesh = self.mesh.map(|(counts, size)| sample_meshes::irregular_sheet(counts, size));
        let example = format!("{}{}", if self.is_example { "" } else { "benchmarks/" }, self.name);
        move |shaders| match &mesh {
            Some(mesh) => {
                Project::embedded("mesh.ron", &[("mesh.ron", MESH_SCENE), ("curtain.obj", mesh.as_str())], shaders)
            }
            None => open_example(&example, shaders),
        }
    }
}
