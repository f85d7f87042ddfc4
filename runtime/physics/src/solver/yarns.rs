//! Shares the rows and columns of whole grids among the workgroups of `sim/yarns.wgsl`.
//!
//! A yarn's arithmetic is the same in a workgroup of either width, so the choice only ever changes the time.

use super::records::Job;

/// Lanes in a workgroup, each of which takes four particles.
const NARROW: u32 = 64;
const WIDE: u32 = 256;
/// The most particles in a yarn.
pub const LONGEST_YARN: u32 = 4 * WIDE;
/// Narrow workgroups spread fewer particles than this over more of a GPU, and waste less of a software driver.
const CROWD: u64 = 1 << 17;
const ALONG_ROWS: u32 = 1;
const ALONG_COLUMNS: u32 = 2;

#[derive(Clone, Copy, Default)]
pub struct Yarns {
    pub is_wide: bool,
}

/// Yarns of this many particles that a workgroup holds.
fn together(width: u32, particles: u32) -> u32 {
    width / particles.div_ceil(4)
}

/// A grid that one workgroup holds whole, both ways, needs only one dispatch.
fn fits(width: u32, [columns, rows]: [u32; 2]) -> bool {
    together(width, columns) >= rows && together(width, rows) >= columns
}

impl Yarns {
    /// For grids with these counts of columns and rows.
    pub fn of(grids: impl Iterator<Item = [u32; 2]> + Clone) -> Self {
        let particles: u64 = grids.clone().map(|[columns, rows]| u64::from(columns * rows)).sum();
        let all_fit = grids.clone().all(|counts| fits(WIDE, counts));
        // One dispatch is then enough, but idle lanes cost a small GPU as much as busy ones.
        let would_be_full = particles >= grids.clone().count() as u64 * u64::from(3 * WIDE);
        let is_long = grids.clone().flatten().any(|count| count > 4 * NARROW);
        Self { is_wide: is_long || particles >= CROWD || (all_fit && would_be_full) }
    }

    /// A body's jobs in the first dispatch of a substep, and in the second.
    pub fn jobs(self, body: u32, counts @ [columns, rows]: [u32; 2]) -> [Vec<Job>; 2] {
        let width = if self.is_wide { WIDE } else { NARROW };
        if fits(width, counts) {
            return [vec![Job { body, first: ALONG_ROWS | ALONG_COLUMNS }], Vec::new()];
        }
        [(ALONG_ROWS, rows, columns), (ALONG_COLUMNS, columns, rows)].map(|(way, yarns, particles)| {
            let firsts = (0..yarns).step_by(together(width, particles) as usize);
            firsts.map(|yarn| Job { body, first: yarn << 2 | way }).collect()
        })
    }
}
