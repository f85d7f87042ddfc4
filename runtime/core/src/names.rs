//! Canonical file names, which a project, its simulation and its replays all use in place of paths.
//!
//! A file under the scene's folder is named by its relative path. Any other is named as if it were under `outside/`,
//! with each folder replaced by a hash: `../art/rock.obj` is `outside/up-1/5f0c81d2/rock.obj`. So a name reveals no
//! folder of the user's computer, and never escapes the folder that a replay is unpacked to.
//!
//! Naming is a pure, idempotent function of the path, so nothing is renamed when a replay is saved.

use parking_lot::Mutex;
use std::collections::BTreeMap;
use xxhash_rust::xxh3::xxh3_64;

const OUTSIDE: &str = "outside/";
const DIGEST_LENGTH: usize = 8;

/// Maps each hash made by this process back to its folder. Only [`as_paths`] reads it, so no simulation depends on it.
static FOLDERS: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());
/// Limits on that table, since a script can generate any number of paths.
const MAX_FOLDERS: usize = 1 << 16;
const MAX_FOLDER_BYTES: usize = 1024;

/// Where a path starts.
#[derive(Clone, Copy, PartialEq)]
enum Base {
    /// This many levels above the scene's folder.
    Up(usize),
    /// `/`
    Root,
    /// `\\server`
    Unc,
    /// `D:`, which is then the first folder.
    Drive,
}

impl Base {
    /// Splits a name under `outside/` into its base and the remainder.
    fn of_name(name: &str) -> Option<(Self, &str)> {
        let (base, rest) = name.strip_prefix(OUTSIDE)?.split_once('/')?;
        let base = match base {
            "root" => Self::Root,
            "share" => Self::Unc,
            "drive" => Self::Drive,
            _ => Self::Up(base.strip_prefix("up-")?.parse::<u8>().ok().filter(|levels| *levels > 0)?.into()),
        };
        Some((base, rest))
    }

    fn of_absolute_path(path: &str) -> Option<Self> {
        let mut parts = path.split(['/', '\\']);
        match (parts.next()?, parts.next()?) {
            ("", "") => Some(Self::Unc),
            ("", _) => Some(Self::Root),
            (first, _) => first.ends_with(':').then_some(Self::Drive),
        }
    }

    fn in_name(self) -> String {
        match self {
            Self::Up(levels) => format!("{OUTSIDE}up-{}/", levels.min(u8::MAX.into())),
            Self::Root => format!("{OUTSIDE}root/"),
            Self::Unc => format!("{OUTSIDE}share/"),
            Self::Drive => format!("{OUTSIDE}drive/"),
        }
    }

    fn in_path(self) -> String {
        match self {
            Self::Up(levels) => "../".repeat(levels),
            Self::Root => "/".into(),
            Self::Unc => "//".into(),
            Self::Drive => String::new(),
        }
    }
}

/// The canonical name of `path`, which is relative to the scene's folder.
pub fn of(path: &str) -> String {
    beside("", path)
}

