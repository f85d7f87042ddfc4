//! A segment in a solve.
//!
//! Its tension is a separate unknown, kept between solves. It gives the geometric stiffness across the segment, T / l,
//! which keeps a heavy load on a light rope stable (Tournier et al. 2015, "Stable constrained dynamics").
//!
//! A slack segment pushes just enough to move the rope's own mass, so a rope buckles where it would otherwise bunch.

use crate::math::matrix::{Matrix, Pattern, axial, isotropic};
use crate::rigid::ROUND_SECONDS;
use crate::ropes::chain::MIN_LENGTH;
use crate::ropes::rope::Rope;
use glam::{DMat3, DVec3, dvec3};

/// The error in a segment's strain at which a solve has converged.
pub const STRAIN_TOLERANCE: f64 = 1e-6;
/// A slack segment's stiffness, over its inertial stiffness in a round.
const PUSH_STIFFNESS: f64 = 4.0;
/// Of its rest length: what a slack segment pushes out to, and the most that it regains in a second.
const PUSHED_FRACTION: f64 = 0.995;
const RECOVERY_RATE: f64 = 2.4;
/// A push is tilted by this slope, in a direction that turns by this many radians from segment to segment. Otherwise a
/// straight rope would stand on its end.
const PUSH_TILT: f64 = 0.02;
const TILT_TURN: f64 = 0.9;
/// Of its stiffness: what a segment keeps for the rest of the round in which it parts.
const PARTED_STIFFNESS: f64 = 1e-9;
/// Of a segment's stiffness: that of whatever holds a slide.
pub const HOLD_STIFFNESS: f64 = 1e4;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Slack,
    Pushing,
    Taut,
}

/// Its tension is `stiffness × (length − slack_at)`, damping included.
#[derive(Clone, Copy)]
pub struct Element {
    block: usize,
    /// The blocks of the slides at its ends. Its rest length gains the second's travel, and loses the first's.
    slides: [Option<usize>; 2],
    pub stiffness: f64,
    slack_at: f64,
    /// The stiffness and the length of its push, unless it is as stiff in compression as in tension.
    push: Option<(f64, f64)>,
    tilt_angle: f64,
    /// Newtons for each metre that its ends move across it in the step, from this span.
    viscosity: f64,
    start_span: DVec3,
    /// The gain of rest length, zero or less, at which an eyelet meets the next one or the rope's end.
    stop: Option<f64>,
    is_stopped: bool,
    /// For one that is too short to have a direction, and so is an isotropic spring: the span at which it is at rest.
    rest_span: Option<DVec3>,
    pub tension: f64,
    /// As of the last assembly.
    pub direction: DVec3,
    length: f64,
    state: State,
}

impl Element {
    /// Segment `index` of a rope whose first block is `first`, in a step of `dt` seconds.
    pub fn new(rope: &Rope, index: usize, first: usize, dt: f64) -> Self {
        let (segment, material, span) = (&rope.chain.segments[index], &rope.material, rope.chain.span(index));
        let (rest, lag) = (segment.rest_length(), rope.damping.lag(dt));
        let is_limp = !material.is_spring && material.bending_stiffness == 0.0;
        let strength = if rope.damage.parting() == Some(index) { PARTED_STIFFNESS } else { 1.0 };
        let stiffness = strength * material.axial_stiffness / (segment.length * (1.0 - lag));
        let push_stiffness = PUSH_STIFFNESS * material.density * segment.length / (ROUND_SECONDS * ROUND_SECONDS);
        let push_at = (PUSHED_FRACTION * rest).min(span.length() + RECOVERY_RATE * rest * dt);
        let slack_at = rest + segment.stretch * lag;
        Self {
            block: first + index,
            slides: [None; 2],
            stiffness,
            slack_at,
            push: is_limp.then_some((push_stiffness.min(stiffness), push_at.min(slack_at))),
            tilt_angle: TILT_TURN * index as f64,
            viscosity: rope.damping.rubbing / (dt * segment.length),
            start_span: span,
            stop: None,
            is_stopped: false,
            rest_span: (rest < 1.5 * MIN_LENGTH).then_some(span * lag),
            tension: segment.tension,
            direction: DVec3::Y,
            length: rest,
            state: State::Slack,
        }
    }

    pub fn lengthen(&mut self, metres: f64) {
        self.slack_at += metres;
    }

    pub fn set_slide(&mut self, side: usize, block: usize) {
        self.slides[side] = Some(block);
    }

    pub fn set_stop(&mut self, gain: f64) {
        self.stop = Some(gain.min(0.0));
    }

    /// Its slides' blocks, each with the gain of rest length for a metre of travel.
    fn signed_slides(&self) -> impl Iterator<Item = (usize, f64)> + use<> {
        self.slides.into_iter().zip([-1.0, 1.0]).filter_map(|(block, sign)| Some((block?, sign)))
    }

