//! The values that scripts have passed to `plot` in this run. Memory is bounded by min/max decimation of older values.

use std::sync::Arc;

const MAX_SERIES: usize = 32;
pub(super) const MAX_POINTS: usize = 4096;

#[derive(Clone)]
pub struct Series {
    pub name: Arc<str>,
    /// Ticks and values, oldest first. Never empty.
    pub points: Arc<Vec<(u64, f32)>>,
}

/// Cheap to clone.
#[derive(Clone, Default)]
pub struct Plots {
    pub series: Vec<Series>,
    /// Whether a series was dropped because there were too many.
    pub has_dropped_series: bool,
}

impl Plots {
    pub fn add(&mut self, tick: u64, values: &[(Arc<str>, f32)]) {
        self.truncate(tick);
        for (name, value) in values {
            if let Some(series) = self.series.iter_mut().find(|series| series.name == *name) {
                let points = Arc::make_mut(&mut series.points);
                if points.len() == MAX_POINTS {
                    decimate(points);
                }
                points.push((tick, *value));
            } else if self.series.len() < MAX_SERIES {
                self.series.push(Series { name: name.clone(), points: Arc::new(vec![(tick, *value)]) });
            } else {
                self.has_dropped_series = true;
            }
        }
    }

    /// Removes the points at and after `tick`.
    pub fn truncate(&mut self, tick: u64) {
        self.series.retain_mut(|series| {
            let kept = series.points.partition_point(|point| point.0 < tick);
            if kept < series.points.len() {
                Arc::make_mut(&mut series.points).truncate(kept);
            }
            kept > 0
        });
        self.has_dropped_series &= self.series.len() == MAX_SERIES;
    }
}

/// Splits the older half into equal time spans, and keeps the minimum and maximum of each.
pub(super) fn decimate(points: &mut Vec<(u64, f32)>) {
    let older = &points[..points.len() / 2];
    let (start, spans) = (older[0].0, points.len() as u64 / 8);
    let span = (older[older.len() - 1].0 - start) / spans + 1;
    let mut kept = Vec::new();
    for group in older.chunk_by(|one, next| (one.0 - start) / span == (next.0 - start) / span) {
        let by_value = |one: &&(u64, f32), other: &&(u64, f32)| one.1.total_cmp(&other.1);
        let extremes = [group.iter().min_by(by_value), group.iter().max_by(by_value)];
        kept.extend(group.iter().filter(|point| extremes.contains(&Some(point))));
    }
    points.splice(..points.len() / 2, kept);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_stays_bounded_and_keeps_its_peaks() {
        let (mut plots, name) = (Plots::default(), Arc::<str>::from("load"));
        for tick in 0..50_000 {
            plots.add(tick, &[(name.clone(), if tick == 777 { 99.0 } else { (tick % 7) as f32 })]);
        }
        let points = &plots.series[0].points;
        assert!(points.len() <= MAX_POINTS && points.is_sorted_by(|one, next| one.0 < next.0));
        assert!(points.contains(&(777, 99.0)) && points[points.len() - 1].0 == 49_999);
        plots.add(778, &[(name, 1.0)]);
        assert!(plots.series[0].points.ends_with(&[(777, 99.0), (778, 1.0)]));
    }
}
