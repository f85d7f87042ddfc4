//! The dialog that adds a net: warps that run down it, and wefts that run across and are knotted to them.
//!
//! The ropes are children of one bare entity, at the middle of the net, which holds its held edges or corners. Each edge
//! has a border rope. Where it is not held, the ropes that end there are tied to that rope.

use super::ROPES;
use super::free_spot::free_position;
use crate::window::context::EditorContext;
use crate::window::number_field::NumberField;
use crate::window::placement::rounded;
use crate::window::theme;
use egui::{ComboBox, Context, Grid, Ui};
use glam::{Vec3, vec3};
use halyard_runtime::scene::{Edit, End, Entity, RopeSpec};

/// Metres from the floor to an upright net's lower edge, and to a level net.
const HEIGHTS: [f32; 2] = [0.3, 1.5];
/// A larger net has one segment to a cell and not two, since its cells are too small to be seen to sag.
const MAX_CELLS_WITH_SAG: u32 = 400;

#[derive(Clone, Copy, PartialEq)]
enum Held {
    AllEdges,
    AllCorners,
    Sides,
    TopEdge,
    TopCorners,
}

const HOLDS: [(Held, &str); 5] = [
    (Held::AllEdges, "All edges"),
    (Held::AllCorners, "All corners"),
    (Held::Sides, "Left and right edges"),
    (Held::TopEdge, "Top edge"),
    (Held::TopCorners, "Top corners"),
];

pub struct NetDialog {
    pub is_open: bool,
    /// Across, and down.
    size: [f32; 2],
    cells: [u32; 2],
    /// Percent by which each rope is longer than its span.
    slack: f32,
    /// Indices into [`HOLDS`] and [`ROPES`].
    hold: usize,
    preset: usize,
    is_level: bool,
}

impl Default for NetDialog {
    fn default() -> Self {
        Self { is_open: false, size: [3.0, 2.0], cells: [12, 8], slack: 2.0, hold: 0, preset: 0, is_level: false }
    }
}

impl NetDialog {
    /// `at` is the camera's target.
    pub fn show(&mut self, context: &Context, editor: &mut EditorContext, at: Vec3) {
        if !self.is_open {
            return;
        }
        let is_dismissed = theme::dialog(context, "Add a net", 320.0, |ui| {
            Grid::new("net").num_columns(2).spacing([16.0, 8.0]).show(ui, |ui| self.fields(ui));
            let [across, down] = self.cells;
            let [width, height] = [0, 1].map(|axis| 100.0 * self.size[axis] / self.cells[axis] as f32);
            ui.weak(format!("{} knots, with cells of {width:.0} × {height:.0} cm", (across - 1) * (down - 1)));
            theme::dialog_buttons(ui, |ui| {
                if theme::main_button(ui, "Add net").clicked() {
                    self.add(editor, at);
                    self.is_open = false;
                }
                self.is_open &= !ui.button("Cancel").clicked();
            });
        });
        self.is_open &= !is_dismissed;
    }

    fn fields(&mut self, ui: &mut Ui) {
        ui.spacing_mut().interact_size.x = 72.0;
        let mut row = |label: &str, control: &mut dyn FnMut(&mut Ui) -> egui::Response| {
            let label = ui.weak(label);
            control(ui).labelled_by(label.id);
            ui.end_row();
        };
        for (label, metres) in ["Width", "Height"].into_iter().zip(&mut self.size) {
            row(label, &mut |ui| ui.add(NumberField::new(metres).range(0.1..=100.0).speed(0.02).suffix(" m")));
        }
        for (label, cells) in ["Cells across", "Cells down"].into_iter().zip(&mut self.cells) {
            row(label, &mut |ui| ui.add(NumberField::new(cells).range(2..=100).speed(0.1)));
        }
        row("Slack", &mut |ui| ui.add(NumberField::new(&mut self.slack).range(0.0..=100.0).speed(0.1).suffix(" %")));
        let list = |salt: &'static str| ComboBox::from_id_salt(salt).width(180.0);
        row("Held by", &mut |ui| list("held").show_index(ui, &mut self.hold, HOLDS.len(), |it| HOLDS[it].1));
        row("Rope", &mut |ui| list("rope").show_index(ui, &mut self.preset, ROPES.len(), |it| ROPES[it].name));
        row("Lies level", &mut |ui| ui.checkbox(&mut self.is_level, ""));
    }

