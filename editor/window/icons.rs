//! Small vector icons, and the buttons that show them.

use egui::{Color32, Painter, Pos2, Response, Sense, Shape, Stroke, TextStyle, Ui, vec2};
use halyard_runtime::scene::{self, Entity};

#[derive(Clone, Copy)]
pub enum Icon {
    Play,
    Pause,
    Step,
    StepBack,
    Restart,
    Previous,
    Next,
    Flag,
    Loop,
    Move,
    Rotate,
    Size,
    Select,
    Frame,
    Hand,
    Pin,
    Blade,
    Brush,
    Cloth,
    SoftBody,
    Rope,
    Spring,
    Joint,
    Seam,
    Wind,
    Solid,
    Mesh,
    Prefab,
    Character,
    Bone,
    Ground,
    Terrain,
    Lamp,
    Spot,
    Camera,
    Point,
    Folded,
    Unfolded,
    Shown,
    Hidden,
}

impl Icon {
    pub fn of_entity(entity: &Entity) -> Self {
        match entity.collider.as_ref().map(|collider| &collider.shape) {
            _ if entity.cloth.is_some() => Self::Cloth,
            _ if entity.soft_body.is_some() => Self::SoftBody,
            _ if entity.rope.is_some() => Self::Rope,
            _ if entity.spring.is_some() => Self::Spring,
            _ if entity.joint.is_some() => Self::Joint,
            _ if entity.seam.is_some() => Self::Seam,
            _ if entity.terrain.is_some() => Self::Terrain,
            _ if entity.character.is_some() => Self::Character,
            _ if entity.prefab.is_some() => Self::Prefab,
            _ if entity.mesh.is_some() => Self::Mesh,
            Some(scene::Shape::Mesh(_)) => Self::Mesh,
            Some(scene::Shape::Plane) => Self::Ground,
            Some(_) => Self::Solid,
            None if entity.wind_zone.is_some() => Self::Wind,
            None => Self::of_lamp_or_camera(entity).unwrap_or(Self::Point),
        }
    }

    pub fn of_lamp_or_camera(entity: &Entity) -> Option<Self> {
        let lamp = entity.light.map(|light| if light.spot_angle.is_some() { Self::Spot } else { Self::Lamp });
        entity.camera.map(|_| Self::Camera).or(lamp)
    }

