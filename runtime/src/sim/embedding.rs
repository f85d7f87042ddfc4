//! What a game reads and changes between ticks, in plain types. Each change is an [`Input`], as the editor's are.

use super::{Input, Reading, Simulation};
use crate::Diagnostic;
use crate::scene::Edit;
use crate::scene::plainest_degrees;
use crate::script::check_param;
use glam::{Quat, Vec3};

impl Simulation {
    /// How many ticks have run, which is also the number of the next.
    pub fn tick(&self) -> u64 {
        self.world().tick
    }

    /// The name of every entity, in order of name, with the parts of prefabs and what scripts have spawned.
    pub fn entities(&self) -> impl Iterator<Item = &str> {
        self.world().entities.keys().map(|name| &**name)
    }

    /// An entity's position and rotation in the world, or `None` if there is none of that name.
    pub fn pose(&self, entity: &str) -> Option<(Vec3, Quat)> {
        let pose = self.world().entities.get(entity)?.world_from_local;
        Some((pose.translation, pose.rotation))
    }

    /// A measurement by the name that scripts and the JSON report give it, such as `tension` or `max_strain`. It is
    /// `None` if there is no such entity, or it has no such measurement. Position and rotation are in [`Self::pose`].
    pub fn reading(&self, entity: &str, name: &str) -> Option<Reading> {
        self.world().entities.get(entity)?.reading(name)
    }

    /// Moves an entity of the scene through the next tick, dragging what is pinned or tied to it. The place is in its
    /// parent's space, or in the world if it has none. What a script has spawned is refused.
    pub fn move_entity(&mut self, entity: &str, position: Vec3, rotation: Quat) -> Result<(), Diagnostic> {
        let unit = glam::Vec4::from(rotation).try_normalize().filter(|_| position.is_finite());
        let Some(unit) = unit else {
            let cause = format!("\"{entity}\" cannot be moved to {position} with the rotation {rotation}");
            return Err(Diagnostic::error(cause, "give finite numbers, and a rotation that is not zero"));
        };
        self.apply(&Input::Drag { entity: entity.into(), position, rotation: plainest_degrees(Quat::from_vec4(unit)) })
    }

    /// Sets what scripts get from `world.param(name, ..)`, from the next tick on. A value outside the script's range is
    /// held to it. One that is not finite is refused, as is a name that no script can ask for.
    pub fn set_param(&mut self, name: &str, value: f32) -> Result<(), Diagnostic> {
        if self.document().settings.params.get(name) == Some(&value) {
            return Ok(());
        }
        check_param(self.scripts().sources(), name)?;
        let mut settings = self.document().settings.clone();
        settings.params.insert(name.into(), value);
        self.apply(&Input::Edits(vec![Edit::Settings(settings.into())]))
    }
}
