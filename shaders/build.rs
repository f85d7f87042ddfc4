//! Lists every shader under `sim/` and `render/`, at any depth, so that adding one takes no Rust.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=.");
    let mut names = Vec::new();
    let mut folders = vec!["render".to_owned(), "sim".to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder).into_iter().flatten() {
            let entry = entry?;
            let file = entry.file_name().to_string_lossy().into_owned();
            // Text editors keep their lock files beside the real ones, under the same extension.
            if file.starts_with('.') {
                continue;
            }
            if entry.file_type()?.is_dir() {
                folders.push(format!("{folder}/{file}"));
            } else if file.ends_with(".wgsl") {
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
