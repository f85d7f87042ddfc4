//! Redacts paths that are only mentioned, in comments and other free text.

/// Whether it is absolute, or climbs out of the folder that it starts in.
pub fn is_external_path(path: &str) -> bool {
    let has_drive = matches!(path.as_bytes(), [character, b':', b'/' | b'\\', ..] if character.is_ascii_alphabetic());
    let is_rooted = path.starts_with(['/', '\\']) && path.trim_start_matches(['/', '\\']).contains(['/', '\\']);
    has_drive || is_rooted || ["file:/", "~/", "../", "..\\", "./../"].iter().any(|start| path.starts_with(start))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// Cuts each path that leads out of the project down to its file name.
pub fn without_paths(text: &str) -> String {
    let mut new = String::with_capacity(text.len());
    for mut phrase in text.split_inclusive(['\n', '"', '\'', '`', '(', ')', '=', ',', '<', '>']) {
        // A folder's name may have spaces, so a path runs to the phrase's last slash.
        while let Some(word) = phrase.split_inclusive(char::is_whitespace).next() {
            let is_path = is_external_path(word) || word.contains("../") || word.contains("..\\");
            new.push_str(if is_path { file_name(phrase) } else { word });
            phrase = if is_path { "" } else { &phrase[word.len()..] };
        }
    }
    new
}
