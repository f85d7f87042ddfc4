//! Edits of prefabs in a document: overriding a part, reverting it, unpacking a prefab and making one.

use super::{PrefabSpec, Verbatim, is_under};
use crate::assets;
use crate::assets::AssetFiles;
use crate::{Edit, Entity, Scene, Ties};
use glam::Vec3;
use halyard_core::Diagnostic;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

impl Scene {
    /// An edit as this document can take it. That of a part becomes an override in the entity that places it.
    pub fn authored_edit(&self, edit: Edit, files: &AssetFiles) -> Result<Edit, Diagnostic> {
        let name = match &edit {
            Edit::Replace(entity) => &entity.name,
            Edit::Move { entity, .. } | Edit::Remove { entity } => entity,
            Edit::Rename { entity, .. } | Edit::Reorder { entity, .. } => entity,
            Edit::Insert { .. } | Edit::Settings(_) => return Ok(edit),
        };
        let Some(placer) = self.placer_of(name) else { return Ok(edit) };
        let key = &name[placer.name.len() + 1..];
        let part_of = |placer: &Entity| {
            let part = self.placed(placer, files)?.entities.into_iter().find(|part| part.name == *name);
            part.ok_or_else(|| Diagnostic::error(format!("there is no entity named \"{name}\""), "add it first"))
        };
        let plain = placer.with_override(key, None);
        let written = match &edit {
            Edit::Replace(edited) => Verbatim::between(&*part_of(&plain)?, edited),
            &Edit::Move { position, rotation, .. } => {
                let edited = Entity { position, rotation, ..Entity::clone(&*part_of(placer)?) };
                Verbatim::between(&*part_of(&plain)?, &edited)
            }
            Edit::Remove { .. } => Some(Verbatim::leaving_out()),
            _ => {
                let cause = format!("\"{name}\" is a part of a prefab, which gives it its name and its order");
                return Err(Diagnostic::error(cause, "change the prefab's file, or unpack the prefab"));
            }
        };
        Ok(Edit::Replace(placer.with_override(key, written).into()))
    }

    /// What this document overrides in a part.
    pub fn override_of(&self, part: &str) -> Option<&Verbatim> {
        let placer = self.placer_of(part)?;
        placer.prefab.as_ref()?.overrides.get(&part[placer.name.len() + 1..])
    }

    /// Gives a part one field, or all of them, as its file has them. Of an entity that places a prefab, reverts every part.
    pub fn reverting(&self, name: &str, field: Option<&str>) -> Option<Edit> {
        let Some(placer) = self.placer_of(name) else {
            let mut placer = Entity::clone(self.entities.iter().find(|entity| entity.name == name)?);
            let overrides = std::mem::take(&mut placer.prefab.as_mut()?.overrides);
            return (!overrides.is_empty()).then(|| Edit::Replace(placer.into()));
        };
        let written = self.override_of(name)?;
        let rest = field.and_then(|field| written.without(field));
        Some(Edit::Replace(placer.with_override(&name[placer.name.len() + 1..], rest).into()))
    }

    /// Makes ordinary entities of the parts that `placer` places. They keep their names, so all that names them holds.
    pub fn unpacking(&self, placer: &Entity, files: &AssetFiles) -> Result<Vec<Edit>, Diagnostic> {
        let Scene { settings: placed, entities } = self.placed(placer, files)?;
        let used: BTreeSet<_> = entities.iter().map(|part| part.material_name()).collect();
        let mut brought = placed.materials;
        brought.retain(|name, _| used.contains(name.as_str()) && !self.settings.materials.contains_key(name));
        let mut settings = self.settings.clone();
        let materials = settings.adopt_materials(&brought);
        let first = self.entities.iter().position(|entity| entity.name == placer.name).unwrap_or_default();
        let parts = entities.iter().enumerate().skip(1).map(|(index, part)| {
            let material = materials.get(part.material_name()).or(part.material.as_ref()).cloned();
            Edit::Insert { index: first + index, entity: Entity { material, ..Entity::clone(part) }.into() }
        });
        let emptied = Edit::Replace(Entity { prefab: None, ..placer.clone() }.into());
        Ok([Edit::Settings(settings.into()), emptied].into_iter().chain(parts).collect())
    }

