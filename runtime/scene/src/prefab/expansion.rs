//! Expands prefab instances into their parts. Parts are appended, so the scene's own entities keep their indices.

use super::library::{ExpandedSize, Library};
use crate::assets::Read;
use crate::error::{EntityError, MAX_ERRORS, SceneError};
use crate::{Entity, PrefabSpec, Renaming, Scene, Settings, Track, is_under};
use halyard_core::diagnostic::{closest, shortened};
use halyard_core::fields::Step;
use halyard_core::names;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Each prefab file, expanded, with its paths made relative to the outermost scene's folder.
type Expanded = BTreeMap<String, Arc<Scene>>;

impl Scene {
    /// This scene with the parts and materials of its prefabs, and the parts of its characters. The result is not validated.
    pub fn expanded(&self, read: Read) -> Result<Self, Vec<EntityError>> {
        let (mut library, mut total) = (Library::new(read), ExpandedSize::default());
        for instance in &self.entities {
            let measured = library.measure(instance, "", &mut total);
            measured.map_err(|error| vec![entity_error(instance, vec!["path".into()], error)])?;
        }
        let expanded = expand(self, "", &library, &mut Expanded::new())?;
        super::characters::expand(expanded, read).map_err(|mut errors| {
            errors
                .iter_mut()
                .for_each(|error| (error.entity, error.path) = self.authored_location(&error.entity, &error.path));
            errors
        })
    }

    /// The instance that `part` belongs to. `None` if this scene has an entity of that name itself.
    pub fn instance_containing(&self, part: &str) -> Option<&Arc<Entity>> {
        part.find('/')?;
        let mut instances = self.entities.iter().filter(|it| it.has_parts() && is_under(part, &it.name));
        instances.next().filter(|_| self.entities.iter().all(|entity| entity.name != part))
    }

    /// Maps the location of an error in a part to the place where this scene would override that value.
    pub(crate) fn authored_location(&self, entity: &str, path: &[Step]) -> (String, Vec<Step>) {
        let Some(instance) = self.instance_containing(entity) else { return (entity.to_owned(), path.into()) };
        let part = Step::Field(entity[instance.name.len() + 1..].to_owned().into());
        let field = if instance.prefab.is_some() { "prefab" } else { "character" };
        (instance.name.clone(), [&[field.into(), "overrides".into(), part], path].concat())
    }
}

fn entity_error(instance: &Entity, path: Vec<Step>, error: SceneError) -> EntityError {
    let path = [vec!["prefab".into()], path].concat();
    EntityError { entity: instance.name.clone(), path, problem: error.of_entity(&instance.name).into() }
}

