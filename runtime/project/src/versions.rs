//! The last good version of a set of files, which takes on as much of a new version as passes its check.

use halyard_core::Diagnostic;
use std::collections::BTreeSet;

#[derive(Clone, Default)]
pub struct Versions<T> {
    pub good: T,
    /// What was last on disk. It is judged once, however often other files are saved.
    pub tried: T,
    /// Why the two differ.
    pub problems: Vec<Diagnostic>,
}

/// A new version of the files, and the parts that it can be taken in.
pub struct Offer<T> {
    pub whole: T,
    pub changed: Vec<String>,
}

impl<T: Clone + PartialEq> Versions<T> {
    /// `with` gives the good version with only the named changes. Returns the version that was replaced, if one was.
    pub fn advance(
        &mut self,
        offer: Offer<T>,
        mut with: impl FnMut(&T, &BTreeSet<&str>) -> T,
        check: impl Fn(&T) -> Result<(), Diagnostic>,
        accept: impl FnOnce(&T) -> Result<(), Diagnostic>,
    ) -> Option<T> {
        if offer.whole == self.tried {
            return None;
        }
        self.problems.clear();
        self.tried = offer.whole;
        if self.tried == self.good {
            return None;
        }
        let best = match check(&self.tried) {
            Ok(()) => self.tried.clone(),
            Err(problem) => {
                self.problems.push(problem);
                self.salvage(&offer.changed, &mut with, check)
            }
        };
        if best == self.good {
            return None;
        }
        accept(&best).map_err(|problem| self.problems.push(problem)).ok()?;
        Some(std::mem::replace(&mut self.good, best))
    }

    /// Takes changes one at a time, and goes round again while that helps, since one may need another.
    fn salvage(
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
                let verdict = if candidate == self.tried { Err(self.problems[0].clone()) } else { check(&candidate) };
                match verdict {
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
