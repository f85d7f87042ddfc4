//! The built-in things that the Add menu and the asset browser offer.

use super::addition::Addition;
use super::{CLOTHS, SOLIDS};
use glam::{Vec3, vec2, vec3};
use halyard_runtime::scene::{
    Body, ClothSpec, Collider, Dynamic, Entity, Light, Outline, Pinning, Shape, SoftBodySpec, WindKind, WindZone,
    ZoneShape,
};

#[derive(Clone)]
pub struct Item {
    pub label: String,
    pub tooltip: String,
    pub addition: Addition,
}

impl Item {
    /// It is named after its label.
    fn new(label: &str, tooltip: &str, entity: Entity) -> Self {
        Self::named(label, &label.to_lowercase().replace(' ', "_"), tooltip, entity)
    }

    fn named(label: &str, stem: &str, tooltip: &str, entity: Entity) -> Self {
        Self { label: label.into(), tooltip: tooltip.into(), addition: Addition::new(stem, entity) }
    }
}

/// All that can be put at a point, with labels that need no menu around them.
pub fn all() -> Vec<Item> {
    let relabel = |items: Vec<Item>, label: fn(&str) -> String| -> Vec<_> {
        items.into_iter().map(|item| Item { label: label(&item.label), ..item }).collect()
    };
    let loose = relabel(shapes(dynamic(10.0)), |label| format!("Loose {}", label.to_lowercase()));
    let zones = relabel(wind_zones(), |label| if label == "Shelter" { label.into() } else { format!("{label} wind") });
    [cloths(), outlines(), timber(), shapes(Body::Fixed), loose, soft_bodies(), vec![hook()], lights(), zones].concat()
}

pub fn dynamic(mass: f32) -> Body {
    Body::Dynamic(Dynamic { mass, ..Dynamic::default() })
}

/// A collider entity whose lowest point is at height 0.
pub fn solid(shape: Shape, body: Body) -> Entity {
    let position = Vec3::Y * shape.bounds().map_or(0.0, |[_, max]| max.y);
    Entity { position, body, collider: Some(Collider { shape, ..Collider::default() }), ..Entity::default() }
}

pub fn hook() -> Item {
    Item::new("Hook", "A bare point to hang things from", Entity { position: Vec3::Y * 2.0, ..Entity::default() })
}

pub fn timber() -> Vec<Item> {
    vec![
        Item::new("Post", "Fixed, and 2 m tall", solid(Shape::Cylinder { radius: 0.06, height: 2.0 }, Body::Fixed)),
        Item::new("Plank", "A loose board of 4 kg", solid(Shape::Box { size: vec3(0.25, 0.03, 1.0) }, dynamic(4.0))),
    ]
}

pub fn shapes(body: Body) -> Vec<Item> {
    let shapes = [
        ("Box", "0.5 m a side", Shape::Box { size: Vec3::splat(0.5) }),
        ("Sphere", "0.5 m across", Shape::Sphere { radius: 0.25 }),
        ("Capsule", "1 m tall", Shape::Capsule { radius: 0.2, height: 1.0 }),
        ("Cylinder", "0.8 m tall", Shape::Cylinder { radius: 0.25, height: 0.8 }),
    ];
    shapes.map(|(label, size, shape)| Item::new(label, size, solid(shape, body))).into()
}

pub fn cloths() -> Vec<Item> {
    let [silk, cotton, canvas] = [0, 1, 2].map(|index| &CLOTHS[index]);
    let cloths = [
        ("Curtain", "held along its top", cotton, [2.0, 2.0], Pinning::TopRow, vec3(0.0, 2.1, 0.0), 0.0),
        ("Flag", "held along its left edge", silk, [1.5, 1.0], Pinning::LeftEdge, vec3(0.0, 2.0, 0.0), 0.0),
        ("Awning", "held by its corners", canvas, [2.5, 2.0], Pinning::AllCorners, vec3(0.0, 2.4, -1.0), -80.0),
        ("Loose sheet", "free to fall", cotton, [2.0, 2.0], Pinning::None, vec3(0.0, 1.5, -1.0), -90.0),
    ];
    let items = cloths.map(|(label, pinning_hint, fabric, [width, height], pinning, position, tilt)| {
        let [columns, rows] = [width, height].map(|metres: f32| (metres * 24.0) as u32 + 1);
        let cloth = Some(ClothSpec { columns, rows, width, height, pinning: Some(pinning), ..fabric.spec() });
        let entity = Entity { position, rotation: Vec3::X * tilt, cloth, ..Entity::default() };
        Item::new(label, &format!("{}, {width} × {height} m, {pinning_hint}", fabric.name), entity)
    });
    items.into()
}

