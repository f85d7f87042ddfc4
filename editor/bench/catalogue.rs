//! The built-in benchmarks.

use halyard_runtime::Diagnostic;
use halyard_runtime::diagnostic::closest;
use serde::Serialize;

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
}

const fn standard(name: &'static str, about: &'static str) -> Benchmark {
    Benchmark { name, about, standard: true, is_example: false, params: &[] }
}

pub static BENCHMARKS: [Benchmark; 9] = [
    Benchmark { is_example: true, ..standard("curtain", "A curtain of 128 × 96") },
    standard("curtain_512", "A 4 m curtain of 512 × 512"),
    standard("curtain_1024", "A 4 m curtain of 1024 × 1024"),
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

    /// Its path under `scenes/`, without `.ron`.
    pub fn scene(&self) -> String {
        format!("{}{}", if self.is_example { "" } else { "benchmarks/" }, self.name)
    }
}
