//! One version of one script, compiled with all its imports. It is immutable once loaded.
//!
//! Each file's top level runs again before every call, so it cannot hold state.

use super::call::Call;
use super::engine::ENGINE;
use super::errors::{self, Failure};
use super::staged_world::StagedWorld;
use super::state::ScriptState;
use super::{meter, tokens, trace};
use halyard_core::sources::ScriptSources;
use halyard_core::{Diagnostic, names};
use rhai::{AST, ASTNode, CallFnOptions, Dynamic, EvalAltResult, Expr, Map, Position, Scope, Stmt};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Hook {
    pub name: &'static str,
    pub parameters: &'static [&'static str],
}

impl Hook {
    const STATE: Self = Self { name: "state", parameters: &[] };
    pub const START: Self = Self { name: "start", parameters: &["world"] };
    pub const TICK: Self = Self { name: "tick", parameters: &["world"] };
    pub const ON_BREAK: Self = Self { name: "on_break", parameters: &["world", "event"] };
    pub const ON_YIELD: Self = Self { name: "on_yield", parameters: &["world", "event"] };
    pub const ON_CONTACT: Self = Self { name: "on_contact", parameters: &["world", "event"] };
    pub const ON_KEY: Self = Self { name: "on_key", parameters: &["world", "event"] };
    pub const ON_TIMER: Self = Self { name: "on_timer", parameters: &["world", "name"] };
    pub const ALL: [Self; 8] = [
        Self::STATE,
        Self::START,
        Self::TICK,
        Self::ON_BREAK,
        Self::ON_YIELD,
        Self::ON_CONTACT,
        Self::ON_KEY,
        Self::ON_TIMER,
    ];
}

pub struct File {
    pub text: String,
    /// The unmodified tree, for lints and messages.
    pub ast: AST,
    /// The tree that runs, instrumented for the meter.
    pub runnable: AST,
    /// Its index in the order in which the program's files were compiled.
    pub number: usize,
}

impl File {
    pub fn new(text: &str, ast: AST, number: usize) -> Self {
        Self { text: text.to_owned(), runnable: meter::instrumented(&ast, number), ast, number }
    }
}

pub type Files = BTreeMap<String, File>;

pub struct Program {
    pub root: String,
    files: Arc<Files>,
    /// What `state` returned.
    pub defaults: ScriptState,
    /// What was printed while loading.
    pub load_prints: Vec<String>,
    /// Problems that did not stop it from loading.
    pub load_diagnostics: Vec<Diagnostic>,
    /// How many lines the top level prints on each run. They are reported once, in `load_prints`.
    top_level_prints: usize,
}

impl Program {
    pub fn load(root: &str, sources: &ScriptSources) -> Result<Self, Diagnostic> {
        let files = compile(root, sources)?;
        let mut program = Self {
            root: root.to_owned(),
            load_diagnostics: check_hooks(root, &files[root])?,
            files: Arc::new(files),
            defaults: ScriptState::default(),
            load_prints: Vec::new(),
            top_level_prints: 0,
        };
        let staged = StagedWorld::new(Arc::default());
        let (mut call, result) = program.evaluate(&staged, |ast| ENGINE.run_ast(ast));
        result.map_err(|failure| failure.problem)?;
        let top_level_prints = call.prints.len();
        if program.defines(Hook::STATE) {
            let result;
            (call, result) = program.evaluate(&staged, |ast| ENGINE.call_fn(&mut Scope::new(), ast, "state", ()));
            program.defaults = program.capture_state(Hook::STATE, result).map_err(|failure| failure.problem)?;
        }
        program.load_diagnostics.extend(call.failed_assertions.into_values());
        Ok(Self { load_prints: call.prints, top_level_prints, ..program })
    }

    pub fn is_from(&self, sources: &ScriptSources) -> bool {
        self.files.iter().all(|(name, file)| sources.files.get(name) == Some(&file.text))
    }

    /// Whether any of its files has this name in a call of `param`.
    pub fn names_param(&self, name: &str) -> bool {
        self.files.values().any(|file| super::params::declared_names(&file.text).any(|written| written == Some(name)))
    }

    pub fn defines(&self, hook: Hook) -> bool {
        position_of(&self.files[&self.root].ast, hook.name).is_some()
    }

    /// Runs a hook on copies of `this` and `staged`, and returns the modified copies.
    pub fn call(
        &self,
        hook: Hook,
        this: Map,
        arguments: Vec<Dynamic>,
        staged: &StagedWorld,
    ) -> (Call, Result<ScriptState, Failure>) {
        let (mut call, mut result) = self.evaluate(staged, |ast| {
            let mut this = Dynamic::from_map(this.clone());
            let options = CallFnOptions::new().bind_this_ptr(&mut this);
            let _: Dynamic =
                ENGINE.call_fn_with_options(options, &mut Scope::new(), ast, hook.name, arguments.clone())?;
            Ok(this)
        });
        if let Err(failure) = &mut result {
            errors::blame_missing_key(&mut failure.problem, &this);
        }
        call.prints.drain(..self.top_level_prints.min(call.prints.len()));
        (call, self.capture_state(hook, result))
    }

