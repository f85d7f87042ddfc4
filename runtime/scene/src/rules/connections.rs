//! The rules for ropes, springs and joints, and for what their ends may name.

use super::names::Names;
use crate::validator::Validator;
use crate::{End, Entity, JointKind, JointSpec, RopeSpec, SpringSpec};
use glam::Vec3;
use halyard_core::diagnostic::shortened;

pub fn rope(check: &mut Validator, rope: &RopeSpec, name: &str, names: &Names) {
    for (side, attached) in [("from", &rope.from), ("to", &rope.to)] {
        let Some(attached) = attached else { continue };
        check.within(side, |check| {
            if attached.entity == name {
                let remedy = "name another entity; to start the rope at its own `position`, leave `from` out";
                check.report_field("entity", "a rope cannot be tied to itself", remedy);
            } else {
                end(check, attached, names);
            }
        });
    }
    if rope.to.is_none() && rope.length.is_none() {
        check.report("a rope with no `to` has no length to take from its ends", "add `length`, or `to`");
    }
    route(check, rope, names);
    knots(check, rope, name, names);
    ratings(check, rope.yield_strain, rope.break_strain, rope.break_force);
    names.colliders(check, rope.colliders.as_deref());
}

pub fn spring(check: &mut Validator, spring: &SpringSpec, names: &Names) {
    for (side, attached) in [("from", &spring.from), ("to", &spring.to)] {
        attached.iter().for_each(|attached| check.within(side, |check| end(check, attached, names)));
    }
    if spring.to.is_none() {
        check.report("a spring has no mass, so it cannot hang free", "add `to: (entity: \"...\")`");
    }
    ratings(check, spring.yield_strain, spring.break_strain, spring.break_force);
}

pub fn joint(check: &mut Validator, joint: &JointSpec, names: &Names) {
    for (side, attached) in [("from", &joint.from), ("to", &joint.to)] {
        check.within(side, |check| {
            if names.get(&attached.entity).is_some_and(|entity| entity.rope.is_some()) {
                let cause = format!("a joint cannot hold on to the rope \"{}\"", shortened(&attached.entity));
                check.report_field("entity", cause, "use a short rope in place of the joint");
            } else {
                end(check, attached, names);
            }
        });
    }
    if joint.from.entity == joint.to.entity {
        let cause = format!("both ends of this joint are on \"{}\"", shortened(&joint.to.entity));
        check.within("to", |check| check.report_field("entity", cause, "name two different entities"));
    }
    if let JointKind::Hinge { axis } | JointKind::Slider { axis } = joint.kind {
        check.within("kind", |check| {
            if axis.abs().max_element() < 1e-18 {
                check.report_field("axis", "the joint's `axis` is zero", "give a direction, as in `(0, 1, 0)`");
            }
        });
    }
}

fn end(check: &mut Validator, end: &End, names: &Names) {
    let mut is_rope = None;
    check.within("entity", |check| is_rope = names.find(check, &end.entity).map(|entity| entity.rope.is_some()));
    let name = shortened(&end.entity);
    match (is_rope, end.along) {
        (Some(true), None) => {
            let cause = format!("\"{name}\" is a rope, and this end does not say where on it");
            check.report(cause, "add `along`, from 0 at that rope's `from` end to 1 at its `to` end");
        }
        (Some(true), Some(_)) if end.offset != Vec3::ZERO => {
            check.report_field("offset", "a point `along` a rope cannot have an `offset`", "remove `offset`");
        }
        (Some(false), Some(_)) => {
            let cause = format!("`along` is a place on a rope, and \"{name}\" is not a rope");
            check.report_field("along", cause, "use `offset` for a place on any other entity");
        }
        _ => {}
    }
}

fn route(check: &mut Validator, rope: &RopeSpec, names: &Names) {
    check.each("through", rope.through.iter().enumerate(), |check, (index, eyelet)| {
        let mut kind = None;
        check.within("entity", |check| {
            kind = names.find(check, &eyelet.entity).and_then(|entity| match entity {
                Entity { cloth: Some(_), .. } => Some("cloth"),
                Entity { soft_body: Some(_), .. } => Some("soft body"),
                Entity { rope: Some(_), .. } => Some("rope"),
                _ => None,
            })
        });
        if let Some(kind) = kind {
            let cause = format!("an eyelet cannot be on the {kind} \"{}\"", shortened(&eyelet.entity));
            let remedy = "put it on a small dynamic body, and tie that on with a short rope";
            check.report_field("entity", cause, remedy);
        }
        if rope.through[..index]
            .last()
            .is_some_and(|last| (&last.entity, last.offset) == (&eyelet.entity, eyelet.offset))
        {
            check.report("this eyelet is at the same point as the one before it", "remove it, or give it an `offset`");
        }
    });
}

fn knots(check: &mut Validator, rope: &RopeSpec, name: &str, names: &Names) {
    check.each("knots", &rope.knots, |check, other| match names.find(check, other).map(|entity| &entity.rope) {
        _ if other == name => check.report("a rope cannot be knotted to itself", "name another rope"),
        Some(None) => {
            let cause = format!("\"{}\" is not a rope, so nothing can be knotted to it", shortened(other));
            check.report(cause, "tie an end to it, or lead the rope `through` it");
        }
        Some(Some(other)) if !(rope.through.is_empty() && other.through.is_empty()) => {
            let remedy = "join the two with a short rope, whose ends are `along` each";
            check.report("a rope that runs `through` eyelets has no straight line to place a knot on", remedy);
        }
        _ => {}
    });
}

fn ratings(check: &mut Validator, yield_strain: Option<f32>, break_strain: Option<f32>, break_force: Option<f32>) {
    if break_strain.is_some() && break_force.is_some() {
        let cause = "both `break_force` and `break_strain` say when it breaks";
        check.report_field("break_force", cause, "remove one of the two");
    }
    if let Some((yields, breaks)) = yield_strain.zip(break_strain).filter(|(yields, breaks)| yields >= breaks) {
        let cause = format!("`yield_strain` is {yields}, which it cannot reach before it breaks at {breaks}");
        check.report_field("yield_strain", cause, "write a value below `break_strain`, or leave it out");
    }
}
