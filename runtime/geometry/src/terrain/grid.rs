//! Heights at evenly spaced points of a square that is centred on the origin.

use std::ops::Range;

pub struct Grid {
    /// Along each side; at least 2.
    pub points: usize,
    pub spacing: f32,
    /// Rows along +X, from the least Z.
    pub heights: Vec<f32>,
}

impl Grid {
    pub fn level(points: usize, spacing: f32) -> Self {
        Self { points, spacing, heights: vec![0.0; points * points] }
    }

    /// The X of a column, or the Z of a row.
    pub fn place(&self, index: usize) -> f32 {
        (index as f32 - (self.points - 1) as f32 / 2.0) * self.spacing
    }

    /// The columns or rows that may be within `reach` of a place.
    pub fn around(&self, place: f32, reach: f32) -> Range<usize> {
        let index = |place: f32| (place / self.spacing + (self.points - 1) as f32 / 2.0) as usize;
        index(place - reach).min(self.points)..index(place + reach).saturating_add(1).min(self.points)
    }

    /// The rise for each metre along X and along Z.
    pub fn slope(&self, column: usize, row: usize) -> (f32, f32) {
        let (last, at, heights) = (self.points - 1, row * self.points + column, &self.heights[..]);
        let (left, right) = ((column > 0) as usize, (column < last) as usize);
        let (back, front) = ((row > 0) as usize, (row < last) as usize);
        let across = heights[at + right] - heights[at - left];
        let along = heights[at + front * self.points] - heights[at - back * self.points];
        (across / ((left + right) as f32 * self.spacing), along / ((back + front) as f32 * self.spacing))
    }
}
