//! The asset browser: the project's prefabs, meshes and images and the built-in things, as thumbnails to drag into the
//! viewport. Only the rows in view are laid out and previewed.

mod library;
mod previews;
mod thumbnails;

use crate::window::action::Action;
use crate::window::add_menu::catalogue::{self, Item};
use crate::window::add_menu::files::FileKind;
use crate::window::add_menu::{self, files};
use crate::window::context::EditorContext;
use crate::window::icons::Icon;
use crate::window::theme;
use crate::window::viewport::DraggedAsset;
use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Button, ComboBox, DragAndDrop, FontId, Image, Rect, Response, Role, ScrollArea, Sense, Ui, Vec2, vec2,
};
use glam::Vec3;
use halyard_runtime::Gpu;
use halyard_runtime::diagnostic::printable;
use library::{Cached, Library};
use previews::Asset;

/// In points.
const TILE: Vec2 = vec2(76.0, 84.0);
const THUMBNAIL: f32 = 64.0;
const CONTROLS_WIDTH: f32 = 112.0;
type Filter = fn(&Asset) -> bool;
const FILTERS: [(&str, Filter); 5] = [
    ("Everything", |_| true),
    ("Prefabs", |it| matches!(it, Asset::File(FileKind::Prefab, _))),
    ("Meshes", |it| matches!(it, Asset::File(FileKind::Mesh, _))),
    ("Images", |it| matches!(it, Asset::File(FileKind::Image, _))),
    ("Built in", |it| matches!(it, Asset::BuiltIn(_))),
];

pub struct Assets {
    library: Library,
    built_in: Vec<Item>,
    search: String,
    /// An index into [`FILTERS`].
    filter: usize,
}

impl Assets {
    pub fn new(gpu: &Gpu) -> Self {
        Self { library: Library::new(gpu), built_in: catalogue::all(), search: String::new(), filter: 0 }
    }

    /// `at` is the camera's target.
    pub fn show(&mut self, ui: &mut Ui, editor: &mut EditorContext, at: Vec3) {
        if !editor.can_edit() {
            ui.weak("Nothing can be added to a replay.");
            return;
        }
        self.library.collect(ui.ctx(), editor.state);
        let mut wanted = Vec::new();
        ui.horizontal_top(|ui| {
            ui.vertical(|ui| self.controls(ui));
            ui.vertical(|ui| self.tiles(ui, editor, at, &mut wanted));
        });
        self.library.request(ui.ctx(), editor.state, wanted);
    }

    fn controls(&mut self, ui: &mut Ui) {
        ui.set_width(CONTROLS_WIDTH);
        theme::search_field(ui, &mut self.search, "Search assets", CONTROLS_WIDTH);
        let list = ComboBox::from_id_salt("kind").width(CONTROLS_WIDTH);
        list.show_index(ui, &mut self.filter, FILTERS.len(), |index| FILTERS[index].0);
        if ui.add(Button::new(Action::Import.label()).min_size(vec2(CONTROLS_WIDTH, 0.0))).clicked() {
            Action::Import.request(ui.ctx());
        }
    }

