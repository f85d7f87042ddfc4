//! Rewrites statements and expressions so that they charge the meter. They give the same values and errors as before.
//!
//! Nothing here declares a variable that a script's code can be in the scope of, since Rhai finds variables by their
//! offsets from the end of the scope.

use super::builtins::returns_data;
use super::functions::{Functions, native_call};
use super::probes::{COPY_FUNCTION, IN_PLACE, PREFIX, kind, step};
use super::{OPERATION, size};
use rhai::{ASTFlags, Expr, FlowControl, FnCallExpr, Namespace, Position, Stmt, StmtBlock};
use std::mem::take;
use std::num::NonZeroUsize;

/// The result of `+` or `-` is no larger than its operands, which are charged. To spare arithmetic a charge for each
/// operator, only one in this many of a chain has its result charged.
const SUMS_PER_CHARGE: usize = 4;

pub struct Instrumenter<'a> {
    pub functions: Functions<'a>,
    /// How many loops of the current function are around the current statement.
    pub loop_depth: usize,
}

impl Instrumenter<'_> {
    pub fn statements(&mut self, statements: impl IntoIterator<Item = Stmt>) -> Vec<Stmt> {
        let mut rewritten = Vec::new();
        for mut statement in statements {
            self.statement(&mut statement, &mut rewritten);
            rewritten.push(statement);
        }
        rewritten
    }

    pub fn block(&mut self, block: &mut StmtBlock) {
        *block.statements_mut() = self.statements(take(block.statements_mut())).into();
    }

    /// `before` takes the statements that must run first.
    fn statement(&mut self, statement: &mut Stmt, before: &mut Vec<Stmt>) {
        let position = statement.position();
        match statement {
            Stmt::If(flow, _) => {
                self.expression(&mut flow.expr);
                self.block(&mut flow.body);
                self.block(&mut flow.branch);
            }
            Stmt::While(flow, _) | Stmt::Do(flow, ..) => self.loop_statement(flow, position, before),
            Stmt::For(parts, _) => self.loop_statement(&mut parts.2, position, before),
            Stmt::Switch(parts, _) => {
                let (value, cases) = &mut **parts;
                self.expression(value);
                for case in &mut cases.expressions {
                    self.expression(&mut case.lhs);
                    self.expression(&mut case.rhs);
                }
                if !cases.ranges.is_empty() {
                    precede(value, kind::WORK, "", cases.ranges.len() * size::ITEM as usize);
                }
            }
            Stmt::TryCatch(flow, _) => self.try_catch(flow, position),
            Stmt::Var(parts, ..) => self.expression(&mut parts.1),
            Stmt::Assignment(parts) => self.assignment(&parts.0, &mut parts.1, before),
            Stmt::FnCall(call, _) => {
                let mut expression = Expr::FnCall(std::mem::replace(call, native_call(COPY_FUNCTION, None)), position);
                self.expression(&mut expression);
                *statement = match expression {
                    Expr::FnCall(call, position) => Stmt::FnCall(call, position),
                    other => Stmt::Expr(other.into()),
                };
            }
            Stmt::Block(block) => self.block(block),
            Stmt::Expr(value) | Stmt::BreakLoop(Some(value), ..) | Stmt::Return(Some(value), ..) => {
                self.expression(value);
            }
            Stmt::Share(variables) => {
                before
                    .extend(variables.iter().map(|(name, _)| probe_statement(kind::CAPTURE, &name.name, 0, position)));
            }
            _ => {}
        }
    }

    fn loop_statement(&mut self, flow: &mut FlowControl, position: Position, before: &mut Vec<Stmt>) {
        self.loop_depth += 1;
        before.push(probe_statement(kind::LOOP, "", self.loop_depth, position));
        self.expression(&mut flow.expr);
        self.block(&mut flow.body);
        if flow.body.is_empty() {
            // The probe's operations are refunded, so an empty iteration would otherwise cost nothing.
            flow.body.statements_mut().push(Stmt::Noop(position));
        }
        flow.body.statements_mut().insert(0, probe_statement(kind::ITERATION, "", self.loop_depth, position));
        self.loop_depth -= 1;
    }

    fn try_catch(&mut self, flow: &mut FlowControl, position: Position) {
        self.block(&mut flow.body);
        self.block(&mut flow.branch);
        if let Expr::Variable(error, ..) = &flow.expr {
            return flow.branch.statements_mut().insert(0, probe_statement(kind::CATCH, &error.1, 0, position));
        }
        // The probe needs the error, so an inner `try` catches it by name and throws it again.
        let block = |statements: Vec<Stmt>| StmtBlock::new(statements, position, position);
        let rethrow = Stmt::Return(None, ASTFlags::BREAK, position);
        let inner = FlowControl {
            expr: variable("error".to_owned(), 0, position),
            body: std::mem::replace(&mut flow.body, StmtBlock::NONE),
            branch: block(vec![probe_statement(kind::CATCH, "error", 0, position), rethrow]),
        };
        flow.body = block(vec![Stmt::TryCatch(inner.into(), position)]);
    }

    pub fn expression(&mut self, expression: &mut Expr) {
        self.operand(expression, 1);
    }

    /// `sums` counts the uncharged `+` and `-` operators that the value will pass through, with this one.
    fn operand(&mut self, expression: &mut Expr, sums: usize) {
        match expression {
            Expr::Variable(..) | Expr::ThisPtr(_) => match root_name(expression) {
                None => charge(expression),
                // The variable resolver charges these.
                Some(_) if has_index(expression) => {}
                Some(name) => precede(expression, kind::READ, &name, 0),
            },
            Expr::StringConstant(text, _) if text.len() as u64 > OPERATION => charge(expression),
            Expr::Array(parts, _) | Expr::InterpolatedString(parts, _) => {
                parts.iter_mut().for_each(|part| self.expression(part));
                charge(expression);
            }
            Expr::Map(parts, _) => {
                parts.0.iter_mut().for_each(|(_, part)| self.expression(part));
                charge(expression);
            }
            Expr::And(parts, _) | Expr::Or(parts, _) | Expr::Coalesce(parts, _) => {
                parts.iter_mut().for_each(|part| self.expression(part));
            }
            Expr::DynamicConstant(value, _) => self.closure(value),
            Expr::Stmt(block) => self.block(block),
            Expr::Dot(..) | Expr::Index(..) => self.read_chain(expression),
            Expr::FnCall(call, _) => {
                let is_sum = call.is_operator_call() && matches!(call.name.as_str(), "+" | "-");
                let is_charged = if is_sum { sums == SUMS_PER_CHARGE } else { self.makes_data(call) };
                let first = self.arguments(call, if is_sum { sums % SUMS_PER_CHARGE + 1 } else { 1 });
                if let Some((kind, path)) = first {
                    precede(expression, kind, &path, 0);
                }
                if is_charged {
                    charge(expression);
                }
            }
            _ => {}
        }
    }

    /// Only built-in functions need a charge: a script's own was charged for its result as it made it.
    pub fn makes_data(&self, call: &FnCallExpr) -> bool {
        !call.is_operator_call() && !call.is_qualified() && returns_data(&call.name)
    }

    /// Returns the probe, if any, that must precede the call. A variable that is the first argument has to stay a
    /// plain variable, or Rhai would not pass it by reference.
    fn arguments(&mut self, call: &mut FnCallExpr, sums: usize) -> Option<(u8, String)> {
        let is_native = !call.is_qualified() && !self.functions.defines(&call.name, call.args.len());
        let (first, rest) = call.args.split_first_mut()?;
        if call.name == "curry" {
            // The parser makes this call of a closure and the variables that it captures.
            self.expression(first);
            rest.iter_mut().for_each(strip_index);
            return None;
        }
        rest.iter_mut().for_each(|argument| self.operand(argument, sums));
        match root_name(first) {
            // A closure that has captured itself cannot be measured, so one that is only called is not.
            Some(name) if is_native && call.name == "call" => {
                strip_index(first);
                Some((kind::READ, format!("{name} {}call", char::from(step::METHOD))))
            }
            Some(name) if is_native && IN_PLACE.contains(&call.name.as_str()) => {
                strip_index(first);
                Some((kind::ARGUMENT, format!("{name} {}{}", char::from(step::METHOD), call.name)))
            }
            Some(name) => (!has_index(first)).then_some((kind::READ, name)),
            None => {
                self.operand(first, sums);
                None
            }
        }
    }
}