fn expand(scene: &Scene, within: &str, library: &Library, done: &mut Expanded) -> Result<Scene, Vec<EntityError>> {
    let (written, mut scene) = (scene, scene.clone());
    // The outermost scene's paths stay as they are written, for its messages.
    let path = |path: &str| if within.is_empty() { path.to_owned() } else { names::beside(within, path) };
    Renaming::new(path, |name| names::material(within, name)).scene(&mut scene);
    let (mut whole, mut errors) = (scene.clone(), Vec::new());
    for (index, (instance, written)) in scene.entities.iter().zip(&written.entities).enumerate() {
        let (Some(prefab), Some(PrefabSpec { path, .. })) = (&instance.prefab, &written.prefab) else { continue };
        let name = names::of(&prefab.path);
        // Materials are named after the file rather than the instance, so that all instances share them.
        let prefix = names::anonymous(within, path).unwrap_or_else(|| names::tidy(path));
        let material_name = |name: &str| format!("{prefix}/{name}");
        if !done.contains_key(&name) {
            let inner = expand(&library.files[&name].0, &name, library, done).map_err(|mut inner| {
                let (path, problem) = (shortened(&prefab.path), inner.remove(0).problem);
                let cause = format!("the prefab \"{path}\" cannot be used: {}", problem.cause);
                vec![entity_error(instance, vec!["path".into()], SceneError::new(cause, problem.remedy))]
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
            if file.entities.iter().all(|entity| entity.name != *part) && errors.len() < MAX_ERRORS {
                let remedy = match closest(&shortened(part), file.entities.iter().map(|it| it.name.as_str())) {
                    Some(suggestion) => format!("did you mean \"{suggestion}\"?"),
                    None => format!("name one of its entities, or remove `{}`", shortened(&written.0)),
                };
                let cause = format!("\"{}\" has no entity named \"{}\"", shortened(&prefab.path), shortened(part));
                let path = vec!["overrides".into(), Step::Field(part.clone().into())];
                errors.push(entity_error(instance, path, SceneError::new(cause, remedy)));
            }
        }
        for original in &file.entities {
            let part = part(original, instance, &material_name, (&file.settings, &scene.settings));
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
                Some(Err((path, error))) => {
                    let path = [vec!["overrides".into(), Step::Field(original.name.clone().into())], path].concat();
                    let cause = format!("for the part \"{}\", {}", shortened(&original.name), error.cause);
                    errors.push(entity_error(instance, path, SceneError::new(cause, error.remedy)));
                }
            }
        }
        add_tracks(&mut whole, instance, &file.settings);
    }
    errors.truncate(MAX_ERRORS);
    if errors.is_empty() { Ok(whole) } else { Err(errors) }
}

/// Adds a prefab's tracks of the parts that remain, except where the scene has its own track of that field.
fn add_tracks(scene: &mut Scene, instance: &Entity, prefab: &Settings) {
    for track in prefab.tracks.iter() {
        let Some(part) = track.entity.as_ref().map(|name| format!("{}/{name}", instance.name)) else { continue };
        let mut parts = scene.entities.iter().rev().take_while(|entity| is_under(&entity.name, &instance.name));
        let has_field = parts.find(|it| it.name == part).is_some_and(|it| track.find_in(&**it).is_ok());
        if has_field && scene.settings.track_index(Some(&part), &track.field).is_none() {
            Arc::make_mut(&mut scene.settings.tracks).push(Track { entity: Some(part), ..track.clone() });
        }
    }
}

/// A prefab's entity renamed into the outer scene, before any override.
fn part(
    original: &Entity,
    instance: &Entity,
    material_name: &dyn Fn(&str) -> String,
    (inner, outer): (&Settings, &Settings),
) -> Entity {
    let placed = |name: &str| format!("{}/{name}", instance.name);
    let mut part = Entity { name: placed(&original.name), prefab: None, ..original.clone() };
    part.references_mut().for_each(|name| *name = placed(name));
    part.parent.get_or_insert_with(|| instance.name.clone());
    let has_material = original.material.is_some() || inner.materials.contains_key(&original.name);
    let has_outer_material = outer.materials.contains_key(&part.name);
    part.material = (has_material && !has_outer_material).then(|| material_name(original.material_name()));
    part
}

fn ignored(settings: &Settings) -> Vec<&'static str> {
    let defaults = Settings::default();
    let given = [
        ("gravity", settings.gravity != defaults.gravity),
        ("air_density", settings.air_density != defaults.air_density),
        ("wind", settings.wind != defaults.wind),
        ("sky", settings.sky != defaults.sky),
        ("sun", settings.sun != defaults.sun),
        ("exposure", settings.exposure != defaults.exposure),
        ("bloom", settings.bloom != defaults.bloom),
        ("scripts", !settings.scripts.is_empty()),
        ("shaders", settings.shaders.is_some()),
        ("params", !settings.params.is_empty()),
        ("seed", settings.seed != defaults.seed),
        ("tracks with no entity", settings.tracks.iter().any(|track| track.entity.is_none())),
    ];
    given.into_iter().filter_map(|(field, is_given)| is_given.then_some(field)).collect()
}
