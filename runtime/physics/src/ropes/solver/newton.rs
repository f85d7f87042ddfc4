//! One step of backward Euler for an island of ropes and bodies, by Newton's method.

use super::bend::Bend;
use super::body_path::BodyPath;
use super::element::{Element, STRAIN_TOLERANCE};
use super::joint_constraint::JointConstraint;
use super::point_constraint::PointConstraint;
use super::slide::Slide;
use crate::math::matrix::{Matrix, Pattern, isotropic};
use crate::ropes::rope::Rope;
use glam::DVec3;

const MAX_ITERATIONS: usize = 24;
const MAX_FRICTION_ITERATIONS: usize = 4;

/// The inertial term of a particle, as a spring towards its predicted position.
#[derive(Clone, Copy)]
struct Inertia {
    stiffness: f64,
    /// The external force at `guess`, the position that its velocity alone gives.
    force: DVec3,
    guess: DVec3,
}

/// Scratch space, reused for each island. Each rope has a block for each particle, and then one for each slide. After
/// the ropes, each body has a position and a rotation. Bodies, constraints and joints last a round, and the rest a step.
#[derive(Clone, Default)]
pub struct System {
    pub positions: Vec<DVec3>,
    inertias: Vec<Inertia>,
    pub elements: Vec<Element>,
    /// By element: the metres by which its length and its stretch disagreed as the round began.
    misfits: Vec<f64>,
    pub slides: Vec<Slide>,
    bends: Vec<Bend>,
    pub bodies: Vec<BodyPath>,
    pub constraints: Vec<PointConstraint>,
    pub joints: Vec<JointConstraint>,
    matrix: Matrix,
}

impl Rope {
    pub fn block_count(&self) -> usize {
        self.chain.particles.len() + self.sliding_particles().count()
    }

    /// Adds the pairs of blocks that it couples besides its segments' ends, if its first block is `first`.
    pub fn add_edges(&self, first: usize, edges: &mut Vec<[u32; 2]>) {
        let count = self.chain.particles.len();
        let mut add = |a: usize, b: usize| edges.push([(first + a) as u32, (first + b) as u32]);
        if self.material.bending_stiffness > 0.0 {
            (2..count).for_each(|particle| add(particle - 2, particle));
        }
        let mut last = None;
        for (slide, particle) in (count..).zip(self.sliding_particles()) {
            (particle.saturating_sub(1)..particle + 2).for_each(|near| add(slide, near));
            if last.replace(particle).is_some_and(|last| last + 1 == particle) {
                add(slide - 1, slide);
            }
        }
    }
}

impl System {
    pub fn begin_round(&mut self) {
        self.bodies.clear();
        self.constraints.clear();
        self.joints.clear();
        self.misfits.clear();
    }

