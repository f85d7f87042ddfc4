//! A cloth's material in real units, from its `fabric`, its `stiffness` dial and its own fields.
//! `docs/accuracy.md` gives the source of each value.

use crate::{ClothSpec, Mappable};
use halyard_core::choice;

choice! {
    #[derive(Copy, Default)]
    pub enum Fabric {
        Silk,
        #[default]
        Cotton,
        Wool,
        Denim,
        Canvas,
        Knit,
        Nylon,
        Leather,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClothMaterial {
    /// kg/m².
    pub density: f32,
    /// N/m per unit strain.
    pub warp: f32,
    pub weft: f32,
    /// N/m per radian.
    pub shear: f32,
    /// N·m.
    pub bending: f32,
    pub friction: f32,
}

impl Fabric {
    pub const ALL: [Self; 8] =
        [Self::Silk, Self::Nylon, Self::Knit, Self::Wool, Self::Leather, Self::Cotton, Self::Denim, Self::Canvas];

    pub fn material(self) -> ClothMaterial {
        let [density, warp, shear, bending, friction] = match self {
            Self::Silk => [0.04, 500.0, 5.0, 8e-7, 0.25],
            Self::Cotton => [0.15, 2000.0, 70.0, 1.2e-5, 0.5],
            Self::Wool => [0.25, 3000.0, 40.0, 1.4e-5, 0.55],
            Self::Denim => [0.4, 15_000.0, 100.0, 1.1e-4, 0.55],
            Self::Canvas => [0.45, 40_000.0, 150.0, 5e-4, 0.6],
            Self::Knit => [0.18, 100.0, 10.0, 2e-6, 0.6],
            Self::Nylon => [0.07, 1500.0, 10.0, 1.5e-6, 0.25],
            Self::Leather => [0.6, 58_000.0, 200.0, 3.5e-5, 0.6],
        };
        ClothMaterial { density, warp, weft: warp, shear, bending, friction }
    }
}

impl ClothMaterial {
    /// The `stiffness` dial: geometric steps from a knit, through an ordinary cloth at its default, to canvas.
    fn from_dial(dial: f32) -> Self {
        const ORDINARY: f32 = 0.85;
        let between = |low: f32, high: f32, fraction: f32| low * libm::powf(high / low, fraction);
        let through = |[knit, ordinary, canvas]: [f32; 3]| match dial < ORDINARY {
            true => between(knit, ordinary, dial / ORDINARY),
            false => between(ordinary, canvas, (dial - ORDINARY) / (1.0 - ORDINARY)),
        };
        let warp = between(40.0, 40_000.0, dial);
        let (shear, bending) = (through([2.0, 10.0, 40.0]), through([2e-6, 1.5e-5, 5e-4]));
        Self { density: 0.2, warp, weft: warp, shear, bending, friction: 0.5 }
    }
}

impl ClothSpec {
    /// Of a field with a map, it takes the end that needs the most substeps: the lightest, or the stiffest.
    pub fn material(&self) -> ClothMaterial {
        let base = self.fabric.map_or_else(|| ClothMaterial::from_dial(self.stiffness), Fabric::material);
        let warp = self.stretch_stiffness.as_ref().map_or(base.warp, Mappable::max);
        ClothMaterial {
            density: self.density.as_ref().map_or(base.density, Mappable::min),
            warp,
            weft: self.weft_stiffness.as_ref().map_or(warp, Mappable::max),
            shear: self.shear_stiffness.as_ref().map_or(base.shear, Mappable::max),
            bending: self.bending_stiffness.as_ref().map_or(base.bending, Mappable::max),
            friction: self.friction.unwrap_or(base.friction),
        }
    }
}
