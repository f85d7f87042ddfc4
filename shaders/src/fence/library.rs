//! Inlines the exact functions of `exact/`.
//!
//! They are parsed as a separate module, so no shader can shadow or replace them. Inlining follows the widths of the
//! arguments and ignores the declared types, so one definition serves scalars and every vector size.

use super::builder::{Builder, Operation, State, Value};
use naga::{Expression, Function, Handle, Module, Statement};
use std::sync::LazyLock;

const NATIVE: &str = include_str!("../../exact/native.wgsl");
const FENCED: [&str; 2] = [include_str!("../../exact/algebra.wgsl"), include_str!("../../exact/transcendental.wgsl")];

static LIBRARY: LazyLock<Module> = LazyLock::new(|| {
    let text = NATIVE.to_owned() + &FENCED.concat();
    naga::front::wgsl::parse_str(&text).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)))
});

pub fn find(name: &str) -> Option<Handle<Function>> {
    LIBRARY.functions.fetch_if(|function| function.name.as_deref() == Some(name))
}

impl Builder<'_> {
    /// Inlines a function that the library is known to have.
    pub fn call(&mut self, name: &str, arguments: &[Value]) -> Value {
        self.inline(find(name).expect("the library has the functions that the pass names"), arguments)
    }

    pub fn inline(&mut self, handle: Handle<Function>, arguments: &[Value]) -> Value {
        let function = &LIBRARY.functions[handle];
        let is_native = LIBRARY.functions.get_span(handle).to_range().is_some_and(|span| span.start < NATIVE.len());
        let mut values: Vec<Value> = Vec::with_capacity(function.expressions.len());
        for (handle, expression) in function.expressions.iter() {
            let pick = |handles: &[Handle<Expression>]| handles.iter().map(|it| values[it.index()]).collect::<Vec<_>>();
            let value = match *expression {
                Expression::Literal(literal) => self.literal(literal),
                Expression::FunctionArgument(index) => arguments[index as usize],
                Expression::GlobalVariable(global) => self.uniforms[global.index()],
                Expression::Load { pointer } => values[pointer.index()],
                Expression::Swizzle { size, vector, pattern } => {
                    let Value { handle: vector, kind, .. } = values[vector.index()];
                    self.value(Expression::Swizzle { size, vector, pattern }, kind, Some(size))
                }
                Expression::CallResult(callee) => self.inline(callee, &pick(call_arguments(function, handle))),
                _ => {
                    let (operation, operands) = Operation::of(expression).expect("the library is plain arithmetic");
                    if is_native {
                        self.native(operation, &pick(&operands))
                    } else {
                        self.exact(operation, &pick(&operands)).expect("the library uses only what it defines")
                    }
                }
            };
            values.push(value);
        }
        let Some(Statement::Return { value: Some(result) }) = function.body.last() else {
            unreachable!("a library function ends by returning its result");
        };
        match function.name.as_deref() {
            Some("fence" | "flush") => Value { state: State::Fenced, ..values[result.index()] },
            _ => values[result.index()],
        }
    }
}

fn call_arguments(function: &Function, call_result: Handle<Expression>) -> &[Handle<Expression>] {
    let arguments = function.body.iter().find_map(|statement| match statement {
        Statement::Call { arguments, result, .. } if *result == Some(call_result) => Some(arguments),
        _ => None,
    });
    arguments.expect("the library has no nested blocks")
}
