//! Turns Rhai's errors into diagnostics with a file, a line and a remedy.

use super::costs;
use super::engine::{ENGINE, MAX_DEPTH, MAX_FUNCTIONS, MAX_IMPORTS};
use super::meter::{self, Limit};
use super::program::{File, Files};
use super::trace::Trace;
use halyard_core::Diagnostic;
use halyard_core::diagnostic::closest;
use rhai::{ASTFlags, Dynamic, Engine, EvalAltResult, LexError, Map, ParseError, ParseErrorType, Position, Stmt};
use std::any::TypeId;
use std::collections::BTreeSet;

/// The result of a function that scripts call.
pub type ScriptResult<T> = Result<T, Box<EvalAltResult>>;

const MISSING_VALUE_REMEDY: &str = "`()` is a missing value; if it is a key of `this`, add it to `state()`";

pub struct Failure {
    pub problem: Diagnostic,
    pub is_limit: bool,
}

/// Fails a script's call. Rhai adds the position.
pub fn fail<T>(cause: impl Into<String>, remedy: impl Into<String>) -> ScriptResult<T> {
    Err(EvalAltResult::ErrorRuntime(Dynamic::from(Diagnostic::error(cause, remedy)), Position::NONE).into())
}

/// As [`fail`], with the cause and remedy of `problem`.
pub fn fail_with<T>(problem: Diagnostic) -> ScriptResult<T> {
    fail(problem.cause, problem.remedy)
}

pub fn fail_unknown_name<T>(cause: String, written: &str, known: &[&str]) -> ScriptResult<T> {
    // Comparing two names takes the product of their lengths.
    known.iter().for_each(|name| meter::work(meter::OPERATION + name.len() as u64 * written.len() as u64));
    meter::check()?;
    fail_with(unknown_name(cause, written, known))
}

/// An error that suggests the closest of the `known` names, or else lists them.
pub fn unknown_name(cause: String, written: &str, known: &[&str]) -> Diagnostic {
    const MAX_LISTED: usize = 16;
    let remedy = match closest(written, known.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None if known.is_empty() => "add it to the scene".to_owned(),
        None if known.len() > MAX_LISTED => format!("use one of {} and so on", known[..MAX_LISTED].join(", ")),
        None => format!("use one of {}", known.join(", ")),
    };
    Diagnostic::error(cause, remedy)
}

/// `file` is searched for a top-level declaration of `name`. `declared` are the local variables, to suggest from.
pub fn unknown_variable(name: &str, file: Option<&File>, declared: &[String]) -> Diagnostic {
    let is_constant = file.iter().flat_map(|file| file.ast.statements()).find_map(|statement| match statement {
        Stmt::Var(variable, flags, _) if variable.0.name == name => Some(flags.contains(ASTFlags::CONSTANT)),
        _ => None,
    });
    let remedy = match (is_constant, closest(name, declared.iter().map(String::as_str))) {
        (Some(true), _) => format!("functions do not see the top level: write `global::{name}`"),
        (Some(false), _) => format!(
            "functions do not see the top level: declare it `const` and write `global::{name}`, \
             or return it from `state()` and write `this.{name}`"
        ),
        (None, Some(likely)) if likely != name => format!("did you mean `{likely}`?"),
        (None, _) => "declare it with `let`, or pass it to this function".to_owned(),
    };
    Diagnostic::error(format!("there is no variable `{name}` here"), remedy)
}

pub fn is_method_of<T: 'static>(name: &str) -> bool {
    meter::work(costs::DIAGNOSIS);
    receivers_of(name).contains(&TypeId::of::<T>())
}

/// The type of the first argument of each built-in function of this name.
fn receivers_of(name: &str) -> Vec<TypeId> {
    ENGINE.collect_fn_metadata(
        None,
        |function| function.metadata.param_types.first().copied().filter(|_| function.metadata.name == name),
        true,
    )
}

pub fn call_remedy(method: &str) -> String {
    format!("call it with brackets, and any arguments in them: `.{method}()`")
}

pub fn type_of(value: &Dynamic) -> &'static str {
    ENGINE.map_type_name(value.type_name())
}

pub fn locate(problem: Diagnostic, file: &str, text: &str, position: Position) -> Diagnostic {
    match position.line() {
        Some(line) => problem.in_file(file).at(text, line, position.position().unwrap_or(1)),
        None => problem.in_file(file),
    }
}

pub fn syntax_error(error: &ParseError, file: &str, text: &str) -> Diagnostic {
    let remedy = match error.err_type() {
        ParseErrorType::ExprTooDeep => "split it up with variables or functions",
        ParseErrorType::BadInput(LexError::Runtime(_)) | ParseErrorType::TooManyFunctions => "make it smaller",
        _ => "mend the script here or just before",
    };
    let cause = match error.err_type() {
        ParseErrorType::TooManyFunctions => format!("the file is past the limit of {MAX_FUNCTIONS} functions"),
        other => other.to_string(),
    };
    locate(Diagnostic::error(cause, remedy), file, text, error.position())
}

