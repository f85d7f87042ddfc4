//! Presets for everyday materials in real units, accurate to an order of magnitude. Each sets only material properties,
//! and leaves sizes, ends and pins unchanged.

use halyard_runtime::scene::{ClothSpec, Fabric, RopeSpec, SoftBodySpec};

pub struct Preset<Spec> {
    pub name: &'static str,
    pub summary: &'static str,
    pub apply: fn(&mut Spec),
}

impl<Spec: Clone + Default + PartialEq> Preset<Spec> {
    pub fn spec(&self) -> Spec {
        self.applied(Spec::default())
    }

    pub fn applied(&self, mut spec: Spec) -> Spec {
        (self.apply)(&mut spec);
        spec
    }

    pub fn describes(&self, spec: &Spec) -> bool {
        self.applied(spec.clone()) == *spec
    }
}

pub const CLOTHS: &[Preset<ClothSpec>] = &[
    Preset { name: "Silk", summary: "40 g/m², light and fluid", apply: |it| set_fabric(it, Fabric::Silk) },
    Preset { name: "Cotton", summary: "150 g/m², as a bed sheet", apply: |it| set_fabric(it, Fabric::Cotton) },
    Preset { name: "Canvas", summary: "450 g/m², as a sail or an awning", apply: |it| set_fabric(it, Fabric::Canvas) },
];

pub const ROPES: &[Preset<RopeSpec>] = &[
    Preset { name: "Hemp", summary: "10 mm; parts at 6 kN", apply: |it| set_rope(it, 0.075, 1e9, 7.854e-5, 0.08) },
    Preset {
        name: "Steel cable",
        summary: "6 mm; parts at 20 kN",
        apply: |it| set_rope(it, 0.14, 6e10, 2.83e-5, 0.012),
    },
    Preset {
        name: "Bungee",
        summary: "20 mm; 940 N doubles its length",
        apply: |it| set_rope(it, 0.3, 3e6, 3.14e-4, 4.0),
    },
];

pub const SOLIDS: &[Preset<SoftBodySpec>] = &[
    Preset { name: "Jelly", summary: "Heavy and wobbly", apply: |it| set_solid(it, 1000.0, 3e4, 0.45, 0.05) },
    Preset { name: "Rubber", summary: "Firm and bouncy", apply: |it| set_solid(it, 1100.0, 1e6, 0.48, 0.05) },
    Preset { name: "Foam", summary: "Light, and easy to squash", apply: |it| set_solid(it, 50.0, 2e4, 0.2, 0.3) },
];

/// Also clears the fields that would overrule the fabric.
pub fn set_fabric(cloth: &mut ClothSpec, fabric: Fabric) {
    (cloth.fabric, cloth.density, cloth.friction) = (Some(fabric), None, None);
    (cloth.stretch_stiffness, cloth.weft_stiffness) = (None, None);
    (cloth.shear_stiffness, cloth.bending_stiffness) = (None, None);
}

fn set_rope(rope: &mut RopeSpec, density: f32, young_modulus: f32, area: f32, break_strain: f32) {
    (rope.density, rope.young_modulus, rope.area) = (density, young_modulus, area);
    (rope.yield_strain, rope.break_strain) = (None, Some(break_strain));
}

fn set_solid(body: &mut SoftBodySpec, density: f32, young_modulus: f32, poisson_ratio: f32, damping_ratio: f32) {
    (body.density, body.young_modulus) = (density, young_modulus);
    (body.poisson_ratio, body.damping_ratio) = (poisson_ratio, damping_ratio);
}