    /// An icon is about 12 points square.
    pub fn paint(self, painter: &Painter, center: Pos2, color: Color32) {
        let placed = |points: &[(i8, i8)]| points.iter().map(|&(x, y)| center + vec2(x.into(), y.into())).collect();
        let stroke = Stroke::new(1.3, color);
        let fill = |points: &[(i8, i8)]| _ = painter.add(Shape::convex_polygon(placed(points), color, Stroke::NONE));
        let line = |points: &[(i8, i8)]| _ = painter.line(placed(points), stroke);
        let ring = |points: &[(i8, i8)]| _ = painter.add(Shape::closed_line(placed(points), stroke));
        let bar = |x: i8, width: i8| fill(&[(x, -5), (x + width, -5), (x + width, 5), (x, 5)]);
        match self {
            Self::Play => fill(&[(-4, -6), (6, 0), (-4, 6)]),
            Self::Pause => [-4, 2].into_iter().for_each(|x| bar(x, 3)),
            Self::Step => {
                fill(&[(-5, -5), (3, 0), (-5, 5)]);
                bar(3, 2);
            }
            Self::StepBack => {
                fill(&[(5, -5), (5, 5), (-3, 0)]);
                bar(-5, 2);
            }
            Self::Restart => {
                let arc = (0..=14).map(|step| center + egui::Vec2::angled(2.7 - 0.36 * step as f32) * 5.0);
                painter.line(arc.collect(), stroke);
                fill(&[(-6, -6), (-1, -1), (-6, -1)]);
            }
            Self::Previous | Self::Next => {
                let direction = if matches!(self, Self::Next) { 1 } else { -1 };
                line(&[(-6 * direction, -4), (-2 * direction, 0), (-6 * direction, 4)]);
                fill(&[(4 * direction, -4), (4 * direction + 4, 0), (4 * direction, 4), (4 * direction - 4, 0)]);
            }
            Self::Flag => {
                line(&[(-4, -6), (-4, 6)]);
                fill(&[(-4, -6), (6, -2), (-4, 2)]);
            }
            Self::Loop => {
                for direction in [-1, 1] {
                    line(&[
                        (-6 * direction, direction),
                        (-6 * direction, -3 * direction),
                        (3 * direction, -3 * direction),
                    ]);
                    fill(&[(2 * direction, -6 * direction), (7 * direction, -3 * direction), (2 * direction, 0)]);
                }
            }
            Self::Move => {
                for (x, y) in [(1, 0), (0, 1), (-1, 0), (0, -1)] {
                    line(&[(0, 0), (4 * x, 4 * y)]);
                    fill(&[(7 * x, 7 * y), (4 * x - 2 * y, 4 * y + 2 * x), (4 * x + 2 * y, 4 * y - 2 * x)]);
                }
            }
            Self::Rotate => {
                let arc = (0..=14).map(|step| center + egui::Vec2::angled(0.4 + 0.36 * step as f32) * 5.0);
                painter.line(arc.collect(), stroke);
                fill(&[(6, -6), (6, -1), (1, -1)]);
            }
            Self::Size => {
                ring(&[(-6, 0), (0, 0), (0, 6), (-6, 6)]);
                line(&[(0, 0), (4, -4)]);
                fill(&[(6, -6), (6, -1), (1, -6)]);
            }
            Self::Select => ring(&[(-4, -6), (5, 1), (0, 2), (-3, 6)]),
            Self::Frame => {
                for (x, y) in [(1, 1), (1, -1), (-1, 1), (-1, -1)] {
                    line(&[(2 * x, 5 * y), (5 * x, 5 * y), (5 * x, 2 * y)]);
                }
            }
            Self::Hand => {
                line(&[(-6, 0), (-2, 6), (3, 6), (5, 2), (5, -4)]);
                [(-3, -5), (0, -6), (2, -6)].into_iter().for_each(|(x, y)| line(&[(x, 1), (x, y)]));
            }
            Self::Pin => {
                painter.circle_filled(center + vec2(2.0, -2.5), 3.4, color);
                line(&[(1, -1), (-5, 6)]);
            }
            Self::Blade => {
                for side in [-1, 1] {
                    line(&[(2 * side, 2), (-4 * side, -6)]);
                    painter.circle_stroke(center + vec2(3.3 * f32::from(side), 4.0), 2.1, stroke);
                }
            }
            Self::Brush => {
                line(&[(6, -6), (0, 0)]);
                fill(&[(-2, -1), (1, 2), (-1, 5), (-6, 6), (-5, 1)]);
            }
            Self::Cloth => ring(&[(-5, -5), (5, -5), (5, 3), (2, 5), (-2, 3), (-5, 5)]),
            Self::SoftBody => {
                ring(&[(-6, 5), (-6, 2), (-4, -3), (-2, -5), (2, -5), (4, -3), (6, 2), (6, 5)]);
                line(&[(-3, 1), (-1, -2)]);
            }
            Self::Rope => {
                line(&[(-5, -4), (-4, 0), (-2, 3), (0, 4), (2, 3), (4, 0), (5, -4)]);
                [-5.0, 5.0].into_iter().for_each(|x| _ = painter.circle_filled(center + vec2(x, -4.0), 1.7, color));
            }
            Self::Spring => line(&[(0, -7), (0, -5), (4, -4), (-4, -1), (4, 1), (-4, 4), (0, 5), (0, 7)]),
            Self::Joint => {
                painter.circle_stroke(center, 2.8, stroke);
                [-1, 1]
                    .into_iter()
                    .for_each(|direction| line(&[(2 * direction, -2 * direction), (5 * direction, -5 * direction)]));
            }
            Self::Seam => {
                line(&[(0, -7), (0, 7)]);
                [-4, 0, 4].into_iter().for_each(|y| line(&[(-4, y + 1), (4, y - 1)]));
            }
            Self::Wind => {
                line(&[(-6, -2), (2, -2), (4, -4), (2, -6), (0, -5)]);
                line(&[(-6, 1), (4, 1), (6, 3), (4, 5), (2, 4)]);
                line(&[(-6, 4), (-1, 4)]);
            }
            Self::Solid => {
                ring(&[(0, -6), (5, -3), (5, 3), (0, 6), (-5, 3), (-5, -3)]);
                [(-5, -3), (5, -3), (0, 6)].into_iter().for_each(|corner| line(&[(0, 0), corner]));
            }
            Self::Mesh => {
                ring(&[(0, -6), (6, 5), (-6, 5)]);
                ring(&[(-3, 0), (3, 0), (0, 5)]);
            }
            Self::Character => {
                painter.circle_filled(center + vec2(0.0, -5.0), 2.0, color);
                line(&[(-5, 0), (0, -2), (5, 0)]);
                line(&[(0, -2), (0, 2)]);
                line(&[(-3, 7), (0, 2), (3, 7)]);
            }
            Self::Bone => ring(&[(-5, 5), (-4, 0), (5, -5), (0, 4)]),
            Self::Ground => ring(&[(-3, -3), (6, -3), (3, 3), (-6, 3)]),
            Self::Terrain => ring(&[(-7, 5), (-2, -5), (1, 1), (3, -2), (7, 5)]),
            Self::Lamp => {
                painter.circle_filled(center, 2.4, color);
                for direction in (0..8).map(|ray| egui::Vec2::angled(ray as f32 * std::f32::consts::FRAC_PI_4)) {
                    painter.line_segment([center + direction * 4.2, center + direction * 6.6], stroke);
                }
            }
            Self::Spot => {
                fill(&[(-2, -6), (2, -6), (4, -1), (-4, -1)]);
                [-1, 0, 1].into_iter().for_each(|direction| line(&[(3 * direction, 1), (5 * direction, 6)]));
            }
            Self::Camera => {
                ring(&[(-6, -4), (2, -4), (2, 4), (-6, 4)]);
                fill(&[(2, 0), (7, -4), (7, 4)]);
            }
            Self::Prefab => {
                for (x, y) in [(-5, 1), (1, 1), (-2, -5)] {
                    fill(&[(x, y), (x + 5, y), (x + 5, y + 5), (x, y + 5)]);
                }
            }
            Self::Point => ring(&[(0, -4), (4, 0), (0, 4), (-4, 0)]),
            Self::Shown => {
                ring(&[(-6, 0), (-3, -3), (0, -4), (3, -3), (6, 0), (3, 3), (0, 4), (-3, 3)]);
                painter.circle_filled(center, 1.8, color);
            }
            Self::Hidden => {
                line(&[(-6, -2), (-3, 1), (0, 2), (3, 1), (6, -2)]);
                [[(-3, 1), (-5, 4)], [(0, 2), (0, 5)], [(3, 1), (5, 4)]].iter().for_each(|lash| line(lash));
            }
            Self::Folded => line(&[(-2, -4), (2, 0), (-2, 4)]),
            Self::Unfolded => line(&[(-4, -2), (0, 2), (4, -2)]),
        }
    }