/// Converts a run-time error to a diagnostic. `retrace` reruns the failed call, for errors whose position Rhai loses.
pub fn explain(
    engine: &Engine,
    error: &EvalAltResult,
    root: &str,
    files: &Files,
    retrace: impl FnOnce() -> Trace,
) -> Failure {
    let (mut error, mut file) = (error, root);
    let mut at = (root.to_owned(), error.position());
    while let EvalAltResult::ErrorInFunctionCall(_, source, inner, _) | EvalAltResult::ErrorInModule(source, inner, _) =
        error
    {
        error = inner;
        if files.contains_key(source) {
            file = source;
        }
        if !error.position().is_none() {
            at = (file.to_owned(), error.position());
        }
    }
    let is_limit = error.is_system_exception();
    if is_limit {
        let trace = retrace();
        let endless =
            trace.longest_loop().filter(|_| matches!(Limit::of(error), Some(Limit::Operations | Limit::Work)));
        at = endless.or(trace.last_statement()).map_or(at, |(file, position)| (file.to_string(), position));
    }
    let text = files.get(&at.0).map_or("", |file| &file.text);
    Failure { problem: locate(describe(engine, error, &at.0, files), &at.0, text, at.1), is_limit }
}

fn describe(engine: &Engine, error: &EvalAltResult, file: &str, files: &Files) -> Diagnostic {
    match error {
        EvalAltResult::ErrorRuntime(value, _) => value.clone().try_cast().unwrap_or_else(|| {
            Diagnostic::error(format!("the script threw: {value}"), "mend what led to this `throw`, or catch it")
        }),
        _ if let Some(limit) = Limit::of(error) => limit.problem(),
        EvalAltResult::ErrorTooManyModules(_) => Diagnostic::error(
            format!("the script went past the limit of {MAX_IMPORTS} imports in one call"),
            "import each file once, at the top level",
        ),
        EvalAltResult::ErrorStackOverflow(_) => Diagnostic::error(
            format!("calls are nested past the limit of {MAX_DEPTH}"),
            "give the recursion a way to end, or write a loop",
        ),
        EvalAltResult::ErrorFunctionNotFound(signature, _) => unknown_function(engine, signature, files),
        EvalAltResult::ErrorVariableNotFound(name, _) => unknown_variable(name, files.get(file), &[]),
        EvalAltResult::ErrorUnboundThis(_) => Diagnostic::error(
            "there is no `this` here",
            "from a hook, call the function as `this.name(...)`; in `state`, return a map",
        ),
        EvalAltResult::ErrorDotExpr(message, _) if message.contains("'()'") => Diagnostic::error(
            format!("{} of `()`", message.split(" - ").next().unwrap_or(message)),
            MISSING_VALUE_REMEDY,
        ),
        EvalAltResult::ErrorDotExpr(message, _) if !message.is_empty() => bad_property(message),
        _ => {
            let message = error.to_string();
            let cause = message.strip_suffix(&format!(" ({})", error.position())).unwrap_or(&message);
            Diagnostic::error(cause, "check the values that reach this line; `print` shows them")
        }
    }
}

/// Rhai gives the property's name and its owner's type only within its message.
fn bad_property(message: &str) -> Diagnostic {
    let name = message.split('\'').nth(1).unwrap_or_default();
    let is_read = message.starts_with("Unknown property");
    let remedy = if name == "length" && message.contains("'entity'") {
        "`length` is a reading; to winch a rope or a spring, set its `rest_length`".to_owned()
    } else if is_read && !receivers_of(name).is_empty() {
        format!("`{name}` is a function; if you meant that, {}", call_remedy(name))
    } else {
        "check its spelling and the value that it is asked of; readings cannot be set".to_owned()
    };
    Diagnostic::error(message.split(" - ").next().unwrap_or(message), remedy)
}

/// Rhai reads a missing key as `()` and fails only where that is used. If the failing line reads such a key, this
/// rewrites the error to name it.
pub fn blame_missing_key(problem: &mut Diagnostic, this: &Map) {
    let involves_unit = problem.cause.contains("()") || problem.cause.contains("iterable");
    let Some(line) = problem.location.as_ref().map(|at| &at.excerpt).filter(|_| involves_unit) else { return };
    let missing = line.split("this.").skip(1).find_map(|rest| {
        let (key, after) = rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len()));
        let after = after.trim_start();
        let is_read = !after.starts_with(['(', '?', '=']);
        (is_read && !key.is_empty() && !this.contains_key(key)).then_some(key)
    });
    let Some(key) = missing else { return };
    let advice = format!("add it to `state()`, as in `fn state() {{ #{{ {key}: 0 }} }}`");
    problem.cause = format!("`this.{key}` has no value");
    problem.remedy = match closest(key, this.keys().map(|known| known.as_str())) {
        Some(likely) => format!("did you mean `this.{likely}`? If not, {advice}"),
        None => advice,
    };
}

fn unknown_function(engine: &Engine, signature: &str, files: &Files) -> Diagnostic {
    let (path, arguments) = signature.split_once(" (").unwrap_or((signature, ")"));
    let name = path.rsplit("::").next().unwrap_or(path);
    let built_in = engine.collect_fn_metadata(None, |function| Some(function.metadata.name.to_string()), true);
    let written = files.values().flat_map(|file| file.ast.iter_fn_def()).map(|function| function.name.to_string());
    let known: BTreeSet<_> = written.chain(built_in).filter(|known| !known.contains('$')).collect();
    if known.contains(name) || !name.starts_with(char::is_alphabetic) {
        let remedy = match Vec::from_iter(super::reference::forms_of(name)).join("` or `") {
            _ if arguments.contains("()") => MISSING_VALUE_REMEDY.into(),
            forms if forms.is_empty() => "check the number and the types of its arguments".into(),
            forms => format!("check the number and the types of its arguments: write `{forms}`"),
        };
        return Diagnostic::error(format!("`{path}` does not take ({arguments}"), remedy);
    }
    let remedy = match closest(name, known.iter().map(String::as_str)) {
        Some(likely) => format!("did you mean `{likely}`?"),
        None => format!("define it with `fn {name}(...)`"),
    };
    Diagnostic::error(format!("there is no function `{path}`"), remedy)
}
