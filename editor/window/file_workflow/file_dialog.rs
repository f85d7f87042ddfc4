//! The file dialog: `egui_file`'s browser made modal, with a Browse button for the native dialog.
//!
//! A path from either one goes through [`FileDialog::validate`], which adds a missing extension and asks before
//! replacing a file.

use crate::window::theme;
use egui::text::{CCursor, CCursorRange};
use egui::{Align2, Area, Button, Color32, Context, Frame, Id, Key, LayerId, Order, Sense, TextEdit, Vec2, vec2};
use egui_file::State;
use halyard_runtime::diagnostic::printable;
use halyard_runtime::export::{Format, base_mesh_of};
use halyard_runtime::scene::{CharacterSpec, MeshSource};
use halyard_runtime::simulation::replay::Recording;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// A native dialog that returns sooner than this was never shown, so the desktop has none.
const MIN_NATIVE_DIALOG_TIME: Duration = Duration::from_millis(400);
/// Longer than any file name. egui clamps a selection to the text.
const SELECT_ALL_CHARS: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Open,
    SaveAs,
    Prefab,
    Import,
    ImportMesh,
    ImportCharacter,
    /// With the allowed extensions.
    Export(&'static [&'static str]),
}

impl Purpose {
    /// The title, and the label of the confirm button.
    fn labels(self) -> (&'static str, &'static str) {
        match self {
            Self::Open => ("Open a scene or a replay", "Open"),
            Self::SaveAs => ("Save the scene as", "Save"),
            Self::Prefab => ("Save the selection as a prefab", "Save"),
            Self::Import => ("Import a mesh, a prefab or an image", "Import"),
            Self::ImportMesh => ("Import a mesh", "Import"),
            Self::ImportCharacter => ("Import a character", "Import"),
            Self::Export(_) => ("Export to", "Export"),
        }
    }

    /// The first is the default.
    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Open => &["ron", Recording::EXTENSION],
            Self::SaveAs | Self::Prefab => &["ron"],
            Self::Import => &["obj", "gltf", "glb", "ron", "png", "jpg", "jpeg", "hdr"],
            Self::ImportMesh => MeshSource::EXTENSIONS,
            Self::ImportCharacter => CharacterSpec::EXTENSIONS,
            Self::Export(extensions) => extensions,
        }
    }

    fn writes(self) -> bool {
        matches!(self, Self::SaveAs | Self::Prefab | Self::Export(_))
    }

    pub fn accepts(self, path: &Path) -> bool {
        path.extension().is_some_and(|found| self.extensions().iter().any(|known| found.eq_ignore_ascii_case(known)))
    }

    fn suggested_name(self, folder: &Path, current: Option<&Path>) -> PathBuf {
        let current = current.and_then(Path::file_name).map(Path::new);
        match self {
            Self::Open | Self::Import | Self::ImportMesh | Self::ImportCharacter => PathBuf::new(),
            Self::SaveAs => current.unwrap_or(Path::new("untitled.ron")).into(),
            Self::Prefab => "prefab.ron".into(),
            Self::Export(extensions) => {
                let name = current.unwrap_or(Path::new("untitled")).with_extension(extensions[0]);
                // Avoid the name of a point cache's base mesh.
                let is_taken =
                    Format::of(&name) == Ok(Format::Obj) && folder.join(&name).with_extension("pc2").exists();
                if is_taken { name.with_extension("pose.obj") } else { name }
            }
        }
    }
}

pub enum Choice {
    File(PathBuf),
    Cancelled,
}

