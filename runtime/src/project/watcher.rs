//! Says when any of a set of paths may have changed, once the burst of events that makes up a save is over.
//!
//! It watches folders, never files, since a save may replace the file. It may raise a false alarm but misses nothing:
//! watches are always in place before the alarm that makes the owner read.
#![expect(clippy::disallowed_methods, reason = "the clock decides only when an input is offered")]

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

/// A save is over when its files have been still for this long.
const QUIET: Duration = Duration::from_millis(20);
/// A file that is never still is read this often all the same.
const LONGEST_BURST: Duration = Duration::from_millis(500);
/// How often times and sizes are compared, for network drives and containers that deliver no events.
const ROUNDS: Duration = Duration::from_secs(1);
/// Links followed for one path, so that a loop of them ends.
const MOST_LINKS: usize = 40;

enum Message {
    Event(notify::Result<Event>),
    Follow(BTreeSet<PathBuf>),
    AlarmAt(Instant),
    Stop,
}

pub struct Watcher {
    messages: Sender<Message>,
    alarm: Arc<AtomicBool>,
}

impl Watcher {
    pub fn start(paths: BTreeSet<PathBuf>, wake: impl Fn() + Send + 'static) -> notify::Result<Self> {
        let (messages, inbox) = mpsc::channel();
        let events = messages.clone();
        // Without reads, or every look at a file would call for another.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let system = RecommendedWatcher::new(move |event| _ = events.send(Message::Event(event)), config)?;
        let alarm = Arc::new(AtomicBool::new(false));
        let raised = alarm.clone();
        let raise = move || {
            raised.store(true, Ordering::SeqCst);
            wake();
        };
        let guard = Guard { system, paths, route: Route::default(), stamps: Vec::new() };
        thread::Builder::new().name("file watcher".into()).spawn(move || guard.run(&inbox, raise))?;
        Ok(Self { messages, alarm })
    }

    pub fn take_alarm(&self) -> bool {
        self.alarm.swap(false, Ordering::SeqCst)
    }

    pub fn follow(&self, paths: BTreeSet<PathBuf>) {
        _ = self.messages.send(Message::Follow(paths));
    }

    pub fn alarm_at(&self, time: Instant) {
        _ = self.messages.send(Message::AlarmAt(time));
    }

    pub fn alarm_now(&self) {
        self.alarm_at(Instant::now());
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.messages.send(Message::Stop);
    }
}

struct Guard {
    system: RecommendedWatcher,
    paths: BTreeSet<PathBuf>,
    route: Route,
    stamps: Vec<Option<(SystemTime, u64)>>,
}

impl Guard {
    fn run(mut self, inbox: &Receiver<Message>, raise: impl Fn()) {
        // The first alarm covers whatever was saved before there were watches.
        let mut asked = Some(Instant::now());
        let mut burst: Option<(Instant, Instant)> = None;
        let mut next_round = Instant::now() + ROUNDS;
        loop {
            let now = Instant::now();
            if now >= next_round {
                next_round = now + ROUNDS;
                burst = burst.or_else(|| (self.current_stamps() != self.stamps).then_some((now, now)));
            }
            // During a save, no other reason is good enough to read.
            let due = burst.map(|(first, last)| (last + QUIET).min(first + LONGEST_BURST)).or(asked);
            if due.is_some_and(|due| due <= now) {
                (burst, asked) = (None, asked.filter(|asked| *asked > now));
                self.renew_watches();
                raise();
                continue;
            }
            match inbox.recv_timeout(due.map_or(next_round, |due| due.min(next_round)) - now) {
                Ok(Message::Event(Ok(event))) if !self.route.is_touched_by(&event) => {}
                Ok(Message::Event(_)) => {
                    burst = Some((burst.map_or_else(Instant::now, |burst| burst.0), Instant::now()))
                }
                Ok(Message::Follow(paths)) => (self.paths, asked) = (paths, Some(now)),
                Ok(Message::AlarmAt(time)) => asked = Some(asked.map_or(time, |asked| asked.min(time))),
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    /// A folder may be a new one of the same name, so no watch is kept. One that cannot be set is left to the rounds.
    fn renew_watches(&mut self) {
        for folder in &self.route.folders {
            _ = self.system.unwatch(folder);
        }
        self.route = Route::default();
        for path in &self.paths {
            self.route.trace(path, &mut { MOST_LINKS });
        }
        for folder in &self.route.folders {
            _ = self.system.watch(folder, RecursiveMode::NonRecursive);
        }
        self.stamps = self.current_stamps();
    }

    fn current_stamps(&self) -> Vec<Option<(SystemTime, u64)>> {
        let stamp = |path| fs::metadata(path).and_then(|about| Ok((about.modified()?, about.len()))).ok();
        self.paths.iter().map(stamp).collect()
    }
}

/// The real places that lie on the way to the paths.
#[derive(Default)]
struct Route {
    entries: BTreeSet<PathBuf>,
    /// Those that hold a file, its folder, a link, or the first thing that is missing.
    folders: BTreeSet<PathBuf>,
}

impl Route {
    fn trace(&mut self, path: &Path, links_left: &mut usize) {
        for (height, step) in path.ancestors().enumerate() {
            let folder = step.parent().and_then(|folder| folder.canonicalize().ok());
            let (Some(folder), Some(name)) = (folder, step.file_name()) else { continue };
            let entry = folder.join(name);
            let link = fs::read_link(&entry).ok();
            if let Some(target) = link.as_ref().filter(|_| *links_left > 0) {
                *links_left -= 1;
                self.trace(&folder.join(target), links_left);
            }
            if height < 2 || link.is_some() || !entry.exists() {
                self.folders.insert(folder);
            }
            self.entries.insert(entry);
        }
    }

    fn is_touched_by(&self, event: &Event) -> bool {
        event.need_rescan() || event.paths.iter().any(|path| self.entries.contains(path))
    }
}
