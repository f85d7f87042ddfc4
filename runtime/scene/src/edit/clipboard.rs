//! Copy and paste of entities and their materials, within a scene or between scenes.
//!
//! An excerpt is a scene that need not be valid: it may refer to entities that were not copied.

use crate::reader::Reader;
use crate::syntax::{Kind, Node};
use crate::{Edit, Entity, Material, Scene, Settings, Track, is_under};
use halyard_core::Diagnostic;
use halyard_core::files::normalize_text;
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Which ropes, springs and joints are copied with the entities that they connect.
#[derive(Clone, Copy, PartialEq)]
pub enum IncludeConnections {
    /// Those with both ends among the copied entities.
    Within,
    /// Also those from a copied dynamic body to a non-dynamic entity: a plank takes its ropes, a post does not.
    Hanging,
    All,
}

/// The edits that paste an excerpt.
pub struct Pasted {
    pub edits: Vec<Edit>,
    /// The new entities whose parents are not new.
    pub roots: Vec<String>,
}

impl Scene {
    /// Copies these entities with their children, connections, materials and tracks. A prefab instance is copied without its
    /// parts.
    pub fn excerpt(&self, names: &BTreeSet<String>, connections: IncludeConnections) -> Scene {
        let by_name = self.by_name();
        let with_children = |names| self.dependants(names, |entity, name| entity.parent.as_deref() == Some(name));
        let is_dynamic = |name: &str| by_name.get(name).is_some_and(|(_, it)| it.is_dynamic());
        let mut chosen = with_children(names.clone());
        loop {
            let is_included = |connection: &&Arc<Entity>| {
                let (inside, outside): (Vec<_>, Vec<_>) =
                    connection.joined().map(String::as_str).partition(|name| chosen.contains(*name));
                let hangs = || inside.iter().any(|it| is_dynamic(it)) && !outside.iter().any(|it| is_dynamic(it));
                let is_whole = inside.len() == 2 || connection.seam.is_some() && outside.is_empty();
                let is_wanted = is_whole || connections == IncludeConnections::Hanging && hangs();
                !chosen.contains(&connection.name)
                    && (is_wanted || connections == IncludeConnections::All && !inside.is_empty())
            };
            let more = self.entities.iter().filter(|entity| entity.is_connection()).filter(is_included);
            let more: BTreeSet<_> = more.map(|connection| connection.name.clone()).collect();
            if more.is_empty() {
                break;
            }
            chosen.extend(with_children(more));
        }
        let is_instance = |name: &str| chosen.contains(name) && by_name.get(name).is_some_and(|(_, it)| it.has_parts());
        let is_part = |name: &str| name.match_indices('/').any(|(at, _)| is_instance(&name[..at]));
        let mut excerpt = Scene::default();
        for entity in self.entities.iter().filter(|entity| chosen.contains(&entity.name)) {
            let material = self.settings.materials.get_key_value(entity.material_name());
            // A prefab brings its own materials, but not those that its overrides name.
            if let Some((name, material)) = material.filter(|(name, _)| !is_part(&entity.name) || !name.contains('/')) {
                excerpt.settings.materials.insert(name.clone(), material.clone());
            }
            excerpt.entities.extend((!is_part(&entity.name)).then(|| entity.clone()));
        }
        let tracks = self.settings.tracks.iter().filter(|it| it.entity.as_ref().is_some_and(|it| chosen.contains(it)));
        excerpt.settings.tracks = Arc::new(tracks.cloned().collect());
        excerpt
    }

