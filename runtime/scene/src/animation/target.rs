//! Reads and writes the field that a track names.

use crate::{KeyValue, Settings, Track};
use halyard_core::Diagnostic;
use halyard_core::diagnostic::shortened;
use halyard_core::fields::{self, Reflect, Step, Value};

impl Track {
    /// The settings that no track can change.
    pub const FIXED_SETTINGS: [&str; 3] = ["particle_budget", "seed", "tracks"];

    /// The name of the script parameter that it sets, if it sets one.
    pub fn param(&self) -> Option<&str> {
        self.field.strip_prefix("params.").filter(|_| self.entity.is_none())
    }

    /// The steps to its field, and the component if it has only one of a vector.
    pub fn path(&self) -> (Vec<Step>, Option<usize>) {
        let named = |name: &str| Step::Field(name.to_owned().into());
        if let Some(param) = self.param() {
            return (vec!["params".into(), named(param)], None);
        }
        let mut suffixes = [".x", ".y", ".z"].into_iter().enumerate();
        let split = suffixes.find_map(|(axis, suffix)| Some((self.field.strip_suffix(suffix)?, Some(axis))));
        let (whole, axis) = split.unwrap_or((&self.field, None));
        // A material's name may have dots in it.
        match whole.strip_prefix("materials.").and_then(|rest| rest.rsplit_once('.')) {
            Some((material, field)) => (vec!["materials".into(), named(material), named(field)], axis),
            None => (fields::path(whole), axis),
        }
    }

    /// The value that its field has in an entity or in the settings. An unset number counts as 0.
    pub fn find_in(&self, root: &dyn Reflect) -> Result<KeyValue, Diagnostic> {
        let (path, axis) = self.path();
        let whole = self.whole_value(&current(root, &path)?)?;
        let Some(axis) = axis else { return Ok(whole) };
        if whole.dimensions() <= axis.max(1) {
            let cause = format!("`{}` names a component that the field does not have", shortened(&self.field));
            return Err(Diagnostic::error(cause, "end the path one step sooner"));
        }
        Ok(KeyValue::Number(whole.components()[axis]))
    }

    pub fn set_in(&self, root: &mut dyn Reflect, value: KeyValue) -> Result<(), Diagnostic> {
        let (path, axis) = self.path();
        let value = match (current(root, &path)?, axis) {
            (Value::Count(_), None) => Value::Count(value.components().x.round() as u32),
            (_, None) => value.value(),
            (old, Some(axis)) => {
                let whole = self.whole_value(&old)?;
                let mut components = whole.components();
                components[axis] = value.components().x;
                whole.with_components(components).value()
            }
        };
        fields::set(root, &path, &value)
    }

    pub fn find_in_settings(&self, settings: &Settings) -> Result<KeyValue, Diagnostic> {
        if let Some(name) = Self::FIXED_SETTINGS.iter().find(|name| self.field.split('.').next() == Some(name)) {
            return Err(Diagnostic::error(format!("a track cannot change `{name}`"), "remove this track"));
        }
        match self.param() {
            Some(param) => Ok(KeyValue::Number(settings.params.get(param).copied().unwrap_or_default())),
            None => self.find_in(settings),
        }
    }

    pub fn set_in_settings(&self, settings: &mut Settings, value: KeyValue) -> Result<(), Diagnostic> {
        let Some(param) = self.param() else { return self.set_in(settings, value) };
        settings.params.insert(param.into(), value.components().x);
        Ok(())
    }

    fn whole_value(&self, value: &Value) -> Result<KeyValue, Diagnostic> {
        KeyValue::of(value).ok_or_else(|| {
            let cause = format!("`{}` is not a number, a vector or a colour", shortened(&self.field));
            Diagnostic::error(cause, "name a field that is, such as `position`, `light.intensity` or `wind.strength`")
        })
    }
}

/// An optional field that is unset gives a value of the kind that it takes.
fn current(root: &dyn Reflect, path: &[Step]) -> Result<Value, Diagnostic> {
    let field = fields::find(root, path)?;
    Ok(match field.value() {
        Value::Absent => field.when_present().unwrap_or(Value::Absent),
        value => value,
    })
}
