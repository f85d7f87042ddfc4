//! The pass that makes a shader's float arithmetic bit-identical on every GPU.
//!
//! Drivers agree on a single add, subtract or multiply of normal numbers, and on little else. So each such operation is
//! followed by a *fence*, an optimisation barrier that the driver cannot fuse or reorder across. Results near zero are
//! flushed before they can be subnormal, and every other float operation is replaced with a fixed sequence from
//! `exact/`.
//!
//! A float is *settled* when it is +0, not finite, or a multiple of 2^-123. Sums of settled floats are never subnormal
//! or -0, the two cases on which GPUs disagree.

mod arithmetic;
mod builder;
mod library;
mod matrix;
mod reject;
mod rewrite;
mod unsettled;

use crate::error::CompileResult;
use crate::{FENCE_BINDING, FENCE_GROUP};
use naga::valid::ModuleInfo;
use naga::{AddressSpace, GlobalVariable, Module, ResourceBinding, Scalar, Span, Type, TypeInner, VectorSize};

const FENCE: ResourceBinding = ResourceBinding { group: FENCE_GROUP, binding: FENCE_BINDING };

/// Fences a valid module that was parsed from `code`.
pub fn apply(module: &mut Module, info: &ModuleInfo, code: &str) -> CompileResult<()> {
    reject::declarations(module)?;
    reject::folded_transcendentals(module, code)?;
    let unsettled = unsettled::find(module, info);

    let inner = TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::U32 };
    // Not a uniform buffer: Mesa 22 would specialise the shader on its values again at every dispatch.
    let words = GlobalVariable {
        name: Some("halyard_fence".into()),
        space: AddressSpace::Storage { access: naga::StorageAccess::LOAD },
        binding: Some(FENCE),
        ty: module.types.insert(Type { name: None, inner }, Span::UNDEFINED),
        init: None,
        memory_decorations: Default::default(),
    };
    let copy = GlobalVariable { name: None, space: AddressSpace::Private, binding: None, ..words.clone() };
    let [words, copy] = [words, copy].map(|global| module.global_variables.append(global, Span::UNDEFINED));

    let mut types = module.types.clone();
    let mut fenced = Vec::new();
    for (index, ((function, info), unsettled)) in functions(module, info).zip(&unsettled).enumerate() {
        let is_entry_point = index >= module.functions.len();
        let builder = builder::Builder::new(&mut types, copy, is_entry_point.then_some(words));
        fenced.push(rewrite::function(module, function, info, unsettled, builder)?);
    }
    module.types = types;
    let plain = module.functions.iter_mut().map(|(_, function)| function);
    let entries = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    plain.chain(entries).zip(fenced).for_each(|(function, fenced)| *function = fenced);
    Ok(())
}

/// The plain functions in the order of their handles, then the entry points.
fn functions<'a>(
    module: &'a Module,
    info: &'a ModuleInfo,
) -> impl Iterator<Item = (&'a naga::Function, &'a naga::valid::FunctionInfo)> {
    let plain = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries = module.entry_points.iter().enumerate();
    plain.chain(entries.map(|(index, entry)| (&entry.function, info.get_entry_point(index))))
}
