//! Every action of a menu item or a shortcut, with its label and keys in one table.

use super::tools::Kind;
use egui::{Context, Event, Key, KeyboardShortcut, Modifiers};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    New,
    Open,
    SaveAs,
    Import,
    ImportMesh,
    ImportCharacter,
    Export,
    Quit,
    Cut,
    Copy,
    Paste,
    Duplicate,
    Delete,
    Drop,
    Repeat,
    SavePrefab,
    UnpackPrefab,
    RevertPrefab,
    Rename,
    ParentToActive,
    ClearParent,
    SelectAll,
    Hide,
    ShowAll,
    Add,
    Assets,
    Shortcuts,
    Code,
    Undo,
    Redo,
    Save,
    SaveReplay,
    Deselect,
    SelectTool,
    MoveTool,
    RotateTool,
    SizeTool,
    UseTool(Kind),
    ToggleLocalAxes,
    FrontView,
    SideView,
    TopView,
    ToggleOrthographic,
    CameraView,
    MoveCamera,
    AddCamera,
    AddNet,
    Frame,
    Play,
    Step,
    StepBack,
    PreviousEvent,
    NextEvent,
    Latest,
    Mark,
    AddKey,
    KeepDrag,
    Curves,
    Loop,
    Restart,
}

const fn plain(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::NONE, key)
}

const fn command(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

const fn command_shift(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), key)
}

/// Menus show the first of an action's shortcuts.
pub const TABLE: &[(Action, &str, &[KeyboardShortcut])] = &[
    (Action::New, "New", &[command(Key::N)]),
    (Action::Open, "Open…", &[command(Key::O)]),
    (Action::Save, "Save", &[command(Key::S)]),
    (Action::SaveAs, "Save As…", &[command_shift(Key::S)]),
    (Action::Import, "Import…", &[]),
    (Action::ImportMesh, "Import a Mesh…", &[]),
    (Action::ImportCharacter, "Import a Character…", &[]),
    (Action::Export, "Export…", &[command_shift(Key::E)]),
    (Action::SaveReplay, "Save Replay", &[command_shift(Key::R)]),
    (Action::Quit, "Quit", &[command(Key::Q)]),
    (Action::Shortcuts, "Shortcuts", &[plain(Key::F1)]),
    (Action::Code, "Edit Code", &[command(Key::E)]),
    (Action::Undo, "Undo", &[command(Key::Z)]),
    (Action::Redo, "Redo", &[command_shift(Key::Z), command(Key::Y)]),
    (Action::Cut, "Cut", &[command(Key::X)]),
    (Action::Copy, "Copy", &[command(Key::C)]),
    (Action::Paste, "Paste", &[command(Key::V)]),
    (Action::Duplicate, "Duplicate", &[command(Key::D)]),
    (Action::Delete, "Delete", &[plain(Key::Delete), command(Key::Backspace)]),
    (Action::Drop, "Drop to the Floor", &[KeyboardShortcut::new(Modifiers::SHIFT, Key::D)]),
    (Action::Repeat, "Repeat Along a Line…", &[command_shift(Key::D)]),
    (Action::SavePrefab, "Save as Prefab…", &[]),
    (Action::UnpackPrefab, "Unpack", &[]),
    (Action::RevertPrefab, "Revert Overrides", &[]),
    (Action::Add, "Add", &[KeyboardShortcut::new(Modifiers::SHIFT, Key::A)]),
    (Action::Assets, "Browse Assets", &[command(Key::B)]),
    (Action::Rename, "Rename", &[plain(Key::F2)]),
    (Action::ParentToActive, "Parent to Last Selected", &[command(Key::P)]),
    (Action::ClearParent, "Clear Parent", &[KeyboardShortcut::new(Modifiers::ALT, Key::P)]),
    (Action::Hide, "Hide or Show", &[plain(Key::H)]),
    (Action::ShowAll, "Show All", &[KeyboardShortcut::new(Modifiers::ALT, Key::H)]),
    (Action::SelectAll, "Select All", &[command(Key::A)]),
    (Action::Deselect, "Select Nothing", &[plain(Key::Escape)]),
    (Action::MoveTool, "Move", &[plain(Key::W)]),
    (Action::RotateTool, "Rotate", &[plain(Key::E)]),
    (Action::SizeTool, "Size", &[plain(Key::R)]),
    (Action::UseTool(Kind::Grab), "Grab", &[plain(Key::G)]),
    (Action::UseTool(Kind::Rope), "Rope", &[plain(Key::T)]),
    (Action::UseTool(Kind::Pins), "Pins", &[plain(Key::P)]),
    (Action::UseTool(Kind::Seam), "Seam", &[KeyboardShortcut::new(Modifiers::SHIFT, Key::T)]),
    (Action::UseTool(Kind::Brush), "Brush", &[KeyboardShortcut::new(Modifiers::SHIFT, Key::P)]),
    (Action::UseTool(Kind::Cut), "Cut", &[plain(Key::K)]),
    (Action::SelectTool, "Select", &[plain(Key::Q)]),
    (Action::ToggleLocalAxes, "World or Local Axes", &[plain(Key::X)]),
    (Action::FrontView, "Front View", &[plain(Key::Num1)]),
    (Action::SideView, "Side View", &[plain(Key::Num3)]),
    (Action::TopView, "Top View", &[plain(Key::Num7)]),
    (Action::ToggleOrthographic, "Perspective or Orthographic", &[plain(Key::Num5)]),
    (Action::CameraView, "Camera View", &[plain(Key::Num0)]),
    (Action::MoveCamera, "Move Camera to View", &[KeyboardShortcut::new(Modifiers::ALT, Key::Num0)]),
    (Action::AddCamera, "Add a Camera", &[]),
    (Action::AddNet, "Add a Net…", &[]),
    (Action::Frame, "Frame Selection", &[plain(Key::F)]),
    (Action::Play, "Play or Pause", &[plain(Key::Space)]),
    (Action::Step, "Step", &[plain(Key::Period)]),
    (Action::StepBack, "Step Back", &[plain(Key::Comma)]),
    (Action::PreviousEvent, "Previous Event or Marker", &[plain(Key::PageUp)]),
    (Action::NextEvent, "Next Event or Marker", &[plain(Key::PageDown)]),
    (Action::Latest, "Go to the End", &[plain(Key::End)]),
    (Action::Mark, "Add a Marker…", &[plain(Key::M)]),
    (Action::AddKey, "Add a Key", &[plain(Key::I)]),
    (Action::KeepDrag, "Keep the Drag as a Track", &[KeyboardShortcut::new(Modifiers::SHIFT, Key::I)]),
    (Action::Curves, "Show the Curves", &[]),
    (Action::Loop, "Loop", &[plain(Key::L)]),
    (Action::Restart, "Reset", &[plain(Key::Home)]),
];

