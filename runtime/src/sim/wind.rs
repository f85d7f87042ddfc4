//! The wind's patterns as they travel. Their phases add up tick by tick, so tuning the wind never makes them jump.

use super::TICK_SECONDS;
use super::solver::records::WindRecord;
use crate::scene::Wind;
use glam::{DVec3, Vec3, dvec3};

/// m/s at which gusts cross the scene.
const GUST_SPEED: f32 = 8.0;
/// Eddies per metre, as in `sim/wind.wgsl`.
const BROAD: f64 = 0.4;
const FINE: f64 = 1.3;
/// Gusts and noise both repeat after this many turns or cells, which keeps what the GPU gets small and precise.
const PERIOD: f64 = 256.0;

#[derive(Clone, Default)]
pub struct WindField {
    gust_turns: f64,
    broad_drift: DVec3,
    fine_drift: DVec3,
}

/// The air through one tick.
pub struct Air<'a> {
    pub wind: Wind,
    pub density: f32,
    pub field: &'a WindField,
}

/// Where one point lies in the patterns.
pub struct WindPhase {
    pub gust: f32,
    pub broad_eddies: Vec3,
    pub fine_eddies: Vec3,
}

impl WindField {
    pub fn advance(&mut self, wind: &Wind) {
        let seconds = f64::from(TICK_SECONDS);
        let flow = direction(wind).as_dvec3() * f64::from(wind.strength);
        // The two sizes of eddy slide through each other, so the air churns even with no steady wind.
        let churn = dvec3(0.5, 0.7, 0.4) * f64::from(wind.turbulence);
        self.gust_turns += f64::from(wind.gust_frequency) * seconds;
        self.broad_drift += (flow + churn) * seconds;
        self.fine_drift += (flow * 0.7 - churn) * seconds;
    }

    pub fn phase_at(&self, wind: &Wind, point: Vec3) -> WindPhase {
        let wrap = |cells: DVec3| cells.rem_euclid(DVec3::splat(PERIOD)).as_vec3();
        let point = point.as_dvec3();
        let gusts_downwind = point.dot(direction(wind).as_dvec3()) * f64::from(wind.gust_frequency / GUST_SPEED);
        WindPhase {
            gust: (self.gust_turns - gusts_downwind).rem_euclid(PERIOD) as f32,
            broad_eddies: wrap((point - self.broad_drift) * BROAD),
            fine_eddies: wrap((point - self.fine_drift) * FINE),
        }
    }

    pub fn phases(&self) -> [f64; 7] {
        let (broad, fine) = (self.broad_drift, self.fine_drift);
        [self.gust_turns, broad.x, broad.y, broad.z, fine.x, fine.y, fine.z]
    }
}

pub fn record(wind: &Wind, air_density: f32) -> WindRecord {
    WindRecord {
        direction: direction(wind),
        strength: wind.strength,
        gust_strength: wind.gust_strength,
        gust_spacing: wind.gust_frequency / GUST_SPEED,
        turbulence: wind.turbulence,
        air_density,
    }
}

fn direction(wind: &Wind) -> Vec3 {
    wind.direction.normalize_or_zero()
}
