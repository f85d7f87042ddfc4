//! Samples a track, and fits keys to recorded samples.
//!
//! `Smooth` is a monotone cubic Hermite spline (PCHIP, with Fritsch and Butland's slopes). Like the other eases it never
//! leaves the range of the two keys around it, so valid keys give valid values. Time is counted in ticks, in which keys
//! that are meant to fall on a tick are exact.

use crate::{Ease, Key, KeyValue, Track};
use glam::DVec3;
use halyard_core::TICKS_PER_SECOND;

/// A key this near to a tick, in ticks, is on it: 0.0167 s is the first.
const TICK_TOLERANCE: f64 = 0.01;

impl Key {
    /// A key on a tick, with a time that is short to write.
    pub fn on_tick(tick: u64, value: KeyValue) -> Self {
        Self { time: ((tick as f64 / f64::from(TICKS_PER_SECOND) * 1e4).round() / 1e4) as f32, value }
    }

    pub fn tick(&self) -> f64 {
        let tick = f64::from(self.time) * f64::from(TICKS_PER_SECOND);
        let tolerance = TICK_TOLERANCE + tick * f64::from(f32::EPSILON);
        if (tick - tick.round()).abs() < tolerance { tick.round() } else { tick }
    }

    fn point(&self) -> DVec3 {
        self.value.components().as_dvec3()
    }
}

/// All of these need a track with a key, as a valid one has.
impl Track {
    /// Its value after `tick` ticks.
    pub fn sample(&self, tick: f64) -> KeyValue {
        let tick = self.wrapped(tick);
        let next = self.keys.partition_point(|key| key.tick() <= tick);
        let from = &self.keys[next.saturating_sub(1)];
        let Some(to) = self.keys.get(next).filter(|_| next > 0 && self.ease != Ease::Step) else { return from.value };
        let (span, start, end) = (to.tick() - from.tick(), from.point(), to.point());
        let t = (tick - from.tick()) / span;
        let point = match self.ease {
            Ease::Smooth => {
                let bend = self.slope(next - 1) * (1.0 - t) - self.slope(next) * t;
                start + (end - start) * (t * t * (3.0 - 2.0 * t)) + bend * (span * t * (1.0 - t))
            }
            _ => start + (end - start) * t,
        };
        from.value.with_components(point.clamp(start.min(end), start.max(end)).as_vec3())
    }

    /// The time among the keys that a repeating track has come round to.
    pub fn wrapped(&self, tick: f64) -> f64 {
        let [first, last] = self.tick_range();
        if self.repeat && first < last && tick >= last { first + (tick - first) % (last - first) } else { tick }
    }

    /// The times of the first key and the last.
    pub fn tick_range(&self) -> [f64; 2] {
        [self.keys[0].tick(), self.keys[self.keys.len() - 1].tick()]
    }

    pub(super) fn spans(&self, tick: f64) -> bool {
        let [first, last] = self.tick_range();
        (first..=last).contains(&self.wrapped(tick))
    }

    /// The index of the key that gives its value after `tick` ticks, if that is at a key.
    pub fn key_at(&self, tick: f64) -> Option<usize> {
        [tick, self.wrapped(tick)].into_iter().find_map(|tick| self.keys.iter().position(|key| key.tick() == tick))
    }

    /// Adds a key, in place of any at its time. Returns its index.
    pub fn insert(&mut self, key: Key) -> usize {
        let found = self.keys.binary_search_by(|other| other.tick().total_cmp(&key.tick()));
        found.inspect(|&index| self.keys[index] = key).unwrap_or_else(|index| {
            self.keys.insert(index, key);
            index
        })
    }

    /// Replaces the keys over the time of `samples`, which are in order, with enough of those that no component of any
    /// is missed by more than `tolerance`. Each pass adds the worst sample between each two keys, as Douglas and
    /// Peucker's method does.
    pub fn fit(&mut self, samples: &[Key], tolerance: f32) {
        let (Some(first), Some(last)) = (samples.first(), samples.last()) else { return };
        self.keys.retain(|key| !(first.tick()..=last.tick()).contains(&key.tick()));
        let mut added = vec![*first, *last];
        let repeat = std::mem::take(&mut self.repeat);
        while !added.is_empty() {
            added.into_iter().for_each(|key| _ = self.insert(key));
            let error = |key: &Key| (self.sample(key.tick()).components() - key.value.components()).abs().max_element();
            let interval = |sample: &Key| self.keys.partition_point(|key| key.tick() <= sample.tick());
            let worst = samples
                .chunk_by(|one, other| interval(one) == interval(other))
                .filter_map(|between| between.iter().max_by(|one, other| error(one).total_cmp(&error(other))));
            added = worst.filter(|sample| error(sample) > tolerance).copied().collect();
        }
        self.repeat = repeat;
    }

    /// Per tick. It is zero at a turning point, and at the ends unless they meet in a loop.
    fn slope(&self, index: usize) -> DVec3 {
        let last = self.keys.len() - 1;
        let is_closed = self.repeat && self.keys[0].value == self.keys[last].value;
        let intervals = match index {
            _ if index > 0 && index < last => [index - 1, index],
            _ if is_closed => [last - 1, 0],
            _ => return DVec3::ZERO,
        };
        let [(before, rise_before), (after, rise_after)] = intervals.map(|start| {
            let (from, to) = (&self.keys[start], &self.keys[start + 1]);
            let span = to.tick() - from.tick();
            (span, (to.point() - from.point()) / span)
        });
        let weights = [2.0 * after + before, after + 2.0 * before];
        let harmonic = (weights[0] + weights[1]) / (weights[0] / rise_before + weights[1] / rise_after);
        DVec3::select((rise_before * rise_after).cmpgt(DVec3::ZERO), harmonic, DVec3::ZERO)
    }
}