    /// Pastes an excerpt under unused names. `exists` tells whether a name is in use. A reference to an entity outside
    /// the excerpt is kept if that entity exists, and otherwise treated as if it had been deleted.
    pub fn paste_edits(&self, excerpt: &Scene, exists: impl Fn(&str) -> bool) -> Pasted {
        let mut excerpt = excerpt.clone();
        let instances: Vec<_> = excerpt.entities.iter().filter(|it| it.has_parts()).cloned().collect();
        let own: BTreeSet<_> = excerpt.entities.iter().map(|entity| entity.name.clone()).collect();
        let mut missing = BTreeSet::new();
        for entity in excerpt.entities.iter_mut().map(Arc::make_mut) {
            let is_known = |name: &str| {
                own.contains(name) || exists(name) || instances.iter().any(|instance| is_under(name, &instance.name))
            };
            entity.parent.take_if(|parent| !is_known(parent));
            missing.extend(entity.references_mut().filter(|name| !is_known(name)).map(|name| name.clone()));
        }
        excerpt.removal_edits(&missing).into_iter().for_each(|edit| _ = excerpt.apply(edit));

        let (mut settings, mut edits) = (self.settings.clone(), Vec::new());
        let materials = settings.adopt_materials(&excerpt.settings.materials);
        let (mut renamed, mut given, mut numbers) = (BTreeMap::new(), BTreeSet::new(), BTreeMap::new());
        let mut names = Vec::new();
        for entity in &excerpt.entities {
            let wanted = Some(leaf(&entity.name)).filter(|name| !name.trim().is_empty()).unwrap_or("entity");
            let name = fresh_name(wanted, &mut numbers, |name| exists(name) || given.contains(name));
            given.insert(name.clone());
            renamed.entry(entity.name.as_str()).or_insert(name.clone());
            names.push(name);
        }
        let new_name = |name: &str| {
            renamed.get(name).cloned().or_else(|| {
                let instance = instances.iter().find(|instance| is_under(name, &instance.name))?;
                Some(format!("{}{}", renamed.get(instance.name.as_str())?, &name[instance.name.len()..]))
            })
        };
        for track in excerpt.settings.tracks.iter() {
            if let Some(entity) = track.entity.as_deref().and_then(new_name) {
                Arc::make_mut(&mut settings.tracks).push(Track { entity: Some(entity), ..track.clone() });
            }
        }
        let mut roots = Vec::new();
        for (original, name) in excerpt.entities.iter().zip(names) {
            let mut entity = Entity { name, ..Entity::clone(original) };
            entity.rename_references(new_name);
            entity.material = match materials.get(original.material_name()) {
                Some(name) => Some(name.clone()).filter(|name| original.material.is_some() || *name != entity.name),
                None => entity.material.take().filter(|name| settings.materials.contains_key(name)),
            };
            if entity.parent.as_ref().is_none_or(|parent| !given.contains(parent)) {
                roots.push((entity.is_connection(), entity.name.clone()));
            }
            edits.push(Edit::Insert { index: self.entities.len() + edits.len(), entity: entity.into() });
        }
        if settings != self.settings {
            edits.insert(0, Edit::Settings(settings.into()));
        }
        // Connections follow their ends, so moving the pasted roots need not move them.
        let has_other_roots = roots.iter().any(|(is_connection, _)| !is_connection);
        let roots = roots
            .into_iter()
            .filter(|(is_connection, _)| !(*is_connection && has_other_roots))
            .map(|(_, name)| name)
            .collect();
        Pasted { edits, roots }
    }
}

impl Settings {
    /// Adds the missing materials, renaming any that conflicts with an existing one. Returns the map from old names to
    /// new.
    pub(crate) fn adopt_materials(&mut self, materials: &BTreeMap<String, Material>) -> BTreeMap<String, String> {
        let adopt = |(name, material): (&String, &Material)| {
            let wanted = if self.materials.get(name) == Some(material) { name } else { leaf(name) };
            let differs = |name: &str| self.materials.get(name).is_some_and(|known| known != material);
            let here = fresh_name(wanted, &mut BTreeMap::new(), differs);
            self.materials.insert(here.clone(), material.clone());
            (name.clone(), here)
        };
        materials.iter().map(adopt).collect()
    }
}

fn leaf(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

/// `wanted` if it is free, or else the next free one of "plank 2", "plank 3". `numbers` caches the last for each stem.
pub fn fresh_name(wanted: &str, numbers: &mut BTreeMap<String, u64>, is_taken: impl Fn(&str) -> bool) -> String {
    if !is_taken(wanted) {
        return wanted.to_owned();
    }
    let stem = wanted.trim_end_matches(|character: char| character.is_ascii_digit());
    let (stem, written) = match wanted[stem.len()..].parse::<u32>() {
        Ok(number) if stem.ends_with([' ', '_', '-']) => (stem.to_owned(), u64::from(number)),
        _ => (format!("{wanted} "), 1),
    };
    let number = numbers.entry(stem.clone()).or_default();
    loop {
        *number = written.max(*number) + 1;
        let name = format!("{stem}{number}");
        if !is_taken(&name) {
            return name;
        }
    }
}

/// Parses clipboard text: a whole scene, a list of entities, or comma-separated entities.
pub fn parse_excerpt(text: &str) -> Result<Scene, Diagnostic> {
    let text = &format!("[{}\n]", normalize_text(text));
    let root = Node::parse(text)?;
    let field = |node, name: &'static str| Node::child(node, text, &name.into());
    let mut excerpt = Scene::default();
    let list = match &*root.children {
        [list] if list.kind == Kind::List => list,
        [scene] => match field(scene, "entities") {
            Some(list) => {
                let skipped = &["version", "entities"];
                excerpt.settings = Settings::deserialize(Reader::new(text, scene, "Scene").skipping(skipped))?;
                list
            }
            None => &root,
        },
        _ => &root,
    };
    excerpt.entities = Vec::deserialize(Reader::new(text, list, "entities"))?;
    Ok(excerpt)
}
