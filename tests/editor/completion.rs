//! The Code panel's help with typing: completion, hover help, find and replace, and the room that it takes.

use super::Rig;
use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;
use halyard_editor::window::engine::Message;
use halyard_editor::window::layout::Tab;

const SCENE: &str = r#"(scripts: ["a.rhai"], entities: [(name: "hook"), (name: "main line", rope: (length: 1))])"#;

fn open(script: &str) -> Rig {
    let mut rig = Rig::with_files(&[("scene.ron", SCENE), ("a.rhai", script)]);
    rig.key(Modifiers::COMMAND, Key::E);
    rig.click("Code text");
    rig
}

fn text(rig: &Rig) -> String {
    rig.ui.get_by_label("Code text").value().unwrap()
}

#[test]
fn hooks_entities_fields_and_functions_are_completed() {
    let mut rig = open("// é\n");
    for (typed, key) in [("fn ti", Key::Tab), ("let it = world[\"li", Key::Enter), ("; it.rope.you", Key::Tab)] {
        rig.type_text(typed);
        rig.key(Modifiers::NONE, key);
    }
    rig.type_text(" = it.tens");
    rig.click("tension reading");
    rig.type_text(" * smoo");
    assert!(rig.shows("smoothstep(from, to, x)"));
    rig.key(Modifiers::NONE, Key::Escape);
    assert!(!rig.shows("smoothstep(from, to, x)"));
    rig.key(Modifiers::CTRL, Key::Space);
    rig.key(Modifiers::NONE, Key::Enter);
    rig.type_text("0.");
    rig.key(Modifiers::NONE, Key::Tab);
    let body = "let it = world[\"main line\"]; it.rope.young_modulus = it.tension * smoothstep(0.    ";
    assert_eq!(text(&rig), format!("// é\nfn tick(world) {{\n    {body}\n}}"));
}

#[test]
fn resting_on_a_name_shows_its_help() {
    let mut rig = open("fn tick(world) { world.blast(vec3(0, 0, 0), 1, 1); }");
    let corner = rig.ui.get_by_label("Code text").rect().left_top();
    rig.hover(corner + vec2(4.0 + 25.5 * 7.5, 11.0));
    rig.until("the help shows", |rig| rig.shows("world.blast(center, radius, strength)"));
    assert!(rig.shows("Throws things outward") && !rig.shows("scripts.md"));
}

#[test]
fn matches_are_replaced_one_by_one_or_all_in_one_undo_step() {
    let mut rig = open("// é Gust, gust, GUST, gust");
    rig.key(Modifiers::COMMAND, Key::F);
    rig.type_text("gust");
    rig.key(Modifiers::NONE, Key::Enter);
    assert!(rig.shows("2 of 4"));
    rig.click("Replace with");
    rig.type_text("gusty");
    rig.click("Replace");
    assert_eq!(text(&rig), "// é Gust, gusty, GUST, gust");
    rig.click("Aa");
    rig.click("Replace All");
    assert_eq!(text(&rig), "// é Gust, gustyy, GUST, gusty");
    rig.key(Modifiers::COMMAND, Key::Z);
    assert_eq!(text(&rig), "// é Gust, gusty, GUST, gust");
}

#[test]
fn code_opens_without_narrowing_the_viewport_and_closes_back_to_the_old_layout() {
    let mut rig = Rig::with_files(&[("scene.ron", SCENE), ("a.rhai", "// One.")]);
    let viewport = |rig: &mut Rig| rig.editor().viewport.projection.unwrap().rect;
    let before = viewport(&mut rig);
    rig.key(Modifiers::COMMAND, Key::E);
    assert!(viewport(&mut rig).width() >= before.width() - 1.0 && viewport(&mut rig).height() == before.height());
    assert!(rig.ui.get_by_label("Code text").rect().width() > 450.0);
    rig.editor().layout.close(Tab::Code);
    rig.settle();
    assert!(viewport(&mut rig) == before && rig.editor().layout.is_visible(Tab::Outliner));
}

#[test]
fn a_rename_lists_the_lines_that_still_give_the_old_name() {
    let script = "// \"hook\"\nfn tick(world) {\n    print(\"hooked\" + '\"');\n    \
        print(world[\"hook\"].name + \"hook\");\n    \
        print(`${world[\"hook\"].name}`);\n}";
    let mut rig = Rig::with_files(&[("scene.ron", SCENE), ("a.rhai", script)]);
    rig.select(&["hook"]);
    rig.key(Modifiers::NONE, Key::F2);
    rig.type_text("peg");
    rig.key(Modifiers::NONE, Key::Enter);
    let state = rig.state();
    let places = state.output.log.lines.iter().filter_map(|line| match &*line.message {
        Message::Problem(it) if it.cause.contains("still names \"hook\", which is now \"peg\"") => {
            Some((it.file.as_ref()?.ends_with("a.rhai"), it.location.as_ref()?.line))
        }
        _ => None,
    });
    assert_eq!(Vec::from_iter(places), [(true, 4), (true, 5)]);
}
