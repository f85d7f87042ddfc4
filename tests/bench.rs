//! `halyard bench`, its gauge of stretch, and its baselines.

use crate::commands::Folder;
use crate::harness::{Run, assert_near, gpu};
use glam::Vec3;
use halyard_editor::bench::baselines::{self, BASELINES, Baseline, BaselineScene, SearchCriteria, VERLET};
use halyard_editor::bench::catalogue::BENCHMARKS;
use halyard_editor::bench::meter::{Edge, StretchMeter, StretchRule};
use halyard_editor::bench::results::{Comparison, Outcome, SolverSetting, Verdict};
use halyard_editor::bench::{Progress, RunLength};
use halyard_editor::window::engine::examples;
use halyard_runtime::Diagnostic;
use serde_json::{Value, json};

const CURTAIN: &str = r#"Scene(
    wind: (strength: 4, gust_strength: 2, turbulence: 1),
    entities: [(name: "curtain", position: (3, 2, 1), cloth: (columns: 6, rows: 8, width: 1, height: 1, self_collision: false))],
)"#;

struct Unwatched;

impl Progress for Unwatched {
    fn begin(&self, _: u64) {}
    fn print_note(&self, _: &str) {}
    fn advance(&self) -> Result<(), Diagnostic> {
        Ok(())
    }
}

fn stage(run: &mut Run) -> BaselineScene {
    BaselineScene::of(&run.simulation.frame(), false)
}

fn search(baseline: &Baseline, scene: &str, allowance_seconds: f64) -> Comparison {
    let terms =
        SearchCriteria { length: RunLength { warm_up: 4, ticks: 12 }, rule: StretchRule::EveryEdge, allowance_seconds };
    baselines::compare(gpu(), baseline, &stage(&mut Run::new(scene)), terms, &Unwatched).unwrap()
}

fn keys(object: &Value) -> String {
    object.as_object().unwrap().keys().map(String::as_str).collect::<Vec<_>>().join(" ")
}

#[test]
fn bench_of_a_scene_file_gives_the_promised_fields_and_agrees_with_a_run() {
    let folder = Folder::with_script("");
    folder.write("mine.ron", CURTAIN);
    let results = folder.expect(0, "bench mine.ron --ticks 8 --warm-up 7 --allowance 600 --json").report();
    let run = folder.expect(0, "run mine.ron --ticks 8 --json").report();
    let (scene, curtain) = (&results["benchmarks"][0], &run["entities"]["curtain"]);
    assert_eq!(keys(&results), "version build adapter ticks warm_up_ticks stretch_limit benchmarks");
    assert_eq!(
        keys(scene),
        "name particles links load_ms warm_up_ms tick_ms vertices_ms stretch stretch_rule holds substeps dispatches \
         passes memory hash baselines"
    );
    assert_eq!([&scene["particles"], &scene["links"], &scene["hash"]], [&json!(48), &json!(82), &run["hash"]]);
    assert_eq!([&scene["stretch_rule"], &scene["holds"]], [&json!("worst"), &json!(true)]);
    assert_eq!(scene["substeps"]["max"], curtain["substeps"]);
    let number = |value: &Value| value.as_f64().unwrap();
    assert!((number(&scene["stretch"]["worst"]) - number(&curtain["max_strain"])).abs() < 1e-5);
    let dispatches: f64 = scene["passes"].as_array().unwrap().iter().map(|pass| number(&pass["dispatches"])).sum();
    assert!(dispatches > 0.0 && dispatches == number(&scene["dispatches"]["mean"]));
    assert!(number(&scene["tick_ms"]["median"]) > number(&scene["vertices_ms"]["median"]));
    assert_eq!(keys(&scene["memory"]), "gpu_bytes gpu_bytes_per_particle process_bytes");
    for (baseline, name) in [(&scene["baselines"][0], "verlet"), (&scene["baselines"][1], "rapier")] {
        assert_eq!([&baseline["name"], &baseline["verdict"]], [name, "holds"]);
        assert_eq!(
            keys(baseline),
            "name verdict lacks best attempts search_seconds allowance_seconds ended_by_allowance"
        );
        assert_eq!(keys(&baseline["best"]), "substeps passes outcome ticks tick_ms stretch");
    }
}

