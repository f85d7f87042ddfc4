//! The last good version of a set of files. An update that fails validation is applied in part, file by file.

use halyard_core::Diagnostic;
use std::collections::BTreeSet;

#[derive(Clone, Default)]
pub struct Versions<T> {
    pub good: T,
    /// The last version read from disk. It is validated once, however often other files are saved.
    pub attempted: T,
    /// Why the two differ.
    pub problems: Vec<Diagnostic>,
}

/// A new version of the files, and the names of the changes that can be applied separately.
pub struct Update<T> {
    pub on_disk: T,
    pub changed: Vec<String>,
}

impl<T: Clone + PartialEq> Versions<T> {
    /// `with` gives the good version with only the named changes. Returns the version that was replaced, if one was.
    pub fn advance(
        &mut self,
        update: Update<T>,
        mut with: impl FnMut(&T, &BTreeSet<&str>) -> T,
        check: impl Fn(&T) -> Result<(), Diagnostic>,
        accept: impl FnOnce(&T) -> Result<(), Diagnostic>,
    ) -> Option<T> {
        if update.on_disk == self.attempted {
            return None;
        }
        self.problems.clear();
        self.attempted = update.on_disk;
        if self.attempted == self.good {
            return None;
        }
        let best = match check(&self.attempted) {
            Ok(()) => self.attempted.clone(),
            Err(problem) => {
                self.problems.push(problem);
                self.apply_partially(&update.changed, &mut with, check)
            }
        };
        if best == self.good {
            return None;
        }
        accept(&best).map_err(|problem| self.problems.push(problem)).ok()?;
        Some(std::mem::replace(&mut self.good, best))
    }

    /// Applies changes one at a time, and repeats while any succeeds, since one may depend on another.
    fn apply_partially(
        &mut self,
        changed: &[String],
        mut with: impl FnMut(&T, &BTreeSet<&str>) -> T,
        check: impl Fn(&T) -> Result<(), Diagnostic>,
    ) -> T {
        let mut taken = BTreeSet::new();
        let mut best = with(&self.good, &taken);
        loop {
            let (count, mut problems) = (taken.len(), Vec::new());
            for name in changed {
                if !taken.insert(name) {
                    continue;
                }
                let candidate = with(&self.good, &taken);
                let result =
                    if candidate == self.attempted { Err(self.problems[0].clone()) } else { check(&candidate) };
                match result {
                    Ok(()) => best = candidate,
                    Err(problem) => {
                        taken.remove(name.as_str());
                        problems.push(problem);
                    }
                }
            }
            if taken.len() == count {
                for problem in problems {
                    if !self.problems.contains(&problem) {
                        self.problems.push(problem);
                    }
                }
                return best;
            }
        }
    }
}
