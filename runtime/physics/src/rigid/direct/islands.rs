//! Groups awake bodies into islands by their contacts and joints, and picks the islands that need a direct solve.

use crate::rigid::drive::Drive;
use crate::rigid::is_awake_dynamic;
use crate::rigid::stepping::StepStart;
use glam::DVec3;
use halyard_core::UnionFind;
use rapier3d_f64::prelude::*;
use std::collections::BTreeMap;

/// rapier's contacts give by about 0.4 mm for each multiple of a body's own mass that it bears.
const MAX_MASS_RATIO: f64 = 3.0;
/// m/s². It converts a force from a rope, a cloth or a grab into an equivalent mass.
const STANDARD_GRAVITY: f64 = 9.81;
/// Radians in a step. rapier gives a rolling body a false velocity into the ground of half this fraction of its speed.
const MAX_ROLLING_ANGLE: f64 = 0.02;
/// A larger island is a pile, in which nothing rolls far, so rolling alone does not justify a direct solve.
const MAX_ROLLING_BODIES: usize = 8;
/// Radians or metres. A joint that is this near to a stop is solved with it, however slowly it moves.
const STOP_MARGIN: f64 = 0.01;

#[derive(Default)]
pub struct Island<'a> {
    pub bodies: Vec<RigidBodyHandle>,
    pub pairs: Vec<&'a ContactPair>,
    pub joints: Vec<(ImpulseJointHandle, &'a ImpulseJoint)>,
    /// kg: the greatest load on one body, and the least mass that is held while it is pressed.
    heaviest: f64,
    lightest_held: Option<f64>,
    is_rolling: bool,
    /// One of its joints has a motor, or may reach a stop.
    is_driven: bool,
}

impl Island<'_> {
    fn is_ill_conditioned(&self) -> bool {
        // A pile already bears many times one body's mass, so a load must stand out from that to be worth the cost.
        let max_ratio = MAX_MASS_RATIO.max(self.bodies.len() as f64 / 2.0);
        self.lightest_held.is_some_and(|lightest| self.heaviest > max_ratio * lightest)
            || self.is_rolling && self.bodies.len() <= MAX_ROLLING_BODIES
            || self.is_driven
    }
}

/// How a body is touched.
#[derive(Clone, Default)]
struct Support {
    normals: Vec<DVec3>,
    /// It cannot simply give way: contacts press it from opposite sides, or a joint or a force holds it.
    is_held: bool,
    is_rolling: bool,
}

fn load(body: &RigidBody) -> f64 {
    body.mass().max(body.user_force().length() / STANDARD_GRAVITY)
}

/// Whether a joint's motor or stops may have acted in the step that rapier has just taken without them.
fn is_driven(joint: &ImpulseJoint, physics: &PhysicsWorld, start: &StepStart) -> bool {
    let Some(drive) = Drive::of(&joint.data) else { return false };
    let ends = [joint.body1(), joint.body2()];
    let before = ends.map(|end| start.of(end, &physics.bodies).pose);
    let after = ends.map(|end| *physics.bodies[end].position());
    let [before, after] =
        [before, after].map(|[from, to]| (from * joint.data.local_frame1).inv_mul(&(to * joint.data.local_frame2)));
    let moved = match Drive::is_angular(&joint.data) {
        true => 2.0 * (after.rotation * before.rotation.inverse()).xyz().length(),
        false => after.translation.distance(before.translation),
    };
    drive.motor.is_some() || (-drive.room[0]).min(drive.room[1]) < 2.0 * moved + STOP_MARGIN
}

