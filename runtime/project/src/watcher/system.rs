//! Watches a set of paths through the operating system's file events, debounced, with polling as a fallback.
//!
//! It watches folders, never files, since a save may replace the file. It may report a false change but misses none:
//! watches are always in place before the notification that makes the project read.
#![expect(clippy::disallowed_methods, reason = "the clock decides only when an input is offered")]

use super::debouncer::Debouncer;
use super::{ANY_SHADER, FileChanges, FileWatcher, is_shader_file};
use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::Mutex;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

/// How often times and sizes are compared, for network drives and containers that deliver no events.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// Symlinks followed for one path, which ends a loop of them.
const MAX_SYMLINKS: usize = 40;

enum Message {
    Event(notify::Result<Event>),
    Follow(BTreeSet<PathBuf>),
    WakeAt(Instant),
    Wake,
    Stop,
}

pub struct SystemWatcher {
    messages: Sender<Message>,
    pending: Arc<Mutex<Option<FileChanges>>>,
}

impl SystemWatcher {
    pub fn start(paths: BTreeSet<PathBuf>, wake: impl Fn() + Send + 'static) -> notify::Result<Self> {
        let (messages, inbox) = mpsc::channel();
        let events = messages.clone();
        // Read events are excluded, or every scan would trigger another.
        let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let system = RecommendedWatcher::new(move |event| _ = events.send(Message::Event(event)), config)?;
        let pending = Arc::new(Mutex::new(None));
        let shared = pending.clone();
        let publish = move |changes| {
            let mut shared = shared.lock();
            *shared = Some(match (shared.take(), changes) {
                (None, changes) => changes,
                (Some(FileChanges::Only(earlier)), FileChanges::Only(later)) => FileChanges::Only(&earlier | &later),
                _ => FileChanges::Anything,
            });
            drop(shared);
            wake();
        };
        let watch_thread = WatchThread { system, paths, watch_set: WatchSet::default(), stamps: BTreeMap::new() };
        thread::Builder::new().name("file watcher".into()).spawn(move || watch_thread.run(&inbox, publish))?;
        Ok(Self { messages, pending })
    }
}

impl FileWatcher for SystemWatcher {
    fn take_changes(&self) -> Option<FileChanges> {
        self.pending.lock().take()
    }

    fn waker(&self) -> Box<dyn FnOnce() + Send> {
        let messages = self.messages.clone();
        Box::new(move || _ = messages.send(Message::Wake))
    }

    fn follow(&self, paths: BTreeSet<PathBuf>) {
        _ = self.messages.send(Message::Follow(paths));
    }

    fn wake_at(&self, time: Instant) {
        _ = self.messages.send(Message::WakeAt(time));
    }

    fn wake_now(&self) {
        self.wake_at(Instant::now());
    }
}

impl Drop for SystemWatcher {
    fn drop(&mut self) {
        _ = self.messages.send(Message::Stop);
    }
}

type Stamp = Option<(SystemTime, u64)>;

/// A file's modification time and size, or for [`ANY_SHADER`] the number of shader files.
fn stamp(path: &Path) -> Stamp {
    if path.ends_with(ANY_SHADER) {
        let shaders = path.parent()?.read_dir().ok()?.flatten().filter(|entry| is_shader_file(&entry.path()));
        return Some((SystemTime::UNIX_EPOCH, shaders.count() as u64));
    }
    fs::metadata(path).and_then(|metadata| Ok((metadata.modified()?, metadata.len()))).ok()
}

struct WatchThread {
    system: RecommendedWatcher,
    paths: BTreeSet<PathBuf>,
    watch_set: WatchSet,
    stamps: BTreeMap<PathBuf, Stamp>,
}

