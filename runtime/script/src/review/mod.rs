//! Finds mistakes in scripts without running them.
//!
//! An error is a line that would fail if it ran, and a warning is something that would silently do nothing. Where the
//! text alone cannot tell, nothing is said.

mod calls;
mod members;

use super::engine::with_room;
use super::errors::{self, unknown_name};
use super::program::{self, File, Files, Hook};
use halyard_core::Diagnostic;
use halyard_core::sources::ScriptSources;
use halyard_scene::Scene;
use rhai::{AST, ASTNode, Expr, FnCallExpr, Position, Stmt};
use std::collections::BTreeSet;

pub use members::{READINGS, meant_of_world};

/// Of each kind: those that the text shows, and names that the scene lacks.
const MOST_FINDINGS: usize = 20;

/// What one version of the scripts says. It can be held against any version of the scene.
#[derive(Default)]
pub struct Review {
    findings: Vec<Diagnostic>,
    mentions: Vec<Mention>,
}

/// A name that must be an entity's.
struct Mention {
    name: String,
    /// Written `world.name`, so that it may as well be a misspelt property.
    is_property: bool,
    /// Only its place counts.
    at: Diagnostic,
}

/// The top level of a file, or one of its functions.
struct Unit<'a> {
    name: &'a str,
    file: &'a File,
    /// Those of the script that this is, or is imported by.
    files: &'a Files,
    is_root: bool,
    function: &'a str,
    parameters: Vec<&'a str>,
    ast: AST,
}

impl Unit<'_> {
    fn place(&self, problem: Diagnostic, position: Position) -> Diagnostic {
        errors::place(problem, self.name, &self.file.text, position)
    }
}

impl Review {
    /// A script that does not compile is passed over, since loading it says why.
    pub fn of(sources: &ScriptSources) -> Self {
        with_room(|| {
            let compiled = |root| Some((root, program::compile(root, sources).ok()?));
            let scripts: Vec<_> = sources.roots.iter().map(String::as_str).filter_map(compiled).collect();
            let (mut review, mut hints) = (Self::default(), Hints::default());
            scripts.iter().flat_map(|(_, files)| files.values()).for_each(|file| hints.gather(&file.ast));
            for (root, files) in &scripts {
                review.findings.extend(idle_code(root, &files[*root]));
                for unit in units(root, files) {
                    calls::check(&unit, &hints, &mut review.findings);
                    members::check(&unit, &mut review);
                }
            }
            review.mentions.retain(|mention| !hints.may_come_later(&mention.name));
            review.mentions.sort_by_key(|mention| order(&mention.at));
            review.findings.sort_by_key(order);
            review.findings.dedup();
            review.findings.truncate(MOST_FINDINGS);
            review
        })
    }

    /// `scene` has the parts of its prefabs.
    pub fn against(&self, scene: &Scene) -> Vec<Diagnostic> {
        let names: Vec<_> = scene.entities.iter().map(|entity| entity.name.as_str()).collect();
        let missing = self.mentions.iter().filter(|mention| !names.contains(&mention.name.as_str()));
        let missing = missing.take(MOST_FINDINGS).map(|Mention { name, is_property, at }| {
            let Diagnostic { cause, remedy, .. } = if *is_property {
                let own = members::of_world();
                let known: Vec<_> = names.iter().copied().chain(own.iter().map(String::as_str)).collect();
                unknown_name(format!("`world` has no `{name}`"), name, &known)
            } else {
                unknown_name(format!("there is no entity named \"{name}\""), name, &names)
            };
            Diagnostic { cause, remedy, ..at.clone() }
        });
        let mut all: Vec<_> = self.findings.iter().cloned().chain(missing).collect();
        all.sort_by_key(order);
        all.dedup();
        all
    }
}

fn order(problem: &Diagnostic) -> (Option<String>, Option<(usize, usize)>) {
    (problem.file.clone(), problem.location.as_ref().map(|at| (at.line, at.column)))
}

fn units<'a>(root: &str, files: &'a Files) -> Vec<Unit<'a>> {
    let mut units = Vec::new();
    for (name, file) in files {
        let is_root = name == root;
        let unit = |function, parameters, ast| Unit { name, file, files, is_root, function, parameters, ast };
        units.push(unit("", Vec::new(), file.ast.clone_statements_only()));
        for function in file.ast.iter_functions() {
            let is_it = |name: &str, count| name == function.name && count == function.params.len();
            let ast = file.ast.clone_functions_only_filtered(|_, _, _, name, count| is_it(name, count));
            units.push(unit(function.name, function.params, ast));
        }
    }
    units
}

