//! Makes the parts of a scene's prefabs. They follow its own entities, which keep their places in the list.

use super::library::{Extent, Library};
use super::{PrefabSpec, is_under};
use crate::assets::Read;
use crate::fault::{Fault, MOST_FAULTS, Step, shortened};
use crate::{Entity, Refusal, Renaming, Scene, Settings};
use halyard_core::diagnostic::closest;
use halyard_core::names;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Each file with its own prefabs placed, and with its paths made to start at the outermost scene's folder.
type Expanded = BTreeMap<String, Arc<Scene>>;

impl Scene {
    /// This document with the parts and the materials of its prefabs. It has not been checked as a whole.
    pub fn expanded(&self, read: Read) -> Result<Self, Vec<Refusal>> {
        let (mut library, mut total) = (Library::new(read), Extent::default());
        for placer in &self.entities {
            let measured = library.measure(placer, "", &mut total);
            measured.map_err(|fault| vec![refusal(placer, vec!["path".into()], fault)])?;
        }
        expand(self, "", &library, &mut Expanded::new())
    }

    /// The entity of this document that places `part`, which is not one of its own.
    pub fn placer_of(&self, part: &str) -> Option<&Arc<Entity>> {
        part.find('/')?;
        let mut placers = self.entities.iter().filter(|it| it.prefab.is_some() && is_under(part, &it.name));
        placers.next().filter(|_| self.entities.iter().all(|entity| entity.name != part))
    }

    /// Leads a problem with a part to where this document would override that value.
    pub(crate) fn authored_place(&self, entity: &str, path: &[Step]) -> (String, Vec<Step>) {
        let Some(placer) = self.placer_of(entity) else { return (entity.to_owned(), path.into()) };
        let part = Step::Field(entity[placer.name.len() + 1..].to_owned().into());
        (placer.name.clone(), [&["prefab".into(), "overrides".into(), part], path].concat())
    }
}

fn refusal(placer: &Entity, path: Vec<Step>, fault: Fault) -> Refusal {
    let path = [vec!["prefab".into()], path].concat();
    Refusal { entity: placer.name.clone(), path, problem: fault.of_entity(&placer.name).into() }
}

fn expand(scene: &Scene, within: &str, library: &Library, done: &mut Expanded) -> Result<Scene, Vec<Refusal>> {
    let (written, mut scene) = (scene, scene.clone());
    // The outermost scene's paths stay as they are written, for its messages.
    let path = |path: &str| if within.is_empty() { path.to_owned() } else { names::beside(within, path) };
    Renaming::new(path, |name| names::material(within, name)).scene(&mut scene);
    let (mut whole, mut refusals) = (scene.clone(), Vec::new());
    for (index, (placer, written)) in scene.entities.iter().zip(&written.entities).enumerate() {
        let (Some(prefab), Some(PrefabSpec { path, .. })) = (&placer.prefab, &written.prefab) else { continue };
        let name = names::of(&prefab.path);
        // Materials go by the file and not by what places it, so that all placings share them.
        let prefix = names::anonymous(within, path).unwrap_or_else(|| names::tidy(path));
        let material_name = |name: &str| format!("{prefix}/{name}");
        if !done.contains_key(&name) {
            let inner = expand(&library.files[&name].0, &name, library, done).map_err(|mut inner| {
                let (path, problem) = (shortened(&prefab.path), inner.remove(0).problem);
                let cause = format!("the prefab \"{path}\" cannot be used: {}", problem.cause);
                vec![refusal(placer, vec!["path".into()], Fault::new(cause, problem.remedy))]
            })?;
            done.insert(name.clone(), inner.into());
        }
        let file = &done[&name];
        for (name, material) in &file.settings.materials {
            whole.settings.materials.entry(material_name(name)).or_insert_with(|| material.clone());
        }
        if let Some(prefab) = &mut Arc::make_mut(&mut whole.entities[index]).prefab {
            prefab.ignored = ignored(&file.settings);
        }
        for (part, written) in &prefab.overrides {
            if file.entities.iter().all(|entity| entity.name != *part) && refusals.len() < MOST_FAULTS {
                let remedy = match closest(&shortened(part), file.entities.iter().map(|it| it.name.as_str())) {
                    Some(meant) => format!("did you mean \"{meant}\"?"),
                    None => format!("name one of its entities, or remove `{}`", shortened(&written.0)),
                };
                let cause = format!("\"{}\" has no entity named \"{}\"", shortened(&prefab.path), shortened(part));
                let path = vec!["overrides".into(), Step::Field(part.clone().into())];
                refusals.push(refusal(placer, path, Fault::new(cause, remedy)));
            }
        }
        for original in &file.entities {
            let part = part(original, placer, &material_name, (&file.settings, &scene.settings));
            match prefab.overrides.get(&original.name).map(|written| written.over(&part)) {
                None => whole.entities.push(part.into()),
                Some(Ok(None)) => {}
                Some(Ok(Some(mut part))) => {
                    let is_its_own = |name: &&mut String| {
                        !scene.settings.materials.contains_key(*name) && file.settings.materials.contains_key(*name)
                    };
                    if let Some(name) = part.material.as_mut().filter(is_its_own) {
                        *name = material_name(name);
                    }
                    whole.entities.push(part.into());
                }
                Some(Err((path, fault))) => {
                    let path = [vec!["overrides".into(), Step::Field(original.name.clone().into())], path].concat();
                    let cause = format!("for the part \"{}\", {}", shortened(&original.name), fault.cause);
                    refusals.push(refusal(placer, path, Fault::new(cause, fault.remedy)));
                }
            }
        }
    }
    refusals.truncate(MOST_FAULTS);
    if refusals.is_empty() { Ok(whole) } else { Err(refusals) }
}

/// An entity of a prefab's file as the placing scene knows it, before any override.
fn part(
    original: &Entity,
    placer: &Entity,
    material_name: &dyn Fn(&str) -> String,
    (inner, outer): (&Settings, &Settings),
) -> Entity {
    let placed = |name: &str| format!("{}/{name}", placer.name);
    let mut part = Entity { name: placed(&original.name), prefab: None, ..original.clone() };
    part.references_mut().for_each(|name| *name = placed(name));
    part.parent.get_or_insert_with(|| placer.name.clone());
    let has_material = original.material.is_some() || inner.materials.contains_key(&original.name);
    let is_dressed_outside = outer.materials.contains_key(&part.name);
    part.material = (has_material && !is_dressed_outside).then(|| material_name(original.material_name()));
    part
}

fn ignored(settings: &Settings) -> Vec<&'static str> {
    let usual = Settings::default();
    let given = [
        ("gravity", settings.gravity != usual.gravity),
        ("air_density", settings.air_density != usual.air_density),
        ("wind", settings.wind != usual.wind),
        ("sky", settings.sky != usual.sky),
        ("sun", settings.sun != usual.sun),
        ("exposure", settings.exposure != usual.exposure),
        ("bloom", settings.bloom != usual.bloom),
        ("scripts", !settings.scripts.is_empty()),
        ("shaders", settings.shaders.is_some()),
        ("params", !settings.params.is_empty()),
        ("seed", settings.seed != usual.seed),
    ];
    given.into_iter().filter_map(|(field, is_given)| is_given.then_some(field)).collect()
}
