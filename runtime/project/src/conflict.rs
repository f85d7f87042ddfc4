//! Merges a newly saved file with unsaved edits, and says where the two cannot both be had.

use halyard_scene::{Difference, Scene, differences};

/// The scene file has changed in a way that contradicts unsaved edits. Nothing is taken from it until a side is chosen.
#[derive(Clone, Debug, PartialEq)]
pub struct Conflict {
    pub differences: Vec<Difference>,
    /// The rule that the two would break together, if that is what parts them.
    pub broken_rule: Option<String>,
}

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
    let (our_way, their_way) = (theirs.with_changes(base, ours), ours.with_changes(base, theirs));
    let clashes = differences(&our_way, &their_way);
    let known = base.by_name();
    let is_reordered = !ours.entities.iter().filter_map(|entity| Some(known.get(entity.name.as_str())?.0)).is_sorted();
    let merged = match preferred {
        None if !clashes.is_empty() => return Err(Conflict { differences: clashes, broken_rule: None }),
        Some(Version::Editor) => our_way,
        None if is_reordered => our_way,
        _ => their_way,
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
