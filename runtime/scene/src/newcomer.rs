//! One entity that is to join a running scene, read and checked as it would be in a file.

use super::fault::Step;
use super::reader::Reader;
use super::syntax::Node;
use super::{Entity, Scene, Settings, rules};
use halyard_core::Diagnostic;
use serde::Deserialize;
use std::collections::BTreeSet;
use std::sync::Arc;

pub fn parse_entity(text: &str) -> Result<Entity, Diagnostic> {
    Ok(Entity::deserialize(Reader::new(text, &Node::parse(text)?, "entity"))?)
}

/// The first rule that `entity` breaks among `others`, which `find` knows by name. They may break rules themselves,
/// since play removes what they name.
pub fn check_newcomer<'a>(
    entity: &Arc<Entity>,
    settings: &Settings,
    find: impl Fn(&str) -> Option<&'a Arc<Entity>>,
    others: impl Iterator<Item = &'a Arc<Entity>>,
) -> Result<(), Diagnostic> {
    if entity.prefab.is_some() {
        return Err(Diagnostic::error("a script cannot place a prefab", "place it in the scene file"));
    }
    let check = |entities: Vec<Arc<Entity>>| {
        let mut faults = rules::check_whole(&Scene { settings: settings.clone(), entities }).into_iter();
        let own = faults.find(|(path, _)| matches!(path[..], [_, Step::Index(0), ..]));
        own.map_or(Ok(()), |(_, fault)| Err(fault.into()))
    };
    // What it depends on is enough to pass it. Only a refusal needs every name, for its suggestion.
    let (mut needed, mut seen, mut next) = (vec![entity.clone()], BTreeSet::new(), 0);
    while let Some(dependant) = needed.get(next).cloned() {
        let names = dependant.parent.as_deref().into_iter().chain(holders_of(&dependant));
        let named = names.filter_map(&find).filter(|other| seen.insert(other.name.as_str()));
        needed.extend(named.cloned());
        next += 1;
    }
    check(needed).or_else(|_| check([entity.clone()].into_iter().chain(others.cloned()).collect()))
}

/// The entities that its ends and its pins name.
pub fn holders_of(entity: &Entity) -> impl Iterator<Item = &str> {
    let ends = (entity.rope.iter().flat_map(|rope| rope.from.iter().chain(&rope.to)))
        .chain(entity.spring.iter().flat_map(|spring| spring.from.iter().chain(&spring.to)))
        .chain(entity.joint.iter().flat_map(|joint| [&joint.from, &joint.to]));
    let pins = entity.pins().iter().flat_map(|pins| &pins.to);
    ends.map(|end| &end.entity).chain(pins).map(String::as_str)
}
