//! Cusick's drape test: how much of its overhang a specimen still shades, when it is clamped on a disc of 18 cm.

use super::Trial;
use super::play::{Form, Play, Setup};
use crate::sample_meshes;
use glam::{UVec2, Vec2, Vec3Swizzles, vec2};
use halyard_runtime::Diagnostic;
use std::f32::consts::{FRAC_PI_2, PI};

const SUPPORT_RADIUS: f32 = 0.09;
const SPECIMEN_RADIUS: f32 = 0.15;
/// Each fabric's published range, in percent.
const BANDS: [(&str, f32, f32); 6] = [
    ("Cotton", 60.0, 76.0),
    ("Silk", 20.0, 40.0),
    ("Nylon", 20.0, 40.0),
    ("Wool", 40.0, 70.0),
    ("Leather", 47.0, 70.0),
    ("Denim", 70.0, 90.0),
];

/// Boxes that together fill the support, round a point of the cloth. The particles that they hold stop short of its rim,
/// so a collider stands for that.
fn clamp(middle: Vec2) -> String {
    let corner = |step: u8| {
        let (sine, cosine) = libm::sincosf(FRAC_PI_2 * (f32::from(step) + 0.5) / 24.0);
        let [min, max] = [-1.0, 1.0].map(|side| middle + side * SUPPORT_RADIUS * vec2(cosine, sine));
        format!("(min: ({}, {}, -1), max: ({}, {}, 1)),", min.x, min.y, max.x, max.y)
    };
    format!("pinning: None, pins: [{}]", (0..24).map(corner).collect::<String>())
}

/// In percent, for a specimen with this area.
fn drape_coefficient(play: &mut Play, name: &str, area: f32) -> Result<f32, Diagnostic> {
    const PIXEL: f32 = 0.001;
    let points: Vec<_> = play.particles(name)?.iter().map(|particle| particle.position.xz() / PIXEL).collect();
    let surfaces = play.0.frame().surfaces.into_iter().flat_map(|surfaces| surfaces.list.clone());
    let mut shaded = std::collections::BTreeSet::new();
    for corners in surfaces.filter(|surface| *surface.entity == *name).flat_map(|surface| surface.topology.triangles())
    {
        let [a, b, c] = corners.map(|corner| points[corner as usize]);
        let (low, high) = (a.min(b).min(c).ceil().as_ivec2(), a.max(b).max(c).floor().as_ivec2());
        shaded.extend((low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| (x, y))).filter(|&(x, y)| {
            let sides =
                [(a, b), (b, c), (c, a)].map(|(from, to)| (to - from).perp_dot(vec2(x as f32, y as f32) - from));
            sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0)
        }));
    }
    let support = PI * SUPPORT_RADIUS * SUPPORT_RADIUS;
    Ok(100.0 * (shaded.len() as f32 * PIXEL * PIXEL - support) / (area - support))
}

pub fn drape(trial: &mut Trial) -> Result<(), Diagnostic> {
    const SIDE: f32 = 0.27;
    let (fabrics, rings, ticks) = if trial.is_full { (BANDS.len(), 30, 180) } else { (1, 17, 45) };
    for (fabric, low, high) in BANDS.into_iter().take(fabrics) {
        let mut setup = Setup::default();
        let disc = setup.add_mesh(sample_meshes::disc(rings, |at| (at * SPECIMEN_RADIUS).extend(0.0)));
        let add = |setup: &mut Setup, name: &str, shape: &str, middle: Vec2| {
            let contact = format!("thickness: 0.001, colliders: [\"support\"], self_collision: {}", trial.is_full);
            let cloth = format!("cloth: ({shape}, {}, fabric: {fabric}, {contact}, damping: 0.95)", clamp(middle));
            setup.add(name, &format!("position: (0, 0, {}), rotation: (90, 0, 0), {cloth}", -middle.y));
        };
        let support = format!("Cylinder(radius: {}, height: 0.004)", SUPPORT_RADIUS - 0.001);
        setup.add("support", &format!("position: (0, -0.003, 0), collider: (shape: {support})"));
        add(&mut setup, "disc", &format!("mesh: (path: \"{disc}\")"), Vec2::ZERO);
        // A grid is a rectangle, so it is compared with a mesh of that shape.
        for form in [Form::Grid, Form::Mesh] {
            let shape = setup.shape(form, UVec2::splat(2 * rings - 2), Vec2::splat(SIDE));
            add(&mut setup, form.name(), &shape, vec2(0.0, -SIDE / 2.0));
        }
        let mut play = trial.play(&setup)?;
        let got = drape_coefficient(play.ticks(ticks)?, "disc", PI * SPECIMEN_RADIUS * SPECIMEN_RADIUS)?;
        trial.within(format!("{fabric}, a disc of 30 cm"), got, low.midpoint(high), (high - low) / 2.0, "%");
        let [grid, mesh] = ["grid", "mesh"].map(|name| drape_coefficient(&mut play, name, SIDE * SIDE));
        trial.within(format!("{fabric}, a square mesh against a grid"), mesh?, grid?, 5.0, "%");
    }
    Ok(())
}
