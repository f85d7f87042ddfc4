//! What a game changes between ticks. Each call is one [`Input`], as each of the editor's actions is.

use crate::session::Session;
use crate::{BodyHandle, ClothHandle, Cuttable, Deformable, Handle, Input, Simulation};
use glam::{Quat, Vec3, Vec4};
use halyard_core::Diagnostic;
use halyard_physics::PinCommand;
use halyard_scene::{Edit, Entity, Settings, smallest_degrees};
use halyard_script::check_param;

/// Changes a [`Simulation`], or a [`Session`], which also records the change. A refused call changes nothing.
pub trait Control {
    /// For reading.
    fn simulation(&self) -> &Simulation;

    /// Takes any input.
    fn apply(&mut self, input: &Input) -> Result<(), Diagnostic>;

    /// Applies edits to the scene, all or none. Whatever they do not touch plays on.
    fn edit(&mut self, edits: Vec<Edit>) -> Result<(), Diagnostic> {
        self.apply(&Input::Edits(edits))
    }

    /// Adds an entity to the scene. It needs a name of its own, and can use only the files that the scene already does.
    fn spawn(&mut self, entity: Entity) -> Result<(), Diagnostic> {
        if self.simulation().world().entities.contains_key(entity.name.as_str()) {
            let cause = format!("there is already an entity named \"{}\"", entity.name);
            return Err(Diagnostic::error(cause, "give it another name, or remove the other first"));
        }
        let index = self.simulation().document().entities.len();
        self.edit(vec![Edit::Insert { index, entity: entity.into() }])
    }

    /// Removes an entity of the scene. It is refused while another names it, as a parent or by a pin or a rope's end:
    /// [`Self::edit`] can remove several at once.
    fn remove(&mut self, entity: &str) -> Result<(), Diagnostic> {
        self.edit(vec![Edit::Remove { entity: entity.into() }])
    }

    /// Changes the fields of an entity of the scene, as saving the scene file with them would.
    fn update_entity(&mut self, name: &str, change: impl FnOnce(&mut Entity)) -> Result<(), Diagnostic> {
        let simulation = self.simulation();
        let own = simulation.document().entities.iter().find(|entity| entity.name == name);
        let authored =
            own.or_else(|| simulation.world().parts.get(name)).ok_or_else(|| match simulation.pose(name) {
                Some(_) => {
                    Diagnostic::error(format!("\"{name}\" was spawned by a script"), "change it from that script")
                }
                None => simulation.no_such_entity(name),
            })?;
        let mut entity = Entity::clone(authored);
        change(&mut entity);
        // An input holds no loaded mesh, so that it is the same when a replay reads it back.
        entity.meshes_mut().for_each(|source| *source = source.at(source.path.clone()));
        entity.for_each_map(halyard_scene::Map::unload);
        let rename = (entity.name != name).then(|| Edit::Rename { entity: name.into(), to: entity.name.clone() });
        self.edit(rename.into_iter().chain([Edit::Replace(entity.into())]).collect())
    }

    /// Changes gravity, wind, materials or any other setting of the scene.
    fn update_settings(&mut self, change: impl FnOnce(&mut Settings)) -> Result<(), Diagnostic> {
        let mut settings = self.simulation().document().settings.clone();
        change(&mut settings);
        self.edit(vec![Edit::Settings(settings.into())])
    }

    /// See [`Simulation::move_entity`].
    fn move_entity(&mut self, entity: &str, position: Vec3, rotation: Quat) -> Result<(), Diagnostic> {
        let Some(unit) = Vec4::from(rotation).try_normalize().filter(|_| position.is_finite()) else {
            let cause = format!("\"{entity}\" cannot be moved to {position} with the rotation {rotation}");
            return Err(Diagnostic::error(cause, "give finite numbers, and a rotation that is not zero"));
        };
        self.apply(&Input::Drag { entity: entity.into(), position, rotation: smallest_degrees(Quat::from_vec4(unit)) })
    }

    /// See [`Simulation::set_param`].
    fn set_param(&mut self, name: &str, value: f32) -> Result<(), Diagnostic> {
        if self.simulation().document().settings.params.get(name) == Some(&value) {
            return Ok(());
        }
        check_param(self.simulation().scripts().sources(), name)?;
        self.update_settings(|settings| _ = settings.params.insert(name.into(), value))
    }

