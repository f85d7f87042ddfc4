//! Joins a shader with everything that it imports, and maps places in the result back to their files.
//!
//! WGSL's declarations may come in any order, so whole files are laid end to end, each once, the shader itself first.

use crate::error::{CompileResult, OffsetError, ShaderError};
use crate::{built_in, hints, text};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

const MAX_FILE_BYTES: usize = 64 << 20;

#[derive(Clone, Debug)]
pub struct Composed {
    /// Every file, with spaces in place of comments and imports.
    pub code: String,
    files: Vec<File>,
}

#[derive(Clone, Debug)]
struct File {
    name: String,
    text: String,
    /// Its offset in the joined code.
    start: usize,
}

impl Composed {
    pub fn new(root: &str, overrides: &BTreeMap<String, String>) -> Result<Self, ShaderError> {
        let missing = |offset, name: &str| {
            OffsetError::at(
                offset,
                format!("there is no shader `{name}`"),
                "check the name, or add the file to the folder",
            )
        };
        let text = find(root, overrides).ok_or_else(|| ShaderError::new(root, "", missing(0, root)))?;
        let mut composed = Self { code: String::new(), files: Vec::new() };
        let mut seen = BTreeSet::from([root.to_owned()]);
        let mut waiting = VecDeque::from([(root.to_owned(), text)]);
        while let Some((name, text)) = waiting.pop_front() {
            let refuse = |refusal| ShaderError::new(&name, text, refusal);
            let (code, imports) = split_imports(text).map_err(refuse)?;
            for (offset, path) in imports {
                let imported = resolve(&name, &path);
                let text = find(&imported, overrides).ok_or_else(|| refuse(missing(offset, &imported)))?;
                if seen.insert(imported.clone()) {
                    waiting.push_back((imported, text));
                }
            }
            composed.files.push(File { name, text: text.to_owned(), start: composed.code.len() });
            composed.code += &code;
            // This parses only between declarations, so an unfinished file fails here and not in the next one.
            composed.code += &format!("\nalias halyard_end_of_file_{} = u32;\n", composed.files.len());
        }
        Ok(composed)
    }

    pub fn is_from(&self, overrides: &BTreeMap<String, String>) -> bool {
        self.files.iter().all(|file| find(&file.name, overrides) == Some(&file.text))
    }

    pub fn locate(&self, mut refusal: OffsetError) -> ShaderError {
        let file = &self.files[self.files.partition_point(|file| file.start <= refusal.offset) - 1];
        refusal.remedy = hints::remedy(&self.code, refusal.offset, &refusal.cause).unwrap_or(refusal.remedy);
        refusal.offset -= file.start;
        if refusal.offset > file.text.len() {
            let end = file.text.trim_end().len();
            refusal =
                OffsetError::at(end, "the file ends in the middle of a declaration", "look for a missing `}` or `;`");
        }
        ShaderError::new(&file.name, &file.text, refusal)
    }
}

/// The names of the files that a shader imports. Where it has a mistake there are none, and compiling tells of it.
pub fn imports(name: &str, text: &str) -> Vec<String> {
    let imports = split_imports(text).map(|(_, imports)| imports).unwrap_or_default();
    imports.iter().map(|(_, path)| resolve(name, path)).collect()
}

fn find<'a>(name: &str, overrides: &'a BTreeMap<String, String>) -> Option<&'a str> {
    let text = overrides.get(name).map(String::as_str).or_else(|| built_in(name))?;
    Some(text.trim_start_matches('\u{feff}'))
}

/// A file's code, and the offset and path of each of its imports.
fn split_imports(text: &str) -> CompileResult<(String, Vec<(usize, String)>)> {
    if text.len() > MAX_FILE_BYTES {
        return Err(OffsetError::at(
            0,
            "the shader is larger than the limit of 64 MB",
            "split it, or move data out of it",
        ));
    }
    let (mut code, mut imports) = (String::with_capacity(text.len()), Vec::new());
    for line in text::without_comments(text)?.split_inclusive('\n') {
        let Some(directive) = line.trim_start().strip_prefix('#') else {
            code += line;
            continue;
        };
        let offset = code.len() + line.len() - directive.len() - 1;
        let path = directive.strip_prefix("import").and_then(|rest| rest.trim().strip_prefix('"')?.strip_suffix('"'));
        let malformed =
            || OffsetError::at(offset, "this is not an import", "write `#import \"file.wgsl\"` alone on a line");
        imports.push((offset, path.ok_or_else(malformed)?.to_owned()));
        code.extend(std::iter::repeat_n(' ', line.len()));
    }
    text::check_depth(&code)?;
    Ok((code, imports))
}

/// The name of the file that `importer` calls `path`.
fn resolve(importer: &str, path: &str) -> String {
    let mut parts: Vec<_> = importer.split('/').collect();
    parts.pop();
    for part in path.split(['/', '\\']) {
        match part {
            "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
