//! Script access to any scene field, by reflection. A field with subfields reads as a handle, any other as a plain
//! value.
//!
//! After a write, Rhai assigns each handle in the chain back to its owner. That is a no-op, as is any write of an
//! unchanged value.

use super::errors::{ScriptResult, fail, fail_with};
use super::staged_world::StagedWorld;
use super::validation::validate_entity;
use super::values;
use super::world::{EntityHandle, WorldHandle, find, with_staged_world};
use super::{costs, meter};
use halyard_core::names;
use halyard_scene::fields;
use halyard_scene::fields::{Reflect, Value};
use halyard_scene::{Entity, Scene, Settings, Step};
use rhai::{Dynamic, Engine, EvalAltResult, Position};
use std::sync::{Arc, LazyLock};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The settings that can change in play. The wind has a handle of its own.
const LIVE_SETTINGS: [&str; 8] = ["gravity", "air_density", "materials", "sky", "sun", "exposure", "bloom", "tracks"];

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
            _ => field.part(field_step(name)).get(),
        })
        .register_indexer_set(|field: &mut FieldHandle, name: &str, value: Dynamic| {
            field.part(field_step(name)).set(value)
        })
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
                    FieldHandle { owner: Owner::Entity(entity), path: vec![field_step(name)] }.set(value)
                }
                _ => field.set(value),
            }
        });
}

fn field_step(name: &str) -> Step {
    Step::Field(name.to_owned().into())
}

pub fn names_in(whole: &dyn Reflect) -> Vec<&'static str> {
    let mut names = Vec::new();
    whole.parts(&mut |_, _, field| names.extend(field.map(|field| field.name)));
    names
}

fn setting(name: &str) -> FieldHandle {
    FieldHandle { owner: Owner::Settings, path: vec![field_step(name)] }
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
    is_field.then(|| FieldHandle { owner: Owner::Entity(entity.clone()), path: vec![field_step(name)] })
}

impl FieldHandle {
    fn part(&self, mut step: Step) -> Self {
        if let (Owner::Settings, [list], Some(name)) = (&self.owner, &self.path[..], step.name())
            && list.name() == Some("materials")
        {
            step = field_step(&names::material("", name));
        }
        Self { owner: self.owner.clone(), path: self.path.iter().cloned().chain([step]).collect() }
    }

    fn item(&self, index: i64) -> ScriptResult<Self> {
        let from_start = if index < 0 { index + self.length()? } else { index };
        Ok(self.part(usize::try_from(from_start).map_or_else(|_| field_step(&index.to_string()), Step::Index)))
    }

    fn read<T>(&self, read: impl FnOnce(&dyn Reflect) -> T) -> ScriptResult<T> {
        with_staged_world(|staged| {
            let within = |root: &dyn Reflect, path: &[Step]| fields::find(root, path).map(read).or_else(fail_with);
            let settings = &*staged.world.settings;
            match (&self.owner, &self.path[..]) {
                (Owner::Settings, [list, name, path @ ..])
                    if list.name() == Some("materials")
                        && let Some(material) = name.name().and_then(|name| settings.materials.get(name)) =>
                {
                    within(&material.with_implied_values(), path)
                }
                (Owner::Settings, path) => within(settings, path),
                (Owner::Entity(name), path) => {
                    let entity = &*find(staged, name)?.1.spec;
                    // Only these can differ when implied, and the copy is not free.
                    match fields::get(entity, path) {
                        Ok(Value::Absent | Value::Group) if entity.deforms() => {
                            within(&entity.with_implied_values(), path)
                        }
                        _ => within(entity, path),
                    }
                }
                (Owner::MaterialOf(name), path) => {
                    within(&settings.material_of(&find(staged, name)?.1.spec).with_implied_values(), path)
                }
            }
        })
    }

    pub fn get(&self) -> ScriptResult<Dynamic> {
        let value = self.read(values::leaf_value)?.unwrap_or_else(|| Dynamic::from(self.clone()));
        meter::copy(&value).map(|()| value)
    }

    /// A deep copy, as maps and arrays.
    pub fn contents(&self) -> ScriptResult<Dynamic> {
        let contents = self.read(values::deep_copy)?;
        meter::copy(&contents).map(|()| contents)
    }

    fn length(&self) -> ScriptResult<i64> {
        match self.read(|field| field.value())? {
            Value::List(length) => Ok(length as i64),
            _ => fail("this field is no list, so it has no `len`", "ask it of one such as `cloth.pins`"),
        }
    }

    /// The name of an enum variant or a material, or else the field's contents as text.
    fn text(&self) -> ScriptResult<String> {
        match (&self.owner, self.read(|field| field.value())?) {
            (Owner::MaterialOf(name), _) => {
                with_staged_world(|staged| Ok(find(staged, name)?.1.spec.material_name().to_owned()))
            }
            (_, Value::Choice(name)) => Ok(name),
            _ => self.contents().map(|contents| contents.to_string()),
        }
    }

