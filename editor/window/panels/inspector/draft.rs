//! Carries the inspector's edits to the engine. It holds those not yet published, so that no field flicks back, and
//! those that are not yet whole, such as a mesh with no file, until the user has filled them in.

use super::request::{Request, Subject};
use crate::window::desk::Desk;
use crate::window::engine::{Change, Command, Message, Published};
use egui::{Id, Key, Ui};
use halyard_runtime::scene::{Edit, Entity, Material, Renaming, Scene, Settings, Step};
use halyard_runtime::{Diagnostic, names};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone)]
pub struct Refusal {
    pub subject: Subject,
    pub path: Vec<Step>,
    pub reason: String,
}

/// A line of the console, and how many times running it was said.
type Said = (Arc<Message>, u64);

#[derive(Default)]
pub struct Draft {
    entities: BTreeMap<String, Arc<Entity>>,
    settings: Option<Settings>,
    /// The document over which an unfinished change is held.
    held_over: Option<Arc<Scene>>,
    pub refusal: Option<Refusal>,
    /// The field last sent, and the console's last line at the time: a newer error is the engine's answer.
    awaited: Option<(Refusal, Option<Said>)>,
    gesture: Option<u64>,
    /// Escape ended a drag, and the button is still down.
    is_cancelled: bool,
    selection: Vec<Arc<str>>,
}

impl Draft {
    pub fn begin(&mut self, ui: &Ui, desk: &mut Desk) {
        if self.gesture.is_some() && ui.input(|input| input.key_pressed(Key::Escape)) {
            desk.link.send(Command::Cancel);
            (self.gesture, self.is_cancelled) = (None, true);
        }
        if self.selection != desk.selection.names() {
            self.selection = desk.selection.names().to_vec();
            (self.held_over, self.refusal, self.awaited) = (None, None, None);
        }
        if self
            .held_over
            .take_if(|held| !Arc::ptr_eq(held, &desk.state.document) && *held != desk.state.document)
            .is_some()
        {
            self.refusal = None;
        }
        if desk.link.is_settled(desk.state) && self.held_over.is_none() {
            (self.entities, self.settings) = Default::default();
            if let Some((field, before)) = self.awaited.take()
                && let Some((message, _)) = last_line(desk.state).filter(|line| Some(line) != before.as_ref())
                && let Message::Problem(problem) = &*message
                && problem.is_error()
            {
                self.refusal = Some(Refusal { reason: reason(problem), ..field });
            }
        }
    }

    pub fn end(&mut self, ui: &Ui, desk: &mut Desk) {
        if !ui.input(|input| input.pointer.any_down()) {
            self.is_cancelled = false;
            if self.gesture.take().is_some() {
                desk.link.send(Command::LetGo);
            }
        }
    }

    /// As authored, or for what a script spawned, as it runs.
    pub fn entities(&self, desk: &Desk) -> Vec<Arc<Entity>> {
        let authored = desk.state.document.entities.iter().filter(|entity| desk.selection.contains(&entity.name));
        let authored: BTreeMap<_, _> = authored.map(|entity| (entity.name.as_str(), entity)).collect();
        let find = |name: &Arc<str>| {
            self.entities.get(&**name).or(authored.get(&**name).copied()).cloned().or_else(|| {
                let live = || desk.state.frame.world.entities.get(name).map(|live| &live.spec);
                let mut running = desk.entity(name).or_else(live)?.clone();
                Renaming::to_paths().entity(&mut running);
                Some(running)
            })
        };
        desk.selection.names().iter().filter_map(find).collect()
    }

    pub fn settings<'a>(&'a self, state: &'a Published) -> &'a Settings {
        self.settings.as_ref().unwrap_or(&state.document.settings)
    }

