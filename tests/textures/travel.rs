//! Images follow a scene into prefabs, other folders and replays.

use super::{BLUE, GREEN, RED, Studio, gltf, pixel, png, wearing, world_of};
use crate::commands::Folder;
use crate::harness::Run;
use halyard_runtime::simulation::replay::Recording;
use halyard_runtime::texture::WorldImages;
use halyard_runtime::{Project, Sources};
use std::fs;

/// The corner of each image that the materials and meshes name.
fn seen(sources: Sources) -> Vec<[u8; 4]> {
    let world = Run::of(sources).simulation.world().clone();
    let of_meshes = world.entities.values().flat_map(|entity| entity.spec.images()).map(|(_, name)| name);
    let names = world.settings.images().map(|(_, name)| name).chain(of_meshes);
    names.map(|name| pixel(&world.image(name), 0, 0)).collect()
}

#[test]
fn images_from_elsewhere_follow_save_as_and_replays_which_hold_no_path_of_the_sender() {
    let folder = Folder::with_script("");
    ["private/maps", "project/deep"].iter().for_each(|name| fs::create_dir_all(folder.path(name)).unwrap());
    let private = folder.path("private").display().to_string().replace('\\', "/");
    folder.write("private/it.glb", gltf::unwrapped_model().glb());
    folder.write("private/maps/side file.png", png(BLUE));
    folder.write("private/maps/green.png", png(GREEN));
    folder.write("private/maps/red.png", png(RED));
    folder.write("private/part.ron", wearing("maps/green.png"));
    folder.write("project/shared.rhai", "fn size() { 4 } fn tick(world) { }");
    folder.write(
        "project/flag.rhai",
        format!(
            r#"import "shared" as both; fn draw() {{ let c = canvas(both::size(), 2); let hue = "red";
               c.image("{private}/maps/green.png", 0, 0); c.image("../private/maps/" + hue + ".png", 0, 0); c }}"#
        ),
    );
    folder.write(
        "project/scene.ron",
        format!(
            r#"(scripts: ["shared.rhai"], sky: (image: "{private}/maps/side file.png"),
                materials: {{ "box": (base_color_texture: "flag.rhai", emissive_texture: "../private/it.glb#1") }},
                entities: [
                    (name: "box", collider: (shape: Box(size: (1, 1, 1)))), (name: "model", mesh: (path: "../private/it.glb")),
                    (name: "placed", position: (5, 0, 0), prefab: (path: "../private/part.ron")),
                ])"#
        ),
    );
    let sorted = |sources| {
        let mut colors = seen(sources);
        colors.sort_unstable();
        colors
    };
    let expected = [[BLUE; 2].as_slice(), &[GREEN; 4], &[RED; 3]].concat();
    let mut project = Project::open(folder.path("project/scene.ron")).unwrap();
    project.save_as(&folder.path("project/deep/moved.ron"), &mut |_| Ok(())).unwrap();
    assert_eq!((project.problems(), sorted(project.sources())), (Vec::new(), expected.clone()));

    folder.expect(0, "run project/scene.ron --ticks 2 --record run.halyard");
    fs::remove_dir_all(folder.path("private")).unwrap();
    let recording = Recording::load(&folder.path("run.halyard")).unwrap();
    let assets = recording.start.sources.assets.values().map(|asset| String::from_utf8_lossy(asset.bytes()));
    let all = format!("{recording:?}{}", assets.collect::<String>());
    assert!(!all.contains("private"), "{all}");
    assert_eq!(sorted(recording.start.sources.clone()), expected);
    let copy = Project::open(recording.unpack(0, &folder.path("copy")).unwrap()).unwrap();
    assert_eq!((copy.problems(), sorted(copy.sources())), (Vec::new(), expected));
}

#[test]
fn missing_image_of_a_prefab_is_reported_where_the_prefab_is_placed() {
    let scene = "(entities: [(name: \"it\",\nprefab: (path: \"parts/ball.ron\"))])";
    Studio::new(scene, &[("parts/ball.ron", wearing("skin.png").as_bytes())]).warning("scene.ron", 2, "parts/skin.png");
}

#[test]
fn built_in_scene_takes_its_canvases_along_when_it_is_saved() {
    let files = [
        ("scenes/it.ron", &*wearing("../scripts/art/flag.rhai")),
        (
            "scripts/art/flag.rhai",
            r#"import "../ink" as ink; fn draw() { let c = canvas(2, 2); c.fill(ink::ink()); c }"#,
        ),
        ("scripts/ink.rhai", "fn ink() { rgb(0, 0, 1) }"),
    ];
    let mut project = Project::embedded("scenes/it.ron", &files, None).unwrap();
    assert_eq!(pixel(&world_of(&project).image("../scripts/art/flag.rhai"), 0, 0), BLUE);
    let folder = Folder::with_script("");
    project.save_as(&folder.path("mine.ron"), &mut |_| Ok(())).unwrap();
    let saved = Project::open(folder.path("mine.ron")).unwrap();
    assert_eq!((saved.problems(), seen(saved.sources())), (Vec::new(), vec![BLUE]));
}

#[test]
fn replay_of_a_script_that_switches_to_an_outside_image_shows_it_and_keeps_its_hashes() {
    let folder = Folder::with_script("");
    fs::create_dir(folder.path("project")).unwrap();
    folder.write("green.png", png(GREEN));
    let scene = wearing("../green.png").replace("materials: {", r#"scripts: ["it.rhai"], materials: { "spare": (),"#);
    folder.write("project/scene.ron", scene);
    folder
        .write("project/it.rhai", r#"fn tick(world) { world.materials["spare"].emissive_texture = "../green.png"; }"#);
    folder.expect(0, "run project/scene.ron --ticks 2 --record run.halyard");
    folder.expect(0, "replay run.halyard --verify");
    let mut run = Run::of(Recording::load(&folder.path("run.halyard")).unwrap().start.sources);
    let world = run.ticks(1).simulation.world();
    assert_eq!(pixel(&world.image(world.settings.materials["spare"].emissive_texture.as_ref().unwrap()), 0, 0), GREEN);
}
