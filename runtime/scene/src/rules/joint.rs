//! The rules for a joint's limits and its motor.

use crate::validator::Validator;
use crate::{JointKind, JointSpec};

pub fn check(check: &mut Validator, joint: &JointSpec) {
    if matches!(joint.kind, JointKind::Fixed | JointKind::Ball) {
        let kind = if joint.kind == JointKind::Fixed { "Fixed" } else { "Ball" };
        let fields = [("limits", joint.limits.is_some()), ("motor", joint.motor.is_some())];
        for (field, _) in fields.into_iter().filter(|(_, is_given)| *is_given) {
            let cause = format!("a `{kind}` joint has no axis for its `{field}` to act on");
            check.report_field(field, cause, format!("make its `kind` a `Hinge` or a `Slider`, or remove `{field}`"));
        }
    }
    if let Some(limits) = joint.limits.filter(|limits| limits.least > limits.most) {
        let cause = format!("the least of these `limits`, {}, is above the most, {}", limits.least, limits.most);
        check.report_field("limits", cause, "swap the two numbers");
    }
}
