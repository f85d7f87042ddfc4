//! rapier's joints as a solve sees them, so that a rope on a light shackle feels the whole of the load behind it.
//!
//! A brace only foretells what a joint will do. Its forces are never given to rapier, which works them out itself.

use super::ROUND_SECONDS;
use crate::matrix::{Matrix, Pattern, crossing, directed};
use glam::{DMat3, DVec3};
use rapier3d_f64::prelude::{GenericJoint, JointAxesMask, RigidBody};

/// Times the stiffness that the bodies' own inertia has in a round.
const RIGIDITY: f64 = 1e5;

/// A block, with its place if its body stood still, and what its moving does to the joint's gap and to its bend.
type Term = (usize, DVec3, [DMat3; 2]);

/// Keeps a joint's locked axes as they were when the round began.
#[derive(Clone)]
pub struct Brace {
    terms: Vec<Term>,
    /// Against the gap and the bend.
    stiffness: [DMat3; 2],
    /// The gap and the bend that an end which is moved from outside adds.
    driven: [DVec3; 2],
}

impl Brace {
    /// `blocks` holds the first block of each body that is free to move.
    pub fn new(joint: &GenericJoint, bodies: [&RigidBody; 2], blocks: [Option<usize>; 2]) -> Self {
        let frames = [*bodies[0].position() * joint.local_frame1, *bodies[1].position() * joint.local_frame2];
        let pivot = frames[1].translation;
        let (mut terms, mut driven, mut mass) = (Vec::new(), [DVec3::ZERO; 2], 0.0);
        for ((body, block), sign) in bodies.into_iter().zip(blocks).zip([-1.0, 1.0]) {
            if let Some(block) = block {
                let center = body.position().transform_point(body.local_center_of_mass());
                let (whole, lever) = (DMat3::IDENTITY * sign, crossing(center - pivot) * sign);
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
        let stiffness = RIGIDITY * mass / (ROUND_SECONDS * ROUND_SECONDS);
        let held = |masks: [JointAxesMask; 3]| {
            let locked = (0..3).filter(|&axis| joint.locked_axes.contains(masks[axis]));
            locked.map(|axis| directed(axes.col(axis), stiffness, 0.0)).sum()
        };
        let gap = held([JointAxesMask::LIN_X, JointAxesMask::LIN_Y, JointAxesMask::LIN_Z]);
        let bend = held([JointAxesMask::ANG_X, JointAxesMask::ANG_Y, JointAxesMask::ANG_Z]);
        Self { terms, stiffness: [gap, bend], driven }
    }

    /// Adds the pairs of blocks that it couples.
    pub fn edges(&self, edges: &mut Vec<[u32; 2]>) {
        for (count, term) in self.terms.iter().enumerate() {
            edges.extend(self.terms[..count].iter().map(|other| [term.0 as u32, other.0 as u32]));
        }
    }

    /// The force or torque on each of its blocks.
    pub fn loads(&self, places: &[DVec3]) -> impl Iterator<Item = (usize, DVec3)> {
        let [force, torque] = [0, 1].map(|row| {
            let moved = self.terms.iter().map(|(block, still, effect)| effect[row] * (places[*block] - *still));
            self.stiffness[row] * -(self.driven[row] + moved.sum::<DVec3>())
        });
        self.terms
            .iter()
            .map(move |(block, _, [gap, bend])| (*block, gap.transpose() * force + bend.transpose() * torque))
    }

    pub fn assemble(&self, places: &[DVec3], pattern: &Pattern, matrix: &mut Matrix) {
        for (count, (term, (block, load))) in self.terms.iter().zip(self.loads(places)).enumerate() {
            let with =
                |other: &Term| (0..2).map(|row| term.2[row].transpose() * self.stiffness[row] * other.2[row]).sum();
            matrix.add(pattern, block, with(term), load);
            self.terms[..count].iter().for_each(|other| matrix.couple(pattern, block, other.0, with(other)));
        }
    }
}