impl WatchThread {
    fn run(mut self, inbox: &Receiver<Message>, publish: impl Fn(FileChanges)) {
        // The first notification covers whatever was saved before there were watches.
        let mut wake_time = Some(Instant::now());
        let mut debouncer: Option<Debouncer> = None;
        let mut next_poll = Instant::now() + POLL_INTERVAL;
        loop {
            let now = Instant::now();
            if now >= next_poll {
                next_poll = now + POLL_INTERVAL;
                if debouncer.is_none() && self.stamps.iter().any(|(path, known)| stamp(path) != *known) {
                    debouncer.insert(Debouncer::new(now)).add_unknown(now);
                }
            }
            // A save in progress postpones any scheduled scan.
            let due = debouncer.as_ref().map(Debouncer::deadline).or(wake_time);
            if due.is_some_and(|due| due <= now) {
                let is_scheduled = wake_time.take_if(|wake_time| *wake_time <= now).is_some();
                publish(
                    self.collect_changes(debouncer.take().filter(|_| !is_scheduled).and_then(Debouncer::plain_files)),
                );
                continue;
            }
            let message = inbox.recv_timeout(due.map_or(next_poll, |due| due.min(next_poll)) - now);
            let now = Instant::now();
            match message {
                Ok(Message::Event(Ok(event))) if !event.need_rescan() => {
                    let is_new = matches!(event.kind, EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_)));
                    let is_watched = |path: &Path| {
                        self.watch_set.paths_through(path).next().is_some()
                            || is_new && self.watch_set.is_shader_subfolder(path)
                    };
                    if event.paths.iter().any(|path| is_watched(path)) {
                        debouncer.get_or_insert(Debouncer::new(now)).add(now, &event, is_watched);
                    }
                }
                Ok(Message::Event(_)) => debouncer.get_or_insert(Debouncer::new(now)).add_unknown(now),
                Ok(Message::Wake) => _ = debouncer.get_or_insert(Debouncer::new(now)),
                Ok(Message::Follow(paths)) => (self.paths, wake_time) = (paths, Some(now)),
                Ok(Message::WakeAt(time)) => wake_time = Some(wake_time.map_or(time, |wake_time| wake_time.min(time))),
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    /// `files` are the canonical paths of all that changed, if known. Other paths keep their old stamps, so polling
    /// still finds a change that sent no event.
    fn collect_changes(&mut self, files: Option<Vec<PathBuf>>) -> FileChanges {
        let Some(files) = files else {
            self.renew_watches();
            return FileChanges::Anything;
        };
        let paths: BTreeSet<_> = files.iter().flat_map(|file| self.watch_set.paths_through(file)).cloned().collect();
        self.stamps.extend(paths.iter().map(|path| (path.clone(), stamp(path))));
        FileChanges::Only(paths)
    }

    /// Sets every watch again, since a folder may have been replaced by one of the same name. Polling covers any that
    /// fails.
    fn renew_watches(&mut self) {
        for folder in &self.watch_set.folders {
            _ = self.system.unwatch(folder);
        }
        self.watch_set = WatchSet::default();
        for path in &self.paths {
            self.watch_set.add(path, path, &mut { MAX_SYMLINKS });
        }
        for folder in &self.watch_set.folders {
            _ = self.system.watch(folder, RecursiveMode::NonRecursive);
        }
        self.stamps = self.paths.iter().map(|path| (path.clone(), stamp(path))).collect();
    }
}

/// The canonical directory entries that the watched paths resolve through.
#[derive(Default)]
struct WatchSet {
    /// Each entry, with the watched paths that resolve through it.
    entries: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
    /// The folders to watch: those that contain a watched file, its folder, a symlink, or the first missing component.
    folders: BTreeSet<PathBuf>,
}

impl WatchSet {
    /// The watched paths that a change of `entry` affects.
    fn paths_through(&self, entry: &Path) -> impl Iterator<Item = &PathBuf> + use<'_> {
        let pattern = is_shader_file(entry).then(|| self.entries.get(&entry.with_file_name(ANY_SHADER))).flatten();
        self.entries.get(entry).into_iter().chain(pattern).flatten()
    }

    fn is_shader_subfolder(&self, entry: &Path) -> bool {
        self.entries.contains_key(&entry.with_file_name(ANY_SHADER)) && entry.is_dir()
    }

    fn add(&mut self, followed: &Path, path: &Path, links_left: &mut usize) {
        for (depth, ancestor) in path.ancestors().enumerate() {
            let folder = ancestor.parent().and_then(|folder| folder.canonicalize().ok());
            let (Some(folder), Some(name)) = (folder, ancestor.file_name()) else { continue };
            let entry = folder.join(name);
            let link = fs::read_link(&entry).ok();
            if let Some(target) = link.as_ref().filter(|_| *links_left > 0) {
                *links_left -= 1;
                self.add(followed, &folder.join(target), links_left);
            }
            if depth < 2 || link.is_some() || !entry.exists() {
                self.folders.insert(folder);
            }
            self.entries.entry(entry).or_default().insert(followed.to_owned());
        }
    }
}
