//! Scripts against a world that stands still, so none of this needs a GPU.

mod determinism;
mod metering;

use glam::{Vec3, vec3};
use halyard_runtime::Diagnostic;
use halyard_runtime::physics::Command;
use halyard_runtime::physics::{Event, EventQueue, LiveEntity, Reading, World};
use halyard_runtime::scene;
use halyard_runtime::scene::sources::ScriptSources;
use halyard_runtime::script;
use halyard_runtime::script::{ScriptOutput, Scripts};
use std::sync::Arc;

const SCENE: &str = r#"Scene(entities: [
    (name: "hook", position: (1, 2, 3)),
    (name: "eye", parent: "hook", position: (0, 0, 1)),
    (name: "curtain", cloth: (columns: 2, rows: 2)),
])"#;

/// Files in `lib/` are only imported.
fn sources(files: &[(&str, &str)]) -> ScriptSources {
    let roots = files.iter().filter(|(name, _)| !name.starts_with("lib/")).map(|(name, _)| name.to_string()).collect();
    let files = files.iter().map(|(name, text)| (name.to_string(), text.to_string())).collect();
    ScriptSources { roots, files, ..Default::default() }
}

#[derive(Clone)]
struct Bench {
    scripts: Scripts,
    world: Arc<World>,
}

impl Bench {
    fn new(script: &str) -> Self {
        Self::of(&[("main.rhai", script)])
    }

    fn of(files: &[(&str, &str)]) -> Self {
        let mut world = World { particles: 4, ..World::default() };
        for spec in scene::parse("scene.ron", SCENE).unwrap().entities {
            let parent = spec.parent.as_deref().map(|parent| world.entities[parent].world_from_local);
            let world_from_local = parent.unwrap_or_default() * spec.parent_from_local();
            let readings = vec![("mass", Reading::Number(0.1)), ("pin_force", Reading::Vector(vec3(0.0, -3.0, 4.0)))];
            world.entities.insert(spec.name.as_str().into(), LiveEntity { spec, world_from_local, readings });
        }
        Self { scripts: Scripts::new(&sources(files)).unwrap(), world: Arc::new(world) }
    }

    fn reload(&mut self, script: &str) {
        self.scripts.reload(&sources(&[("main.rhai", script)])).unwrap();
    }

    fn run(&mut self, ticks: u64) -> ScriptOutput {
        let mut all = ScriptOutput::default();
        for _ in 0..ticks {
            let output = self.scripts.run(&self.world, &EventQueue::default());
            all.commands.extend(output.commands);
            all.prints.extend(output.prints);
            all.problems.extend(output.problems);
            Arc::make_mut(&mut self.world).tick += 1;
        }
        all
    }
}

fn once(body: &str) -> ScriptOutput {
    Bench::new(&format!("fn tick(world) {{\n{body}\n}}")).run(1)
}

#[track_caller]
fn printed(body: &str) -> Vec<String> {
    let output = once(body);
    assert_eq!(output.problems, []);
    output.prints
}

#[track_caller]
fn place(problems: &[Diagnostic]) -> (&str, usize) {
    let [problem] = problems else { panic!("expected one problem: {problems:#?}") };
    (problem.file.as_deref().unwrap(), problem.location.as_ref().unwrap_or_else(|| panic!("{problem}")).line)
}

fn counter(step: &str) -> String {
    format!(
        "fn state() {{ #{{ n: 0 }} }}\nfn start(world) {{ print(\"start\"); }}\nfn tick(world) {{ this.n += {step}; print(this.n); }}"
    )
}

#[test]
fn reload_keeps_state_adds_new_keys_and_does_not_start_again() {
    let mut bench = Bench::new(&counter("1"));
    let mut prints = bench.run(100).prints;
    bench.reload(&counter("this.step").replace("n: 0", "n: 0, step: 2"));
    prints.extend(bench.run(50).prints);
    assert_eq!(prints.last().unwrap(), "200");
    assert_eq!(prints.iter().filter(|line| *line == "start").count(), 1);
}

