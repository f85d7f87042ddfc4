//! Holds every number to the range that its field declares.

use crate::checker::Checker;
use crate::fields::{Reflect, Value};

/// It goes only as deep as the format's own types nest.
pub fn check(check: &mut Checker, whole: &dyn Reflect) {
    whole.parts(&mut |step, part, field| match (part.value(), field) {
        (Value::Number(number), Some(field)) => check.number(field.name, number, field.valid.clone()),
        (Value::Pair(pair), Some(field)) => check.vector(field.name, pair.as_ref(), field.valid.clone()),
        (Value::Vector(vector), Some(field)) => check.vector(field.name, vector.as_ref(), field.valid.clone()),
        (Value::Count(count), Some(field)) => check.count(field.name, count, field.valid_counts.clone()),
        (Value::Choice(_) | Value::Group | Value::List(_), _) => check.within(step, |check| self::check(check, part)),
        _ => {}
    });
}
