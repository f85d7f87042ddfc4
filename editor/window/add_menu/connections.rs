//! Adds ropes, springs and joints between the two selected entities.

use super::{ROPES, insert, item, place};
use crate::window::context::EditorContext;
use crate::window::placement::rounded;
use egui::Ui;
use glam::Vec3;
use halyard_runtime::physics::LiveEntity;
use halyard_runtime::scene::{Body, End, Entity, JointKind, JointSpec, RopeSpec, Shape, SpringSpec};

const NEEDS_TWO: &str = "Select the two entities to join first";

pub fn menu(ui: &mut Ui, editor: &mut EditorContext, at: Vec3) {
    let world = &editor.state.frame.world;
    let selected: Vec<_> =
        editor.selection.names().iter().take(3).filter_map(|name| world.entities.get(name)).collect();
    let ends =
        if let [one, other] = selected[..] { Some([attachment(one, other), attachment(other, one)]) } else { None };
    ui.menu_button("Rope", |ui| {
        ui.weak(if ends.is_some() { "Between the two selected" } else { "Hanging; select two to join them" });
        for preset in ROPES {
            if item(ui, preset.name, preset.summary) {
                rope(editor, preset.spec(), &selected, ends.clone(), at);
            }
        }
    });
    let spring = ui.add_enabled(ends.is_some(), egui::Button::new("Spring")).on_disabled_hover_text(NEEDS_TWO);
    if let Some([from, to]) = ends.clone().filter(|_| spring.clicked()) {
        let mass = |live: &&LiveEntity| if let Body::Dynamic(body) = live.spec.body { Some(body.mass) } else { None };
        // The heavier body's weight stretches it by an eighth.
        let young_modulus = 1e6 * selected.iter().filter_map(mass).reduce(f32::max).unwrap_or(10.0);
        let spring = SpringSpec { from: Some(from), to: Some(to), young_modulus, ..SpringSpec::default() };
        insert(editor, "spring", Entity { spring: Some(spring), ..Entity::default() });
        ui.close();
    }
    let ends = ends.filter(|ends| ends.iter().all(|end| end.along.is_none()));
    ui.add_enabled_ui(ends.is_some(), |ui| {
        let menu = ui.menu_button("Joint", |ui| ends.into_iter().for_each(|ends| joints(ui, editor, ends)));
        menu.response.on_disabled_hover_text(format!("{NEEDS_TWO}; neither can be a rope"));
    });
}

fn rope(editor: &mut EditorContext, spec: RopeSpec, selected: &[&LiveEntity], ends: Option<[End; 2]>, at: Vec3) {
    let of = |rope| Entity { rope: Some(rope), ..Entity::default() };
    let hanging = RopeSpec { length: Some(1.5), ..spec.clone() };
    match (ends, selected) {
        (Some([from, to]), _) => insert(editor, "rope", of(RopeSpec { from: Some(from), to: Some(to), ..spec })),
        (_, [hook]) if is_hook(&hook.spec) => {
            let from = Some(End { entity: hook.spec.name.clone(), ..End::default() });
            insert(editor, "rope", of(RopeSpec { from, ..hanging }));
        }
        _ => place(editor, "rope", Entity { position: Vec3::Y * 2.0, ..of(hanging) }, at),
    }
}

fn is_hook(entity: &Entity) -> bool {
    let is_connection = entity.rope.is_some() || entity.spring.is_some() || entity.joint.is_some();
    !entity.has_surface() && !is_connection && entity.prefab.is_none() && entity.camera.is_none()
}

fn joints(ui: &mut Ui, editor: &mut EditorContext, [from, to]: [End; 2]) {
    for (label, meaning, kind) in [
        ("Weld", "Holds them rigidly", JointKind::Fixed),
        ("Hinge", "Turns about one axis", JointKind::Hinge { axis: Vec3::Y }),
        ("Ball", "Turns every way", JointKind::Ball),
        ("Slider", "Moves along one axis", JointKind::Slider { axis: Vec3::X }),
    ] {
        if item(ui, label, meaning) {
            let joint = JointSpec { from: from.clone(), to: to.clone(), kind, ..JointSpec::default() };
            insert(editor, &label.to_lowercase(), Entity { joint: Some(joint), ..Entity::default() });
        }
    }
}

/// A natural attachment point: the middle of a rope, the top of a post, or else the side that faces the other entity.
fn attachment(target: &LiveEntity, other: &LiveEntity) -> End {
    let pose = target.world_from_local;
    let toward = pose.rotation.inverse() * (other.world_from_local.translation - pose.translation);
    let shape = target.spec.collider.as_ref().map(|collider| &collider.shape);
    let offset = match (shape, shape.and_then(Shape::bounds)) {
        (Some(Shape::Plane), _) => toward.with_y(0.0),
        (Some(Shape::Sphere { radius }), _) => toward.normalize_or_zero() * *radius,
        (_, Some([min, max])) => {
            let (center, half_size) = ((min + max) / 2.0, (max - min) / 2.0);
            let is_post = target.spec.body == Body::Fixed && half_size.y > 3.0 * half_size.x.max(half_size.z);
            let heading = if is_post { Vec3::Y } else { (toward - center).normalize_or(Vec3::Y) };
            center + heading / (heading.abs() / half_size.max(Vec3::splat(1e-6))).max_element()
        }
        _ => Vec3::ZERO,
    };
    let along = target.spec.rope.as_ref().map(|_| 0.5);
    let offset = if along.is_some() { Vec3::ZERO } else { offset.map(|metres| rounded(metres, 0.001)) };
    End { entity: target.spec.name.clone(), offset, along }
}