impl Action {
    fn row(self) -> Option<&'static (Self, &'static str, &'static [KeyboardShortcut])> {
        TABLE.iter().find(|row| row.0 == self)
    }

    pub fn label(self) -> &'static str {
        self.row().map_or("", |row| row.1)
    }

    /// Its first shortcut in the platform's notation, or an empty string.
    pub fn keys(self, context: &Context) -> String {
        self.row().and_then(|row| row.2.first()).map(|keys| context.format_shortcut(keys)).unwrap_or_default()
    }

    /// Queues the action. The editor performs it at the end of the egui pass.
    pub fn request(self, context: &Context) {
        context.data_mut(|data| data.get_temp_mut_or_default::<Vec<Self>>(egui::Id::NULL).push(self));
    }

    pub(super) fn take_requested(context: &Context) -> Vec<Self> {
        context.data_mut(|data| std::mem::take(data.get_temp_mut_or_default(egui::Id::NULL)))
    }

    /// Removes shortcut key presses from this pass's input, and returns their actions in order. `is_scripted` says
    /// whether a playing script reads the keyboard.
    pub(super) fn take_pressed(context: &Context, typing: bool, is_scripted: bool) -> Vec<Self> {
        let mut actions = Vec::new();
        context.input_mut(|input| {
            // Letters fly the camera while the right button is down.
            let flying = input.pointer.secondary_down();
            input.events.retain(|event| {
                let &Event::Key { key, pressed: true, repeat, modifiers, .. } = event else { return true };
                let found =
                    Self::of_key(key, modifiers).filter(|action| !(typing || flying) || action.is_file_action());
                let found = found.filter(|action| !(action.yields_to_scripts() && is_scripted));
                actions.extend(found.filter(|action| !repeat || action.repeats()));
                // Escape stays in the input, because tools and drags also check for it.
                found.is_none_or(|action| action == Self::Deselect)
            });
        });
        actions
    }

    fn of_key(key: Key, modifiers: Modifiers) -> Option<Self> {
        // Ctrl may be down for snapping when Escape cancels a drag, and some keyboards need Shift for a full stop.
        let matches = |keys: &KeyboardShortcut| {
            keys.logical_key == key
                && match key {
                    Key::Escape => true,
                    Key::Period | Key::Comma => modifiers.matches_logically(keys.modifiers),
                    _ => modifiers.matches_exact(keys.modifiers),
                }
        };
        TABLE.iter().find(|row| row.2.iter().any(matches)).map(|row| row.0)
    }

    fn repeats(self) -> bool {
        matches!(self, Self::Step | Self::StepBack | Self::Undo | Self::Redo)
    }

    /// Its key is one of those that the manual leaves to scripts.
    fn yields_to_scripts(self) -> bool {
        matches!(self, Self::AddKey | Self::KeepDrag | Self::Drop | Self::ToggleOrthographic)
    }

    /// File shortcuts mean nothing to a text field, so they also work while typing.
    fn is_file_action(self) -> bool {
        matches!(
            self,
            Self::New | Self::Open | Self::Save | Self::SaveAs | Self::Export | Self::SaveReplay | Self::Quit
        )
    }
}
