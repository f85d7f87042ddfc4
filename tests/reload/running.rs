//! What a save does to a simulation that is running, beside one that nobody touches.

use super::desk::{EditorContext, SCENE, counting};
use super::shaders::with_shader_folder;
use crate::harness::gpu;
use halyard_runtime::{Project, Simulation};
use halyard_shaders::built_in;
use std::time::Duration;

struct Twins {
    desk: EditorContext,
    edited: Simulation,
    untouched: Simulation,
}

impl Twins {
    fn new(mut desk: EditorContext) -> Self {
        desk.inputs.clear();
        let [edited, untouched] = [(); 2].map(|()| Simulation::new(gpu(), &desk.project.sources()).unwrap());
        Self { desk, edited, untouched }
    }

    /// Passes on what was reloaded, runs both on, and returns the edited one's last print.
    fn ticks(&mut self, count: usize) -> String {
        for input in self.desk.inputs.drain(..) {
            self.edited.apply(&input).unwrap();
        }
        let step = |_| {
            self.untouched.step().unwrap();
            self.edited.step().unwrap().prints.remove(0).text
        };
        (0..count).map(step).collect::<Vec<_>>().pop().unwrap()
    }

    fn differing(&self) -> Vec<&str> {
        let changed = self.untouched.digests().iter().filter(|digest| !self.edited.digests().contains(digest));
        changed.map(|(name, _)| &**name).collect()
    }
}

#[test]
fn the_form_of_the_files_does_not_change_the_hash() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace("    ", "\t").replace('\n', "\r\n"));
    let desk = EditorContext::standard();
    let mut twins = Twins::new(EditorContext::standard());
    desk.write("scene.ron", &windows(&SCENE.replace("rows: 6", "rows: 6.0").replace("Dynamic", "Dynamic(mass: 1)")));
    desk.write("wind.rhai", &windows(&counting(1)));
    twins.edited = Simulation::new(gpu(), &Project::open(desk.path("scene.ron")).unwrap().sources()).unwrap();
    twins.ticks(5);
    assert_eq!(twins.edited.hash(), twins.untouched.hash());
}

#[test]
fn script_state_survives_an_empty_file_and_a_bad_scene() {
    let mut twins = Twins::new(EditorContext::standard());
    assert_eq!(twins.ticks(4), "4");
    twins.desk.write("wind.rhai", "");
    twins.desk.write("scene.ron", "");
    twins.desk.look_after(Duration::from_millis(50));
    assert_eq!(twins.ticks(2), "6");
    twins.desk.write("scene.ron", &SCENE.replace("Dynamic", "Dynamic(mass: -1)"));
    twins.desk.until(|desk| desk.project.problems().iter().any(|problem| problem.cause.contains("mass")));
    assert_eq!(twins.ticks(2), "8");
    assert_eq!(twins.edited.hash(), twins.untouched.hash());
    twins.desk.write("wind.rhai", &counting(10));
    twins.desk.next_reload();
    assert_eq!(twins.ticks(2), "28");
}

#[test]
fn saving_one_entity_changes_no_other() {
    let flag = "(name: \"flag\", position: (30, 3, 0), cloth: (columns: 4, rows: 4)),\n(name: \"curtain\"";
    let saves: [(&str, &str, &[&str]); 6] = [
        ("(name: \"curtain\"", flag, &[]),
        ("(9, 5, 0)", "(9, 6, 0)", &["hook"]),
        ("(name: \"hook\", position: (9, 5, 0)),", "", &["hook"]),
        ("(-9, 50, 0)", "(-9, 60, 0)", &["ball"]),
        ("rows: 6", "rows: 6, density: 2", &["curtain"]),
        ("rows: 6", "rows: 5", &["curtain"]),
    ];
    for (old, new, changed) in saves {
        let mut twins = Twins::new(EditorContext::standard());
        twins.ticks(4);
        twins.desk.write("scene.ron", &SCENE.replace(old, new));
        twins.desk.next_reload();
        twins.ticks(4);
        assert_eq!(twins.differing(), changed, "{old} saved as {new}");
    }
}

#[test]
fn a_refused_shader_leaves_the_run_untouched_until_it_is_fixed() {
    let mut twins = Twins::new(with_shader_folder());
    let breakages = [
        ("sim/cloth/strain_limit.wgsl", "fn limit_strain(", "fn limit_strain(("),
        ("sim/cloth/strain_limit.wgsl", "fn limit_strain(", "fn relax("),
        ("sim/cloth/strain_limit.wgsl", "@workgroup_size(", "@workgroup_size(1, "),
        ("sim/wind.wgsl", "@binding(", "@binding(90 + "),
        ("sim/wind.wgsl", "struct Wind {", "struct Wind { first: f32,"),
    ];
    for (name, old, new) in breakages {
        let (path, original) = (format!("wgsl/{name}"), built_in(name).unwrap());
        assert!(original.contains(old), "{name} has no {old}");
        twins.desk.write(&path, &original.replacen(old, new, 1));
        let problem = twins.desk.next_problem();
        assert!(problem.location.is_some() && problem.file.as_ref().unwrap().ends_with(name), "{problem}");
        twins.ticks(2);
        assert_eq!(twins.edited.hash(), twins.untouched.hash());
        twins.desk.write(&path, original);
        twins.desk.until(|desk| desk.project.problems().is_empty());
    }
    let renamed = built_in("sim/wind.wgsl").unwrap().replace("fn wind_at(", "fn usual(");
    let doubled = format!("{renamed}\nfn wind_at(position: vec3f) -> vec3f {{ return 2.0 * usual(position); }}");
    twins.desk.write("wgsl/sim/wind.wgsl", &doubled);
    twins.desk.next_reload();
    twins.ticks(2);
    assert_eq!(twins.differing(), ["curtain"]);
}