#[test]
fn table_says_what_a_baseline_lacks_and_a_failed_scene_spares_the_rest() {
    let folder = Folder::with_script("fn tick(world) { world.wind.strength = 2; }");
    folder.write("failing.ron", r#"Scene(scripts: ["failing.rhai"])"#);
    folder.write("failing.rhai", r#"fn tick(world) { assert(false, "on purpose"); }"#);
    let finished = folder.expect(1, "bench failing.ron scene.ron --ticks 2");
    assert!(finished.errors.contains("on purpose") && !finished.out.contains("failing.ron"), "{finished:?}");
    assert!(finished.out.contains("holds for every link"), "{finished:?}");
    assert_eq!(finished.out.matches("this baseline has no scripts").count(), 2, "{finished:?}");
}

#[test]
fn bad_names_and_spans_are_refused_without_a_gpu() {
    let folder = Folder::with_script("");
    let errors = folder.expect_without_gpu(2, "bench flags curtian").errors;
    assert!(errors.contains("did you mean `curtain`") && errors.contains("tetrahedra"), "{errors}");
    assert!(folder.expect_without_gpu(2, "bench missing.ron").errors.contains("missing.ron"));
    assert!(folder.expect_without_gpu(2, "bench scene.ron --ticks 5 --warm-up 5").errors.contains("--warm-up"));
    folder.expect_without_gpu(2, "bench scene.ron --allowance 0");
    folder.expect_without_gpu(3, "bench curtain_1024");
    assert_eq!(folder.expect_without_gpu(0, "bench --list --json").report()[0]["name"], "curtain");
}

#[test]
fn benchmarks_are_built_in_and_are_not_examples() {
    for benchmark in BENCHMARKS.iter().filter(|benchmark| !benchmark.is_example) {
        assert_eq!(benchmark.opener()(None).unwrap().problems(), [], "{}", benchmark.name);
        assert!(!examples().any(|example| example.ends_with(benchmark.name)), "{}", benchmark.name);
    }
}

#[test]
fn gauge_finds_the_worst_link_and_passes_over_one_in_a_thousand() {
    let pairs = |strain: fn(u32) -> f32| -> Vec<_> {
        (0..2000).flat_map(|link| [Vec3::ZERO, Vec3::X * (1.0 + strain(link))]).collect()
    };
    let links: Vec<_> = Edge::from_pairs((0..2000).map(|link| [2 * link, 2 * link + 1]), &pairs(|_| 0.0), 0).collect();
    let mut gauge = StretchMeter::new(gpu());
    gauge.set_edges(&links);
    let stretch =
        gauge.read_positions(&pairs(|link| *[0.3, 0.2, 0.04, -0.5].get(link as usize).unwrap_or(&0.01))).unwrap();
    assert_near(stretch.worst, 0.3, 1e-5);
    assert_near(stretch.p99_9, 0.04, 1.0 / 256.0);
    assert!(
        StretchRule::for_largest_body(128 * 96 + 1).holds(stretch)
            && !StretchRule::for_largest_body(128 * 96).holds(stretch)
    );
    assert!(gauge.read_positions(&pairs(|link| if link == 7 { f32::NAN } else { 0.0 })).unwrap().worst > 1000.0);
}

#[test]
fn baselines_feel_the_wind_that_halyard_does() {
    // So small a scrap stays flat in any solver, and goes where the air takes it.
    let mut run = Run::new(
        r#"Scene(gravity: (0, -1, 0), wind: (strength: 3, gust_strength: 2, gust_frequency: 1.5, turbulence: 1),
           entities: [(name: "scrap", position: (3, 2, 1),
                       cloth: (columns: 2, rows: 2, width: 0.1, height: 0.1, density: 1, damping: 1, pinning: None,
                               self_collision: false))])"#,
    );
    let (stage, start) = (stage(&mut run), run.vector("scrap", "center"));
    let travel = run.ticks(20).vector("scrap", "center") - start;
    for baseline in BASELINES {
        let mut solver = (baseline.start)(gpu(), &stage, SolverSetting { substeps: 3, passes: 2 });
        (0..20).for_each(|_| _ = solver.tick().unwrap());
        let own = solver.positions().unwrap().iter().sum::<Vec3>() / 4.0 - start;
        assert!(own.distance(travel) < 0.05 * travel.length(), "{}: {own} against {travel}", baseline.name);
    }
}

#[test]
fn search_ends_at_a_setting_that_holds_where_one_substep_fewer_does_not() {
    let found = search(&Baseline { passes: &[1], ..VERLET }, CURTAIN, 600.0);
    assert_eq!((found.verdict, found.ended_by_allowance), (Verdict::Holds, false));
    assert!(found.best.unwrap().stretch.worst <= 0.05 && found.best.unwrap().ticks == 12);
    let substeps =
        |outcome| found.attempts.iter().filter(move |it| it.outcome == outcome).map(|it| it.setting.substeps);
    assert_eq!(substeps(Outcome::Breached).max().unwrap() + 1, substeps(Outcome::Held).min().unwrap());
}

#[test]
fn search_says_when_no_setting_holds_and_when_its_time_ran_out() {
    let leaden = CURTAIN.replace("rows: 8", "rows: 8, gravity: (0, -500, 0)");
    let found = search(&Baseline { passes: &[1, 2], max_substeps: 3, ..VERLET }, &leaden, 600.0);
    assert_eq!((found.verdict, found.ended_by_allowance), (Verdict::NoneHolds, false));
    assert!(found.attempts.iter().all(|attempt| attempt.outcome == Outcome::Breached && attempt.ticks <= 5));
    assert_eq!(found.attempts.last().unwrap().setting, SolverSetting { substeps: 3, passes: 2 });
    assert!(found.best.unwrap().stretch.worst > 0.05);

    let hurried = search(&VERLET, CURTAIN, 1e-9);
    assert_eq!((hurried.verdict, hurried.ended_by_allowance, hurried.attempts.len()), (Verdict::OutOfTime, true, 1));
}
