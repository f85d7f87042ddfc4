//! Warns of a reference that looks as if it held on to a cloth's or a soft body's material, and could not. Such a body's
//! entity stays where it was placed, and so do that entity's children.

use crate::validator::Validator;
use crate::{Body, End, Entity};
use halyard_core::diagnostic::shortened;
use std::collections::BTreeMap;

/// The scene's entities, by name.
type Names<'a> = BTreeMap<&'a str, &'a Entity>;

/// The ancestors of an anchor that are looked at, which keeps the lint linear.
const MAX_DEPTH: usize = 16;

pub fn check(check: &mut Validator, entity: &Entity, names: &Names) {
    let ends = |check: &mut Validator, from: Option<&End>, to: Option<&End>| {
        for (side, end) in [("from", from), ("to", to)] {
            let Some(end) = end.filter(|end| end.along.is_none()) else { continue };
            check.within(side, |check| check.within("entity", |check| child(check, &end.entity, entity, names)));
        }
        if from.is_none() {
            child(check, &entity.name, entity, names);
        }
    };
    if let Some(rope) = &entity.rope {
        check.within("rope", |check| {
            ends(check, rope.from.as_ref(), rope.to.as_ref());
            check.each("through", &rope.through, |check, eyelet| {
                check.within("entity", |check| child(check, &eyelet.entity, entity, names));
            });
        });
    }
    if let Some(spring) = &entity.spring {
        check.within("spring", |check| ends(check, spring.from.as_ref(), spring.to.as_ref()));
    }
    if let Some(joint) = &entity.joint {
        for (side, end) in [("from", &joint.from), ("to", &joint.to)] {
            check.within("joint", |it| it.within(side, |it| joint_end(it, &end.entity, entity, names)));
        }
    }
    check.within(if entity.cloth.is_some() { "cloth" } else { "soft_body" }, |check| {
        check.each("pins", entity.pins(), |check, pins| {
            pins.to.iter().for_each(|target| check.within("to", |check| child(check, target, entity, names)));
        });
    });
}

/// It has no body or collider that could be what was meant.
fn is_bare(entity: &Entity) -> bool {
    entity.body == Body::Fixed && !entity.is_solid()
}

fn joint_end(check: &mut Validator, target: &str, user: &Entity, names: &Names) {
    check.within("entity", |check| {
        if names.get(target).is_some_and(|it| it.deforms() && is_bare(it)) {
            let cause = format!("a joint cannot hold on to \"{}\", which is not rigid", shortened(target));
            check.report(cause, "name a small `Dynamic` body, and fasten the material to that with `pins`");
        } else {
            child(check, target, user, names);
        }
    });
}

fn child(check: &mut Validator, target: &str, user: &Entity, names: &Names) {
    let is_rope = |entity: &Entity| entity.rope.is_some() && entity.name != user.name;
    let Some(anchor) = names.get(target).copied().filter(|it| !it.deforms() && !is_rope(it)) else { return };
    let lineage = std::iter::successors(Some(anchor), |it| names.get(it.parent.as_deref()?).copied());
    let Some(body) = lineage.take(MAX_DEPTH).take_while(|it| is_bare(it)).find(|it| it.deforms()) else { return };
    // An anchor that the body is pinned to is where its material is.
    if !body.pins().iter().any(|pins| pins.to.as_deref() == Some(target)) {
        let (anchor, body) = (shortened(target), shortened(&body.name));
        let cause = format!("\"{anchor}\" is a child of \"{body}\", and would stay put as that one's material moved");
        let remedy = format!(
            "tie on to the material by naming \"{body}\" itself, as in `(entity: \"{body}\", offset: (0, -1, 0))`; or, \
             for a fixed point, give \"{anchor}\" another parent"
        );
        check.report(cause, remedy);
    }
}
