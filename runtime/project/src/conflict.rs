//! Three-way merge of a newly saved scene file with unsaved edits.

use halyard_scene::{Difference, Scene, differences};

/// The scene file has changed in a way that contradicts unsaved edits. Nothing is taken from it until a side is chosen.
#[derive(Clone, Debug, PartialEq)]
pub struct Conflict {
    pub differences: Vec<Difference>,
    /// The validation rule that the merged scene would break, if that is the conflict.
    pub broken_rule: Option<String>,
}

/// The side that wins a [`Conflict`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Version {
    Editor,
    File,
}

/// `ours` and `theirs` both came from `base`. What only one of them changed is kept, whichever is `preferred`.
pub fn merge(base: &Scene, ours: &Scene, theirs: &Scene, preferred: Option<Version>) -> Result<Scene, Conflict> {
    if ours.is_same_as(base) {
        return Ok(theirs.clone());
    }
    let (ours_on_top, theirs_on_top) = (theirs.with_changes(base, ours), ours.with_changes(base, theirs));
    let conflicts = differences(&ours_on_top, &theirs_on_top);
    let known = base.by_name();
    let is_reordered = !ours.entities.iter().filter_map(|entity| Some(known.get(entity.name.as_str())?.0)).is_sorted();
    let merged = match preferred {
        None if !conflicts.is_empty() => return Err(Conflict { differences: conflicts, broken_rule: None }),
        Some(Version::Editor) => ours_on_top,
        None if is_reordered => ours_on_top,
        _ => theirs_on_top,
    };
    match (merged.validate(), preferred) {
        (Ok(()), _) => Ok(merged),
        (Err(_), Some(Version::Editor)) => Ok(ours.clone()),
        (Err(_), Some(Version::File)) => Ok(theirs.clone()),
        (Err(broken), None) => {
            Err(Conflict { differences: differences(ours, theirs), broken_rule: Some(broken.cause) })
        }
    }
}
