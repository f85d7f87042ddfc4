//! Finds functions and variables that do not exist, and calls with the wrong number of arguments.

use super::{Hints, Unit, call_in};
use crate::engine::ENGINE;
use crate::errors::unknown_variable;
use crate::program::{File, imported_name};
use crate::reference;
use halyard_core::Diagnostic;
use halyard_core::diagnostic::closest;
use rhai::{ASTFlags, ASTNode, Expr, FnCallExpr, Stmt};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

/// Rhai's interpreter handles these directly, so they are not registered.
const KEYWORDS: [&str; 9] =
    ["print", "debug", "type_of", "Fn", "call", "curry", "is_shared", "is_def_var", "is_def_fn"];

/// How many arguments each built-in function can take.
static BUILT_IN_ARITIES: LazyLock<BTreeMap<String, BTreeSet<usize>>> = LazyLock::new(|| {
    let mut counts = BTreeMap::<_, BTreeSet<_>>::new();
    let all = ENGINE.collect_fn_metadata(None, |it| Some((it.metadata.name.to_string(), it.metadata.num_params)), true);
    all.into_iter().for_each(|(name, count)| _ = counts.entry(name).or_default().insert(count));
    counts.retain(|name, _| !name.contains('$'));
    counts
});

pub fn check(unit: &Unit, hints: &Hints, findings: &mut Vec<Diagnostic>) {
    let captured = captured_variables(unit);
    unit.ast.walk(&mut |path| {
        if let Some((call, position, is_method)) = path.last().and_then(call_in) {
            findings.extend(check_call(unit, hints, call, is_method).map(|problem| unit.locate(problem, position)));
        } else if let Some(ASTNode::Expr(Expr::Variable(variable, _, position))) = path.last() {
            let (slot, name, namespace, _) = &**variable;
            let problem = match namespace.is_empty() {
                false if namespace.root() == "global" => check_constant(unit, name),
                false => None,
                // Rhai gives a slot to each variable that it saw declared. What a closure captures is a parameter.
                true if slot.is_some() || hints.shares_scope || unit.parameters.contains(&name.as_str()) => None,
                true if captured.contains(name.as_str()) => None,
                true if unit.files.values().any(|file| defines(file, name)) => None,
                true => Some(misspelt_variable(unit, name)),
            };
            findings.extend(problem.map(|problem| unit.locate(problem, *position)));
        }
        true
    });
}

/// The declared variables that closures capture, which Rhai names without a slot where the closure is created. They are
/// collected from the whole file, since Rhai leaves every closure in the tree of each function.
fn captured_variables(unit: &Unit) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    unit.file.ast.walk(&mut |path| {
        if let Some(ASTNode::Stmt(Stmt::Share(shared))) = path.last() {
            names.extend(shared.iter().filter(|(_, slot)| slot.is_some()).map(|(name, _)| name.name.to_string()));
        }
        true
    });
    names
}

fn defines(file: &File, name: &str) -> bool {
    file.ast.iter_functions().any(|function| function.name == name)
}

fn misspelt_variable(unit: &Unit, name: &str) -> Diagnostic {
    let mut declared: Vec<_> = unit.parameters.iter().map(ToString::to_string).collect();
    unit.ast.walk(&mut |path| {
        if let Some(ASTNode::Stmt(Stmt::Var(variable, ..))) = path.last() {
            declared.push(variable.0.name.to_string());
        }
        true
    });
    unknown_variable(name, Some(unit.file).filter(|_| !unit.function.is_empty()), &declared)
}

/// Checks that `global::name` is a top-level constant.
fn check_constant(unit: &Unit, name: &str) -> Option<Diagnostic> {
    let statements = unit.files.values().flat_map(|file| file.ast.statements());
    let declared = statements.filter_map(|statement| match statement {
        Stmt::Var(variable, flags, _) => Some((variable.0.name.as_str(), flags.contains(ASTFlags::CONSTANT))),
        _ => None,
    });
    let declared: Vec<_> = declared.collect();
    let remedy = match closest(name, declared.iter().map(|(known, _)| *known)) {
        _ if declared.contains(&(name, true)) => return None,
        Some(likely) if likely != name => format!("did you mean `global::{likely}`?"),
        _ => format!("write `const {name} = ...;` at the top level"),
    };
    Some(Diagnostic::error(format!("there is no constant `global::{name}`"), remedy))
}

fn check_call(unit: &Unit, hints: &Hints, call: &FnCallExpr, is_method: bool) -> Option<Diagnostic> {
    let (name, count) = (call.name.as_str(), call.args.len());
    let is_word = name.starts_with(|first: char| first.is_alphabetic() || first == '_');
    if call.op_token.is_some() || !is_word || KEYWORDS.contains(&name) || is_method && hints.keys.contains(name) {
        return None;
    }
    let is_plain = call.namespace.is_empty();
    let files: Vec<&File> = match &call.namespace.path[..] {
        // An imported function can call those of whatever called it.
        [] if is_method || !unit.is_root => unit.files.values().collect(),
        [] => vec![unit.file],
        [alias] => vec![imports(unit).find(|(known, _)| *known == alias.name.as_str())?.1],
        _ => return None,
    };
    let defined = || files.iter().flat_map(|file| file.ast.iter_functions());
    let built_in = BUILT_IN_ARITIES.get(name).filter(|_| is_plain);
    if defined().any(|function| function.name == name && function.params.len() == count)
        || built_in.is_some_and(|counts| counts.contains(&(count + usize::from(is_method))))
    {
        return None;
    }

    let own = defined().filter(|it| it.name == name).map(|it| format!("{name}({})", it.params.join(", ")));
    let forms = BTreeSet::from_iter(own.chain(reference::forms_of(name).map(String::from)));
    if built_in.is_some() || defined().any(|function| function.name == name) {
        let remedy = match forms.is_empty() {
            true => "check its arguments in the Rhai book".into(),
            false => format!("write `{}`", Vec::from_iter(forms).join("` or `")),
        };
        let plural = if count == 1 { "" } else { "s" };
        return Some(Diagnostic::error(format!("`{name}` does not take {count} argument{plural}"), remedy));
    }
    let built_in = BUILT_IN_ARITIES.keys().map(String::as_str).chain(KEYWORDS).filter(|_| is_plain);
    let likely = closest(name, BTreeSet::from_iter(defined().map(|function| function.name).chain(built_in)));
    let remedy = match (imports(unit).find(|(_, file)| defines(file, name)), likely) {
        (Some((alias, _)), _) => format!("it is imported, so write `{alias}::{name}(...)`"),
        (None, Some(likely)) => format!("did you mean `{likely}`?"),
        (None, None) => format!("define it with `fn {name}(...)`"),
    };
    let path = if is_plain { name.to_owned() } else { format!("{}::{name}", call.namespace.root()) };
    Some(Diagnostic::error(format!("there is no function `{path}`"), remedy))
}

/// The files that the top level imports, with the names that it gives them.
fn imports<'a>(unit: &'a Unit) -> impl Iterator<Item = (&'a str, &'a File)> {
    unit.file.ast.statements().iter().rev().filter_map(|statement| {
        let Stmt::Import(import, _) = statement else { return None };
        let Expr::StringConstant(path, _) = &import.0 else { return None };
        Some((import.1.name.as_str(), unit.files.get(&imported_name(unit.name, path))?))
    })
}
