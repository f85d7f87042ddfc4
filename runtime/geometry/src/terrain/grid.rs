//! Heights at evenly spaced points of a square that is centred on the origin.

use std::ops::Range;

pub struct HeightGrid {
    /// Along each side; at least 2.
    pub points: usize,
    pub spacing: f32,
    /// Row-major. Rows run along +X, starting from the minimum Z.
    pub heights: Vec<f32>,
}

impl HeightGrid {
    pub fn flat(points: usize, spacing: f32) -> Self {
        Self { points, spacing, heights: vec![0.0; points * points] }
    }

    /// The X of a column, or the Z of a row.
    pub fn coordinate(&self, index: usize) -> f32 {
        (index as f32 - (self.points - 1) as f32 / 2.0) * self.spacing
    }

    /// The columns or rows that may be within `reach` of a coordinate.
    pub fn range_around(&self, coordinate: f32, reach: f32) -> Range<usize> {
        let index = |coordinate: f32| (coordinate / self.spacing + (self.points - 1) as f32 / 2.0) as usize;
        index(coordinate - reach).min(self.points)..index(coordinate + reach).saturating_add(1).min(self.points)
    }

    /// The gradient along X and Z, by central differences, or one-sided ones at the border.
    pub fn slope(&self, column: usize, row: usize) -> (f32, f32) {
        let (last, at, heights) = (self.points - 1, row * self.points + column, &self.heights[..]);
        let (left, right) = ((column > 0) as usize, (column < last) as usize);
        let (back, front) = ((row > 0) as usize, (row < last) as usize);
        let across = heights[at + right] - heights[at - left];
        let along = heights[at + front * self.points] - heights[at - back * self.points];
        (across / ((left + right) as f32 * self.spacing), along / ((back + front) as f32 * self.spacing))
    }
}
