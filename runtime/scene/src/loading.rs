//! Gives the entities of a valid scene their meshes. One whose meshes are as they were stays the same `Arc`.

use super::fault::{Fault, MOST_FAULTS, Step, shortened};
use super::{Entity, MeshSource, Scene, Shape, rules};
use crate::assets;
use crate::assets::Read;
use halyard_core::Diagnostic;
use std::sync::Arc;

/// The fields that lead from an entity to each place where it may name a mesh.
const PLACES: [&[&str]; 4] = [&["mesh"], &["collider", "shape"], &["cloth", "mesh"], &["soft_body", "shape"]];

/// A problem with an entity, and the way from that entity to the value at fault.
pub struct Refusal {
    pub entity: String,
    pub path: Vec<Step>,
    pub problem: Diagnostic,
}

impl Scene {
    /// This document with the parts of its prefabs and all their meshes, if they can be read and suit their uses.
    pub fn loaded(&self, read: Read) -> Result<Self, Vec<Refusal>> {
        let (mut scene, mut refusals) = (self.expanded(read)?, Vec::new());
        let broken = |scene: &Scene| -> Vec<_> {
            let refusal = |(path, fault): (Vec<Step>, Fault)| {
                let [_, Step::Index(index), path @ ..] = &path[..] else { return None };
                Some(Refusal { entity: scene.entities[*index].name.clone(), path: path.into(), problem: fault.into() })
            };
            rules::check_whole(scene).into_iter().filter_map(refusal).collect()
        };
        // Overrides have met no rule yet, and a mesh is read only with options that have.
        if self.entities.iter().any(|entity| entity.prefab.is_some()) {
            refusals = broken(&scene);
        }
        if refusals.is_empty() {
            for entity in &mut scene.entities {
                match load_entity(entity, self.settings.particle_budget, read) {
                    Ok(loaded) => *entity = loaded,
                    Err(refusal) => refusals.push(*refusal),
                }
            }
        }
        if refusals.is_empty() && scene.entities.iter().any(|entity| entity.meshes().next().is_some()) {
            refusals = broken(&scene);
        }
        for refusal in refusals.iter_mut().take(MOST_FAULTS) {
            (refusal.entity, refusal.path) = self.authored_place(&refusal.entity, &refusal.path);
        }
        refusals.truncate(MOST_FAULTS);
        if refusals.is_empty() { Ok(scene) } else { Err(refusals) }
    }
}

pub fn load_entity(entity: &Arc<Entity>, particle_budget: u32, read: Read) -> Result<Arc<Entity>, Box<Refusal>> {
    let mut loaded = entity.clone();
    for (place, source) in entity.mesh_slots().into_iter().enumerate() {
        let Some(source) = source else { continue };
        let refusal = |field: &'static str, fault: Fault| {
            let path = PLACES[place].iter().chain([&field]).map(|&field| field.into()).collect();
            Box::new(Refusal { entity: entity.name.clone(), path, problem: fault.of_entity(&entity.name).into() })
        };
        let is_made = source.subdivide > 0 && assets::is_imported(source, read);
        let mut import = |source: &MeshSource| {
            assets::import(source, read).map_err(|problem| refusal("path", about(source, "cannot be used", &problem)))
        };
        if PLACES[place][0] == "cloth" && source.subdivide > 0 && !source.is_loaded() && !is_made {
            let coarse = import(&source.undivided())?;
            // Each cut makes four triangles of one, and a surface has about half as many points as triangles.
            let least = (coarse.mesh.triangles.len() as u64) << (2 * source.subdivide.min(15) - 1);
            if least > u64::from(particle_budget) {
                let cause = format!(
                    "`subdivide: {}` makes about {least} particles, past the `particle_budget` of {particle_budget}",
                    source.subdivide
                );
                return Err(refusal("subdivide", Fault::new(cause, "write a lower one, or raise `particle_budget`")));
            }
        }
        let imported = import(source)?;
        if !source.holds(&imported)
            && let Some(source) = &mut Arc::make_mut(&mut loaded).mesh_slots_mut()[place]
        {
            source.load(imported);
        }
    }
    Ok(loaded)
}

/// Whether a loaded entity passes the rules for its meshes, whatever has become of the entities that it names.
pub fn suits_its_meshes(entity: &Arc<Entity>) -> bool {
    let faults = rules::check(&Scene { entities: vec![entity.clone()], ..Scene::default() });
    !faults
        .iter()
        .flat_map(|(path, _)| path)
        .any(|step| matches!(step, Step::Field(name) if name == "shape" || name == "mesh"))
}

/// Words what the importer says of a mesh as a problem of the scene that names it.
pub(super) fn about(source: &MeshSource, verdict: &str, problem: &Diagnostic) -> Fault {
    let place = match (problem.file.as_deref().filter(|file| *file != source.options().path), &problem.location) {
        (None, None) => String::new(),
        (None, Some(at)) => format!("at line {}, ", at.line),
        (Some(file), None) => format!("for \"{}\", ", shortened(file)),
        (Some(file), Some(at)) => format!("at line {} of \"{}\", ", at.line, shortened(file)),
    };
    let cause = format!("the mesh \"{}\" {verdict}: {place}{}", shortened(&source.path), problem.cause);
    Fault::new(cause, problem.remedy.clone())
}

impl Entity {
    /// Each mesh that it names, with the fields that lead there.
    pub fn meshes(&self) -> impl Iterator<Item = (&'static [&'static str], &MeshSource)> {
        PLACES.into_iter().zip(self.mesh_slots()).filter_map(|(place, source)| Some((place, source?)))
    }

    pub fn meshes_mut(&mut self) -> impl Iterator<Item = &mut MeshSource> {
        self.mesh_slots_mut().into_iter().flatten()
    }

    /// The mesh that is drawn at its pose: its scenery, or else that of its collider.
    pub fn rigid_mesh(&self) -> Option<&MeshSource> {
        let [scenery, collider, ..] = self.mesh_slots();
        scenery.or(collider)
    }

    fn mesh_slots(&self) -> [Option<&MeshSource>; 4] {
        fn of(shape: &Shape) -> Option<&MeshSource> {
            if let Shape::Mesh(source) = shape { Some(source) } else { None }
        }
        [
            self.mesh.as_ref(),
            self.collider.as_ref().and_then(|collider| of(&collider.shape)),
            self.cloth.as_ref().and_then(|cloth| cloth.mesh.as_ref()),
            self.soft_body.as_ref().and_then(|body| of(&body.shape)),
        ]
    }

    fn mesh_slots_mut(&mut self) -> [Option<&mut MeshSource>; 4] {
        fn of(shape: &mut Shape) -> Option<&mut MeshSource> {
            if let Shape::Mesh(source) = shape { Some(source) } else { None }
        }
        [
            self.mesh.as_mut(),
            self.collider.as_mut().and_then(|collider| of(&mut collider.shape)),
            self.cloth.as_mut().and_then(|cloth| cloth.mesh.as_mut()),
            self.soft_body.as_mut().and_then(|body| of(&mut body.shape)),
        ]
    }
}