/// The canonical name of `path`, which is relative to the file named `file`.
pub fn beside(file: &str, path: &str) -> String {
    // An unpacked replay has a real `outside` folder, which its files reach by ordinary relative paths.
    let from_scene = path.strip_prefix(&"../".repeat(file.matches('/').count()));
    let rooted = from_scene.and_then(Base::of_name).or_else(|| Some((Base::of_absolute_path(path)?, path)));
    let (mut base, mut parts, rest) = match rooted {
        Some((base, rest)) => (base, Vec::new(), rest),
        None => {
            let (base, file) = Base::of_name(file).unwrap_or((Base::Up(0), file));
            (base, file.rsplit_once('/').map_or(Vec::new(), |(folder, _)| folder.split('/').collect()), path)
        }
    };
    for part in rest.split(['/', '\\']) {
        match (part, &mut base) {
            ("" | ".", _) => {}
            ("..", Base::Up(levels)) if parts.is_empty() => *levels += 1,
            ("..", _) => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    if base == Base::Up(0) {
        let name = parts.join("/");
        let reads_as_outside = is_outside(&name) || Base::of_absolute_path(&name).is_some();
        return if reads_as_outside { of(&name) } else { name };
    }
    let file_name = parts.pop().unwrap_or_default();
    parts.into_iter().fold(base.in_name(), |name, folder| name + digest(folder).as_str() + "/") + file_name
}

/// Whether it names a file that is not under the scene's folder.
pub fn is_outside(name: &str) -> bool {
    Base::of_name(name).is_some()
}

/// If `path` leads outside the scene's folder, an equivalent path from `file` that contains no real folder name.
pub fn anonymous(file: &str, path: &str) -> Option<String> {
    let target = Some(beside(file, path)).filter(|target| is_outside(target))?;
    let [from, to] = [file, &target].map(|name| name.split('/').collect::<Vec<_>>());
    let folders = from[..from.len() - 1].iter().zip(&to[..to.len() - 1]);
    // A path to a different base goes through the scene's folder.
    let shared = Some(folders.take_while(|(one, other)| one == other).count()).filter(|shared| *shared >= 2);
    let shared = shared.unwrap_or(0);
    Some("../".repeat(from.len() - 1 - shared) + to[shared..].join("/").as_str())
}

/// The canonical form of a material name written in `file`. A prefab's materials are named `"path/to/prefab.ron/name"`,
/// with one such prefix for each level of nesting.
pub fn material(file: &str, written: &str) -> String {
    let (mut within, mut name) = (file.to_owned(), String::new());
    for part in written.split_inclusive(".ron/") {
        let Some(path) = part.strip_suffix('/').filter(|path| path.ends_with(".ron")) else { return name + part };
        name += anonymous(&within, path).as_deref().unwrap_or(path);
        name.push('/');
        within = beside(&within, path);
    }
    name
}

/// Turns each `outside/` name in `text` back into a path from the scene's folder, for file access and messages. A name
/// is kept if `is_real` says that its folder, such as `outside/up-1/`, exists on disk.
pub fn as_paths(text: &str, is_real: impl Fn(&str) -> bool) -> String {
    let (mut new, mut rest) = (String::new(), text);
    while let Some(start) = rest.find(OUTSIDE) {
        let (before, name) = rest.split_at(start);
        new += before;
        let Some((base, mut after)) = Base::of_name(name).filter(|_| !before.ends_with(".ron/")) else {
            (new, rest) = (new + OUTSIDE, &name[OUTSIDE.len()..]);
            continue;
        };
        let mut path = base.in_path();
        while let Some((folder, next)) = after.split_once('/').filter(|(folder, _)| is_digest(folder)) {
            (path, after) = (path + FOLDERS.lock().get(folder).map_or(folder, String::as_str) + "/", next);
        }
        let folder = &name[..name.len() - after.len()];
        (new, rest) = (new + if is_real(folder) { folder } else { &path }, after);
    }
    new + rest
}

/// Normalizes a path: forward slashes, no `.`, and `..` only at the start.
pub fn tidy(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    Base::of_absolute_path(path).map(Base::in_path).unwrap_or_default() + parts.join("/").as_str()
}

fn is_digest(folder: &str) -> bool {
    folder.len() == DIGEST_LENGTH && folder.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

fn digest(folder: &str) -> String {
    if is_digest(folder) {
        return folder.to_owned();
    }
    let (digest, mut known) = (format!("{:08x}", xxh3_64(folder.as_bytes()) as u32), FOLDERS.lock());
    if known.len() < MAX_FOLDERS && folder.len() <= MAX_FOLDER_BYTES {
        known.entry(digest.clone()).or_insert_with(|| folder.to_owned());
    }
    digest
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const PATH: &str = r"(/|\\\\|D:/|(\.\./){0,3})((secret|é x|outside|\.|\.\.)[/\\]){0,4}rock\.obj";

    #[test]
    fn a_name_leads_back_to_its_path() {
        for path in ["art/a.obj", "../a.obj", "../../my art/a.obj", "/srv/art/a.obj", "//nas/art/a.obj", "D:/art/a.obj"]
        {
            assert_eq!(as_paths(&format!("see \"{}\"", of(path)), |_| false), format!("see \"{path}\""));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn every_path_to_a_file_gives_one_name_that_reveals_no_outside_folder(file in PATH, path in PATH) {
            let (file, name) = (of(&file), beside(&of(&file), &path));
            prop_assert_eq!(&of(&name), &name);
            prop_assert!(!name.contains("..") && !name.starts_with('/') && !name.contains([':', '\\']));
            if let Some(written) = anonymous(&file, &path) {
                prop_assert!(!name.contains("secret") && !written.contains("secret"));
                prop_assert_eq!(&beside(&file, &written), &name);
                prop_assert_eq!(&tidy(&format!("{file}/../{written}")), &name);
            }
        }
    }
}
