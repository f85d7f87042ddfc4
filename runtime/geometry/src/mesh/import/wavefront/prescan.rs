//! A first pass over an OBJ file, for what the `obj` crate discards: line numbers, faces in several groups, vertex
//! colours and materials.

use glam::Vec4;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Prescan {
    /// The vertices and selected faces, without comments, each on its original line.
    pub geometry: String,
    pub vertex_lines: Vec<usize>,
    /// By vertex, as written. The list ends at the last coloured vertex.
    pub colors: Vec<Option<Vec4>>,
    /// The line and the material of each selected face.
    pub faces: Vec<(usize, Option<u32>)>,
    pub triangles: u64,
    /// Of objects and groups.
    pub names: BTreeSet<String>,
    /// The index of each material that a selected face uses.
    pub materials: BTreeMap<String, u32>,
    /// What follows each `mtllib`, with its line.
    pub libraries: Vec<(usize, String)>,
    pub has_smoothing_groups: bool,
    pub unused: BTreeSet<String>,
}

/// Each statement's first line, keyword and remainder. A backslash joins a line to the next.
pub fn statements(text: &str, mut visit: impl FnMut(usize, &str, &str)) {
    let mut lines = text.lines().enumerate();
    while let Some((first, line)) = lines.next() {
        let mut statement = Cow::from(line.trim());
        while statement.ends_with('\\') && !statement.contains('#') {
            statement.to_mut().pop();
            let Some((_, more)) = lines.next() else { break };
            statement.to_mut().extend([" ", more.trim()]);
        }
        let (keyword, rest) = statement.split_once(char::is_whitespace).unwrap_or((&statement, ""));
        if !keyword.is_empty() && !keyword.starts_with('#') {
            visit(first, keyword, rest.trim());
        }
    }
}

/// The words before any comment. Microsoft's C library prints NaN as `-nan(ind)` or `1.#QNAN`.
pub fn values(rest: &str) -> impl Iterator<Item = &str> {
    let mut is_comment = false;
    rest.split_whitespace().map_while(move |word| {
        if is_comment {
            return None;
        }
        let digits = word.trim_start_matches(['-', '+']);
        if ["nan(", "NAN(", "1.#IN", "1.#QNAN", "1.#SNAN"].iter().any(|start| digits.starts_with(start)) {
            return Some("nan");
        }
        is_comment = word.contains('#');
        word.split('#').next().filter(|value| !value.is_empty())
    })
}

impl Prescan {
    pub fn of(text: &str, wanted: Option<&str>) -> Self {
        let mut prescan = Self::default();
        let (mut in_object, mut in_group) = (wanted.is_none(), false);
        let (mut material, mut lines_written) = (String::new(), 0);
        statements(text, |line, keyword, rest| {
            let is_wanted = in_object || in_group;
            prescan.geometry.extend((lines_written..line).map(|_| '\n'));
            lines_written = line;
            match keyword {
                "v" => {
                    if prescan.keep(keyword, rest) >= 6 {
                        prescan.add_color(rest);
                    }
                    prescan.vertex_lines.push(line);
                }
                "vt" | "vn" => {
                    let count = prescan.keep(keyword, rest);
                    if count == 1 && keyword == "vt" {
                        prescan.geometry.push_str(" 0");
                    }
                }
                "f" if is_wanted => {
                    prescan.triangles += prescan.keep(keyword, rest).saturating_sub(2);
                    let material = prescan.number(&material);
                    prescan.faces.push((line, material));
                }
                "o" => {
                    (in_object, in_group) = (wanted.is_none_or(|wanted| wanted == rest), false);
                    prescan.names.insert(rest.into());
                }
                "g" => {
                    let groups = || rest.split_whitespace().chain([rest]);
                    in_group = groups().any(|group| Some(group) == wanted);
                    prescan.names.extend(groups().map(String::from));
                }
                "usemtl" => material = without_comment(rest).into(),
                "mtllib" if !rest.is_empty() => prescan.libraries.push((line, without_comment(rest).into())),
                "s" => prescan.has_smoothing_groups |= !matches!(values(rest).next(), None | Some("off" | "0")),
                _ if is_wanted => _ = prescan.unused.insert(unused_statement(keyword)),
                _ => {}
            }
        });
        prescan
    }

    /// Passes a statement on to the parser. Returns how many values it has.
    fn keep(&mut self, keyword: &str, rest: &str) -> u64 {
        self.geometry.push_str(keyword);
        values(rest).fold(0, |count, value| {
            self.geometry.extend([" ", value]);
            count + 1
        })
    }

    fn add_color(&mut self, vertex: &str) {
        let mut color = [1.0; 4];
        for (channel, value) in color.iter_mut().zip(values(vertex).skip(3)) {
            *channel = value.parse().unwrap_or(f32::NAN);
        }
        self.colors.resize(self.vertex_lines.len(), None);
        self.colors.push(Some(color.into()));
    }

    fn number(&mut self, material: &str) -> Option<u32> {
        // Blender writes `(null)` for a face that has none.
        if matches!(material, "" | "(null)") {
            return None;
        }
        let next = self.materials.len() as u32;
        Some(self.materials.get(material).copied().unwrap_or_else(|| {
            self.materials.insert(material.into(), next);
            next
        }))
    }
}

/// Names may hold `#`, as in 3ds Max's `Material #25`, so only one that stands alone starts a comment.
pub fn without_comment(name: &str) -> &str {
    name.split(" # ").next().unwrap_or_default().trim()
}

fn unused_statement(keyword: &str) -> String {
    match keyword {
        "p" | "l" => "points and lines".into(),
        "vp" | "cstype" | "deg" | "bmat" | "step" | "curv" | "curv2" | "surf" | "parm" | "trim" | "hole" | "scrv"
        | "sp" | "end" | "con" => "free-form curves and surfaces".into(),
        _ => format!("`{keyword:.40}` statements"),
    }
}
