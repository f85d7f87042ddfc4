//! `halyard-runtime` as a game meets it: on the game's own device, through what the manual's Library page shows.

mod from_code;

use halyard_runtime::glam::{Quat, Vec3, vec3};
use halyard_runtime::{EventKind, Gpu, Project, Reading, Severity, Simulation, Surfaces, TICK_SECONDS, Vertex, wgpu};
use std::fs;
use std::sync::LazyLock;

const SCENE: &str = r#"Scene(
    scripts: ["game.rhai"],
    entities: [
        (name: "banner", position: (0, 2, 0), cloth: (columns: 4, rows: 4, width: 1, height: 1, density: 0.5)),
        (name: "hook", position: (5, 5, 0)),
        (name: "crate", position: (5, 3, 0), body: Dynamic(mass: 10), collider: (shape: Sphere(radius: 0.2))),
        (name: "line", rope: (from: (entity: "hook"), to: (entity: "crate"))),
    ],
)"#;
const SCRIPT: &str = r#"fn tick(world) {
    if world.param("cut", 0, 0, 1) == 1.0 && !world["line"].broken { world["line"].cut(); print("snip"); }
}"#;

struct Game {
    adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    gpu: Gpu,
}

impl Game {
    fn new() -> Self {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
        let required_limits = Gpu::required_limits(&adapter);
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        Self { gpu: Gpu::new(&adapter, &device, &queue).unwrap(), adapter, device, queue }
    }
}

static GAME: LazyLock<Game> = LazyLock::new(Game::new);

fn project(scene: &str) -> Result<Project, halyard_runtime::Diagnostics> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("scene.ron"), scene).unwrap();
    fs::write(folder.path().join("game.rhai"), SCRIPT).unwrap();
    Project::open(folder.path().join("scene.ron"))
}

fn start() -> Simulation {
    project(SCENE).unwrap().start(&GAME.gpu).unwrap()
}

fn download<T: bytemuck::Pod>(buffer: &wgpu::Buffer) -> Vec<T> {
    let (size, usage) = (buffer.size(), wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
    let Game { device, queue, .. } = &*GAME;
    let copy = device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, size);
    queue.submit([encoder.finish()]);
    let (sender, receiver) = std::sync::mpsc::channel();
    copy.map_async(wgpu::MapMode::Read, .., move |mapped| sender.send(mapped).unwrap());
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    receiver.recv().unwrap().unwrap();
    bytemuck::pod_collect_to_vec(&copy.get_mapped_range(..).unwrap())
}

/// The corners of the first surface's triangles, in the world.
fn corners(surfaces: &Surfaces) -> Vec<Vec3> {
    let (vertices, indices) = (download::<Vertex>(surfaces.vertex_buffer()), download::<u32>(surfaces.index_buffer()));
    let surface = &surfaces.list[0];
    let vertex = |at: u32| vertices[indices[at as usize] as usize + surface.base_vertex as usize];
    surface.indices.clone().map(|at| surface.origin + vertex(at).position).collect()
}

#[test]
fn a_device_with_low_limits_is_refused_by_name() {
    let (device, queue) = pollster::block_on(GAME.adapter.request_device(&Default::default())).unwrap();
    let problem = Gpu::new(&GAME.adapter, &device, &queue).err().unwrap();
    assert!(problem.cause.contains("max_storage_buffers_per_shader_stage is 8, and Halyard needs 16"), "{problem}");
    assert!(problem.remedy.contains("Gpu::required_limits"), "{problem}");
}

#[test]
fn a_bad_scene_is_refused_and_a_doubtful_one_warned_of() {
    let problem = project(&SCENE.replace("columns", "colums")).unwrap_err()[0].clone();
    assert_eq!((problem.severity, problem.location.unwrap().line), (Severity::Error, 4));
    let warnings = project("(entities: [\n(name: \"ghost\", body: Dynamic)])").unwrap().warnings();
    assert_eq!(warnings[0].location.as_ref().unwrap().line, 2);
}