#[test]
fn a_start_that_is_first_written_in_mid_run_runs_once() {
    let with_start = |body: &str| format!("fn start(world) {{ {body} }} fn tick(world) {{ print(\"new\"); }}");
    let without = r#"fn tick(world) { print("old"); }"#;
    let mut bench = Bench::new(without);
    bench.run(2);
    bench.reload(&with_start(r#"world["no such thing"].reset();"#));
    let failed = bench.run(2);
    assert_eq!((failed.prints, failed.problems.len()), (vec!["old".to_owned(); 2], 1));
    bench.reload(&with_start(r#"print("start");"#));
    assert_eq!(bench.run(2).prints, ["start", "new", "new"]);
    bench.reload(without);
    bench.run(1);
    bench.reload(&with_start(r#"print("again");"#));
    assert_eq!(bench.run(1).prints, ["new"]);
}

#[test]
fn integers_serve_as_numbers() {
    let holding = [
        "vec3(0, 1.5, 2) == vec3(0.0, 1.5, 2.0)",
        "{ world.wind.strength = 8; world.wind.strength += 1; world.wind.strength == 9.0 }",
        "sin(1) == 0.8414709848078965 && sqrt(9) == 3.0 && atan(0, 1) == 0.0 && floor(2) == 2",
        "world[\"hook\"].position * 2 == vec3(2, 4, 6) && 2 * -vec3(1, 0, 0) / 4 == vec3(-0.5, 0, 0)",
        "smoothstep(0, 4, 1) == 0.15625 && lerp(2, 4, 0.5) == 3 && clamp(7, 0, 2.5) == 2.5 && max(0, 0.5) == 0.5",
        "2 ** 10 == 1024 && 2 ** -1 == 0.5 && 9 ** 0.5 == 3.0 && { let x = 2.0; x **= 3; x == 8.0 }",
        "{ let x = 1; x += 0.5; x == 1.5 }",
        "{ let v = vec3(1, 0, 0); v.y = 2; v += v; v *= 2; v.cross(vec3(0, 0, 1)) == vec3(8, -4, 0) }",
        "world.param(\"peak\", 12, 0, 30) == 12.0 && world.particles == 4 && world.particle_budget == 4_000_000",
        "world[\"curtain\"].mass == 0.1 && world[\"curtain\"].pin_force.length() == 5 && \"hook\" in world",
    ];
    for claim in holding {
        assert_eq!(printed(&format!("print({claim});")), ["true"], "{claim}");
    }
}

#[test]
fn what_is_not_finite_is_refused_at_its_line() {
    for line in [
        "world.wind.strength = 0.0 / 0.0;",
        "world.wind.turbulence = 1e39;",
        "world.wind.direction = vec3(0, 0, 0);",
        "let v = vec3(0, 1.0 / 0.0, 0);",
        "let v = vec3(1, 1, 1) / 0;",
        "world[\"hook\"].position.x = sqrt(-1);",
        "world[\"hook\"].rotation = vec3(1e300, 0, 0);",
        "world[\"hook\"].teleport(vec3(0, -1e39, 0));",
    ] {
        let output = once(&format!("world.wind.strength = 1;\n{line}"));
        assert_eq!(place(&output.problems), ("main.rhai", 3), "{line}");
        assert_eq!(output.commands, [], "{line}");
    }
}

#[test]
fn failing_version_is_told_once_changes_nothing_and_gives_way() {
    for (fault, line) in [
        ("loop {}", 5),
        ("for i in 0..3 {\nwhile true {\nfor j in 0..50 {}\n}\n}", 6),
        ("deeper(0);", 2),
        ("let text = \"x\";\nloop {\ntext += text;\n}", 7),
        ("let list = [1];\nloop { list = [list, list]; }", 6),
        ("let list = [];\nlist[3];", 6),
        ("throw \"no\";", 5),
        ("sleep(100);", 5),
        ("let n = 0; this.next = || n += 1;", 3),
    ] {
        let (good, other) = (counter("1"), "fn tick(world) { print(\"other\"); }");
        let mut bench = Bench::of(&[("main.rhai", &good), ("other.rhai", other)]);
        bench.run(2);
        let mut untouched = bench.clone();
        let bad = format!(
            "fn state() {{ #{{ n: 0, extra: 1 }} }}\nfn deeper(n) {{ 1 + deeper(n + 1) }}\n\
             fn tick(world) {{\nthis.n = 99; world.wind.strength = 5;\n{fault}\n}}"
        );
        bench.scripts.reload(&sources(&[("main.rhai", &bad), ("other.rhai", other)])).unwrap();
        let output = bench.run(3);
        assert_eq!(place(&output.problems), ("main.rhai", line), "{fault}");
        assert_eq!(output.commands, [], "{fault}");
        assert_eq!(output.prints, untouched.run(3).prints, "{fault}");
        assert_eq!(bench.scripts.digest(), untouched.scripts.digest(), "{fault}");
    }
}

#[test]
fn only_version_goes_on_after_an_error_and_waits_for_a_reload_after_a_limit() {
    let output = Bench::new(&counter("if world.tick in 1..3 { 1 / 0 } else { 1 }")).run(5);
    assert_eq!(place(&output.problems), ("main.rhai", 3));
    assert_eq!(output.prints, ["start", "1", "2", "3"]);

    let mut bench = Bench::new("fn again() { again() }\nfn start(world) { again() }\nfn tick(world) { print(0); }");
    let output = bench.run(3);
    assert_eq!((place(&output.problems), output.prints.len()), (("main.rhai", 1), 0));
    bench.reload(&counter("1"));
    assert_eq!(bench.run(1).prints, ["start", "1"]);
}

#[test]
fn deepest_script_that_the_limits_allow_fits_a_small_stack() {
    let nested = format!("{}deeper(n + 1){}", "[1 + ".repeat(40), "][0]".repeat(40));
    let script = format!("fn deeper(n) {{ {nested} }}\nfn tick(world) {{ deeper(0) }}");
    let too_deep = format!("let x = {}1{};", "(".repeat(9999), ")".repeat(9999));
    let work = move || (Bench::new(&script).run(1).problems, script::check(&sources(&[("main.rhai", &too_deep)])));
    let (problems, checked) = std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
    assert_eq!(place(&problems), ("main.rhai", 1));
    assert_eq!(place(&[checked.unwrap_err()]), ("main.rhai", 1));
}

#[test]
fn ordinary_nesting_loads_in_every_build() {
    let body = "for i in 0..2 { if i >= 0 { for j in [1] { switch i {
        0 => { let m = #{ a: #{ b: [i, j].map(|x| x * 2) } }; print(`${m.a.b[1]} at ${vec3(i, 0.5, `${j}`.len)}`); }
        _ => print(`other ${if i > 0 { `${i}` } else { 0 }}`),
    } } } }";
    assert_eq!(printed(body), ["2 at vec3(0, 0.5, 1)", "other 1"]);
}

#[test]
fn reads_see_earlier_writes_of_the_same_tick() {
    let first = r#"fn tick(world) { world["hook"].position.x += 4; world["hook"].rotation = vec3(0, 450, 0); }"#;
    let second = r#"fn tick(world) {
        print(world["hook"].position); print(world["hook"].rotation);
        print(world["eye"].position.distance(vec3(6, 2, 3)) < 1e-5);
        world["hook"].teleport(vec3(0, 9, 0)); world["curtain"].release_pins(); world["curtain"].reset();
    }"#;
    let output = Bench::of(&[("first.rhai", first), ("second.rhai", second)]).run(1);
    assert_eq!(output.prints, ["vec3(5, 2, 3)", "vec3(0, 450, 0)", "true"]);
    let [
        _,
        Command::Move { world_from_local: moved, .. },
        Command::Teleport { world_from_local: jumped, .. },
        rest @ ..,
    ] = &output.commands[..]
    else {
        panic!("{output:?}")
    };
    assert_eq!((moved.translation, jumped.translation), (vec3(5.0, 2.0, 3.0), vec3(0.0, 9.0, 0.0)));
    assert!((jumped.rotation * Vec3::Z).abs_diff_eq(Vec3::X, 1e-5));
    assert_eq!(rest, [Command::ReleasePins { entity: "curtain".into() }, Command::Reset { entity: "curtain".into() }]);
}

#[test]
fn adding_to_an_angle_keeps_turning_past_a_right_angle() {
    for axis in Vec3::AXES {
        let turn = |degrees, _| scene::smallest_degrees(scene::rotation_from_degrees(degrees + axis * 10.0));
        let degrees = (0..27).fold(Vec3::ZERO, turn);
        assert!(degrees.abs_diff_eq(axis * -90.0, 0.05), "{degrees}");
    }
}

#[test]
fn failed_assertion_is_told_once_for_each_place_and_the_script_goes_on() {
    let output =
        Bench::new("fn tick(world) {\nassert(world.tick < 1, `late`);\nassert(world.tick < 2);\nprint(1); }").run(5);
    assert_eq!((place(&output.problems[..1]).1, place(&output.problems[1..]).1), (2, 3));
    assert_eq!(output.problems[0].cause, "assertion failed at tick 1: late");
    assert_eq!(output.prints.len(), 5);
}

#[test]
fn events_reach_their_hooks_before_tick() {
    let mut bench = Bench::new(
        "fn tick(world) { print(`tick`); }
         fn on_break(world, event) { print(`${event.entity} parted at ${event.force} N`); }
         fn on_yield(world, event) { print(event.position.y); }",
    );
    let event =
        |kind| format!(r#"{{"tick": 0, "kind": "{kind}", "entity": "line", "force": 99.1, "position": [0, 4, 0]}}"#);
    let events = ["yield", "break"].map(|kind| serde_json::from_str::<Event>(&event(kind)).unwrap());
    let news = EventQueue { events: events.into(), ..EventQueue::default() };
    assert_eq!(bench.scripts.run(&bench.world, &news).prints, ["4.0", "line parted at 99.1 N", "tick"]);
}

#[test]
fn only_the_break_of_a_joint_has_a_torque() {
    let mut bench = Bench::new("fn on_break(world, event) { print(event.torque ?? `none`); }");
    let events = ["", r#""torque": 400.5,"#].map(|torque| {
        let text =
            format!(r#"{{"tick": 0, "kind": "break", "entity": "a", "force": 1, {torque} "position": [0, 0, 0]}}"#);
        serde_json::from_str::<Event>(&text).unwrap()
    });
    assert_eq!(events.each_ref().map(|event| serde_json::to_string(event).unwrap().contains("torque")), [false, true]);
    let news = EventQueue { events: events.into(), ..EventQueue::default() };
    assert_eq!(bench.scripts.run(&bench.world, &news).prints, ["none", "400.5"]);
}

#[test]
fn imports_are_relative_to_their_file_and_faults_are_placed_in_it() {
    let main = "import \"lib/gusts\" as gusts;\nconst BASE = 1;\nprint(`loaded`);\n\
                fn tick(world) { print(global::BASE + gusts::peak(world.tick)); }";
    let gusts =
        "import \"../lib/./units.rhai\" as units;\nfn peak(tick) {\nassert(tick < 1);\nunits::KNOT / (2 - tick)\n}";
    assert_eq!(script::imports("lib/gusts.rhai", gusts), ["lib/units.rhai"]);
    let mut files = [("main.rhai", main), ("lib/gusts.rhai", gusts), ("lib/units.rhai", "export const KNOT = 6;")];
    let output = Bench::of(&files).run(3);
    assert_eq!(output.prints, ["loaded", "4", "7"]);
    assert_eq!(place(&output.problems[..1]), ("lib/gusts.rhai", 3));
    assert_eq!(place(&output.problems[1..]), ("lib/gusts.rhai", 4));

    for units in
        ["\nimport \"gusts\" as cycle;", "\nimport \"absent\" as a;", "\nlet x = ;", "\nloop {}", "\neval(`1`)"]
    {
        files[2].1 = units;
        assert_eq!(place(&[script::check(&sources(&files)).unwrap_err()]), ("lib/units.rhai", 2), "{units}");
    }
}

#[test]
fn mistaken_names_are_answered_with_what_to_write() {
    for (script, advice) in [
        ("fn tick(world) { world[\"hok\"].position }", "`hook`"),
        ("fn tick(world) { world[\"curtain\"].pin_forse.y }", "`pin_force`"),
        ("fn tick(world) { world[\"curtain\"].release_pin() }", "`release_pins`"),
        ("fn tick(world) { world.wind.strenght = 1 }", "`strength`"),
        ("fn tick(world) { smoothstp(0, 1, 2) }", "`smoothstep`"),
        ("let peak = 3; fn tick(world) { peak }", "global::peak"),
        ("fn tik(world) {}", "fn tick(world)"),
    ] {
        let problems = Bench::new(script).run(2).problems;
        assert_eq!(place(&problems), ("main.rhai", 1), "{script}");
        assert!(problems[0].remedy.contains(advice), "{}", problems[0]);
    }
    assert!(script::check(&sources(&[("main.rhai", "fn tick() {}")])).unwrap_err().remedy.contains("fn tick(world)"));
}

#[test]
fn missing_key_of_this_is_named_and_answered_with_state() {
    for line in [
        "this.m += 1;",
        "this.n = this.m * 2;",
        "world.wind.strength = this.m;",
        "print(this.n + sin(this.m));",
        "print(this.m.x);",
        "this.m.push(1);",
        "this.m[0] = 1;",
        "if this.m { }",
        "for item in this.m { }",
        "world[\"hook\"].position = this.m;",
    ] {
        let problems =
            Bench::new(&format!("fn state() {{ #{{ n: 0 }} }}\nfn tick(world) {{ {line} }}")).run(1).problems;
        assert_eq!(place(&problems), ("main.rhai", 2), "{line}");
        assert_eq!(problems[0].cause, "`this.m` has no value", "{line}");
        assert!(problems[0].remedy.contains("add it to `state()`"), "{line}");
    }
    assert_eq!(printed("this.m = (this.m ?? 4) + 1; print(this.m);"), ["5"]);
}

#[test]
fn run_time_error_stands_until_its_script_is_saved_again() {
    let standing = |bench: &Bench| bench.scripts.faults().cloned().collect::<Vec<_>>();
    let mut bench = Bench::new(&counter("{ assert(false); 1 }"));
    bench.run(2);
    assert_eq!(standing(&bench), []);
    bench.reload(&counter("1 / 0"));
    assert_eq!(bench.run(3).prints, ["3", "4", "5"]);
    bench.reload(&counter("1 / 0"));
    assert_eq!(place(&standing(&bench)), ("main.rhai", 3));
    bench.reload(&counter("2"));
    assert_eq!(standing(&bench), []);
}

#[test]
fn clone_is_independent_and_digest_follows_state_alone() {
    let script =
        "fn state() { #{ seen: [] } }\nfn tick(world) { this.seen.push(world[\"hook\"]); print(this.seen.len); }";
    let (mut bench, mut commented) = (Bench::new(script), Bench::new(&format!("// é\r\n{script}")));
    let mut snapshot = bench.clone();
    assert_eq!(bench.run(2).prints, commented.run(2).prints);
    assert_eq!(bench.scripts.digest(), commented.scripts.digest());
    assert_ne!(bench.scripts.digest(), snapshot.scripts.digest());
    assert_eq!(snapshot.run(2).prints, ["1", "2"]);
    assert_eq!(bench.scripts.digest(), snapshot.scripts.digest());
}
