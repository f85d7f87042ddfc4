//! Creates a new script, or an override of a built-in shader. An existing file is used unchanged.

use crate::window::context::EditorContext;
use halyard_runtime::scene::Edit;
use halyard_runtime::scene::sources::SHADER_FOLDER;
use halyard_runtime::{Diagnostic, files, names};
use std::path::{Path, PathBuf};

const SCRIPT: &str =
    "// Runs before every tick, 60 times a second. Saving takes effect at once.\nfn tick(world) {\n    \n}\n";

/// Returns the file's path, as does [`shader`].
pub fn script(typed: &str, folder: &Path, editor: &mut EditorContext) -> Result<PathBuf, Diagnostic> {
    let name = names::tidy(typed.trim());
    if name.is_empty() || name.starts_with('/') || name.contains(|it: char| it.is_control() || "<>:\"|?*".contains(it))
    {
        let remedy = "give a name such as `storm`, or a path from the scene's folder such as `scripts/storm`";
        return Err(Diagnostic::error(format!("a script cannot be named \"{typed}\""), remedy));
    }
    let name = if name.ends_with(".rhai") { name } else { format!("{name}.rhai") };
    let path = folder.join(&name);
    create(&path, SCRIPT)?;
    let mut settings = editor.state.document.scene.settings.clone();
    if settings.scripts.iter().all(|listed| names::tidy(listed) != name) {
        settings.scripts.push(name.clone());
        editor.edit(&format!("Add {name}"), vec![Edit::Settings(settings.into())]);
    }
    Ok(path)
}

pub fn shader(name: &str, text: &str, folder: &Path, editor: &mut EditorContext) -> Result<PathBuf, Diagnostic> {
    let mut settings = editor.state.document.scene.settings.clone();
    let named = folder.join(settings.shaders.as_deref().unwrap_or(SHADER_FOLDER));
    let path = editor.state.document.code.shader_folder.as_ref().unwrap_or(&named).join(name);
    create(&path, text)?;
    if editor.state.document.code.shader_folder.is_none() && settings.shaders.is_none() {
        settings.shaders = Some(SHADER_FOLDER.into());
        editor.edit("Use a shader folder", vec![Edit::Settings(settings.into())]);
    }
    Ok(path)
}

fn create(path: &Path, text: &str) -> Result<(), Diagnostic> {
    if path.exists() {
        return Ok(());
    }
    // If the folder cannot be made, writing fails and says so.
    _ = path.parent().map(std::fs::create_dir_all);
    files::write_atomically(path, text.as_bytes())
}
