//! Prefab edits: overriding a part, reverting an override, unpacking an instance and packing a new prefab.

use crate::assets::{self, AssetFiles};
use crate::{Edit, Entity, IncludeConnections, PrefabSpec, RawRon, Scene, Settings, Track, is_under};
use glam::Vec3;
use halyard_core::Diagnostic;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

impl Scene {
    /// Converts an edit of a prefab's part into an override on its instance. Other edits are returned unchanged.
    pub fn authored_edit(&self, edit: Edit, files: &AssetFiles) -> Result<Edit, Diagnostic> {
        let name = match &edit {
            Edit::Replace(entity) => &entity.name,
            Edit::Move { entity, .. } | Edit::Remove { entity } => entity,
            Edit::Rename { entity, .. } | Edit::Reorder { entity, .. } => entity,
            Edit::Insert { .. } | Edit::Settings(_) => return Ok(edit),
        };
        let Some(instance) = self.instance_containing(name) else { return Ok(edit) };
        let key = &name[instance.name.len() + 1..];
        let part_of = |instance: &Entity| {
            let part = self.expand_instance(instance, files)?.entities.into_iter().find(|part| part.name == *name);
            part.ok_or_else(|| Diagnostic::error(format!("there is no entity named \"{name}\""), "add it first"))
        };
        let without_override = instance.with_override(key, None);
        let written = match &edit {
            Edit::Replace(edited) => RawRon::between(&*part_of(&without_override)?, edited),
            &Edit::Move { position, rotation, .. } => {
                let edited = Entity { position, rotation, ..Entity::clone(&*part_of(instance)?) };
                RawRon::between(&*part_of(&without_override)?, &edited)
            }
            Edit::Remove { .. } => Some(RawRon::removed()),
            _ => {
                let cause = format!(
                    "\"{name}\" is a part of a prefab or a character, whose file gives it its name and its order"
                );
                return Err(Diagnostic::error(cause, "change that file, or unpack the prefab"));
            }
        };
        Ok(Edit::Replace(instance.with_override(key, written).into()))
    }

    /// This scene's override of a part.
    pub fn override_of(&self, part: &str) -> Option<&RawRon> {
        let instance = self.instance_containing(part)?;
        instance.overrides()?.get(&part[instance.name.len() + 1..])
    }

    /// Reverts one field of a part, or all of them, to the prefab's values. For an instance, reverts every part.
    pub fn revert_override(&self, name: &str, field: Option<&str>) -> Option<Edit> {
        let Some(instance) = self.instance_containing(name) else {
            let mut instance = Entity::clone(self.entities.iter().find(|entity| entity.name == name)?);
            let overrides = std::mem::take(instance.overrides_mut()?);
            return (!overrides.is_empty()).then(|| Edit::Replace(instance.into()));
        };
        let written = self.override_of(name)?;
        let rest = field.and_then(|field| written.without(field));
        Some(Edit::Replace(instance.with_override(&name[instance.name.len() + 1..], rest).into()))
    }

    /// Turns the parts of `instance` into ordinary entities. They keep their names, so references stay valid.
    pub fn unpack_prefab(&self, instance: &Entity, files: &AssetFiles) -> Result<Vec<Edit>, Diagnostic> {
        let Scene { settings: expanded, mut entities } = self.expand_instance(instance, files)?;
        // A character among them keeps its own parts.
        let characters: Vec<_> =
            entities.iter().filter(|it| it.character.is_some()).map(|it| it.name.clone()).collect();
        entities.retain(|entity| !characters.iter().any(|character| is_under(&entity.name, character)));
        let used: BTreeSet<_> = entities.iter().map(|part| part.material_name()).collect();
        let mut imported_materials = expanded.materials;
        imported_materials
            .retain(|name, _| used.contains(name.as_str()) && !self.settings.materials.contains_key(name));
        let mut settings = Settings { tracks: expanded.tracks, ..self.settings.clone() };
        let materials = settings.adopt_materials(&imported_materials);
        let first = self.entities.iter().position(|entity| entity.name == instance.name).unwrap_or_default();
        let parts = entities.iter().enumerate().skip(1).map(|(index, part)| {
            let material = materials.get(part.material_name()).or(part.material.as_ref()).cloned();
            Edit::Insert { index: first + index, entity: Entity { material, ..Entity::clone(part) }.into() }
        });
        let emptied = Edit::Replace(Entity { prefab: None, ..instance.clone() }.into());
        Ok([Edit::Settings(settings.into()), emptied].into_iter().chain(parts).collect())
    }

