//! The tutorial's rope bridge, built with nothing but the pointer and the keys.

use super::Rig;
use egui::{Key, Modifiers, vec2};
use glam::{Vec3, vec3};
use serde_json::Value;
use std::process::Command;

/// Drags an arrow of the gizmo that stands at `pivot`, not quite as far as `shift`: snapping does the rest.
fn slide(rig: &mut Rig, pivot: Vec3, shift: Vec3) {
    rig.pull(rig.handle(pivot, shift.normalize().abs(), 80.0), shift * 0.98);
}

#[test]
fn a_bridge_built_through_the_interface_is_saved_and_hangs_when_it_is_run() {
    let mut rig = Rig::new(r#"Scene(entities: [(name: "ground", collider: (shape: Plane))])"#);
    rig.menu(&["Snap", "Add", "Post"]);
    let start = rig.entity("post").position;
    let first = start + Vec3::NEG_X * 1.5;
    slide(&mut rig, start, first - start);
    rig.key(Modifiers::COMMAND, Key::D);
    slide(&mut rig, first, Vec3::Z);

    let margin = vec2(60.0, 0.0);
    rig.drag(rig.point(first + vec3(0.0, 0.9, 1.0)) - margin, rig.point(first.with_y(0.3)) + margin);
    assert_eq!(rig.selected().len(), 2);
    rig.key(Modifiers::COMMAND, Key::D);
    slide(&mut rig, first + Vec3::Z * 0.5, Vec3::X * 3.0);

    rig.key(Modifiers::NONE, Key::T);
    let sides = [first, first + Vec3::Z];
    for side in sides {
        rig.click_at(rig.point(side));
        rig.click_at(rig.point(side + Vec3::X * 3.0));
    }
    rig.click("Lay planks");
    for rope in ["rope", "rope 2"] {
        let frame = rig.state().frame.clone();
        let strand = frame.strands.iter().find(|strand| &*strand.entity == rope).unwrap();
        rig.click_at(rig.point(strand.points[strand.points.len() / 2].0));
    }
    rig.key(Modifiers::COMMAND, Key::S);
    assert!(!rig.state().document.modified);

    let mut run = Command::new(env!("CARGO_BIN_EXE_halyard"));
    let output = run.arg("run").arg(rig.path()).args(["--ticks", "90", "--json"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["events"], Value::Array(Vec::new()));
    let entities = report["entities"].as_object().unwrap();
    let planks = entities.iter().filter(|(name, _)| name.starts_with("plank") && !name.contains("tie"));
    let heights: Vec<_> = planks.map(|(_, plank)| plank["position"][1].as_f64().unwrap()).collect();
    // Planks of 0.35 m with gaps of 0.07 m, on ropes tied 1 m up. With 2% of slack, 3 m of rope sags by 0.26 m.
    assert_eq!(heights.len(), 7);
    assert!(heights.iter().all(|height| (0.5..0.95).contains(height)), "{heights:?}");
}
