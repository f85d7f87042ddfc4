//! Takes the rigid bodies through a tick: four rounds, each of one rapier step or of several shorter ones.

use super::{BodyLoad, Motion, ROUND_SECONDS, RigidWorld, SETTLING_TICKS, is_awake_dynamic, spin, velocities};
use crate::hierarchy::{Hierarchy, Node};
use crate::math::precision::{DPose, widen_pose};
use glam::{DVec3, Vec3};
use rapier3d_f64::prelude::*;

/// Steps in a round that may be as short as an impact needs.
const MAX_EXACT_STEPS: u32 = 64;
/// The shortest step after those, which bounds the work in a round.
const MIN_DT: f64 = ROUND_SECONDS / 128.0;
/// Solver iterations in a step whose length differs from the last, which makes the warm start a poor guess.
const IMPACT_ITERATIONS: usize = 4;
/// m/s or rad/s. A faster body has diverged, and would overflow the f32 of cloth and of readings.
const MAX_SPEED: f64 = 1e15;

/// How far a round has got.
pub struct RoundClock {
    /// Counted from 1.
    round: u32,
    seconds_left: f64,
    steps: u32,
}

impl RoundClock {
    pub fn new(round: u32) -> Self {
        Self { round, seconds_left: ROUND_SECONDS, steps: 0 }
    }

    pub fn is_over(&self) -> bool {
        self.seconds_left <= 0.0
    }
}

/// A body as a step began.
#[derive(Clone, Copy)]
pub struct BodyState {
    pub pose: DPose,
    pub motion: Motion,
}

/// The states of the movable bodies, by the index in their handles.
#[derive(Default)]
pub struct StepStart(Vec<Option<BodyState>>);

impl StepStart {
    pub fn of(&self, handle: RigidBodyHandle, bodies: &RigidBodySet) -> BodyState {
        let saved = self.0.get(handle.into_raw_parts().0 as usize).copied().flatten();
        saved.unwrap_or_else(|| BodyState { pose: *bodies[handle].position(), motion: Motion::default() })
    }

    fn save(&mut self, handle: RigidBodyHandle, state: BodyState) {
        let index = handle.into_raw_parts().0 as usize;
        self.0.resize(self.0.len().max(index + 1), None);
        self.0[index] = Some(state);
    }
}

impl RigidWorld {
    /// Makes kinematic the bodies that scripts, parents or the editor move in this tick.
    pub fn begin_tick(&mut self, hierarchy: &Hierarchy) {
        self.driven.clear();
        self.movable.clear();
        for &index in &hierarchy.active {
            let (node, part) = (&hierarchy.nodes[index], &self.parts[index]);
            let host_from_local = widen_pose(node.host_from_local);
            if let Some(collider) = part.collider
                && self.physics.colliders[collider].position_wrt_parent() != Some(&host_from_local)
            {
                self.physics.colliders[collider].set_position_wrt_parent(host_from_local);
                self.is_broad_phase_stale = true;
            }
            let Some(handle) = part.body else { continue };
            let is_driven = node.kinematic_target.is_some() || !node.is_dynamic() && node.has_moved();
            if is_driven {
                self.physics.bodies[handle].set_body_type(RigidBodyType::KinematicPositionBased, true);
                self.driven.push((index, handle));
            }
            self.movable.extend((is_driven || node.is_dynamic()).then_some(handle));
        }
        if !self.driven.is_empty() || !hierarchy.bodies.is_empty() {
            self.settling_ticks = SETTLING_TICKS;
        }
    }

    /// Sets where driven bodies must be after `round`, counted from 1, and replaces all forces with `loads`.
    pub fn begin_round(&mut self, round: u32, nodes: &[Node], loads: &[BodyLoad]) {
        self.set_kinematic_targets(round, nodes);
        for handle in std::mem::take(&mut self.loaded) {
            if let Some(body) = self.physics.bodies.get_mut(handle) {
                body.reset_forces(true);
                body.reset_torques(true);
            }
        }
        loads.iter().for_each(|load| self.load(load));
    }

    fn set_kinematic_targets(&mut self, round: u32, nodes: &[Node]) {
        for &(index, handle) in &self.driven {
            self.physics.bodies[handle].set_next_kinematic_position(nodes[index].pose_after(round));
        }
    }

    /// Adds to what acts on a body in this round, and keeps it awake.
    pub fn load(&mut self, load: &BodyLoad) {
        let Some(handle) = self.parts[load.node].body else { return };
        self.physics.bodies[handle].add_force(load.force, true);
        self.physics.bodies[handle].add_torque(load.torque, true);
        self.loaded.push(handle);
    }

    /// Whether this tick's steps can be left out, since nothing is dynamic and nothing has lately moved.
    pub fn is_idle(&self) -> bool {
        self.settling_ticks == 0
    }

    /// The length of the step that is planned, or else of the last.
    pub fn dt(&self) -> f64 {
        self.physics.integration_parameters.dt
    }