    fn add(&self, editor: &mut EditorContext, at: Vec3) {
        let name = editor.free_name("net");
        let height = if self.is_level { HEIGHTS[1] } else { HEIGHTS[0] + self.size[1] / 2.0 };
        let mut parent = Entity {
            name: name.clone(),
            position: Vec3::Y * height,
            rotation: if self.is_level { Vec3::X * -90.0 } else { Vec3::ZERO },
            ..Entity::default()
        };
        let half_size = vec3(self.size[0], self.size[1], 0.0) / 2.0;
        parent.position = free_position(editor, &parent, [-half_size, half_size], at);
        let ropes = self.ropes(&name, |part| editor.free_name(&format!("{name} {part}")));
        // This index appends.
        let insert = |entity: Entity| Edit::Insert { index: u32::MAX as usize, entity: entity.into() };
        editor.edit(&format!("Add {name}"), std::iter::once(parent).chain(ropes).map(insert).collect());
        editor.selection.only(name);
    }

    fn ropes(&self, net: &str, name_of: impl Fn(&str) -> String) -> Vec<Entity> {
        let (held, [across, down], [width, height]) = (HOLDS[self.hold].0, self.cells, self.size);
        let on_net = |x: f32, y: f32| {
            let offset = vec3((x - 0.5) * width, (0.5 - y) * height, 0.0).map(|metres| rounded(metres, 1e-4));
            End { entity: net.into(), offset, along: None }
        };
        let on_rope = |part: &str, along: f32| End { entity: name_of(part), offset: Vec3::ZERO, along: Some(along) };
        let is_held = |edge: &str| match held {
            Held::AllEdges => true,
            Held::Sides => matches!(edge, "left" | "right"),
            Held::TopEdge => edge == "top",
            Held::AllCorners | Held::TopCorners => false,
        };
        let on_edge =
            |edge: &str, x: f32, y: f32, along: f32| if is_held(edge) { on_net(x, y) } else { on_rope(edge, along) };
        let segments_per_cell = if across * down <= MAX_CELLS_WITH_SAG { 2 } else { 1 };
        let rope = |part: &str, axis: usize, from: End, to: Option<End>, knots: Vec<String>| {
            let length = Some(rounded(self.size[axis] * (1.0 + self.slack / 100.0), 1e-4));
            let segments = Some(segments_per_cell * self.cells[axis]);
            let rope = RopeSpec { from: Some(from), to, knots, length, segments, ..ROPES[self.preset].spec() };
            Entity { name: name_of(part), parent: Some(net.into()), rope: Some(rope), ..Entity::default() }
        };

        let hangs = matches!(held, Held::TopEdge | Held::TopCorners);
        let foot = |side: &str, x: f32| if hangs { on_rope(side, 1.0) } else { on_net(x, 1.0) };
        let borders = [
            ("top", 0, on_net(0.0, 0.0), Some(on_net(1.0, 0.0))),
            ("left", 1, on_net(0.0, 0.0), (!hangs).then(|| on_net(0.0, 1.0))),
            ("right", 1, on_net(1.0, 0.0), (!hangs).then(|| on_net(1.0, 1.0))),
            ("bottom", 0, foot("left", 0.0), Some(foot("right", 1.0))),
        ];
        let mut ropes = Vec::new();
        for (edge, axis, from, to) in borders {
            let mut border = rope(edge, axis, from, to, Vec::new());
            // On a held edge it bears nothing, and must stay straight and let the other ropes' ends into it.
            for rope in border.rope.iter_mut().filter(|_| is_held(edge)) {
                (rope.length, rope.segments, rope.colliders) = (None, Some(1), Some(Vec::new()));
            }
            ropes.push(border);
        }
        let mut warps = Vec::new();
        for column in 1..across {
            let (part, x) = (format!("warp {column}"), column as f32 / across as f32);
            ropes.push(rope(&part, 1, on_edge("top", x, 0.0, x), Some(on_edge("bottom", x, 1.0, x)), Vec::new()));
            warps.push(name_of(&part));
        }
        for row in 1..down {
            let (part, y) = (format!("weft {row}"), row as f32 / down as f32);
            ropes.push(rope(&part, 0, on_edge("left", 0.0, y, y), Some(on_edge("right", 1.0, y, y)), warps.clone()));
        }
        ropes
    }
}
