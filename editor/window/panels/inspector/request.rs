//! A requested change to a field, and how it is applied.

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
    /// Sets one component of a vector, so that each selected entity keeps its others.
    Axis(usize, f32),
    LeaveOut,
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
            (&Operation::Axis(axis, number), Value::Vector(mut vector)) => {
                vector[axis] = number;
                fields::set(root, &self.path, &Value::Vector(vector))
            }
            (&Operation::Axis(axis, number), Value::Pair(mut pair)) => {
                pair[axis] = number;
                fields::set(root, &self.path, &Value::Pair(pair))
            }
            (Operation::LeaveOut, _) => fields::leave_out(root, &self.path),
            _ => Ok(()),
        }
    }

    /// `None` if the entity has no such field.
    pub fn applied_to(&self, entity: &Entity, world: &World) -> Option<Entity> {
        let mut edited = entity.clone();
        self.apply(&mut edited).ok()?;
        if let Operation::Alter(alter) = &self.operation {
            alter(&mut edited);
        }
        super::dependent_fields::update(&mut edited, entity, world);
        Some(edited)
    }
}
