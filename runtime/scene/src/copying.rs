//! Copies entities out of one scene and into the same or another, with their materials.
//!
//! An excerpt is a scene that need not be valid: it may name entities that were left behind.

use super::reader::Reader;
use super::syntax::{Kind, Node};
use super::{Edit, Entity, Material, Scene, Settings, is_under};
use halyard_core::Diagnostic;
use halyard_core::files::plain;
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Which ropes, springs and joints come along with the entities that they tie.
#[derive(Clone, Copy, PartialEq)]
pub enum Ties {
    /// Those with both ends among them.
    Within,
    /// Also those by which a dynamic body hangs from anything but another: a plank takes its ropes, a post does not.
    Hanging,
    All,
}

/// What adds an excerpt to a scene.
pub struct Pasted {
    pub edits: Vec<Edit>,
    /// The new entities, less those that are under another of them.
    pub roots: Vec<String>,
}

impl Scene {
    /// These entities with their children, ties and materials. The parts of a prefab are left to what places them.
    pub fn excerpt(&self, names: &BTreeSet<String>, ties: Ties) -> Scene {
        let by_name = self.by_name();
        let with_children = |names| self.dependants(names, |entity, name| entity.parent.as_deref() == Some(name));
        let is_dynamic = |name: &str| by_name.get(name).is_some_and(|(_, it)| it.is_dynamic());
        let mut chosen = with_children(names.clone());
        loop {
            let comes = |tie: &&Arc<Entity>| {
                let (inside, outside): (Vec<_>, Vec<_>) =
                    tie.ends().map(|end| end.entity.as_str()).partition(|name| chosen.contains(*name));
                let hangs = || inside.iter().any(|it| is_dynamic(it)) && !outside.iter().any(|it| is_dynamic(it));
                let is_wanted = inside.len() == 2 || ties == Ties::Hanging && hangs();
                !chosen.contains(&tie.name) && (is_wanted || ties == Ties::All && !inside.is_empty())
            };
            let more = self.entities.iter().filter(|entity| entity.is_tie()).filter(comes);
            let more: BTreeSet<_> = more.map(|tie| tie.name.clone()).collect();
            if more.is_empty() {
                break;
            }
            chosen.extend(with_children(more));
        }
        let places = |name: &str| chosen.contains(name) && by_name.get(name).is_some_and(|(_, it)| it.prefab.is_some());
        let is_part = |name: &str| name.match_indices('/').any(|(at, _)| places(&name[..at]));
        let mut excerpt = Scene::default();
        for entity in self.entities.iter().filter(|entity| chosen.contains(&entity.name)) {
            let material = self.settings.materials.get_key_value(entity.material_name());
            // A prefab brings its own materials, but not those that its overrides name.
            if let Some((name, material)) = material.filter(|(name, _)| !is_part(&entity.name) || !name.contains('/')) {
                excerpt.settings.materials.insert(name.clone(), material.clone());
            }
            excerpt.entities.extend((!is_part(&entity.name)).then(|| entity.clone()));
        }
        excerpt
    }

    /// Adds an excerpt to this document under fresh names. `exists` knows every name in use. What the excerpt names
    /// outside itself is kept if it exists, and otherwise treated as deleted.
    pub fn pasting(&self, excerpt: &Scene, exists: impl Fn(&str) -> bool) -> Pasted {
        let mut excerpt = excerpt.clone();
        let placers: Vec<_> = excerpt.entities.iter().filter(|it| it.prefab.is_some()).cloned().collect();
        let own: BTreeSet<_> = excerpt.entities.iter().map(|entity| entity.name.clone()).collect();
        let mut missing = BTreeSet::new();
        for entity in excerpt.entities.iter_mut().map(Arc::make_mut) {
            let is_known = |name: &str| {
                own.contains(name) || exists(name) || placers.iter().any(|placer| is_under(name, &placer.name))
            };
            entity.parent.take_if(|parent| !is_known(parent));
            missing.extend(entity.references_mut().filter(|name| !is_known(name)).map(|name| name.clone()));
        }
        excerpt.removing(&missing).into_iter().for_each(|edit| _ = excerpt.apply(edit));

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
        let mut roots = Vec::new();
        for (original, name) in excerpt.entities.iter().zip(names) {
            let mut entity = Entity { name, ..Entity::clone(original) };
            entity.rename_references(|name| {
                renamed.get(name).cloned().or_else(|| {
                    let placer = placers.iter().find(|placer| is_under(name, &placer.name))?;
                    Some(format!("{}{}", renamed.get(placer.name.as_str())?, &name[placer.name.len()..]))
                })
            });
            entity.material = match materials.get(original.material_name()) {
                Some(name) => Some(name.clone()).filter(|name| original.material.is_some() || *name != entity.name),
                None => entity.material.take().filter(|name| settings.materials.contains_key(name)),
            };
            if entity.parent.as_ref().is_none_or(|parent| !given.contains(parent)) {
                roots.push((entity.is_tie(), entity.name.clone()));
            }
            edits.push(Edit::Insert { index: self.entities.len() + edits.len(), entity: entity.into() });
        }
        if settings != self.settings {
            edits.insert(0, Edit::Settings(settings.into()));
        }
        // Ties follow what they hold, so moving the copy need not move them.
        let has_things = roots.iter().any(|(is_tie, _)| !is_tie);
        let roots = roots.into_iter().filter(|(is_tie, _)| !(*is_tie && has_things)).map(|(_, name)| name).collect();
        Pasted { edits, roots }
    }
}

impl Settings {
    /// Adds those that it lacks, and says what each is called here. One that differs from its namesake is renamed.
    pub(super) fn adopt_materials(&mut self, materials: &BTreeMap<String, Material>) -> BTreeMap<String, String> {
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

/// `wanted` if it is free, or else the next free one of "plank 2", "plank 3". `numbers` holds the last for each stem.
pub fn fresh_name(wanted: &str, numbers: &mut BTreeMap<String, u64>, is_taken: impl Fn(&str) -> bool) -> String {
    if !is_taken(wanted) {
        return wanted.to_owned();
    }
    let stem = wanted.trim_end_matches(|letter: char| letter.is_ascii_digit());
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

/// Reads a whole scene, a list of entities, or entities with commas between them, as a text editor would give them.
pub fn parse_excerpt(text: &str) -> Result<Scene, Diagnostic> {
    let text = &format!("[{}\n]", plain(text));
    let root = Node::parse(text)?;
    let field = |node, name: &'static str| Node::child(node, text, &name.into());
    let mut excerpt = Scene::default();
    let list = match &*root.children {
        [list] if list.kind == Kind::List => list,
        [scene] => match field(scene, "entities") {
            Some(list) => {
                let aside = &["version", "entities"];
                excerpt.settings = Settings::deserialize(Reader::new(text, scene, "Scene").setting_aside(aside))?;
                list
            }
            None => &root,
        },
        _ => &root,
    };
    excerpt.entities = Vec::deserialize(Reader::new(text, list, "entities"))?;
    Ok(excerpt)
}
