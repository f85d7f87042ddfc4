//! Rhai's standard library, with replacements for the functions whose cost is not bounded by the size of their
//! arguments.

use super::size::{BOX, ITEM, Size, check_lengths};
use crate::errors::{ScriptResult, fail, type_of};
use rhai::packages::{Package, StandardPackage};
use rhai::{
    Array, Blob, Dynamic, Engine, EvalAltResult, FnPtr, FuncRegistration, ImmutableString, Map, Module,
    NativeCallContext as Context, Shared,
};
use serde_json::Value;
use std::any::TypeId;
use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};
use std::sync::LazyLock;

pub fn standard_library() -> Shared<Module> {
    static LIBRARY: LazyLock<Shared<Module>> = LazyLock::new(|| {
        let mut library = Module::new();
        StandardPackage::init(&mut library);
        // Otherwise every call to a built-in function searches the list of unregistered ones.
        library.register_lazy_functions();
        replace_growth(&mut library);
        replace_comparisons(&mut library);
        replace_chars(&mut library);
        // Rhai's own evaluates the text as a script, which would not be instrumented.
        FuncRegistration::new("parse_json").set_into_module(&mut library, parse_json);
        library.build_index();
        library.into()
    });
    LIBRARY.clone()
}

/// Whether a built-in function of this name may return a large value. True of any that takes one, except a few common
/// ones.
pub fn returns_data(name: &str) -> bool {
    static TAKES_DATA: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
        let containers = [TypeId::of::<Array>(), TypeId::of::<Blob>(), TypeId::of::<Map>()];
        let others = [TypeId::of::<ImmutableString>(), TypeId::of::<FnPtr>(), TypeId::of::<Dynamic>()];
        let is_large = |parameter: &TypeId| containers.contains(parameter) || others.contains(parameter);
        let mut engine = Engine::new_raw();
        engine.register_global_module(standard_library());
        let names = engine.collect_fn_metadata(
            None,
            |it| it.metadata.param_types.iter().any(is_large).then(|| it.metadata.name.to_string()),
            true,
        );
        names.into_iter().collect()
    });
    const SMALL: [&str; 8] = ["len", "is_empty", "contains", "push", "print", "min", "max", "index_of"];
    name == "call" || TAKES_DATA.contains(name) && !SMALL.contains(&name)
}

/// A function that changes its first argument, and so is refused on a constant.
fn mutator(name: &str) -> FuncRegistration {
    FuncRegistration::new(name).with_purity(false)
}

fn length(requested: i64) -> usize {
    usize::try_from(requested.max(0)).unwrap_or(usize::MAX)
}

/// These can allocate far more than the size of their arguments, so they are charged in advance.
fn replace_growth(library: &mut Module) {
    type Text = ImmutableString;
    mutator("pad").set_into_module(library, |text: &mut Text, to: i64, with: &str| pad_text(text, to, with));
    mutator("pad")
        .set_into_module(library, |text: &mut Text, to: i64, with: char| pad_text(text, to, &with.to_string()));
    mutator("pad").set_into_module(library, pad_blob);
    mutator("pad").set_into_module(library, |array: &mut Array, to: i64, item: Dynamic| -> ScriptResult<()> {
        check_lengths(0, length(to))?;
        let added = length(to).saturating_sub(array.len());
        super::allocate(added as u64 * ITEM);
        Size::of(&item).charge(added as u64)?;
        array.resize(array.len() + added, item);
        Ok(())
    });
    let blob = |to: i64, byte: i64| {
        let mut blob = Blob::new();
        pad_blob(&mut blob, to, byte).map(|()| blob)
    };
    FuncRegistration::new("blob").set_into_module(library, blob);
    FuncRegistration::new("blob").set_into_module(library, move |to: i64| blob(to, 0));
    mutator("replace").set_into_module(library, replace);
    mutator("replace")
        .set_into_module(library, |text: &mut Text, old: char, new: &str| replace(text, &old.to_string(), new));
}

fn charge_string(bytes: usize) -> ScriptResult<()> {
    check_lengths(bytes, 0)?;
    super::allocate(BOX + bytes as u64);
    super::check()
}

fn pad_text(text: &mut ImmutableString, to: i64, with: &str) -> ScriptResult<()> {
    check_lengths(length(to), 0)?;
    let (added, period) = (length(to).saturating_sub(text.chars().count()), with.chars().count());
    if added > 0 && period > 0 {
        let rest: String = with.chars().take(added % period).collect();
        charge_string(text.len() + added / period * with.len() + rest.len())?;
        *text = [text.as_str(), &with.repeat(added / period), &rest].concat().into();
    }
    Ok(())
}

fn pad_blob(blob: &mut Blob, to: i64, byte: i64) -> ScriptResult<()> {
    check_lengths(0, length(to))?;
    super::allocate(length(to) as u64);
    blob.resize(length(to).max(blob.len()), byte as u8);
    Ok(())
}

fn replace(text: &mut ImmutableString, old: &str, new: &str) -> ScriptResult<()> {
    if !text.is_empty() {
        let count = text.matches(old).count();
        super::work_each(count, ITEM);
        charge_string((text.len() - count * old.len()).saturating_add(count.saturating_mul(new.len())))?;
        *text = text.replace(old, new).into();
    }
    Ok(())
}

