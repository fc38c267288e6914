//! The ops on matrices. A matrix's scalars are its columns, one after another.

use super::scalars::float_lanes;
use crate::base::float::{FloatOp, Format};
use crate::frontend::float_ops::Floats;
use crate::kernel::ir::{Builder, Value};
use crate::syntax::Type;
use crate::syntax::spirv::Shape;

const MOST_COLUMNS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
struct Size {
    rows: usize,
    columns: usize,
    format: Format,
}

impl Size {
    /// A vector is one column, and a scalar one row of that.
    fn of(ty: &Type) -> Option<Self> {
        let (column, columns) = match ty.shape() {
            Shape::Array { element, length, .. } if ty.is_matrix() => (element, length? as usize),
            _ => (ty, 1),
        };
        let (rows, format) = float_lanes(column)?;
        (rows.max(columns) <= MOST_COLUMNS).then_some(Self { rows, columns, format })
    }

    fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, ..self }
    }

    /// The factors of a product. Where a vector stands for a row, it is transposed.
    fn factors(name: &str, a: Self, b: Self) -> (Self, Self) {
        match name {
            "VectorTimesMatrix" => (a.transposed(), b),
            "OuterProduct" => (a, b.transposed()),
            _ => (a, b),
        }
    }
}

pub fn fits(name: &str, operands: &[&Type], result: &Type) -> bool {
    let sizes: Option<Vec<Size>> = operands.iter().map(|ty| Size::of(ty)).collect();
    let (Some(sizes), Some(result)) = (sizes, Size::of(result)) else { return false };
    let scalar = Size { rows: 1, columns: 1, ..result };
    match (name, &sizes[..]) {
        ("Transpose", &[a]) => result == a.transposed(),
        ("GL.Determinant", &[a]) => {
            a == a.transposed() && result == scalar && a.format == result.format
        }
        ("GL.MatrixInverse", &[a]) => a == a.transposed() && result == a && a.rows > 1,
        ("MatrixTimesScalar", &[a, b]) => result == a && b == scalar,
        (_, &[a, b]) if name.contains("Times") || name == "OuterProduct" => {
            let (a, b) = Size::factors(name, a, b);
            let product = Size { columns: b.columns, ..a };
            let expected = if name == "VectorTimesMatrix" { product.transposed() } else { product };
            a.columns == b.rows && a.format == b.format && result == expected
        }
        _ => false,
    }
}

pub fn lower(
    builder: &mut Builder,
    name: &str,
    operands: &[&[Value]],
    types: &[&Type],
) -> Vec<Value> {
    let size = |operand: usize| Size::of(types[operand]).expect("the types were verified");
    let (a, rows) = (operands[0], size(0).rows);
    let floats = &mut Floats { builder, format: size(0).format };
    let scaled = |floats: &mut Floats, all: &[Value], factor: Value| {
        all.iter().map(|&element| floats.apply(FloatOp::Mul, &[element, factor])).collect()
    };
    match name {
        "Transpose" => transposed(a, rows),
        "MatrixTimesScalar" => scaled(floats, a, operands[1][0]),
        "GL.Determinant" => vec![determinant(floats, a, rows)],
        "GL.MatrixInverse" => {
            let cofactors = Vec::from_iter((0..a.len()).map(|at| cofactor(floats, a, rows, at)));
            let fraction = [floats.number(1.0), floats.dot(&a[..rows], &cofactors)];
            let reciprocal = floats.apply(FloatOp::Div, &fraction);
            scaled(floats, &transposed(&cofactors, rows), reciprocal)
        }
        _ => {
            let (left, right) = Size::factors(name, size(0), size(1));
            let by_rows = transposed(a, left.rows);
            let columns = operands[1].chunks(right.rows);
            let pairs =
                columns.flat_map(|column| by_rows.chunks(right.rows).map(move |row| (row, column)));
            pairs.map(|(row, column)| floats.dot(row, column)).collect()
        }
    }
}

fn transposed(matrix: &[Value], rows: usize) -> Vec<Value> {
    (0..rows).flat_map(|row| matrix[row..].iter().step_by(rows).copied()).collect()
}

/// Expands along the first column.
fn determinant(floats: &mut Floats, matrix: &[Value], rows: usize) -> Value {
    if rows == 1 {
        return matrix[0];
    }
    let cofactors = Vec::from_iter((0..rows).map(|at| cofactor(floats, matrix, rows, at)));
    floats.dot(&matrix[..rows], &cofactors)
}

/// Of the element at position `at`.
fn cofactor(floats: &mut Floats, matrix: &[Value], rows: usize, at: usize) -> Value {
    let (column, row) = (at / rows, at % rows);
    let kept = (0..matrix.len()).filter(|other| other / rows != column && other % rows != row);
    let minor = determinant(floats, &Vec::from_iter(kept.map(|other| matrix[other])), rows - 1);
    if (row + column) % 2 == 0 { minor } else { floats.apply(FloatOp::Neg, &[minor]) }
}