pub fn ill_conditioned<'a>(
    physics: &'a PhysicsWorld,
    movable: &[RigidBodyHandle],
    start: &StepStart,
) -> Vec<Island<'a>> {
    let PhysicsWorld { bodies, colliders, .. } = physics;
    let mut awake: Vec<_> = movable.iter().copied().filter(|&handle| is_awake_dynamic(&bodies[handle])).collect();
    let spins = |handle: RigidBodyHandle| {
        start.of(handle, bodies).motion.1.length() * physics.integration_parameters.dt > MAX_ROLLING_ANGLE
    };
    let heaviest = awake.iter().map(|&handle| load(&bodies[handle])).fold(0.0, f64::max);
    if !awake.iter().any(|&handle| heaviest > MAX_MASS_RATIO * bodies[handle].mass() || spins(handle))
        && !physics.impulse_joints.iter().any(|(_, joint)| is_driven(joint, physics, start))
    {
        return Vec::new();
    }
    awake.sort_unstable_by_key(|handle| handle.into_raw_parts());
    let find = |handle: RigidBodyHandle| {
        awake.binary_search_by_key(&handle.into_raw_parts(), |handle| handle.into_raw_parts()).ok()
    };
    let (mut groups, mut supports) = (UnionFind::new(awake.len()), vec![Support::default(); awake.len()]);
    let mut link = |ends: [Option<usize>; 2]| {
        ends[0].zip(ends[1]).inspect(|&(first, second)| groups.union(first, second));
        ends[0].or(ends[1])
    };

    let (mut pairs, mut joints) = (Vec::new(), Vec::new());
    for pair in physics.contact_pairs().filter(|pair| pair.has_any_active_contact()) {
        let touching = [pair.collider1, pair.collider2].map(|handle| &colliders[handle]);
        let ends = touching.map(|collider| find(collider.parent()?));
        pairs.extend(link(ends).map(|member| (member, pair)));
        for ((member, collider), sign) in ends.into_iter().zip(touching).zip([-1.0, 1.0]) {
            let Some(member) = member else { continue };
            let support = &mut supports[member];
            let is_round =
                matches!(collider.shape().shape_type(), ShapeType::Ball | ShapeType::Capsule | ShapeType::Cylinder);
            support.is_rolling |= is_round && spins(awake[member]);
            for manifold in pair.solver_manifolds().iter().filter(|it| !it.data.solver_contacts.is_empty()) {
                let normal = manifold.data.normal * sign;
                // Friction can hold a body between faces at a right angle, or a little less.
                support.is_held = support.is_held || support.normals.iter().any(|other| other.dot(normal) < 0.5);
                support.normals.push(normal);
            }
        }
    }
    for (handle, joint) in physics.impulse_joints.iter() {
        let ends = [joint.body1(), joint.body2()];
        if ends.iter().all(|&end| bodies[end].is_enabled()) {
            let ends = ends.map(find);
            joints.extend(link(ends).map(|member| (member, (handle, joint))));
            ends.into_iter().flatten().for_each(|member| supports[member].is_held = true);
        }
    }

    let mut islands = BTreeMap::<_, Island>::new();
    pairs.into_iter().for_each(|(member, pair)| islands.entry(groups.find(member)).or_default().pairs.push(pair));
    for &(member, _) in joints.iter().filter(|(_, (_, joint))| is_driven(joint, physics, start)) {
        islands.entry(groups.find(member)).or_default().is_driven = true;
    }
    for (member, joint) in joints {
        islands.entry(groups.find(member)).and_modify(|island| island.joints.push(joint));
    }
    for (member, (&handle, support)) in awake.iter().zip(&supports).enumerate() {
        let Some(island) = islands.get_mut(&groups.find(member)) else { continue };
        let body = &bodies[handle];
        island.bodies.push(handle);
        island.heaviest = island.heaviest.max(load(body));
        island.is_rolling |= support.is_rolling;
        if !support.normals.is_empty() && (support.is_held || body.user_force() != DVec3::ZERO) {
            island.lightest_held = Some(island.lightest_held.map_or(body.mass(), |min| min.min(body.mass())));
        }
    }
    islands.into_values().filter(Island::is_ill_conditioned).collect()
}
