//! The maps of a cloth's material, each as a reference value and a factor on it at each particle. The body's record
//! holds the references, as it holds plain numbers, and the stencil holds the factors.

use crate::deformable::topology::{Topology, TopologySource};
use halyard_scene::{ClothMaterial, ClothSpec, Map, Mappable};

#[derive(PartialEq)]
pub struct Scaled {
    pub reference: f32,
    /// By particle of the intact cloth.
    factors: Vec<f32>,
}

#[derive(PartialEq)]
pub struct MaterialMaps {
    /// Relative to the mean, so that the cloth's mass is still its area times that.
    density: Option<Scaled>,
    /// These five are relative to their largest.
    warp: Option<Scaled>,
    weft: Option<Scaled>,
    shear: Option<Scaled>,
    bending: Option<Scaled>,
    pub wind_response: Option<Scaled>,
    /// Relative to its least, where the cloth may first tear.
    pub strength: Option<Scaled>,
}

/// The factors at each particle of one topology. They are 1 for a field with no map.
pub struct Factors {
    /// Each particle's mass over the mean density. They sum to the cloth's area.
    pub mass_areas: Vec<f32>,
    pub warp: Vec<f32>,
    pub weft: Vec<f32>,
    pub shear: Vec<f32>,
    pub bending: Vec<f32>,
    pub wind_response: Vec<f32>,
    pub strength: Vec<f32>,
}

impl MaterialMaps {
    /// In the order of this struct's fields.
    pub fn sources(spec: &ClothSpec) -> [Option<&Map>; 7] {
        let fields = [
            spec.density.as_ref(),
            spec.stretch_stiffness.as_ref(),
            spec.weft_stiffness.as_ref().or(spec.stretch_stiffness.as_ref()),
            spec.shear_stiffness.as_ref(),
            spec.bending_stiffness.as_ref(),
            Some(&spec.wind_response),
            spec.tear_strength.as_ref(),
        ];
        fields.map(|field| field.and_then(Mappable::map))
    }

    pub fn are_in(spec: &ClothSpec) -> bool {
        Self::sources(spec).iter().any(Option::is_some)
    }

    pub fn of(spec: &ClothSpec, topology: &Topology) -> Option<Self> {
        let [density, warp, weft, shear, bending, wind_response, strength] = Self::sources(spec);
        let source = &topology.source;
        let largest = |map| scaled(map, source, |values| values.iter().copied().fold(0.0, f32::max));
        Self::are_in(spec).then(|| Self {
            density: scaled(density, source, |values| {
                (weighted_sum(&topology.areas, &topology.inherited(values)) / f64::from(topology.area)) as f32
            }),
            warp: largest(warp),
            weft: largest(weft),
            shear: largest(shear),
            bending: largest(bending),
            wind_response: largest(wind_response),
            strength: scaled(strength, source, |values| values.iter().copied().fold(f32::MAX, f32::min)),
        })
    }

    /// Puts the references in place of the fields that have maps.
    pub fn references_in(&self, plain: ClothMaterial) -> ClothMaterial {
        let or = |map: &Option<Scaled>, plain: f32| map.as_ref().map_or(plain, |map| map.reference);
        ClothMaterial {
            density: or(&self.density, plain.density),
            warp: or(&self.warp, plain.warp),
            weft: or(&self.weft, plain.weft),
            shear: or(&self.shear, plain.shear),
            bending: or(&self.bending, plain.bending),
            ..plain
        }
    }

    pub fn factors(&self, topology: &Topology) -> Factors {
        let of = |map: &Option<Scaled>| match map {
            Some(map) => topology.inherited(&map.factors),
            None => vec![1.0; topology.positions.len()],
        };
        let density = of(&self.density);
        // A tear shares the areas out anew, and must not change the mass.
        let scale = (f64::from(topology.area) / weighted_sum(&topology.areas, &density)) as f32;
        Factors {
            mass_areas: topology.areas.iter().zip(density).map(|(area, factor)| area * factor * scale).collect(),
            warp: of(&self.warp),
            weft: of(&self.weft),
            shear: of(&self.shear),
            bending: of(&self.bending),
            wind_response: of(&self.wind_response),
            strength: of(&self.strength),
        }
    }
}

fn scaled(map: Option<&Map>, source: &TopologySource, reference: impl Fn(&[f32]) -> f32) -> Option<Scaled> {
    let values = source.values_of(map?);
    let reference = reference(&values);
    let factors = values.iter().map(|value| if reference > 0.0 { value / reference } else { 1.0 }).collect();
    Some(Scaled { reference, factors })
}

fn weighted_sum(weights: &[f32], values: &[f32]) -> f64 {
    weights.iter().zip(values).map(|(weight, value)| f64::from(*weight) * f64::from(*value)).sum()
}

/// An element's stiffness is the mean of its particles'.
pub fn mean<const N: usize>(factors: &[f32], particles: [u32; N]) -> f32 {
    particles.iter().map(|&particle| factors[particle as usize]).sum::<f32>() / N as f32
}

/// Its strength is that of the weakest, so a weak line needs to be only one particle wide.
pub fn least<const N: usize>(factors: &[f32], particles: [u32; N]) -> f32 {
    particles.iter().map(|&particle| factors[particle as usize]).fold(f32::MAX, f32::min)
}

/// Two positive numbers as bfloat16s, which are within 0.4% over the whole range of an `f32`.
pub fn pack(pair: [f32; 2]) -> u32 {
    let [low, high] = pair.map(|factor| (factor.to_bits() + 0x8000) >> 16);
    low | high << 16
}
