//! A file dialog that needs nothing of the desktop: a path, and a listing of its folder. Browse opens the system's.

use crate::window::icons::Icon;
use crate::window::theme;
use egui::text::{CCursor, CCursorRange};
use egui::{Button, Context, Frame, Key, RichText, ScrollArea, TextEdit, Ui};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::export::{Format, base_mesh_of};
use halyard_runtime::simulation::replay::Recording;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

const ROW_HEIGHT: f32 = 23.0;
/// No person closes a dialog this soon, so the system has none to show.
const NEVER_SHOWN: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Open,
    SaveAs,
    Prefab,
    Import,
    /// With the extensions that it may have.
    Export(&'static [&'static str]),
}

impl Purpose {
    /// The heading, the button's label, and the extensions.
    fn words(self) -> (&'static str, &'static str, &'static [&'static str]) {
        match self {
            Self::Open => ("Open a scene or a replay", "Open", &["ron", Recording::EXTENSION]),
            Self::SaveAs => ("Save the scene as", "Save", &["ron"]),
            Self::Prefab => ("Save the selection as a prefab", "Save", &["ron"]),
            Self::Import => ("Import a mesh", "Import", &["obj", "gltf", "glb"]),
            Self::Export(extensions) => ("Export to", "Export", extensions),
        }
    }

    fn writes(self) -> bool {
        matches!(self, Self::SaveAs | Self::Prefab | Self::Export(_))
    }

    pub fn accepts(self, path: &Path) -> bool {
        path.extension().is_some_and(|found| self.words().2.iter().any(|known| found.eq_ignore_ascii_case(known)))
    }
}

pub enum Choice {
    File(PathBuf),
    Cancelled,
}

struct Entry {
    path: PathBuf,
    is_folder: bool,
}

pub struct Chooser {
    pub purpose: Purpose,
    typed: String,
    /// Where a relative path starts.
    start: PathBuf,
    /// The folder that `entries` lists.
    folder: PathBuf,
    entries: Result<Vec<Entry>, String>,
    notice: Option<&'static str>,
    /// The file whose replacement has been asked about.
    replacing: Option<PathBuf>,
    wants_focus: bool,
    browsing: Option<(mpsc::Receiver<Option<PathBuf>>, Instant)>,
}

impl Chooser {
    /// Starts in the folder of the file `near`.
    pub fn new(purpose: Purpose, near: Option<&Path>, is_open: bool) -> Self {
        let near = near.and_then(|near| std::path::absolute(near).ok());
        let folder = near.as_deref().and_then(Path::parent).filter(|folder| folder.is_dir()).map(Path::to_owned);
        let start = folder.or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        let exported = near.as_deref().and_then(Path::file_name).map_or(Path::new("untitled"), Path::new);
        let mut exported = exported.with_extension(purpose.words().2[0]);
        if start.join(&exported).with_extension("pc2").exists() && Format::of(&exported) == Ok(Format::Obj) {
            // That name is the point cache's base mesh.
            exported.set_extension("pose.obj");
        }
        let name = match purpose {
            Purpose::SaveAs => {
                near.as_deref().filter(|_| is_open).and_then(Path::file_name).or(Some("untitled.ron".as_ref()))
            }
            Purpose::Prefab => Some("prefab.ron".as_ref()),
            Purpose::Export(_) => Some(exported.as_os_str()),
            _ => None,
        };
        let typed = start.join(name.unwrap_or_default()).display().to_string();
        let (folder, entries) = (start.clone(), list(&start, purpose));
        Self {
            purpose,
            typed,
            start,
            folder,
            entries,
            notice: None,
            replacing: None,
            wants_focus: true,
            browsing: None,
        }
    }

