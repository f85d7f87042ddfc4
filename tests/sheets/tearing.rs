//! Cloth tears at its strength, in newtons for each metre of width.

use super::{is_red_at, rectangle, with_mesh};
use crate::harness::{Run, assert_near, gpu, sources};
use glam::{vec2, vec3};
use halyard_runtime::physics::EventKind;
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::replay::Playback;
use halyard_runtime::simulation::session::Session;

const COARSE: &str = "columns: 6, rows: 7, width: 0.5, height: 0.6";
const FINE: &str = "columns: 15, rows: 17, width: 0.5, height: 0.6";
const MESH: &str = "mesh: (path: \"it.obj\"), pinning: TopRow";
const LOWERING: &str = r#"fn tick(world) {
    let drop = 0.06 * smoothstep(0, 1.5, world.time) + 2 * smoothstep(1.5, 2, world.time);
    world["table"].position = vec3(0, -0.75 - drop, 0);
}"#;

/// Strips 0.5 m wide, each with its fields, strength and load in newtons. The loads stand on a table.
fn strips(strips: &[(&str, f32, f32)]) -> String {
    let strip = |(index, (fields, strength, load)): (usize, &(&str, f32, f32))| {
        format!(
            r#"(name: "strip {index}", position: ({index}, 0, 0), material: "red", cloth: ({fields}, density: 0.5,
                tear_strength: {strength}, colliders: [],
                pins: [(min: (-1, -0.61, -1), max: (1, -0.59, 1), to: "load {index}")])),
            (name: "load {index}", position: ({index}, -0.65, 0), body: Dynamic(mass: {}),
                collider: (shape: Box(size: (0.6, 0.1, 0.2)))),"#,
            load / 9.81
        )
    };
    let table =
        r#"(name: "table", position: (0, -0.75, 0), body: Kinematic, collider: (shape: Box(size: (30, 0.1, 1))))"#;
    let strips: String = strips.iter().enumerate().map(strip).collect();
    format!(r##"Scene(materials: {{"red": (base_color: "#c02020")}}, entities: [{strips} {table}])"##)
}

#[test]
fn a_strip_holds_three_quarters_of_its_strength_and_tears_at_five() {
    let kinds = [(COARSE, 400.0), (FINE, 400.0), (MESH, 400.0), (COARSE, 40.0), (COARSE, 3000.0)];
    let loads = kinds
        .iter()
        .flat_map(|&(fields, strength)| [0.75, 1.25].map(|share| (fields, strength, share * strength / 2.0)));
    let loads: Vec<_> = loads.collect();
    let mut run = Run::of(with_mesh(&strips(&loads), LOWERING, &rectangle(9, 11, vec2(0.5, 0.6))));
    // Until the loads land, which jerks what is left on them hard enough to tear it again.
    let (events, _) = run.listen(120);
    for (index, &(_, strength, load)) in loads.iter().enumerate() {
        let strip = format!("strip {index}");
        let tears: Vec<_> = events.iter().filter(|event| event.entity == strip).collect();
        let height = run.position(&format!("load {index}")).y;
        assert_near(run.number(&strip, "mass"), 0.15, 1e-5);
        if load < strength / 2.0 {
            assert!(tears.is_empty() && height > -0.7 && run.number(&strip, "pieces") == 1.0, "{strip}: {tears:?}");
        } else {
            assert!(
                height < -1.5 && run.number(&strip, "pieces") == 2.0,
                "{strip}: {:?}",
                run.reading(&strip, "pieces")
            );
            let [tear] = tears[..] else { panic!("{strip}: {tears:?}") };
            assert_eq!(tear.kind, EventKind::Tear);
            assert!(tear.force > 0.0 && tear.force < load, "{tear:?}");
            assert!((tear.position - vec3(index as f32, -0.3, 0.0)).abs().max_element() < 0.4, "{tear:?}");
        }
    }
    assert_eq!(
        is_red_at(&mut run, [vec3(2.0, -0.55, 0.0), vec3(3.0, -0.62, 0.0), vec3(3.0, -0.005, 0.0)]),
        [true, false, true]
    );
}

fn flag(density: f32) -> String {
    format!(
        "Scene(wind: (direction: (0, 0, 1), strength: 25, turbulence: 3), entities: [
            (name: \"flag\", cloth: (columns: 9, rows: 9, width: 1, height: 1, pinning: AllCorners,
             tear_strength: 60, density: {density})),
            (name: \"neighbour\", position: (3, 0, 0), cloth: (columns: 4, rows: 4, substeps: 6)),
        ])"
    )
}

#[test]
fn tears_outlast_an_edit_and_a_reset_heals_them() {
    let mut run = Run::new(&flag(0.3));
    let torn = run.ticks(20).number("flag", "particles");
    assert!(torn > 81.0 && run.number("flag", "pieces") > 1.0);
    assert_eq!(run.save(&flag(0.6)).number("flag", "particles"), torn);
    assert_near(run.number("flag", "mass"), 0.6, 1e-6);
    run.apply(Input::Reset { entity: "flag".into() });
    assert_eq!((run.number("flag", "particles"), run.number("flag", "pieces")), (81.0, 1.0));
    assert!(run.vector("flag", "center").distance(vec3(0.0, -0.5, 0.0)) < 1e-5);
}

#[test]
fn a_rewind_to_any_moment_of_a_tear_runs_on_alike() {
    let mut run = Run::new(&flag(0.3));
    let moments: Vec<_> = (0..8).map(|_| run.ticks(1).snapshot()).collect();
    let end = run.ticks(8).simulation.hash();
    assert!(run.number("flag", "particles") > 81.0);
    for (tick, moment) in (1..).zip(&moments) {
        run.restore(moment);
        assert_eq!(run.ticks(16 - tick).simulation.hash(), end, "from tick {tick}");
    }
}

#[test]
fn tears_and_cuts_are_replayed() {
    let mut session = Session::new(gpu(), sources(&flag(0.3), "")).unwrap();
    for tick in 0..15 {
        if tick == 1 {
            let blade = [vec3(3.0, -0.5, 5.0), vec3(-7.0, -0.5, -5.0), vec3(13.0, -0.5, -5.0)];
            session.apply(&Input::Slash { entity: "neighbour".into(), blade }).unwrap();
        }
        assert_eq!(session.step().unwrap().problems, []);
    }
    let mut uncut = session.recording().clone();
    uncut.timeline.iter_mut().for_each(|tick| tick.inputs.clear());
    for (recording, differs) in [(session.recording().clone(), false), (uncut, true)] {
        let mut playback = Playback::new(gpu(), recording).unwrap();
        while playback.step().unwrap().is_some() {}
        assert_eq!(playback.divergence().is_some(), differs);
    }
}
