//! Tests of the whole editor with no window, driven by widget labels and scene points. Every step waits for the engine.

mod assets;
mod bridge;
mod brush;
mod cameras;
mod code;
mod completion;
mod document;
mod export;
mod inspector;
mod keys;
mod levels;
mod prefabs;
mod recovery;
mod replays;
mod rigging;
mod shell;
mod timeline;
mod tools;
mod tracks;
mod viewport;

use crate::harness::gpu;
use egui::{Event, Key, Modifiers, PointerButton, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use glam::Vec3;
use halyard_editor::window::editor::Editor;
use halyard_editor::window::engine::{Command, EngineHandle, EngineState};
use halyard_editor::window::preferences::Preferences;
use halyard_editor::window::{Opened, theme};
use halyard_runtime::Project;
use halyard_runtime::scene::Entity;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use tempfile::TempDir;

/// The number of 5 ms waits after which the editor is considered hung.
const MAX_WAITS: u32 = 12_000;

pub struct Rig {
    pub ui: Harness<'static, Editor>,
    pub folder: TempDir,
}

impl Rig {
    /// Opens `scene` from a folder of its own, paused at tick 0.
    pub fn new(scene: &str) -> Self {
        Self::with_files(&[("scene.ron", scene)])
    }

    /// One of the files is `scene.ron`.
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        Self::in_folder(folder)
    }

    pub fn in_folder(folder: TempDir) -> Self {
        let project = Project::open(folder.path().join("scene.ron")).unwrap();
        let (engine, renderer) =
            EngineHandle::start(gpu(), Opened::Project(project), &egui::Context::default()).unwrap();
        let mut textures = egui_wgpu::Renderer::new(&gpu().device, wgpu::TextureFormat::Rgba8Unorm, Default::default());
        let preferences = Preferences { folder: Some(folder.path().join(".config")) };
        let builder = Harness::builder().with_size((1280.0, 800.0)).with_step_dt(0.02).with_max_steps(1000);
        let show = move |ui: &mut egui::Ui, editor: &mut Editor| editor.show(ui, &mut textures);
        // The dock gives its splitters no names.
        let builder = builder.with_accessibility_check(false).allow_missing_glyphs().with_context_setup(theme::install);
        let mut editor = Editor::new(gpu(), engine, renderer, &preferences);
        // No test here looks at the picture.
        editor.viewport.scene_texture.quality = halyard_runtime::render::Quality::Draft;
        let mut rig = Self { ui: builder.build_ui_state(show, editor), folder };
        rig.settle();
        rig
    }

    pub fn editor(&mut self) -> &mut Editor {
        self.ui.state_mut()
    }

    pub fn state(&self) -> Arc<EngineState> {
        self.ui.state().engine.latest().0
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("scene.ron")
    }

    /// As authored.
    pub fn entity(&self, name: &str) -> Arc<Entity> {
        let found = self.state().document.scene.entities.iter().find(|entity| entity.name == name).cloned();
        found.unwrap_or_else(|| panic!("no entity is named {name}"))
    }

    pub fn selected(&self) -> Vec<String> {
        self.ui.state().selection.names().iter().map(|name| name.to_string()).collect()
    }

    /// Runs passes until `done`, to wait for another thread's result, such as a pick.
    pub fn until(&mut self, what: &str, mut done: impl FnMut(&mut Self) -> bool) {
        for _ in 0..MAX_WAITS {
            self.ui.step();
            if done(self) {
                return;
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        panic!("gave up waiting until {what}");
    }

    /// Delivers the input so far, and shows its effect.
    pub fn settle(&mut self) {
        for _ in 0..3 {
            self.until("the engine has caught up", |rig| {
                let editor = rig.ui.state();
                editor.engine.is_settled(&rig.state()) && !editor.viewport.is_picking()
            });
        }
    }

    pub fn send(&mut self, command: Command) {
        self.editor().engine.send(command);
        self.settle();
    }

    pub fn select(&mut self, names: &[&str]) {
        self.editor().selection.set(names.iter().copied());
        self.settle();
    }

    pub fn shows(&self, text: &str) -> bool {
        self.ui.query_all_by_label_contains(text).next().is_some()
    }

    /// The centre of the last widget with this label, which is the one in an open menu or dialog. Falls back to a label
    /// that starts with it and a space, as a menu item with a shortcut does.
    pub fn place_of(&self, label: &str) -> Pos2 {
        let start = format!("{label} ");
        let begins =
            |node: &egui_kittest::kittest::AccessKitNode| node.label().is_some_and(|it| it.starts_with(&start));
        let found = self.ui.query_all_by_label(label).last().or_else(|| self.ui.query_all_by(begins).last());
        found.unwrap_or_else(|| panic!("nothing is labelled {label}")).rect().center()
    }

    pub fn click(&mut self, label: &str) {
        self.click_at(self.place_of(label));
    }

    /// Opens menus in turn and clicks the last item.
    pub fn menu(&mut self, labels: &[&str]) {
        let places = |rig: &Self, label: &str| -> Vec<_> {
            let is_named = |it: String| it == label || it.starts_with(&format!("{label} "));
            rig.ui.query_all_by(|node| node.label().is_some_and(is_named)).map(|node| node.rect().center()).collect()
        };
        // A panel may have a button of the same name as an item.
        let outside: Vec<_> = labels.iter().map(|label| places(self, label)).collect();
        for (label, outside) in labels.iter().zip(outside) {
            let usual = self.place_of(label);
            let opened = places(self, label).into_iter().rfind(|place| !outside.contains(place));
            self.click_at(opened.filter(|_| outside.contains(&usual)).unwrap_or(usual));
        }
    }

    pub fn key(&mut self, modifiers: Modifiers, key: Key) {
        self.ui.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub fn type_text(&mut self, text: &str) {
        self.ui.event(Event::Text(text.into()));
        self.settle();
    }

    /// Where a point of the world is in the viewport.
    pub fn point(&self, world: Vec3) -> Pos2 {
        let projection = self.ui.state().viewport.projection.expect("the viewport has been shown");
        projection.project_world(world).expect("the point is in front of the camera")
    }

    pub fn hover(&mut self, at: Pos2) {
        self.ui.hover_at(at);
        self.settle();
    }

    pub fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool, modifiers: Modifiers) {
        self.ui.event_modifiers(Event::PointerButton { pos, button, pressed, modifiers }, modifiers);
    }

    pub fn press(&mut self, at: Pos2) {
        self.hover(at);
        self.button(at, PointerButton::Primary, true, Modifiers::NONE);
        self.settle();
    }

    pub fn release(&mut self, at: Pos2) {
        self.button(at, PointerButton::Primary, false, Modifiers::NONE);
        self.settle();
    }

    pub fn click_at(&mut self, at: Pos2) {
        self.click_with(at, PointerButton::Primary, Modifiers::NONE);
    }

    pub fn click_with(&mut self, at: Pos2, button: PointerButton, modifiers: Modifiers) {
        self.ui.hover_at(at);
        [true, false].into_iter().for_each(|pressed| self.button(at, button, pressed, modifiers));
        self.settle();
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.press(from);
        (1..=4).for_each(|step| self.hover(from.lerp(to, step as f32 / 4.0)));
        self.release(to);
    }
}
