//! Solves together the joints that share bodies, as a first guess that rapier then corrects for contacts.
//!
//! rapier visits one joint at a time, so a heavy load on a light link would sink, bounce and read far too high.
//! Conjugate gradients take no longer for unequal masses, and share a load evenly among joints that are redundant.

use super::rows::{Row, Screw};

const MOST_ITERATIONS: usize = 64;
/// The share of the joints' slip that may be left.
const TOLERANCE: f64 = 1e-5;
/// Keeps the impulses finite where moving supports ask for the impossible.
const SOFTNESS: f64 = 1e-8;

/// A row, with the places of its two bodies among the motions.
pub type Placed<'a> = (&'a Row, [usize; 2]);

/// The impulse along each row that stops the bodies' free `motions` from pulling any joint apart.
pub fn solve(rows: &[Placed], motions: &[Screw]) -> Vec<f64> {
    let speed = |(row, bodies): &Placed, motions: &[Screw]| row.speed(bodies.map(|body| motions[body]));
    let size = |slips: &[f64]| slips.iter().zip(rows).map(|(slip, (row, _))| slip * slip / row.mobility).sum::<f64>();
    let mut slips: Vec<_> = rows.iter().map(|row| -speed(row, motions)).collect();
    let mut direction: Vec<_> = slips.iter().zip(rows).map(|(slip, (row, _))| slip / row.mobility).collect();
    let (mut impulses, mut speeds) = (vec![0.0; rows.len()], vec![0.0; rows.len()]);
    let mut changes = motions.to_vec();
    let mut left = size(&slips);
    let enough = left * TOLERANCE * TOLERANCE;
    for _ in 0..MOST_ITERATIONS {
        if left <= enough || !left.is_finite() {
            break;
        }
        changes.fill(Screw::default());
        for ((row, bodies), &impulse) in rows.iter().zip(&direction) {
            changes[bodies[0]] = changes[bodies[0]] + row.response[0] * impulse;
            changes[bodies[1]] = changes[bodies[1]] + row.response[1] * impulse;
        }
        let mut curvature = 0.0;
        for (index, row) in rows.iter().enumerate() {
            speeds[index] = speed(row, &changes) + SOFTNESS * row.0.mobility * direction[index];
            curvature += speeds[index] * direction[index];
        }
        for index in 0..rows.len() {
            impulses[index] += direction[index] * (left / curvature);
            slips[index] -= speeds[index] * (left / curvature);
        }
        let before = std::mem::replace(&mut left, size(&slips));
        for (index, (row, _)) in rows.iter().enumerate() {
            direction[index] = slips[index] / row.mobility + direction[index] * (left / before);
        }
    }
    impulses
}
