//! Runs a case for each seed, and tells of each that panics or hangs.
//!
//! A case writes its files before it opens them, so even one that kills the process leaves its input behind.

use super::mutator::Mutator;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;
use std::{env, fs, thread};

/// Far longer than any case that ends, even one that is the first to build the solver's pipelines.
const HANG: Duration = Duration::from_secs(180);

/// `HALYARD_MUTATIONS` is a count, or a range such as `500..501`.
fn asked_seeds() -> Option<Range<u64>> {
    let asked = env::var("HALYARD_MUTATIONS").ok()?;
    let (from, to) = asked.split_once("..").unwrap_or(("0", &asked));
    let [from, to] = [from, to].map(|it| it.parse().expect("HALYARD_MUTATIONS is a count or a range"));
    Some(from..to)
}

/// The case that `prepare` makes is given an empty folder, and says whether its input was accepted.
pub fn run<Case: FnMut(&mut Mutator, &Path) -> bool + 'static>(
    kind: &'static str,
    quick_count: u64,
    prepare: fn() -> Case,
) {
    let seeds = asked_seeds().unwrap_or(0..quick_count);
    let folder = move |seed: u64| PathBuf::from(format!("{}/mutations/{kind}-{seed}", env!("CARGO_TARGET_TMPDIR")));
    let ((report, reports), to_try) = (channel(), seeds.clone());
    thread::spawn(move || {
        let mut case = prepare();
        for seed in to_try {
            _ = fs::remove_dir_all(folder(seed));
            fs::create_dir_all(folder(seed)).unwrap();
            let verdict = catch_unwind(AssertUnwindSafe(|| case(&mut Mutator::new(seed), &folder(seed)))).ok();
            match verdict {
                Some(_) => fs::remove_dir_all(folder(seed)).unwrap(),
                None => case = prepare(),
            }
            report.send(verdict).unwrap();
        }
    });
    let (mut accepted, mut refused, mut failed) = (0, 0, Vec::new());
    for seed in seeds.clone() {
        let input = format!("its input is in {}", folder(seed).display());
        match reports.recv_timeout(HANG) {
            Ok(Some(true)) => accepted += 1,
            Ok(Some(false)) => refused += 1,
            Ok(None) => {
                println!("{kind}: seed {seed} failed, and {input}");
                failed.push(seed);
            }
            Err(RecvTimeoutError::Timeout) => panic!("{kind}: seed {seed} hangs, and {input}"),
            Err(RecvTimeoutError::Disconnected) => panic!("{kind}: the files to mutate could not be made"),
        }
        if (seed + 1).is_multiple_of(500) || seed + 1 == seeds.end {
            println!("{kind}: seeds {}..{}: {accepted} accepted, {refused} refused", seeds.start, seed + 1);
        }
    }
    assert!(failed.is_empty(), "{kind}: seeds {failed:?} failed; `HALYARD_MUTATIONS=N..N+1` tries one again");
    assert!(asked_seeds().is_some() || accepted.min(refused) >= quick_count / 10, "{accepted} were accepted");
}
