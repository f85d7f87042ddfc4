//! Checks that a shader override has the same host interface as the built-in shader: entry points, bindings and data
//! layout.
//!
//! The host's buffers, bind groups and dispatch sizes are made for the built-in shader. wgpu detects only some
//! mismatches, and cannot give their line.

use halyard_shaders::{Compiled, ShaderError};
use naga::common::wgsl::TypeContext;
use naga::{AddressSpace, Binding, EntryPoint, GlobalVariable, Handle, Module, ShaderStage, Span, Type, TypeInner};

/// What `Gpu::required_limits` asks of every adapter.
const WORKGROUP_BYTES: u64 = crate::WORKGROUP_BYTES as u64;

pub fn check(edited: &Compiled, built_in: &Compiled) -> Result<(), ShaderError> {
    entry_points(edited, built_in)?;
    bindings(edited, built_in)?;
    workgroup_memory(edited)
}

fn entry_points(edited: &Compiled, built_in: &Compiled) -> Result<(), ShaderError> {
    let (entries, expected_entries) = (&edited.module.entry_points, &built_in.module.entry_points);
    let extra = entries.iter().find(|entry| expected_entries.iter().all(|expected| expected.name != entry.name));
    for expected in expected_entries {
        let name = &expected.name;
        let Some(entry) = entries.iter().find(|entry| entry.name == *name) else {
            // An unknown entry point is most likely this one, renamed.
            let span = edited.function_span(extra.map_or(name, |extra| &extra.name));
            let remedy = format!("keep an entry point named `{name}`: Halyard runs it by that name");
            return Err(edited.error_at(span, format!("the entry point `{name}` is missing"), remedy));
        };
        let found = signature(&edited.module, entry);
        for ((what, found), (_, wanted)) in found.into_iter().zip(signature(&built_in.module, expected)) {
            if found != wanted {
                let cause = format!("`{name}` has {what} {found}, but Halyard runs it with {wanted}");
                return Err(edited.error_at(edited.function_span(name), cause, format!("change it back to {wanted}")));
            }
        }
    }
    extra.map_or(Ok(()), |extra| {
        let cause = format!("Halyard never runs the entry point `{}`", extra.name);
        let remedy = "make it a plain function, and call it from an entry point that was there before".into();
        Err(edited.error_at(edited.function_span(&extra.name), cause, remedy))
    })
}