    /// A scene of these entities, and the edits that put `placer` in their stead, placing that scene from `path`.
    /// Its file paths are still from this scene's folder.
    pub fn packing(&self, names: &BTreeSet<String>, placer: &str, path: &str) -> (Scene, Vec<Edit>) {
        let mut excerpt = self.excerpt(names, Ties::Within);
        let held = |excerpt: &Scene, name: &str| {
            let is_or_places = |it: &Arc<Entity>| it.name == name || it.prefab.is_some() && is_under(name, &it.name);
            excerpt.entities.iter().any(is_or_places)
        };
        let outside = excerpt.entities.iter().flat_map(|it| it.ends()).filter(|end| !held(&excerpt, &end.entity));
        let outside = outside.map(|end| end.entity.clone()).collect();
        // What is tied to the rest of the scene stays in it.
        let staying = excerpt.dependants(outside, |it, name| it.is_tie() || it.parent.as_deref() == Some(name));
        excerpt.entities.retain(|entity| !staying.contains(&entity.name));

        let is_root = |entity: &Entity| entity.parent.as_ref().is_none_or(|parent| !held(&excerpt, parent));
        let roots: Vec<_> = excerpt.entities.iter().filter(|it| is_root(it) && !it.is_tie()).collect();
        let parent = roots.first().and_then(|root| root.parent.clone());
        let level: Vec<_> = roots.iter().filter(|root| root.parent == parent).map(|root| root.position).collect();
        // On the ground under their middle, at a place that takes little to write.
        let origin = (level.iter().sum::<Vec3>() / level.len().max(1) as f32 * 4.0).round().with_y(0.0) / 4.0 + 0.0;

        let renamed = |name: &str| held(&excerpt, name).then(|| format!("{placer}/{name}"));
        let (mut file, mut overrides) = (Scene { entities: Vec::new(), ..excerpt.clone() }, BTreeMap::new());
        for entity in &excerpt.entities {
            let mut wanted = Entity::clone(entity);
            if wanted.parent == parent {
                let position = ((wanted.position - origin).as_dvec3() * 1e5).round() / 1e5;
                (wanted.parent, wanted.position) = (None, position.as_vec3());
            }
            let mut alone = wanted.without(|name| !held(&excerpt, name));
            file.entities.push(alone.clone().into());
            [&mut alone, &mut wanted].into_iter().for_each(|entity| entity.rename_references(renamed));
            overrides.extend(Verbatim::between(&alone, &wanted).map(|written| (entity.name.clone(), written)));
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
        let entity = Entity { name: placer.into(), parent, position: origin, prefab, ..Entity::default() }.into();
        let index = self.entities.iter().position(|it| packed.contains_key(it.name.as_str())).unwrap_or_default();
        edits.push(Edit::Insert { index, entity });
        (file, edits)
    }

    /// `placer`, then its parts.
    fn placed(&self, placer: &Entity, files: &AssetFiles) -> Result<Scene, Diagnostic> {
        let alone = Scene { settings: self.settings.clone(), entities: vec![placer.clone().into()] };
        alone.expanded(&mut assets::reader(files)).map_err(|mut refusals| refusals.remove(0).problem)
    }
}

impl Entity {
    fn with_override(&self, part: &str, written: Option<Verbatim>) -> Self {
        let mut placer = self.clone();
        if let Some(prefab) = &mut placer.prefab {
            prefab.overrides.remove(part);
            prefab.overrides.extend(written.map(|written| (part.to_owned(), written)));
        }
        placer
    }
}
