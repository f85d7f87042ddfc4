//! Lists every shader in `sim/` and `render/`, so that adding one takes no Rust.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=.");
    let mut names = Vec::new();
    for folder in ["render", "sim"] {
        for entry in fs::read_dir(folder).into_iter().flatten() {
            let file = entry?.file_name().to_string_lossy().into_owned();
            // Text editors keep their lock files beside the real ones, under the same extension.
            if file.ends_with(".wgsl") && !file.starts_with('.') {
                names.push(format!("{folder}/{file}"));
            }
        }
    }
    names.sort();
    let entry = |name| format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {name:?}))),");
    let entries: String = names.iter().map(entry).collect();
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("built_in.rs"), format!("&[{entries}]"))
}
