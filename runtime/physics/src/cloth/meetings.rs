//! Which cloths and soft bodies may meet in a tick, themselves included, and how often they look for each other.

use super::sheet::Sheet;
use super::state::ClothState;
use crate::TICK_SECONDS;
use crate::broad_phase::BroadPhase;
use crate::solver::records::{Face, MOST_PARTNERS, Mover, PartnerRecord};
use crate::solver::{Rows, tree};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Metres. Layers need some room between them to be told apart.
const LEAST_SEPARATION: f32 = 0.002;
/// Metres, beyond their own travel, within which two bodies are partners.
const MARGIN: f32 = 0.1;
/// m/s that a body at rest may gain in a tick.
const LEAST_SPEED: f32 = 0.3;
/// For each thickness that the quickest particle travels. A buckling sheet needs this many.
const SUBSTEPS_PER_THICKNESS: f32 = 3.5;
/// The same for a coarse cloth, whose pleats meet point to point.
const COARSE_SUBSTEPS_PER_THICKNESS: f32 = 5.0;
const THICKNESSES_PER_SEARCH: f32 = 3.0;
const MOST_SEARCHES: u32 = 16;
/// The most substeps that are taken only so that no layer crosses its separation within one.
const MOST_FOR_SPEED: f32 = 64.0;
/// A contact gives with the square of the substep. With fewer, one soft body's weight can push its corner into another.
const LEAST_FOR_SOLIDS: u32 = 6;
/// Likewise for the weight of a heap of coarse cloth, which rests on a few points.
const LEAST_FOR_COARSE_CLOTH: u32 = 10;
/// Edges longer than this many thicknesses can cross with every particle clear of every face.
const COARSE: f32 = 2.0;
/// The most faces whose sides a candidate can number.
const MOST_FACES_WITH_EDGES: usize = 1 << 21;

#[derive(Clone)]
struct Outline {
    /// Holding it keeps its address unique.
    _sheet: Arc<Sheet>,
    rows: Rows<Face>,
    edge_count: u32,
}

/// What each body meets with, by its sheet's address and whether it is coarse. There are none unless some body asks.
#[derive(Clone, Default)]
pub struct Faces(BTreeMap<(usize, bool), Outline>);

fn is_coarse(cloth: &ClothState) -> bool {
    cloth.sheet.spacing.max_element() > COARSE * cloth.spec.thickness
}

fn key(cloth: &ClothState) -> (usize, bool) {
    (Arc::as_ptr(&cloth.sheet) as usize, is_coarse(cloth))
}

