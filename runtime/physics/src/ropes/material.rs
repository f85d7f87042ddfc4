//! The authored parameters of a rope or a spring, in the one form that the solver reads.

use halyard_scene::collider_names;
use halyard_scene::{End, Entity, Eyelet, RopeSpec};

/// kg/m. A spring needs a little mass, so that its halves can swing once it has broken.
const SPRING_DENSITY: f64 = 1e-7;
pub const MIN_CONTACT_RADIUS: f64 = 0.002;

#[derive(Clone, Default, PartialEq)]
pub struct Material {
    pub is_spring: bool,
    pub ends: [Option<End>; 2],
    pub through: Vec<Eyelet>,
    pub knots: Vec<String>,
    pub length: Option<f64>,
    pub segments: Option<u32>,
    pub density: f64,
    /// E × A, in newtons.
    pub axial_stiffness: f64,
    pub radius: f64,
    pub damping_ratio: f64,
    pub yield_strain: f64,
    pub break_strain: f64,
    pub break_force: f64,
    /// E × I, in N·m².
    pub bending_stiffness: f64,
    pub is_clamped: bool,
    /// In m/s of hauling, and newtons.
    pub winch_speed: f64,
    pub winch_force: f64,
    pub friction: f64,
    pub wind_response: f64,
    pub colliders: Option<Vec<String>>,
}

impl Material {
    pub fn of(entity: &Entity) -> Option<Self> {
        if let Some(rope) = &entity.rope {
            return Some(Self::of_rope(&entity.name, rope.clone()));
        }
        let spring = entity.spring.clone()?;
        let rope = RopeSpec {
            from: spring.from,
            to: spring.to,
            length: spring.length,
            segments: Some(1),
            young_modulus: spring.young_modulus,
            area: spring.area,
            damping_ratio: spring.damping_ratio,
            yield_strain: spring.yield_strain,
            break_strain: spring.break_strain,
            break_force: spring.break_force,
            ..RopeSpec::default()
        };
        Some(Self { is_spring: true, density: SPRING_DENSITY, ..Self::of_rope(&entity.name, rope) })
    }

    fn of_rope(name: &str, rope: RopeSpec) -> Self {
        let own = || End { entity: name.into(), offset: glam::Vec3::ZERO, along: None };
        Self {
            is_spring: false,
            ends: [Some(rope.from.unwrap_or_else(own)), rope.to],
            through: rope.through,
            knots: rope.knots,
            length: rope.length.map(f64::from),
            segments: rope.segments,
            density: f64::from(rope.density).max(SPRING_DENSITY),
            axial_stiffness: f64::from(rope.young_modulus) * f64::from(rope.area),
            radius: (f64::from(rope.area) / std::f64::consts::PI).sqrt(),
            damping_ratio: rope.damping_ratio.into(),
            yield_strain: rope.yield_strain.map_or(f64::INFINITY, f64::from),
            break_strain: rope.break_strain.map_or(f64::INFINITY, f64::from),
            break_force: rope.break_force.map_or(f64::INFINITY, f64::from),
            bending_stiffness: rope.bending_stiffness.into(),
            is_clamped: rope.clamped && rope.bending_stiffness > 0.0,
            winch_speed: rope.winch.map_or(0.0, |winch| winch.speed.into()),
            winch_force: rope.winch.and_then(|winch| winch.max_force).map_or(f64::INFINITY, f64::from),
            friction: rope.friction.into(),
            wind_response: rope.wind_response.into(),
            colliders: rope.colliders,
        }
    }

    /// The default is eight to the metre, up to 64.
    pub fn segment_count(&self, length: f64) -> usize {
        let wanted = self.segments.map_or(((length * 8.0).round() as usize).min(64), |count| count as usize);
        wanted.clamp(1, RopeSpec::max_segments(length))
    }

    /// At least 2 mm, so that even a thread stays far enough from a surface for the contact to have a normal.
    pub fn contact_radius(&self) -> f64 {
        self.radius.max(MIN_CONTACT_RADIUS)
    }

    pub fn collides_with(&self, collider: &str) -> bool {
        !self.is_spring
            && self
                .colliders
                .as_ref()
                .is_none_or(|names| collider_names(collider).any(|own| names.iter().any(|name| name == own)))
    }
}
