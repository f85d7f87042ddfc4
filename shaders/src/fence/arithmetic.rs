//! The exact form of each operation on scalars and vectors.

use super::builder::{Builder, Operation, State, Value};
use super::library;
use naga::common::wgsl::TryToWgsl;
use naga::{BinaryOperator, Literal, MathFunction, ScalarKind};

impl Builder<'_> {
    /// Emits an operation so that every GPU gives the same bits. `None` if it has no exact form.
    pub fn exact(&mut self, operation: Operation, operands: &[Value]) -> Option<Value> {
        match operation {
            // These move bits without reading them as numbers.
            Operation::Select | Operation::Bitcast(_) => return Some(self.native(operation, operands)),
            Operation::Convert(ScalarKind::Float) if !operands[0].is_float() => {
                // Mesa turns `f32(i32(x))` into `trunc(x)`, which can be -0.
                let converted = self.native(operation, operands);
                return Some(self.call("flush", &[converted]));
            }
            _ if !operands[0].is_float() => return Some(self.native(operation, operands)),
            _ => {}
        }
        let operands: Vec<_> = operands.iter().map(|operand| self.settled(*operand)).collect();
        Some(match operation {
            Operation::Unary(_) => self.call("negate", &operands),
            Operation::Binary(BinaryOperator::Add) => self.call("add", &operands),
            Operation::Binary(BinaryOperator::Subtract) => {
                // A driver that could prove the left side zero would negate the right side, and so make a -0.
                let is_fenced = operands[0].state == State::Fenced;
                let left = if is_fenced { operands[0] } else { self.call("fence", &operands[..1]) };
                self.call("subtract", &[left, operands[1]])
            }
            Operation::Binary(BinaryOperator::Multiply) => self.call("multiply", &operands),
            Operation::Binary(BinaryOperator::Divide) if operands[0].size.is_some() && operands[1].size.is_none() => {
                let one = self.literal(Literal::F32(1.0));
                let reciprocal = self.call("divide", &[one, operands[1]]);
                self.call("multiply", &[operands[0], reciprocal])
            }
            Operation::Binary(BinaryOperator::Divide) => self.call("divide", &operands),
            Operation::Binary(BinaryOperator::Modulo) => return None,
            Operation::Math(function) => self.built_in(function, &operands)?,
            _ => self.native(operation, &operands),
        })
    }

    /// Flushes a value unless it is known to be settled.
    pub fn settled(&mut self, value: Value) -> Value {
        if value.state == State::Unsettled { self.call("flush", &[value]) } else { value }
    }

    fn built_in(&mut self, function: MathFunction, operands: &[Value]) -> Option<Value> {
        use MathFunction::{Abs, Ceil, Dot, Floor, Length, Max, Min, Round, Trunc};
        Some(match function {
            Abs | Min | Max | Floor => self.native(Operation::Math(function), operands),
            // These take a small negative number to -0.
            Ceil | Round | Trunc => {
                let whole = self.native(Operation::Math(function), operands);
                self.call("flush", &[whole])
            }
            Length if operands[0].size.is_none() => self.native(Operation::Math(Abs), operands),
            Dot => self.dot(operands[0], operands[1]),
            _ => self.inline(library::find(&format!("exact_{}", function.try_to_wgsl()?))?, operands),
        })
    }

    /// The dot product of settled vectors, summed from the first component to the last.
    pub fn dot(&mut self, left: Value, right: Value) -> Value {
        let products = self.call("multiply", &[left, right]);
        let terms: Vec<_> = (0..left.size.map_or(0, u32::from)).map(|index| self.component(products, index)).collect();
        self.sum(&terms)
    }

    pub fn sum(&mut self, terms: &[Value]) -> Value {
        terms[1..].iter().fold(terms[0], |sum, term| self.call("add", &[sum, *term]))
    }
}
