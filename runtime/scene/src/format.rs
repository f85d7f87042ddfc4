//! A scene file's text to a valid [`Scene`], or to problems that each have a line and a column.

use super::fault::{Fault, MOST_FAULTS, Step};
use super::reader::Reader;
use super::syntax::Node;
use super::{Entity, Scene, Settings, doubts, is_under, rules};
use halyard_core::Diagnostic;
use halyard_core::files::{TEXT_LIMIT, plain, too_large};
use serde::Deserialize;
use std::sync::Arc;

/// The newest scene format that this release reads.
const VERSION: u32 = 1;

/// Reads and validates a scene. `file` only labels the problems, which come in the order of the text.
pub fn parse(file: &str, text: &str) -> Result<Scene, Vec<Diagnostic>> {
    if text.len() as u64 > TEXT_LIMIT {
        return Err(vec![too_large().in_file(file)]);
    }
    let text = &plain(text);
    read(text).map_err(|mut faults| {
        faults.sort_by_key(|fault| fault.offset);
        let locate = |fault: Fault| {
            let offset = fault.offset.unwrap_or_default();
            Diagnostic::from(fault).in_file(file).at_offset(text, offset)
        };
        faults.into_iter().map(locate).collect()
    })
}

/// What is doubtful in `scene`, which [`parse`] made of `text`.
pub fn warnings(file: &str, text: &str, scene: &Scene) -> Vec<Diagnostic> {
    let doubts = doubts::find(scene);
    if doubts.is_empty() {
        return Vec::new();
    }
    let text = &plain(text);
    let root = Node::parse(text).ok();
    let list = root.as_ref().and_then(|root| root.child(text, &"entities".into()));
    let listed = list.map_or(0, |list| list.without_some(text).children.len());
    let locate = |(path, doubt): (Vec<Step>, Fault)| {
        let path = match path[..] {
            // A part is in no place in this text, so its doubts go to what places it.
            [_, Step::Index(index), ..] if index >= listed => {
                let places = |it: &Arc<Entity>| it.prefab.is_some() && is_under(&scene.entities[index].name, &it.name);
                let placer = scene.entities.iter().position(places).unwrap_or(index);
                vec!["entities".into(), placer.into(), "prefab".into()]
            }
            _ => path,
        };
        let offset = root.as_ref().map_or(0, |root| root.nearest(text, &path).span.start);
        Diagnostic::warning(doubt.cause, doubt.remedy).in_file(file).at_offset(text, offset)
    };
    doubts.into_iter().map(locate).collect()
}

/// Gives a problem the place of a value in a scene's text.
pub fn point_at(problem: Diagnostic, text: &str, path: &[Step]) -> Diagnostic {
    let Ok(root) = Node::parse(text) else { return problem };
    problem.at_offset(text, root.nearest(text, path).span.start)
}

fn read(text: &str) -> Result<Scene, Vec<Fault>> {
    let root = Node::parse(text).map_err(|fault| vec![fault])?;
    let field = |name: &'static str| root.child(text, &name.into()).map(|node| Reader::new(text, node, name));
    // A newer file may be full of unknown fields, none of which is the user's mistake.
    field("version").map_or(Ok(()), check_version).map_err(|fault| vec![fault])?;

    let (mut scene, mut faults) = (Scene::default(), Vec::new());
    match Settings::deserialize(Reader::new(text, &root, "Scene").setting_aside(&["version", "entities"])) {
        Ok(settings) => scene.settings = settings,
        Err(fault) => faults.push(fault),
    }
    let listed = field("entities").and_then(|list| list.items().map_err(|fault| faults.push(fault)).ok());
    for item in listed.into_iter().flatten() {
        match (Entity::deserialize(item), item.node().child(text, &"name".into())) {
            (Ok(entity), _) => scene.entities.push(Arc::new(entity)),
            (Err(fault), Some(name)) => faults.push(fault.of_entity(&name.string(text))),
            (Err(fault), None) => faults.push(fault),
        }
        if faults.len() == MOST_FAULTS {
            break;
        }
    }
    if faults.is_empty() {
        let broken = rules::check(&scene).into_iter();
        faults.extend(broken.map(|(path, fault)| fault.at(root.nearest(text, &path).span.start)));
    }
    if faults.is_empty() { Ok(scene) } else { Err(faults) }
}

fn check_version(written: Reader) -> Result<(), Fault> {
    let fault = match u32::deserialize(written)? {
        1..=VERSION => return Ok(()),
        0 => Fault::new("there is no scene version 0", format!("write `version: {VERSION}`, or leave it out")),
        newer => Fault::new(
            format!("this scene is version {newer}, from a newer Halyard; this one reads up to version {VERSION}"),
            "update Halyard to open it",
        ),
    };
    Err(fault.at(written.node().span.start))
}
