//! The links that each particle gathers from in `sim/forces.wgsl`: bending and shear.
//!
//! These are not ordered, so together they must be soft enough for the longest substep: each kind gets a share of
//! the stiffness at which the stiffest motion of the grid would overshoot.

use super::fabric::Fabric;
use super::grid::Grid;
use super::sheet::{Pattern, Sheet};
use crate::TICK_SECONDS;
use crate::solver::Rows;
use crate::solver::records::{Link, Rest, Stencil};
use glam::{IVec2, UVec2};
use std::collections::BTreeMap;

pub const BENDING_SHARE: f32 = 0.5;
pub const SHEAR_SHARE: f32 = 0.3;
/// Yarns leave no link soft enough to add to those motions, so a grid of them can take more.
const YARN_BENDING_SHARE: f32 = 0.56;
const YARN_SHEAR_SHARE: f32 = 0.675;
/// Seconds over which bending is damped.
pub const BEND_DELAY: f32 = 0.02;

pub struct Weave {
    pub fabric: Fabric,
    /// The fewest that it is stable at.
    pub substeps: u32,
    pub bend_delay: f32,
    /// A whole grid's links hold no stiffness, since all are alike.
    pub stencil: Stencil,
    pub rests: Rows<Rest>,
    pub links: Rows<Link>,
}

impl Weave {
    pub fn new(sheet: &Sheet, fabric: Fabric, substeps: u32) -> Self {
        match (&sheet.faces, &sheet.pattern) {
            (Some(faces), _) => Self::of_faces(sheet, faces, fabric, substeps),
            (None, Pattern::Grid(grid)) => Self::of_grid(sheet, *grid, fabric, substeps),
            (None, Pattern::Mesh(_)) => unreachable!("a mesh has faces"),
            (None, Pattern::Mould(_)) => {
                let flesh = sheet.flesh.as_ref().expect("a mould gives flesh");
                Self {
                    fabric,
                    substeps,
                    bend_delay: 0.0,
                    stencil: Stencil::default(),
                    rests: flesh.rests.clone(),
                    links: flesh.links.clone(),
                }
            }
        }
    }

    fn of_grid(sheet: &Sheet, grid: Grid, fabric: Fabric, substeps: u32) -> Self {
        let spacing = grid.spacing();
        let step = TICK_SECONDS / substeps as f32;
        let cell_mass = fabric.density * spacing.element_product();
        // A zigzag along an axis meets 16 times the stiffness of one bend.
        let zigzag =
            |axis: usize| 16.0 * fabric.bending * spacing[1 - axis] / (spacing[axis] * spacing[axis] * spacing[axis]);
        let (bending_share, shear_share, least_delay) = match sheet.yarns(fabric.strength.is_some()) {
            Some(_) => (YARN_BENDING_SHARE, YARN_SHEAR_SHARE, step),
            None => (BENDING_SHARE, SHEAR_SHARE, 2.0 * step),
        };
        let longest_delay = bending_share * cell_mass / ((zigzag(0) + zigzag(1)) * step);
        let bend_delay = longest_delay.min(BEND_DELAY).max(least_delay);
        let softening = (longest_delay / bend_delay).min(1.0);
        let diagonal = fabric.shear * spacing.length_squared() / (2.0 * spacing.element_product());
        let stencil = Stencil {
            bending: [0, 1].map(|axis| zigzag(axis) / 16.0 * softening),
            shear: diagonal.min(shear_share * cell_mass / (8.0 * step * step)),
            diagonal: spacing.length(),
        };

        let mut links = Vec::new();
        let mut known = BTreeMap::new();
        let rest = |(cell, &position): (UVec2, _)| {
            let borders = [cell, grid.counts - 1 - cell].map(|away| away.cmpeq(UVec2::ZERO).bitmask());
            let (first_link, run_ends) =
                *known.entry(borders).or_insert_with(|| add_neighbours(grid, cell, &mut links));
            Rest { position, area: grid.area(cell), first_link, run_ends, longest_edge: stencil.diagonal }
        };
        let rests = Rows::new(grid.cells().zip(&sheet.positions).map(rest).collect());
        Self { fabric, substeps, bend_delay, stencil, rests, links: links.into() }
    }
}

/// Pads a run of links to a multiple of four, and returns where it ends.
pub fn end_run(links: &mut Vec<Link>, first: usize) -> u16 {
    links.resize(first + (links.len() - first).next_multiple_of(4), Link::default());
    (links.len() - first) as u16
}

/// Lists the particles around one of a grid, for contacts and for measuring strain.
fn add_neighbours(grid: Grid, cell: UVec2, links: &mut Vec<Link>) -> (u32, [u16; 4]) {
    let first = links.len();
    let link = |step: (i32, i32)| {
        let step = IVec2::from(step);
        cell.checked_add_signed(step).filter(|other| other.cmplt(grid.counts).all())?;
        let offset = step.y * grid.counts.x as i32 + step.x;
        Some(Link { offset, length: (step.as_vec2() * grid.spacing()).length(), ..Link::default() })
    };
    links.extend([(-1, 0), (1, 0), (0, -1), (0, 1)].into_iter().filter_map(link));
    let adjacent_end = end_run(links, first);
    links.extend([(-1, -1), (1, 1), (1, -1), (-1, 1)].into_iter().filter_map(link));
    (first as u32, [0, adjacent_end, end_run(links, first), 0])
}
