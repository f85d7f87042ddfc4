//! Static checks on scripts' syntax trees.
//!
//! An error is a line that would fail if it ran; a warning is code that would silently do nothing. The checks are
//! conservative: what the source alone cannot decide is not reported.

mod calls;
mod members;

use super::engine::with_large_stack;
use super::errors::{self, unknown_name};
use super::program::{self, File, Files, Hook};
use halyard_core::Diagnostic;
use halyard_core::sources::ScriptSources;
use halyard_scene::Scene;
use rhai::{AST, ASTNode, Expr, FnCallExpr, Position, Stmt};
use std::collections::BTreeSet;

pub use members::{READINGS, suggest_world_property};

/// Applies separately to findings in the source and to entity names that the scene lacks.
const MAX_FINDINGS: usize = 20;

/// The lint results for one version of the scripts. They can be checked against any version of the scene.
#[derive(Default)]
pub struct ScriptLints {
    findings: Vec<Diagnostic>,
    entity_references: Vec<EntityReference>,
}

/// A use of a name that must belong to an entity.
struct EntityReference {
    name: String,
    /// Written as `world.name`, so it could also be a misspelt property.
    is_property: bool,
    /// Only its file and location are used.
    at: Diagnostic,
}

/// The top level of a file, or one of its functions.
struct Unit<'a> {
    name: &'a str,
    file: &'a File,
    /// All files of the program that this file belongs to.
    files: &'a Files,
    is_root: bool,
    function: &'a str,
    parameters: Vec<&'a str>,
    ast: AST,
}

impl Unit<'_> {
    fn locate(&self, problem: Diagnostic, position: Position) -> Diagnostic {
        errors::locate(problem, self.name, &self.file.text, position)
    }
}

impl ScriptLints {
    /// Skips scripts that do not compile, since loading reports those.
    pub fn of(sources: &ScriptSources) -> Self {
        with_large_stack(|| {
            let compiled = |root| Some((root, program::compile(root, sources).ok()?));
            let scripts: Vec<_> = sources.roots.iter().map(String::as_str).filter_map(compiled).collect();
            let (mut lints, mut hints) = (Self::default(), Hints::default());
            scripts.iter().flat_map(|(_, files)| files.values()).for_each(|file| hints.collect_from(&file.ast));
            for (root, files) in &scripts {
                lints.findings.extend(unused_hooks(root, &files[*root]));
                for unit in units(root, files) {
                    calls::check(&unit, &hints, &mut lints.findings);
                    members::check(&unit, &mut lints);
                }
            }
            lints.entity_references.retain(|entity_reference| !hints.may_exist_later(&entity_reference.name));
            lints.entity_references.sort_by_key(|entity_reference| source_order(&entity_reference.at));
            lints.findings.sort_by_key(source_order);
            lints.findings.dedup();
            lints.findings.truncate(MAX_FINDINGS);
            lints
        })
    }

    /// All findings, plus references to entities that `scene` lacks. Its prefabs must already be expanded.
    pub fn for_scene(&self, scene: &Scene) -> Vec<Diagnostic> {
        let names: Vec<_> = scene.entities.iter().map(|entity| entity.name.as_str()).collect();
        let missing =
            self.entity_references.iter().filter(|entity_reference| !names.contains(&entity_reference.name.as_str()));
        let missing = missing.take(MAX_FINDINGS).map(|EntityReference { name, is_property, at }| {
            let Diagnostic { cause, remedy, .. } = if *is_property {
                let own = members::world_members();
                let known: Vec<_> = names.iter().copied().chain(own.iter().map(String::as_str)).collect();
                unknown_name(format!("`world` has no `{name}`"), name, &known)
            } else {
                unknown_name(format!("there is no entity named \"{name}\""), name, &names)
            };
            Diagnostic { cause, remedy, ..at.clone() }
        });
        let mut all: Vec<_> = self.findings.iter().cloned().chain(missing).collect();
        all.sort_by_key(source_order);
        all.dedup();
        all
    }
}

