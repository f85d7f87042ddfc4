//! Resolves source names to files, in a folder on disk or embedded in the program.

use halyard_core::diagnostic::closest;
use halyard_core::files::{normalize_text, read_bytes, read_text};
use halyard_core::sources::UNPACKED_MARKER;
use halyard_core::{Diagnostic, names};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

#[derive(Clone, Debug, PartialEq)]
pub enum Folder {
    Disk {
        /// As the user gave it, for messages.
        given: PathBuf,
        /// Resolved once, since a file dialog may change the working directory.
        absolute: PathBuf,
        /// The root of the unpacked replay that contains this folder, if any. It is a sandbox: nothing outside it is
        /// read.
        unpacked: Option<PathBuf>,
    },
    Embedded {
        scene: String,
        files: BTreeMap<String, Vec<u8>>,
    },
}

impl Folder {
    pub fn on_disk(given: &Path) -> Self {
        let absolute = std::path::absolute(Path::new(".").join(given)).unwrap_or_else(|_| given.to_owned());
        let real = absolute.canonicalize().unwrap_or_default();
        let unpacked = real.ancestors().find(|folder| folder.is_absolute() && folder.join(UNPACKED_MARKER).is_file());
        Self::Disk { given: given.to_owned(), absolute, unpacked: unpacked.map(Path::to_owned) }
    }

    pub fn embedded(scene: &str, files: &[(&str, impl AsRef<[u8]>)]) -> Self {
        let files = files.iter().map(|(name, bytes)| ((*name).to_owned(), bytes.as_ref().to_vec())).collect();
        Self::Embedded { scene: scene.to_owned(), files }
    }

    pub fn subfolder(&self, name: &str) -> Option<Self> {
        let Self::Disk { given, unpacked, .. } = self else { return None };
        Some(Self::Disk { given: given.join(name), absolute: self.path_of(name)?, unpacked: unpacked.clone() })
    }

    /// `text` with the names of outside files turned into paths from this folder.
    pub fn as_paths(&self, text: &str) -> String {
        names::as_paths(text, |folder| matches!(self, Self::Disk { absolute, .. } if absolute.join(folder).is_dir()))
    }

    /// Rewrites the anonymous names of outside files in a diagnostic as the user's own paths.
    pub fn with_user_paths(&self, mut problem: Diagnostic) -> Diagnostic {
        let file = problem.file.iter_mut().filter(|file| names::is_outside(file));
        let excerpt = problem.location.iter_mut().map(|at| &mut at.excerpt);
        for text in [&mut problem.cause, &mut problem.remedy].into_iter().chain(file).chain(excerpt) {
            *text = self.as_paths(text);
        }
        problem
    }

    /// Where a file is, given its name or a path from this folder. It is never outside an unpacked replay.
    pub fn path_of(&self, name: &str) -> Option<PathBuf> {
        let path = self.as_paths(name);
        match self {
            Self::Disk { unpacked: Some(unpacked), .. } if self.escapes_sandbox(name) => {
                Some(unpacked.join(names::of(name)))
            }
            Self::Disk { absolute, .. } => Some(absolute.join(path)),
            // A scene that has no folder yet names the user's files in full.
            Self::Embedded { .. } => Path::new(&path).is_absolute().then(|| path.into()),
        }
    }

    /// Whether `name` leads out of an unpacked replay.
    fn escapes_sandbox(&self, name: &str) -> bool {
        let Self::Disk { absolute, unpacked: Some(unpacked), .. } = self else { return false };
        let mut target = absolute.canonicalize().unwrap_or_else(|_| absolute.clone());
        for part in Path::new(&self.as_paths(name)).components() {
            if part == Component::ParentDir { _ = target.pop() } else { target.push(part) }
        }
        !target.starts_with(unpacked)
    }

    fn check_allowed(&self, name: &str) -> Result<(), Diagnostic> {
        if !self.escapes_sandbox(name) {
            return Ok(());
        }
        let cause = "this file is not read, because it is outside the folder that a replay was unpacked to";
        let remedy = format!("copy it into that folder or, if you trust the sender, delete `{UNPACKED_MARKER}` there");
        Err(Diagnostic::error(cause, remedy).in_file(self.display_path(name)))
    }

