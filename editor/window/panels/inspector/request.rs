//! A requested change to a field, and how it is applied.

use crate::window::add_menu::set_fabric;
use crate::window::number_field::Entry;
use halyard_runtime::Diagnostic;
use halyard_runtime::physics::World;
use halyard_runtime::scene::fields;
use halyard_runtime::scene::fields::{Reflect, Value};
use halyard_runtime::scene::{Entity, Step};

/// The root of a field path.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// Every selected entity that has the field.
    Entities,
    /// The material of every selected entity.
    Materials,
    Settings,
}

pub enum Operation {
    Set(Value),
    /// Sets or changes a number, or the component of a vector with this index. Each selected entity keeps its others.
    Number(usize, Entry),
    LeaveOut,
    /// To the default, or for a part to what it has with no override.
    Reset,
    /// Adds a key at the playhead, or removes the one there.
    ToggleKey,
    Alter(Box<dyn Fn(&mut Entity)>),
}

pub struct Request {
    pub subject: Subject,
    pub path: Vec<Step>,
    pub label: String,
    pub operation: Operation,
}

impl Request {
    /// Whether it may create fields that the user still has to fill in.
    pub fn adds_fields(&self) -> bool {
        matches!(self.operation, Operation::Set(Value::Group | Value::List(_) | Value::Choice(_) | Value::Text(_)))
    }

    pub fn apply(&self, root: &mut dyn Reflect) -> Result<(), Diagnostic> {
        match (&self.operation, fields::get(root, &self.path)?) {
            (Operation::Set(value), _) => fields::set(root, &self.path, value),
            (Operation::Number(_, entry), Value::Number(number)) => {
                fields::set(root, &self.path, &Value::Number(entry.applied_to_f32(number)))
            }
            (Operation::Number(_, entry), Value::Count(count)) => {
                fields::set(root, &self.path, &Value::Count(entry.applied(count.into()).round() as u32))
            }
            (&Operation::Number(axis, entry), Value::Vector(mut vector)) => {
                vector[axis] = entry.applied_to_f32(vector[axis]);
                fields::set(root, &self.path, &Value::Vector(vector))
            }
            (&Operation::Number(axis, entry), Value::Pair(mut pair)) => {
                pair[axis] = entry.applied_to_f32(pair[axis]);
                fields::set(root, &self.path, &Value::Pair(pair))
            }
            (Operation::LeaveOut | Operation::Reset, _) => fields::leave_out(root, &self.path),
            _ => Ok(()),
        }
    }

    /// A change such as `*=2` starts from the value that is shown, which for an unset field is the `implied` one.
    pub fn spell_out<Root: Reflect>(&self, root: &mut Root, implied: impl FnOnce() -> Root) {
        if matches!(self.operation, Operation::Number(..))
            && fields::get(root, &self.path) == Ok(Value::Absent)
            && let Ok(value) = fields::get(&implied(), &self.path)
        {
            _ = fields::set(root, &self.path, &value);
        }
    }

    /// `None` if the entity has no such field. `original` is a part with no override.
    pub fn applied_to(&self, entity: &Entity, original: Option<&Entity>, world: &World) -> Option<Entity> {
        let mut edited = entity.clone();
        self.spell_out(&mut edited, || entity.with_implied_values());
        self.apply(&mut edited).ok()?;
        if let Some(field) = original.and_then(|original| fields::find(original, &self.path).ok())
            && matches!(self.operation, Operation::Reset)
        {
            super::originals::restore(&mut edited, &self.path, field);
        }
        if let Operation::Alter(alter) = &self.operation {
            alter(&mut edited);
        }
        // Choosing the same fabric again counts too.
        if matches!(self.operation, Operation::Set(_))
            && self.path == ["cloth".into(), "fabric".into()]
            && let Some(cloth) = &mut edited.cloth
            && let Some(fabric) = cloth.fabric
        {
            set_fabric(cloth, fabric);
        }
        super::dependent_fields::update(&mut edited, entity, world);
        Some(edited)
    }
}