    /// Its label, and what a search looks in.
    fn names<'a>(&'a self, asset: &'a Asset) -> (&'a str, &'a str) {
        match asset {
            Asset::File(_, path) => {
                let file = path.rsplit('/').next().unwrap_or(path);
                (file.rsplit_once('.').map_or(file, |(stem, _)| stem), path)
            }
            Asset::BuiltIn(index) => (&self.built_in[*index].label, &self.built_in[*index].label),
        }
    }

    fn tiles(&self, ui: &mut Ui, editor: &mut EditorContext, at: Vec3, wanted: &mut Vec<Asset>) {
        let search = self.search.trim().to_lowercase();
        let built_in: Vec<_> = (0..self.built_in.len()).map(Asset::BuiltIn).collect();
        let of_kind = self.library.files.iter().chain(&built_in).filter(|asset| FILTERS[self.filter].1(asset));
        let listed: Vec<_> = of_kind.filter(|asset| self.names(asset).1.to_lowercase().contains(&search)).collect();
        if !self.library.is_complete {
            let note = format!("Only the first {} entries of the scene's folder are listed.", files::MAX_ENTRIES);
            ui.colored_label(theme::WARNING, note);
        }
        if listed.is_empty() {
            ui.weak(match (search.is_empty(), &editor.state.document.path) {
                (false, _) => "No asset has that in its name.",
                (true, Some(_)) => "The scene's folder has none. Import one.",
                (true, None) => "Save the scene, and the files in its folder are listed here.",
            });
        }
        ui.spacing_mut().item_spacing = Vec2::ZERO;
        let columns = ((ui.available_width() / TILE.x) as usize).max(1);
        let area = ScrollArea::vertical().id_salt((self.filter, &search)).auto_shrink(false);
        area.show_rows(ui, TILE.y, listed.len().div_ceil(columns), |ui, rows| {
            for row in listed.chunks(columns).take(rows.end).skip(rows.start) {
                ui.horizontal(|ui| {
                    for &asset in row {
                        let response = self.tile(ui, asset);
                        self.respond(&response, asset, editor, at);
                        wanted.extend(self.is_drawn(asset).then(|| asset.clone()));
                    }
                });
            }
        });
    }

    /// A hook, a lamp or a wind zone has no surface, and keeps its icon.
    fn is_drawn(&self, asset: &Asset) -> bool {
        !matches!(asset, Asset::BuiltIn(index) if !self.built_in[*index].addition.entity.has_surface())
    }

    fn tile(&self, ui: &mut Ui, asset: &Asset) -> Response {
        let ((label, full_name), cached) = (self.names(asset), self.library.cache.get(asset));
        let (_, rect) = ui.allocate_space(TILE);
        let response = ui.interact(rect, ui.scope_id().with(full_name), Sense::CLICK | Sense::DRAG);
        let texture = cached.and_then(|it| it.texture.as_ref());
        let role = if texture.is_some() { Role::Image } else { Role::Button };
        response.widget_info(|| egui::WidgetInfo::labeled(role, true, format!("Asset {full_name}")));
        if response.hovered() || response.dragged() {
            ui.painter().rect_filled(rect, 5, theme::RAISED);
        }
        let picture =
            Rect::from_center_size(rect.center_top() + vec2(0.0, 3.0 + THUMBNAIL / 2.0), Vec2::splat(THUMBNAIL));
        ui.painter().rect_filled(picture, 4, theme::CONTROL);
        let problem = cached.and_then(|it| it.preview.problem.as_ref());
        let color = if problem.is_some_and(|it| it.is_error()) { theme::ERROR } else { theme::TEXT };
        if let Some(texture) = texture {
            let size = texture.size_vec2() * THUMBNAIL / texture.size_vec2().max_elem();
            Image::new(texture).corner_radius(4).paint_at(ui, Rect::from_center_size(picture.center(), size));
        }
        // On a thumbnail, a badge tells a prefab from the mesh of the same name.
        let badge = picture.left_top() + Vec2::splat(10.0);
        match (texture, asset) {
            (None, _) => self.icon(asset).paint(ui.painter(), picture.center(), color),
            (Some(_), Asset::File(FileKind::Prefab | FileKind::Mesh, _)) => {
                ui.painter().circle_filled(badge, 9.0, theme::BACKDROP.gamma_multiply(0.7));
                let addition = cached.and_then(|it| it.preview.addition.as_ref());
                let is_character = addition.is_some_and(|it| it.entity.character.is_some());
                let icon = if is_character { Icon::Character } else { self.icon(asset) };
                icon.paint(ui.painter(), badge, theme::TEXT);
            }
            _ => {}
        }
        let mut job = LayoutJob::simple_singleline(printable(label), FontId::proportional(11.5), color);
        job.wrap = TextWrapping::truncate_at_width(TILE.x - 4.0);
        let galley = ui.painter().layout_job(job);
        let text = Align2::CENTER_BOTTOM.anchor_size(rect.center_bottom() - vec2(0.0, 2.0), galley.size());
        ui.painter().galley(text.min, galley, color);
        response.on_hover_ui(|ui| self.tooltip(ui, asset, cached))
    }

    fn icon(&self, asset: &Asset) -> Icon {
        match asset {
            Asset::File(FileKind::Prefab, _) => Icon::Prefab,
            Asset::File(FileKind::Mesh, _) => Icon::Mesh,
            Asset::File(FileKind::Image, _) => Icon::Terrain,
            Asset::BuiltIn(index) => Icon::of_entity(&self.built_in[*index].addition.entity),
        }
    }

    fn tooltip(&self, ui: &mut Ui, asset: &Asset, cached: Option<&Cached>) {
        ui.label(printable(self.names(asset).1));
        match (asset, cached) {
            (Asset::BuiltIn(index), _) => _ = ui.weak(&self.built_in[*index].tooltip),
            (_, Some(cached)) if !cached.preview.summary.is_empty() => _ = ui.weak(&cached.preview.summary),
            _ => {}
        }
        if let Some(problem) = cached.and_then(|it| it.preview.problem.as_ref()) {
            let color = if problem.is_error() { theme::ERROR } else { theme::WARNING };
            ui.colored_label(color, printable(&format!("{}; {}", problem.cause, problem.remedy)));
        }
        ui.weak("Drag it into the viewport, or double-click");
    }

    fn respond(&self, response: &Response, asset: &Asset, editor: &mut EditorContext, at: Vec3) {
        if response.double_clicked() {
            match asset {
                Asset::File(_, path) => files::add_by_path(editor, path, at),
                Asset::BuiltIn(index) => add_menu::add(editor, &self.built_in[*index].addition, at),
            }
        }
        if response.drag_started_by(egui::PointerButton::Primary) {
            // Shortcuts should work on what is dropped, and not go to the search field.
            response.ctx.memory_mut(|memory| memory.stop_text_input());
            let measured = self.library.cache.get(asset).and_then(|it| it.preview.addition.clone());
            let dragged = match (asset, measured) {
                (Asset::File(FileKind::Image, path), _) => Ok(DraggedAsset::Image(path.clone())),
                (Asset::BuiltIn(index), _) => Ok(DraggedAsset::Entity(self.built_in[*index].addition.clone().into())),
                (_, Some(addition)) => Ok(DraggedAsset::Entity(addition.into())),
                (Asset::File(kind, path), None) => {
                    files::measure(editor.state, *kind, path).map(|it| DraggedAsset::Entity(it.into()))
                }
            };
            match dragged {
                Ok(dragged) => DragAndDrop::set_payload(&response.ctx, dragged),
                Err(problem) => editor.engine.report(problem),
            }
        }
    }
}