    pub fn show(&mut self, context: &Context) -> Option<Choice> {
        let (heading, verb, _) = self.purpose.words();
        let mut choice = self.browsed();
        let dismissed = theme::dialog(context, heading, 560.0, |ui| {
            let mut confirmed = self.field(ui);
            Frame::new()
                .fill(theme::BACKDROP)
                .corner_radius(4)
                .inner_margin(4)
                .show(ui, |ui| confirmed |= self.listing(ui));
            ui.label(RichText::new(self.notice.unwrap_or(" ")).color(theme::WARNING));
            theme::dialog_buttons(ui, |ui| {
                confirmed |= theme::main_button(ui, if self.replacing.is_some() { "Replace" } else { verb }).clicked();
                if ui.button("Cancel").clicked() {
                    choice = Some(Choice::Cancelled);
                }
                let browse = ui.add_enabled(self.browsing.is_none(), Button::new("Browse…"));
                if browse.on_hover_text("Use the system's own dialog").clicked() {
                    self.browse(context);
                }
            });
            if confirmed {
                choice = self.confirm().map(Choice::File);
                context.request_repaint();
            }
        });
        choice.or(dismissed.then_some(Choice::Cancelled))
    }

    /// Returns whether Enter was pressed.
    fn field(&mut self, ui: &mut Ui) -> bool {
        let row = ui.horizontal(|ui| {
            if ui.button("Up").on_hover_text("Go to the folder above").clicked()
                && let Some(above) = self.folder.parent().map(Path::to_owned)
            {
                self.enter(&above);
            }
            let mut shown = TextEdit::singleline(&mut self.typed).desired_width(f32::INFINITY).show(ui);
            ui.ctx().accesskit_node_builder(shown.response.id, |node| node.set_label("Path"));
            if std::mem::take(&mut self.wants_focus) {
                // The name is selected, so that typing replaces it.
                let end = self.typed.chars().count();
                let name = self.typed.chars().rev().take_while(|&letter| !std::path::is_separator(letter)).count();
                shown.state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(end - name), CCursor::new(end))));
                shown.state.store(ui.ctx(), shown.response.id);
                shown.response.request_focus();
            }
            if shown.response.changed() {
                self.retyped();
            }
            shown.response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
        });
        row.inner
    }

    /// Returns whether a file was double-clicked.
    fn listing(&mut self, ui: &mut Ui) -> bool {
        let height = (ui.ctx().content_rect().height() - 240.0).clamp(60.0, 260.0);
        ui.set_min_size(egui::vec2(ui.available_width(), height));
        let entries = match &self.entries {
            Ok(entries) if !entries.is_empty() => entries,
            other => {
                ui.weak(other.as_ref().err().map_or("No folders or files of this kind here.", String::as_str));
                return false;
            }
        };
        let (chosen, mut clicked) = (self.path(), None);
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical().id_salt(&self.folder).max_height(height).auto_shrink(false);
        area.show_rows(ui, ROW_HEIGHT, entries.len(), |ui, visible| {
            for entry in &entries[visible] {
                let name = printable(&entry.path.file_name().unwrap_or_default().to_string_lossy());
                let icon = if entry.is_folder { Icon::Folder } else { Icon::File };
                let row = icon.row(ui, &name, ROW_HEIGHT, entry.path == chosen);
                // The second half of a double click on a folder lands on whatever is listed inside it.
                if row.clicked() && (!row.double_clicked() || entry.path == chosen) {
                    clicked = Some((entry.path.clone(), entry.is_folder, row.double_clicked()));
                }
            }
        });
        let Some((path, is_folder, twice)) = clicked else { return false };
        if is_folder {
            self.enter(&path);
        } else {
            (self.typed, self.wants_focus) = (path.display().to_string(), true);
            self.retyped();
        }
        twice && !is_folder
    }

    fn path(&self) -> PathBuf {
        // Windows copies a path with quotes around it.
        let typed = Path::new(self.typed.trim().trim_matches('"'));
        match (typed.strip_prefix("~"), etcetera::home_dir()) {
            (Ok(rest), Ok(home)) => home.join(rest),
            _ => self.start.join(typed),
        }
    }

    fn enter(&mut self, folder: &Path) {
        let path = self.path();
        let name = path.file_name().filter(|_| self.purpose.writes() && !path.is_dir());
        (self.typed, self.wants_focus) = (folder.join(name.unwrap_or_default()).display().to_string(), true);
        self.retyped();
    }

    fn retyped(&mut self) {
        (self.notice, self.replacing) = (None, None);
        let path = self.path();
        let whole = self.typed.ends_with(['/', MAIN_SEPARATOR]) || path.is_dir();
        let folder = path.parent().filter(|_| !whole).unwrap_or(&path);
        if folder != self.folder {
            (self.folder, self.entries) = (folder.into(), list(folder, self.purpose));
        }
    }

    fn confirm(&mut self) -> Option<PathBuf> {
        let mut path = self.path();
        self.wants_focus = true;
        if path.is_dir() {
            self.enter(&path);
            return None;
        }
        if !self.purpose.writes() {
            self.notice = Some("There is no such file.");
            return path.exists().then_some(path);
        }
        if self.typed.ends_with(['/', MAIN_SEPARATOR]) {
            self.notice = Some("Type a name for the file.");
            return None;
        }
        if !self.purpose.accepts(&path) {
            path.add_extension(self.purpose.words().2[0]);
        }
        let question = if path.exists() {
            Some("A file of that name is already there. Replace it?")
        } else {
            let has_base_mesh = Format::of(&path) == Ok(Format::Pc2) && base_mesh_of(&path).exists();
            has_base_mesh.then_some("The base mesh takes the name of an OBJ that is already there. Replace it?")
        };
        if question.is_some() && self.replacing.as_ref() != Some(&path) {
            (self.notice, self.replacing) = (question, Some(path));
            return None;
        }
        // If the folder cannot be made, saving says so.
        _ = path.parent().map(std::fs::create_dir_all);
        Some(path)
    }

    fn browse(&mut self, context: &Context) {
        let ((heading, _, extensions), saving) = (self.purpose.words(), self.purpose.writes());
        let (folder, path, context) = (self.folder.clone(), self.path(), context.clone());
        let (sender, receiver) = mpsc::channel();
        self.browsing = Some((receiver, Instant::now()));
        std::thread::spawn(move || {
            let dialog = rfd::FileDialog::new().set_title(heading).set_directory(folder);
            let dialog = dialog.add_filter(extensions.join(", "), extensions);
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            _ = sender.send(if saving { dialog.set_file_name(name).save_file() } else { dialog.pick_file() });
            context.request_repaint();
        });
    }

    fn browsed(&mut self) -> Option<Choice> {
        let (receiver, since) = self.browsing.as_ref()?;
        let (answer, waited) = (receiver.try_recv().ok()?, since.elapsed());
        self.browsing = None;
        self.notice =
            (waited < NEVER_SHOWN).then_some("This desktop has no file dialog. Use the list, or type a path.");
        let path = answer?;
        self.typed = path.display().to_string();
        // The system has asked about replacing this very file, but not one with an extension added.
        self.replacing = Some(path);
        self.confirm().map(Choice::File)
    }
}

/// Folders first, and nothing hidden.
fn list(folder: &Path, purpose: Purpose) -> Result<Vec<Entry>, String> {
    let read = std::fs::read_dir(folder).map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound if purpose.writes() => "This folder will be made.".to_owned(),
        _ => format!("Cannot list this folder: {error}"),
    })?;
    let shown = read.flatten().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let entries = shown.map(|entry| Entry { is_folder: entry.path().is_dir(), path: entry.path() });
    let mut entries: Vec<_> = entries.filter(|entry| entry.is_folder || purpose.accepts(&entry.path)).collect();
    entries.sort_by_cached_key(|entry| (!entry.is_folder, entry.path.to_string_lossy().to_lowercase()));
    Ok(entries)
}
