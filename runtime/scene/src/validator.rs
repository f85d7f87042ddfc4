//! The checks that validation rules and lints are built from. The validator tracks the path to the current value, so
//! that an error can be located in the text without the rule seeing any text.

use crate::error::{MAX_ERRORS, SceneError};
use halyard_core::diagnostic::{closest, shortened};
use halyard_core::fields::Step;
use std::ops::RangeInclusive;

#[derive(Default)]
pub struct Validator<'a> {
    path: Vec<Step>,
    /// The entity that messages name.
    pub entity: Option<&'a str>,
    pub errors: Vec<(Vec<Step>, SceneError)>,
}

impl Validator<'_> {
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

    pub fn report(&mut self, cause: impl Into<String>, remedy: impl Into<String>) {
        if self.errors.len() < MAX_ERRORS {
            let error = SceneError::new(cause, remedy);
            let error = if let Some(name) = self.entity { error.of_entity(name) } else { error };
            self.errors.push((self.path.clone(), error));
        }
    }

    pub fn report_field(&mut self, field: &'static str, cause: impl Into<String>, remedy: impl Into<String>) {
        self.within(field, |check| check.report(cause, remedy));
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
                (min, u32::MAX) => format!("write at least {min}"),
                (min, max) => format!("write a whole number from {min} to {max}"),
            };
            self.report_field(field, format!("`{field}` cannot be {value}"), remedy);
        }
    }

    /// Reports a name that is not among `known`.
    pub fn unknown<'k>(&mut self, what: &str, name: &str, known: impl IntoIterator<Item = &'k str>) {
        // Finding a suggestion visits every name, so skip it once the error limit is reached.
        if self.errors.len() < MAX_ERRORS {
            let name = shortened(name);
            let (known, ending): (Vec<_>, _) = (known.into_iter().collect(), format!("/{name}"));
            let own = self.entity.and_then(|entity| entity.rsplit_once('/')).map(|(at, _)| format!("{at}{ending}"));
            let part =
                known.iter().copied().filter(|it| it.ends_with(&ending)).min_by_key(|it| own.as_deref() != Some(it));
            let remedy = match part.or_else(|| closest(&name, known)) {
                Some(suggestion) => format!("did you mean \"{suggestion}\"?"),
                None => format!("add that {what} to the scene, or name one that is there"),
            };
            self.report(format!("there is no {what} named \"{name}\""), remedy);
        }
    }

    pub fn in_range(&mut self, field: &str, value: f32, range: &RangeInclusive<f32>) {
        if range.contains(&value) {
            return;
        }
        let remedy = match (*range.start(), *range.end()) {
            (f32::MIN, f32::MAX) => "write a finite number".to_owned(),
            (min, f32::MAX) => format!("write a finite number, at least {min}"),
            (min, max) if min > 0.0 => format!("write a positive number, from {min} to {max}"),
            (min, max) => format!("write a number from {min} to {max}"),
        };
        self.report(format!("`{field}` cannot be {value:?}"), remedy);
    }
}
