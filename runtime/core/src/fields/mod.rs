//! Reflection over scene fields: list, get and set them by path. Range validation, the inspector and scripts use it, so
//! a field is declared once, in `spec!` or `choice!`.
//!
//! Setting checks only a value's type. Ranges are checked by scene validation, as for a file.

mod containers;
pub mod field;
mod leaves;
mod macros;
mod step;

pub use field::{Field, Referent};
pub use step::Step;

use crate::diagnostic::{closest, shortened};
use crate::{Color, Diagnostic};
use glam::{Vec2, Vec3};

/// A field's value, one level deep. The contents of a choice, a group or a list are reached by longer paths.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// An optional field that is unset.
    Absent,
    Flag(bool),
    Count(u32),
    Number(f32),
    Pair(Vec2),
    Vector(Vec3),
    Color(Color),
    Text(String),
    /// An enum variant, by name. Setting a different variant gives it its default fields.
    Choice(String),
    /// Named fields. Setting it fills an absent group with its defaults.
    Group,
    /// A list of this length. Setting it drops items from the end, or adds default ones.
    List(usize),
}

/// Receives a child's path step, the child, and its metadata (`None` for an item of a list or a map).
pub type Visitor<'a, 'v> = &'v mut dyn FnMut(Step, &'a dyn Reflect, Option<&'static Field>);

pub trait Reflect {
    fn value(&self) -> Value;

    /// Changes nothing and returns false if the value is of another type.
    fn assign(&mut self, value: &Value) -> bool;

    /// Visits the direct children, in declaration order.
    fn parts<'a>(&'a self, _visit: Visitor<'a, '_>) {}

    fn part_mut(&mut self, _step: &Step) -> Option<&mut dyn Reflect> {
        None
    }

    /// Whether a child field has its default value, and so need not be written.
    fn is_default(&self, _step: &Step) -> bool {
        false
    }

    /// Resets a child field to its default, or removes an item from a list or a map.
    fn leave_out(&mut self, _step: &Step) {}

    fn choices(&self) -> &'static [&'static str] {
        &[]
    }

    /// For an optional field, the value to assign in order to enable it.
    fn when_present(&self) -> Option<Value> {
        None
    }
}

/// Parses a path such as `cloth.pins.0.min`.
pub fn path(text: &str) -> Vec<Step> {
    let step = |word: &str| word.parse().map_or_else(|_| Step::Field(word.to_owned().into()), Step::Index);
    text.split('.').filter(|word| !word.is_empty()).map(step).collect()
}

pub fn find<'a>(root: &'a dyn Reflect, path: &[Step]) -> Result<&'a dyn Reflect, Diagnostic> {
    path.iter().try_fold(root, |whole, wanted| {
        let mut found = None;
        whole.parts(&mut |step, part, _| found = found.or((step == *wanted).then_some(part)));
        found.ok_or_else(|| missing(whole, wanted))
    })
}

pub fn get(root: &dyn Reflect, path: &[Step]) -> Result<Value, Diagnostic> {
    find(root, path).map(Reflect::value)
}

pub fn set(root: &mut dyn Reflect, path: &[Step], value: &Value) -> Result<(), Diagnostic> {
    let target = find_mut(root, path)?;
    if target.assign(value) {
        return Ok(());
    }
    let form = match target.when_present().unwrap_or_else(|| target.value()) {
        Value::Flag(_) => "true or false".into(),
        Value::Count(_) => "a whole number, 0 or more".into(),
        Value::Number(_) => "a number".into(),
        Value::Pair(_) => "two numbers".into(),
        Value::Vector(_) => "three numbers".into(),
        Value::Color(_) => "a colour".into(),
        Value::Text(_) => "text".into(),
        Value::Choice(_) => format!("one of `{}`", target.choices().join("`, `")),
        Value::Absent | Value::Group | Value::List(_) => "a value to one of its parts".into(),
    };
    let name = path.iter().map(word).collect::<Vec<_>>().join(".");
    Err(Diagnostic::error(format!("`{name}` cannot take a value of that kind"), format!("give {form}")))
}

/// As [`Reflect::leave_out`], for the last step of a path.
pub fn leave_out(root: &mut dyn Reflect, path: &[Step]) -> Result<(), Diagnostic> {
    find(root, path)?;
    if let Some((last, parents)) = path.split_last() {
        find_mut(root, parents)?.leave_out(last);
    }
    Ok(())
}

fn find_mut<'a>(root: &'a mut dyn Reflect, path: &[Step]) -> Result<&'a mut dyn Reflect, Diagnostic> {
    find(root, path)?;
    Ok(path.iter().fold(root, |whole, step| whole.part_mut(step).expect("every part that is listed can be changed")))
}

fn word(step: &Step) -> String {
    match step {
        Step::Field(name) => shortened(name),
        Step::Index(index) => index.to_string(),
    }
}

fn missing(whole: &dyn Reflect, wanted: &Step) -> Diagnostic {
    let (wanted, mut known) = (word(wanted), Vec::new());
    whole.parts(&mut |step, _, _| known.push(word(&step)));
    let remedy = match (whole.value(), closest(&wanted, known.iter().map(String::as_str))) {
        (Value::Absent, _) => "what would hold it is left out, so add that first".into(),
        (Value::List(length), _) => format!("the list has {length} items, counted from 0"),
        (_, Some(suggestion)) => format!("did you mean `{suggestion}`?"),
        _ if known.is_empty() => "end the path one step sooner".into(),
        _ => format!("use one of `{}`", known.join("`, `")),
    };
    Diagnostic::error(format!("there is no field `{wanted}`"), remedy)
}