    /// Between rounds, contacts are found anew, and rapier and cloth move things. What no longer fits is mended evenly
    /// over the round, since mending it in one short step would take a blow.
    pub fn measure_misfits<'a>(&mut self, ropes: impl Iterator<Item = &'a Rope>) {
        self.positions.clear();
        for rope in ropes {
            let end = self.positions.len() + rope.block_count();
            self.positions.extend(rope.chain.particles.iter().map(|particle| particle.position));
            self.positions.resize(end, DVec3::ZERO);
            self.misfits.extend(rope.loaded_segments().map(|index| {
                let segment = &rope.chain.segments[index];
                let misfit = rope.chain.excess(index) - segment.stretch;
                if segment.tension == 0.0 { misfit.max(0.0) } else { misfit }
            }));
        }
        self.positions.extend(self.bodies.iter().flat_map(|body| [body.proxy.center, DVec3::ZERO]));
        self.constraints.iter_mut().for_each(|constraint| constraint.measure_misfit(&self.positions));
    }

    /// Sets up a step of `dt` seconds, which ends at the fraction `progress` of the round.
    pub fn begin_step<'a>(&mut self, ropes: impl Iterator<Item = &'a Rope>, gravity: DVec3, dt: f64, progress: f64) {
        self.inertias.clear();
        self.elements.clear();
        self.slides.clear();
        self.bends.clear();
        ropes.for_each(|rope| self.add_rope(rope, gravity, dt));
        if progress < 1.0 {
            self.elements.iter_mut().zip(&self.misfits).for_each(|(it, misfit)| it.lengthen(misfit * (1.0 - progress)));
        }
        self.positions.clear();
        self.positions.extend(self.inertias.iter().map(|inertia| inertia.guess));
        self.positions.extend(self.bodies.iter().flat_map(|body| body.guess(dt)));
        self.constraints.iter_mut().for_each(|constraint| constraint.progress = progress);
        self.joints.iter_mut().for_each(|joint| joint.progress = progress);
    }

    fn add_rope(&mut self, rope: &Rope, gravity: DVec3, dt: f64) {
        let (first, first_element, chain, inv_dt) = (self.inertias.len(), self.elements.len(), &rope.chain, 1.0 / dt);
        self.inertias.extend(chain.particles.iter().map(|particle| Inertia {
            stiffness: ((particle.mass + particle.added_mass) * inv_dt + particle.drag) * inv_dt,
            force: gravity * particle.mass + particle.force - particle.velocity * particle.drag,
            guess: particle.position + particle.velocity * dt,
        }));
        self.elements.extend(rope.loaded_segments().map(|index| Element::new(rope, index, first, dt)));
        if rope.material.bending_stiffness > 0.0 {
            self.bends.extend((1..chain.segments.len()).filter_map(|index| Bend::new(rope, index - 1, first, dt)));
        }
        for (particle, law, speed) in rope.slides(dt) {
            let block = self.inertias.len();
            let stiffness = chain.particles[particle].mass * inv_dt * inv_dt;
            self.inertias.push(Inertia { stiffness, force: DVec3::ZERO, guess: DVec3::X * (speed * dt) });
            let after = first_element + rope.loaded_segments().take_while(|&index| index < particle).count();
            self.slides.push(Slide::new(block, after, law, speed));
            for (side, back) in [(0, 0), (1, 1)].into_iter().take(particle + 1) {
                let element = &mut self.elements[after - back];
                element.set_slide(side, block);
                rope.stop_of(particle - back).into_iter().for_each(|gain| element.set_stop(gain));
            }
        }
    }

    /// The block of each body's position.
    fn body_blocks(&self) -> impl Iterator<Item = usize> + use<> {
        (self.inertias.len()..self.positions.len()).step_by(2)
    }

    /// Each body's solved position and rotation.
    pub fn body_poses(&self) -> Vec<[DVec3; 2]> {
        self.body_blocks().map(|block| [self.positions[block], self.positions[block + 1]]).collect()
    }

    /// The force and torque from joints on each body.
    pub fn joint_loads(&self) -> Vec<[DVec3; 2]> {
        let mut loads = vec![[DVec3::ZERO; 2]; self.bodies.len()];
        for (block, load) in self.joints.iter().flat_map(|joint| joint.loads(&self.positions)) {
            loads.as_flattened_mut()[block - self.inertias.len()] += load;
        }
        loads
    }

    pub fn solve(&mut self, pattern: &Pattern, dt: f64) {
        let mut has_tightened = false;
        for iteration in 0..MAX_ITERATIONS {
            self.matrix.clear(pattern);
            self.assemble_inertia(pattern, dt);
            let Self { positions, inertias, elements, slides, bends, constraints, joints, matrix, .. } = self;
            // Tension would spread by only one slack segment an iteration, so nearly taut ones are activated together.
            let taut_share = if has_tightened && iteration % 8 == 1 { 0.99 } else { 1.0 };
            elements.iter_mut().for_each(|element| element.assemble(positions, taut_share, pattern, matrix));
            slides.iter_mut().for_each(|slide| slide.assemble(positions, elements, pattern, matrix));
            bends.iter().for_each(|bend| bend.assemble(positions, pattern, matrix));
            constraints.iter_mut().for_each(|constraint| constraint.assemble(positions, pattern, matrix));
            joints.iter().for_each(|joint| joint.assemble(positions, pattern, matrix));
            matrix.solve(pattern);
            positions.iter_mut().enumerate().for_each(|(block, position)| *position += matrix.step(pattern, block));

            let mut has_converged = true;
            has_tightened = false;
            for element in elements.iter_mut() {
                let (is_settled, is_tightened) = element.update(positions, |block| inertias[block].stiffness);
                (has_converged, has_tightened) = (has_converged & is_settled, has_tightened | is_tightened);
            }
            slides.iter_mut().for_each(|slide| has_converged &= slide.update(positions, elements));
            for constraint in constraints {
                has_converged &= constraint.update(pattern, matrix, iteration + 1 < MAX_FRICTION_ITERATIONS);
            }
            let has_turned =
                |block: usize| self.matrix.step(pattern, block + 1).length_squared() >= 2.0 * STRAIN_TOLERANCE;
            if has_converged && !self.body_blocks().any(has_turned) {
                break;
            }
        }
    }

    fn assemble_inertia(&mut self, pattern: &Pattern, dt: f64) {
        for (block, (inertia, position)) in self.inertias.iter().zip(&self.positions).enumerate() {
            let force = inertia.force + (inertia.guess - *position) * inertia.stiffness;
            self.matrix.set(pattern, block, isotropic(inertia.stiffness), force);
        }
        for (block, body) in self.body_blocks().zip(&self.bodies) {
            let [force, torque] = body.load_for([self.positions[block], self.positions[block + 1]], dt);
            self.matrix.set(pattern, block, isotropic(body.proxy.mass / (dt * dt)), -force);
            self.matrix.set(pattern, block + 1, body.proxy.inertia * (1.0 / (dt * dt)), -torque);
        }
    }
}
