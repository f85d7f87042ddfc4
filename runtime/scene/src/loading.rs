//! Expands a valid scene's prefabs and loads its meshes. An entity whose meshes are unchanged keeps its `Arc`.

use crate::assets::{self, Read};
use crate::error::{EntityError, MAX_ERRORS, SceneError, mesh_error};
use crate::spec::MESH_PATHS;
use crate::{Entity, MeshSource, Scene, rules};
use halyard_core::fields::Step;
use std::sync::Arc;

impl Scene {
    /// This scene with its prefabs expanded and all meshes loaded and validated.
    pub fn loaded(&self, read: Read) -> Result<Self, Vec<EntityError>> {
        let (mut scene, mut errors) = (self.expanded(read)?, Vec::new());
        let violations = |scene: &Scene| -> Vec<_> {
            let entity_error = |(path, error): (Vec<Step>, SceneError)| {
                let (entity, path) = match &path[..] {
                    [list, Step::Index(index), path @ ..] if list.name() == Some("entities") => {
                        (scene.entities[*index].name.clone(), path.into())
                    }
                    _ => (String::new(), path),
                };
                EntityError { entity, path, problem: error.into() }
            };
            rules::check_expanded(scene).into_iter().map(entity_error).collect()
        };
        // Overrides are not validated yet, and a mesh must only be imported with valid options.
        if self.entities.iter().any(|entity| entity.has_parts()) {
            errors = violations(&scene);
        }
        if errors.is_empty() {
            for entity in &mut scene.entities {
                match load_entity(entity, self.settings.particle_budget, read) {
                    Ok(loaded) => *entity = loaded,
                    Err(error) => errors.push(*error),
                }
            }
        }
        if errors.is_empty() && scene.entities.iter().any(|entity| entity.meshes().next().is_some()) {
            errors = violations(&scene);
        }
        for error in errors.iter_mut().take(MAX_ERRORS) {
            (error.entity, error.path) = self.authored_location(&error.entity, &error.path);
        }
        errors.truncate(MAX_ERRORS);
        if errors.is_empty() { Ok(scene) } else { Err(errors) }
    }
}

pub fn load_entity(entity: &Arc<Entity>, particle_budget: u32, read: Read) -> Result<Arc<Entity>, Box<EntityError>> {
    let mut loaded = entity.clone();
    for (slot, source) in entity.mesh_slots().into_iter().enumerate() {
        let Some(source) = source.filter(|source| !source.is_generated()) else { continue };
        let entity_error = |field: &'static str, error: SceneError| {
            let path = MESH_PATHS[slot].iter().chain([&field]).map(|&field| field.into()).collect();
            Box::new(EntityError { entity: entity.name.clone(), path, problem: error.of_entity(&entity.name).into() })
        };
        let is_imported = source.subdivide > 0 && assets::is_imported(source, read);
        let mut import = |source: &MeshSource| {
            assets::import(source, read)
                .map_err(|problem| entity_error("path", mesh_error(source, "cannot be used", &problem)))
        };
        if MESH_PATHS[slot] == ["cloth", "mesh"] && source.subdivide > 0 && !source.is_loaded() && !is_imported {
            let coarse = import(&source.without_subdivision())?;
            // Each level quadruples the triangles, and a surface has about half as many vertices as triangles.
            let particles = (coarse.mesh.triangles.len() as u64) << (2 * source.subdivide.min(15) - 1);
            if particles > u64::from(particle_budget) {
                let cause = format!(
                    "`subdivide: {}` makes about {particles} particles, past the `particle_budget` of {particle_budget}",
                    source.subdivide
                );
                return Err(entity_error(
                    "subdivide",
                    SceneError::new(cause, "write a lower one, or raise `particle_budget`"),
                ));
            }
        }
        let imported = import(source)?;
        if !source.holds(&imported)
            && let Some(source) = &mut Arc::make_mut(&mut loaded).mesh_slots_mut()[slot]
        {
            source.load(imported);
        }
    }
    crate::map_loading::load_maps(loaded, read)
}

/// Whether a loaded entity passes the mesh rules. Its references to other entities are ignored.
pub fn has_valid_meshes(entity: &Arc<Entity>) -> bool {
    let errors = rules::check(&Scene { entities: vec![entity.clone()], ..Scene::default() });
    !errors
        .iter()
        .flat_map(|(path, _)| path)
        .any(|step| matches!(step, Step::Field(name) if name == "shape" || name == "mesh" || name == "render_mesh"))
}