    fn set(&self, value: Dynamic) -> ScriptResult<()> {
        if value.read_lock::<Self>().is_some_and(|other| *other == *self) {
            return Ok(());
        }
        let value = values::resolve_handles(value)?;
        with_staged_world(|staged| {
            costs::settings(&staged.world.settings);
            let mut change_log = Vec::new();
            let mut write =
                |root: &mut dyn Reflect| values::write(root, &mut self.path.clone(), &value, &mut change_log);
            let has_changed = match &self.owner {
                Owner::Entity(name) => {
                    let mut spec = Entity::clone(&find(staged, name)?.1.spec);
                    costs::entity(&spec);
                    write(&mut spec)?;
                    replace_rating(&mut spec, &self.path);
                    apply_spec(staged, name, spec)?
                }
                Owner::Settings => {
                    let mut settings = Settings::clone(&staged.world.settings);
                    write(&mut settings)?;
                    apply_settings(staged, settings, &self.path[0])?
                }
                Owner::MaterialOf(name) => {
                    let (spec, mut settings) = (&find(staged, name)?.1.spec, Settings::clone(&staged.world.settings));
                    let mut material = settings.material_of(spec);
                    write(&mut material)?;
                    settings.materials.insert(spec.material_name().to_owned(), material);
                    apply_settings(staged, settings, &"materials".into())?
                }
            };
            if let Some(host_state) = staged.host_state.as_mut().filter(|_| has_changed) {
                let owner = match &self.owner {
                    Owner::Entity(name) | Owner::MaterialOf(name) => name.as_bytes(),
                    Owner::Settings => &[],
                };
                host_state.write_hash = xxh3_64_with_seed(&[owner, &change_log].concat(), host_state.write_hash);
            }
            Ok(())
        })
    }
}

/// A rope or a spring breaks at a force or at a strain, so the one that has just been set replaces the other.
fn replace_rating(spec: &mut Entity, written: &[Step]) {
    let [component, field] = written else { return };
    let ratings = match component.name() {
        Some("rope") => spec.rope.as_mut().map(|it| (&mut it.break_force, &mut it.break_strain)),
        Some("spring") => spec.spring.as_mut().map(|it| (&mut it.break_force, &mut it.break_strain)),
        _ => None,
    };
    match (field.name(), ratings) {
        (Some("break_force"), Some((Some(_), other))) | (Some("break_strain"), Some((other, Some(_)))) => *other = None,
        _ => {}
    }
}

/// Returns whether anything changed.
fn apply_settings(staged: &mut StagedWorld, settings: Settings, changed: &Step) -> ScriptResult<bool> {
    if settings == *staged.world.settings {
        return Ok(false);
    }
    if let Some(name) = changed.name().filter(|name| !LIVE_SETTINGS.contains(name)) {
        return fail(format!("a script cannot change `{name}`"), "set it in the scene file");
    }
    if let Some(removed) = staged.world.settings.materials.keys().find(|name| !settings.materials.contains_key(*name)) {
        return fail(format!("a script cannot remove the material \"{removed}\""), "change its fields");
    }
    // Tracks are checked against the entities, and so only when they change.
    let scene = if changed.name() == Some("tracks") {
        let entities = staged.world.entities.values().map(|live| &live.spec).inspect(|spec| costs::entity(spec));
        settings.tracks.iter().for_each(|track| meter::work_each(track.keys.len(), costs::VISIT));
        Scene { settings: settings.clone(), entities: entities.cloned().collect() }
    } else {
        Scene { settings: Settings { tracks: Arc::default(), ..settings.clone() }, entities: Vec::new() }
    };
    scene.validate_settings().or_else(fail_with)?;
    staged.set_settings(Arc::new(settings));
    Ok(true)
}

/// Returns whether anything changed.
fn apply_spec(staged: &mut StagedWorld, name: &Arc<str>, spec: Entity) -> ScriptResult<bool> {
    let old = staged.world.entities[name].spec.clone();
    if spec == *old {
        return Ok(false);
    }
    if spec.name != old.name || spec.prefab != old.prefab {
        return fail("a script cannot change an entity's `name` or `prefab`", "spawn another, and remove this one");
    }
    let characters = spec.character.as_ref().zip(old.character.as_ref());
    if !characters.map_or(spec.character == old.character, |(new, old)| new.has_parts_of(old)) {
        return fail(
            "a script can change only a character's `clip`, `speed` and `looping`",
            "set it in the scene file",
        );
    }
    if (spec.position, spec.rotation) != (old.position, old.rotation) {
        return fail("a place cannot be set by the name of its field", "write `.position` or `.rotation`");
    }
    if spec
        .parent
        .as_deref()
        .is_some_and(|parent| staged.self_and_ancestors(parent).any(|(ancestor, _)| ancestor == name))
    {
        return fail(format!("\"{name}\" would be its own ancestor"), "choose a parent that is not under it");
    }
    let spec = validate_entity(staged, spec, Some(&old)).or_else(fail_with)?;
    staged.replace_spec(spec);
    Ok(true)
}
