//! The words that validation rules are written in. It tracks the way to the value in hand, so that a broken rule can
//! be found in the text without the rule knowing of any text.

use super::fault::{Fault, MOST_FAULTS, Step, shortened};
use halyard_core::diagnostic::closest;
use std::ops::RangeInclusive;

#[derive(Default)]
pub struct Checker<'a> {
    path: Vec<Step>,
    /// The entity that messages name.
    pub entity: Option<&'a str>,
    pub faults: Vec<(Vec<Step>, Fault)>,
}

impl Checker<'_> {
    pub fn within(&mut self, step: impl Into<Step>, rules: impl FnOnce(&mut Self)) {
        self.path.push(step.into());
        rules(self);
        self.path.pop();
    }

    pub fn each<T>(
        &mut self,
        field: &'static str,
        items: impl IntoIterator<Item = T>,
        mut rules: impl FnMut(&mut Self, T),
    ) {
        self.within(field, |check| {
            for (index, item) in items.into_iter().enumerate() {
                check.within(index, |check| rules(check, item));
            }
        });
    }

    pub fn refuse(&mut self, cause: impl Into<String>, remedy: impl Into<String>) {
        if self.faults.len() < MOST_FAULTS {
            let fault = Fault::new(cause, remedy);
            let fault = if let Some(name) = self.entity { fault.of_entity(name) } else { fault };
            self.faults.push((self.path.clone(), fault));
        }
    }

    pub fn refuse_field(&mut self, field: &'static str, cause: impl Into<String>, remedy: impl Into<String>) {
        self.within(field, |check| check.refuse(cause, remedy));
    }

    pub fn number(&mut self, field: &'static str, value: f32, range: RangeInclusive<f32>) {
        self.within(field, |check| check.in_range(field, value, &range));
    }

    pub fn vector(&mut self, field: &'static str, values: &[f32], range: RangeInclusive<f32>) {
        self.each(field, values, |check, value| check.in_range(field, *value, &range));
    }

    pub fn count(&mut self, field: &'static str, value: u32, range: RangeInclusive<u32>) {
        if !range.contains(&value) {
            let remedy = match range.into_inner() {
                (least, u32::MAX) => format!("write at least {least}"),
                (least, most) => format!("write a whole number from {least} to {most}"),
            };
            self.refuse_field(field, format!("`{field}` cannot be {value}"), remedy);
        }
    }

    /// Reports a name that is not among `known`.
    pub fn unknown<'k>(&mut self, what: &str, name: &str, known: impl IntoIterator<Item = &'k str>) {
        // Looking for a suggestion visits every name, so it must not happen once for each of them.
        if self.faults.len() < MOST_FAULTS {
            let name = shortened(name);
            let (known, ending): (Vec<_>, _) = (known.into_iter().collect(), format!("/{name}"));
            let own = self.entity.and_then(|entity| entity.rsplit_once('/')).map(|(at, _)| format!("{at}{ending}"));
            let part =
                known.iter().copied().filter(|it| it.ends_with(&ending)).min_by_key(|it| own.as_deref() != Some(it));
            let remedy = match part.or_else(|| closest(&name, known)) {
                Some(meant) => format!("did you mean \"{meant}\"?"),
                None => format!("add that {what} to the scene, or name one that is there"),
            };
            self.refuse(format!("there is no {what} named \"{name}\""), remedy);
        }
    }

    fn in_range(&mut self, field: &str, value: f32, range: &RangeInclusive<f32>) {
        if range.contains(&value) {
            return;
        }
        let remedy = match (*range.start(), *range.end()) {
            (f32::MIN, f32::MAX) => "write a finite number".to_owned(),
            (least, f32::MAX) => format!("write a finite number, at least {least}"),
            (least, most) if least > 0.0 => format!("write a positive number, from {least} to {most}"),
            (least, most) => format!("write a number from {least} to {most}"),
        };
        self.refuse(format!("`{field}` cannot be {value:?}"), remedy);
    }
}
