//! The crates depend only on the layers below them. Cargo alone would allow any order that has no cycle.

use std::fs;
use std::path::Path;

const LAYERS: [&str; 11] =
    ["core", "geometry", "scene", "gpu", "physics", "script", "texture", "simulation", "project", "render", "export"];

fn dependencies(folder: &Path) -> Vec<String> {
    let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap();
    let (_, listed) = manifest.split_once("\n[dependencies]").unwrap();
    let names = listed.lines().filter_map(|line| line.strip_prefix("halyard-")?.split(['.', ' ']).next());
    names.filter(|name| *name != "shaders").map(str::to_owned).collect()
}

#[test]
fn no_layer_imports_one_above_it_and_the_editor_imports_only_the_library() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for (height, layer) in LAYERS.iter().enumerate() {
        for used in dependencies(&root.join("runtime").join(layer)) {
            assert!(LAYERS[..height].contains(&used.as_str()), "{layer} imports {used}");
        }
    }
    assert_eq!(dependencies(&root.join("runtime")), LAYERS);
    assert_eq!(dependencies(root), ["runtime"]);
}
