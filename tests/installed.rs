//! The program with no checkout beside it, and the packages that it is built from. `tools/check-install` builds them.

use std::fs;
use std::path::Path;
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[track_caller]
fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn cargo(line: &str) -> String {
    output(Command::new(env!("CARGO")).args(line.split(' ')).args(["--locked", "--offline"]).current_dir(ROOT))
}

fn files_under(package: &Path, folder: &str) -> Vec<String> {
    let names = fs::read_dir(package.join(folder)).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    let names = names.filter(|name| !name.starts_with('.')).map(|name| format!("{folder}/{name}"));
    names.flat_map(|name| if package.join(&name).is_dir() { files_under(package, &name) } else { vec![name] }).collect()
}

#[test]
fn the_program_works_alone_in_an_empty_folder() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let program = folder.path().join(format!("halyard{}", std::env::consts::EXE_SUFFIX));
    // A link, since a file that was just written cannot be run while another test's child has inherited its handle.
    let built = env!("CARGO_BIN_EXE_halyard");
    fs::hard_link(built, &program).or_else(|_| fs::copy(built, &program).map(drop)).unwrap();
    let run = |line: &str| {
        output(Command::new(&program).args(line.split(' ')).current_dir(&folder).env_remove("CARGO_MANIFEST_DIR"))
    };

    assert_eq!(run("--version").trim(), concat!("halyard ", env!("CARGO_PKG_VERSION")));
    assert!(run("bench --list").contains("curtain"));
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = run(&format!("completions {shell}"));
        assert!(script.contains("halyard") && script.contains("to-tick"), "{shell}");
    }
    run("new level");
    assert!(run("run level/scene.ron --ticks 1").contains("flag"));
    run("render level/scene.ron --size 32x18 --out level.png");
    let picture = image::open(folder.path().join("level.png")).unwrap().into_rgb8();
    assert_eq!(picture.dimensions(), (32, 18));
    assert!(picture.pixels().any(|pixel| pixel != picture.get_pixel(0, 0)));
}

#[test]
fn each_package_holds_its_licences_and_all_that_it_embeds() {
    let packages: [(_, _, &[_]); 3] = [
        ("halyard", ".", &["editor", "scenes", "scripts"]),
        ("halyard-runtime", "runtime", &["src"]),
        ("halyard-shaders", "shaders", &["src", "exact", "render", "sim"]),
    ];
    for (name, folder, sources) in packages {
        let package = Path::new(ROOT).join(folder);
        let list = cargo(&format!("package --list --allow-dirty --package {name}")).replace('\\', "/");
        let mut wanted: Vec<_> = sources.iter().flat_map(|source| files_under(&package, source)).collect();
        wanted.extend(["README.md", "LICENSE-MIT", "LICENSE-APACHE"].map(String::from));
        wanted.extend(package.join("build.rs").exists().then(|| "build.rs".into()));
        wanted.retain(|file| list.lines().all(|listed| listed != file));
        assert!(wanted.is_empty(), "{name} lacks {wanted:?}");
        for licence in ["LICENSE-MIT", "LICENSE-APACHE"] {
            assert!(fs::read(package.join(licence)).unwrap() == fs::read(Path::new(ROOT).join(licence)).unwrap());
        }
    }
}

#[test]
fn the_runtime_needs_no_window_system() {
    let tree = cargo("tree --package halyard-runtime --edges normal --prefix none");
    assert!(tree.contains("\nwgpu v30."), "the documents name wgpu 30:\n{tree}");
    assert!(!tree.contains("winit") && !tree.contains("egui"), "{tree}");
}
