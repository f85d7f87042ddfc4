//! The links that each particle gathers from in `sim/forces.wgsl`: bending and shear.
//!
//! These are not ordered, so together they must be soft enough for the longest substep: each kind gets a share of
//! the stiffness at which the stiffest motion of the grid would overshoot.

use super::fabric::Fabric;
use super::grid::Grid;
use super::sheet::{Pattern, Sheet};
use crate::sim::TICK_SECONDS;
use crate::sim::solver::Rows;
use crate::sim::solver::records::{Link, Rest};
use glam::{IVec2, UVec2, ivec2};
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
    pub rests: Rows<Rest>,
    pub links: Rows<Link>,
}

/// Stiffnesses of one grid.
struct Loom {
    grid: Grid,
    /// Of three particles in a line along each axis, per metre of width.
    bending: [f32; 2],
    shear: f32,
}

impl Weave {
    pub fn new(sheet: &Sheet, fabric: Fabric, substeps: u32) -> Self {
        match (&sheet.faces, &sheet.pattern) {
            (Some(faces), _) => Self::of_faces(sheet, faces, fabric, substeps),
            (None, Pattern::Grid(grid)) => Self::of_grid(sheet, *grid, fabric, substeps),
            (None, Pattern::Mesh(_)) => unreachable!("a mesh has faces"),
            (None, Pattern::Mould(_)) => {
                let flesh = sheet.flesh.as_ref().expect("a mould gives flesh");
                Self { fabric, substeps, bend_delay: 0.0, rests: flesh.rests.clone(), links: flesh.links.clone() }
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
        let loom = Loom {
            grid,
            bending: [0, 1].map(|axis| zigzag(axis) / 16.0 * softening / spacing[1 - axis]),
            shear: diagonal.min(shear_share * cell_mass / (8.0 * step * step)),
        };

        // Particles further than any link from every border are all alike.
        let depth = UVec2::splat(3);
        let mut links = Vec::new();
        let mut stencils = BTreeMap::new();
        let rest = |(cell, &position): (UVec2, _)| {
            let borders = [cell.min(depth).to_array(), (grid.counts - 1 - cell).min(depth).to_array()];
            let (first_link, run_ends) = *stencils.entry(borders).or_insert_with(|| loom.add_stencil(cell, &mut links));
            Rest { position, area: grid.area(cell), first_link, run_ends, longest_edge: spacing.length() }
        };
        let rests = Rows::new(grid.cells().zip(&sheet.positions).map(rest).collect());
        Self { fabric, substeps, bend_delay, rests, links: links.into() }
    }
}

/// Pads a run of links to a multiple of four, and returns where it ends.
pub fn end_run(links: &mut Vec<Link>, first: usize) -> u16 {
    links.resize(first + (links.len() - first).next_multiple_of(4), Link::default());
    (links.len() - first) as u16
}

impl Loom {
    fn add_stencil(&self, cell: UVec2, links: &mut Vec<Link>) -> (u32, [u16; 4]) {
        let first = links.len();
        let sides = || [(0, -1), (0, 1), (1, -1), (1, 1)].into_iter();
        let bend = |axis: usize| self.bending[axis] * self.grid.extent(cell)[1 - axis];
        let mut run_ends = [0; 4];

        // The energy of a bend over a, b, c is that of springs of no length: 2 on ab, 2 on bc, and -1 on ac.
        links.extend(sides().filter_map(|(axis, side)| self.link(cell, IVec2::AXES[axis] * 2 * side, -bend(axis))));
        run_ends[0] = end_run(links, first);

        links.extend(sides().filter_map(|(axis, side)| {
            let way = IVec2::AXES[axis] * side;
            let bends = [-way, 2 * way].iter().filter(|&&step| self.reached(cell, step).is_some()).count();
            let link = self.link(cell, way, 2.0 * bends as f32 * bend(axis))?;
            Some(Link { along_u: way.x as f32 / link.length, along_v: -way.y as f32 / link.length, ..link })
        }));
        run_ends[1] = end_run(links, first);

        let diagonals = [ivec2(-1, -1), ivec2(1, 1), ivec2(1, -1), ivec2(-1, 1)];
        links.extend(diagonals.into_iter().filter_map(|step| self.link(cell, step, self.shear)));
        run_ends[2] = end_run(links, first);
        (first as u32, run_ends)
    }

    fn reached(&self, cell: UVec2, step: IVec2) -> Option<UVec2> {
        cell.checked_add_signed(step).filter(|other| other.cmplt(self.grid.counts).all())
    }

    fn link(&self, cell: UVec2, step: IVec2, stiffness: f32) -> Option<Link> {
        self.reached(cell, step)?;
        let offset = step.y * self.grid.counts.x as i32 + step.x;
        Some(Link { offset, stiffness, length: (step.as_vec2() * self.grid.spacing()).length(), ..Link::default() })
    }
}
