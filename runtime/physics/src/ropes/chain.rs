//! A rope's particles and the segments between them.
//!
//! A particle's `distance` is its material coordinate, and never decreases along the rope. At a break, two particles
//! share a distance, and the segment between them is a gap that carries nothing. `density` is in kg/m throughout.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use std::collections::BTreeMap;

/// Metres. A shorter rope would be infinitely stiff.
pub const MIN_LENGTH: f64 = 1e-3;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Particle {
    pub position: DVec3,
    pub velocity: DVec3,
    /// The material coordinate: unstretched metres along the rope.
    pub distance: f64,
    pub mass: f64,
    /// For this tick: inertia with no weight, a constant force, and the drag in newtons for each m/s of its own speed.
    pub added_mass: f64,
    pub force: DVec3,
    pub drag: f64,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Segment {
    /// The unstretched length, before any yielding. Zero at a break.
    pub length: f64,
    /// Metres that yielding has added.
    pub plastic: f64,
    /// Metres added temporarily to a rope whose ends were put out of its reach. They are removed gradually.
    pub extra_length: f64,
    /// Elastic, in metres.
    pub stretch: f64,
    pub tension: f64,
}

impl Segment {
    pub fn is_gap(&self) -> bool {
        self.length == 0.0
    }

    pub fn rest_length(&self) -> f64 {
        self.length + self.plastic + self.extra_length
    }

    fn scaled(&self, fraction: f64) -> Self {
        let Self { length, plastic, extra_length, stretch, tension } = *self;
        Self {
            length: length * fraction,
            plastic: plastic * fraction,
            extra_length: extra_length * fraction,
            stretch: stretch * fraction,
            tension,
        }
    }
}

/// An index after one entry of [`Chain::renumbering`]. A removed particle becomes the one before it.
pub fn renumbered(index: usize, (from, change): (usize, isize)) -> usize {
    if index >= from { index.saturating_add_signed(change) } else { index }
}

#[derive(Clone, Default)]
pub struct Chain {
    /// Empty only until the rope is first placed.
    pub particles: Vec<Particle>,
    pub segments: Vec<Segment>,
    /// The particles that are held at eyelets, in order.
    pub eyelets: Vec<usize>,
    /// Where particles have been added (1) or removed (-1), until whatever refers to them has followed.
    pub renumbering: Vec<(usize, isize)>,
    reference_length: f64,
    spacing: f64,
}

impl Chain {
    /// The segments that are joined to a particle, up to the nearest gap on each side.
    pub fn piece_around(&self, particle: usize) -> std::ops::Range<usize> {
        let (before, after) = self.segments.split_at(particle);
        let first = before.iter().rposition(|segment| segment.is_gap()).map_or(0, |gap| gap + 1);
        first..particle + after.iter().position(|segment| segment.is_gap()).unwrap_or(after.len())
    }

    /// The length that `along` is a fraction of. A winch leaves it alone, so attachments keep their material points.
    pub fn reference_length(&self) -> f64 {
        self.reference_length
    }

    /// The nominal length of a segment, and that of those which a winch adds.
    pub fn spacing(&self) -> f64 {
        self.spacing
    }

    /// The unstretched length, without plastic stretch.
    pub fn length(&self) -> f64 {
        self.particles[self.segments.len()].distance - self.particles[0].distance
    }

    /// Whether there is such a segment, and it is not a gap.
    pub fn is_whole(&self, index: usize) -> bool {
        self.segments.get(index).is_some_and(|segment| !segment.is_gap())
    }

    /// A copy of the chain from one particle to another, without its eyelets.
    pub fn part(&self, first: usize, last: usize) -> Self {
        let (particles, segments) = (self.particles[first..=last].to_vec(), self.segments[first..last].to_vec());
        Self { particles, segments, eyelets: Vec::new(), renumbering: Vec::new(), ..*self }
    }

    pub fn end_particle(&self, side: usize) -> usize {
        side * self.segments.len()
    }

    /// The particle at or before a material distance, and the fraction of the way to the next. That is zero for the
    /// last.
    pub fn locate(&self, distance: f64) -> (usize, f64) {
        let index = self.particles.partition_point(|particle| particle.distance <= distance).saturating_sub(1);
        match self.segments.get(index).filter(|segment| !segment.is_gap()) {
            Some(segment) => (index, ((distance - self.particles[index].distance) / segment.length).clamp(0.0, 1.0)),
            None => (index, 0.0),
        }
    }

    pub fn locate_along(&self, along: f32) -> (usize, f64) {
        self.locate(f64::from(along) * self.reference_length)
    }

    pub fn interpolate(&self, (index, fraction): (usize, f64)) -> Particle {
        let (near, far) = (self.particles[index], self.particles[(index + 1).min(self.segments.len())]);
        Particle {
            position: near.position.lerp(far.position, fraction),
            velocity: near.velocity.lerp(far.velocity, fraction),
            distance: near.distance + (far.distance - near.distance) * fraction,
            ..Particle::default()
        }
    }

    /// Calls `apply` with each of the two particles around a point, and its interpolation weight.
    pub fn distribute(&mut self, along: f32, mut apply: impl FnMut(&mut Particle, f64)) {
        let (index, fraction) = self.locate_along(along);
        self.particles[index..]
            .iter_mut()
            .zip([1.0 - fraction, fraction])
            .for_each(|(particle, fraction)| apply(particle, fraction));
    }

    pub fn span(&self, index: usize) -> DVec3 {
        self.particles[index + 1].position - self.particles[index].position
    }

    /// How much further apart a segment's ends are than its rest length.
    pub fn excess(&self, index: usize) -> f64 {
        self.span(index).length() - self.segments[index].rest_length()
    }

    pub fn bounds(&self) -> (DVec3, DVec3) {
        let grow = |(min, max): (DVec3, DVec3), at: &Particle| (min.min(at.position), max.max(at.position));
        self.particles.iter().fold((DVec3::INFINITY, DVec3::NEG_INFINITY), grow)
    }

    /// Recomputes the segments' lengths and the particles' masses from the material distances.
    pub fn update_lengths(&mut self, density: f64) {
        self.segments.resize(self.particles.len() - 1, Segment::default());
        self.particles[0].mass = 0.0;
        for (index, segment) in self.segments.iter_mut().enumerate() {
            segment.length = self.particles[index + 1].distance - self.particles[index].distance;
            let half = 0.5 * segment.length * density;
            self.particles[index].mass += half;
            self.particles[index + 1].mass = half;
        }
    }

    /// Adds a particle within a segment.
    pub fn subdivide(&mut self, index: usize, fraction: f64, density: f64) {
        let whole = self.segments[index];
        self.particles.insert(index + 1, self.interpolate((index, fraction)));
        self.segments.splice(index..=index, [whole.scaled(fraction), whole.scaled(1.0 - fraction)]);
        self.renumber(index + 1, 1, density);
    }

    /// Removes a particle, and joins the segments on either side.
    pub fn merge_at(&mut self, particle: usize, density: f64) {
        self.particles.remove(particle);
        let (second, first) = (self.segments.remove(particle), &mut self.segments[particle - 1]);
        (first.plastic, first.stretch) = (first.plastic + second.plastic, first.stretch + second.stretch);
        (first.extra_length, first.tension) =
            (first.extra_length + second.extra_length, first.tension.midpoint(second.tension));
        self.renumber(particle, -1, density);
    }

    /// Doubles a particle, with a gap between the two.
    pub fn open_gap(&mut self, particle: usize, density: f64) {
        let duplicate = Particle { force: DVec3::ZERO, drag: 0.0, added_mass: 0.0, ..self.particles[particle] };
        self.particles.insert(particle, duplicate);
        self.segments.insert(particle, Segment::default());
        self.renumber(particle, 1, density);
    }

    fn renumber(&mut self, from: usize, change: isize, density: f64) {
        self.eyelets.iter_mut().for_each(|particle| *particle = renumbered(*particle, (from, change)));
        self.renumbering.push((from, change));
        self.update_lengths(density);
    }

    /// Gives each segment the extra length that it needs to span its particles without stretching further.
    pub fn add_extra_length(&mut self) {
        for index in 0..self.segments.len() {
            let span = self.span(index).length();
            let segment = &mut self.segments[index];
            if !segment.is_gap() {
                segment.extra_length = (span - segment.length - segment.plastic - segment.stretch).max(0.0);
            }
        }
    }

    /// Removes some of the extra length, slowly enough that a load is lifted and not thrown.
    pub fn recover_extra_length(&mut self) {
        const MAX_PER_TICK: f64 = 0.008;
        let extra: f64 = self.segments.iter().map(|segment| segment.extra_length).sum();
        if extra > 0.0 {
            let kept = (1.0 - (0.03 * extra + 1e-6).min(MAX_PER_TICK) / extra).max(0.0);
            self.segments.iter_mut().for_each(|segment| segment.extra_length *= kept);
        }
    }

    /// Creates evenly spaced particles, and moves one to each of `attachment_points` so that the rope can kink there.
    pub fn discretise(&mut self, length: f64, count: usize, attachment_points: &[f32], density: f64) {
        let length = length.max(MIN_LENGTH);
        let mut fixed = BTreeMap::from([(0, 0.0), (count, length)]);
        for along in attachment_points.iter().map(|&along| f64::from(along)) {
            fixed.entry((along * count as f64).round() as usize).or_insert(along * length);
        }
        self.particles = vec![Particle::default()];
        for ((&first, &near), (&last, &far)) in fixed.iter().zip(fixed.iter().skip(1)) {
            let back = |index: usize| (far - near) * (last - index) as f64 / (last - first) as f64;
            let particle = |index| Particle { distance: far - back(index), ..Particle::default() };
            self.particles.extend((first + 1..=last).map(particle));
        }
        self.segments.clear();
        self.eyelets.clear();
        (self.reference_length, self.spacing) = (length, length / count as f64);
        self.update_lengths(density);
    }

    /// Scales every segment so that the total is `length`.
    pub fn rescale(&mut self, length: f64, density: f64) {
        let scale = length.max(MIN_LENGTH) / self.length();
        self.particles.iter_mut().for_each(|particle| particle.distance *= scale);
        self.reference_length *= scale;
        self.spacing *= scale;
        self.update_lengths(density);
    }

    /// Divides it into `count` new segments, keeping its shape, motion and strain.
    pub fn resample(&mut self, count: usize, density: f64) {
        let old = self.clone();
        self.discretise(old.length(), count, &[], density);
        let start = old.particles[0].distance;
        for particle in &mut self.particles {
            let distance = particle.distance + start;
            *particle = Particle { distance, ..old.interpolate(old.locate(distance)) };
        }
        let plastic = old.segments.iter().map(|segment| segment.plastic).sum::<f64>() / old.length();
        for (segment, particle) in self.segments.iter_mut().zip(&self.particles) {
            let was = old.segments[old.locate(particle.distance + 0.5 * segment.length).0];
            let stretch = was.stretch * segment.length / was.length;
            *segment = Segment { plastic: plastic * segment.length, stretch, tension: was.tension, ..*segment };
        }
        self.reference_length = old.reference_length;
    }

    /// Shifts the ends, and the particles between them in proportion. A piece attached at one end only moves rigidly.
    pub fn shift_ends(&mut self, shifts: [Option<DVec3>; 2]) {
        let (start, length) = (self.particles[0].distance, self.length());
        let first_gap = self.segments.iter().position(|segment| segment.is_gap());
        let last_gap = self.segments.iter().rposition(|segment| segment.is_gap());
        for (index, particle) in self.particles.iter_mut().enumerate() {
            let shift = match (first_gap.zip(last_gap), shifts) {
                (None, [Some(from), Some(to)]) => Some(from.lerp(to, (particle.distance - start) / length)),
                (None, [from, to]) => from.or(to),
                (Some((first, _)), [from, _]) if index <= first => from,
                (Some((_, last)), [_, to]) => to.filter(|_| index > last),
            };
            particle.position += shift.unwrap_or_default();
        }
    }

    pub fn top_speed(&self) -> f64 {
        self.particles.iter().map(|particle| particle.velocity.length_squared()).fold(0.0, f64::max).sqrt()
    }
}