/// Functions that look like hooks and are none, or else a script with no hook at all.
fn idle_code(name: &str, file: &File) -> Vec<Diagnostic> {
    let mut found = program::check_hooks(name, file).unwrap_or_default();
    let is_hook = |name: &str| Hook::ALL.iter().any(|hook| hook.name == name);
    let hooks = Vec::from_iter(Hook::ALL.iter().map(|hook| hook.name)).join("`, `");
    let remedy = format!("write `fn tick(world)` for what runs every tick; the hooks are `{hooks}`");
    for function in file.ast.iter_fn_def().filter(|function| !is_hook(&function.name)) {
        let takes_world = function.params.first().is_some_and(|first| first == "world");
        if takes_world && file.text.matches(function.name.as_str()).count() == 1 {
            let cause = format!("`{}` is not a hook, and nothing calls it", function.name);
            if found.iter().all(|known| known.cause != cause) {
                let problem = Diagnostic::warning(cause, &remedy);
                found.push(errors::place(problem, name, &file.text, function.body.start_position()));
            }
        }
    }
    // A file of comments is how a script is turned off.
    let starts = file.ast.iter_fn_def().map(|function| function.body.start_position());
    let first = starts.chain(file.ast.statements().iter().map(Stmt::position)).min();
    if let Some(first) = first.filter(|_| found.is_empty() && !file.ast.iter_fn_def().any(|it| is_hook(&it.name))) {
        let problem = Diagnostic::warning("this script has no hook, so it does nothing to the scene", remedy);
        found.push(errors::place(problem, name, &file.text, first));
    }
    found
}

/// A call written as `name(…)`, or with `true`, as `value.name(…)`.
fn call_in<'a>(node: &ASTNode<'a>) -> Option<(&'a FnCallExpr, Position, bool)> {
    match *node {
        ASTNode::Stmt(Stmt::FnCall(call, at)) | ASTNode::Expr(Expr::FnCall(call, at)) => Some((call, *at, false)),
        ASTNode::Expr(Expr::MethodCall(call, at)) => Some((call, *at, true)),
        _ => None,
    }
}

/// What, anywhere in the scripts, could make an unknown name right by the time that its line runs.
#[derive(Default)]
struct Hints {
    /// Keys of maps, which can hold closures.
    keys: BTreeSet<String>,
    /// Texts that are not indices.
    texts: BTreeSet<String>,
    /// Names tested for with `in`.
    tested: BTreeSet<String>,
    spawns: bool,
    /// A call written `name!(…)` lends its variables.
    lends_variables: bool,
}

impl Hints {
    fn gather(&mut self, ast: &AST) {
        ast.walk(&mut |path| {
            match path {
                [.., ASTNode::Expr(Expr::Map(map, _))] => self.keys.extend(map.1.keys().map(ToString::to_string)),
                [.., ASTNode::Expr(Expr::Property(names, _))] => _ = self.keys.insert(names.2.to_string()),
                [.., ASTNode::Expr(Expr::Index(..) | Expr::Dot(..)), ASTNode::Expr(Expr::StringConstant(..))] => {}
                [.., ASTNode::Expr(Expr::StringConstant(text, _))] => _ = self.texts.insert(text.to_string()),
                _ => {}
            }
            if let Some((call, ..)) = path.last().and_then(call_in) {
                self.spawns |= call.name == "spawn";
                self.lends_variables |= call.capture_parent_scope;
                if let ("contains", Some(Expr::StringConstant(name, _))) = (call.name.as_str(), call.args.last()) {
                    self.tested.insert(name.to_string());
                }
            }
            true
        });
    }

    /// A spawned name is often put together, as in `plank ${number}`, so any text that could begin it counts.
    fn may_come_later(&self, name: &str) -> bool {
        let mut pieces = self.texts.iter().flat_map(|text| text.split('"')).chain(["spawned "]);
        self.tested.contains(name) || self.spawns && pieces.any(|piece| !piece.is_empty() && name.starts_with(piece))
    }
}
