//! Sends the inspector's edits to the engine. It keeps edits that are not yet published, so that fields do not flicker
//! back, and incomplete ones, such as a mesh with no file, until the user fills them in.

use super::originals::Originals;
use super::request::{Operation, Request, Subject};
use crate::window::context::EditorContext;
use crate::window::engine::{Change, Command, EngineState, Message};
use crate::window::keying::{self, TrackId, playhead};
use egui::{Id, Key, Ui};
use halyard_runtime::scene::fields::{self, Reflect};
use halyard_runtime::scene::{Edit, Entity, Material, Renaming, Scene, Settings, Step};
use halyard_runtime::scene::{KeyValue, Track};
use halyard_runtime::{Diagnostic, names};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone)]
pub struct FieldError {
    pub subject: Subject,
    pub path: Vec<Step>,
    pub reason: String,
}

/// A console message with its repeat count.
type LogEntry = (Arc<Message>, u64);

#[derive(Default)]
pub struct Draft {
    entities: BTreeMap<String, Arc<Entity>>,
    settings: Option<Settings>,
    /// The settings as their tracks have them at the playhead, if they have any.
    animated_settings: Option<Settings>,
    /// The scene that an incomplete change is based on.
    incomplete_base: Option<Arc<Scene>>,
    pub field_error: Option<FieldError>,
    /// The last field sent, and the console's last line at that time. A newer error means that the engine rejected it.
    last_sent: Option<(FieldError, Option<LogEntry>)>,
    gesture: Option<u64>,
    /// Escape ended a drag, and the button is still down.
    is_cancelled: bool,
    selection: Vec<Arc<str>>,
    pub originals: Originals,
}

impl Draft {
    pub fn begin(&mut self, ui: &Ui, editor: &mut EditorContext) {
        if self.gesture.is_some() && ui.input(|input| input.key_pressed(Key::Escape)) {
            editor.engine.send(Command::CancelGesture);
            (self.gesture, self.is_cancelled) = (None, true);
        }
        if self.selection != editor.selection.names() {
            self.selection = editor.selection.names().to_vec();
            (self.incomplete_base, self.field_error, self.last_sent) = (None, None, None);
        }
        if self
            .incomplete_base
            .take_if(|base| !Arc::ptr_eq(base, &editor.state.document.scene) && *base != editor.state.document.scene)
            .is_some()
        {
            self.field_error = None;
        }
        if editor.engine.is_settled(editor.state) && self.incomplete_base.is_none() {
            (self.entities, self.settings) = Default::default();
            if let Some((field, before)) = self.last_sent.take()
                && let Some((message, _)) = last_line(editor.state).filter(|line| Some(line) != before.as_ref())
                && let Message::Problem(problem) = &*message
                && problem.is_error()
            {
                self.field_error = Some(FieldError { reason: reason(problem), ..field });
            }
        }
        self.animate_settings(editor.state);
    }

    fn animate_settings(&mut self, state: &EngineState) {
        let settings = self.authored_settings(state);
        let has_tracks = settings.tracks.iter().any(|track| track.entity.is_none());
        self.animated_settings = has_tracks.then(|| settings.at_tick(playhead(state) as f64));
    }

    pub fn end(&mut self, ui: &Ui, editor: &mut EditorContext) {
        if !ui.input(|input| input.pointer.any_down()) {
            self.is_cancelled = false;
            if self.gesture.take().is_some() {
                editor.engine.send(Command::EndGesture);
            }
        }
    }

    /// The selected entities as they are shown: with the values that their tracks have at the playhead.
    pub fn entities(&self, editor: &EditorContext) -> impl DoubleEndedIterator<Item = Arc<Entity>> {
        editor.selection.names().iter().filter_map(|name| {
            Some(keying::animated(
                &self.authored(editor, name)?,
                self.authored_settings(editor.state),
                playhead(editor.state),
            ))
        })
    }

    /// Or as it is simulated, if a script spawned it.
    fn authored(&self, editor: &EditorContext, name: &str) -> Option<Arc<Entity>> {
        let document = &editor.state.document;
        self.entities.get(name).or_else(|| document.index.find(&document.scene, name)).cloned().or_else(|| {
            let live = || editor.state.frame.world.entities.get(name).map(|live| &live.spec);
            let mut running = editor.entity(name).or_else(live)?.clone();
            Renaming::to_paths().entity(&mut running);
            Some(running)
        })
    }

