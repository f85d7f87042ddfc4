//! Scenes that are built, changed, read and recorded from Rust, with no script.

use super::{GAME, SCENE, project};
use halyard_runtime::glam::{Vec3, vec3};
use halyard_runtime::scene::{Body, ClothSpec, Collider, Dynamic, Entity, Scene, Shape};
use halyard_runtime::{
    BodyHandle, ClothHandle, Control, EventKind, Handle, Project, Recording, RopeHandle, Session, Simulation,
};
use std::fs;

fn start() -> Simulation {
    project(SCENE).unwrap().start(&GAME.gpu).unwrap()
}

fn ticks(simulation: &mut Simulation, count: u32) -> &mut Simulation {
    (0..count).for_each(|_| assert_eq!(simulation.step().unwrap().problems, []));
    simulation
}

fn ball(name: &str) -> Entity {
    Entity {
        name: name.into(),
        position: vec3(-9.0, 0.0, 0.0),
        body: Body::Dynamic(Dynamic { mass: 2.0, ..Default::default() }),
        collider: Some(Collider { shape: Shape::Sphere { radius: 0.5 }, ..Default::default() }),
        ..Default::default()
    }
}

#[test]
fn scene_built_in_code_runs_as_its_file_does() {
    let cloth = ClothSpec { columns: 4, rows: 4, ..Default::default() };
    let entities = vec![Entity { name: "it".into(), cloth: Some(cloth), ..Default::default() }.into()];
    let mut built = Simulation::new(&GAME.gpu, &Scene { entities, ..Default::default() }.into()).unwrap();
    let file = project(r#"Scene(entities: [(name: "it", cloth: (columns: 4, rows: 4))])"#).unwrap();
    assert_eq!(ticks(&mut built, 5).hash(), ticks(&mut file.start(&GAME.gpu).unwrap(), 5).hash());

    let twins = Scene { entities: vec![ball("a").into(), ball("a").into()], ..Default::default() };
    assert!(Simulation::new(&GAME.gpu, &twins.into()).unwrap_err().cause.contains("\"a\""));
}

#[test]
fn handles_are_of_one_kind_and_give_its_readings() {
    let mut simulation = start();
    let (banner, line): (ClothHandle, RopeHandle) =
        (simulation.find("banner").unwrap(), simulation.find("line").unwrap());
    assert!(simulation.find::<ClothHandle>("line").unwrap_err().cause.contains("not a cloth"));
    assert!(simulation.find::<ClothHandle>("baner").unwrap_err().remedy.contains("banner"));
    assert_eq!(Vec::from_iter(simulation.all::<BodyHandle>().map(|body| body.name().to_owned())), ["crate"]);

    ticks(&mut simulation, 120);
    assert!((simulation.read(&banner).unwrap().pin_force.y + 0.5 * 9.81).abs() < 0.1);
    assert!((simulation.read(&line).unwrap().tension - 98.1).abs() < 4.0);
    simulation.cut(&line, 0.25).unwrap();
    assert_eq!(simulation.step().unwrap().events[0].kind, EventKind::Break);
    assert!(simulation.read(&line).unwrap().broken);

    simulation.remove("line").unwrap();
    assert!(simulation.read(&line).is_none() && simulation.cut(&line, 0.5).is_err());
}

#[test]
fn pinned_particle_goes_where_it_is_sent_and_is_read_back() {
    let mut simulation = start();
    let banner: ClothHandle = simulation.find("banner").unwrap();
    let (corner, goal) = (vec3(0.5, -1.0, 0.0), vec3(0.5, 1.2, 0.3));
    let particles = simulation.particles(&banner).unwrap();
    assert_eq!((particles.len(), particles[0].position), (16, vec3(-0.5, 2.0, 0.0)));

    simulation.move_pin(&banner, corner, goal).unwrap();
    assert!(ticks(&mut simulation, 10).particles(&banner).unwrap()[15].position.distance(goal) < 1e-4);
    simulation.unpin(&banner, corner).unwrap();
    assert!(ticks(&mut simulation, 15).particles(&banner).unwrap()[15].position.distance(goal) > 0.1);

    let hash = simulation.hash();
    assert!(
        simulation.pin(&banner, corner, "nobody").is_err() && simulation.move_pin(&banner, corner, Vec3::NAN).is_err()
    );
    assert_eq!(simulation.hash(), hash);
}

#[test]
fn spawned_body_has_a_mesh_takes_an_impulse_and_can_be_changed() {
    let mut simulation = start();
    simulation.spawn(ball("ball")).unwrap();
    assert!(simulation.spawn(ball("ball")).is_err());
    let volume = simulation.rigid_mesh("ball").unwrap().volume();
    assert!((volume / (std::f32::consts::PI / 6.0) - 1.0).abs() < 0.05, "{volume}");

    let body: BodyHandle = simulation.find("ball").unwrap();
    simulation.update_settings(|settings| settings.gravity = Vec3::ZERO).unwrap();
    simulation.apply_impulse(&body, Vec3::Z * 6.0, None).unwrap();
    assert!(ticks(&mut simulation, 60).pose("ball").unwrap().0.distance(vec3(-9.0, 0.0, 3.0)) < 0.01);

    simulation.update_entity("banner", |banner| banner.cloth.as_mut().unwrap().density = Some(2.0.into())).unwrap();
    assert!((simulation.read(&simulation.find::<ClothHandle>("banner").unwrap()).unwrap().mass - 2.0).abs() < 1e-4);
}

#[test]
fn submit_then_finish_gives_the_bits_of_step() {
    let (mut stepped, mut split) = (start(), start());
    assert!(split.finish().is_err());
    for tick in 0..9 {
        let before = split.pose("crate");
        split.submit().unwrap();
        assert_eq!((split.tick(), split.pose("crate")), (tick, before));
        assert!(split.submit().is_err() && split.set_param("cut", 1.0).is_err() && split.snapshot().is_err());
        match tick % 3 {
            0 => while !split.is_ready() {},
            1 => assert!(split.frame().surfaces.is_some()),
            _ => {}
        }
        assert_eq!(split.finish().unwrap().hash, stepped.step().unwrap().hash);
    }
}

#[test]
fn recording_of_calls_and_a_reload_verifies_from_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let (scene, replay) = (folder.path().join("scene.ron"), folder.path().join("run.halyard"));
    fs::write(&scene, SCENE.replace("\"game.rhai\"", "")).unwrap();
    let mut project = Project::open(&scene).unwrap();
    let mut session = project.record(&GAME.gpu).unwrap();
    let advance = |session: &mut Session| {
        session.step().unwrap();
        session.submit().unwrap();
        session.finish().unwrap();
    };
    let (banner, load): (ClothHandle, BodyHandle) =
        (session.simulation().find("banner").unwrap(), session.simulation().find("crate").unwrap());
    session.spawn(ball("ball")).unwrap();
    session.pin(&banner, vec3(0.5, -1.0, 0.0), "crate").unwrap();
    advance(&mut session);
    session.apply_impulse(&load, Vec3::X, Some(Vec3::ONE)).unwrap();
    session.cut(&banner, 0.5).unwrap();
    fs::write(&scene, SCENE.replace("\"game.rhai\"", "").replace("mass: 10", "mass: 20")).unwrap();
    assert_eq!(project.reload(&mut session).len(), 1);
    advance(&mut session);
    assert_eq!(session.simulation().read(&load).unwrap().mass, 20.0);

    session.recording().save(&replay).unwrap();
    let mut recording = Recording::load(&replay).unwrap();
    assert_eq!((recording.ticks(), recording.verify(&GAME.gpu)), (4, Ok(())));
    recording.timeline[2].inputs.remove(0);
    assert!(recording.verify(&GAME.gpu).unwrap_err().cause.contains("tick 2"));
}
