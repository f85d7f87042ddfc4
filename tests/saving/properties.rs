//! Runs of every kind of edit on the shipped scenes.

use super::{added, agree, moved};
use glam::Vec3;
use halyard_editor::undo::UndoableProject;
use halyard_editor::window::engine::{examples, open_example};
use halyard_runtime::Project;
use halyard_runtime::scene::{Edit, Entity, Material, Scene};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::fs;

/// The numbers choose the kind of edit, two entities and a value. Some edits break a rule, and are refused.
fn edit_of(scene: &Scene, (kind, one, other, value): (u8, usize, usize, f32)) -> Edit {
    let pick = |number: usize| scene.entities.get(number % scene.entities.len().max(1)).cloned().unwrap_or_default();
    let (mut entity, second, mut settings) = (Entity::clone(&pick(one)), pick(other), scene.settings.clone());
    let (name, index) = (entity.name.clone(), other % (scene.entities.len() + 1));
    match kind {
        0 => return moved(&name, Vec3::new(value, entity.position.y, 0.0)),
        1 => return Edit::Remove { entity: name },
        2 => return Edit::Rename { entity: name, to: format!("ü \"{other}\" \\ // \n") },
        3 => return Edit::Reorder { entity: name, index },
        4 => return Edit::Insert { index, entity: Entity { name: format!("copy {one}"), ..entity }.into() },
        5 => {
            return added(&format!(
                "(name: \"flag {one}\", cloth: (pinning: None, pins: [(min: (0,0,0), max: (1,1,1))]))"
            ));
        }
        6 => (entity.body, entity.collider) = (second.body, second.collider.clone()),
        7 => (entity.cloth, entity.rope) = (second.cloth.clone(), second.rope.clone()),
        8 => (entity.parent, entity.material) = (entity.parent.xor(Some(second.name.clone())), None),
        9 => entity
            .cloth
            .iter_mut()
            .for_each(|cloth| (cloth.density, cloth.pins) = (Some(value.abs().into()), Vec::new())),
        10 => (settings.wind.strength, settings.gravity.x) = (value, value * 1e-6),
        11 => {
            _ = settings
                .materials
                .insert(name, Material { roughness: Some(value.abs().fract()), ..Material::default() })
        }
        _ => _ = settings.materials.pop_first(),
    }
    if kind < 10 { Edit::Replace(entity.into()) } else { Edit::Settings(settings.into()) }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64, rng_seed: RngSeed::Fixed(5), failure_persistence: None, max_shrink_iters: 40, ..ProptestConfig::default()
    })]

    #[test]
    fn what_is_saved_loads_as_the_document_and_undo_brings_back_the_bytes(
        example in prop::sample::select(examples().collect::<Vec<_>>()),
        is_from_windows: bool,
        choices in prop::collection::vec((0..13_u8, 0..999_usize, 0..999_usize, -9.0..9.0_f32), 1..16),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("scene.ron");
        open_example(example, None).unwrap().save_as(&path, &mut agree).unwrap();
        let mut original = fs::read_to_string(&path).unwrap();
        if is_from_windows {
            original = format!("\u{feff}{}", original.replace('\n', "\r\n").replace("    ", "\t"));
            fs::write(&path, &original).unwrap();
        }
        let mut project = UndoableProject::from(Project::open(&path).unwrap());
        for (count, choice) in choices.into_iter().enumerate() {
            _ = project.edit("Edit", vec![edit_of(project.scene(), choice)], None, &mut agree);
            if count % 4 == 3 {
                project.save(&mut agree).unwrap();
            }
        }
        project.save(&mut agree).unwrap();
        let (loaded, text) = (Project::open(&path).unwrap(), fs::read_to_string(&path).unwrap());
        prop_assert_eq!(loaded.scene(), project.scene());
        prop_assert_eq!(text.matches("\r\n").count(), if is_from_windows { text.matches('\n').count() } else { 0 });

        while project.undo_label().is_some() {
            project.undo(&mut agree).unwrap();
        }
        project.save(&mut agree).unwrap();
        prop_assert_eq!(fs::read_to_string(&path).unwrap(), original);
        while project.redo_label().is_some() {
            project.redo(&mut agree).unwrap();
        }
        prop_assert_eq!(loaded.scene(), project.scene());
    }
}

#[test]
fn every_example_saves_with_its_files_and_never_over_a_different_one() {
    let folder = tempfile::tempdir().unwrap();
    let mine = folder.path().join("scripts/breeze.rhai");
    fs::create_dir(mine.parent().unwrap()).unwrap();
    fs::write(&mine, "// mine").unwrap();
    for example in examples() {
        let (mut project, path) = (open_example(example, None).unwrap(), folder.path().join(format!("{example}.ron")));
        let scripts: Vec<_> = project.sources().scripts.files.into_values().collect();
        project.save_as(&path, &mut agree).unwrap();
        let reopened = Project::open(&path).unwrap().sources();
        assert_eq!(reopened, project.sources());
        assert_eq!(reopened.scripts.files.into_values().collect::<Vec<_>>(), scripts);
    }
    assert_eq!(fs::read_to_string(mine).unwrap(), "// mine");
}