    /// Refuses to move a scene from here to `to` if that leaves an unpacked replay, and one of its `paths` stands for a
    /// file outside. A script or a prefab that names such a file would then read the receiver's own.
    pub fn check_move(&self, to: &Self, paths: &BTreeSet<PathBuf>) -> Result<(), Diagnostic> {
        let Self::Disk { absolute, unpacked: Some(root), .. } = self else { return Ok(()) };
        let stays = matches!(to, Self::Disk { unpacked: Some(other), .. } if other == root);
        let is_outside = |path: &PathBuf| {
            let mut relative = [root, absolute].into_iter().filter_map(|folder| path.strip_prefix(folder).ok());
            relative.any(|name| names::is_outside(&name.to_string_lossy().replace('\\', "/")))
        };
        if stays || !paths.iter().any(is_outside) {
            return Ok(());
        }
        let cause =
            "not saved: this scene came from a replay and names files outside its folder, which would then be read";
        let remedy = format!(
            "save it in {} or, if you trust the sender, delete `{UNPACKED_MARKER}` there and open it again",
            root.display()
        );
        Err(Diagnostic::error(cause, remedy))
    }

    pub fn contains(&self, name: &str) -> bool {
        self.path_of(name).is_some_and(|path| path.exists())
    }

    /// A "did you mean" remedy for a missing file, if a file with a similar name exists.
    pub fn suggestion(&self, name: &str) -> Option<String> {
        let name = &Some(self.as_paths(name)).filter(|_| !self.escapes_sandbox(name))?;
        let (mut path, mut parts) = (self.path_of("")?, Vec::new());
        for part in name.split('/') {
            let found = if path.join(part).exists() {
                part.to_owned()
            } else {
                let names = path.read_dir().ok()?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
                let names: BTreeSet<_> = names.collect();
                let [wanted, kind] = [part, part.rsplit('.').next()?].map(str::to_lowercase);
                let same_extension =
                    names.iter().map(String::as_str).filter(|other| other.to_lowercase().ends_with(&kind));
                let same = same_extension.clone().find(|other| other.to_lowercase() == wanted);
                same.or_else(|| closest(part, same_extension))?.to_owned()
            };
            path.push(&found);
            parts.push(found);
        }
        let likely = parts.join("/");
        let hint = if likely.to_lowercase() == name.to_lowercase() { " Letter case counts" } else { "" };
        Some(format!("did you mean \"{likely}\"?{hint}"))
    }

    /// The path that the user can open.
    pub fn display_path(&self, name: &str) -> String {
        let name = &self.as_paths(name);
        match self {
            Self::Disk { given, .. } => match (name.strip_prefix("../"), given.parent()) {
                // `..` from a symlink leads to its target's parent, so it cannot be folded away.
                (Some(rest), Some(above)) if given.file_name().is_some() && !given.is_symlink() => above.join(rest),
                _ => given.join(name),
            }
            .display()
            .to_string(),
            Self::Embedded { .. } if self.path_of(name).is_some() => name.into(),
            Self::Embedded { scene, .. } => names::beside(scene, name),
        }
    }

    pub fn read(&self, name: &str) -> Result<Option<String>, Diagnostic> {
        self.check_allowed(name)?;
        match self.path_of(name) {
            Some(path) => read_text(&path).map_err(|problem| problem.in_file(self.display_path(name))),
            None => Ok(self.embedded_file(name).map(|bytes| normalize_text(&String::from_utf8_lossy(bytes)))),
        }
    }

    pub fn read_bytes(&self, name: &str) -> Result<Option<Vec<u8>>, Diagnostic> {
        self.check_allowed(name)?;
        match self.path_of(name) {
            Some(path) => read_bytes(&path),
            // Text is the same whatever line endings it was built with.
            None => Ok(self.embedded_file(name).map(|bytes| match str::from_utf8(bytes) {
                Ok(text) if !text.contains('\0') => normalize_text(text).into_bytes(),
                _ => bytes.to_vec(),
            })),
        }
    }

    fn embedded_file(&self, name: &str) -> Option<&[u8]> {
        let Self::Embedded { scene, files } = self else { return None };
        Some(files.get(&names::beside(scene, &self.as_paths(name)))?)
    }

    /// Makes an absolute path relative to this folder, so that a scene can be moved with its files.
    pub fn relative(&self, written: &str) -> String {
        let Self::Disk { absolute, .. } = self else { return written.into() };
        let target = Path::new(written);
        if !target.is_absolute() {
            return written.into();
        }
        // `..` is resolved from the canonical folder, not from a symlink to it.
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let start = real(absolute);
        let end = real(target.parent().unwrap_or(target)).join(target.file_name().unwrap_or_default());
        let shared = start.components().zip(end.components()).take_while(|(a, b)| a == b).count();
        // There is no relative path between two Windows drives.
        if shared == 0 {
            return written.into();
        }
        let relative =
            start.components().skip(shared).map(|_| Component::ParentDir).chain(end.components().skip(shared));
        relative.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
    }
}
