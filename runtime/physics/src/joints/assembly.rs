//! Solves joints that share bodies together, by Jacobi-preconditioned conjugate gradients, as a first guess that rapier
//! then corrects for contacts.
//!
//! rapier's Gauss-Seidel solver visits one joint at a time, so a heavy load on a light link would sink, bounce and read
//! far too high. Conjugate gradients take no longer for unequal masses, and share a load evenly among redundant joints.

use super::rows::{Row, SpatialVector};

const MAX_ITERATIONS: usize = 64;
/// The residual at which to stop, relative to the initial one.
const TOLERANCE: f64 = 1e-5;
/// Keeps the impulses finite where kinematic supports make the constraints inconsistent.
const REGULARISATION: f64 = 1e-8;

/// A row, with the indices of its two bodies in the list of motions.
pub type IndexedRow<'a> = (&'a Row, [usize; 2]);

/// The impulse along each row that stops the bodies' free `motions` from pulling any joint apart.
pub fn solve(rows: &[IndexedRow], motions: &[SpatialVector]) -> Vec<f64> {
    let speed = |(row, bodies): &IndexedRow, motions: &[SpatialVector]| row.speed(bodies.map(|body| motions[body]));
    let squared_norm = |residuals: &[f64]| {
        residuals.iter().zip(rows).map(|(residual, (row, _))| residual * residual / row.inverse_mass).sum::<f64>()
    };
    let mut residuals: Vec<_> = rows.iter().map(|row| -speed(row, motions)).collect();
    let mut direction: Vec<_> =
        residuals.iter().zip(rows).map(|(residual, (row, _))| residual / row.inverse_mass).collect();
    let (mut impulses, mut speeds) = (vec![0.0; rows.len()], vec![0.0; rows.len()]);
    let mut changes = motions.to_vec();
    let mut error = squared_norm(&residuals);
    let max_error = error * TOLERANCE * TOLERANCE;
    for _ in 0..MAX_ITERATIONS {
        if error <= max_error || !error.is_finite() {
            break;
        }
        changes.fill(SpatialVector::default());
        for ((row, bodies), &impulse) in rows.iter().zip(&direction) {
            changes[bodies[0]] = changes[bodies[0]] + row.response[0] * impulse;
            changes[bodies[1]] = changes[bodies[1]] + row.response[1] * impulse;
        }
        let mut curvature = 0.0;
        for (index, row) in rows.iter().enumerate() {
            speeds[index] = speed(row, &changes) + REGULARISATION * row.0.inverse_mass * direction[index];
            curvature += speeds[index] * direction[index];
        }
        for index in 0..rows.len() {
            impulses[index] += direction[index] * (error / curvature);
            residuals[index] -= speeds[index] * (error / curvature);
        }
        let before = std::mem::replace(&mut error, squared_norm(&residuals));
        for (index, (row, _)) in rows.iter().enumerate() {
            direction[index] = residuals[index] / row.inverse_mass + direction[index] * (error / before);
        }
    }
    impulses
}
