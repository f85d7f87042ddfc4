//! Appends expressions to a function under construction, with no rewriting. Scalars are splatted to match vectors.

use naga::{
    Arena, BinaryOperator, Block, Expression, GlobalVariable, Handle, Literal, MathFunction, Range, ScalarKind, Span,
    Statement, Type, TypeInner, UniqueArena, VectorSize,
};

/// What is known of a float's bits.
#[derive(Clone, Copy, PartialEq)]
pub enum State {
    /// It may be subnormal or -0.
    Unsettled,
    /// It is neither, but the driver may be able to infer its value.
    Settled,
    /// It is settled, and opaque to the driver's optimiser.
    Fenced,
}

/// A scalar or vector in the new function.
#[derive(Clone, Copy)]
pub struct Value {
    pub handle: Handle<Expression>,
    pub kind: ScalarKind,
    pub size: Option<VectorSize>,
    pub state: State,
}

impl Value {
    pub fn is_float(self) -> bool {
        self.kind == ScalarKind::Float
    }
}

/// An operation on scalars and vectors, without its operands.
#[derive(Clone, Copy)]
pub enum Operation {
    Unary(naga::UnaryOperator),
    Binary(BinaryOperator),
    Math(MathFunction),
    Convert(ScalarKind),
    Bitcast(ScalarKind),
    Select,
}

impl Operation {
    /// The operation that an expression performs, and its operands.
    pub fn of(expression: &Expression) -> Option<(Self, Vec<Handle<Expression>>)> {
        Some(match *expression {
            Expression::Unary { op, expr } => (Self::Unary(op), vec![expr]),
            Expression::Binary { op, left, right } => (Self::Binary(op), vec![left, right]),
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                (Self::Math(fun), [Some(arg), arg1, arg2, arg3].into_iter().flatten().collect())
            }
            Expression::As { expr, kind, convert: Some(_) } => (Self::Convert(kind), vec![expr]),
            Expression::As { expr, kind, convert: None } => (Self::Bitcast(kind), vec![expr]),
            Expression::Select { condition, accept, reject } => (Self::Select, vec![reject, accept, condition]),
            _ => return None,
        })
    }

    /// The inverse of [`Self::of`].
    pub fn on(self, operands: &[Handle<Expression>]) -> Expression {
        let (first, optional) = (operands[0], |index: usize| operands.get(index).copied());
        match self {
            Self::Unary(op) => Expression::Unary { op, expr: first },
            Self::Binary(op) => Expression::Binary { op, left: first, right: operands[1] },
            Self::Math(fun) => {
                Expression::Math { fun, arg: first, arg1: optional(1), arg2: optional(2), arg3: optional(3) }
            }
            Self::Convert(kind) => {
                let width = if kind == ScalarKind::Bool { naga::BOOL_WIDTH } else { 4 };
                Expression::As { expr: first, kind, convert: Some(width) }
            }
            Self::Bitcast(kind) => Expression::As { expr: first, kind, convert: None },
            Self::Select => Expression::Select { reject: first, accept: operands[1], condition: operands[2] },
        }
    }

    pub fn is_comparison(self) -> bool {
        use BinaryOperator::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
        matches!(self, Self::Binary(Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual))
    }
}

pub struct Builder<'a> {
    pub expressions: Arena<Expression>,
    /// The block that is being filled.
    pub block: Block,
    /// The source span given to new expressions.
    pub span: Span,
    /// The fence's `zero` and `tiny`, loaded once at the top of the function.
    pub uniforms: Vec<Value>,
    types: &'a mut UniqueArena<Type>,
}

impl<'a> Builder<'a> {
    /// An entry point fills the private copy `fence` from `buffer`, so that each thread reads the buffer once.
    pub fn new(
        types: &'a mut UniqueArena<Type>,
        fence: Handle<GlobalVariable>,
        buffer: Option<Handle<GlobalVariable>>,
    ) -> Self {
        let mut builder =
            Self { expressions: Arena::new(), block: Block::new(), span: Span::UNDEFINED, uniforms: Vec::new(), types };
        let pointer = builder.emit(Expression::GlobalVariable(fence));
        if let Some(buffer) = buffer {
            let source = builder.emit(Expression::GlobalVariable(buffer));
            let value = builder.emit(Expression::Load { pointer: source });
            builder.block.push(Statement::Store { pointer, value }, Span::UNDEFINED);
        }
        let words = builder.value(Expression::Load { pointer }, ScalarKind::Uint, Some(VectorSize::Quad));
        let [zero, tiny] = [0, 1].map(|index| builder.component(words, index));
        builder.uniforms = vec![zero, builder.native(Operation::Bitcast(ScalarKind::Float), &[tiny])];
        builder
    }

    /// Appends an expression, and has it evaluated at this point of the block.
    pub fn emit(&mut self, expression: Expression) -> Handle<Expression> {
        let always_in_scope = expression.needs_pre_emit();
        let handle = self.expressions.append(expression, self.span);
        if !always_in_scope {
            self.block.push(Statement::Emit(Range::new_from_bounds(handle, handle)), self.span);
        }
        handle
    }

    pub fn value(&mut self, expression: Expression, kind: ScalarKind, size: Option<VectorSize>) -> Value {
        Value { handle: self.emit(expression), kind, size, state: State::Settled }
    }

    pub fn literal(&mut self, literal: Literal) -> Value {
        self.value(Expression::Literal(literal), literal.scalar_kind(), None)
    }

    pub fn component(&mut self, vector: Value, index: u32) -> Value {
        Value { handle: self.emit(Expression::AccessIndex { base: vector.handle, index }), size: None, ..vector }
    }

    pub fn compose(&mut self, inner: TypeInner, parts: &[Value]) -> Handle<Expression> {
        let ty = self.types.insert(Type { name: None, inner }, Span::UNDEFINED);
        self.emit(Expression::Compose { ty, components: parts.iter().map(|part| part.handle).collect() })
    }

    /// Emits a component-wise operation as it is, for the driver to perform.
    pub fn native(&mut self, operation: Operation, operands: &[Value]) -> Value {
        let size = operands.iter().find_map(|operand| operand.size);
        let widen = |operand: &Value| match (operand.size, size) {
            (None, Some(size)) => self.emit(Expression::Splat { size, value: operand.handle }),
            _ => operand.handle,
        };
        let handles: Vec<_> = operands.iter().map(widen).collect();
        let kind = match operation {
            Operation::Convert(kind) | Operation::Bitcast(kind) => kind,
            _ if operation.is_comparison() => ScalarKind::Bool,
            _ => operands[0].kind,
        };
        self.value(operation.on(&handles), kind, size)
    }
}