fn source_order(problem: &Diagnostic) -> (Option<String>, Option<(usize, usize)>) {
    (problem.file.clone(), problem.location.as_ref().map(|at| (at.line, at.column)))
}

fn units<'a>(root: &str, files: &'a Files) -> Vec<Unit<'a>> {
    let mut units = Vec::new();
    for (name, file) in files {
        let is_root = name == root;
        let unit = |function, parameters, ast| Unit { name, file, files, is_root, function, parameters, ast };
        units.push(unit("", Vec::new(), file.ast.clone_statements_only()));
        for function in file.ast.iter_functions() {
            let is_match = |name: &str, count| name == function.name && count == function.params.len();
            let ast = file.ast.clone_functions_only_filtered(|_, _, _, name, count| is_match(name, count));
            units.push(unit(function.name, function.params, ast));
        }
    }
    units
}

/// Warns of uncalled functions that look like hooks, or else of a script with no hook.
fn unused_hooks(name: &str, file: &File) -> Vec<Diagnostic> {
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
                found.push(errors::locate(problem, name, &file.text, function.body.start_position()));
            }
        }
    }
    // A file of comments is how a script is turned off.
    let starts = file.ast.iter_fn_def().map(|function| function.body.start_position());
    let first = starts.chain(file.ast.statements().iter().map(Stmt::position)).min();
    if let Some(first) = first.filter(|_| found.is_empty() && !file.ast.iter_fn_def().any(|it| is_hook(&it.name))) {
        let problem = Diagnostic::warning("this script has no hook, so it does nothing to the scene", remedy);
        found.push(errors::locate(problem, name, &file.text, first));
    }
    found
}

/// The call at `node`, its position, and whether it is a method call.
fn call_in<'a>(node: &ASTNode<'a>) -> Option<(&'a FnCallExpr, Position, bool)> {
    match *node {
        ASTNode::Stmt(Stmt::FnCall(call, at)) | ASTNode::Expr(Expr::FnCall(call, at)) => Some((call, *at, false)),
        ASTNode::Expr(Expr::MethodCall(call, at)) => Some((call, *at, true)),
        _ => None,
    }
}

/// Facts from all scripts that suppress findings, since they could make an unknown name valid at run time.
#[derive(Default)]
struct Hints {
    /// Keys of maps, which can hold closures.
    keys: BTreeSet<String>,
    /// String literals other than indices.
    literals: BTreeSet<String>,
    /// Names tested for with `in`.
    tested: BTreeSet<String>,
    spawns: bool,
    /// Whether any call is written `name!(…)`, which exposes the caller's variables to the callee.
    shares_scope: bool,
}

impl Hints {
    fn collect_from(&mut self, ast: &AST) {
        ast.walk(&mut |path| {
            match path {
                [.., ASTNode::Expr(Expr::Map(map, _))] => self.keys.extend(map.1.keys().map(ToString::to_string)),
                [.., ASTNode::Expr(Expr::Property(names, _))] => _ = self.keys.insert(names.2.to_string()),
                [.., ASTNode::Expr(Expr::Index(..) | Expr::Dot(..)), ASTNode::Expr(Expr::StringConstant(..))] => {}
                [.., ASTNode::Expr(Expr::StringConstant(text, _))] => _ = self.literals.insert(text.to_string()),
                _ => {}
            }
            if let Some((call, ..)) = path.last().and_then(call_in) {
                self.spawns |= call.name == "spawn";
                self.shares_scope |= call.capture_parent_scope;
                if let ("contains", Some(Expr::StringConstant(name, _))) = (call.name.as_str(), call.args.last()) {
                    self.tested.insert(name.to_string());
                }
            }
            true
        });
    }

    /// Spawned names are often built at run time, as in `plank ${number}`, so any literal that is a prefix of `name`
    /// counts.
    fn may_exist_later(&self, name: &str) -> bool {
        let mut pieces = self.literals.iter().flat_map(|text| text.split('"')).chain(["spawned "]);
        self.tested.contains(name) || self.spawns && pieces.any(|piece| !piece.is_empty() && name.starts_with(piece))
    }
}
