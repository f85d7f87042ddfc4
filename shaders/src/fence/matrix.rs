//! Expands matrix sums and products into exact operations on columns.

use super::builder::{Builder, Operation, Value};
use naga::{BinaryOperator, Expression, Handle, Scalar, TypeInner, VectorSize};

/// An operand. For a matrix, `value` has the size of a column.
#[derive(Clone, Copy)]
pub struct Operand {
    pub value: Value,
    pub columns: Option<VectorSize>,
}

impl Builder<'_> {
    /// Applies an operator that has a matrix on one side or both.
    pub fn matrix_binary(
        &mut self,
        operator: BinaryOperator,
        left: Operand,
        right: Operand,
    ) -> Option<Handle<Expression>> {
        let (lefts, rights) = (self.columns(left), self.columns(right));
        let is_product = operator == BinaryOperator::Multiply && left.value.size.and(right.value.size).is_some();
        let parts: Vec<_> = match (left.columns, right.columns) {
            (_, None) if is_product => return Some(self.transform(&lefts, rights[0]).handle),
            (None, Some(size)) if is_product => {
                let dots: Vec<_> = rights.iter().map(|column| self.dot(lefts[0], *column)).collect();
                return Some(self.compose(TypeInner::Vector { size, scalar: Scalar::F32 }, &dots));
            }
            _ if is_product => rights.iter().map(|column| self.transform(&lefts, *column)).collect(),
            _ => {
                let pairs = lefts.iter().cycle().zip(rights.iter().cycle()).take(lefts.len().max(rights.len()));
                let combine =
                    |(left, right): (&Value, &Value)| self.exact(Operation::Binary(operator), &[*left, *right]);
                pairs.map(combine).collect::<Option<_>>()?
            }
        };
        let (columns, rows) = (right.columns.or(left.columns)?, parts[0].size?);
        Some(self.compose(TypeInner::Matrix { columns, rows, scalar: Scalar::F32 }, &parts))
    }

    /// A matrix's columns, settled. A scalar or a vector counts as one column.
    fn columns(&mut self, operand: Operand) -> Vec<Value> {
        let Some(count) = operand.columns else { return vec![self.settled(operand.value)] };
        let column = |index| {
            let handle = self.emit(Expression::AccessIndex { base: operand.value.handle, index });
            self.settled(Value { handle, ..operand.value })
        };
        (0..count.into()).map(column).collect()
    }

    fn transform(&mut self, columns: &[Value], vector: Value) -> Value {
        let scale_column = |(column, index): (&Value, u32)| {
            let weight = self.component(vector, index);
            self.call("multiply", &[*column, weight])
        };
        let terms: Vec<_> = columns.iter().zip(0..).map(scale_column).collect();
        self.sum(&terms)
    }
}
