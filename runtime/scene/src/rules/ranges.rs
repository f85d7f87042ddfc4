//! Checks every number against the range that its field declares.

use crate::validator::Validator;
use halyard_core::fields::{Reflect, Value};

/// Recursion is bounded by the nesting of the spec types.
pub fn check(check: &mut Validator, whole: &dyn Reflect) {
    whole.parts(&mut |step, part, field| match (part.value(), field) {
        (Value::Number(number), Some(field)) => check.number(field.name, number, field.valid.clone()),
        (Value::Pair(pair), Some(field)) => check.vector(field.name, pair.as_ref(), field.valid.clone()),
        (Value::Vector(vector), Some(field)) => check.vector(field.name, vector.as_ref(), field.valid.clone()),
        (Value::Count(count), Some(field)) => check.count(field.name, count, field.valid_counts.clone()),
        (Value::Choice(_) | Value::Group | Value::List(_), _) => check.within(step, |check| self::check(check, part)),
        _ => {}
    });
}
