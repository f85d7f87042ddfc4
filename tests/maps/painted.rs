//! Painted maps: their files, and what survives a new export of the mesh.

use super::{densities, sheet, sources, view};
use crate::harness::Run;
use halyard_editor::undo::UndoableProject;
use halyard_runtime::scene::{Edit, Entity, Map, MapSource, Paint};
use halyard_runtime::simulation::Input;
use halyard_runtime::{Diagnostic, Project};
use std::fs;

const SCENE: &str = "(entities: [\n    // Kept.\n    (name: \"c\", cloth: (columns: 3, rows: 3)),\n])\n";

fn agree(_: &Input) -> Result<(), Diagnostic> {
    Ok(())
}

fn even(fraction: f32) -> Paint {
    Paint::blank(&glam::Vec3::AXES, vec![[0, 1, 2]]).with_fractions(&[fraction; 3])
}

fn paint(project: &mut UndoableProject, entity: &Entity, fraction: f32) {
    let mut entity = entity.clone();
    let source = entity.maps().next().map_or(MapSource::Painted("c.paint".into()), |(_, map)| map.map.clone());
    let mut map = Map::new(source, 0.1, 1.0);
    map.paint = Some(even(fraction));
    entity.cloth.as_mut().unwrap().density = Some(map.into());
    project.edit("Paint", vec![Edit::Replace(entity.into())], None, &mut agree).unwrap();
}

fn paint_first(project: &mut UndoableProject, fraction: f32) {
    paint(project, &project.scene().entities[0].clone(), fraction);
}

#[test]
fn paint_keeps_its_look_on_a_finer_mesh_in_another_order_and_at_another_scale() {
    let fraction = |x: f32, y: f32| (2.0 * x - 0.5).clamp(0.0, 1.0) * if y == 0.0 { 0.0 } else { 1.0 };
    let plain = "(entities: [(name: \"c\", cloth: (mesh: (path: \"c.obj\")))])";
    let coarse = view(&mut Run::of(sources(plain, &[("c.obj", sheet(8, false, |_| 0.0).as_bytes())])), "c");
    let fractions: Vec<_> = coarse.rest_positions().iter().map(|at| fraction(at.x, at.y)).collect();
    let file = coarse.blank_paint().with_fractions(&fractions).encode();

    let scene = "(entities: [(name: \"c\", cloth: (mesh: (path: \"c.obj\", scale: 2), density: (map: Painted(\"c.paint\"), low: 1, high: 2)))])";
    let mut fine = Run::of(sources(scene, &[("c.obj", sheet(21, true, |_| 0.0).as_bytes()), ("c.paint", &file)]));
    for (at, density) in densities(&mut fine).into_iter().map(|(at, density)| (at / 2.0, density)) {
        if at.y == 0.0 || at.x < 0.25 {
            assert_eq!(density, 1.0, "a painted 0 at {at}");
        } else if at.y < -0.125 {
            assert!((density - 1.0 - fraction(at.x, at.y)).abs() < 0.005, "{density} at {at}");
        }
    }
}

#[test]
fn paint_from_another_shape_is_warned_of() {
    let folder = tempfile::tempdir().unwrap();
    let scene = "(entities: [(name: \"c\", cloth: (density: (map: Painted(\"c.paint\"), low: 1, high: 2)))])";
    fs::write(folder.path().join("scene.ron"), scene).unwrap();
    let own = view(&mut Run::new(SCENE), "c").blank_paint();
    for (paint, warnings) in [(own, 0), (even(0.0), 1)] {
        fs::write(folder.path().join("c.paint"), paint.encode()).unwrap();
        assert_eq!(Project::open(folder.path().join("scene.ron")).unwrap().warnings().len(), warnings);
    }
}

#[test]
fn a_damaged_painted_map_is_refused_or_read_but_never_panics() {
    let bytes = even(0.5).encode();
    assert!((0..bytes.len()).all(|length| Paint::decode(&bytes[..length]).is_err()));
    for (index, value) in (0..bytes.len()).flat_map(|index| [(index, 0), (index, 0x7f), (index, 0xff)]) {
        let mut damaged = bytes.clone();
        damaged[index] = value;
        let fractions = Paint::decode(&damaged).map(|paint| paint.sample(&[glam::Vec3::ONE])).unwrap_or_default();
        assert!(fractions.iter().all(|fraction| (0.0..=1.0).contains(fraction)));
    }
}

