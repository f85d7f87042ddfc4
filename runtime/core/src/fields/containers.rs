//! `Reflect` for options, lists, maps and shared values. An `Option` or an `Arc` adds no step to a path.

use super::{Reflect, Step, Value, Visitor};
use std::collections::BTreeMap;
use std::sync::Arc;

impl<T: Reflect + Default> Reflect for Option<T> {
    fn value(&self) -> Value {
        self.as_ref().map_or(Value::Absent, T::value)
    }

    fn assign(&mut self, value: &Value) -> bool {
        match self {
            _ if *value == Value::Absent => *self = None,
            Some(inner) => return inner.assign(value),
            None => {
                let mut fresh = T::default();
                *self = fresh.assign(value).then_some(fresh);
                return self.is_some();
            }
        }
        true
    }

    fn parts<'a>(&'a self, visit: Visitor<'a, '_>) {
        self.iter().for_each(|inner| inner.parts(visit));
    }

    fn part_mut(&mut self, step: &Step) -> Option<&mut dyn Reflect> {
        self.as_mut()?.part_mut(step)
    }

    fn is_default(&self, step: &Step) -> bool {
        self.as_ref().is_some_and(|inner| inner.is_default(step))
    }

    fn leave_out(&mut self, step: &Step) {
        self.iter_mut().for_each(|inner| inner.leave_out(step));
    }

    fn choices(&self) -> &'static [&'static str] {
        T::default().choices()
    }

    fn when_present(&self) -> Option<Value> {
        Some(T::default().value())
    }
}

impl<T: Reflect + Default> Reflect for Vec<T> {
    fn value(&self) -> Value {
        Value::List(self.len())
    }

    fn assign(&mut self, value: &Value) -> bool {
        let Value::List(length) = *value else { return false };
        self.resize_with(length, T::default);
        true
    }

    fn parts<'a>(&'a self, visit: Visitor<'a, '_>) {
        self.iter().enumerate().for_each(|(index, item)| visit(index.into(), item, None));
    }

    fn part_mut(&mut self, step: &Step) -> Option<&mut dyn Reflect> {
        let Step::Index(index) = *step else { return None };
        Some(self.get_mut(index)?)
    }

    fn leave_out(&mut self, step: &Step) {
        if let Step::Index(index) = *step
            && index < self.len()
        {
            self.remove(index);
        }
    }
}

impl<T: Reflect> Reflect for BTreeMap<String, T> {
    fn value(&self) -> Value {
        Value::Group
    }

    fn assign(&mut self, value: &Value) -> bool {
        *value == Value::Group
    }

    fn parts<'a>(&'a self, visit: Visitor<'a, '_>) {
        self.iter().for_each(|(name, item)| visit(Step::Field(name.clone().into()), item, None));
    }

    fn part_mut(&mut self, step: &Step) -> Option<&mut dyn Reflect> {
        Some(self.get_mut(step.name()?)?)
    }

    fn leave_out(&mut self, step: &Step) {
        if let Some(name) = step.name() {
            self.remove(name);
        }
    }
}

impl<T: Reflect + Clone> Reflect for Arc<T> {
    fn value(&self) -> Value {
        T::value(self)
    }

    fn assign(&mut self, value: &Value) -> bool {
        Arc::make_mut(self).assign(value)
    }

    fn parts<'a>(&'a self, visit: Visitor<'a, '_>) {
        T::parts(self, visit);
    }

    fn part_mut(&mut self, step: &Step) -> Option<&mut dyn Reflect> {
        Arc::make_mut(self).part_mut(step)
    }

    fn is_default(&self, step: &Step) -> bool {
        T::is_default(self, step)
    }

    fn leave_out(&mut self, step: &Step) {
        Arc::make_mut(self).leave_out(step);
    }
}