    /// Cuts a rope at a share of its length from 0 to 1, cuts a cloth across at that share of its height, or breaks a
    /// spring or a joint.
    fn cut(&mut self, handle: &impl Cuttable, along: f32) -> Result<(), Diagnostic> {
        self.apply(&Input::Sever { entity: checked_name(self.simulation(), handle)?, along })
    }

    /// Cuts a cloth wherever it passes through a triangle in the world.
    fn slash(&mut self, cloth: &ClothHandle, blade: [Vec3; 3]) -> Result<(), Diagnostic> {
        self.apply(&Input::Slash { entity: checked_name(self.simulation(), cloth)?, blade })
    }

    /// Pins a particle where it now is, to follow the entity `to`, which may be the body's own. The particle is the one
    /// nearest to `point` in the body's rest pose, in the body's own space.
    fn pin(&mut self, body: &impl Deformable, point: Vec3, to: &str) -> Result<(), Diagnostic> {
        let order = PinCommand::Hold { holder: to.into(), offset: None };
        self.apply(&Input::Pin { entity: checked_name(self.simulation(), body)?, point, order })
    }

    /// Pins that particle, and moves it to a world position through the next tick.
    fn move_pin(&mut self, body: &impl Deformable, point: Vec3, position: Vec3) -> Result<(), Diagnostic> {
        let order = PinCommand::MoveTo(position);
        self.apply(&Input::Pin { entity: checked_name(self.simulation(), body)?, point, order })
    }

    /// Frees that particle.
    fn unpin(&mut self, body: &impl Deformable, point: Vec3) -> Result<(), Diagnostic> {
        self.apply(&Input::Pin { entity: checked_name(self.simulation(), body)?, point, order: PinCommand::Release })
    }

    /// Frees every particle of a body.
    fn release_pins(&mut self, body: &impl Deformable) -> Result<(), Diagnostic> {
        self.apply(&Input::ReleasePins { entity: checked_name(self.simulation(), body)? })
    }

    /// Gives a body an impulse in N·s, at a world point or else through its centre of mass.
    fn apply_impulse(&mut self, body: &BodyHandle, impulse: Vec3, point: Option<Vec3>) -> Result<(), Diagnostic> {
        self.apply(&Input::Impulse { entity: checked_name(self.simulation(), body)?, impulse, point })
    }

    /// Puts an entity back whole, as it was authored.
    fn reset(&mut self, handle: &impl Handle) -> Result<(), Diagnostic> {
        self.apply(&Input::Reset { entity: checked_name(self.simulation(), handle)? })
    }
}

fn checked_name<H: Handle>(simulation: &Simulation, handle: &H) -> Result<String, Diagnostic> {
    simulation.find::<H>(handle.name()).map(|_| handle.name().to_owned())
}

impl Control for Simulation {
    fn simulation(&self) -> &Simulation {
        self
    }

    fn apply(&mut self, input: &Input) -> Result<(), Diagnostic> {
        Simulation::apply(self, input)
    }
}

impl Control for Session {
    fn simulation(&self) -> &Simulation {
        Session::simulation(self)
    }

    fn apply(&mut self, input: &Input) -> Result<(), Diagnostic> {
        Session::apply(self, input)
    }
}

/// The two commonest changes, which need no import of [`Control`].
impl Simulation {
    /// Moves an entity of the scene through the next tick, dragging what is pinned or tied to it. The place is in its
    /// parent's space, or in the world if it has none. What a script has spawned is refused.
    pub fn move_entity(&mut self, entity: &str, position: Vec3, rotation: Quat) -> Result<(), Diagnostic> {
        Control::move_entity(self, entity, position, rotation)
    }

    /// Sets what scripts get from `world.param(name, ..)`, from the next tick on. A value outside the script's range is
    /// held to it. One that is not finite is refused, as is a name that no script can ask for.
    pub fn set_param(&mut self, name: &str, value: f32) -> Result<(), Diagnostic> {
        Control::set_param(self, name, value)
    }
}