    /// What an entity is drawn with, but with its sidedness as authored.
    pub fn material(&self, state: &Published, entity: &Entity) -> Material {
        let (running, name) = (&state.frame.world.settings, entity.material_name());
        // A prefab's materials are only in the run. Any other that the document lacks is a script's.
        let of_prefab = running.materials.get(&names::material("", name)).filter(|_| name.contains('/'));
        if let Some(listed) = self.settings(state).materials.get(name) {
            return listed.clone();
        }
        let mut material = of_prefab.cloned().unwrap_or_else(|| {
            // Only the run's copy holds its meshes, and so their own materials.
            let loaded = state.frame.world.entities.get(entity.name.as_str()).map_or(entity, |live| &live.spec);
            let drawn = running.material_of(&Entity { material: entity.material.clone(), ..loaded.clone() });
            let has_own_sides = drawn.double_sided == Some(true) && !loaded.is_open();
            Material { double_sided: has_own_sides.then_some(true), ..drawn }
        });
        material.file_paths_mut(|path| *path = names::as_paths(path, |_| false));
        material
    }

    pub fn submit(&mut self, ui: &Ui, desk: &mut Desk, request: &Request) {
        if self.is_cancelled {
            return;
        }
        let (state, selected) = (desk.state, self.entities(desk));
        let mut settings = self.settings(state).clone();
        let mut entities = Vec::new();
        match request.subject {
            Subject::Entities => entities.extend(selected.iter().filter_map(|entity| {
                request.applied_to(entity, &state.frame.world).filter(|edited| edited != &**entity).map(Arc::new)
            })),
            Subject::Materials => {
                selected.iter().filter(|entity| super::materials::is_drawn(entity)).for_each(|entity| {
                    let mut material = self.material(state, entity);
                    _ = request.apply(&mut material);
                    settings.materials.insert(entity.material_name().into(), material);
                })
            }
            Subject::Settings => _ = request.apply(&mut settings),
        }
        let settings = Some(settings).filter(|edited| edited != self.settings(state));
        if entities.is_empty() && settings.is_none() {
            return;
        }
        let field = Refusal { subject: request.subject.clone(), path: request.path.clone(), reason: String::new() };
        let problem = self.judge(state, &entities, settings.as_ref());
        self.refusal = problem.as_ref().map(|problem| Refusal { reason: reason(problem), ..field.clone() });
        let is_unfinished = problem.as_ref().is_some_and(|problem| {
            let is_blank = ["\"\"", "is empty", "cannot hang free"].iter().any(|sign| problem.cause.contains(sign));
            is_blank && (request.adds_fields() || self.held_over.is_some())
        });
        if is_unfinished {
            self.held_over = Some(state.document.clone());
            self.refusal = Some(Refusal { reason: "This takes effect once its blanks are filled in.".into(), ..field });
        } else if problem.is_some() {
            return;
        } else {
            if self.gesture.is_none() && ui.input(|input| input.pointer.any_down()) {
                self.gesture = Some(Id::unique(("inspector", ui.ctx().cumulative_pass_nr())).value());
            }
            let of_settings = settings.clone().map(|settings| Edit::Settings(settings.into()));
            let edits = of_settings.into_iter().chain(entities.iter().cloned().map(Edit::Replace)).collect();
            desk.link.change(Change::Edit { label: request.label.clone(), edits, gesture: self.gesture });
            (self.held_over, self.awaited) = (None, Some((field, last_line(state))));
        }
        self.entities.extend(entities.into_iter().map(|entity| (entity.name.clone(), entity)));
        self.settings = settings.or(self.settings.take());
    }

    /// The rule that a change would break. It is tried on the scene as it runs, which has its prefabs' parts.
    fn judge(&self, state: &Published, entities: &[Arc<Entity>], settings: Option<&Settings>) -> Option<Diagnostic> {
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
            scene
        };
        let problem = scene(entities, settings.unwrap_or(self.settings(state))).validate().err()?;
        // A script may have left the run in a state that no file could have, which is not this change's fault.
        (scene(&[], &state.document.settings).validate().as_ref().err() != Some(&problem)).then_some(problem)
    }
}

fn last_line(state: &Published) -> Option<Said> {
    state.log.lines.back().map(|line| (line.message.clone(), line.count))
}

fn reason(problem: &Diagnostic) -> String {
    let cause = problem.cause.strip_prefix("in \"").and_then(|rest| rest.split_once("\", "));
    let cause = cause.map_or(problem.cause.as_str(), |(_, cause)| cause);
    super::form::title(&format!("{cause}; {}", problem.remedy).replace('`', ""), false)
}
