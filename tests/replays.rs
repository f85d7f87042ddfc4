//! Recordings give the same bits again, and say where they do not.

use crate::commands::Folder;
use crate::harness::gpu;
use glam::{Vec3, vec3};
use halyard_runtime::project::Project;
use halyard_runtime::scene::{Edit, Entity};
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::replay::{Playback, Recording};
use halyard_runtime::simulation::session::{Pacer, Session};
use std::fs;
use std::sync::Arc;
use std::time::Duration;

const SCRIPT: &str =
    "fn state() { #{ n: 0 } }\nfn tick(world) { this.n += 1; world.wind.strength = 4 + sin(this.n * 0.1); }";

fn session_in(folder: &Folder) -> Session {
    Session::new(gpu(), Project::open(folder.path("scene.ron")).unwrap().sources()).unwrap()
}

fn advance(session: &mut Session, ticks: u64) {
    (0..ticks).for_each(|_| assert_eq!(session.step().unwrap().problems, []));
}

fn drag(entity: &str, x: f32) -> Input {
    Input::Drag { entity: entity.into(), position: vec3(x, 2.0, 0.0), rotation: Vec3::ZERO }
}

fn played(recording: Recording) -> Playback {
    let mut playback = Playback::new(gpu(), recording).unwrap();
    while playback.step().unwrap().is_some() {}
    playback
}

#[test]
fn frame_rate_stalls_and_stepping_do_not_change_the_hash() {
    let folder = Folder::with_script(SCRIPT);
    let mut by_hand = session_in(&folder);
    advance(&mut by_hand, 600);
    let hash = by_hand.simulation().hash();
    assert_eq!(folder.expect(0, "run scene.ron --ticks 600 --json").report()["hash"], format!("{hash:016x}"));

    for (rate, stalled_frame) in [(30, None), (60, None), (144, None), (60, Some(100))] {
        let (mut session, mut pacer, mut on_screen) = (session_in(&folder), Pacer::default(), None);
        for frame in 0.. {
            let left = 600 - session.recording().ticks();
            if left == 0 {
                break;
            }
            let elapsed = Duration::from_secs(1) / if stalled_frame == Some(frame) { 2 } else { rate };
            advance(&mut session, left.min(pacer.due(elapsed).into()));
            on_screen = Some(session.simulation_mut().frame());
        }
        assert_eq!((on_screen.unwrap().world.tick, session.simulation().hash()), (600, hash), "{rate} a second");
    }
}

#[test]
fn pacer_keeps_real_time_and_slows_down_when_it_cannot() {
    let mut pacer = Pacer::default();
    assert_eq!((0..10_000).map(|_| pacer.due(Duration::from_millis(7))).sum::<u32>(), 70 * 60);
    assert_eq!(pacer.slowed_to(), None);
    assert_eq!(pacer.due(pacer.until_next()), 1);
    assert_eq!((0..10).map(|_| pacer.due(Duration::from_millis(400))).sum::<u32>(), 60);
    assert_eq!(pacer.slowed_to(), Some(0.25));
}

#[test]
fn changed_input_is_named_by_its_tick_and_entity() {
    let folder = Folder::with_script(SCRIPT);
    let mut session = session_in(&folder);
    advance(&mut session, 200);
    session.apply(&drag("curtain", 0.1)).unwrap();
    advance(&mut session, 5);
    let mut recording = session.recording().clone();
    recording.timeline[200].inputs = vec![drag("curtain", 0.1001)];
    recording.save(&folder.path("run.halyard")).unwrap();
    let finished = folder.expect(1, "replay run.halyard --verify");
    assert!(finished.errors.contains("first differs at tick 200, in \"curtain\"\n"), "{finished:?}");
}

#[test]
fn culprit_is_found_among_many_entities() {
    let mut session = session_in(&Folder::with_script(""));
    let insert =
        |index| Edit::Insert { index, entity: Arc::new(Entity { name: format!("peg {index}"), ..Entity::default() }) };
    session.apply(&Input::Edits((0..100).map(insert).collect())).unwrap();
    advance(&mut session, 8);
    let removal = Input::Edits(vec![Edit::Remove { entity: "peg 7".into() }]);
    for (input, name) in [(drag("peg 41", 1.0), "peg 41"), (drag("peg 42", 1.0), "peg 42"), (removal, "peg 7")] {
        let mut recording = session.recording().clone();
        recording.timeline[2].inputs.push(input);
        let cause = played(recording).divergence().unwrap().cause.clone();
        assert!(cause.contains(&format!("at tick 2, in \"{name}\"")), "{cause}");
    }
}

#[test]
fn damaged_file_plays_up_to_the_damage_and_says_so() {
    let folder = Folder::with_script(SCRIPT);
    folder.expect(0, "run scene.ron --ticks 130 --record run.halyard");
    let whole = fs::read(folder.path("run.halyard")).unwrap();
    let load = |bytes: &[u8]| {
        folder.write("bad.halyard", bytes);
        Recording::load(&folder.path("bad.halyard"))
    };
    for at in (12..whole.len()).step_by(7) {
        let mut flipped = whole.clone();
        flipped[at] ^= 0x10;
        for loaded in [load(&whole[..at]), load(&flipped)] {
            let problem = loaded.map_or_else(Some, |recording| recording.damage);
            assert!(problem.unwrap().cause.contains("damaged"), "byte {at}");
        }
    }
    folder.write("bad.halyard", &whole[..whole.len() - 250]);
    let finished = folder.expect(2, "replay bad.halyard --verify");
    assert!(
        finished.out.contains("verified: 120 ticks") && finished.errors.contains("after 120 ticks"),
        "{finished:?}"
    );

    let newer = [&whole[..8], &[3], &whole[9..]].concat();
    assert!(load(&newer).unwrap_err().remedy.contains("newer"));
}
