//! What a device's buffers hold, just past the edge. No body so large is built, so these are quick.

use crate::harness::sources;
use halyard_runtime::scene::assets::Asset;
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::replay::{FrameSource, Playback};
use halyard_runtime::simulation::session::Session;
use halyard_runtime::{Diagnostic, Gpu, Simulation};
use std::sync::LazyLock;

/// Of particles in a plain grid, and of triangles, on [`SMALL`].
const CAPACITY: u32 = 2_097_152;
const FLAG: &str = r#"(name: "flag", cloth: (columns: 2, rows: 2))"#;
/// It has two triangles.
const TILE: &str = r#"(name: "tile", collider: (shape: Mesh(path: "it.obj")))"#;

/// With the least buffers that Halyard accepts, whatever the adapter offers.
static SMALL: LazyLock<Gpu> = LazyLock::new(|| {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let wgpu::Limits { max_storage_buffer_binding_size, .. } = Default::default();
    let required_limits = wgpu::Limits { max_storage_buffer_binding_size, ..Gpu::required_limits(&adapter) };
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    Gpu::new(&adapter, &device, &queue).unwrap()
});

fn start(entities: &str, script: &str) -> Result<Simulation, Diagnostic> {
    let mut sources = sources(&format!("Scene(particle_budget: 100000000, entities: [{entities}])"), script);
    sources.assets.insert("it.obj".into(), Asset::new(crate::assets::square().as_bytes()));
    Simulation::new(&SMALL, &sources)
}

/// Why a script's `start` fails. None of it takes effect, and the run goes on.
fn refusal(entities: &str, body: &str) -> Diagnostic {
    let mut simulation = start(entities, &format!("fn start(world) {{ {body} }}")).unwrap();
    let count = simulation.entities().count();
    let problem = simulation.step().unwrap().problems.remove(0);
    assert_eq!((simulation.step().unwrap().problems, simulation.entities().count()), (vec![], count));
    problem
}

fn assert_blames(problem: Diagnostic, name: &str) {
    let cause = problem.cause;
    let is_told = cause.contains(&format!("\"{name}\" brings")) && cause.contains(&format!("buffers hold {CAPACITY}"));
    assert!(is_told, "{name}: {cause}");
}

/// Each kind of body, at the least size that does not fit.
fn too_large() -> [String; 4] {
    let side = |weight: u32| (CAPACITY / weight).isqrt() + 1;
    // The cubes along a side of 1 m are one fewer than its particles.
    let cubes = (1..).take_while(|side: &u32| 8 * side.pow(3) <= CAPACITY).last().unwrap();
    let fields = [
        format!("cloth: (columns: {0}, rows: {0})", side(1)),
        format!("cloth: (columns: {0}, rows: {0}, tear_strength: 100)", side(3)),
        format!("soft_body: (cell_size: {})", 1.0 / f64::from(cubes)),
        r#"cloth: (mesh: (path: "it.obj", subdivide: 10))"#.into(),
    ];
    fields.map(|fields| format!("(name: \"giant\", {fields})"))
}

#[test]
fn a_body_too_large_for_the_buffers_is_refused_by_name() {
    for giant in too_large() {
        assert_blames(start(&giant, "").unwrap_err(), "giant");
    }
}

#[test]
fn a_script_cannot_spawn_such_a_body() {
    for giant in too_large() {
        assert_blames(refusal("", &format!("world.spawn(`{giant}`);")), "giant");
    }
}

#[test]
fn what_a_script_adds_in_one_tick_is_summed_and_what_it_removes_makes_room() {
    let side = (CAPACITY * 2 / 5).isqrt();
    let spawn = |name| format!("world.spawn(`(name: \"{name}\", cloth: (columns: {side}, rows: {side}))`);");
    let [a, b, c, d] = ["a", "b", "c", "d"].map(spawn);
    for (body, blamed) in [
        (format!("{a} {b} {c}"), "c"),
        (format!("{a} {b} world.a.remove(); {c} {d}"), "d"),
        (format!("{a} {b} world.a.cloth.rows = 2; {c} world.a.cloth.rows = {side};"), "a"),
        (format!("{a} {b} world.b.cloth.tear_strength = 100;"), "b"),
    ] {
        assert_blames(refusal("", &body), blamed);
    }
}

#[test]
fn colliders_with_more_triangles_than_cloth_can_meet_are_refused() {
    // Each fills the buffer by itself.
    for fields in ["terrain: (resolution: 1025)", r#"collider: (shape: Mesh(path: "it.obj", subdivide: 10))"#] {
        let (others, vast) = (format!("{FLAG}, {TILE}"), format!("(name: \"vast\", {fields})"));
        assert_blames(start(&format!("{others}, {vast}"), "").unwrap_err(), "vast");
        let spawn = format!("world.spawn(`{vast}`);");
        assert_blames(refusal(&others, &spawn), "vast");
        assert_blames(refusal(TILE, &format!("{spawn} world.spawn(`{FLAG}`);")), "vast");
    }
}

/// Nothing so large as a real limit is built: the recording is made to say that its GPU had another.
#[test]
fn a_replay_keeps_to_the_room_that_its_sender_had() {
    let spawn = "fn start(world) { try { world.spawn(#{ cloth: #{ columns: 5, rows: 5 } }); } catch { } }";
    let mut session = Session::new(&SMALL, sources(&format!("(entities: [{FLAG}])"), spawn)).unwrap();
    session.step().unwrap();
    let mut recording = session.recording().clone();
    assert_eq!(recording.start.capacity, Some(CAPACITY.into()));
    recording.start.capacity = Some(10);
    let mut playback = Playback::new(&SMALL, recording).unwrap();
    playback.step().unwrap();
    assert_eq!([session.simulation(), playback.simulation()].map(|run| run.entities().count()), [2, 1]);
}

#[test]
fn a_replay_that_cuts_more_than_the_buffers_hold_is_refused_and_shows_its_track() {
    let side = (CAPACITY / 6).isqrt() + 1;
    let scene = format!(
        r#"(entities: [(name: "sail", cloth: (columns: {side}, rows: {side}, substeps: 1,
        self_collision: false, shear_stiffness: 0.001, bending_stiffness: 0))])"#
    );
    let mut session = Session::new(&SMALL, sources(&scene, "")).unwrap().without_snapshots();
    session.apply(&Input::Cut { entity: "sail".into() }).unwrap();
    assert!(session.step().unwrap().problems[0].cause.contains(&CAPACITY.to_string()));
    // On a larger GPU the cut is made, and the hash is another.
    let mut recording = session.recording().clone();
    recording.start.capacity = Some(16 * u64::from(CAPACITY));
    recording.timeline[0].after.hash ^= 1;
    let mut playback = Playback::new(&SMALL, recording).unwrap();
    playback.preferred = Some(FrameSource::Simulated);
    playback.step().unwrap();
    assert!(playback.capacity_error().unwrap().cause.contains(&format!("{CAPACITY} particles")));
    assert_eq!(playback.frame_source(), FrameSource::Recorded);
}