    fn evaluate<T>(
        &self,
        staged: &StagedWorld,
        work: impl Fn(&AST) -> Result<T, Box<EvalAltResult>>,
    ) -> (Call, Result<T, Failure>) {
        let run =
            |files: &Arc<Files>| Call::new(files.clone(), staged.clone()).run(|| work(&files[&self.root].runnable));
        let (call, result) = run(&self.files);
        let explain = |error: Box<EvalAltResult>| {
            let retrace = || run(&Arc::new(trace::instrumented(&self.files))).0.trace;
            errors::explain(&ENGINE, &error, &self.root, &self.files, retrace)
        };
        (call, result.map_err(explain))
    }

    fn capture_state(&self, hook: Hook, this: Result<Dynamic, Failure>) -> Result<ScriptState, Failure> {
        ScriptState::from_this(this?).map_err(|problem| {
            let file = &self.files[&self.root];
            let position = position_of(&file.ast, hook.name).unwrap_or(Position::NONE);
            Failure { problem: errors::locate(problem, &self.root, &file.text, position), is_limit: false }
        })
    }
}

/// The names of the files that `text` imports; none if it does not parse.
pub fn imports(file: &str, text: &str) -> Vec<String> {
    let found = super::engine::with_large_stack(|| tokens::compile(text).map(|ast| import_statements(&ast)));
    found.into_iter().flatten().filter_map(|(path, _)| Some(imported_name(file, &path?))).collect()
}

/// The file that `import "path"` means in the file `importer`.
pub fn imported_name(importer: &str, path: &str) -> String {
    let path = if path.ends_with(".rhai") { path.to_owned() } else { format!("{path}.rhai") };
    names::beside(importer, &path)
}

/// The path of each `import`, or `None` where it is computed.
fn import_statements(ast: &AST) -> Vec<(Option<String>, Position)> {
    let mut found = Vec::new();
    ast.walk(&mut |nodes| {
        if let Some(ASTNode::Stmt(Stmt::Import(import, position))) = nodes.last() {
            let path = if let Expr::StringConstant(path, _) = &import.0 { Some(path.to_string()) } else { None };
            found.push((path, *position));
        }
        true
    });
    // Functions are walked in hash order.
    found.sort_by_key(|(_, position)| *position);
    found
}

/// A script and all that it imports.
pub fn compile(root: &str, sources: &ScriptSources) -> Result<Files, Diagnostic> {
    let mut files = Files::new();
    compile_with_imports(root, sources, &mut Vec::new(), &mut files).map(|()| files)
}

fn compile_with_imports(
    name: &str,
    sources: &ScriptSources,
    importers: &mut Vec<String>,
    files: &mut Files,
) -> Result<(), Diagnostic> {
    let missing = |name: &str| {
        Diagnostic::error(format!("there is no script \"{name}\""), "a path is relative to the file that it stands in")
    };
    let text = sources.files.get(name).ok_or_else(|| missing(name))?;
    super::nesting::check(text).map_err(|problem| problem.in_file(name))?;
    let mut ast = tokens::compile(text).map_err(|error| errors::syntax_error(&error, name, text))?;
    ast.set_source(name);
    importers.push(name.to_owned());
    for (path, position) in import_statements(&ast) {
        let here = |problem| errors::locate(problem, name, text, position);
        let computed =
            || Diagnostic::error("the path of an import cannot be computed", "write `import \"file\" as name;`");
        let imported = imported_name(name, &path.ok_or_else(|| here(computed()))?);
        if importers.contains(&imported) {
            let cause = format!("these scripts import each other: {} -> {imported}", importers.join(" -> "));
            return Err(here(Diagnostic::error(cause, "move what they share into a file of its own")));
        }
        if !sources.files.contains_key(&imported) {
            return Err(here(missing(&imported)));
        }
        if !files.contains_key(&imported) {
            compile_with_imports(&imported, sources, importers, files)?;
        }
    }
    importers.pop();
    files.insert(name.to_owned(), File::new(text, ast, files.len()));
    Ok(())
}

fn position_of(ast: &AST, function: &str) -> Option<Position> {
    ast.iter_fn_def().filter(|known| known.name == function).map(|known| known.body.start_position()).min()
}

/// Fails if a hook has the wrong parameters. Returns a warning for each function that looks like a misspelt hook.
pub fn check_hooks(name: &str, File { text, ast, .. }: &File) -> Result<Vec<Diagnostic>, Diagnostic> {
    let mut functions: Vec<_> = ast.iter_fn_def().collect();
    functions.sort_by_key(|function| function.body.start_position());
    let mut warnings = Vec::new();
    for hook in Hook::ALL {
        let remedy = format!("write `fn {}({})`", hook.name, hook.parameters.join(", "));
        if let Some(position) = position_of(ast, hook.name) {
            if !functions.iter().any(|known| known.name == hook.name && known.params.len() == hook.parameters.len()) {
                let problem = Diagnostic::error(format!("the hook `{}` has the wrong parameters", hook.name), remedy);
                return Err(errors::locate(problem, name, text, position));
            }
            continue;
        }
        for function in &functions {
            let is_alike = strsim::osa_distance(&function.name.to_lowercase(), hook.name) <= 2;
            let is_hook = Hook::ALL.iter().any(|other| function.name == other.name);
            if is_alike && !is_hook && text.matches(&format!("{}(", function.name)).count() <= 1 {
                let cause = format!("`{}` is not a hook, and nothing calls it", function.name);
                let problem = Diagnostic::warning(cause, &remedy);
                warnings.push(errors::locate(problem, name, text, function.body.start_position()));
            }
        }
    }
    Ok(warnings)
}
