//! Divides chains among the workgroups that solve them: the rows and columns of intact grids, and the yarns of meshes.
//!
//! A chain's arithmetic is the same in a workgroup of either width, so the choice affects only speed.

use super::records::Job;

/// Lanes in a workgroup, each of which takes four particles.
const NARROW: u32 = 64;
const WIDE: u32 = 256;
/// In particles.
pub const MAX_LINE_LENGTH: u32 = 4 * WIDE;
/// With fewer particles, narrow workgroups use more of a GPU and waste less of a software driver.
const MIN_WIDE_PARTICLES: u64 = 1 << 17;
const ALONG_ROWS: u32 = 1;
const ALONG_COLUMNS: u32 = 2;

#[derive(Clone, Copy, Default)]
pub struct LineJobs {
    pub is_wide: bool,
}

/// How many lines of this many particles a workgroup holds.
fn lines_per_group(width: u32, particles: u32) -> u32 {
    width / particles.div_ceil(4)
}

/// A grid that one workgroup holds whole, both ways, needs only one dispatch.
fn fits(width: u32, [columns, rows]: [u32; 2]) -> bool {
    lines_per_group(width, columns) >= rows && lines_per_group(width, rows) >= columns
}

impl LineJobs {
    /// For grids with these counts of columns and rows.
    pub fn of(grids: impl Iterator<Item = [u32; 2]> + Clone) -> Self {
        let particles: u64 = grids.clone().map(|[columns, rows]| u64::from(columns * rows)).sum();
        let all_fit = grids.clone().all(|counts| fits(WIDE, counts));
        // One dispatch is then enough, but idle lanes cost a small GPU as much as busy ones.
        let would_be_full = particles >= grids.clone().count() as u64 * u64::from(3 * WIDE);
        let is_long = grids.clone().flatten().any(|count| count > 4 * NARROW);
        Self { is_wide: is_long || particles >= MIN_WIDE_PARTICLES || (all_fit && would_be_full) }
    }

    /// A body's jobs in the first dispatch of a substep, and in the second.
    pub fn jobs(self, body: u32, counts @ [columns, rows]: [u32; 2]) -> [Vec<Job>; 2] {
        let width = if self.is_wide { WIDE } else { NARROW };
        if fits(width, counts) {
            return [vec![Job { body, first: ALONG_ROWS | ALONG_COLUMNS }], Vec::new()];
        }
        [(ALONG_ROWS, rows, columns), (ALONG_COLUMNS, columns, rows)].map(|(direction, lines, particles)| {
            let firsts = (0..lines).step_by(lines_per_group(width, particles) as usize);
            firsts.map(|line| Job { body, first: line << 2 | direction }).collect()
        })
    }
}

#[derive(Clone, Copy, Default)]
pub struct YarnJobs {
    pub is_wide: bool,
}

impl YarnJobs {
    /// For bodies whose yarns end at these counts of nodes.
    pub fn of<'a>(bodies: impl Iterator<Item = &'a [u32]> + Clone) -> Self {
        let nodes: u64 = bodies.clone().filter_map(|ends| ends.last()).map(|&count| u64::from(count)).sum();
        let is_long = bodies.flat_map(ranges).any(|(start, end)| end - start > 4 * NARROW);
        Self { is_wide: is_long || nodes >= 2 * MIN_WIDE_PARTICLES }
    }

    /// Each takes as many whole yarns as its workgroup holds.
    pub fn jobs(self, body: u32, ends: &[u32]) -> Vec<Job> {
        let capacity = 4 * if self.is_wide { WIDE } else { NARROW };
        let mut jobs: Vec<Job> = Vec::new();
        for (first, end) in ranges(ends) {
            if jobs.last().is_none_or(|job| end - job.first > capacity) {
                jobs.push(Job { body, first });
            }
        }
        jobs
    }
}

fn ranges(ends: &[u32]) -> impl Iterator<Item = (u32, u32)> {
    [0].into_iter().chain(ends.iter().copied()).zip(ends.iter().copied())
}
