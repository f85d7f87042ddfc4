//! Menus, shortcuts, dialogs, the layout and the outliner.

use super::Rig;
use egui::{Key, Modifiers};

const SCENE: &str = r#"(entities: [
    (name: "mast", position: (1, 2, 3), rotation: (0, 90, 0)),
    (name: "flag", position: (4, 2, 3)),
    (name: "hook"),
])"#;

#[test]
fn a_key_steps_the_run() {
    let mut rig = Rig::new(SCENE);
    rig.key(Modifiers::NONE, Key::Period);
    assert_eq!(rig.state().frame.world.tick, 1);
}
