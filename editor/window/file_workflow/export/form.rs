//! The dialog that asks what to export, and which ticks. It captures the pose and the length of the run when it opens,
//! since the scene may keep playing behind it.

use crate::window::engine::EngineState;
use crate::window::number_field::NumberField;
use crate::window::theme;
use egui::{Align, Button, ComboBox, Context, Frame, Grid, Key, Layout, RichText, Ui};
use halyard_runtime::export::{Format, TickRange};
use halyard_runtime::physics::{self, TICK_SECONDS, TICKS_PER_SECOND};

/// One hour. A live run can be exported this far beyond the last tick played.
const MAX_TICKS_AHEAD: u64 = 216_000;
/// The default range for a scene that has not been played.
const UNPLAYED_TICKS: u64 = 300;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    Pose,
    #[default]
    Animation,
    PointCache,
    Events,
}

const KINDS: [(Kind, &str, &str); 4] = [
    (Kind::Pose, "This pose", "A still mesh with its UVs and materials"),
    (Kind::Animation, "Animation", "One GLB that plays in Blender or a game engine"),
    (Kind::PointCache, "Point cache", "A PC2 with its base mesh, for long or dense shots"),
    (Kind::Events, "Events", "Every break, yield and tear, as JSON"),
];

pub struct Form {
    pub kind: Kind,
    pub pose: physics::Frame,
    pose_extension: &'static [&'static str],
    first: u64,
    last: u64,
    /// Ticks from one frame to the next.
    every: u64,
    generation: u64,
    recorded: u64,
    looped: Option<(u64, u64)>,
    /// The last tick that can be asked for.
    end: u64,
}

/// The choices that the next form starts with.
#[derive(Clone, Copy)]
pub struct LastChoices {
    kind: Kind,
    every: u64,
    range: (u64, u64),
    /// The document generation, run length and loop that the range was chosen for.
    run: (u64, u64, Option<(u64, u64)>),
}

impl Form {
    /// Starts from the `last` choices. The range is reset if the run or the loop has changed since.
    pub fn new(last: Option<LastChoices>, state: &EngineState) -> Self {
        let recorded = state.timeline.ticks;
        let looped = state.timeline.looped.as_ref().map(|range| (range.start, range.end));
        let end = state.replay.ticks.unwrap_or(recorded + MAX_TICKS_AHEAD);
        let whole = (0, if recorded == 0 { UNPLAYED_TICKS.min(end) } else { recorded });
        let run = (state.document.generation, recorded, looped);
        let (kind, every) = last.map_or((Kind::default(), 1), |last| (last.kind, last.every));
        let (first, last) = last.filter(|last| last.run == run).map(|last| last.range).or(looped).unwrap_or(whole);
        let (pose, generation) = (state.frame.clone(), state.document.generation);
        Self { kind, pose, pose_extension: &["glb"], first, last, every, generation, recorded, looped, end }
    }

    pub fn choices(&self) -> LastChoices {
        let run = (self.generation, self.recorded, self.looped);
        LastChoices { kind: self.kind, every: self.every, range: (self.first, self.last), run }
    }

    pub fn span(&self) -> TickRange {
        let format = match self.kind {
            Kind::Pose => return TickRange::pose(self.pose.world.tick),
            Kind::Animation => Format::Glb,
            Kind::PointCache => Format::Pc2,
            Kind::Events => Format::Events,
        };
        TickRange::new(format, self.first, self.last - self.first, self.every)
    }