pub fn outlines() -> Vec<Item> {
    let [silk, cotton, canvas] = [0, 1, 2].map(|index| &CLOTHS[index]);
    let points = vec![vec2(-0.75, 0.0), vec2(0.75, -0.1), vec2(0.25, -0.4), vec2(0.75, -0.7), vec2(-0.75, -0.8)];
    let polygon = Outline::Polygon { points };
    let cloths = [
        ("Sail", "A triangle, held along its luff", canvas, Outline::Triangle, [1.5, 2.0], Pinning::LeftEdge, 2.5, 0.0),
        ("Disc", "A circle, free to fall", cotton, Outline::Disc, [2.0, 2.0], Pinning::None, 1.5, -90.0),
        ("Tube", "A sleeve, held by its top rim", cotton, Outline::Tube, [1.5, 1.5], Pinning::TopRow, 2.0, 0.0),
        ("Polygon", "A swallowtail, with corners to edit", silk, polygon, [1.5, 0.8], Pinning::LeftEdge, 2.0, 0.0),
    ];
    let items = cloths.map(|(label, shape, fabric, outline, [width, height], pinning, elevation, tilt)| {
        let [columns, rows] = [width, height].map(|metres: f32| (metres * 20.0) as u32 + 1);
        let cloth = ClothSpec { columns, rows, width, height, outline, pinning: Some(pinning), ..fabric.spec() };
        let position = vec3(0.0, elevation, if tilt == 0.0 { 0.0 } else { -height / 2.0 });
        let entity = Entity { position, rotation: Vec3::X * tilt, cloth: Some(cloth), ..Entity::default() };
        Item::new(label, &format!("{shape}. {}, {width} × {height} m", fabric.name), entity)
    });
    items.into()
}

pub fn soft_bodies() -> Vec<Item> {
    let items = SOLIDS.iter().map(|preset| {
        let soft_body = Some(SoftBodySpec { shape: Shape::Box { size: Vec3::splat(0.5) }, ..preset.spec() });
        Item::new(preset.name, preset.summary, Entity { position: Vec3::Y * 0.26, soft_body, ..Entity::default() })
    });
    items.collect()
}

/// Each zone extends below the floor, so that its falloff does not weaken it at ground level.
pub fn wind_zones() -> Vec<Item> {
    let fan = WindZone::default();
    let burst = WindZone { kind: WindKind::Radial, shape: ZoneShape::Sphere { radius: 2.5 }, ..fan };
    let shape = ZoneShape::Cylinder { radius: 2.0, height: 5.0 };
    let whirl = WindZone { kind: WindKind::Vortex, shape, strength: 8.0, lift: 5.0, inflow: 4.0, ..fan };
    let zones = [
        ("Directional", "fan", "Blows one way, as a fan does", fan),
        ("Radial", "burst", "Blows away from its centre, or towards it", burst),
        ("Vortex", "whirlwind", "Whirls, draws in and lifts", whirl),
        ("Shelter", "shelter", "Keeps the wind out", WindZone { kind: WindKind::Shelter, ..fan }),
    ];
    let entity = |zone| Entity { position: Vec3::Y * 1.5, wind_zone: Some(zone), ..Entity::default() };
    zones.map(|(label, stem, tooltip, zone)| Item::named(label, stem, tooltip, entity(zone))).into()
}

pub fn lights() -> Vec<Item> {
    let spot = Light { spot_angle: Some(60.0), intensity: 12.0, ..Light::default() };
    let entity = |height: f32, light| Entity { position: Vec3::Y * height, light: Some(light), ..Entity::default() };
    vec![
        Item::named("Point light", "lamp", "Shines all round", entity(2.0, Light::default())),
        Item::named("Spot light", "spot", "Shines down in a cone", entity(3.0, spot)),
    ]
}