    /// Chooses the length of the next step, and takes it from `clock`.
    pub fn plan_step(&mut self, clock: &mut RoundClock, nodes: &[Node], diverged: &mut Vec<usize>) {
        if clock.steps > 0 {
            self.set_kinematic_targets(clock.round, nodes);
        }
        if self.is_broad_phase_stale {
            self.apply_changes(diverged);
        }
        let left = clock.seconds_left;
        let shortest = if clock.steps < MAX_EXACT_STEPS { 1e-9 * ROUND_SECONDS } else { MIN_DT };
        let has_dynamic_bodies = self.movable.len() > self.driven.len();
        let safe = if has_dynamic_bodies { self.max_safe_dt(left).max(shortest) } else { left };
        // A sliver of a step would turn rounding in the gaps into large velocities.
        let dt = if safe >= left { left } else { safe.min(0.9 * left) };
        if dt < left {
            for &(_, handle) in &self.driven {
                let body = &mut self.physics.bodies[handle];
                body.set_next_kinematic_position(body.position().lerp(body.next_position(), dt / left));
            }
        }
        (clock.seconds_left, clock.steps) = (left - dt, clock.steps + 1);

        let parameters = &mut self.physics.integration_parameters;
        // Impulses are not scaled up for a longer step: those of an impact would throw the bodies apart.
        parameters.warmstart_coefficient = (dt / parameters.dt).min(1.0);
        let iterations = if dt == parameters.dt { 1 } else { IMPACT_ITERATIONS };
        (parameters.num_internal_pgs_iterations, parameters.num_internal_stabilization_iterations) =
            (iterations, iterations);
        parameters.dt = dt;
        // rapier's contacts are springs. At their usual frequency, one would stop almost nothing in a short step.
        let stiffened = |mut spring: SpringCoefficients<f64>| {
            spring.natural_frequency *= ROUND_SECONDS / dt;
            spring
        };
        parameters.contact_softness = stiffened(SpringCoefficients::contact_defaults());
        parameters.static_contact_softness = stiffened(SpringCoefficients::contact_static_defaults());
        for &handle in &self.movable {
            spin::precess(&mut self.physics.bodies, handle, dt);
        }
    }

    /// Takes the planned step, and fills in `start`. Bodies that diverge are disabled, and their nodes added to
    /// `diverged`.
    pub fn step(&mut self, start: &mut StepStart, diverged: &mut Vec<usize>) {
        let dt = self.dt();
        for &handle in &self.movable {
            let body = &self.physics.bodies[handle];
            start.save(handle, BodyState { pose: *body.position(), motion: velocities(body, dt) });
        }
        self.step_rapier(diverged);
        for &handle in &self.movable {
            let body = &self.physics.bodies[handle];
            let before = start.of(handle, &self.physics.bodies).pose;
            if body.is_enabled() && body.linvel().abs().max(body.angvel().abs()).max_element() > MAX_SPEED {
                let body = &mut self.physics.bodies[handle];
                body.set_vels(RigidBodyVelocity::zero(), false);
                body.set_position(before, false);
                body.set_enabled(false);
                diverged.extend(self.parts.iter().position(|part| part.body == Some(handle)));
            } else if is_awake_dynamic(body) {
                spin::complete_turn(&mut self.physics, handle, &before);
            }
        }
        self.direct.solve(&mut self.physics, &self.movable, &self.loaded, start);
    }

    /// Steps rapier by zero seconds, so that it registers new and moved colliders.
    pub(super) fn apply_changes(&mut self, diverged: &mut Vec<usize>) {
        let dt = std::mem::take(&mut self.physics.integration_parameters.dt);
        self.step_rapier(diverged);
        self.physics.integration_parameters.dt = dt;
    }

    fn step_rapier(&mut self, diverged: &mut Vec<usize>) {
        self.physics.step();
        self.is_broad_phase_stale = false;
        for &handle in self.physics.quarantine().bodies() {
            diverged.extend(self.parts.iter().position(|part| part.body == Some(handle)));
        }
    }

    /// The impulse on a joint's second body in the last step, and that about the pivot, if it was solved directly.
    pub fn direct_impulse(&self, joint: ImpulseJointHandle) -> Option<[DVec3; 2]> {
        self.direct.joint_impulse(joint)
    }

    /// The forces of a joint's stops and of its motor in the last step, along its free axis.
    pub fn drive_forces(&self, joint: ImpulseJointHandle) -> [f64; 2] {
        self.direct.drive_forces(joint)
    }

    pub fn end_tick(&mut self, hierarchy: &mut Hierarchy, diverged: &mut Vec<usize>) {
        for &index in &hierarchy.bodies {
            let node = &mut hierarchy.nodes[index];
            let Some(handle) = self.parts[index].body else { continue };
            node.set_pose(*self.physics.bodies[handle].position());
            if node.kinematic_target.take().is_some() {
                self.physics.bodies[handle].set_body_type(RigidBodyType::Dynamic, true);
                self.set_motion(index, Vec3::ZERO);
            }
        }
        self.update_sleep(&hierarchy.bodies, diverged);
        hierarchy.update_children();
        self.settling_ticks = self.settling_ticks.saturating_sub(1);
    }

    /// Fills in `motions`, by node, for the dynamic bodies. It stays empty if there are none.
    pub fn save_motions(&self, hierarchy: &Hierarchy, motions: &mut Vec<Motion>) {
        for &index in &hierarchy.bodies {
            motions.resize(self.parts.len(), Motion::default());
            motions[index] = self.motion(index).unwrap_or_default();
        }
    }
}
