//! Any field of the scene, by reflection. A field with parts is a handle, and any other a plain value.
//!
//! After a write, Rhai assigns each handle of the chain back to its owner. That, like any write of the value that is
//! already there, does nothing.

use super::errors::{Fallible, refuse};
use super::spawning::vet;
use super::stage::Stage;
use super::values::{self, refusal};
use super::world::{EntityHandle, WorldHandle, find, on_stage};
use super::{costs, meter};
use halyard_core::names;
use halyard_scene::fields;
use halyard_scene::fields::{Reflect, Value};
use halyard_scene::{Entity, Scene, Settings, Step};
use rhai::{Dynamic, Engine, EvalAltResult, Position};
use std::sync::{Arc, LazyLock};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The settings that can change in play. The wind has a handle of its own.
const LIVE_SETTINGS: [&str; 7] = ["gravity", "air_density", "materials", "sky", "sun", "exposure", "bloom"];

#[derive(Clone, Debug, PartialEq)]
enum Owner {
    Settings,
    Entity(Arc<str>),
    /// The material that an entity is drawn with, whether or not the scene lists it.
    MaterialOf(Arc<str>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct FieldHandle {
    owner: Owner,
    path: Vec<Step>,
}

pub fn register(engine: &mut Engine) {
    for name in LIVE_SETTINGS {
        engine
            .register_get(name, move |_: &mut WorldHandle| setting(name).get())
            .register_set(name, move |_: &mut WorldHandle, value: Dynamic| setting(name).set(value));
    }
    for name in ["to_string", "to_debug", "print", "debug"] {
        engine.register_fn(name, |field: FieldHandle| field.text());
    }
    engine
        .register_type_with_name::<FieldHandle>("a field")
        .register_indexer_get(|field: &mut FieldHandle, name: &str| match name {
            "len" => field.length().map(Dynamic::from),
            _ => field.part(word(name)).get(),
        })
        .register_indexer_set(|field: &mut FieldHandle, name: &str, value: Dynamic| field.part(word(name)).set(value))
        .register_indexer_get(|field: &mut FieldHandle, index: i64| field.item(index)?.get())
        .register_indexer_set(|field: &mut FieldHandle, index: i64, value: Dynamic| field.item(index)?.set(value))
        .register_fn("len", |field: FieldHandle| field.length())
        .register_fn("==", |field: FieldHandle, text: &str| field.text().map(|own| own == text))
        .register_fn("!=", |field: FieldHandle, text: &str| field.text().map(|own| own != text))
        .register_indexer_set(|entity: &mut EntityHandle, name: &str, value: Dynamic| {
            // Rhai takes this error to mean that the property is read-only.
            let read_only = || EvalAltResult::ErrorIndexingType("entity".into(), Position::NONE);
            let field = of_entity(&entity.0, name).ok_or_else(read_only)?;
            match field.owner {
                Owner::MaterialOf(entity) if value.is_string() || value.is_unit() => {
                    FieldHandle { owner: Owner::Entity(entity), path: vec![word(name)] }.set(value)
                }
                _ => field.set(value),
            }
        });
}

fn word(name: &str) -> Step {
    Step::Field(name.to_owned().into())
}

pub fn names_in(whole: &dyn Reflect) -> Vec<&'static str> {
    let mut names = Vec::new();
    whole.parts(&mut |_, _, field| names.extend(field.map(|field| field.name)));
    names
}

fn setting(name: &str) -> FieldHandle {
    FieldHandle { owner: Owner::Settings, path: vec![word(name)] }
}

pub fn of_world(name: &str) -> Option<FieldHandle> {
    names_in(&Settings::default()).contains(&name).then(|| setting(name))
}

pub fn of_entity(entity: &Arc<str>, name: &str) -> Option<FieldHandle> {
    if name == "material" {
        return Some(FieldHandle { owner: Owner::MaterialOf(entity.clone()), path: Vec::new() });
    }
    static FIELDS: LazyLock<Vec<&str>> = LazyLock::new(|| names_in(&Entity::default()));
    let is_field = FIELDS.contains(&name);
    is_field.then(|| FieldHandle { owner: Owner::Entity(entity.clone()), path: vec![word(name)] })
}

impl FieldHandle {
    fn part(&self, mut step: Step) -> Self {
        if let (Owner::Settings, [list], Some(name)) = (&self.owner, &self.path[..], step.name())
            && list.name() == Some("materials")
        {
            step = word(&names::material("", name));
        }
        Self { owner: self.owner.clone(), path: self.path.iter().cloned().chain([step]).collect() }
    }

    fn item(&self, index: i64) -> Fallible<Self> {
        let from_start = if index < 0 { index + self.length()? } else { index };
        Ok(self.part(usize::try_from(from_start).map_or_else(|_| word(&index.to_string()), Step::Index)))
    }

