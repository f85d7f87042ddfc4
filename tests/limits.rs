//! Each limit, just past its edge, in the real program. It has too little memory to build what it must refuse.

use crate::mutations::replays::packed;
use std::fs::{self, File};
use std::process::Command;
use tempfile::TempDir;

/// Of address space, in KB. Stacks that are reserved and never touched take most of it.
const MEMORY: u64 = 1_500_000;
const REPLAY_HEADER: &[u8] = b"HALYARD\0\x01\0\0\0";

struct Project(TempDir);

impl Project {
    fn new(settings: &str, fields: &str) -> Self {
        let scene = format!("Scene({settings} entities: [(name: \"thing\", {fields})])");
        Self(TempDir::new().unwrap()).with("scene.ron", scene)
    }

    fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    /// The file is sparse, so it takes no room.
    fn with_long(self, name: &str, start: impl AsRef<[u8]>, length: u64) -> Self {
        let project = self.with(name, start);
        File::options().write(true).open(project.0.path().join(name)).unwrap().set_len(length).unwrap();
        project
    }

    /// The exit status, and standard error.
    fn run(&self, line: &str) -> (Option<i32>, String) {
        let script = format!("ulimit -v {MEMORY} && ulimit -t 60 && exec \"$0\" {line}");
        let mut command = Command::new("sh");
        // Otherwise glibc reserves 64 MB for each thread, and the cap would depend on the count of cores.
        command.args(["-c", &script, env!("CARGO_BIN_EXE_halyard")]).env("MALLOC_ARENA_MAX", "1");
        let output = command.current_dir(self.0.path()).output().unwrap();
        (output.status.code(), String::from_utf8_lossy(&output.stderr).into())
    }

    #[track_caller]
    fn assert_says(&self, line: &str, status: i32, words: &[&str]) {
        let (code, said) = self.run(line);
        assert!(code == Some(status) && words.iter().all(|word| said.contains(word)), "{code:?}: {said:.600}");
    }

    #[track_caller]
    fn assert_refused(&self, words: &[&str]) {
        self.assert_says("check scene.ron", 2, words);
    }
}

#[test]
fn particles_past_the_budget_are_refused() {
    Project::new("", "cloth: (columns: 2000, rows: 2000)").assert_says("check scene.ron", 0, &[]);
    for fields in ["cloth: (columns: 2000, rows: 2001)", "soft_body: (cell_size: 0.0062)"] {
        Project::new("", fields).assert_refused(&["scene.ron", "thing", "4000000"]);
    }
}

#[test]
fn texts_past_64_mb_are_refused() {
    for name in ["scene.ron", "script.rhai", "module.rhai", "paint.rhai", "part.ron", "shaders/sim/wind.wgsl"] {
        let settings = r#"scripts: ["script.rhai"], shaders: "shaders",
            materials: { "thing": (base_color_texture: "paint.rhai") },"#;
        let project = Project::new(settings, "prefab: (path: \"part.ron\")")
            .with("script.rhai", "import \"module\" as tools;")
            .with("module.rhai", "fn one() { 1 }")
            .with("paint.rhai", "fn draw() { canvas(1, 1) }")
            .with("part.ron", "()")
            .with("shaders/notes.txt", "");
        // The second is within the limit of other assets, and must not be read either.
        [(64 << 20) + 1, 2 << 30].into_iter().fold(project, |project, length| {
            let project = project.with_long(name, "", length);
            // An image that will not do is a warning, and is drawn as a placeholder.
            project.assert_says("check scene.ron", if name == "paint.rhai" { 0 } else { 2 }, &[name, "64 MB"]);
            project
        });
    }
}

#[test]
fn nesting_past_64_is_refused() {
    let nested = |depth: usize| format!("{}1{}", "(".repeat(depth), ")".repeat(depth));
    Project::new("", "").with("scene.ron", nested(65)).assert_refused(&["scene.ron", "64 deep"]);
    let script =
        |depth| Project::new("scripts: [\"a.rhai\"],", "").with("a.rhai", format!("let x = {};", nested(depth)));
    script(64).assert_says("check scene.ron", 0, &[]);
    let deep = "(".repeat(65);
    let quoted =
        format!("// {deep}\n/* /* */ {deep} */ let x = [\"\\\"{deep}\", '(', `${{`{deep}`}}{deep}`, #\"\"{deep}\"#];");
    script(0).with("a.rhai", quoted).assert_says("check scene.ron", 0, &[]);
    script(65).assert_refused(&["a.rhai", "64 deep"]);
    let shader =
        format!("{}\nconst DEEP = {};", halyard_shaders::built_in("render/interpolate.wgsl").unwrap(), nested(65));
    let project = Project::new("shaders: \"shaders\",", "").with("shaders/render/interpolate.wgsl", shader);
    project.assert_refused(&["interpolate.wgsl", "64 deep"]);
}

