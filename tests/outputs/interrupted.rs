//! What `run --record` leaves when it does not reach its end.

use crate::commands::Folder;
use halyard_runtime::simulation::replay::Recording;
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

const SCENE: &str = r#"Scene(scripts: ["wind.rhai"], entities: [(name: "line", rope: (length: 1, segments: 4))])"#;

#[test]
fn a_hang_up_or_a_kill_leaves_a_replay_that_verifies_up_to_its_last_second() {
    // Nobody reads the long lines, so the run blocks on a full pipe and the signal finds it at a known tick.
    let folder = Folder::with_script(
        r#"fn tick(world) {
            if world.tick == 150 { print("under way"); }
            if world.tick > 150 { let line = ""; line.pad(900, "x"); print(line); }
        }"#,
    );
    folder.write("scene.ron", SCENE);
    for signal in [1, 9] {
        let mut child = folder.command("run scene.ron --ticks 1000000 --record run.halyard").spawn().unwrap();
        let line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        assert!(line.contains("under way"), "{line}");
        Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
        // Under `nohup` a hang-up is ignored, and the run would wait for ever.
        child.kill().unwrap();
        assert!([Some(signal), Some(9)].contains(&child.wait().unwrap().signal()));
        assert!(Recording::load(&folder.path("run.halyard")).unwrap().ticks() >= 150 - 60);
        assert!(folder.expect(0, "replay run.halyard --verify").out.contains("verified"));
        assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 3);
        fs::remove_file(folder.path("run.halyard")).unwrap();
    }
}

#[test]
fn a_run_that_is_refused_leaves_the_older_recording() {
    let folder = Folder::with_script("");
    folder.write("scene.ron", SCENE);
    folder.expect(0, "run scene.ron --ticks 2 --record run.halyard");
    let older = fs::read(folder.path("run.halyard")).unwrap();
    folder.expect_without_gpu(3, "run scene.ron --ticks 9 --record run.halyard");
    assert_eq!(fs::read(folder.path("run.halyard")).unwrap(), older);
    folder.expect(0, "run scene.ron --ticks 1 --record run.halyard");
    assert_eq!(Recording::load(&folder.path("run.halyard")).unwrap().ticks(), 1);
}