    fn read<T>(&self, read: impl FnOnce(&dyn Reflect) -> T) -> Fallible<T> {
        on_stage(|stage| {
            let within = |root: &dyn Reflect, path: &[Step]| fields::find(root, path).map(read).or_else(refusal);
            let settings = &*stage.world.settings;
            match (&self.owner, &self.path[..]) {
                (Owner::Settings, [list, name, path @ ..])
                    if list.name() == Some("materials")
                        && let Some(material) = name.name().and_then(|name| settings.materials.get(name)) =>
                {
                    within(&material.spelled_out(), path)
                }
                (Owner::Settings, path) => within(settings, path),
                (Owner::Entity(name), path) => within(&*find(stage, name)?.1.spec, path),
                (Owner::MaterialOf(name), path) => {
                    within(&settings.material_of(&find(stage, name)?.1.spec).spelled_out(), path)
                }
            }
        })
    }

    pub fn get(&self) -> Fallible<Dynamic> {
        let value = self.read(values::leaf)?.unwrap_or_else(|| Dynamic::from(self.clone()));
        meter::copy(&value).map(|()| value)
    }

    /// A copy in maps and arrays.
    pub fn contents(&self) -> Fallible<Dynamic> {
        let contents = self.read(values::whole)?;
        meter::copy(&contents).map(|()| contents)
    }

    fn length(&self) -> Fallible<i64> {
        match self.read(|field| field.value())? {
            Value::List(length) => Ok(length as i64),
            _ => refuse("this field is no list, so it has no `len`", "ask it of one such as `cloth.pins`"),
        }
    }

    /// The name of a choice or a material, or else all that is inside.
    fn text(&self) -> Fallible<String> {
        match (&self.owner, self.read(|field| field.value())?) {
            (Owner::MaterialOf(name), _) => on_stage(|stage| Ok(find(stage, name)?.1.spec.material_name().to_owned())),
            (_, Value::Choice(name)) => Ok(name),
            _ => self.contents().map(|contents| contents.to_string()),
        }
    }

    fn set(&self, value: Dynamic) -> Fallible<()> {
        if value.read_lock::<Self>().is_some_and(|other| *other == *self) {
            return Ok(());
        }
        let value = values::without_handles(value)?;
        on_stage(|stage| {
            costs::settings(&stage.world.settings);
            let mut written = Vec::new();
            let mut write = |root: &mut dyn Reflect| values::write(root, &mut self.path.clone(), &value, &mut written);
            let has_changed = match &self.owner {
                Owner::Entity(name) => {
                    let mut spec = Entity::clone(&find(stage, name)?.1.spec);
                    costs::entity(&spec);
                    write(&mut spec)?;
                    revise(stage, name, spec)?
                }
                Owner::Settings => {
                    let mut settings = Settings::clone(&stage.world.settings);
                    write(&mut settings)?;
                    settle(stage, settings, &self.path[0])?
                }
                Owner::MaterialOf(name) => {
                    let (spec, mut settings) = (&find(stage, name)?.1.spec, Settings::clone(&stage.world.settings));
                    let mut material = settings.material_of(spec);
                    write(&mut material)?;
                    settings.materials.insert(spec.material_name().to_owned(), material);
                    settle(stage, settings, &"materials".into())?
                }
            };
            if let Some(ledger) = stage.ledger.as_mut().filter(|_| has_changed) {
                let owner = match &self.owner {
                    Owner::Entity(name) | Owner::MaterialOf(name) => name.as_bytes(),
                    Owner::Settings => &[],
                };
                ledger.revisions = xxh3_64_with_seed(&[owner, &written].concat(), ledger.revisions);
            }
            Ok(())
        })
    }
}

/// Returns whether anything changed.
fn settle(stage: &mut Stage, settings: Settings, changed: &Step) -> Fallible<bool> {
    if settings == *stage.world.settings {
        return Ok(false);
    }
    if let Some(name) = changed.name().filter(|name| !LIVE_SETTINGS.contains(name)) {
        return refuse(format!("a script cannot change `{name}`"), "set it in the scene file");
    }
    if let Some(lost) = stage.world.settings.materials.keys().find(|name| !settings.materials.contains_key(*name)) {
        return refuse(format!("a script cannot remove the material \"{lost}\""), "change its fields");
    }
    let scene = Scene { settings, entities: Vec::new() };
    scene.validate().or_else(refusal)?;
    stage.settle(Arc::new(scene.settings));
    Ok(true)
}

/// Returns whether anything changed.
fn revise(stage: &mut Stage, name: &Arc<str>, spec: Entity) -> Fallible<bool> {
    let old = stage.world.entities[name].spec.clone();
    if spec == *old {
        return Ok(false);
    }
    if spec.name != old.name || spec.prefab != old.prefab {
        return refuse("a script cannot change an entity's `name` or `prefab`", "spawn another, and remove this one");
    }
    if (spec.position, spec.rotation) != (old.position, old.rotation) {
        return refuse("a place cannot be set by the name of its field", "write `.position` or `.rotation`");
    }
    if spec.parent.as_deref().is_some_and(|parent| stage.lineage(parent).any(|(above, _)| above == name)) {
        return refuse(format!("\"{name}\" would be its own ancestor"), "choose a parent that is not under it");
    }
    let spec = vet(stage, spec, Some(&old)).or_else(refusal)?;
    stage.revise(spec);
    Ok(true)
}
