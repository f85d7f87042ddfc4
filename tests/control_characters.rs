//! A stranger's text reaches neither the terminal nor a JSON file as control characters.

use crate::commands::{Folder, SCENE};
use std::fs;

/// Escape, delete, and the one-character form of `ESC [`.
const NAME: &str = "a\u{1b}\u{7f}\u{9b}z";
const WRITTEN: &str = r"a\u001b\u007f\u009bz";

#[track_caller]
fn assert_plain(text: &str) {
    assert!(!text.contains(|character: char| character.is_control() && character != '\n'), "{text:?}");
}

#[test]
fn reports_messages_and_exports_escape_control_characters() {
    let script = format!(
        r#"fn tick(world) {{ let name = "{WRITTEN}"; print(name); plot(name, 1); if world.tick == 1 {{ world[name].cut(); }} }}"#
    );
    let folder = Folder::with_script(&script);
    folder.write("scene.ron", SCENE.replace("curtain", NAME));
    for line in ["run scene.ron --ticks 4 --record run.halyard", "replay run.halyard", "replay run.halyard --describe"]
    {
        let (text, json) = (folder.expect(0, line), folder.expect(0, &format!("{line} --json")));
        [&text.out, &text.errors, &json.out, &json.errors].into_iter().for_each(|output| assert_plain(output));
        assert!(line.ends_with("--describe") || json.out.contains(WRITTEN), "{}", json.out);
        json.report();
    }

    folder.expect(0, "export scene.ron --ticks 4 --out out.glb");
    folder.expect(0, "export scene.ron --ticks 4 --out out.events.json");
    let glb = fs::read(folder.path("out.glb")).unwrap();
    let length = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let events = fs::read_to_string(folder.path("out.events.json")).unwrap();
    for json in [str::from_utf8(&glb[20..20 + length]).unwrap(), &events] {
        assert_plain(json);
        assert!(json.contains(WRITTEN), "{json}");
    }

    folder.write("wind.rhai", format!("throw \"{WRITTEN}\"; // {NAME}"));
    assert_plain(&folder.expect(2, "check scene.ron").errors);
}