pub struct FileDialog {
    pub purpose: Purpose,
    browser: Box<egui_file::FileDialog>,
    suggested_name: String,
    notice: Option<&'static str>,
    /// The file to write, and the question about replacing it that is being asked.
    replacing: Option<(PathBuf, &'static str)>,
    wants_focus: bool,
    /// The result of the native dialog, and when it was opened.
    native: Option<(mpsc::Receiver<Option<PathBuf>>, Instant)>,
}

impl FileDialog {
    /// Starts in the folder of the file `near`. With `suggests_name`, the suggested name is also based on that file.
    pub fn new(purpose: Purpose, near: Option<&Path>, suggests_name: bool) -> Self {
        let near = near.and_then(|near| std::path::absolute(near).ok());
        let folder = near.as_deref().and_then(Path::parent).filter(|folder| folder.is_dir()).map(Path::to_owned);
        let folder = folder.or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        let name = purpose.suggested_name(&folder, near.as_deref().filter(|_| suggests_name));
        let suggested_name = name.to_string_lossy().into_owned();
        let (title, verb) = purpose.labels();
        // Save mode serves for opening too, because in open mode the confirm button ignores a typed name.
        let mut browser = egui_file::FileDialog::save_file()
            .id(browser_layer().id)
            .title(title)
            .save_button_text(verb.into())
            .initial_path(folder)
            .default_filename(&suggested_name)
            .show_files_filter(Box::new(move |path| purpose.accepts(path)))
            .show_rename(false)
            .show_new_folder(false)
            .anchor(Align2::CENTER_CENTER, Vec2::ZERO)
            .default_size(vec2(560.0, 320.0));
        browser.open();
        Self {
            purpose,
            browser: Box::new(browser),
            suggested_name,
            notice: None,
            replacing: None,
            wants_focus: true,
            native: None,
        }
    }

    pub fn show(&mut self, context: &Context) -> Option<Choice> {
        if self.replacing.is_some() {
            return self.ask_to_replace(context).map(Choice::File);
        }
        if let Some(path) = self.native_result() {
            context.request_repaint();
            return self.validate(path, true).map(Choice::File);
        }
        make_modal(context, browser_layer());
        let location = |it: &egui_file::FileDialog| (it.directory().to_owned(), it.path().map(Path::to_owned));
        let before = location(&self.browser);
        let state = self.browser.show(context).state();
        self.footer(context);
        match (state, location(&self.browser)) {
            (State::Cancelled | State::Closed, _) => return Some(Choice::Cancelled),
            (State::Selected, (folder, path)) => {
                self.browser.open();
                self.wants_focus = true;
                context.request_repaint();
                return self.validate(expand(&folder, path?), false).map(Choice::File);
            }
            (State::Open, now) => {
                // Given a file's path in its folder field, `egui_file` takes the name but stays in the old folder.
                if let Some(parent) = now.1.as_deref().and_then(Path::parent).filter(|parent| *parent != now.0) {
                    self.browser.set_path(now.0.join(parent));
                }
                self.wants_focus |= now != before;
            }
        }
        self.wants_focus = self.wants_focus && !focus_name_field(context);
        None
    }

    /// Returns the path if it can be used at once. `may_replace` is set if the native dialog has already asked.
    fn validate(&mut self, mut path: PathBuf, mut may_replace: bool) -> Option<PathBuf> {
        self.notice = None;
        if path.is_dir() {
            self.browser.set_path(path);
            return None;
        }
        if !self.purpose.writes() {
            self.notice = Some("There is no such file.");
            return path.exists().then_some(path);
        }
        if path.to_string_lossy().ends_with(['/', MAIN_SEPARATOR]) {
            self.notice = Some("Type a name for the file.");
            return None;
        }
        if !self.purpose.accepts(&path) {
            path.add_extension(self.purpose.extensions()[0]);
            may_replace = false;
        }
        let question = if path.exists() {
            Some("A file of that name is already there. Replace it?")
        } else {
            let has_base_mesh = Format::of(&path) == Ok(Format::Pc2) && base_mesh_of(&path).exists();
            has_base_mesh.then_some("The base mesh takes the name of an OBJ that is already there. Replace it?")
        };
        if let Some(question) = question.filter(|_| !may_replace) {
            self.replacing = Some((path, question));
            return None;
        }
        // If the folder cannot be created, saving reports it.
        _ = path.parent().map(std::fs::create_dir_all);
        Some(path)
    }

    /// Returns the file once the user agrees to replace it. Declining goes back to the browser.
    fn ask_to_replace(&mut self, context: &Context) -> Option<PathBuf> {
        let (path, question) = self.replacing.clone()?;
        let (mut is_confirmed, mut is_declined) = (false, false);
        let is_dismissed = theme::dialog(context, self.purpose.labels().0, 460.0, |ui| {
            ui.weak(printable(&path.to_string_lossy()));
            ui.colored_label(theme::WARNING, question);
            theme::dialog_buttons(ui, |ui| {
                let entered = ui.input(|input| input.key_pressed(Key::Enter)) && ui.memory(|it| it.focused().is_none());
                is_confirmed = theme::main_button(ui, "Replace").clicked() || entered;
                is_declined = ui.button("Cancel").clicked();
            });
        });
        if is_declined || is_dismissed {
            self.replacing = None;
            context.request_repaint();
        }
        is_confirmed.then_some(path)
    }

