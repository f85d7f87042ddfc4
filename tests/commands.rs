//! The `halyard` program as a user or a build script runs it.

use serde_json::{Value, json};
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use tempfile::TempDir;

pub const SCENE: &str = r#"Scene(
    wind: (strength: 3, gust_strength: 1, turbulence: 1),
    scripts: ["wind.rhai"],
    entities: [
        (name: "curtain", position: (0, 2, 0), cloth: (columns: 4, rows: 4, width: 1, height: 1, substeps: 2)),
        (name: "marker", position: (0.1, 0, 5), rotation: (0, 120, 0)),
    ],
)"#;

/// A temporary project, in which the program runs.
pub struct Folder(TempDir);

#[derive(Debug)]
pub struct Finished {
    pub out: String,
    pub errors: String,
}

impl Finished {
    pub fn report(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

impl Folder {
    pub fn with_script(script: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("scene.ron", SCENE);
        folder.write("wind.rhai", script);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_halyard"));
        command.args(line.split(' ')).current_dir(self.0.path()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    #[track_caller]
    pub fn expect(&self, status: i32, line: &str) -> Finished {
        finish(status, &mut self.command(line))
    }

    #[track_caller]
    pub fn expect_without_gpu(&self, status: i32, line: &str) -> Finished {
        finish(status, self.command(line).env("WGPU_ADAPTER_NAME", "no such adapter"))
    }
}

#[track_caller]
fn finish(status: i32, command: &mut Command) -> Finished {
    let output = command.output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "{command:?}\n{out}\n{errors}");
    Finished { out, errors }
}

#[test]
fn rope_too_short_to_get_round_a_collider_is_warned_of_with_the_length_that_it_needs() {
    let folder = Folder::with_script("");
    // Round a 2 m cube it is 2 + 2√2 = 4.83 m, and a little for its own thickness.
    folder.write(
        "yard.ron",
        r#"(entities: [(name: "cube", collider: (shape: Box(size: (2, 2, 2)))), (name: "peg", position: (2, 0, 0)),
            (name: "line", position: (-2, 0, 0), rope: (to: (entity: "peg"), length: 4.2))])"#,
    );
    for errors in
        [folder.expect_without_gpu(0, "check yard.ron").errors, folder.expect(0, "run yard.ron --ticks 1").errors]
    {
        assert!(errors.contains("\"line\" is 4.20 m long, but needs 4.84 m"), "{errors}");
    }
}

#[test]
fn starter_project_checks_runs_and_is_never_overwritten() {
    let folder = Folder::with_script("");
    folder.expect_without_gpu(0, "new a/starter");
    folder.expect_without_gpu(0, "check a/starter/scene.ron scene.ron");
    assert!(folder.expect(0, "run a/starter/scene.ron --ticks 2").out.contains("flag"));
    assert!(folder.expect(2, "new .").errors.contains("already exists"));
    assert_eq!(folder.read("scene.ron"), SCENE);
}

#[test]
fn definitions_declare_every_registered_name_and_replace_only_their_own_file() {
    let folder = Folder::with_script("");
    folder.expect_without_gpu(0, "new starter");
    let text = folder.read("starter/halyard.d.rhai");
    for name in halyard_runtime::script::reference::registered_names() {
        assert!(text.contains(&format!("fn {name}(")) || text.contains(&format!("fn get {name}(")), "{name}");
    }
    assert!(text.contains("fn set strength(wind: Wind") && !text.contains("fn set time("));
    folder.expect_without_gpu(0, "definitions starter");
    folder.write("halyard.d.rhai", "// Mine.");
    folder.expect_without_gpu(2, "definitions .");
    assert_eq!(folder.read("halyard.d.rhai"), "// Mine.");
}

#[test]
fn report_holds_short_numbers_readings_and_prints() {
    let folder = Folder::with_script(r#"fn tick(world) { if world.tick == 2 { print("say \"\x1b[2J\""); } }"#);
    let finished = folder.expect(0, "run scene.ron --ticks 3 --json");
    let report = finished.report();
    assert_eq!(report["ticks"], 3);
    assert_eq!(report["entities"]["marker"]["position"], json!([0.1, 0.0, 5.0]));
    assert!((report["entities"]["marker"]["rotation"][1].as_f64().unwrap() - 120.0).abs() < 1e-3);
    assert_eq!(report["entities"]["curtain"]["particles"], 16);
    assert_eq!(report["prints"], json!([{ "tick": 2, "text": "say \"\x1b[2J\"" }]));
    assert!(finished.errors.contains("[2J") && !finished.errors.contains('\x1b'));
}

#[test]
fn failed_run_exits_with_1_and_still_reports_and_records() {
    for fault in ["assert(world.tick != 1, `too soon`);", "let x = 1 / (world.tick - 1);"] {
        let folder = Folder::with_script(&format!("fn tick(world) {{\n{fault}\n}}"));
        let finished = folder.expect(1, "run scene.ron --ticks 3 --json --record run.halyard");
        assert_eq!(finished.errors.matches("wind.rhai:2:").count(), 1, "{finished:?}");
        assert_eq!((&finished.report()["ticks"], &finished.report()["problems"][0]["line"]), (&json!(3), &json!(2)));
        let out = folder.expect(1, "replay run.halyard --verify").out;
        let [.., verified, failed] = out.lines().collect::<Vec<_>>()[..] else { panic!("{out}") };
        assert!(verified.starts_with("verified: 3 ticks"), "{out}");
        assert!(failed.starts_with("failed: the recorded run itself went wrong at tick 1"), "{out}");
        assert!(failed.ends_with(finished.report()["problems"][0]["cause"].as_str().unwrap()), "{out}");
    }
}

#[test]
fn a_warning_is_told_once_and_fails_nothing() {
    let folder = Folder::with_script("");
    folder.write("scene.ron", SCENE.replace("\"marker\",", "\"marker\", body: Dynamic,"));
    for line in ["check scene.ron", "run scene.ron --ticks 2", "run scene.ron --ticks 2 --watch"] {
        assert_eq!(folder.expect(0, line).errors.matches("warning: scene.ron:6:").count(), 1, "{line}");
    }
}

#[test]
fn comments_end_at_a_carriage_return() {
    let folder = Folder::with_script("// Counts.\rfn tick(world) { // Each tick.\r print(7); }\r");
    folder.write("scene.ron", format!("// A curtain.\n{SCENE}").replace('\n', "\r"));
    assert_eq!(folder.expect(0, "run scene.ron --ticks 1 --json").report()["prints"][0]["text"], "7");
}

#[test]
fn bad_input_exits_with_2_before_a_gpu_is_sought() {
    let folder = Folder::with_script("");
    folder.write("typo.ron", SCENE.replace("width", "widht"));
    folder.write("broken.ron", SCENE.replace("wind.rhai", "broken.rhai"));
    folder.write("broken.rhai", "\nfn tick(world) { let = }");
    for (line, message) in [
        ("check scene.ron typo.ron", "typo.ron:5:"),
        ("run broken.ron --ticks 1", "broken.rhai:2:"),
        ("run absent.ron --ticks 1", "absent.ron"),
        ("absent.ron", "absent.ron"),
        ("run scene.ron --ticks many", "--ticks"),
        ("run scene.ron --ticks 1 --record scene.ron", "would overwrite"),
        ("run scene.ron --ticks 1 --record absent/run.halyard", "does not exist"),
        ("replay scene.ron", "not a Halyard replay"),
        ("render scene.ron --tick 0 --out frame.jpg", ".png"),
        ("render scene.ron --tick 0 --out frame.png --size 16385x1", "16384"),
    ] {
        let finished = folder.expect_without_gpu(2, line);
        assert!(finished.errors.contains(message), "{line}: {finished:?}");
    }
}

#[test]
fn missing_adapter_exits_with_3_and_says_what_to_install() {
    let finished = Folder::with_script("").expect_without_gpu(3, "run scene.ron --ticks 1");
    assert!(finished.errors.contains("mesa-vulkan-drivers"));
}

#[test]
fn closed_output_is_no_failure() {
    let folder = Folder::with_script("fn tick(world) { print(world.tick); }");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(!finish(0, folder.command("run scene.ron --ticks 3").stdout(writer)).errors.contains("panic"));
}

#[test]
fn scene_and_its_replay_render_the_same_picture() {
    let folder = Folder::with_script("");
    folder.expect(0, "run scene.ron --ticks 6 --record run.halyard");
    let pictures = ["scene.ron", "run.halyard"].map(|file| {
        folder.expect(0, &format!("render {file} --tick 4 --out frame.png --size 67x41"));
        image::open(folder.path("frame.png")).unwrap().into_rgba8()
    });
    assert_eq!(pictures[0].dimensions(), (67, 41));
    assert!(pictures[0] == pictures[1]);
    assert!(folder.expect(2, "render run.halyard --tick 7 --out frame.png").errors.contains("ends at tick 6"));
}

#[test]
fn render_looks_from_the_eye_to_the_target() {
    let folder = Folder::with_script("");
    let ball = r##"(materials: {"red": (base_color: "#ff0000")},
        entities: [(name: "red", position: (-3, 1, 2), collider: (shape: Sphere(radius: 0.5)))])"##;
    folder.write("ball.ron", ball);
    let render = "render ball.ron --tick 0 --out frame.png --size 41x41 --camera";
    for (camera, seen) in [("-8,2,0:-3,1,2", true), ("-3,9,2:-3,0,2", true), ("-8,2,0:-3,1,4", false)] {
        folder.expect(0, &format!("{render} {camera}"));
        let [red, green, ..] = image::open(folder.path("frame.png")).unwrap().into_rgba8()[(20, 20)].0;
        assert_eq!(red / 3 * 2 > green, seen, "{camera}");
    }
    for (camera, remedy) in [("1,2:0,0,0", "like 4,2,6"), ("nan,0,0:0,0,0", "like 4,2,6"), ("1,1,1:1,1,1", "2 cm")] {
        assert!(folder.expect_without_gpu(2, &format!("{render} {camera}")).errors.contains(remedy), "{camera}");
    }
}

#[test]
fn written_shaders_are_valid_overrides_and_edits_to_them_are_kept() {
    let folder = Folder::with_script("");
    folder.expect(0, "shaders wgsl");
    folder.expect_without_gpu(0, "check scene.ron --shaders wgsl");
    let (name, _) = halyard_shaders::BUILT_IN.iter().find(|(_, text)| text.contains("@compute")).unwrap();
    let edited = format!("wgsl/{name}");
    folder.write(&edited, "\nfn broken(");
    assert!(folder.expect(0, "shaders wgsl").out.contains("Kept"));
    assert_eq!(folder.read(&edited), "\nfn broken(");
    assert!(folder.expect_without_gpu(2, "--shaders wgsl check scene.ron").errors.contains(".wgsl:2:"));
}

#[test]
fn watched_run_outlives_bad_saves_and_takes_good_ones() {
    let counting = |word: &str| format!("fn tick(world) {{ print(\"{word}\"); }}");
    let folder = Folder::with_script(&counting("first"));
    let mut command = folder.command("run scene.ron --ticks 360 --watch --json --record run.halyard");
    let mut child = command.stdout(fs::File::create(folder.path("report.json")).unwrap()).spawn().unwrap();
    let mut errors = BufReader::new(child.stderr.take().unwrap());
    let mut wait_for = |text: &str| assert!((&mut errors).lines().any(|line| line.unwrap().contains(text)), "{text}");

    wait_for("first");
    folder.write("scene.ron", SCENE.replace("width", "widht"));
    wait_for("scene.ron:5:");
    folder.write("wind.rhai", "fn tick(world) {\n\n[][1] }");
    wait_for("wind.rhai:3:");
    folder.write("wind.rhai", counting("second"));
    wait_for("second");
    let mut rest = String::new();
    errors.read_to_string(&mut rest).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(0), "{rest}");

    let report: Value = serde_json::from_str(&folder.read("report.json")).unwrap();
    assert_eq!(report["prints"].as_array().unwrap().len(), 360);
    assert_eq!(folder.expect(0, "replay run.halyard --verify --json").report()["hash"], report["hash"]);
}
