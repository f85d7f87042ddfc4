//! A parallel map over scoped threads, for slow, independent jobs. Results keep the order of the jobs.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

/// Past this, jobs mostly wait for the allocator and the driver.
const MAX_THREADS: usize = 8;
/// The stack size of worker threads. Drivers compile shaders on the caller's stack, so it must be large.
pub const STACK_BYTES: usize = 16 << 20;

/// The calling thread takes jobs too, so failing to spawn a thread only makes this slower.
pub fn map<T: Sync, R: Send>(jobs: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if jobs.len() < 2 {
        return jobs.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let take = || {
        let index = next.fetch_add(1, Ordering::Relaxed);
        Some((index, work(jobs.get(index)?)))
    };
    let drain = || std::iter::from_fn(take).collect::<Vec<_>>();
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS).min(jobs.len());
    let mut done = thread::scope(|scope| {
        let start = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, drain).ok();
        let others: Vec<_> = (1..threads).filter_map(start).collect();
        let mut done = drain();
        for other in others {
            done.extend(other.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        }
        done
    });
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}

/// Runs two jobs side by side if `is_large`, since a thread costs more than a small job.
pub fn join<A: Send, B>(is_large: bool, first: impl Fn() -> A + Sync, second: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let other = is_large.then(|| thread::Builder::new().spawn_scoped(scope, &first).ok()).flatten();
        let second = second();
        (other.map_or_else(&first, |other| other.join().unwrap_or_else(|cause| panic::resume_unwind(cause))), second)
    })
}

/// Runs every job, and returns the first error in job order.
pub fn try_each<T: Sync, E: Send>(jobs: &[T], work: impl Fn(&T) -> Result<(), E> + Sync) -> Result<(), E> {
    map(jobs, work).into_iter().collect()
}
