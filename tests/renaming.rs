//! A renamed entity goes on as it was, with all that is attached to it.

use crate::harness::Run;
use halyard_runtime::Reading;
use halyard_runtime::simulation::Input;

const NAMES: [&str; 10] = ["beam", "bob", "chain", "door", "hem", "hinge", "jelly", "line", "sheet", "towel"];

const SCENE: &str = r#"(wind: (strength: 4), tracks: [(entity: "beam", field: "position.x", keys: [(0, 0), (2, 1)])], entities: [
    (name: "beam", position: (0, 3, 0)),
    (name: "bob", position: (1, 3, 0), body: Dynamic(mass: 2), collider: (shape: Sphere(radius: 0.1))),
    (name: "chain", rope: (from: (entity: "beam"), to: (entity: "bob"), segments: 6)),
    (name: "door", position: (0, 3, 3), body: Dynamic, collider: (shape: Box(size: (1, 0.1, 0.1)))),
    (name: "hinge", joint: (from: (entity: "beam", offset: (-0.5, 0, 3)), to: (entity: "door"), kind: Hinge(axis: (0, 0, 1)))),
    (name: "line", rope: (from: (entity: "beam", offset: (-1, 0, -2)), to: (entity: "beam", offset: (1, 0, -2)), segments: 8)),
    (name: "sheet", position: (0, 3, -2), cloth: (width: 0.5, height: 0.5, columns: 5, rows: 5, pinning: None,
        pins: [(min: (-1, -0.01, -1), max: (1, 1, 1), to: "line")])),
    (name: "towel", position: (0, 2.49, -2), cloth: (width: 0.5, height: 0.3, columns: 5, rows: 4, pinning: None)),
    (name: "hem", seam: (between: ["sheet", "towel"])),
    (name: "jelly", position: (0, 3, 6), soft_body: (shape: Box(size: (0.2, 0.2, 0.2)), cell_size: 0.1,
        pins: [(min: (-1, 0.09, -1), max: (1, 1, 1), to: "beam")])),
])"#;

#[test]
fn renaming_restarts_nothing_and_loses_no_attachment() {
    let [mut plain, mut renamed] = [(); 2].map(|()| Run::new(SCENE));
    // The new names sort the other way round.
    let new_name = |old: &str| format!("{} {old}", 9 - NAMES.iter().position(|name| *name == old).unwrap());
    let text = NAMES
        .iter()
        .fold(SCENE.to_owned(), |text, old| text.replace(&format!("\"{old}\""), &format!("\"{}\"", new_name(old))));
    renamed.ticks(15).save(&text);
    plain.ticks(15);
    for (ticks, tolerance) in [(0, 1e-6), (6, 2e-3)] {
        plain.ticks(ticks);
        renamed.ticks(ticks);
        for name in NAMES {
            assert!(plain.position(name).abs_diff_eq(renamed.position(&new_name(name)), tolerance), "{name}");
            if let Some(Reading::Vector(center)) = plain.simulation.world().entities[name].reading("center") {
                let moved = renamed.vector(&new_name(name), "center");
                assert!(center.abs_diff_eq(moved, tolerance), "{name}: {center} and {moved}");
            }
        }
    }
}

#[test]
fn what_was_cut_stays_cut_under_its_new_name_and_its_old_one() {
    let mut run = Run::new(SCENE);
    run.ticks(1).apply(Input::Cut { entity: "chain".into() }).apply(Input::Cut { entity: "hinge".into() }).ticks(1);
    run.save(&SCENE.replace("\"chain\"", "\"a\"").replace("\"hinge\"", "\"z\"")).ticks(1);
    assert_eq!(["a", "z"].map(|name| run.reading(name, "broken")), [Reading::Flag(true); 2]);
    run.save(SCENE).ticks(1);
    assert_eq!(["chain", "hinge"].map(|name| run.reading(name, "broken")), [Reading::Flag(true); 2]);
}
