//! The run-time half of the instrumentation.
//!
//! A temporary is charged by passing it through a native function. A variable's value must be measured in place, and
//! only Rhai's variable resolver can see it there. So a *probe* is a read of a variable whose name no script can write:
//! [`PREFIX`], a letter for its kind, then space-separated arguments. The resolver handles it and returns `()`.

use super::heap;
use super::size::{self, ENTRY, ITEM, LOCK_TIMEOUT, Size, check_lengths, unlock};
use crate::errors::ScriptResult;
use rhai::{Array, Blob, Dynamic, Engine, EvalAltResult, EvalContext, FnPtr, ImmutableString, Map, Position};
use std::cell::RefCell;

/// Returns its argument, having charged a copy of it.
pub const COPY_FUNCTION: &str = "$copy";
/// Returns its argument, and saves it for the next path probe.
pub const INDEX_FUNCTION: &str = "$index";
/// Saves the last index of a path, and returns `()`. The probe that follows returns that index.
pub const LAST_INDEX_FUNCTION: &str = "$last_index";

pub const PREFIX: char = '$';

/// The kinds of probe. Each also has a number, which travels as the variable's index.
pub mod kind {
    /// Before a loop, and at the top of its body. The number is its depth.
    pub const LOOP: u8 = b'l';
    pub const ITERATION: u8 = b't';
    /// The number is bytes of work.
    pub const WORK: u8 = b'w';
    /// With the name of a variable.
    pub const CAPTURE: u8 = b's';
    pub const CATCH: u8 = b'e';
    /// With a path: a variable or `this`, then steps. The number is how many of its indices were saved.
    pub const READ: u8 = b'r';
    pub const ASSIGN: u8 = b'a';
    /// The same, for a first argument. Rhai passes it by reference unless it is constant or captured.
    pub const ARGUMENT: u8 = b'f';
}

/// The first character of each step of a path.
pub mod step {
    pub const KEY: u8 = b'.';
    pub const INTEGER: u8 = b'#';
    pub const VARIABLE: u8 = b'=';
    pub const SAVED: u8 = b'?';
    pub const METHOD: u8 = b'(';
}

/// The work of creating an error, with its message and its map.
const CAUGHT_ERROR: u64 = 2048;
/// Speed relative to copying a value: of counting or skipping characters, and of appending to a string.
const SCAN_SPEED: u64 = 8;
const APPEND_SPEED: u64 = 32;

thread_local! {
    static INDICES: RefCell<Vec<Dynamic>> = const { RefCell::new(Vec::new()) };
}

pub fn register(engine: &mut Engine) {
    fn save(index: Dynamic) {
        super::refund();
        INDICES.with_borrow_mut(|indices| indices.push(index));
    }
    engine
        .register_fn(COPY_FUNCTION, |value: Dynamic| {
            super::refund();
            size::copy(&value).map(|()| value)
        })
        .register_fn(LAST_INDEX_FUNCTION, save)
        .register_fn(INDEX_FUNCTION, |index: Dynamic| {
            save(index.clone());
            index
        });
    #[expect(deprecated, reason = "Rhai marks this as liable to change, and has no other way to see a variable")]
    engine.on_var(|name, index, context| match name.strip_prefix(PREFIX) {
        Some(probe) => run_probe(probe, index, context).map(Some),
        None => charge_variable(name, index, &context).map(|()| None),
    });
}

pub fn clear() {
    INDICES.with_borrow_mut(Vec::clear);
}

/// Charges a variable access. One that still has its scope index is being copied; instrumentation strips the index from
/// those used in place.
fn charge_variable(name: &str, index: usize, context: &EvalContext) -> ScriptResult<()> {
    let scope = context.scope();
    super::work_each(if index > 0 { index } else { scope.len() }, 2 + name.len() as u64 / ITEM);
    match scope.get(name) {
        Some(value) if index > 0 => size::copy(value),
        Some(value) if value.is_shared() => unlock(value).map_or(Ok(()), |value| check_growth(&value)),
        Some(value) => check_growth(value),
        None => {
            // Rhai goes on to look for a function of that name.
            context.iter_namespaces().for_each(|functions| super::work_each(functions.count().1, ITEM));
            Ok(())
        }
    }
}

fn run_probe(probe: &str, number: usize, mut context: EvalContext) -> ScriptResult<Dynamic> {
    super::refund();
    let (kind, arguments) = (probe.as_bytes()[0], &probe[1..]);
    match kind {
        kind::LOOP => heap::enter_loop((context.call_level(), number)),
        kind::ITERATION => heap::begin_iteration((context.call_level(), number), &context),
        kind::WORK => super::work(number as u64),
        kind::CAPTURE => context.scope_mut().get_mut(arguments).into_iter().for_each(heap::capture),
        kind::CATCH => context.scope().get(arguments).into_iter().for_each(charge_caught),
        _ => {
            return INDICES.with_borrow_mut(|indices| {
                let first = indices.len().saturating_sub(number);
                let mut path = Path { kind, steps: arguments.split(' '), saved: &indices[first..], context: &context };
                let charged = path.charge();
                let last = indices.drain(first..).next_back();
                charged.map(|()| last.unwrap_or(Dynamic::UNIT))
            });
        }
    }
    Ok(Dynamic::UNIT)
}