/// These copy a value for each comparison. Rhai's sort also hides its comparer's errors, and then orders by `TypeId`,
/// which differs between builds.
fn replace_comparisons(library: &mut Module) {
    for name in ["sort", "sort_by"] {
        mutator(name).set_into_module(library, |context: Context, array: &mut Array, comparer: FnPtr| {
            sorted(&context, array, &comparer).map(|sorted| *array = sorted)
        });
    }
    for name in ["order", "order_by"] {
        FuncRegistration::new(name).set_into_module(library, |context: Context, array: &mut Array, comparer: FnPtr| {
            sorted(&context, array, &comparer)
        });
    }
    mutator("dedup").set_into_module(library, |context: Context, array: &mut Array, same: FnPtr| -> ScriptResult<()> {
        let mut kept = Array::new();
        for item in array.iter() {
            let result = kept.last().map(|last| compare(&context, &same, last, item)).transpose()?;
            kept.extend(result.is_none_or(|result| result.as_bool() != Ok(true)).then(|| item.clone()));
        }
        *array = kept;
        Ok(())
    });
    FuncRegistration::new("contains").set_into_module(
        library,
        |context: Context, array: &mut Array, value: Dynamic| {
            index_of(context, array, value, 0).map(|index| index >= 0)
        },
    );
    FuncRegistration::new("index_of").set_into_module(library, index_of);
    FuncRegistration::new("index_of")
        .set_into_module(library, |context: Context, array: &mut Array, value: Dynamic| {
            index_of(context, array, value, 0)
        });
}

fn compare(context: &Context, comparer: &FnPtr, first: &Dynamic, second: &Dynamic) -> ScriptResult<Dynamic> {
    [first, second].into_iter().try_for_each(|item| Size::of(item).charge_work(1))?;
    comparer.call_raw(context, None, [first.clone(), second.clone()])
}

fn sorted(context: &Context, array: &Array, comparer: &FnPtr) -> ScriptResult<Array> {
    let is_before = |first: &Dynamic, second: &Dynamic| {
        let result = compare(context, comparer, first, second)?;
        let is_negative = result.as_int().map(|sign| sign < 0).or_else(|_| result.as_float().map(|sign| sign < 0.0));
        is_negative.or_else(|_| result.as_bool()).or_else(|_| {
            fail(format!("a comparer cannot return {}", type_of(&result)), "return a number, or `true` or `false`")
        })
    };
    Ok(merge_sort(&Vec::from_iter(array), &is_before)?.into_iter().cloned().collect())
}

/// Stable, and its order of comparisons does not depend on the version of Rust.
fn merge_sort<T: Copy>(items: &[T], is_before: &impl Fn(T, T) -> ScriptResult<bool>) -> ScriptResult<Vec<T>> {
    if items.len() < 2 {
        return Ok(items.to_vec());
    }
    let (left, right) = items.split_at(items.len() / 2);
    let (left, right) = (merge_sort(left, is_before)?, merge_sort(right, is_before)?);
    let (mut left, mut right, mut merged) = (&left[..], &right[..], Vec::with_capacity(items.len()));
    while let (Some(&earlier), Some(&later)) = (left.first(), right.first()) {
        let side = if is_before(later, earlier)? { &mut right } else { &mut left };
        merged.extend(side.split_off_first());
    }
    merged.extend(left.iter().chain(right));
    Ok(merged)
}

fn index_of(context: Context, array: &mut Array, value: Dynamic, start: i64) -> ScriptResult<i64> {
    let start = if start < 0 { (array.len() as i64).saturating_add(start) } else { start };
    let size = Size::of(&value);
    for (index, item) in array.iter_mut().enumerate().skip(length(start)) {
        size.charge_work(1)?;
        match context.call_native_fn_raw("==", true, &mut [item, &mut value.clone()]) {
            Ok(result) if result.as_bool() == Ok(true) => return Ok(index as i64),
            Ok(_) => {}
            // Values of different types are unequal unless something says otherwise.
            Err(error)
                if matches!(*error, EvalAltResult::ErrorFunctionNotFound(..))
                    && item.type_name() != value.type_name() => {}
            Err(error) => return Err(error),
        }
    }
    Ok(-1)
}

/// Rhai's `chars` returns a value whose size cannot be seen. Text iterates in the same way.
fn replace_chars(library: &mut Module) {
    fn chars(text: &str, from: i64, count: i64) -> String {
        let from = if from < 0 { (text.chars().count() as i64).saturating_add(from) } else { from };
        text.chars().skip(length(from)).take(length(count)).collect()
    }
    fn between(text: &str, start: i64, end: i64) -> String {
        chars(text, start.max(0), end.saturating_sub(start.max(0)))
    }
    let function = || FuncRegistration::new("chars");
    FuncRegistration::new_getter("chars").set_into_module(library, |text: &mut ImmutableString| text.clone());
    function().set_into_module(library, |text: ImmutableString| text);
    function().set_into_module(library, chars);
    function().set_into_module(library, |text: &str, from: i64| chars(text, from, i64::MAX));
    function().set_into_module(library, |text: &str, range: Range<i64>| between(text, range.start, range.end));
    function().set_into_module(library, |text: &str, range: RangeInclusive<i64>| {
        between(text, *range.start(), range.end().saturating_add(1))
    });
}

fn parse_json(text: &str) -> ScriptResult<Dynamic> {
    fn converted(value: Value) -> Dynamic {
        match value {
            Value::Null => Dynamic::UNIT,
            Value::Bool(flag) => flag.into(),
            Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().unwrap_or(0.0).into(), Into::into),
            Value::String(text) => text.into(),
            Value::Array(items) => Dynamic::from_array(items.into_iter().map(converted).collect()),
            Value::Object(map) => {
                Dynamic::from_map(map.into_iter().map(|(key, it)| (key.into(), converted(it))).collect())
            }
        }
    }
    super::work_each(text.len(), ITEM);
    match serde_json::from_str(text) {
        Ok(value) => Ok(converted(value)),
        Err(error) => fail(format!("the text is not JSON: {error}"), "mend it there"),
    }
}