impl Faces {
    pub fn update(&mut self, cloths: &[ClothState]) {
        let mut old = std::mem::take(&mut self.0);
        if cloths.iter().any(|cloth| cloth.spec.self_collision) {
            for cloth in cloths {
                let key = key(cloth);
                self.0.entry(key).or_insert_with(|| old.remove(&key).unwrap_or_else(|| outline(&cloth.sheet, key.1)));
            }
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = &Rows<Face>> {
        self.0.values().map(|outline| &outline.rows)
    }

    /// Its faces and edges, and how many are edges.
    pub fn of(&self, cloth: &ClothState) -> (Rows<Face>, u32) {
        self.0.get(&key(cloth)).map(|outline| (outline.rows.clone(), outline.edge_count)).unwrap_or_default()
    }
}

fn outline(sheet: &Arc<Sheet>, is_coarse: bool) -> Outline {
    let ordered = match &sheet.flesh {
        Some(flesh) => tree::ordered(&sheet.positions, flesh.boundary.iter().copied()),
        None => {
            let triangles = sheet.indices.as_chunks::<3>().0.iter();
            let particles = |corners: &[u32; 3]| corners.map(|vertex| sheet.vertices[vertex as usize].particle);
            tree::ordered(&sheet.positions, triangles.map(particles))
        }
    };
    let mut rows: Vec<_> = ordered.into_iter().map(|[a, b, c]| [a, b, c, 0]).collect();
    let (mut seen, mut edges) = (BTreeSet::new(), Vec::new());
    if is_coarse && rows.len() <= MOST_FACES_WITH_EDGES {
        for [a, b, c, sides] in &mut rows {
            for (side, (from, to)) in [(*a, *b), (*b, *c), (*c, *a)].into_iter().enumerate() {
                if seen.insert((from.min(to), from.max(to))) {
                    *sides |= 1 << side;
                    edges.push([from, to, 0, 0]);
                }
            }
        }
    }
    rows.extend(&edges);
    Outline { _sheet: sheet.clone(), rows: rows.into(), edge_count: edges.len() as u32 }
}

/// For each body, those that it may meet.
pub fn partners(cloths: &[ClothState]) -> Vec<Vec<usize>> {
    let mut partners = vec![Vec::new(); cloths.len()];
    if !cloths.iter().any(|cloth| cloth.spec.self_collision) {
        return partners;
    }
    let present = cloths.iter().enumerate().filter(|(_, cloth)| !cloth.set_aside);
    let mut sweep: Vec<_> = present.map(|(index, cloth)| (index, cloth.reach(MARGIN))).collect();
    sweep.sort_by(|(_, first), (_, second)| first.mins.x.total_cmp(&second.mins.x));
    let tree = BroadPhase::new(sweep.iter().map(|(_, bounds)| *bounds).enumerate().collect());
    for (place, (index, bounds)) in sweep.iter().enumerate() {
        let mut later: Vec<_> = tree.meeting(*bounds).filter(|&other| other >= place).collect();
        later.sort_unstable();
        for (other, _) in later.into_iter().map(|place| &sweep[place]) {
            let is_asked = cloths[*index].spec.self_collision || cloths[*other].spec.self_collision;
            let has_room = [*index, *other].iter().all(|&body| partners[body].len() < MOST_PARTNERS);
            if is_asked && has_room {
                partners[*index].push(*other);
                partners[*other].extend((other != index).then_some(*index));
            }
        }
    }
    partners
}

pub fn record(cloth: &ClothState, number: usize, other: &ClothState) -> PartnerRecord {
    PartnerRecord {
        shift: other.origin - cloth.origin,
        body: number as u32,
        separation: cloth.spec.thickness.midpoint(other.spec.thickness).max(LEAST_SEPARATION),
        friction: cloth.spec.friction.midpoint(other.spec.friction),
        ..PartnerRecord::default()
    }
}

fn travel(cloth: &ClothState) -> f32 {
    cloth.summary.speed_squared.sqrt() * TICK_SECONDS
}

/// How far anything may be knocked off its path between searches, by the quickest thing around.
pub fn stray<'a>(
    cloth: &'a ClothState,
    others: impl Iterator<Item = &'a ClothState>,
    movers: &[Mover],
    seconds: f32,
) -> f32 {
    let speeds = others.chain([cloth]).map(|body| body.summary.speed_squared.sqrt());
    let quickest = speeds.chain(movers.iter().map(|mover| mover.velocity.length())).fold(LEAST_SPEED, f32::max);
    (0.5 * quickest * seconds).min(2.0 * cloth.sheet.spacing.max_element())
}

pub fn substeps_for_speed(cloth: &ClothState) -> u32 {
    let (per_thickness, least) = match (cloth.solid, is_coarse(cloth)) {
        (Some(_), _) => (SUBSTEPS_PER_THICKNESS, LEAST_FOR_SOLIDS),
        (None, true) => (COARSE_SUBSTEPS_PER_THICKNESS, LEAST_FOR_COARSE_CLOTH),
        (None, false) => (SUBSTEPS_PER_THICKNESS, 0),
    };
    let wanted = per_thickness * travel(cloth) / cloth.spec.thickness.max(LEAST_SEPARATION);
    (wanted.min(MOST_FOR_SPEED).ceil() as u32).max(least)
}

/// Substeps for which a list of candidates stays good.
pub fn search_every(cloth: &ClothState, substeps: u32) -> u32 {
    let allowed = THICKNESSES_PER_SEARCH * cloth.spec.thickness.max(LEAST_SEPARATION);
    substeps.div_ceil(((travel(cloth) / allowed).ceil() as u32).clamp(1, MOST_SEARCHES))
}