#[test]
fn a_hook_past_five_million_operations_is_stopped() {
    let project = Project::new("scripts: [\"a.rhai\"],", "").with("a.rhai", "fn state() { loop {} }");
    project.assert_refused(&["a.rhai", "5000000"]);
}

#[test]
fn scripts_that_copy_or_hoard_large_values_are_stopped_at_their_line() {
    for (code, limit) in [
        ("loop { s.to_upper(); }", "1000000000 bytes of work"),
        ("let f = || 0; loop { let g = f; let t = s + `b`; f = || [g, t]; }", "1000000000 bytes of work"),
        ("let m = #{}; for i in 0..19000 { m[s + i] = 1; }", "256000000 bytes of memory"),
        ("let a = []; a.pad(19000, 0); a.map(|x| s + x);", "256000000 bytes of memory"),
        ("s.replace(`a`, s);", "1000000 bytes of text"),
        ("blob(1 << 40);", "20000 items"),
        ("[0].pad(1 << 40, 0);", "20000 items"),
    ] {
        let script = format!("let s = ``; s.pad(900000, `a`);\n{code}\nfn tick(world) {{}}");
        Project::new("scripts: [\"a.rhai\"],", "").with("a.rhai", script).assert_refused(&["a.rhai:2:", limit]);
    }
}

#[test]
fn closures_that_capture_themselves_are_freed_after_each_call() {
    // Each script's top level leaves 200 MB behind if they are not.
    let script = "for i in 0..200 { let s = ``; s.pad(999999, `a`); let f; f = || [f, s]; }\nfn tick(world) {}";
    let names: Vec<_> = (0..8).map(|number| format!("{number}.rhai")).collect();
    let project = Project::new(&format!("scripts: {names:?},"), "");
    names.iter().fold(project, |project, name| project.with(name, script)).assert_says("check scene.ron", 0, &[]);
}

#[test]
fn canvases_past_600_mb_are_refused() {
    let project = Project::new("materials: { \"thing\": (base_color_texture: \"a.rhai\") },", "");
    for code in ["canvas(16384, 16384)", "let c = canvas(7000, 7000); c.blur(1); c"] {
        fs::write(project.0.path().join("a.rhai"), format!("fn draw() {{\n{code}\n}}")).unwrap();
        project.assert_says("check scene.ron", 0, &["a.rhai:2:", "600000000 bytes of pixels"]);
    }
}

#[test]
fn meshes_and_images_past_2_gb_are_refused() {
    let project = Project::new("", "mesh: (path: \"big.glb\")").with_long("big.glb", "glTF", (2 << 30) + 1);
    project.assert_refused(&["big.glb", "2 GB"]);
    let gltf = r#"{"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"count": 24000003, "componentType": 5126, "type": "VEC3"}]}"#;
    project.with("big.glb", gltf).assert_refused(&["big.glb", "8000000 triangles"]);

    let project = Project::new("materials: { \"thing\": (base_color_texture: \"big.png\") },", "");
    let project = project.with_long("big.png", "", (2 << 30) + 1);
    project.assert_says("check scene.ron", 0, &["big.png", "placeholder", "2 GB"]);
    let project = project.with("big.png", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 10923 +X 16384\n");
    project.assert_says("check scene.ron", 0, &["big.png", "placeholder", "2 GB"]);
    let header = [&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..], &16_385_u32.to_be_bytes(), &1_u32.to_be_bytes()].concat();
    project.with("big.png", header).assert_says("check scene.ron", 0, &["big.png", "placeholder", "16384"]);
}

#[test]
fn replays_past_2_gb_are_refused() {
    let project = Project::new("", "").with_long("run.halyard", REPLAY_HEADER, (2 << 30) + 1);
    project.assert_says("replay run.halyard", 2, &["run.halyard", "2 GB"]);
    let project = project.with("run.halyard", [REPLAY_HEADER, &packed(b"{}", 2 << 30), &packed(b"{}", 1)].concat());
    project.assert_says("replay run.halyard", 2, &["run.halyard", "2 GB"]);
}

#[test]
fn small_replays_that_would_fill_the_memory_are_refused() {
    let chunk = |json: String| packed(json.as_bytes(), json.len() as u32);
    let inputs = |input: &str, count| chunk(format!(r#"{{"last_inputs":[{}"Release"]}}"#, input.repeat(count)));
    let entities = r#"{"Edits":[{"Replace":{"name":""}}]},"#;
    for (chunk, limit) in [(inputs(r#""Release","#, 27 << 20), "256 MB"), (inputs(entities, 1 << 20), "768 MB")] {
        let project = Project::new("", "").with("run.halyard", [REPLAY_HEADER, &chunk].concat());
        project.assert_says("replay run.halyard --describe", 2, &["run.halyard", limit]);
    }
}