    /// As they are shown.
    pub fn settings<'a>(&'a self, state: &'a EngineState) -> &'a Settings {
        self.animated_settings.as_ref().unwrap_or(self.authored_settings(state))
    }

    fn authored_settings<'a>(&'a self, state: &'a EngineState) -> &'a Settings {
        self.settings.as_ref().unwrap_or(&state.document.scene.settings)
    }

    /// Turns changes of what is shown into changes of the document: a field with a track keeps its value, and gets a key.
    fn key_changes(&self, editor: &EditorContext, entities: &mut Vec<Arc<Entity>>, settings: &mut Settings) {
        let (state, tick) = (editor.state, playhead(editor.state));
        let (authored, shown) = (self.authored_settings(state), self.settings(state));
        let mut keys = keying::take_tracked_changes(settings, [shown, authored], None, &authored.tracks);
        settings.params.clone_from(&authored.params);
        entities.retain_mut(|edited| {
            let Some(entity) = self.authored(editor, &edited.name).filter(|_| !authored.tracks.is_empty()) else {
                return true;
            };
            let acting =
                |track: &&Track| track.entity.as_ref() == Some(&entity.name) && track.acts_on(&entity, tick as f64);
            let tracks: Vec<_> = authored.tracks.iter().filter(acting).cloned().collect();
            let versions: [&dyn Reflect; 2] = [&*keying::animated(&entity, authored, tick), &*entity];
            keys.extend(keying::take_tracked_changes(
                Arc::<Entity>::make_mut(edited),
                versions,
                Some(&entity.name),
                &tracks,
            ));
            *edited != entity
        });
        keys.into_iter().for_each(|(track, value)| track.set_key(settings, &state.frame.world, tick, value));
    }

    fn toggle_keys(&self, state: &EngineState, selected: &[Arc<Entity>], path: &[Step], settings: &mut Settings) {
        let of_entity =
            |entity: &Arc<Entity>| (Some(entity.name.clone()), fields::get(&entity.with_implied_values(), path));
        let of_scene = selected.is_empty().then(|| (None, fields::get(self.settings(state), path)));
        for (owner, value) in selected.iter().map(of_entity).chain(of_scene) {
            if let Some(value) = value.ok().as_ref().and_then(KeyValue::of) {
                TrackId::at(owner.as_deref(), path).toggle_key(settings, &state.frame.world, playhead(state), value);
            }
        }
    }

    /// The material that an entity is drawn with, but with `double_sided` as authored.
    pub fn material(&self, state: &EngineState, entity: &Entity) -> Material {
        let (running, name) = (&state.frame.world.settings, entity.material_name());
        // Prefab materials exist only in the simulation. Any other that the document lacks comes from a script.
        let of_prefab = running.materials.get(&names::material("", name)).filter(|_| name.contains('/'));
        if let Some(listed) = self.settings(state).materials.get(name) {
            return listed.clone();
        }
        let mut material = of_prefab.cloned().unwrap_or_else(|| {
            // Only the simulated entity has its meshes loaded, and with them their own materials.
            let loaded = state.frame.world.entities.get(entity.name.as_str()).map_or(entity, |live| &live.spec);
            let drawn = running.material_of(&Entity { material: entity.material.clone(), ..loaded.clone() });
            let has_own_sides = drawn.double_sided == Some(true) && !loaded.is_open();
            Material { double_sided: has_own_sides.then_some(true), ..drawn }
        });
        material.file_paths_mut(|path| *path = names::as_paths(path, |_| false));
        material
    }

