//! The wind overlay: streaks that drift with the air, coloured by its speed.
//!
//! They depend on the shown tick alone, so they stand still in a pause and run backwards when time does.

use super::aim;
use super::overlays::color;
use crate::window::lens::Lens;
use crate::window::theme;
use egui::Painter;
use glam::{IVec3, Vec3, ivec3, vec3};
use halyard_runtime::physics::{Air, World};
use halyard_runtime::scene::Shape;

/// m/s at the top of the colours.
pub const FASTEST: f32 = 20.0;
/// Those of zones live less long, or they would gather wherever the zone lets them go.
const LIFE_SECONDS: f32 = 1.2;
const LIFE_IN_A_ZONE_SECONDS: f32 = 0.45;
const TAIL_SECONDS: f32 = 0.2;
/// Cells each way from where the view looks. Each has one streak.
const CELLS: IVec3 = ivec3(5, 2, 5);
/// Zones have streaks of their own, since they may be smaller than a cell: so many each, and so many in all.
const IN_A_ZONE: usize = 160;
const IN_ALL_ZONES: usize = 720;
const MOST_STEPS: usize = 48;

struct Weather<'a> {
    painter: &'a Painter,
    lens: &'a Lens,
    air: Air,
    seconds: f64,
    floor: f32,
}

pub fn paint(painter: &Painter, lens: &Lens, world: &World) {
    let entities = || world.entities.values().map(|live| (&live.spec, live.world_from_local));
    let planes = entities().filter(|(spec, _)| spec.collider.as_ref().is_some_and(|it| it.shape == Shape::Plane));
    let floors = planes.filter(|(_, pose)| (pose.rotation * Vec3::Y).y > 0.999);
    let floor = floors.map(|(_, pose)| pose.translation.y).fold(f32::MIN, f32::max);
    let weather = Weather { painter, lens, air: world.air(), seconds: world.time(), floor };

    // Cells are fixed in the world, and halve or double with the zoom, so that streaks do not swim with the view.
    let side = (lens.camera.distance / 6.0).log2().round().exp2();
    let middle = (lens.camera.target / side).floor().as_ivec3();
    for x in -CELLS.x..=CELLS.x {
        for y in -CELLS.y..=CELLS.y {
            for z in -CELLS.z..=CELLS.z {
                let cell = middle.wrapping_add(ivec3(x, y, z));
                let seed = cell.to_array().into_iter().fold(0, |seed, part| scrambled(seed ^ part as u32));
                weather.streak(seed, LIFE_SECONDS, side / 4.0, |share| (cell.as_vec3() + share) * side);
            }
        }
    }
    let zones: Vec<_> = entities().filter_map(|(spec, pose)| Some((spec.wind_zone?.shape.half_size(), pose))).collect();
    for (zone, (half_size, pose)) in zones.iter().enumerate() {
        for streak in 0..IN_A_ZONE.min(IN_ALL_ZONES.div_ceil(zones.len())) {
            let birthplace = |share: Vec3| pose.transform_point((2.0 * share - 1.0) * *half_size);
            let seed = scrambled((zone * IN_A_ZONE + streak) as u32);
            weather.streak(seed, LIFE_IN_A_ZONE_SECONDS, half_size.element_sum() / 24.0, birthplace);
        }
    }
}

impl Weather<'_> {
    /// `birthplace` is given three shares, which differ from one life to the next. `stride` is in metres.
    fn streak(&self, seed: u32, life_seconds: f32, stride: f32, birthplace: impl Fn(Vec3) -> Vec3) {
        let share = |bits: u32| (scrambled(bits) >> 8) as f32 / (1 << 24) as f32;
        let lives = self.seconds / f64::from(life_seconds) + f64::from(share(seed));
        let (life, age) = (scrambled(seed ^ lives as u32), lives.fract() as f32 * life_seconds);
        let mut point = birthplace(vec3(share(life), share(life ^ 1), share(life ^ 2)));
        let mut path = vec![(point, 0.0, 0.0)];
        let mut time = 0.0;
        while time < age && path.len() < MOST_STEPS && point.y > self.floor {
            let first = self.air.wind_at(point);
            let step = (stride / first.length()).min(TAIL_SECONDS / 4.0).min(age - time);
            // The midpoint rule, without which a streak would spiral out of a vortex.
            let velocity = self.air.wind_at(point + first * (step / 2.0));
            (point, time) = (point + velocity * step, time + step);
            path.push((point, time, velocity.length()));
        }
        let spent = (age / life_seconds).max(path.len() as f32 / MOST_STEPS as f32);
        let presence = (6.0 * age / life_seconds).min(4.0 * (1.0 - spent)).min(1.0);
        for (&(from, ..), &(to, time, speed)) in path.iter().zip(&path[1..]) {
            let nearness = 1.0 - (age - time) / TAIL_SECONDS;
            if nearness > 0.0 && speed > 0.05 {
                let (width, opacity) = (0.8 + 1.2 * nearness, presence * nearness.sqrt());
                // A dark edge keeps pale colours legible against sky and sand.
                let edge = theme::BACKDROP.gamma_multiply(0.3 * opacity);
                aim::trace(self.painter, self.lens, [from, to], width + 1.4, edge);
                let tint = color((speed / FASTEST).min(1.0)).gamma_multiply(opacity);
                aim::trace(self.painter, self.lens, [from, to], width, tint);
            }
        }
    }
}

fn scrambled(bits: u32) -> u32 {
    let bits = bits.wrapping_add(0x7f4a_7c15).wrapping_mul(0x9e37_79b1);
    let bits = (bits ^ bits >> 15).wrapping_mul(0x85eb_ca6b);
    bits ^ bits >> 13
}
