//! The connected parts of a body. Each moves, and is damped, on its own.

use super::solver::Rows;
use halyard_core::UnionFind;

pub struct Pieces {
    /// By piece: its count of particles, and its area or volume.
    pub counts: Vec<u32>,
    pub areas: Vec<f32>,
    /// The particles in the order of their pieces. This and the next are empty if there is only one.
    pub order: Rows<u32>,
    by_particle: Vec<u32>,
}

impl Pieces {
    pub fn whole(particles: usize, area: f32) -> Self {
        Self { counts: vec![particles as u32], areas: vec![area], order: Rows::default(), by_particle: Vec::new() }
    }

    /// `areas` are the particles', and `links` join them. Pieces are numbered in the order of their first particles.
    pub fn new(areas: &[f32], links: impl Iterator<Item = [u32; 2]>) -> Self {
        let mut groups = UnionFind::new(areas.len());
        links.for_each(|[one, other]| groups.union(one as usize, other as usize));
        let (mut numbers, mut counts, mut sums) = (vec![None; areas.len()], Vec::new(), Vec::new());
        let piece_of = |(particle, &area): (usize, &f32)| {
            let piece = *numbers[groups.find(particle)].get_or_insert_with(|| {
                counts.push(0);
                sums.push(0.0);
                counts.len() - 1
            });
            counts[piece] += 1;
            sums[piece] += f64::from(area);
            piece as u32
        };
        let by_particle: Vec<_> = areas.iter().enumerate().map(piece_of).collect();
        if let [area] = sums[..] {
            return Self::whole(areas.len(), area as f32);
        }
        let mut order: Vec<_> = (0..areas.len() as u32).collect();
        order.sort_by_key(|&particle| by_particle[particle as usize]);
        Self { counts, areas: sums.into_iter().map(|sum| sum as f32).collect(), order: order.into(), by_particle }
    }

    pub fn count(&self) -> u32 {
        self.counts.len() as u32
    }

    pub fn of(&self, particle: usize) -> u32 {
        self.by_particle.get(particle).copied().unwrap_or(0)
    }
}
