//! The brush, and maps in the inspector.

use super::Rig;
use egui::{Key, Modifiers};
use glam::vec3;
use halyard_editor::window::engine::Command;
use halyard_runtime::Recording;
use halyard_runtime::scene::Mappable;

const SCENE: &str = r#"(entities: [
    (name: "flag", position: (0, 2, 0), cloth: (columns: 11, rows: 11, width: 1, height: 1, density: 0.2, bending_stiffness: 1e-5)),
])"#;

/// With the brush on the flag's density, whose range is 0.2 to 2.
fn painting() -> Rig {
    let mut rig = Rig::new(SCENE);
    rig.click("Brush");
    rig.click_at(rig.point(vec3(0.02, 1.52, 0.0)));
    rig.click("Painted field");
    let item = rig.place_of_density();
    rig.click_at(item);
    rig
}

impl Rig {
    /// The brush's list lies to the left of the inspector's row of the same name.
    fn place_of_density(&self) -> egui::Pos2 {
        use egui_kittest::kittest::Queryable;
        let places = self.ui.query_all_by_label("Density").map(|node| node.rect().center());
        places.min_by(|a, b| a.x.total_cmp(&b.x)).unwrap()
    }

    /// As simulated, by row and column.
    fn densities(&self) -> Vec<[f32; 11]> {
        let frame = &self.state().frame;
        let density = frame.world.entities["flag"].spec.cloth.as_ref().unwrap().density.clone().unwrap();
        frame.surfaces.as_ref().unwrap().list[0].topology.values_of(&density).as_chunks().0.into()
    }

    fn stroke(&mut self, [from, to]: [(f32, f32); 2]) {
        self.drag(self.point(vec3(from.0, from.1, 0.0)), self.point(vec3(to.0, to.1, 0.0)));
    }
}

#[test]
fn a_mirrored_stroke_is_one_undo_step_and_is_saved_and_replayed() {
    let mut rig = painting();
    rig.click("Mirror");
    rig.click("Mirror X");
    rig.stroke([(-0.3, 1.7), (-0.3, 1.3)]);
    let painted = rig.densities();
    assert_eq!([painted[5][2], painted[5][5], painted[5][8], painted[0][2]], [2.0, 0.2, 2.0, 0.2]);
    rig.send(Command::Undo);
    assert_eq!((rig.densities(), &rig.state().document.undo), (vec![[0.2; 11]; 11], &None));
    rig.send(Command::Redo);

    rig.press(rig.point(vec3(0.0, 1.5, 0.0)));
    rig.key(Modifiers::NONE, Key::Escape);
    rig.release(rig.point(vec3(0.0, 1.5, 0.0)));
    rig.send(Command::Step);
    rig.send(Command::Save);
    rig.send(Command::Step);
    assert_eq!(rig.densities(), painted);
    assert!(rig.folder.path().join("flag-density.paint").exists() && !rig.state().document.modified);

    let (sender, receiver) = std::sync::mpsc::channel();
    rig.send(Command::CopyRecording(sender));
    let path = rig.folder.path().join("run.halyard");
    receiver.recv().unwrap().save(&path).unwrap();
    let replay = Recording::load(&path).unwrap();
    assert!(replay.ticks() == 2 && replay.file_names().contains("flag-density.paint"));
    replay.verify(crate::harness::gpu()).unwrap();
}

#[test]
fn fill_gradient_and_smooth_shape_the_map() {
    let mut rig = painting();
    rig.click("Gradient");
    rig.stroke([(0.0, 1.8), (0.0, 1.2)]);
    let column: Vec<_> = rig.densities().iter().map(|row| row[1]).collect();
    assert!(column[1] == 0.2 && (column[5] - 1.1).abs() < 0.02 && column[9] == 2.0, "{column:?}");
    rig.click("Smooth");
    rig.stroke([(-0.2, 1.8), (0.2, 1.8)]);
    let row = rig.densities()[2];
    assert!(row[5] > 0.25 && (row[0] - column[2]).abs() < 1e-4, "{row:?}");
    rig.click("Fill");
    assert_eq!(rig.densities(), [[2.0; 11]; 11]);
}

#[test]
fn the_inspector_turns_a_number_into_a_map_and_back() {
    let mut rig = Rig::new(SCENE);
    rig.select(&["flag"]);
    rig.click("Make density a map");
    assert!(rig.entity("flag").maps().count() == 1 && rig.shows("High"));
    assert_eq!(rig.densities(), [[0.2; 11]; 11]);
    rig.click("Make density a number");
    assert_eq!(rig.entity("flag").cloth.as_ref().unwrap().density, Some(Mappable::Number(0.2)));
}

#[test]
fn vertex_colours_that_are_painted_over_still_do_not_tint() {
    let scene = r#"(entities: [(name: "flag", cloth: (mesh: (path: "flag.obj"), density: (map: VertexColor(Red), low: 0.1, high: 1)))])"#;
    let mesh = "v 0 0 0 1 0 0\nv 1 0 0 0 0 0\nv 0 1 0 0 0 0\nf 1 2 3\n";
    let mut rig = Rig::with_files(&[("scene.ron", scene), ("flag.obj", mesh)]);
    rig.select(&["flag"]);
    rig.key(Modifiers::SHIFT, Key::P);
    rig.click("Fill");
    rig.send(Command::Save);
    assert!(std::fs::read_to_string(rig.path()).unwrap().contains(r#"Painted("flag-density.paint")"#));
    assert!(rig.state().frame.surfaces.as_ref().unwrap().list[0].topology.attributes().colors.is_empty());
}