/// The name of `this`, or of a variable that is in no module.
pub fn root_name(expression: &Expr) -> Option<String> {
    match expression {
        Expr::ThisPtr(_) => Some("this".to_owned()),
        Expr::Variable(parts, ..) if parts.2.is_empty() => Some(parts.1.to_string()),
        _ => None,
    }
}

pub fn has_index(expression: &Expr) -> bool {
    matches!(expression, Expr::Variable(parts, short, _) if parts.0.is_some() || short.is_some())
}

/// Marks a variable as used in place. Rhai then finds it by its name.
pub fn strip_index(expression: &mut Expr) {
    if let Expr::Variable(parts, short, _) = expression {
        (parts.0, *short) = (None, None);
    }
}

pub fn variable(name: String, index: usize, position: Position) -> Expr {
    Expr::Variable((NonZeroUsize::new(index), name.into(), Namespace::default(), 0).into(), None, position)
}

pub fn probe(kind: u8, arguments: &str, number: usize, position: Position) -> Expr {
    variable(format!("{PREFIX}{}{arguments}", char::from(kind)), number, position)
}

fn probe_statement(kind: u8, arguments: &str, number: usize, position: Position) -> Stmt {
    Stmt::Expr(probe(kind, arguments, number, position).into())
}

/// Makes `probe ?? expression`.
pub fn precede(expression: &mut Expr, kind: u8, arguments: &str, number: usize) {
    let (probe, position) = (probe(kind, arguments, number, expression.start_position()), expression.position());
    *expression = Expr::Coalesce(Box::new([probe, take(expression)].into_iter().collect()), position);
}

/// Passes the expression's value to a function.
pub fn wrap(expression: &mut Expr, function: &str) {
    let position = expression.start_position();
    *expression = Expr::FnCall(native_call(function, Some(take(expression))), position);
}

pub fn charge(expression: &mut Expr) {
    wrap(expression, COPY_FUNCTION);
}