/// The properties of an entry point that the host relies on, as (description, value).
fn signature(module: &Module, entry: &EntryPoint) -> [(&'static str, String); 4] {
    let (arguments, result) = (entry.function.arguments.iter(), entry.function.result.iter());
    // Inter-stage variables do not concern the host.
    let inputs = arguments.filter(|_| entry.stage == ShaderStage::Vertex).map(|it| (it.ty, &it.binding));
    let outputs = result.filter(|_| entry.stage == ShaderStage::Fragment).map(|it| (it.ty, &it.binding));
    let [x, y, z] = entry.workgroup_size;
    [
        ("the stage", format!("@{:?}", entry.stage).to_lowercase()),
        ("the size", format!("@workgroup_size({x}, {y}, {z})")),
        ("the inputs", locations(module, inputs)),
        ("the outputs", locations(module, outputs)),
    ]
}

fn locations<'a>(module: &'a Module, values: impl Iterator<Item = (Handle<Type>, &'a Option<Binding>)>) -> String {
    let flattened = values.flat_map(|(ty, binding)| match &module.types[ty].inner {
        TypeInner::Struct { members, .. } => members.iter().map(|member| (member.ty, &member.binding)).collect(),
        _ => vec![(ty, binding)],
    });
    let describe = |(ty, binding): (_, &Option<Binding>)| match binding {
        Some(Binding::Location { location, .. }) => Some(format!("@location({location}) {}", type_name(module, ty))),
        _ => None,
    };
    let mut described: Vec<_> = flattened.filter_map(describe).collect();
    described.sort();
    format!("({})", described.join(", "))
}

fn bindings(edited: &Compiled, built_in: &Compiled) -> Result<(), ShaderError> {
    for (handle, global) in edited.module.global_variables.iter() {
        let Some(binding) = &global.binding else { continue };
        let span = edited.module.global_variables.get_span(handle);
        let slot = format!("@group({}) @binding({})", binding.group, binding.binding);
        // Different entry points may declare different variables at one binding.
        let candidates = built_in.module.global_variables.iter().filter(|(_, it)| it.binding == global.binding);
        let Some((_, expected)) = candidates.max_by_key(|(_, candidate)| candidate.name == global.name) else {
            let remedy = "remove it, and keep to the bindings of the built-in shader".into();
            return Err(edited.error_at(span, format!("Halyard binds nothing at {slot}"), remedy));
        };
        let wanted = declaration(&built_in.module, expected);
        if global.space != expected.space {
            let cause = format!("{slot} has another address space or access than Halyard binds it with");
            return Err(edited.error_at(span, cause, format!("declare it as `{wanted}`")));
        }
        if let Some(difference) = layout_difference(&edited.module, global.ty, &built_in.module, expected.ty) {
            let (span, remedy) = difference.unwrap_or_else(|| (span, format!("declare it as `{wanted}`")));
            return Err(edited.error_at(
                span,
                format!("the data at {slot} is not laid out as Halyard writes it"),
                remedy,
            ));
        }
    }
    Ok(())
}

fn declaration(module: &Module, global: &GlobalVariable) -> String {
    let space = match naga::common::wgsl::address_space_str(global.space) {
        (Some(space), Some(access)) => format!("<{space}, {access}>"),
        (Some(space), None) => format!("<{space}>"),
        _ => String::new(),
    };
    format!("var{space} {}: {}", global.name.as_deref().unwrap_or_default(), type_name(module, global.ty))
}

/// `None` if the layouts match. Otherwise holds the span of the innermost differing struct and a remedy, if any.
fn layout_difference(
    edited: &Module,
    ty: Handle<Type>,
    built_in: &Module,
    expected: Handle<Type>,
) -> Option<Option<(Span, String)>> {
    match (&edited.types[ty].inner, &built_in.types[expected].inner) {
        (TypeInner::Struct { members, span }, TypeInner::Struct { members: wanted, span: wanted_span }) => {
            let at_struct = |remedy| Some((edited.types.get_span(ty), remedy));
            for (index, wanted) in wanted.iter().enumerate() {
                let member = members.get(index).filter(|it| it.name == wanted.name && it.offset == wanted.offset);
                let difference = member.map_or(Some(None), |it| layout_difference(edited, it.ty, built_in, wanted.ty));
                if let Some(inner) = difference {
                    let (name, ty) = (wanted.name.as_deref().unwrap_or_default(), type_name(built_in, wanted.ty));
                    let remedy = format!("field {} must be `{name}: {ty}`, at byte {}", index + 1, wanted.offset);
                    return Some(inner.or_else(|| at_struct(remedy)));
                }
            }
            let has_grown = members.len() != wanted.len() || span != wanted_span;
            has_grown
                .then(|| at_struct(format!("keep to the built-in {} fields and {wanted_span} bytes", wanted.len())))
        }
        (TypeInner::Array { base, size, .. }, TypeInner::Array { base: wanted, size: wanted_size, .. })
            if size == wanted_size =>
        {
            layout_difference(edited, *base, built_in, *wanted)
        }
        (found, wanted) => (found != wanted).then_some(None),
    }
}

fn workgroup_memory(edited: &Compiled) -> Result<(), ShaderError> {
    let module = &edited.module;
    for (index, entry) in module.entry_points.iter().enumerate() {
        let uses = edited.info.get_entry_point(index);
        let shared = module.global_variables.iter().filter(|(_, global)| global.space == AddressSpace::WorkGroup);
        // WebGPU rounds each variable up to 16 bytes.
        let bytes = |ty: Handle<Type>| u64::from(module.types[ty].inner.size(module.to_ctx())).next_multiple_of(16);
        let used = shared.filter(|(handle, _)| !uses[*handle].is_empty());
        let sizes: Vec<_> = used.map(|(handle, global)| (bytes(global.ty), handle)).collect();
        let total: u64 = sizes.iter().map(|(bytes, _)| bytes).sum();
        if let Some((_, largest)) = sizes.into_iter().max().filter(|_| total > WORKGROUP_BYTES) {
            let cause =
                format!("`{}` uses {total} bytes of workgroup memory, and the limit is {WORKGROUP_BYTES}", entry.name);
            let remedy = "make its `var<workgroup>` variables smaller".into();
            return Err(edited.error_at(module.global_variables.get_span(largest), cause, remedy));
        }
    }
    Ok(())
}

fn type_name(module: &Module, ty: Handle<Type>) -> String {
    module.to_ctx().type_to_string(ty)
}