    #[inline]
    fn gain(&self, positions: &[DVec3]) -> f64 {
        self.slides[1].map_or(0.0, |block| positions[block].x) - self.slides[0].map_or(0.0, |block| positions[block].x)
    }

    /// It counts as taut from `taut_share` of its rest length.
    #[inline]
    pub fn assemble(&mut self, positions: &[DVec3], taut_share: f64, pattern: &Pattern, matrix: &mut Matrix) {
        let (span, gain) = (positions[self.block + 1] - positions[self.block], self.gain(positions));
        if let Some(stop) = self.stop.filter(|_| self.is_stopped) {
            let stiffness = HOLD_STIFFNESS * self.stiffness;
            self.add_to_slides(stiffness, (stop - gain) * stiffness, pattern, matrix);
        }
        let (stiffness, pull) = match self.rest_span {
            Some(rest_span) => (isotropic(self.stiffness), (span - rest_span) * self.stiffness),
            None => {
                self.length = span.length().max(1e-9);
                self.direction = span * (1.0 / self.length);
                let (state, (along, at)) = match self.push {
                    Some(push) if self.tension <= 0.0 && self.length - gain <= self.slack_at * taut_share => {
                        (if self.length - gain < push.1 { State::Pushing } else { State::Slack }, push)
                    }
                    _ => (State::Taut, (self.stiffness, self.slack_at)),
                };
                self.state = state;
                if state == State::Slack {
                    return;
                }
                let tension = along * (self.length - gain - at);
                if self.slides != [None; 2] {
                    self.add_to_slides(along, tension, pattern, matrix);
                    for (block, sign) in self.signed_slides() {
                        let coupling = DMat3::from_cols(self.direction * (along * sign), DVec3::ZERO, DVec3::ZERO);
                        matrix.couple(pattern, self.block, block, coupling);
                        matrix.couple(pattern, self.block + 1, block, -coupling);
                    }
                }
                let line = if state == State::Pushing { self.tilted() } else { self.direction };
                let drag = self.start_span.reject_from_normalized(self.direction) * -self.viscosity;
                (
                    axial(self.direction, along, self.tension.max(0.0) / self.length + self.viscosity),
                    line * tension + drag,
                )
            }
        };
        matrix.add(pattern, self.block, stiffness, pull);
        matrix.add(pattern, self.block + 1, stiffness, -pull);
        matrix.couple(pattern, self.block, self.block + 1, -stiffness);
    }

    fn tilted(&self) -> DVec3 {
        let ((first, second), (sine, cosine)) = (self.direction.any_orthonormal_pair(), libm::sincos(self.tilt_angle));
        self.direction + (first * cosine + second * sine) * PUSH_TILT
    }

    /// Adds a spring on its gain of rest length, and a force that would increase that.
    fn add_to_slides(&self, stiffness: f64, force: f64, pattern: &Pattern, matrix: &mut Matrix) {
        let block_of = |value: f64| DMat3::from_diagonal(dvec3(value, 0.0, 0.0));
        for (block, sign) in self.signed_slides() {
            matrix.add(pattern, block, block_of(stiffness), DVec3::X * (force * sign));
        }
        if let [Some(first), Some(second)] = self.slides {
            matrix.couple(pattern, first, second, block_of(-stiffness));
        }
    }

    /// Takes its tension from a solved step. Returns whether it has converged, and whether it has become taut.
    /// `inertia` gives a block's inertial stiffness.
    #[inline]
    pub fn update(&mut self, positions: &[DVec3], inertia: impl Fn(usize) -> f64) -> (bool, bool) {
        let (span, gain) = (positions[self.block + 1] - positions[self.block], self.gain(positions));
        let was_stopped = std::mem::replace(&mut self.is_stopped, self.stop.is_some_and(|stop| gain < stop));
        let (is_settled, tolerance) = (was_stopped == self.is_stopped, STRAIN_TOLERANCE * self.slack_at.max(0.1));
        if let Some(rest_span) = self.rest_span {
            self.tension = (span - rest_span).length() * self.stiffness;
            return (is_settled, false);
        }
        if self.state != State::Taut {
            let max = self.slack_at + gain + 10.0 * tolerance;
            let has_tightened = span.length_squared() > max * max;
            return (is_settled && !has_tightened, has_tightened);
        }
        let along = span.dot(self.direction);
        let tension = self.stiffness * (along - gain - self.slack_at);
        let swing = (span - self.direction * along).length_squared();
        let has_pushed = self.push.is_some() && -tension > 20.0 * tolerance * inertia(self.block);
        self.tension = if self.push.is_some() { tension.max(0.0) } else { tension };
        (is_settled && swing < 2.0 * tolerance * self.length && !has_pushed, false)
    }
}
