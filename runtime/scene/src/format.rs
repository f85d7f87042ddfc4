//! Parses and validates a scene file. Every diagnostic has a line and a column.

use crate::error::{MAX_ERRORS, SceneError};
use crate::reader::Reader;
use crate::syntax::Node;
use crate::{Entity, Scene, Settings, is_under, lints, rules};
use halyard_core::Diagnostic;
use halyard_core::fields::Step;
use halyard_core::files::{MAX_TEXT_BYTES, normalize_text, too_large};
use serde::Deserialize;
use std::sync::Arc;

/// The newest scene format that this release reads.
const VERSION: u32 = 1;

/// Reads and validates a scene. `file` only labels the problems, which come in the order of the text.
pub fn parse(file: &str, text: &str) -> Result<Scene, Vec<Diagnostic>> {
    if text.len() as u64 > MAX_TEXT_BYTES {
        return Err(vec![too_large().in_file(file)]);
    }
    let text = &normalize_text(text);
    read(text).map_err(|mut errors| {
        errors.sort_by_key(|error| error.offset);
        let locate = |error: SceneError| {
            let offset = error.offset.unwrap_or_default();
            Diagnostic::from(error).in_file(file).at_offset(text, offset)
        };
        errors.into_iter().map(locate).collect()
    })
}

/// The lint warnings for `scene`, which [`parse`] made from `text`.
pub fn warnings(file: &str, text: &str, scene: &Scene) -> Vec<Diagnostic> {
    let lints = lints::find(scene);
    if lints.is_empty() {
        return Vec::new();
    }
    let text = &normalize_text(text);
    let root = Node::parse(text).ok();
    let list = root.as_ref().and_then(|root| root.child(text, &"entities".into()));
    let listed = list.map_or(0, |list| list.without_some(text).children.len());
    let locate = |(path, lint): (Vec<Step>, SceneError)| {
        let path = match path[..] {
            // A prefab's part is not in this text, so point at the instance.
            [_, Step::Index(index), ..] if index >= listed => {
                let is_instance = |it: &Arc<Entity>| it.has_parts() && is_under(&scene.entities[index].name, &it.name);
                let instance = scene.entities.iter().position(is_instance).unwrap_or(index);
                let field = if scene.entities[instance].character.is_some() { "character" } else { "prefab" };
                vec!["entities".into(), instance.into(), field.into()]
            }
            _ => path,
        };
        let offset = root.as_ref().map_or(0, |root| root.nearest(text, &path).span.start);
        Diagnostic::warning(lint.cause, lint.remedy).in_file(file).at_offset(text, offset)
    };
    lints.into_iter().map(locate).collect()
}

/// Locates a diagnostic at the value with this path in a scene's text.
pub fn point_at(problem: Diagnostic, text: &str, path: &[Step]) -> Diagnostic {
    let Ok(root) = Node::parse(text) else { return problem };
    problem.at_offset(text, root.nearest(text, path).span.start)
}

fn read(text: &str) -> Result<Scene, Vec<SceneError>> {
    let root = Node::parse(text).map_err(|error| vec![error])?;
    let field = |name: &'static str| root.child(text, &name.into()).map(|node| Reader::new(text, node, name));
    // Check the version first: a newer file may have unknown fields that are not the user's mistake.
    field("version").map_or(Ok(()), check_version).map_err(|error| vec![error])?;

    let (mut scene, mut errors) = (Scene::default(), Vec::new());
    match Settings::deserialize(Reader::new(text, &root, "Scene").skipping(&["version", "entities"])) {
        Ok(settings) => scene.settings = settings,
        Err(error) => errors.push(error),
    }
    let listed = field("entities").and_then(|list| list.items().map_err(|error| errors.push(error)).ok());
    for item in listed.into_iter().flatten() {
        match (Entity::deserialize(item), item.node().child(text, &"name".into())) {
            (Ok(entity), _) => scene.entities.push(Arc::new(entity)),
            (Err(error), Some(name)) => errors.push(error.of_entity(&name.string(text))),
            (Err(error), None) => errors.push(error),
        }
        if errors.len() == MAX_ERRORS {
            break;
        }
    }
    if errors.is_empty() {
        let violations = rules::check(&scene).into_iter();
        errors.extend(violations.map(|(path, error)| error.at(root.nearest(text, &path).span.start)));
    }
    if errors.is_empty() { Ok(scene) } else { Err(errors) }
}

fn check_version(written: Reader) -> Result<(), SceneError> {
    let error = match u32::deserialize(written)? {
        1..=VERSION => return Ok(()),
        0 => SceneError::new("there is no scene version 0", format!("write `version: {VERSION}`, or leave it out")),
        newer => SceneError::new(
            format!("this scene is version {newer}, from a newer Halyard; this one reads up to version {VERSION}"),
            "update Halyard to open it",
        ),
    };
    Err(error.at(written.node().span.start))
}