#[test]
fn saving_writes_paint_to_its_own_file_only_and_undo_reaches_past_it() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| fs::read(folder.path().join(name)).unwrap();
    fs::write(folder.path().join("scene.ron"), SCENE).unwrap();
    fs::write(folder.path().join("c.paint"), "notes").unwrap();
    let mut project: UndoableProject = Project::open(folder.path().join("scene.ron")).unwrap().into();
    for fraction in [0.25, 0.5] {
        paint_first(&mut project, fraction);
        project.save(&mut agree).unwrap();
        assert_eq!((file("c-2.paint"), project.is_modified()), (even(fraction).encode(), false));
    }
    let text = String::from_utf8(file("scene.ron")).unwrap();
    assert!(text.contains("// Kept.") && text.contains("(map: Painted(\"c-2.paint\"), low: 0.1, high: 1)"), "{text}");
    assert_eq!((file("c.paint"), project.undo_label()), (b"notes".into(), Some("Paint")));

    project.undo(&mut agree).unwrap();
    project.save(&mut agree).unwrap();
    assert_eq!(file("c-2.paint"), even(0.25).encode());

    // A change on disk is reloaded, and is not written over by paint that began before it.
    fs::write(folder.path().join("c-2.paint"), even(0.1).encode()).unwrap();
    assert_eq!(project.poll(agree).len(), 1);
    paint_first(&mut project, 0.75);
    fs::write(folder.path().join("c-2.paint"), even(1.0).encode()).unwrap();
    project.save(&mut agree).unwrap();
    assert_eq!([file("c-2.paint"), file("c-3.paint")], [1.0, 0.75].map(|it| even(it).encode()));

    // Save As refers to the same file, but keeps new paint out of the old scene's.
    fs::create_dir(folder.path().join("copy")).unwrap();
    project.save_as(&folder.path().join("copy/a.ron"), &mut agree).unwrap();
    assert!(String::from_utf8(file("copy/a.ron")).unwrap().contains("Painted(\"../c-3.paint\")"));
    paint_first(&mut project, 0.0);
    project.save_as(&folder.path().join("copy/b.ron"), &mut agree).unwrap();
    assert!(String::from_utf8(file("copy/b.ron")).unwrap().contains("Painted(\"c.paint\")"));
    assert_eq!([file("c-3.paint"), file("copy/c.paint")], [0.75, 0.0].map(|it| even(it).encode()));
}

#[test]
fn paint_is_recovered_and_saved_from_a_scene_with_no_file_and_from_a_prefabs_part() {
    let folder = tempfile::tempdir().unwrap();
    let new = || Project::embedded("new.ron", &[("new.ron", SCENE)], None).unwrap();
    let mut lost: UndoableProject = new().into();
    paint_first(&mut lost, 0.5);
    let mut project = new();
    let edits = serde_json::from_slice(&serde_json::to_vec(&lost.unsaved_edits()).unwrap()).unwrap();
    project.restore(edits, &mut agree).unwrap();
    project.save_as(&folder.path().join("kit.ron"), &mut agree).unwrap();
    assert!(fs::read_to_string(folder.path().join("kit.ron")).unwrap().contains("Painted(\"c.paint\")"));

    let path = folder.path().join("scene.ron");
    fs::write(&path, "(entities: [(name: \"a\", prefab: (path: \"kit.ron\"))])").unwrap();
    let mut placed: UndoableProject = Project::open(&path).unwrap().into();
    paint(
        &mut placed,
        &Entity { name: "a/c".into(), parent: Some("a".into()), ..Entity::clone(&project.scene().entities[0]) },
        1.0,
    );
    placed.save(&mut agree).unwrap();
    let text = fs::read_to_string(&path).unwrap();
    assert!(text.contains("(map: Painted(\"c-2.paint\"))"), "{text}");
    let files = ["c.paint", "c-2.paint"].map(|name| fs::read(folder.path().join(name)).unwrap());
    assert_eq!(files, [0.5, 1.0].map(|it| even(it).encode()));
}