/// Charges a caught error by its size: the message quotes an unknown name, which was compared with every candidate.
fn charge_caught(error: &Dynamic) {
    let message = error.read_lock::<Map>().and_then(|map| map.get("message").map(ToString::to_string));
    let waited = message.is_some_and(|message| message.contains("Data race"));
    super::work(CAUGHT_ERROR + 16 * Size::of(error).bytes + if waited { LOCK_TIMEOUT } else { 0 });
}

fn check_growth(value: &Dynamic) -> ScriptResult<()> {
    let text = value.read_lock::<ImmutableString>().map_or(0, |text| text.len());
    let items = (value.read_lock::<Array>().map(|array| array.len()))
        .or_else(|| value.read_lock::<Map>().map(|map| map.len()))
        .or_else(|| value.read_lock::<Blob>().map(|blob| blob.len()));
    // Rhai copies the text when it appends some kinds of value.
    super::work(text as u64 / APPEND_SPEED);
    check_lengths(text, items.unwrap_or(0))
}

/// Follows an expression such as `this.rows[y].push(x)` to the value that it uses, and charges for that alone.
struct Path<'a, 'b, 's, 'ps, 'g, 'c, 't> {
    kind: u8,
    steps: std::str::Split<'a, char>,
    saved: &'a [Dynamic],
    context: &'a EvalContext<'b, 's, 'ps, 'g, 'c, 't>,
}

impl Path<'_, '_, '_, '_, '_, '_, '_> {
    fn charge(&mut self) -> ScriptResult<()> {
        let (name, context) = (self.steps.next().unwrap_or_default(), self.context);
        match if name == "this" { context.this_ptr() } else { context.scope().get(name) } {
            Some(root) if self.kind == kind::ARGUMENT && (root.is_shared() || root.is_read_only()) => size::copy(root),
            Some(root) => self.follow(root),
            None => Ok(()),
        }
    }

    fn follow(&mut self, value: &Dynamic) -> ScriptResult<()> {
        if value.is_shared() {
            let race = || EvalAltResult::ErrorDataRace(String::new(), Position::NONE);
            return self.follow(&*unlock(value).ok_or_else(race)?);
        }
        if value.is_variant() {
            // Vectors and handles are small, and their functions count their own work.
            return Ok(());
        }
        let Some(step) = self.steps.next() else {
            return if self.kind == kind::ASSIGN { check_growth(value) } else { size::copy(value) };
        };
        let (form, word) = (step.as_bytes()[0], &step[1..]);
        let literal;
        let index = match form {
            step::METHOD => return charge_method(value, word),
            step::VARIABLE => self.context.scope().get(word),
            step::SAVED => self.saved.split_off_first(),
            step::INTEGER => {
                literal = word.parse().ok().map(Dynamic::from_int);
                literal.as_ref()
            }
            _ => None,
        };
        if let Some(array) = value.read_lock::<Array>() {
            let index = index.and_then(|index| index.as_int().ok());
            let from_start = index.map(|index| if index < 0 { index + array.len() as i64 } else { index });
            let item = from_start.and_then(|index| array.get(usize::try_from(index).ok()?));
            return item.map_or(Ok(()), |item| self.follow(item));
        }
        if let Some(map) = value.read_lock::<Map>() {
            let key = index.and_then(|index| index.read_lock::<ImmutableString>());
            return match map.get(key.as_ref().map_or(word, |key| key.as_str())) {
                Some(item) => self.follow(item),
                None if self.kind == kind::ASSIGN => {
                    super::allocate(ENTRY + word.len() as u64);
                    check_lengths(0, map.len() + 1)
                }
                None => Ok(()),
            };
        }
        let Some(text) = value.read_lock::<ImmutableString>() else { return Ok(()) };
        let is_scan = index.map_or(word != "chars", Dynamic::is_int);
        if self.kind == kind::READ && is_scan && self.steps.next().is_none() {
            super::work(text.len() as u64 / SCAN_SPEED);
            return Ok(());
        }
        size::copy(value)
    }
}

/// The functions that, for some type of first argument, take less than a pass over it.
pub const IN_PLACE: [&str; 13] = [
    "append", "call", "contains", "get", "insert", "is_empty", "len", "mixin", "pop", "push", "remove", "set", "shift",
];

fn charge_method(receiver: &Dynamic, method: &str) -> ScriptResult<()> {
    check_growth(receiver)?;
    if let Some(map) = receiver.read_lock::<Map>() {
        match map.get(method).and_then(|member| member.read_lock::<FnPtr>()) {
            Some(function) if function.is_anonymous() => return Ok(()),
            None if method != "call" && IN_PLACE.contains(&method) => super::allocate(ENTRY),
            _ => return size::copy(receiver),
        }
        return Ok(());
    }
    let text = receiver.read_lock::<ImmutableString>().map(|text| text.len());
    let items = receiver.read_lock::<Array>().map(|array| array.len());
    match (method, text, items.or_else(|| receiver.read_lock::<Blob>().map(|blob| blob.len()))) {
        ("push" | "append", ..) => super::allocate(2 * ITEM),
        ("is_empty", ..) | ("len" | "get" | "set" | "pop", _, Some(_)) => {}
        ("len" | "get", Some(bytes), _) => super::work(bytes as u64 / SCAN_SPEED),
        ("insert" | "remove" | "shift", _, Some(count)) => super::work(count as u64 * ITEM / SCAN_SPEED),
        ("call", ..) if receiver.is_fnptr() => {}
        _ => return size::copy(receiver),
    }
    Ok(())
}
