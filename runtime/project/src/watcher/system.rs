//! Says when any of a set of paths may have changed, once the burst of events that makes up a save is over.
//!
//! It watches folders, never files, since a save may replace the file. It may raise a false alarm but misses nothing:
//! watches are always in place before the alarm that makes the owner read.
#![expect(clippy::disallowed_methods, reason = "the clock decides only when an input is offered")]

use super::debouncer::Debouncer;
use super::{FileChanges, FileWatcher};
use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::Mutex;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

/// How often times and sizes are compared, for network drives and containers that deliver no events.
const ROUNDS: Duration = Duration::from_secs(1);
/// Links followed for one path, so that a loop of them ends.
const MOST_LINKS: usize = 40;

enum Message {
    Event(notify::Result<Event>),
    Follow(BTreeSet<PathBuf>),
    AlarmAt(Instant),
    Ring,
    Stop,
}

pub struct SystemWatcher {
    messages: Sender<Message>,
    alarm: Arc<Mutex<Option<FileChanges>>>,
}

impl SystemWatcher {
    pub fn start(paths: BTreeSet<PathBuf>, wake: impl Fn() + Send + 'static) -> notify::Result<Self> {
        let (messages, inbox) = mpsc::channel();
        let events = messages.clone();
        // Without reads, or every look at a file would call for another.
        let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let system = RecommendedWatcher::new(move |event| _ = events.send(Message::Event(event)), config)?;
        let alarm = Arc::new(Mutex::new(None));
        let raised = alarm.clone();
        let raise = move |news| {
            let mut raised = raised.lock();
            *raised = Some(match (raised.take(), news) {
                (None, news) => news,
                (Some(FileChanges::Only(earlier)), FileChanges::Only(later)) => FileChanges::Only(&earlier | &later),
                _ => FileChanges::Anything,
            });
            drop(raised);
            wake();
        };
        let guard = Guard { system, paths, route: Route::default(), stamps: BTreeMap::new() };
        thread::Builder::new().name("file watcher".into()).spawn(move || guard.run(&inbox, raise))?;
        Ok(Self { messages, alarm })
    }
}

impl FileWatcher for SystemWatcher {
    fn take_alarm(&self) -> Option<FileChanges> {
        self.alarm.lock().take()
    }

    fn bell(&self) -> Box<dyn FnOnce() + Send> {
        let messages = self.messages.clone();
        Box::new(move || _ = messages.send(Message::Ring))
    }

    fn follow(&self, paths: BTreeSet<PathBuf>) {
        _ = self.messages.send(Message::Follow(paths));
    }

    fn alarm_at(&self, time: Instant) {
        _ = self.messages.send(Message::AlarmAt(time));
    }

    fn alarm_now(&self) {
        self.alarm_at(Instant::now());
    }
}

impl Drop for SystemWatcher {
    fn drop(&mut self) {
        _ = self.messages.send(Message::Stop);
    }
}

type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    fs::metadata(path).and_then(|about| Ok((about.modified()?, about.len()))).ok()
}

struct Guard {
    system: RecommendedWatcher,
    paths: BTreeSet<PathBuf>,
    route: Route,
    stamps: BTreeMap<PathBuf, Stamp>,
}

impl Guard {
    fn run(mut self, inbox: &Receiver<Message>, raise: impl Fn(FileChanges)) {
        // The first alarm covers whatever was saved before there were watches.
        let mut asked = Some(Instant::now());
        let mut burst: Option<Debouncer> = None;
        let mut next_round = Instant::now() + ROUNDS;
        loop {
            let now = Instant::now();
            if now >= next_round {
                next_round = now + ROUNDS;
                if burst.is_none() && self.stamps.iter().any(|(path, known)| stamp(path) != *known) {
                    burst.insert(Debouncer::new(now)).add_unknown(now);
                }
            }
            // During a save, no other reason is good enough to read.
            let due = burst.as_ref().map(Debouncer::end).or(asked);
            if due.is_some_and(|due| due <= now) {
                let was_asked = asked.take_if(|asked| *asked <= now).is_some();
                raise(self.catch_up(burst.take().filter(|_| !was_asked).and_then(Debouncer::plain_files)));
                continue;
            }
            let message = inbox.recv_timeout(due.map_or(next_round, |due| due.min(next_round)) - now);
            let (now, matters) = (Instant::now(), |path: &Path| self.route.entries.contains_key(path));
            match message {
                Ok(Message::Event(Ok(event))) if !event.need_rescan() => {
                    if event.paths.iter().any(|path| matters(path)) {
                        burst.get_or_insert(Debouncer::new(now)).add(now, &event, matters);
                    }
                }
                Ok(Message::Event(_)) => burst.get_or_insert(Debouncer::new(now)).add_unknown(now),
                Ok(Message::Ring) => _ = burst.get_or_insert(Debouncer::new(now)),
                Ok(Message::Follow(paths)) => (self.paths, asked) = (paths, Some(now)),
                Ok(Message::AlarmAt(time)) => asked = Some(asked.map_or(time, |asked| asked.min(time))),
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    /// `files` are the real places of all that changed, if those are known. Any other path keeps its old stamp, so
    /// the rounds still find a change that sent no event.
    fn catch_up(&mut self, files: Option<Vec<PathBuf>>) -> FileChanges {
        let Some(files) = files else {
            self.renew_watches();
            return FileChanges::Anything;
        };
        let paths: BTreeSet<_> =
            files.iter().filter_map(|file| self.route.entries.get(file)).flatten().cloned().collect();
        self.stamps.extend(paths.iter().map(|path| (path.clone(), stamp(path))));
        FileChanges::Only(paths)
    }

    /// A folder may be a new one of the same name, so no watch is kept. One that cannot be set is left to the rounds.
    fn renew_watches(&mut self) {
        for folder in &self.route.folders {
            _ = self.system.unwatch(folder);
        }
        self.route = Route::default();
        for path in &self.paths {
            self.route.trace(path, path, &mut { MOST_LINKS });
        }
        for folder in &self.route.folders {
            _ = self.system.watch(folder, RecursiveMode::NonRecursive);
        }
        self.stamps = self.paths.iter().map(|path| (path.clone(), stamp(path))).collect();
    }
}

/// The real places that lie on the way to the paths.
#[derive(Default)]
struct Route {
    /// Each with the paths that lead through it.
    entries: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
    /// Those that hold a file, its folder, a link, or the first thing that is missing.
    folders: BTreeSet<PathBuf>,
}

impl Route {
    fn trace(&mut self, followed: &Path, path: &Path, links_left: &mut usize) {
        for (height, step) in path.ancestors().enumerate() {
            let folder = step.parent().and_then(|folder| folder.canonicalize().ok());
            let (Some(folder), Some(name)) = (folder, step.file_name()) else { continue };
            let entry = folder.join(name);
            let link = fs::read_link(&entry).ok();
            if let Some(target) = link.as_ref().filter(|_| *links_left > 0) {
                *links_left -= 1;
                self.trace(followed, &folder.join(target), links_left);
            }
            if height < 2 || link.is_some() || !entry.exists() {
                self.folders.insert(folder);
            }
            self.entries.entry(entry).or_default().insert(followed.to_owned());
        }
    }
}