    /// The Browse button and the notice, below the browser, which has no room for extra widgets.
    fn footer(&mut self, context: &Context) {
        let Some(browser) = context.memory(|memory| memory.area_rect(browser_layer().id)) else { return };
        let area = Area::new(Id::unique("file dialog footer")).order(Order::Foreground);
        area.fixed_pos(browser.left_bottom() + vec2(0.0, 4.0)).show(context, |ui| {
            Frame::popup(ui.style()).show(ui, |ui| {
                ui.horizontal(|ui| {
                    let browse = ui.add_enabled(self.native.is_none(), Button::new("Browse…"));
                    if browse.on_hover_text("Use the system's own dialog").clicked() {
                        self.open_native(context);
                    }
                    self.notice.map(|notice| ui.colored_label(theme::WARNING, notice));
                });
            });
        });
    }

    fn open_native(&mut self, context: &Context) {
        let (purpose, folder, context) = (self.purpose, self.browser.directory().to_owned(), context.clone());
        let (name, (sender, receiver)) = (self.suggested_name.clone(), mpsc::channel());
        self.native = Some((receiver, Instant::now()));
        std::thread::spawn(move || {
            let dialog = rfd::FileDialog::new().set_title(purpose.labels().0).set_directory(folder);
            let dialog = dialog.add_filter(purpose.extensions().join(", "), purpose.extensions());
            _ = sender.send(if purpose.writes() { dialog.set_file_name(name).save_file() } else { dialog.pick_file() });
            context.request_repaint();
        });
    }

    fn native_result(&mut self) -> Option<PathBuf> {
        let (receiver, opened_at) = self.native.as_ref()?;
        let (path, was_shown) = (receiver.try_recv().ok()?, opened_at.elapsed() >= MIN_NATIVE_DIALOG_TIME);
        self.native = None;
        self.notice = (!was_shown).then_some("This desktop has no file dialog. Use the list, or type a path.");
        path
    }
}

fn browser_layer() -> LayerId {
    LayerId::new(Order::Middle, Id::unique("file dialog"))
}

/// Blocks the pointer and the shortcuts behind `layer`, as [`egui::Modal`] does.
fn make_modal(context: &Context, layer: LayerId) {
    let (area, screen) = (Area::new(layer.id.with("backdrop")).order(layer.order), context.content_rect());
    context.move_to_top(area.layer());
    context.set_sublayer(area.layer(), layer);
    context.memory_mut(|memory| memory.set_modal_layer(layer));
    area.fixed_pos(screen.min).show(context, |ui| {
        ui.allocate_rect(screen, Sense::CLICK | Sense::DRAG);
        ui.painter().rect_filled(screen, 0, Color32::from_black_alpha(100));
    });
}

/// Focuses the name field and selects its text, so that typing replaces it. Returns whether it already had the focus.
///
/// `egui_file` does not expose the field's id, so it is found as the browser's last text field.
fn focus_name_field(context: &Context) -> bool {
    let ids: Vec<_> = context.viewport(|it| it.this_pass.widgets.get_layer(browser_layer()).map(|it| it.id).collect());
    let field = ids.into_iter().rev().find_map(|id| Some((id, TextEdit::load_state(context, id)?)));
    let Some((id, mut state)) = field else { return false };
    if context.memory(|memory| memory.has_focus(id)) {
        return true;
    }
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(SELECT_ALL_CHARS))));
    state.store(context, id);
    context.memory_mut(|memory| memory.request_focus(id));
    context.request_repaint();
    false
}

/// `path` is `folder` joined with what was typed. Expands `~` in that, and removes the quotes that Windows copies.
fn expand(folder: &Path, path: PathBuf) -> PathBuf {
    let whole = path.to_string_lossy();
    let Some(typed) = whole.strip_prefix(&*folder.join("").to_string_lossy()) else { return path.clone() };
    let typed = Path::new(typed.trim().trim_matches('"'));
    match (typed.strip_prefix("~"), etcetera::home_dir()) {
        (Ok(rest), Ok(home)) => home.join(rest),
        _ => folder.join(typed),
    }
}