    pub fn submit(&mut self, ui: &Ui, editor: &mut EditorContext, request: &Request) {
        if self.is_cancelled {
            return;
        }
        let (state, selected) = (editor.state, self.entities(editor).collect::<Vec<_>>());
        let mut settings = self.settings(state).clone();
        let mut entities = Vec::new();
        match request.subject {
            _ if matches!(request.operation, Operation::ToggleKey) => {
                self.toggle_keys(state, &selected, &request.path, &mut settings);
            }
            Subject::Entities => entities.extend(selected.iter().filter_map(|entity| {
                let is_reset = matches!(request.operation, Operation::Reset);
                let original = is_reset.then(|| self.originals.of(editor, &entity.name)).flatten();
                request
                    .applied_to(entity, original.as_deref(), &state.frame.world)
                    .filter(|edited| edited != &**entity)
                    .map(Arc::new)
            })),
            Subject::Materials => {
                selected.iter().filter(|entity| super::materials::is_drawn(entity)).for_each(|entity| {
                    let mut material = self.material(state, entity);
                    request.spell_out(&mut material, || self.material(state, entity).with_implied_values());
                    _ = request.apply(&mut material);
                    settings.materials.insert(entity.material_name().into(), material);
                })
            }
            Subject::Settings => {
                request.spell_out(&mut settings, || {
                    let mut implied = self.settings(state).clone();
                    implied.materials.values_mut().for_each(|material| *material = material.with_implied_values());
                    implied
                });
                _ = request.apply(&mut settings);
            }
        }
        self.key_changes(editor, &mut entities, &mut settings);
        let settings = Some(settings).filter(|edited| edited != self.authored_settings(state));
        if entities.is_empty() && settings.is_none() {
            return;
        }
        let field = FieldError { subject: request.subject.clone(), path: request.path.clone(), reason: String::new() };
        let problem = self.validate(state, &entities, settings.as_ref());
        self.field_error = problem.as_ref().map(|problem| FieldError { reason: reason(problem), ..field.clone() });
        let is_incomplete = problem.as_ref().is_some_and(|problem| {
            let is_blank = ["\"\"", "is empty", "cannot hang free"].iter().any(|sign| problem.cause.contains(sign));
            is_blank && (request.adds_fields() || self.incomplete_base.is_some())
        });
        if is_incomplete {
            self.incomplete_base = Some(state.document.scene.clone());
            self.field_error =
                Some(FieldError { reason: "This takes effect once its blanks are filled in.".into(), ..field });
        } else if problem.is_some() {
            return;
        } else {
            if self.gesture.is_none() && ui.input(|input| input.pointer.any_down()) {
                self.gesture = Some(Id::unique(("inspector", ui.ctx().cumulative_pass_nr())).value());
            }
            let of_settings = settings.clone().map(|settings| Edit::Settings(settings.into()));
            let edits = of_settings.into_iter().chain(entities.iter().cloned().map(Edit::Replace)).collect();
            if self.incomplete_base.is_some() {
                editor.edit_in_gesture(&request.label, edits, self.gesture);
            } else {
                // The engine has been sent all that this draft holds, so only the new change is to be applied.
                let entities = entities.iter().filter_map(|edited| self.authored(editor, &edited.name)).collect();
                let base = Some(Arc::new(Scene { settings: self.authored_settings(state).clone(), entities }));
                editor.engine.change(Change::Edit { label: request.label.clone(), edits, gesture: self.gesture, base });
            }
            (self.incomplete_base, self.last_sent) = (None, Some((field, last_line(state))));
        }
        self.entities.extend(entities.into_iter().map(|entity| (entity.name.clone(), entity)));
        self.settings = settings.or(self.settings.take());
        self.animate_settings(state);
    }

    /// Returns the error that a change would cause. It validates the simulated scene, which includes prefab parts.
    fn validate(
        &self,
        state: &EngineState,
        entities: &[Arc<Entity>],
        settings: Option<&Settings>,
    ) -> Option<Diagnostic> {
        let world = &state.frame.world;
        let scene = |entities: &[Arc<Entity>], settings: &Settings| {
            let mut all: BTreeMap<_, _> = world.entities.iter().map(|(name, live)| (&**name, &live.spec)).collect();
            all.extend(entities.iter().map(|entity| (entity.name.as_str(), entity)));
            let mut materials = world.settings.materials.clone();
            materials.extend(settings.materials.clone());
            let mut scene = Scene {
                settings: Settings { materials, ..settings.clone() },
                entities: all.into_values().cloned().collect(),
            };
            Renaming::new(str::to_owned, |name| names::material("", name)).scene(&mut scene);
            scene.remove_dangling_tracks(&state.document.scene);
            scene
        };
        let problem = scene(entities, settings.unwrap_or(self.settings(state))).validate().err()?;
        // A script may already have made the simulated scene invalid, which is not this change's fault.
        (scene(&[], &state.document.scene.settings).validate().as_ref().err() != Some(&problem)).then_some(problem)
    }
}

fn last_line(state: &EngineState) -> Option<LogEntry> {
    state.output.log.lines.back().map(|line| (line.message.clone(), line.count))
}

fn reason(problem: &Diagnostic) -> String {
    let cause = problem.cause.strip_prefix("in \"").and_then(|rest| rest.split_once("\", "));
    let cause = cause.map_or(problem.cause.as_str(), |(_, cause)| cause);
    super::form::title(&format!("{cause}; {}", problem.remedy).replace('`', ""), false)
}
