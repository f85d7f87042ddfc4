//! Undo, saving, opening and recovery, with the simulation running.

use super::Rig;
use glam::{Vec3, vec3};
use halyard_editor::window::Opened;
use halyard_editor::window::engine::{Change, Command, EngineHandle, Placement};
use halyard_runtime::simulation::replay::{Playback, Recording};
use halyard_runtime::{Gpu, Project};
use std::fs;
use std::path::Path;

const SCENE: &str = r#"Scene(entities: [
    (name: "hook", position: (0.1, 2, 0)),
    (name: "crate", position: (3, 9, 0), body: Dynamic, collider: (shape: Sphere(radius: 0.5))),
])"#;

fn drag(x: f32) -> Command {
    let to = Placement { entity: "hook".into(), position: vec3(x, 2.0, 0.0), rotation: Vec3::ZERO };
    Command::Change(Change::Drag(vec![to]))
}

fn position(rig: &Rig, name: &str) -> Vec3 {
    rig.state().frame.world.entities[name].world_from_local.translation
}

#[test]
fn a_drag_while_playing_is_undone_cancelled_and_saved_without_what_play_did() {
    let mut rig = Rig::new(SCENE);
    rig.send(Command::TogglePlaying);
    for last in [Command::CancelGesture, Command::Undo, Command::EndGesture] {
        (1..=200).for_each(|frame| rig.editor().engine.send(drag(frame as f32 / 100.0)));
        rig.until("the hook has followed", |rig| position(rig, "hook").x == 2.0);
        let is_kept = matches!(last, Command::EndGesture);
        rig.send(last);
        rig.until("the hook is in its place", |rig| position(rig, "hook").x == if is_kept { 2.0 } else { 0.1 });
        assert_eq!((rig.state().document.modified, rig.state().document.undo.is_some()), (is_kept, is_kept));
    }
    assert!(position(&rig, "crate").y < 9.0);
    rig.send(Command::Save);
    assert_eq!(fs::read_to_string(rig.path()).unwrap(), SCENE.replace("0.1", "2"));
}

#[test]
fn opening_replaces_the_work_only_if_it_succeeds() {
    let mut rig = Rig::new(SCENE);
    rig.send(drag(1.0));
    rig.send(Command::Open(rig.folder.path().join("missing.ron")));
    assert_eq!((rig.state().document.modified, rig.state().document.generation), (true, 0));
    rig.send(Command::New);
    let state = rig.state();
    assert_eq!(
        (state.document.modified, state.document.generation, &state.document.path, &state.document.undo),
        (false, 1, &None, &None)
    );
    rig.send(Command::SaveAs(rig.path()));
    assert_eq!(Project::open(rig.path()).unwrap().scene(), &state.document.scene);
    assert_eq!(rig.state().document.path, Some(rig.path()));
}

#[test]
fn a_conflict_is_asked_about() {
    let mut rig = Rig::new(SCENE);
    rig.send(drag(1.0));
    fs::write(rig.path(), SCENE.replace("0.1", "5")).unwrap();
    rig.until("the dialog shows both sides", |rig| rig.shows("(1, 2, 0)") && rig.shows("(5, 2, 0)"));
    rig.settle();
    rig.click("Take the file's");
    assert_eq!((position(&rig, "hook").x, rig.state().document.modified), (5.0, false));
}

fn copy_files(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    // Windows lets nobody read a file that is locked.
    fs::write(to.join("lock"), "").unwrap();
    for name in ["work.json", "run.halyard"] {
        fs::copy(from.join(name), to.join(name)).unwrap();
    }
}

fn recover_and_check(rig: &mut Rig, data: &Path) {
    rig.send(Command::StartRecovery(data.into()));
    rig.click("Save the recording");
    let replay = fs::read_dir(rig.folder.path().join("replays")).unwrap().next().unwrap().unwrap().path();
    let recording = Recording::load(&replay).unwrap();
    assert!(recording.ticks() >= 2);
    let mut playback = Playback::new(crate::harness::gpu(), recording).unwrap();
    while playback.step().unwrap().is_some() {}
    assert_eq!(playback.divergence(), None);
    rig.click("Restore the edits");
    assert_eq!(
        (position(rig, "hook").x, rig.state().document.modified, rig.state().recovery.offers.len()),
        (1.0, true, 0)
    );
}

#[test]
fn work_is_kept_unasked_offered_only_once_its_editor_is_gone_and_removed_by_quitting() {
    let (data, after_kill) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let mut first = Rig::new(SCENE);
    first.send(Command::StartRecovery(data.path().into()));
    let own = fs::read_dir(data.path()).unwrap().next().unwrap().unwrap().path();
    for (x, ticks) in [(0.5, 1), (1.0, 2)] {
        [drag(x), Command::EndGesture, Command::Step].into_iter().for_each(|command| first.send(command));
        first.until("the run is kept", |_| {
            Recording::load(&own.join("run.halyard")).is_ok_and(|run| run.ticks() == ticks)
        });
    }
    // What a kill leaves: the files as they are now, and no lock.
    copy_files(&own, &after_kill.path().join("dead"));

    let mut second = Rig::new(SCENE);
    second.send(Command::StartRecovery(data.path().into()));
    assert_eq!(second.state().recovery.offers, []);
    second.menu(&["File", "Quit"]);
    second.until("it quits", |rig| rig.editor().has_quit());
    drop(second);
    first.menu(&["File", "Quit"]);
    first.click("Don't Save");
    first.until("it quits", |rig| rig.editor().has_quit());
    let Rig { ui, folder } = first;
    drop(ui);
    assert_eq!(fs::read_dir(data.path()).unwrap().count(), 0);
    recover_and_check(&mut Rig::in_folder(folder), after_kill.path());
    assert!(!after_kill.path().join("dead").exists());
}

#[test]
fn a_lost_device_or_a_panic_leaves_the_work_for_the_next_editor() {
    for loses_device in [true, false] {
        let (data, folder, gpu) =
            (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap(), Gpu::headless().unwrap());
        fs::write(folder.path().join("scene.ron"), SCENE).unwrap();
        let opened = Opened::Project(Project::open(folder.path().join("scene.ron")).unwrap());
        let (mut engine, _) = EngineHandle::start(&gpu, opened, &egui::Context::default()).unwrap();
        for command in [Command::StartRecovery(data.path().into()), Command::Step, drag(1.0), Command::Step] {
            engine.send(command);
        }
        let window = std::thread::spawn(move || {
            while !engine.is_settled(&engine.latest().0) {
                std::thread::sleep(std::time::Duration::from_millis(5));
            }
            assert!(loses_device, "the window's thread panics");
            gpu.device.destroy();
            _ = gpu.device.poll(wgpu::PollType::wait_indefinitely());
            gpu.health().unwrap_err();
        });
        assert_eq!(window.join().is_ok(), loses_device);
        let crash = fs::read_dir(folder.path().join("replays")).unwrap().next().unwrap().unwrap().path();
        assert!(Recording::load(&crash).is_ok_and(|run| run.ticks() >= 2 && run.crash.is_some()));
        fs::remove_file(crash).unwrap();
        recover_and_check(&mut Rig::in_folder(folder), data.path());
    }
}

#[test]
fn a_save_is_awaited_until_a_state_shows_it_done() {
    let mut rig = Rig::new(r#"(entities: [(name: "hook")])"#);
    let before = rig.state();
    rig.key(egui::Modifiers::COMMAND, egui::Key::S);
    let (engine, after) = (&rig.ui.state().engine, rig.state());
    assert_eq!((engine.awaited(&before).map(|it| it.0), engine.awaited(&after)), (Some("Saving"), None));
}
