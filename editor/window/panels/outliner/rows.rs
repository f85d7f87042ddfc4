//! The hierarchy as a flat list, rebuilt only when a name, a parent, the search or a fold changes.

use crate::window::characters::NodePart;
use crate::window::engine::EngineState;
use halyard_runtime::physics::World;
use halyard_runtime::scene::Entity;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Clone)]
pub struct Row {
    pub name: Arc<str>,
    pub depth: usize,
    pub has_children: bool,
    /// False for an ancestor that is listed only to show where a match is.
    pub matches: bool,
}

#[derive(Default)]
pub struct Rows {
    pub listed: Arc<[Row]>,
    /// What the user has folded or unfolded.
    folded: BTreeMap<Arc<str>, bool>,
    /// Folded by default: prefab instances, characters and their nodes, and entities whose only children are ropes and joints.
    folded_by_default: BTreeSet<Arc<str>>,
    /// Every entity, each before its children.
    all: Vec<Row>,
    /// What `all` was made from.
    specs: Vec<Arc<Entity>>,
    checked: Option<(u64, u64)>,
    /// What `listed` was made for. `None` when it is stale.
    search: Option<String>,
}

impl Rows {
    pub fn update(&mut self, state: &EngineState, search: &str) {
        let version = (state.document.generation, state.presentation.revision);
        if self.checked.replace(version) != Some(version) {
            let specs = || state.frame.world.entities.values().map(|entity| &entity.spec);
            let is_same = |(new, old): (&Arc<Entity>, &Arc<Entity>)| {
                Arc::ptr_eq(new, old) || (new.name == old.name && new.parent == old.parent)
            };
            if specs().len() != self.specs.len() || !specs().zip(&self.specs).all(is_same) {
                (self.specs, self.all, self.search) = (specs().cloned().collect(), hierarchy(state), None);
                let parents = |are_connections: bool| -> BTreeSet<Arc<str>> {
                    let children =
                        specs().filter(|spec| (spec.rope.is_some() || spec.joint.is_some()) == are_connections);
                    children.filter_map(|spec| spec.parent.as_deref()).map(Arc::from).collect()
                };
                self.folded_by_default = &parents(true) - &parents(false);
                let is_node = |spec: &Entity| NodePart::of(&state.frame.world, spec).is_some();
                self.folded_by_default.extend(
                    specs().filter(|spec| spec.has_parts() || is_node(spec)).map(|spec| spec.name.as_str().into()),
                );
            }
        }
        if self.search.as_deref() != Some(search) {
            self.search = Some(search.into());
            self.listed =
                if search.is_empty() { self.unfolded() } else { self.matching(&search.to_lowercase()) }.into();
        }
    }

    pub fn is_folded(&self, name: &str) -> bool {
        self.folded.get(name).copied().unwrap_or_else(|| self.folded_by_default.contains(name))
    }

    pub fn fold(&mut self, name: &str, folded: bool) {
        if self.folded.insert(name.into(), folded) != Some(folded) {
            self.search = None;
        }
    }

    /// Unfolds all that is above an entity's row.
    pub fn reveal<'a>(&mut self, world: &'a World, name: &'a str) {
        let above = |name: &&'a str| listed_parent(world, &world.entities.get(*name)?.spec);
        std::iter::successors(Some(name), above).skip(1).for_each(|ancestor| self.fold(ancestor, false));
    }

    fn unfolded(&self) -> Vec<Row> {
        let mut max_depth = usize::MAX;
        let rows = self.all.iter().filter(|row| {
            let shown = row.depth <= max_depth;
            if shown {
                max_depth = if self.is_folded(&row.name) { row.depth } else { usize::MAX };
            }
            shown
        });
        rows.cloned().collect()
    }

    fn matching(&self, lower_case: &str) -> Vec<Row> {
        // In reverse order, the next row that is shallower than the last one kept is its parent.
        let (mut rows, mut depth) = (Vec::new(), 0);
        for row in self.all.iter().rev() {
            let matches = row.name.to_lowercase().contains(lower_case);
            if matches || row.depth < depth {
                depth = row.depth;
                rows.push(Row { matches, has_children: false, ..row.clone() });
            }
        }
        rows.reverse();
        rows
    }
}

/// A character's nodes are all its children, but they are listed as the tree that its file has.
fn listed_parent<'a>(world: &'a World, entity: &'a Entity) -> Option<&'a str> {
    NodePart::of(world, entity).and_then(|part| part.above(world)).or(entity.parent.as_deref())
}

fn hierarchy(state: &EngineState) -> Vec<Row> {
    let world = &state.frame.world;
    let mut children = BTreeMap::<Option<&str>, Vec<&Arc<str>>>::new();
    for (name, entity) in &world.entities {
        children.entry(listed_parent(world, &entity.spec)).or_default().push(name);
    }
    let is_node = |name: &str| NodePart::of(world, &world.entities[name].spec).is_some();
    children.values_mut().for_each(|names| names.sort_by_cached_key(|name| (is_node(name), natural_order(name))));
    let below = |parent, depth| children.get(&parent).into_iter().flatten().rev().map(move |&name| (name, depth));
    let (mut rows, mut pending) = (Vec::new(), below(None, 0).collect::<Vec<_>>());
    while let Some((name, depth)) = pending.pop() {
        let has_children = children.contains_key(&Some(&**name));
        rows.push(Row { name: name.clone(), depth, has_children, matches: true });
        pending.extend(below(Some(&**name), depth + 1));
    }
    rows
}

/// A case-insensitive natural sort key, which puts `plank 2` before `plank 10`.
fn natural_order(name: &str) -> Vec<u8> {
    let mut key = Vec::with_capacity(name.len() + 4);
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.extend([b'0', run.len().min(255) as u8]);
        }
        key.extend(run.iter().map(u8::to_ascii_lowercase));
    }
    key
}
