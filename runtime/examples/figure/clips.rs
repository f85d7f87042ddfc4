//! The clips. Each stays in place and ends as it began.
//!
//! The run is timed as a person's at 4 m/s (Novacheck 1998): about 170 steps a minute, with each foot down for under a
//! third of a stride.

use crate::loft::hermite;
use crate::posture::Posture;
use crate::skeleton::{ANKLE_HEIGHT, BALL_FROM_ANKLE};
use glam::{Quat, Vec2, Vec3, Vec4, vec3, vec4};
use std::f32::consts::TAU;

pub struct Clip {
    pub name: &'static str,
    /// Its length, in sixtieths of a second.
    pub frames: usize,
    /// At a share of its length.
    pub posture: fn(f32) -> Posture,
}

pub const CLIPS: [Clip; 4] = [
    Clip { name: "Run", frames: 42, posture: run },
    Clip { name: "Idle", frames: 180, posture: idle },
    Clip { name: "Jump", frames: 69, posture: jump },
    Clip { name: "Spin", frames: 90, posture: spin },
];

/// In m/s. Moved at this speed, the figure's feet do not slide in `Run` or `Jump`.
const GROUND_SPEED: f32 = 4.0;
const STRIDE_SECONDS: f32 = CLIPS[0].frames as f32 / 60.0;
/// The share of a stride for which a foot is on the ground.
const STANCE: f32 = 2.0 / 7.0;
const GRAVITY: f32 = 9.81;

/// The cosine of some turns.
fn wave(turns: f32) -> f32 {
    Vec2::from_angle(TAU * turns).x
}

/// A foot whose ball is on the ground.
fn planted(apart: f32, ahead: f32, pitch: f32) -> Vec4 {
    let ball = vec3(apart, ANKLE_HEIGHT + BALL_FROM_ANKLE.y, ahead);
    (ball - Quat::from_rotation_x(pitch.to_radians()) * BALL_FROM_ANKLE).extend(pitch)
}

/// `phase` is 0 as it lands.
fn running_foot(phase: f32) -> Vec4 {
    let stance = |phase: f32| {
        let push = ((phase / STANCE - 0.4) / 0.6).max(0.0);
        planted(0.06, 0.39 - GROUND_SPEED * STRIDE_SECONDS * phase, 58.0 * push * push)
    };
    if phase <= STANCE {
        return stance(phase);
    }
    // The first and last keys only give the slopes with which it leaves the ground and meets it.
    let keys = [
        (STANCE - 0.1, stance(STANCE - 0.1)),
        (STANCE, stance(STANCE)),
        (0.4, vec4(0.07, 0.32, -0.55, 92.0)),
        (0.53, vec4(0.08, 0.44, -0.39, 104.0)),
        (0.66, vec4(0.085, 0.34, -0.07, 62.0)),
        (0.79, vec4(0.08, 0.2, 0.24, 14.0)),
        (0.9, vec4(0.07, 0.145, 0.345, -8.0)),
        (1.0, stance(0.0)),
        (1.05, stance(0.05)),
    ];
    let next = keys.partition_point(|key| key.0 < phase);
    let (from, to) = (keys[next - 1], keys[next]);
    let slope =
        |key: usize| (keys[key + 1].1 - keys[key - 1].1) * (to.0 - from.0) / (keys[key + 1].0 - keys[key - 1].0);
    hermite([from.1, to.1], [slope(next - 1), slope(next)], (phase - from.0) / (to.0 - from.0))
}

/// The left foot lands at 0.
fn run(phase: f32) -> Posture {
    // 1 when the left leg is furthest back, and when it bears the most weight.
    let (stride, load) = (wave(phase - 0.36), wave(phase - STANCE / 2.0));
    let bounce = wave(2.0 * phase - STANCE);
    let arm =
        |forward: f32| vec4(-10.0 + 38.0 * forward, 15.0 - 3.0 * forward, 16.0 + 8.0 * forward, 98.0 + 18.0 * forward);
    Posture {
        heading: 0.0,
        shift: vec3(0.012 * load, -0.056 - 0.033 * bounce, 0.0),
        hips: vec3(8.0 - bounce, 8.0 * stride, 3.5 * load),
        chest: vec3(10.0 + 1.5 * bounce, -12.0 * stride, -1.5 * load),
        head: vec3(2.0 + bounce, -2.0 * stride, 0.0),
        arms: [arm(stride), arm(-stride)],
        feet: [running_foot(phase), running_foot((phase + 0.5).fract())],
    }
}

/// One stride of the run whose first flight is a leap, so it follows and leads into whole strides.
fn jump(share: f32) -> Posture {
    let length = CLIPS[2].frames as f32 / 60.0;
    let (aloft, run_flight) = (share * length - STANCE * STRIDE_SECONDS, (0.5 - STANCE) * STRIDE_SECONDS);
    let flight = run_flight + length - STRIDE_SECONDS;
    let flown = (aloft / flight).clamp(0.0, 1.0);
    let running = run((share * length - (flight - run_flight) * flown) / STRIDE_SECONDS);
    let split = Posture {
        hips: vec3(10.0, 10.0, 0.0),
        chest: vec3(4.0, -14.0, 0.0),
        head: vec3(-4.0, 0.0, 0.0),
        arms: [vec4(70.0, 18.0, 10.0, 55.0), vec4(-40.0, 42.0, 0.0, 35.0)],
        feet: [vec4(0.08, 0.5, -0.62, 115.0), vec4(0.08, 0.33, 0.43, 10.0)],
        ..running
    };
    let mut posture = running.lerp(&split, 0.5 - 0.5 * wave(flown));
    let lift = 0.5 * GRAVITY * (flight * flight - run_flight * run_flight) * flown * (1.0 - flown);
    posture.shift.y += lift;
    posture.feet.iter_mut().for_each(|foot| foot.y += lift);
    posture
}

fn idle(phase: f32) -> Posture {
    let (breath, sway) = (wave(phase), wave(phase - 0.25));
    Posture {
        heading: 0.0,
        shift: vec3(0.012 * sway, -0.008, 0.01),
        hips: vec3(1.0, 0.0, 1.2 * sway),
        chest: vec3(breath, 2.0 * sway, -0.8 * sway),
        head: vec3(-0.5 * breath, 7.0 * sway, 0.0),
        arms: [vec4(2.0 + breath, 22.0, 10.0, 16.0); 2],
        feet: [planted(0.1, 0.13, 0.0); 2],
    }
}

/// A steady turn on tiptoe, with the arms out.
fn spin(phase: f32) -> Posture {
    Posture {
        heading: 360.0 * phase,
        shift: Vec3::Y * (0.035 + 0.004 * wave(2.0 * phase)),
        hips: Vec3::ZERO,
        chest: vec3(-3.0, 8.0, 0.0),
        head: vec3(-5.0, 20.0, 0.0),
        arms: [vec4(15.0, 72.0, 0.0, 25.0); 2],
        feet: [planted(0.055, 0.07, 32.0), planted(0.055, 0.03, 32.0)],
    }
}
