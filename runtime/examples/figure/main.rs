//! Generates the figure that the scenes dress: a skinned mannequin 1.75 m tall, its clips, a cape and a skirt.
//!
//! ```sh
//! cargo run --workspace --example figure -- scenes/meshes/runner.glb
//! ```
//!
//! It is in metres with Y up, faces +Z and stands on y = 0, so its left is +X.

mod body;
mod clips;
mod garments;
mod glb;
mod loft;
mod posture;
mod skeleton;

use std::process::ExitCode;

fn main() -> ExitCode {
    let Some(path) = std::env::args().nth(1) else {
        eprintln!("name the file to write, such as scenes/meshes/runner.glb");
        return ExitCode::FAILURE;
    };
    let meshes = [("Body", body::body()), ("Cape", garments::cape()), ("Skirt", garments::skirt())];
    if let Err(error) = std::fs::write(&path, glb::encode(&meshes, &clips::CLIPS)) {
        eprintln!("{path} cannot be written: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