#[test]
fn the_buffers_hold_the_cloth_where_it_was_moved_and_a_held_frame_stays() {
    let mut simulation = start();
    assert_eq!(simulation.entities().collect::<Vec<_>>(), ["banner", "crate", "hook", "line"]);
    assert_eq!(simulation.reading("banner", "particles"), Some(Reading::Count(16)));
    let before = simulation.frame().surfaces.unwrap();

    let (place, turn) = (vec3(0.0, 2.02, 0.01), Quat::from_rotation_y(0.05));
    simulation.move_entity("banner", place, turn).unwrap();
    simulation.step().unwrap();
    let (position, rotation) = simulation.pose("banner").unwrap();
    assert!(position.abs_diff_eq(place, 1e-6) && rotation.abs_diff_eq(turn, 1e-6), "{position} {rotation}");

    let has = |corners: &[Vec3], point: Vec3| corners.iter().any(|corner| corner.distance(point) < 1e-4);
    let (moved, held) = (corners(&simulation.frame().surfaces.unwrap()), corners(&before));
    assert_eq!(moved.len(), 3 * 3 * 2 * 3);
    assert!(has(&moved, place + turn * vec3(0.5, 0.0, 0.0)), "{moved:?}");
    assert!(has(&held, vec3(0.5, 2.0, 0.0)) && has(&held, vec3(-0.5, 1.0, 0.0)), "{held:?}");
}

#[test]
fn a_param_cuts_the_line_and_a_snapshot_plays_it_again() {
    let mut simulation = start();
    let whole = simulation.snapshot().unwrap();
    let play = |simulation: &mut Simulation| {
        simulation.set_param("cut", 7.0).unwrap();
        let first = simulation.step().unwrap();
        assert_eq!((first.events[0].kind, &*first.events[0].entity), (EventKind::Break, "line"));
        assert_eq!(first.prints[0].text, "snip");
        (1..12).map(|_| simulation.step().unwrap().hash).collect::<Vec<_>>()
    };
    let hashes = play(&mut simulation);
    assert_eq!((simulation.tick(), simulation.hash()), (12, hashes[10]));
    assert_eq!(simulation.frame().strands.len(), 2);
    let (time, fallen) = (12.0 * TICK_SECONDS, 3.0 - simulation.pose("crate").unwrap().0.y);
    assert!((fallen - 9.81 * time * time / 2.0).abs() < 0.01, "{fallen}");

    simulation.restore(&whole).unwrap();
    assert_eq!(simulation.reading("line", "broken"), Some(Reading::Flag(false)));
    assert_eq!(play(&mut simulation), hashes);
}

#[test]
fn a_refused_call_says_why_and_changes_nothing() {
    let mut simulation = start();
    let hash = simulation.hash();
    assert!(simulation.set_param("cutt", 1.0).unwrap_err().remedy.contains("\"cut\""));
    assert!(simulation.set_param("cut", f32::NAN).is_err());
    assert!(simulation.move_entity("nobody", Vec3::ZERO, Quat::IDENTITY).unwrap_err().cause.contains("nobody"));
    assert!(simulation.move_entity("hook", Vec3::NAN, Quat::IDENTITY).is_err());
    assert!(simulation.move_entity("hook", Vec3::ZERO, Quat::from_array([0.0; 4])).is_err());
    let elsewhere = Gpu::new(&GAME.adapter, &GAME.device, &GAME.queue).unwrap();
    let foreign = project("Scene()").unwrap().start(&elsewhere).unwrap().snapshot().unwrap();
    assert!(simulation.restore(&foreign).unwrap_err().cause.contains("another `Gpu`"));
    assert_eq!((simulation.pose("nobody"), simulation.reading("hook", "tension")), (None, None));
    assert_eq!((simulation.hash(), simulation.step().unwrap().hash), (hash, start().step().unwrap().hash));
}

#[test]
fn losing_the_device_is_an_error_and_no_panic() {
    let game = Game::new();
    let mut simulation = project(SCENE).unwrap().start(&game.gpu).unwrap();
    simulation.step().unwrap();
    game.device.destroy();
    for _ in 0..2 {
        assert!(simulation.step().unwrap_err().cause.contains("the GPU failed"));
        assert_eq!(simulation.frame().strands.len(), 1);
    }
    assert!(simulation.snapshot().is_err());
    assert!(project(SCENE).unwrap().start(&game.gpu).and_then(|mut other| other.step()).is_err());
}
