//! Mistakes in scripts are found without running them, each with what to write, and sound scripts draw no remark.

use crate::harness::{Run, sources};
use halyard_runtime::script::reference;
use halyard_runtime::script::reference::{SCENE, SECTIONS};
use halyard_runtime::script::{READINGS, ScriptLints};
use halyard_runtime::{Diagnostic, Project};
use std::fs;
use std::process::Command;

fn review(script: &str) -> Vec<Diagnostic> {
    let mut sources = sources(SCENE, script);
    sources.scripts.files.insert("lib.rhai".into(), "fn gust(x) { x }".into());
    halyard_runtime::script::check(&sources.scripts).unwrap_or_else(|problem| panic!("{problem}"));
    ScriptLints::of(&sources.scripts).for_scene(&sources.scene)
}

#[track_caller]
fn assert_told(problems: &[Diagnostic], line: usize, remedy: &str) {
    let [problem] = problems else { panic!("expected one problem with {remedy}, not {problems:#?}") };
    assert!(problem.remedy.contains(remedy) && problem.location.as_ref().unwrap().line == line, "{problem}");
}

fn with_line(line: &str) -> String {
    format!("let peak = 3; const TOP = 4; import \"lib\" as lib;\nfn own(a) {{ a }} fn tick(world) {{\n{line}\n}}")
}

#[test]
fn a_line_that_would_fail_is_found_with_what_to_write() {
    for (line, remedy) in [
        ("smoothstpe(0, 1, 2);", "`smoothstep`"),
        ("smoothstep(0, 1);", "smoothstep(from, to, x)"),
        ("own(1, 2);", "own(a)"),
        ("gust(1);", "lib::gust"),
        ("lib::gsut(1);", "`gust`"),
        (r#"world["curtain"].relase_pins();"#, "`release_pins`"),
        (r#"world["curtain"].release_pins;"#, ".release_pins()"),
        (r#"print(world["curtian"].position);"#, "`curtain`"),
        (r#"world["rail"].postion.x = 1;"#, "`position`"),
        (r#"let rope = world["line"]; print(rope.tenson);"#, "`tension`"),
        (r#"world["curtain"].cloth.densty = 1;"#, "`density`"),
        (r#"print(world["line"].rope.from.ofset);"#, "`offset`"),
        ("print(world.tiem);", "`time`"),
        ("world.wind.strenght = 1;", "`strength`"),
        ("let speed = 1; print(sped);", "`speed`"),
        ("let scale = |x| x * factor;", "`let`"),
        ("print(peak);", "this.peak"),
        ("print(TOP);", "global::TOP"),
        ("print(global::peak);", "const peak"),
    ] {
        let problems = review(&with_line(line));
        assert_told(&problems, 3, remedy);
        assert!(problems[0].is_error(), "{line}");
    }
}

#[test]
fn running_says_the_same() {
    for (line, remedy) in [
        ("smoothstpe(0, 1, 2);", "`smoothstep`"),
        ("smoothstep(0, 1);", "smoothstep(from, to, x)"),
        (r#"print(world["curtian"].position);"#, "`curtain`"),
        ("print(world.tiem);", "`time`"),
        ("print(peak);", "this.peak"),
    ] {
        let script = format!("let peak = 3;\nfn tick(world) {{\n{line}\n}}");
        let problems = Run::scripted(r#"(entities: [(name: "curtain")])"#, &script).simulation.step().unwrap().problems;
        assert_told(&problems, 3, remedy);
    }
}

#[test]
fn code_that_would_silently_do_nothing_is_a_warning() {
    for (script, remedy) in [
        ("\nfn tikc(world) {}", "fn tick(world)"),
        ("fn start(world) {}\nfn update(world) {}", "fn tick(world)"),
        ("\nprint(1);", "fn tick(world)"),
        ("fn on_break(world, event) {\nprint(event.forse); }", "`force`"),
    ] {
        let problems = review(script);
        assert_told(&problems, 2, remedy);
        assert!(!problems[0].is_error(), "{script}");
    }
}

#[test]
fn sound_scripts_draw_no_remark() {
    let lines = [
        "let k = 2; print([1, 2].map(|x| x * k + global::TOP + lib::gust(x)));",
        "let map = #{ act: |x| x }; map.act(1); let f = own; f.call(1); this.own(1);",
        "for (x, index) in [1] { print(x + index); } try { throw 1; } catch (error) { print(error); }",
        r#"if "ghost" in world { world["ghost"].remove(); }"#,
        r#"for n in 0..2 { world.spawn(#{ name: `plank ${n}` }); } print(world["plank 1"].position);"#,
        r#"world.spawn(`(name: "weld")`); print(world["weld"].name + world.crate.name);"#,
        r#"let it = world["line"]; it = #{ own: 1 }; print(it.own); let world = #{ a: 1 }; print(world.a);"#,
        r#"let names = ["line"]; print(world[names[0]].tension); print(switch 1 { 1 => type_of(2), _ => 3 });"#,
    ];
    let examples = SECTIONS.iter().flat_map(|section| section.entries).map(reference::example_script);
    for script in lines.into_iter().map(with_line).chain(examples).chain(["// Turned off.".into()]) {
        assert_eq!(review(&script), [], "{script}");
    }
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes")).unwrap() {
        let path = file.unwrap().path();
        if fs::read_to_string(&path).is_ok_and(|text| text.contains("scripts:")) {
            assert_eq!(Project::open(&path).unwrap().script_lints(), []);
        }
    }
}

#[test]
fn every_reading_is_known() {
    let jelly = r#"entities: [(name: "jelly", position: (9, 9, 9), soft_body: (cell_size: 0.5)),"#;
    let mut run = Run::new(&SCENE.replacen("entities: [", jelly, 1));
    for (name, _) in run.ticks(1).simulation.world().entities.values().flat_map(|entity| &entity.readings) {
        assert!(READINGS.split_whitespace().any(|known| known == *name), "add `{name}` to READINGS");
    }
}

#[test]
fn check_fails_on_a_mistake_and_knows_the_parts_of_prefabs() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("stall.ron", r#"(entities: [(name: "post")])"#);
    write("scene.ron", r#"(scripts: ["a.rhai"], entities: [(name: "stall", prefab: (path: "stall.ron"))])"#);
    let check = |name: &str| {
        write("a.rhai", &format!("fn tick(world) {{\nprint(world[\"{name}\"]); }}"));
        let mut command = Command::new(env!("CARGO_BIN_EXE_halyard"));
        let output = command.args(["check", "scene.ron"]).current_dir(folder.path()).output().unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    assert_eq!(check("stall/post"), (true, String::new()));
    let (is_ok, told) = check("stall/psot");
    assert!(!is_ok && told.contains("a.rhai:2:") && told.contains("did you mean `stall/post`?"), "{told}");
}
