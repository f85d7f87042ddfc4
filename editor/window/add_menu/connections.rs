//! Adds ropes, springs and joints between the two selected entities, and pulleys on the selected rope.

use super::{ROPES, insert, item, place};
use crate::window::context::EditorContext;
use crate::window::placement::rounded;
use egui::Ui;
use glam::Vec3;
use halyard_runtime::physics::LiveEntity;
use halyard_runtime::scene::{Body, Edit, End, Entity, Eyelet, JointKind, JointSpec, RopeSpec, Shape, SpringSpec};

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
    let mut ends = ends.filter(|ends| ends.iter().all(|end| end.along.is_none()));
    if let (Some([from, to]), [one, other]) = (&mut ends, &selected[..]) {
        from.offset = pivot(one, other).unwrap_or(from.offset);
        to.offset = pivot(other, one).unwrap_or(to.offset);
    }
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

/// On a selected rope it goes in the middle of the last leg, where it leaves the route as long as it was.
pub fn pulley(editor: &mut EditorContext, at: Vec3) {
    let (frame, name) = (&editor.state.frame, editor.free_name("pulley"));
    let threaded = || {
        let [selected] = editor.selection.names() else { return None };
        let mut entity = Entity::clone(editor.entity(selected)?);
        let rope = entity.rope.as_mut()?;
        let mut points = frame.strands.iter().filter(|it| it.entity == *selected).flat_map(|it| &it.points);
        let (start, end) = (points.next()?.0, points.next_back()?.0);
        let on = |it: &Eyelet| Some(frame.world.entities.get(&*it.entity)?.world_from_local.transform_point(it.offset));
        let position = rope.through.last().and_then(on).unwrap_or(start).midpoint(end).map(|it| rounded(it, 1e-3));
        rope.through.push(Eyelet { entity: name.clone(), ..Eyelet::default() });
        Some((entity, position))
    };
    let Some((rope, position)) = threaded() else {
        return place(editor, "pulley", Entity { position: Vec3::Y * 2.5, ..Entity::default() }, at);
    };
    let entity = Entity { name: name.clone(), position, ..Entity::default() }.into();
    let insert = Edit::Insert { index: editor.state.document.scene.entities.len(), entity };
    editor.edit(&format!("Add {name}"), vec![insert, Edit::Replace(rope.into())]);
    editor.selection.only(name);
}

/// In the space of `target`, the point of its bounds that is nearest to the other solid, such as where a boom meets a
/// mast.
fn pivot(target: &LiveEntity, other: &LiveEntity) -> Option<Vec3> {
    const PROJECTIONS: usize = 8;
    let nearest = |entity: &LiveEntity, point: Vec3| {
        let [min, max] = entity.spec.collider.as_ref()?.shape.bounds()?;
        Some(
            entity
                .world_from_local
                .transform_point(entity.world_from_local.inverse_transform_point(point).clamp(min, max)),
        )
    };
    let start = nearest(target, other.world_from_local.translation)?;
    let point = (0..PROJECTIONS).try_fold(start, |point, _| nearest(target, nearest(other, point)?))?;
    Some(target.world_from_local.inverse_transform_point(point).map(|metres| rounded(metres, 0.001)))
}

fn is_hook(entity: &Entity) -> bool {
    let is_connection =
        entity.rope.is_some() || entity.spring.is_some() || entity.joint.is_some() || entity.seam.is_some();
    !entity.has_surface() && !is_connection && !entity.has_parts() && entity.camera.is_none()
}

fn joints(ui: &mut Ui, editor: &mut EditorContext, [from, to]: [End; 2]) {
    // An axis is in the space of the `from` entity, which may lie on its side.
    let pose = editor.state.frame.world.entities.get(from.entity.as_str()).map(|live| live.world_from_local);
    let local = |axis: Vec3| pose.map_or(axis, |pose| pose.rotation.inverse() * axis).map(|part| rounded(part, 1e-4));
    for (label, meaning, kind) in [
        ("Weld", "Holds them rigidly", JointKind::Fixed),
        ("Hinge", "Turns about one axis, at first upright", JointKind::Hinge { axis: local(Vec3::Y) }),
        ("Ball", "Turns every way", JointKind::Ball),
        ("Slider", "Moves along one axis", JointKind::Slider { axis: local(Vec3::X) }),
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
