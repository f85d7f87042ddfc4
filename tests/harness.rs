//! What the tests share: GPUs, a renderer, and a scene played from its text.

use glam::Vec3;
use halyard_runtime::physics::Reading;
use halyard_runtime::render::Renderer;
use halyard_runtime::scene;
use halyard_runtime::scene::Scene;
use halyard_runtime::simulation::Input;
use halyard_runtime::{Gpu, Simulation, Snapshot, Sources};
use parking_lot::{Mutex, MutexGuard};
use std::collections::BTreeMap;

/// A device that a thread has to itself until it ends.
struct Loan(&'static Gpu);

static SPARE_GPUS: Mutex<Vec<&'static Gpu>> = Mutex::new(Vec::new());

impl Drop for Loan {
    fn drop(&mut self) {
        SPARE_GPUS.lock().push(self.0);
    }
}

/// A software driver runs each device's work on one thread, so tests that shared one would wait in line.
/// With no adapter, every test that needs one fails.
pub fn gpu() -> &'static Gpu {
    thread_local! {
        static LOAN: Loan = {
            let spare = SPARE_GPUS.lock().pop();
            Loan(spare.unwrap_or_else(|| Box::leak(Gpu::headless().unwrap_or_else(|it| panic!("{it}")).into())))
        };
    }
    LOAN.with(|loan| loan.0)
}

/// Something that is made once for each device.
pub(crate) struct PerGpu<T: 'static>(Mutex<BTreeMap<usize, &'static T>>);

impl<T> PerGpu<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub fn get(&self, make: impl FnOnce() -> T) -> &'static T {
        self.0.lock().entry(std::ptr::from_ref(gpu()).addr()).or_insert_with(|| Box::leak(make().into()))
    }
}

/// With the built-in shaders.
pub fn renderer() -> MutexGuard<'static, Renderer> {
    static RENDERER: PerGpu<Mutex<Renderer>> = PerGpu::new();
    RENDERER.get(|| Renderer::new(gpu(), &Default::default()).unwrap().into()).lock()
}

pub fn parse(text: &str) -> Scene {
    scene::parse("scene.ron", text).unwrap_or_else(|problems| panic!("{}", problems[0]))
}

/// A scene, and the text of its one script unless that is empty.
pub fn sources(scene: &str, script: &str) -> Sources {
    let mut sources = Sources { scene: parse(scene), ..Sources::default() };
    if !script.is_empty() {
        sources.scripts.roots.push("script.rhai".into());
        sources.scripts.files.insert("script.rhai".into(), script.into());
    }
    sources
}

pub struct Run {
    pub simulation: Simulation,
    scene: Scene,
}

impl Run {
    pub fn new(scene: &str) -> Self {
        Self::scripted(scene, "")
    }

    pub fn scripted(scene: &str, script: &str) -> Self {
        Self::of(sources(scene, script))
    }

    pub fn of(sources: Sources) -> Self {
        let simulation = Simulation::new(gpu(), &sources).unwrap_or_else(|problem| panic!("{problem}"));
        Self { simulation, scene: sources.scene }
    }

    /// Runs on, and fails on any problem.
    pub fn ticks(&mut self, count: u32) -> &mut Self {
        for _ in 0..count {
            let outcome = self.simulation.step().unwrap();
            assert!(outcome.problems.is_empty(), "{}", outcome.problems[0]);
        }
        self
    }

    /// Runs on as `ticks` does, and returns the events and the lines printed.
    pub fn listen(&mut self, count: u32) -> (Vec<halyard_runtime::physics::Event>, Vec<String>) {
        let (mut events, mut prints) = (Vec::new(), Vec::new());
        for _ in 0..count {
            let outcome = self.simulation.step().unwrap();
            assert!(outcome.problems.is_empty(), "{}", outcome.problems[0]);
            events.extend(outcome.events);
            prints.extend(outcome.prints.into_iter().map(|print| print.text));
        }
        (events, prints)
    }

    pub fn apply(&mut self, input: Input) -> &mut Self {
        self.simulation.apply(&input).unwrap_or_else(|problem| panic!("{problem}"));
        self
    }

    /// As if the scene file were saved with this text.
    pub fn save(&mut self, text: &str) -> &mut Self {
        let old = std::mem::replace(&mut self.scene, parse(text));
        self.apply(Input::Edits(old.edits_to(&self.scene)))
    }

    pub fn snapshot(&self) -> (Snapshot, Scene) {
        (self.simulation.snapshot().unwrap(), self.scene.clone())
    }

    pub fn restore(&mut self, (snapshot, scene): &(Snapshot, Scene)) {
        self.simulation.restore(snapshot).unwrap();
        self.scene = scene.clone();
    }

    pub fn position(&self, entity: &str) -> Vec3 {
        self.simulation.world().entities[entity].world_from_local.translation
    }

    /// As they are drawn, in the world.
    pub fn triangles(&mut self, entity: &str) -> Vec<[Vec3; 3]> {
        let surfaces = self.simulation.frame().surfaces.unwrap();
        let (vertices, indices) = surfaces.read(gpu()).unwrap();
        let surface = surfaces.list.iter().find(|surface| *surface.entity == *entity).unwrap();
        let corner = |index: u32| surface.origin + vertices[surface.base_vertex as usize + index as usize].position;
        let own = &indices[surface.indices.start as usize..surface.indices.end as usize];
        own.as_chunks().0.iter().map(|corners: &[u32; 3]| corners.map(corner)).collect()
    }

    pub fn reading(&self, entity: &str, name: &str) -> Reading {
        self.simulation.world().entities[entity].reading(name).unwrap_or_else(|| panic!("{entity} has no {name}"))
    }

    pub fn number(&self, entity: &str, name: &str) -> f32 {
        match self.reading(entity, name) {
            Reading::Number(number) => number,
            Reading::Count(count) => count as f32,
            other => panic!("{name} is {other:?}"),
        }
    }

    pub fn vector(&self, entity: &str, name: &str) -> Vec3 {
        match self.reading(entity, name) {
            Reading::Vector(vector) => vector,
            other => panic!("{name} is {other:?}"),
        }
    }
}

/// `tolerance` is a share of `expected`.
#[track_caller]
pub fn assert_near(measured: f32, expected: f32, tolerance: f32) {
    assert!((measured - expected).abs() <= tolerance * expected.abs(), "measured {measured}, expected {expected}");
}