    /// A button that shows only the icon. `label` is for screen readers.
    pub fn square(self, ui: &mut Ui, label: &str, on: bool) -> Response {
        let (rect, response) = ui.allocate_exact_size(vec2(28.0, 26.0), Sense::click());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, ui.is_enabled(), label));
        let visuals = ui.style().interact_selectable(&response, on);
        ui.painter().rect_filled(rect, visuals.corner_radius, visuals.weak_bg_fill);
        self.paint(ui.painter(), rect.center(), visuals.text_color());
        response
    }

    /// A button at least `width` wide, which shows the accent while `on`.
    pub fn button(self, ui: &mut Ui, label: &str, width: f32, on: bool) -> Response {
        let galley =
            ui.painter().layout_no_wrap(label.into(), TextStyle::Button.resolve(ui.style()), Color32::PLACEHOLDER);
        let (rect, response) = ui.allocate_exact_size(vec2(width.max(galley.size().x + 32.0), 26.0), Sense::click());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, ui.is_enabled(), label));
        let visuals = ui.style().interact_selectable(&response, on);
        ui.painter().rect_filled(rect, visuals.corner_radius, visuals.weak_bg_fill);
        self.paint(ui.painter(), rect.left_center() + vec2(13.0, 0.0), visuals.text_color());
        ui.painter().galley(rect.left_center() + vec2(24.0, -galley.size().y / 2.0), galley, visuals.text_color());
        response
    }
}