    /// Makes a prefab of these entities, and the edits that replace them with an `instance` of it at `path`. The
    /// prefab's file paths are still relative to this scene's folder.
    pub fn pack_prefab(&self, names: &BTreeSet<String>, instance: &str, path: &str) -> (Scene, Vec<Edit>) {
        let mut excerpt = self.excerpt(names, IncludeConnections::Within);
        let includes = |excerpt: &Scene, name: &str| {
            let is_or_places = |it: &Arc<Entity>| it.name == name || it.has_parts() && is_under(name, &it.name);
            excerpt.entities.iter().any(is_or_places)
        };
        let outside = excerpt.entities.iter().flat_map(|it| it.joined()).filter(|name| !includes(&excerpt, name));
        let outside = outside.cloned().collect();
        // Connections to the rest of the scene stay in the scene.
        let left_behind =
            excerpt.dependants(outside, |it, name| it.is_connection() || it.parent.as_deref() == Some(name));
        excerpt.entities.retain(|entity| !left_behind.contains(&entity.name));

        let is_root = |entity: &Entity| entity.parent.as_ref().is_none_or(|parent| !includes(&excerpt, parent));
        let roots: Vec<_> = excerpt.entities.iter().filter(|it| is_root(it) && !it.is_connection()).collect();
        let parent = roots.first().and_then(|root| root.parent.clone());
        let level: Vec<_> = roots.iter().filter(|root| root.parent == parent).map(|root| root.position).collect();
        // The origin is under their centroid at y = 0, rounded to 0.25 m so that it is short to write.
        let origin = (level.iter().sum::<Vec3>() / level.len().max(1) as f32 * 4.0).round().with_y(0.0) / 4.0 + 0.0;

        let renamed = |name: &str| includes(&excerpt, name).then(|| format!("{instance}/{name}"));
        let (mut file, mut overrides) = (Scene { entities: Vec::new(), ..excerpt.clone() }, BTreeMap::new());
        // Tracks go into the prefab with their entities, and in the same space.
        let is_packed = |track: &Track| track.entity.as_deref().is_some_and(|name| includes(&excerpt, name));
        let (mut tracks, kept): (Vec<_>, Vec<_>) = self.settings.tracks.iter().cloned().partition(is_packed);
        for track in tracks.iter_mut().filter(|track| track.field.starts_with("position")) {
            if excerpt.entities.iter().any(|it| Some(&it.name) == track.entity.as_ref() && it.parent == parent) {
                let shift = track.path().1.map_or(origin, |axis| Vec3::splat(origin[axis]));
                track
                    .keys
                    .iter_mut()
                    .for_each(|key| key.value = key.value.with_components(key.value.components() - shift));
            }
        }
        let settings = (!tracks.is_empty()).then(|| Settings { tracks: kept.into(), ..self.settings.clone() });
        file.settings.tracks = tracks.into();
        for entity in &excerpt.entities {
            let mut wanted = Entity::clone(entity);
            if wanted.parent == parent {
                let position = ((wanted.position - origin).as_dvec3() * 1e5).round() / 1e5;
                (wanted.parent, wanted.position) = (None, position.as_vec3());
            }
            let mut alone = wanted.without(|name| !includes(&excerpt, name));
            file.entities.push(alone.clone().into());
            [&mut alone, &mut wanted].into_iter().for_each(|entity| entity.rename_references(renamed));
            overrides.extend(RawRon::between(&alone, &wanted).map(|written| (entity.name.clone(), written)));
        }

        let packed = excerpt.by_name();
        let mut edits: Vec<_> = (self.entities.iter())
            .filter_map(|entity| {
                if packed.contains_key(entity.name.as_str()) {
                    return Some(Edit::Remove { entity: entity.name.clone() });
                }
                let mut edited = Entity::clone(entity);
                edited.rename_references(renamed);
                (edited != **entity).then(|| Edit::Replace(edited.into()))
            })
            .collect();
        let prefab = Some(PrefabSpec { overrides, ..PrefabSpec::new(path) });
        let entity = Entity { name: instance.into(), parent, position: origin, prefab, ..Entity::default() }.into();
        let index = self.entities.iter().position(|it| packed.contains_key(it.name.as_str())).unwrap_or_default();
        edits.push(Edit::Insert { index, entity });
        edits.extend(settings.map(|settings| Edit::Settings(settings.into())));
        (file, edits)
    }

    /// A scene of `instance` followed by its parts, and by a character's garments, which change what is fitted to it.
    fn expand_instance(&self, instance: &Entity, files: &AssetFiles) -> Result<Scene, Diagnostic> {
        let is_worn = |it: &&Arc<Entity>| {
            instance.character.as_ref().is_some_and(|spec| it.meshes_from(&instance.name, spec) != [None; 2])
        };
        let entities =
            [instance.clone().into()].into_iter().chain(self.entities.iter().filter(is_worn).cloned()).collect();
        let alone = Scene { settings: self.settings.clone(), entities };
        alone.expanded(&mut assets::reader(files)).map_err(|mut errors| errors.remove(0).problem)
    }
}

impl Entity {
    fn with_override(&self, part: &str, written: Option<RawRon>) -> Self {
        let mut instance = self.clone();
        if let Some(overrides) = instance.overrides_mut() {
            overrides.remove(part);
            overrides.extend(written.map(|written| (part.to_owned(), written)));
        }
        instance
    }
}
