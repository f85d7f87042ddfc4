//! Instruments a file's functions, and gives its closures names that are the same in every process.
//!
//! Rhai names a closure by a hash whose seed is random, or else global to the process, and scripts can read that name.
//! Here closures are numbered in the order in which they are met.

use super::instrument::{Instrumenter, variable};
use rhai::{
    AST, Dynamic, Engine, Expr, FnCallExpr, FnCallHashes, FnPtr, Module, Namespace, Position, ScriptFuncDef, Stmt,
    StmtBlock,
};
use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::LazyLock;

/// Rhai takes a function to be a closure if its name starts with this.
const CLOSURE_PREFIX: &str = "anon$";

static PLAIN_ENGINE: LazyLock<Engine> = LazyLock::new(Engine::new_raw);

pub struct Functions<'a> {
    file_number: usize,
    /// By name and arity. Functions with a typed `this` are left out, since a call may resolve to another.
    named: BTreeSet<(&'a str, usize)>,
    /// By the name that Rhai gave.
    closures: BTreeMap<&'a str, &'a ScriptFuncDef>,
    closure_count: usize,
    rewritten: Module,
}

impl Functions<'_> {
    pub fn defines(&self, name: &str, parameters: usize) -> bool {
        self.named.contains(&(name, parameters))
    }
}

/// The tree to run in place of `ast`. `file_number` sets it apart from the other files of its program.
pub fn instrumented(ast: &AST, file_number: usize) -> AST {
    let (closures, mut named): (Vec<_>, Vec<_>) =
        ast.iter_fn_def().map(|function| &**function).partition(|function| function.name.starts_with(CLOSURE_PREFIX));
    named.sort_by_key(|function| (&function.name, function.params.len(), &function.this_type));
    let untyped = named.iter().filter(|function| function.this_type.is_none());
    let functions = Functions {
        file_number,
        named: untyped.map(|function| (function.name.as_str(), function.params.len())).collect(),
        closures: closures.into_iter().map(|closure| (closure.name.as_str(), closure)).collect(),
        closure_count: 0,
        rewritten: Module::new(),
    };
    let mut instrumenter = Instrumenter { functions, loop_depth: 0 };
    let statements = instrumenter.statements(ast.statements().iter().cloned());
    named.into_iter().for_each(|function| instrumenter.function(function.clone()));
    let mut rewritten = AST::new(statements, instrumenter.functions.rewritten);
    rewritten.set_source(ast.source().unwrap_or_default());
    rewritten
}

impl Instrumenter<'_> {
    fn function(&mut self, function: ScriptFuncDef) {
        let outer_depth = mem::take(&mut self.loop_depth);
        // Rhai exports the field that holds a body, but not its type, `enum ScriptFuncPayload { Statements(StmtBlock) }`,
        // so safe code can neither match nor make one.
        // SAFETY: `transmute` compiles only if the enum is as large as a `StmtBlock`. The field of `Statements` then fills
        // it, and any block may be stored there through a reference, so the two have the same bytes. The parser makes no
        // other variant. `Cargo.toml` holds Rhai to the versions that have this one.
        let mut body: StmtBlock = unsafe { mem::transmute(function.body) };
        self.block(&mut body);
        #[expect(clippy::missing_transmute_annotations, reason = "the type cannot be named")]
        // SAFETY: as above.
        let body = unsafe { mem::transmute(body) };
        self.functions.rewritten.set_script_fn(ScriptFuncDef { body, ..function });
        self.loop_depth = outer_depth;
    }

    /// If `constant` points to a closure, rewrites that and points to it by its new name.
    pub fn closure(&mut self, constant: &mut Dynamic) {
        let name = constant.read_lock::<FnPtr>().map(|pointer| pointer.fn_name().to_owned());
        let Some(&closure) = name.and_then(|name| self.functions.closures.get(name.as_str())) else { return };
        let name = format!("{CLOSURE_PREFIX}{}.{}", self.functions.file_number, self.functions.closure_count);
        self.functions.closure_count += 1;
        *constant = pointer_to(&name, closure.params.len());
        self.function(ScriptFuncDef { name: name.into(), ..closure.clone() });
    }
}

/// A module with one empty function, and the hash by which Rhai finds any function of that name and arity.
fn declare(name: &str, parameters: usize) -> (Module, u64) {
    static EMPTY: LazyLock<AST> = LazyLock::new(|| PLAIN_ENGINE.compile("fn empty() {}").expect("it is well formed"));
    let empty = ScriptFuncDef::clone(EMPTY.iter_fn_def().next().expect("it has a function"));
    let params = std::iter::repeat_n("_".into(), parameters).collect();
    let mut module = Module::new();
    let hash = module.set_script_fn(ScriptFuncDef { name: name.into(), params, ..empty });
    (module, hash)
}

/// `FnPtr::new` refuses a closure's name, but Rhai makes a pointer when a function's name is read as a variable.
fn pointer_to(name: &str, parameters: usize) -> Dynamic {
    let read = Stmt::Expr(variable(name.to_owned(), 0, Position::NONE).into());
    PLAIN_ENGINE.eval_ast(&AST::new([read], declare(name, parameters).0)).expect("the function is declared")
}

/// A call of a native function of one parameter: with its `argument`, or as a method.
pub fn native_call(name: &str, argument: Option<Expr>) -> Box<FnCallExpr> {
    Box::new(FnCallExpr {
        namespace: Namespace::default(),
        name: name.into(),
        hashes: FnCallHashes::from_native_only(declare(name, 1).1),
        args: argument.into_iter().collect(),
        capture_parent_scope: false,
        op_token: None,
    })
}
