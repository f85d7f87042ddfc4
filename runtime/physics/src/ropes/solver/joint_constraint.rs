//! rapier's joints as stiff springs in the rope solve, so that a rope on a light shackle feels the whole load behind
//! it.
//!
//! They only predict what a joint will do. Their forces are never passed to rapier, which solves the joints itself. A
//! stop or a motor is taken to go on as it did in the last step: holding its axis, stalled, or not acting.

use crate::math::matrix::{Matrix, Pattern, axial, cross_matrix};
use crate::rigid::ROUND_SECONDS;
use crate::rigid::drive::Drive;
use glam::{DMat3, DVec3};
use rapier3d_f64::prelude::{GenericJoint, JointAxesMask, RigidBody};

/// The joint's stiffness over the bodies' inertial stiffness, m / dt².
const STIFFNESS_RATIO: f64 = 1e5;

/// A block, its value if the body stood still, and the Jacobians of the joint's linear and angular error.
type Term = (usize, DVec3, [DMat3; 2]);

/// Keeps a joint's locked axes as they were when the round began.
#[derive(Clone)]
pub struct JointConstraint {
    terms: Vec<Term>,
    /// Linear and angular.
    stiffness: [DMat3; 2],
    /// The linear and angular error that a kinematic end or a motor adds.
    driven: [DVec3; 2],
    /// The force and the torque of a stalled motor.
    stalled: [DVec3; 2],
    /// The fraction of the round at which this step ends.
    pub progress: f64,
}

impl JointConstraint {
    /// `blocks` holds the first block of each body that is free to move.
    pub fn new(joint: &GenericJoint, bodies: [&RigidBody; 2], blocks: [Option<usize>; 2]) -> Self {
        let frames = [*bodies[0].position() * joint.local_frame1, *bodies[1].position() * joint.local_frame2];
        let pivot = frames[1].translation;
        let (mut terms, mut driven, mut mass) = (Vec::new(), [DVec3::ZERO; 2], 0.0);
        for ((body, block), sign) in bodies.into_iter().zip(blocks).zip([-1.0, 1.0]) {
            if let Some(block) = block {
                let center = body.position().transform_point(body.local_center_of_mass());
                let (whole, lever) = (DMat3::IDENTITY * sign, cross_matrix(center - pivot) * sign);
                terms.extend([(block, center, [whole, DMat3::ZERO]), (block + 1, DVec3::ZERO, [lever, whole])]);
                mass += body.mass();
            } else if body.is_kinematic() {
                let (now, next) = (body.position(), body.next_position());
                let local = now.inverse_transform_point(pivot);
                let turn = next.rotation * now.rotation.inverse();
                driven = [next.transform_point(local) - now.transform_point(local), turn.xyz() * 2f64.copysign(turn.w)]
                    .map(|motion| motion * sign);
            }
        }
        let axes = DMat3::from_quat(frames[0].rotation.normalize());
        let stiffness = STIFFNESS_RATIO * mass / (ROUND_SECONDS * ROUND_SECONDS);
        let held = |masks: [JointAxesMask; 3]| {
            let locked = (0..3).filter(|&axis| joint.locked_axes.contains(masks[axis]));
            locked.map(|axis| axial(axes.col(axis), stiffness, 0.0)).sum()
        };
        let gap = held([JointAxesMask::LIN_X, JointAxesMask::LIN_Y, JointAxesMask::LIN_Z]);
        let bend = held([JointAxesMask::ANG_X, JointAxesMask::ANG_Y, JointAxesMask::ANG_Z]);
        let mut constraint = Self { terms, stiffness: [gap, bend], driven, stalled: [DVec3::ZERO; 2], progress: 1.0 };
        if let Some(drive) = Drive::of(joint) {
            let row = usize::from(Drive::is_angular(joint));
            match drive.held_speed(ROUND_SECONDS) {
                Some(speed) => {
                    constraint.stiffness[row] += axial(axes.x_axis, stiffness, 0.0);
                    constraint.driven[row] -= axes.x_axis * (speed * ROUND_SECONDS);
                }
                None => constraint.stalled[row] = axes.x_axis * drive.motor_force,
            }
        }
        constraint
    }

    /// Adds the pairs of blocks that it couples.
    pub fn edges(&self, edges: &mut Vec<[u32; 2]>) {
        for (count, term) in self.terms.iter().enumerate() {
            edges.extend(self.terms[..count].iter().map(|other| [term.0 as u32, other.0 as u32]));
        }
    }

    /// The force or torque on each of its blocks.
    pub fn loads(&self, positions: &[DVec3]) -> impl Iterator<Item = (usize, DVec3)> {
        let [force, torque] = [0, 1].map(|row| {
            let moved = self.terms.iter().map(|(block, still, effect)| effect[row] * (positions[*block] - *still));
            self.stalled[row] - self.stiffness[row] * (self.driven[row] * self.progress + moved.sum::<DVec3>())
        });
        self.terms
            .iter()
            .map(move |(block, _, [gap, bend])| (*block, gap.transpose() * force + bend.transpose() * torque))
    }

    pub fn assemble(&self, positions: &[DVec3], pattern: &Pattern, matrix: &mut Matrix) {
        for (count, (term, (block, load))) in self.terms.iter().zip(self.loads(positions)).enumerate() {
            let with =
                |other: &Term| (0..2).map(|row| term.2[row].transpose() * self.stiffness[row] * other.2[row]).sum();
            matrix.add(pattern, block, with(term), load);
            self.terms[..count].iter().for_each(|other| matrix.couple(pattern, block, other.0, with(other)));
        }
    }
}