    pub fn extensions(&self) -> &'static [&'static str] {
        match self.kind {
            Kind::Pose => self.pose_extension,
            Kind::Animation => &["glb"],
            Kind::PointCache => &["pc2"],
            Kind::Events => &["json"],
        }
    }

    /// Returns `Some(true)` when confirmed and `Some(false)` when cancelled.
    pub fn show(&mut self, context: &Context) -> Option<bool> {
        let mut answer = None;
        // Read before the widgets, because the Enter that commits a number also removes its focus.
        let entered =
            context.input(|input| input.key_pressed(Key::Enter)) && context.memory(|it| it.focused().is_none());
        let dismissed = theme::dialog(context, "Export", 470.0, |ui| {
            Frame::new().fill(theme::BACKDROP).corner_radius(4).inner_margin(10).show(ui, |ui| self.kinds(ui));
            ui.add_space(2.0);
            let summary = ui.horizontal(|ui| {
                ui.set_height(22.0);
                if self.kind == Kind::Pose { self.formats(ui) } else { self.range(ui) }
            });
            ui.weak(summary.inner);
            theme::dialog_buttons(ui, |ui| {
                if theme::main_button(ui, "Export…").clicked() || entered {
                    answer = Some(true);
                }
                if ui.button("Cancel").clicked() {
                    answer = Some(false);
                }
            });
        });
        answer.or(dismissed.then_some(false))
    }

    fn kinds(&mut self, ui: &mut Ui) {
        ui.set_width(ui.available_width());
        Grid::new("kinds").spacing([18.0, 8.0]).show(ui, |ui| {
            for (kind, label, description) in KINDS {
                let color = if self.kind == kind { theme::ACCENT } else { theme::TEXT };
                ui.radio_value(&mut self.kind, kind, RichText::new(label).color(color));
                ui.weak(description);
                ui.end_row();
            }
        });
    }

    /// Shows the format choice, and returns a summary of the output, as does [`Self::range`].
    fn formats(&mut self, ui: &mut Ui) -> String {
        ui.label("Format");
        ui.selectable_value(&mut self.pose_extension, &["glb"], "GLB");
        ui.selectable_value(&mut self.pose_extension, &["obj"], "OBJ");
        let tick = self.pose.world.tick;
        format!("The scene at tick {tick}, {:.2} s into the run.", tick as f32 * TICK_SECONDS)
    }

    fn range(&mut self, ui: &mut Ui) -> String {
        for (label, is_first) in [("From tick", true), ("to", false)] {
            let (label, tick) = (ui.label(label), if is_first { &mut self.first } else { &mut self.last });
            let number = NumberField::new(tick).range(0..=self.end);
            let tick = ui.add_sized([60.0, 22.0], number).labelled_by(label.id);
            match (tick.changed(), is_first) {
                (true, true) => self.last = self.last.max(self.first),
                (true, false) => self.first = self.first.min(self.last),
                (false, _) => {}
            }
        }
        ui.add_space(8.0);
        for (label, range) in [("Whole run", (self.recorded > 0).then_some((0, self.recorded))), ("Loop", self.looped)]
        {
            if let Some(range) = range
                && ui.add(Button::new(label).selected((self.first, self.last) == range)).clicked()
            {
                (self.first, self.last) = range;
            }
        }
        let span = self.span();
        let mut length = format!("{:.2} s", (span.last() - span.first()) as f32 * TICK_SECONDS);
        if self.kind != Kind::Events {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| self.rates(ui));
            length += &format!(" in {} frame{}", span.frames(), if span.frames() == 1 { "" } else { "s" });
        }
        match self.recorded {
            recorded if self.last <= recorded => format!("{length}, just as it was played."),
            0 => format!("{length}, simulated from the start."),
            recorded => format!("{length}. After tick {recorded}, the scene runs on untouched."),
        }
    }

    fn rates(&mut self, ui: &mut Ui) {
        let rate = |every: u64| format!("{} fps", u64::from(TICKS_PER_SECOND) / every);
        let rates = ComboBox::from_id_salt("rate").width(70.0).selected_text(rate(self.every)).show_ui(ui, |ui| {
            for every in [1, 2, 3, 4, 6] {
                ui.selectable_value(&mut self.every, every, rate(every));
            }
        });
        rates.response.on_hover_text("A frame is a whole number of ticks. Set Blender to this rate before importing");
    }
}
