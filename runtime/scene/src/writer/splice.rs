//! Changes a scene's text only where the scene has changed.

use super::brackets::{Entry, indent_at, rewrite_items};
use super::defaults::with_defaults_marked;
use super::style::Style;
use super::value::{Form, Group, Item, Value, quoted};
use crate::Scene;
use crate::syntax::{Kind, Node};
use std::collections::BTreeSet;

pub struct Splicer<'a> {
    pub text: &'a str,
    pub style: Style<'a>,
}

impl Splicer<'_> {
    /// The new text of `root`, which parses as `old`.
    pub fn scene(&self, root: &Node, old: &Scene, new: &Scene, renames: &[(String, String)]) -> String {
        let list = root.child(self.text, &"entities".into()).filter(|list| list.kind == Kind::List);
        let entities = match list {
            Some(list) => [self.written(list), self.entities(list, old, new, renames)].map(Value::Atom),
            None => [old, new].map(|scene| {
                let items =
                    scene.entities.iter().map(|entity| Item::new("", with_defaults_marked(&**entity))).collect();
                Value::Group(Group { items, ..Group::new(Form::List, "") })
            }),
        };
        let mut wholes = [old, new].map(|scene| with_defaults_marked(&scene.settings));
        for (whole, entities) in wholes.iter_mut().zip(entities) {
            if let Value::Group(group) = whole {
                group.items.push(Item::new("entities", entities));
            }
        }
        self.value(root, &wholes[0], &wholes[1])
    }

    fn entities(&self, list: &Node, old: &Scene, new: &Scene, renames: &[(String, String)]) -> String {
        let (before, after, mut taken) = (old.by_name(), new.by_name(), BTreeSet::new());
        let mut old_index = |name: &str| {
            before.get(name).map(|found| found.0).or_else(|| {
                let mut name = name;
                let mut earlier = renames.iter().rev().filter_map(|(from, to)| {
                    (to == name).then(|| name = from)?;
                    before.get(name).filter(|_| !after.contains_key(name)).map(|found| found.0)
                });
                earlier.find(|index| taken.insert(*index))
            })
        };
        let old_indices: Vec<_> = (new.entities.iter())
            .map(|entity| old_index(&entity.name).ok_or_else(|| Item::new("", with_defaults_marked(&**entity))))
            .collect();
        let entries = old_indices.iter().zip(&new.entities).map(|(place, entity)| match place {
            Ok(index) if old.entities[*index] == *entity => Entry::Kept(*index, self.written(&list.children[*index])),
            Ok(index) => Entry::Kept(
                *index,
                self.value(
                    &list.children[*index],
                    &with_defaults_marked(&*old.entities[*index]),
                    &with_defaults_marked(&**entity),
                ),
            ),
            Err(item) => Entry::New(item),
        });
        rewrite_items(self.text, list, entries.collect(), self.style)
    }

    fn written(&self, node: &Node) -> String {
        self.text[node.span.clone()].to_owned()
    }

    /// The text of `outer` with that of `inner` replaced.
    fn around(&self, outer: &Node, inner: &Node, new: &str) -> String {
        [&self.text[outer.span.start..inner.span.start], new, &self.text[inner.span.end..outer.span.end]].concat()
    }

    fn value(&self, whole: &Node, old: &Value, new: &Value) -> String {
        if old == new {
            return self.written(whole);
        }
        let node = if *new == Value::Absent { whole } else { whole.without_some(self.text) };
        let spliced = match (old, new) {
            (Value::Group(old), Value::Group(new)) if (old.form, old.variant) == (new.form, new.variant) => {
                self.group(node, old, new)
            }
            _ => None,
        };
        let reformat = || self.style.value(new, indent_at(self.text, node.span.start), 0);
        self.around(whole, node, &spliced.unwrap_or_else(reformat))
    }

    /// `None` if the existing text is in a form that cannot be edited in place.
    fn group(&self, node: &Node, old: &Group, new: &Group) -> Option<String> {
        let entries = match (new.form, &*node.children) {
            _ if !matches!(node.kind, Kind::Group | Kind::List | Kind::Map) => return None,
            // Strict RON doubles the brackets.
            (Form::Fields(_), [inner]) if inner.children.first().is_some_and(|first| first.kind == Kind::Pair) => {
                return Some(self.around(node, inner, &self.group(inner, old, new)?));
            }
            (Form::Fields(_) | Form::Map, _) => self.keyed(node, old, new)?,
            (_, children) if children.len() == old.items.len() => self.listed(node, &old.items, &new.items),
            _ => return None,
        };
        Some(rewrite_items(self.text, node, entries, self.style))
    }

    fn keyed<'v>(&self, node: &Node, old: &Group, new: &'v Group) -> Option<Vec<Entry<'v>>> {
        let rank = |key: &str| new.items.iter().position(|item| item.key == key);
        let mut entries = Vec::new();
        for (index, child) in node.children.iter().enumerate() {
            let (key, value) = child.pair()?;
            let key = key.string(self.text);
            let key = if new.form == Form::Map { quoted(&key) } else { key };
            let text = match (old.get(&key), new.get(&key)) {
                (None, None) => self.written(child),
                (Some(_), None) => continue,
                (old, Some(new)) => {
                    let old = old.map_or(&Value::Absent, |old| &old.value);
                    let is_empty = matches!(&new.value, Value::Group(group) if group.items.is_empty());
                    if *old != new.value && new.is_default && (is_empty || new.value == Value::Absent) {
                        continue;
                    }
                    self.around(child, value, &self.value(value, old, &new.value))
                }
            };
            entries.push((rank(&key), Entry::Kept(index, text)));
        }
        for (own, item) in new.items.iter().enumerate().filter(|(_, item)| !item.is_default) {
            if old.get(&item.key) != Some(item) && entries.iter().all(|(rank, _)| *rank != Some(own)) {
                // A new field goes after those declared before it. A new map entry goes last.
                let after = entries.iter().rposition(|(rank, _)| *rank < Some(own) || new.form == Form::Map);
                entries.insert(after.map_or(0, |after| after + 1), (Some(own), Entry::New(item)));
            }
        }
        Some(entries.into_iter().map(|(_, entry)| entry).collect())
    }

    fn listed<'v>(&self, node: &Node, old: &[Item], new: &'v [Item]) -> Vec<Entry<'v>> {
        let same_at_end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
        let entry = |(place, item): (usize, &'v Item)| {
            let index = match new.len() - place {
                from_end if from_end <= same_at_end => old.len() - from_end,
                _ if place < old.len() - same_at_end => place,
                _ => return Entry::New(item),
            };
            Entry::Kept(index, self.value(&node.children[index], &old[index].value, &item.value))
        };
        new.iter().enumerate().map(entry).collect()
    }
}
