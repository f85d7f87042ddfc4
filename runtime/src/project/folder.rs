//! Where the files behind sources' names are: in a folder on disk, or built into the program.

use crate::Diagnostic;
use crate::diagnostic::closest;
use crate::files::{beside, plain, read_bytes, read_text};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

#[derive(Clone, Debug, PartialEq)]
pub enum Folder {
    Disk {
        /// As the user gave it, for messages.
        given: PathBuf,
        /// A file dialog may change the working directory.
        absolute: PathBuf,
    },
    Embedded {
        scene: String,
        files: BTreeMap<String, String>,
    },
}

impl Folder {
    pub fn on_disk(given: &Path) -> Self {
        let absolute = std::path::absolute(Path::new(".").join(given)).unwrap_or_else(|_| given.to_owned());
        Self::Disk { given: given.to_owned(), absolute }
    }

    pub fn embedded(scene: &str, files: &[(&str, &str)]) -> Self {
        let files = files.iter().map(|(name, text)| ((*name).to_owned(), plain(text))).collect();
        Self::Embedded { scene: scene.to_owned(), files }
    }

    pub fn inner(&self, name: &str) -> Option<Self> {
        let Self::Disk { given, absolute } = self else { return None };
        Some(Self::Disk { given: given.join(name), absolute: absolute.join(name) })
    }

    pub fn path_of(&self, name: &str) -> Option<PathBuf> {
        match self {
            Self::Disk { absolute, .. } => Some(absolute.join(name)),
            // A scene that has no folder yet names the user's files in full.
            Self::Embedded { .. } => Path::new(name).is_absolute().then(|| name.into()),
        }
    }

    pub fn holds(&self, name: &str) -> bool {
        self.path_of(name).is_some_and(|path| path.exists())
    }

    /// The remedy for a missing file, if there is one whose name is like it.
    pub fn suggestion(&self, name: &str) -> Option<String> {
        let (mut path, mut parts) = (self.path_of("")?, Vec::new());
        for part in name.split('/') {
            let found = if path.join(part).exists() {
                part.to_owned()
            } else {
                let names = path.read_dir().ok()?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
                let names: BTreeSet<_> = names.collect();
                let [wanted, kind] = [part, part.rsplit('.').next()?].map(str::to_lowercase);
                let of_its_kind =
                    names.iter().map(String::as_str).filter(|other| other.to_lowercase().ends_with(&kind));
                let same = of_its_kind.clone().find(|other| other.to_lowercase() == wanted);
                same.or_else(|| closest(part, of_its_kind))?.to_owned()
            };
            path.push(&found);
            parts.push(found);
        }
        let likely = parts.join("/");
        let hint = if likely.to_lowercase() == name.to_lowercase() { " Letter case counts" } else { "" };
        Some(format!("did you mean \"{likely}\"?{hint}"))
    }

    /// The path that the user can open.
    pub fn shown(&self, name: &str) -> String {
        match self {
            Self::Disk { given, .. } => match (name.strip_prefix("../"), given.parent()) {
                // Going up from a link leads somewhere else.
                (Some(rest), Some(above)) if given.file_name().is_some() && !given.is_symlink() => above.join(rest),
                _ => given.join(name),
            }
            .display()
            .to_string(),
            Self::Embedded { .. } if self.path_of(name).is_some() => name.into(),
            Self::Embedded { scene, .. } => beside(scene, name),
        }
    }

    pub fn read(&self, name: &str) -> Result<Option<String>, Diagnostic> {
        match (self, self.path_of(name)) {
            (_, Some(path)) => read_text(&path).map_err(|problem| problem.in_file(self.shown(name))),
            (Self::Embedded { scene, files }, None) => Ok(files.get(&beside(scene, name)).cloned()),
            (Self::Disk { .. }, None) => Ok(None),
        }
    }

    pub fn read_bytes(&self, name: &str) -> Result<Option<Vec<u8>>, Diagnostic> {
        match self.path_of(name) {
            Some(path) => read_bytes(&path),
            None => Ok(self.read(name)?.map(String::into_bytes)),
        }
    }

    /// Rewrites an absolute path as the way there from this folder, so that replays say nothing of this computer.
    pub fn make_relative(&self, written: &mut String) {
        let Self::Disk { absolute, .. } = self else { return };
        let target = Path::new(written);
        if !target.is_absolute() {
            return;
        }
        // `..` climbs out of the real folder, wherever links led to it.
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let start = real(absolute);
        let end = real(target.parent().unwrap_or(target)).join(target.file_name().unwrap_or_default());
        let shared = start.components().zip(end.components()).take_while(|(a, b)| a == b).count();
        // Between two Windows drives there is no relative way.
        if shared > 0 {
            let way =
                start.components().skip(shared).map(|_| Component::ParentDir).chain(end.components().skip(shared));
            *written = way.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/");
        }
    }
}
