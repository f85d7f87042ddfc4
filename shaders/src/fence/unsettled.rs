//! A dataflow analysis that finds the floats that may be subnormal or -0: those that can come from a buffer, a
//! `bitcast` or a tiny constant without passing through arithmetic.
//!
//! They are flushed where arithmetic reads them and not where they are loaded, so that an integer kept in a float's
//! bits survives being copied. The analysis is flow-insensitive and runs to a fixed point: a variable is unsettled
//! everywhere if anything unsettled is ever stored in it.

use crate::FENCE_WORDS;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{AddressSpace, Block, Expression, Function, Handle, Literal, MathFunction, Module, ScalarKind, Statement};
use std::collections::BTreeSet;

/// A storage location. Functions are numbered in the order of [`super::functions`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    Global(usize),
    Local { function: usize, variable: usize },
    Argument { function: usize, index: usize },
    Result { function: usize },
}

/// Whether each expression of each function is unsettled.
pub fn find(module: &Module, info: &ModuleInfo) -> Vec<Vec<bool>> {
    let mut slots = BTreeSet::new();
    for (handle, global) in module.global_variables.iter() {
        let is_buffer = !matches!(global.space, AddressSpace::Private | AddressSpace::WorkGroup);
        if is_buffer || global.init.is_some_and(|init| is_tiny_constant(module, &module.global_expressions[init])) {
            slots.insert(Slot::Global(handle.index()));
        }
    }
    loop {
        let known = slots.len();
        let analyze = |(index, (function, info))| {
            Analysis { module, function, index, slots: &mut slots, unsettled: Vec::new() }.run(info)
        };
        let found = super::functions(module, info).enumerate().map(analyze).collect();
        if slots.len() == known {
            return found;
        }
    }
}

fn is_tiny_constant(module: &Module, expression: &Expression) -> bool {
    let is_tiny = |part: &Handle<Expression>| is_tiny_constant(module, &module.global_expressions[*part]);
    match expression {
        Expression::Literal(Literal::F32(x)) => x.to_bits() != 0 && x.abs().to_bits() < FENCE_WORDS[1],
        Expression::Constant(constant) => is_tiny(&module.constants[*constant].init),
        Expression::Splat { value, .. } => is_tiny(value),
        Expression::Compose { components, .. } => components.iter().any(is_tiny),
        _ => false,
    }
}

struct Analysis<'a> {
    module: &'a Module,
    function: &'a Function,
    index: usize,
    /// The slots known to be unsettled.
    slots: &'a mut BTreeSet<Slot>,
    unsettled: Vec<bool>,
}

impl Analysis<'_> {
    fn run(mut self, info: &FunctionInfo) -> Vec<bool> {
        for (handle, expression) in self.function.expressions.iter() {
            let kind = info[handle].ty.inner_with(&self.module.types).scalar_kind();
            self.unsettled.push(kind.is_none_or(|kind| kind == ScalarKind::Float) && self.expression(expression));
        }
        for (handle, variable) in self.function.local_variables.iter() {
            self.propagate(variable.init, Slot::Local { function: self.index, variable: handle.index() });
        }
        self.block(&self.function.body);
        self.unsettled
    }

    /// A pointer is unsettled when what it points to is.
    fn expression(&self, expression: &Expression) -> bool {
        let is_unsettled = |operand: &Handle<Expression>| self.unsettled[operand.index()];
        match expression {
            Expression::Literal(_) | Expression::Constant(_) => is_tiny_constant(self.module, expression),
            Expression::Compose { components, .. } => components.iter().any(is_unsettled),
            Expression::Select { accept, reject, .. } => is_unsettled(accept) || is_unsettled(reject),
            Expression::Access { base: inner, .. }
            | Expression::AccessIndex { base: inner, .. }
            | Expression::Splat { value: inner, .. }
            | Expression::Swizzle { vector: inner, .. }
            | Expression::Load { pointer: inner }
            | Expression::Math { fun: MathFunction::Transpose, arg: inner, .. } => is_unsettled(inner),
            Expression::As { convert: None, .. } | Expression::WorkGroupUniformLoadResult { .. } => true,
            _ => self.slot(expression).is_some_and(|slot| self.slots.contains(&slot)),
        }
    }

    fn slot(&self, expression: &Expression) -> Option<Slot> {
        let function = self.index;
        Some(match *expression {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => {
                return self.slot(&self.function.expressions[base]);
            }
            Expression::GlobalVariable(global) => Slot::Global(global.index()),
            Expression::LocalVariable(variable) => Slot::Local { function, variable: variable.index() },
            Expression::FunctionArgument(index) => Slot::Argument { function, index: index as usize },
            Expression::CallResult(callee) => Slot::Result { function: callee.index() },
            _ => return None,
        })
    }

    fn propagate(&mut self, value: Option<Handle<Expression>>, slot: Slot) {
        if value.is_some_and(|value| self.unsettled[value.index()]) {
            self.slots.insert(slot);
        }
    }

    fn block(&mut self, block: &Block) {
        for statement in block {
            match statement {
                Statement::Block(inner) => self.block(inner),
                Statement::If { accept: first, reject: second, .. }
                | Statement::Loop { body: first, continuing: second, .. } => {
                    self.block(first);
                    self.block(second);
                }
                Statement::Switch { cases, .. } => cases.iter().for_each(|case| self.block(&case.body)),
                Statement::Return { value } => self.propagate(*value, Slot::Result { function: self.index }),
                Statement::Store { pointer, value } if self.unsettled[value.index()] => {
                    self.slots.extend(self.slot(&self.function.expressions[*pointer]));
                }
                Statement::Call { function, arguments, .. } => self.call(*function, arguments),
                _ => {}
            }
        }
    }

    fn call(&mut self, callee: Handle<Function>, arguments: &[Handle<Expression>]) {
        for (index, (argument, declared)) in arguments.iter().zip(&self.module.functions[callee].arguments).enumerate()
        {
            let slot = Slot::Argument { function: callee.index(), index };
            self.propagate(Some(*argument), slot);
            // The callee may have stored something unsettled through a pointer.
            if self.module.types[declared.ty].inner.pointer_space().is_some() && self.slots.contains(&slot) {
                self.slots.extend(self.slot(&self.function.expressions[*argument]));
            }
        }
    }
}
