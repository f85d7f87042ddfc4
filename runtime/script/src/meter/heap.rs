//! Subtracts dropped values from the memory count, which otherwise only rises.
//!
//! At the top of a loop's body, everything created since the first iteration and still alive is reachable from the
//! function's variables, from `this` or from a captured variable. So the memory in use is at most the count at the
//! first iteration plus the size of those roots. As in a tracing garbage collector, the roots are measured only after
//! twice their size has been allocated, or sooner when the limit is near.

use super::size::{BOX, Size};
use super::{COUNTS, MAX_MEMORY_BYTES};
use rhai::{Dynamic, EvalContext};
use std::cell::RefCell;
use std::sync::{Arc, RwLock, Weak};

const MIN_BYTES_BETWEEN_MEASUREMENTS: u64 = 1 << 18;

/// Call depth, then loop depth within the function. An outer loop compares less than any loop running inside it.
pub type LoopDepth = (usize, usize);

struct Loop {
    depth: LoopDepth,
    memory_at_first_iteration: u64,
    memory_when_measured: u64,
}

#[derive(Default)]
struct Heap {
    /// Outermost first. A finished loop stays until another starts at its depth, or an outer loop iterates.
    loops: Vec<Loop>,
    captures: Vec<Weak<RwLock<Dynamic>>>,
    root_bytes: u64,
}

thread_local! {
    static HEAP: RefCell<Heap> = RefCell::default();
}

pub fn enter_loop(depth: LoopDepth) {
    HEAP.with_borrow_mut(|heap| while heap.loops.pop_if(|last| last.depth >= depth).is_some() {});
}

pub fn begin_iteration(depth: LoopDepth, context: &EvalContext) {
    let memory = COUNTS.with(|counts| counts.memory.get());
    HEAP.with_borrow_mut(|Heap { loops, captures, root_bytes }| {
        while loops.pop_if(|last| last.depth > depth).is_some() {}
        let Some(current) = loops.last_mut().filter(|last| last.depth == depth) else {
            return loops.push(Loop { depth, memory_at_first_iteration: memory, memory_when_measured: memory });
        };
        let allocated = memory.saturating_sub(current.memory_when_measured);
        let headroom = MAX_MEMORY_BYTES.saturating_sub(current.memory_when_measured);
        if allocated < (2 * *root_bytes).min(headroom / 2).max(MIN_BYTES_BETWEEN_MEASUREMENTS) {
            return;
        }
        current.memory_when_measured = memory;
        if let Some(bytes) = measure_roots(captures, context, allocated) {
            *root_bytes = bytes;
            current.memory_when_measured = memory.min(current.memory_at_first_iteration + bytes);
            COUNTS.with(|counts| counts.memory.set(current.memory_when_measured));
        }
    });
}

/// `None` if some roots cannot be measured. The first `prepaid` bytes of the walk were paid for when they were
/// allocated.
fn measure_roots(captures: &mut Vec<Weak<RwLock<Dynamic>>>, context: &EvalContext, prepaid: u64) -> Option<u64> {
    super::work_each(captures.len() + context.scope().len(), BOX);
    captures.retain(|capture| capture.strong_count() > 0);
    let alive: Vec<_> = captures.iter().filter_map(Weak::upgrade).collect();
    // A captured variable is locked while one of its methods, such as `map`, runs a callback.
    let unlocked: Vec<_> = alive.iter().map(|capture| capture.try_read().ok()).collect::<Option<_>>()?;
    let mut size = Size::of_heap();
    unlocked.iter().for_each(|value| size.add_captured(value, 0));
    let variables = context.scope().iter_raw().map(|(.., value)| value);
    variables.chain(context.this_ptr()).for_each(|value| size.add(value, 0));
    super::work(size.walked_bytes().saturating_sub(prepaid));
    size.is_complete().then_some(size.bytes)
}

/// Shares a variable that a closure is about to capture, as Rhai would, and keeps track of it.
pub fn capture(variable: &mut Dynamic) {
    if !variable.is_shared() {
        let shared = Arc::new(RwLock::new(variable.take()));
        HEAP.with_borrow_mut(|heap| heap.captures.push(Arc::downgrade(&shared)));
        *variable = shared.into();
        super::allocate(2 * BOX);
    }
}

/// Empties every captured variable at the end of a call, since a closure that has captured itself is never freed.
pub fn clear() {
    let captures: Vec<_> = HEAP.take().captures.iter().filter_map(Weak::upgrade).collect();
    for capture in &captures {
        if let Ok(mut value) = capture.write() {
            *value = Dynamic::UNIT;
        }
    }
}
