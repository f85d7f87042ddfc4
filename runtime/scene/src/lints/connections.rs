//! Lints for ropes, springs and joints, based on where their ends start and whether those can move.

use crate::validator::Validator;
use crate::{End, Entity, Eyelet, JointSpec, Pose, RopeSpec, Scene};
use halyard_core::diagnostic::shortened;
use std::collections::BTreeMap;

/// Pascals. Only rubbers, which are softer than this, stretch to three times their length.
const STIFF_MODULUS: f32 = 1e8;

#[derive(Clone, Copy, Default)]
pub struct Placement {
    pub world_from_local: Pose,
    /// It is a dynamic body or a descendant of one.
    is_moved_by_forces: bool,
}

pub type Placements<'a> = BTreeMap<&'a str, Placement>;

/// The initial placement of every entity.
pub fn placements(scene: &Scene) -> Placements<'_> {
    let by_name: BTreeMap<_, _> = scene.entities.iter().map(|entity| (entity.name.as_str(), entity)).collect();
    let mut placements = Placements::new();
    for entity in &scene.entities {
        let ancestors = std::iter::successors(Some(entity), |child| child.parent.as_deref().map(|name| by_name[name]));
        let unresolved: Vec<_> =
            ancestors.take_while(|entity| !placements.contains_key(entity.name.as_str())).collect();
        for entity in unresolved.into_iter().rev() {
            let parent = entity.parent.as_deref().map_or_else(Placement::default, |name| placements[name]);
            let world_from_local = parent.world_from_local * entity.parent_from_local();
            let is_moved_by_forces = parent.is_moved_by_forces || entity.is_dynamic();
            placements.insert(&entity.name, Placement { world_from_local, is_moved_by_forces });
        }
    }
    placements
}

pub fn check(check: &mut Validator, entity: &Entity, placements: &Placements) {
    let own = End { entity: entity.name.clone(), offset: glam::Vec3::ZERO, along: None };
    // A point on another rope has no position until that rope is built.
    let point = |end: &End| {
        end.along.is_none().then(|| placements[end.entity.as_str()].world_from_local.transform_point(end.offset))
    };
    let span = |from: Option<&End>, to: Option<&End>| Some(point(from.unwrap_or(&own))?.distance(point(to?)?));
    if let Some(rope) = &entity.rope {
        check.within("rope", |check| {
            let eyelet = |it: &Eyelet| Some(placements[it.entity.as_str()].world_from_local.transform_point(it.offset));
            let stops = [point(rope.from.as_ref().unwrap_or(&own))].into_iter().chain(rope.through.iter().map(eyelet));
            let stops: Option<Vec<_>> = stops.chain(rope.to.iter().map(point)).collect();
            let route = stops.map(|stops| stops.windows(2).map(|pair| pair[0].distance(pair[1])).sum());
            let by_force = rope.break_force.map(|force| force / (rope.young_modulus * rope.area));
            too_short(check, rope.length.zip(route), rope.yield_strain, rope.break_strain.or(by_force));
            let most = rope.length.or(route.filter(|_| rope.to.is_some())).map(|it| RopeSpec::max_segments(it.into()));
            let most = most.unwrap_or(RopeSpec::MAX_SEGMENTS);
            if let Some(segments) = rope.segments.filter(|&segments| segments as usize > most) {
                let cause = format!(
                    "this rope gets {most} segments and not {segments}: none is under 5 mm, and {} is the most",
                    RopeSpec::MAX_SEGMENTS
                );
                check.report_field("segments", cause, format!("ask for {most} or fewer"));
            }
            if rope.clamped && rope.bending_stiffness == 0.0 {
                let cause = "a rope with no `bending_stiffness` bends freely at its ends, so `clamped` does nothing";
                check.report_field("clamped", cause, "add one, such as 0.05 for a garden hose");
            }
            if let Some(strain) =
                rope.break_strain.filter(|&strain| strain >= 2.0 && rope.young_modulus >= STIFF_MODULUS)
            {
                let cause = format!(
                    "a `break_strain` of {strain} lets this stiff rope grow to {} times its length",
                    strain + 1.0
                );
                let remedy = format!("it is a share, not a percentage: for {strain}%, write {}", strain / 100.0);
                check.report_field("break_strain", cause, remedy);
            }
        });
    }
    if let Some(spring) = &entity.spring {
        let lengths = spring.length.zip(span(spring.from.as_ref(), spring.to.as_ref()));
        let breaks =
            spring.break_strain.or(spring.break_force.map(|force| force / (spring.young_modulus * spring.area)));
        check.within("spring", |check| too_short(check, lengths, spring.yield_strain, breaks));
    }
    if let Some(joint) = &entity.joint {
        joint_without_dynamic_body(check, joint, placements);
    }
}

/// `lengths` are the rest length and the distance between the ends, if both are known.
fn too_short(check: &mut Validator, lengths: Option<(f32, f32)>, yield_strain: Option<f32>, break_strain: Option<f32>) {
    let Some((length, span)) = lengths.filter(|(length, _)| *length > 0.0) else { return };
    let strain = span / length - 1.0;
    let passed = |(verb, limit): (&'static str, Option<f32>)| Some((verb, limit.filter(|&limit| strain > limit)?));
    if let Some((verb, limit)) = [("break", break_strain), ("yield", yield_strain)].into_iter().find_map(passed) {
        let cause = format!(
            "`length` is {length} m but the ends are {span:.4} m apart, a strain of {strain:.4} against a \
             {verb} strain of {limit}, so it will {verb} at once"
        );
        check.report_field("length", cause, "lengthen it, move its ends closer, or leave `length` out to fit the gap");
    }
}

fn joint_without_dynamic_body(check: &mut Validator, joint: &JointSpec, placements: &Placements) {
    let ends = [&joint.from, &joint.to].map(|end| end.entity.as_str());
    if !ends.iter().any(|end| placements[end].is_moved_by_forces) {
        let [from, to] = ends.map(shortened);
        let cause = format!("neither \"{from}\" nor \"{to}\" is dynamic, so the joint moves nothing and bears no load");
        check.report_field("joint", cause, "give the one that should move a body, as in `body: Dynamic(mass: 10)`");
    }
}
