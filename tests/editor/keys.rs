//! Forwarding of keys from the window to scripts.

use super::Rig;
use egui::{Key, Modifiers};
use halyard_editor::window::engine::Command;

#[test]
fn scripts_get_spare_keys_in_play_and_none_that_are_shortcuts_or_typed() {
    let scene = r#"Scene(scripts: ["keys.rhai"], entities: [(name: "post")])"#;
    let script = "fn on_key(world, event) { world.spawn(#{ name: `${event.key} ${event.down}` }); }";
    let mut rig = Rig::with_files(&[("scene.ron", scene), ("keys.rhai", script)]);
    rig.key(Modifiers::NONE, Key::B);
    rig.send(Command::TogglePlaying);
    rig.key(Modifiers::NONE, Key::W);
    rig.select(&["post"]);
    [Key::F2, Key::U, Key::Enter, Key::I, Key::J].into_iter().for_each(|key| rig.key(Modifiers::NONE, key));
    rig.until("the key has come up", |rig| rig.state().frame.world.entities.contains_key("J false"));
    let names: Vec<_> = rig.state().frame.world.entities.keys().map(|name| name.to_string()).collect();
    assert_eq!(names, ["I false", "I true", "J false", "J true", "post"]);
}
