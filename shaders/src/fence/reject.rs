//! Errors for what a simulation shader may not contain, because its result would differ between GPUs or between hosts.

use super::FENCE;
use super::builder::Operation;
use crate::error::{CompileResult, OffsetError};
use crate::text;
use naga::common::wgsl::TryToWgsl;
use naga::{AddressSpace, BinaryOperator, Expression, MathFunction, Module, ScalarKind, Span, TypeInner};
use std::collections::BTreeSet;

/// naga constant-folds these with the host's maths library.
const TRANSCENDENTALS: [&str; 18] = [
    "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "exp",
    "exp2", "log", "log2", "pow",
];

fn inexact(span: Span, what: &str, remedy: &str) -> OffsetError {
    OffsetError::new(span, format!("{what} would not give the same bits on every GPU"), remedy)
}

pub fn declarations(module: &Module) -> CompileResult<()> {
    if let Some((handle, _)) = module.overrides.iter().next() {
        return Err(inexact(module.overrides.get_span(handle), "an `override`", "make it a `const`"));
    }
    for (handle, global) in module.global_variables.iter() {
        let span = module.global_variables.get_span(handle);
        if global.space == AddressSpace::Handle {
            return Err(inexact(span, "a texture or sampler", "read the data from a storage buffer"));
        }
        if global.binding == Some(FENCE) {
            let cause = format!("@group({}) @binding({}) is taken by the compiler", FENCE.group, FENCE.binding);
            return Err(OffsetError::new(span, cause, "use another binding"));
        }
    }
    Ok(())
}

/// Folding leaves no trace in the module, so this looks for a call in the text that has no matching expression.
pub fn folded_transcendentals(module: &Module, code: &str) -> CompileResult<()> {
    let plain = || module.functions.iter().map(|(_, function)| function);
    let mut calls = BTreeSet::new();
    for function in plain().chain(module.entry_points.iter().map(|entry| &entry.function)) {
        let built_ins = function.expressions.iter().filter(|(_, it)| matches!(it, Expression::Math { .. }));
        let spans = built_ins.filter_map(|(handle, _)| function.expressions.get_span(handle).to_range());
        calls.extend(spans.map(|span| span.start));
    }
    for ((offset, name), (_, next)) in text::tokens(code).zip(text::tokens(code).skip(1)) {
        let is_shadowed = || plain().any(|function| function.name.as_deref() == Some(name));
        if next == "(" && TRANSCENDENTALS.contains(&name) && !calls.contains(&offset) && !is_shadowed() {
            let cause = format!("`{name}` of a constant would not give the same bits on every computer");
            return Err(OffsetError::at(offset, cause, "write its value as a number"));
        }
    }
    Ok(())
}

pub fn value_type(inner: &TypeInner, span: Span) -> CompileResult<()> {
    match inner.scalar() {
        Some(scalar) if scalar.width != 4 && scalar.kind != ScalarKind::Bool => {
            Err(inexact(span, &format!("a {}-bit number", scalar.width * 8), "use f32, i32 or u32"))
        }
        _ => Ok(()),
    }
}

/// Whether it is a built-in that unpacks integers to floats with the driver's own arithmetic.
pub fn unpacks_floats(operation: Operation) -> bool {
    use MathFunction::{Unpack2x16float, Unpack2x16snorm, Unpack2x16unorm, Unpack4x8snorm, Unpack4x8unorm};
    let Operation::Math(function) = operation else { return false };
    matches!(function, Unpack2x16float | Unpack2x16snorm | Unpack2x16unorm | Unpack4x8snorm | Unpack4x8unorm)
}

pub fn operation(operation: Operation, span: Span) -> OffsetError {
    match operation {
        Operation::Binary(BinaryOperator::Modulo) => inexact(span, "`%` on floats", "write `a - b * trunc(a / b)`"),
        Operation::Math(function) => inexact(
            span,
            &format!("`{}`", function.try_to_wgsl().unwrap_or("this built-in")),
            "build it from arithmetic, `sqrt`, `sin`, `cos`, `exp`, `log` and integer operations, which are exact",
        ),
        _ => feature(span),
    }
}

/// Subgroups, derivatives, ray queries and the like.
pub fn feature(span: Span) -> OffsetError {
    inexact(span, "this operation", "use arithmetic, buffers, workgroup memory and integer atomics")
}
