//! Tools that work on the scene with the pointer: ropes, pins, grabbing and cutting; and the overlays.
//!
//! While a tool is in hand the left button is its own, and the other buttons still move the camera.

mod aim;
mod bridging;
mod cut;
mod grab;
mod loads;
mod overlays;
mod pin_boxes;
mod pins;
mod reaches;
mod rope;
mod streaks;
mod wires;

pub use overlays::Overlays;

use super::desk::Desk;
use super::engine::Link;
use super::icons::Icon;
use super::lens::Lens;
use super::theme;
use egui::{Align2, CursorIcon, Event, Painter, PointerButton, Pos2, Response, Ui, vec2};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Grab,
    Rope,
    Pins,
    Cut,
}

/// What the left button did in one pass. A quick click has both its press and its release in the same one.
#[derive(Clone, Copy, Default)]
struct Pointer {
    at: Option<Pos2>,
    pressed: Option<Pos2>,
    released: Option<Pos2>,
    with_command: bool,
}

#[derive(Default)]
pub struct Tools {
    pub in_hand: Option<Kind>,
    was_in_hand: Option<Kind>,
    pointer: Pointer,
    is_down: bool,
    /// What the button did before a frame with particles came.
    early: Pointer,
    grab: grab::Grab,
    rope: rope::Rope,
    pins: pins::Pins,
    cut: cut::Cut,
}

impl Tools {
    /// Gives up what the tool has begun, or else puts it down. Returns whether there was a tool.
    pub fn cancel(&mut self, link: &mut Link) -> bool {
        self.abandon(link) || self.in_hand.take().is_some()
    }

    fn abandon(&mut self, link: &mut Link) -> bool {
        (self.is_down, self.early) = Default::default();
        self.grab.release(link) | self.rope.abandon() | self.pins.abandon() | self.cut.abandon()
    }

    /// A button for each tool.
    pub fn shelf(&mut self, ui: &mut Ui, desk: &Desk) {
        let tools = [
            (Kind::Grab, Icon::Hand, "Grab", "Grab and throw anything while it plays (G)"),
            (Kind::Rope, Icon::Rope, "Rope", "String ropes, and lay planks on them (T)"),
            (Kind::Pins, Icon::Pin, "Pins", "Pin cloth and soft bodies, and attach the pins (P)"),
            (Kind::Cut, Icon::Blade, "Cut", "Cut ropes, springs and cloth with a stroke (K)"),
        ];
        for (kind, icon, label, help) in tools {
            let is_in_hand = self.in_hand == Some(kind);
            if desk.can_edit() && icon.button(ui, label, 0.0, is_in_hand).on_hover_text(help).clicked() {
                self.in_hand = (!is_in_hand).then_some(kind);
            }
        }
    }

    /// The settings of the tool in hand, on a plate whose top left corner is `at`.
    pub fn settings(&mut self, ui: &Ui, at: Pos2) {
        let Some(kind @ (Kind::Rope | Kind::Pins)) = self.in_hand else { return };
        let plate = theme::bar().corner_radius(6).inner_margin(6);
        egui::Area::new(egui::Id::unique("tool settings")).fixed_pos(at).fade_in(false).show(ui.ctx(), |ui| {
            plate.show(ui, |ui| {
                ui.horizontal(|ui| if kind == Kind::Rope { self.rope.settings(ui) } else { self.pins.settings(ui) })
            })
        });
    }

    /// Whether the tool in hand aims at particles.
    pub fn needs_particles(&self) -> bool {
        matches!(self.in_hand, Some(Kind::Grab | Kind::Pins))
    }

    /// Whether the left button is down for the tool.
    pub fn is_busy(&self) -> bool {
        self.is_down
    }

    /// Returns whether there is a tool in hand.
    pub fn interact(&mut self, ui: &Ui, response: &Response, lens: &Lens, desk: &mut Desk) -> bool {
        self.in_hand.take_if(|_| !desk.can_edit());
        if std::mem::replace(&mut self.was_in_hand, self.in_hand) != self.in_hand {
            self.abandon(desk.link);
        }
        let Some(kind) = self.in_hand else { return false };
        let is_ours = response.is_pointer_button_down_on() || response.clicked() || response.drag_stopped();
        let at = if self.is_down { ui.input(|input| input.pointer.latest_pos()) } else { response.hover_pos() };
        let mut pointer = Pointer { at, with_command: ui.input(|input| input.modifiers.command), ..Pointer::default() };
        let is_any_down = ui.input(|input| {
            for event in &input.events {
                let &Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers } = event else {
                    continue;
                };
                pointer.with_command |= modifiers.command;
                if pressed && is_ours && !modifiers.alt {
                    (pointer.pressed, self.is_down) = (Some(pos), true);
                } else if !pressed && std::mem::take(&mut self.is_down) {
                    pointer.released = Some(pos);
                }
            }
            input.pointer.primary_down()
        });
        // The window may lose the pointer without hearing the button come up.
        if self.is_down && !is_any_down {
            self.abandon(desk.link);
        }
        let early = std::mem::take(&mut self.early);
        (pointer.pressed, pointer.released) = (early.pressed.or(pointer.pressed), early.released.or(pointer.released));
        if self.needs_particles() && desk.state.frame.surfaces.as_ref().is_some_and(|it| it.particles.is_none()) {
            self.early = pointer;
            return true;
        }
        self.pointer = pointer;
        match kind {
            Kind::Grab => self.grab.interact(pointer, lens, desk),
            Kind::Rope => self.rope.interact(pointer, lens, desk),
            Kind::Pins => self.pins.interact(pointer, lens, desk),
            Kind::Cut => self.cut.interact(pointer, lens, desk),
        }
        if pointer.at.is_some() {
            ui.ctx().set_cursor_icon(match kind {
                Kind::Grab if self.is_down => CursorIcon::Grabbing,
                Kind::Grab => CursorIcon::Grab,
                _ => CursorIcon::Crosshair,
            });
        }
        true
    }

    /// Draws what the tool is about to do.
    pub fn paint(&self, painter: &Painter, lens: &Lens, desk: &Desk) {
        match self.in_hand {
            Some(Kind::Grab) => self.grab.paint(painter, self.pointer, lens, desk),
            Some(Kind::Rope) => self.rope.paint(painter, self.pointer, lens, desk),
            Some(Kind::Pins) => self.pins.paint(painter, self.pointer, lens, desk),
            Some(Kind::Cut) => self.cut.paint(painter, self.pointer, lens, desk),
            None => {}
        }
    }

    /// One line on what to do next.
    pub fn hint(&self, desk: &Desk) -> Option<&'static str> {
        Some(match self.in_hand? {
            Kind::Grab if desk.state.playing => "Drag a body, a rope, a cloth or a soft body; let go to throw it",
            Kind::Grab => "Drag a body, a rope, a cloth or a soft body; the scene starts to play",
            Kind::Rope => self.rope.hint(),
            Kind::Pins => self.pins.hint(),
            Kind::Cut => "Drag a stroke across ropes, springs and cloth   ·   Esc cancels",
        })
    }
}

/// A ring on a point of the screen, with a few words beside it.
fn mark(painter: &Painter, at: Pos2, words: &str) {
    painter.circle_stroke(at, 5.0, (4.0, theme::BACKDROP));
    painter.circle_stroke(at, 5.0, (2.0, theme::ACCENT));
    if !words.is_empty() {
        theme::caption(painter, at + vec2(20.0, -16.0), Align2::LEFT_CENTER, words);
    }
}
