//! What a memref's type says about where its elements lie, and a vector's about its lanes.

use std::sync::Arc;

use super::Result;
use crate::base::diagnostic::Span;
use crate::base::limits::{EXTERNAL_MEMORY_ELEMENTS, VECTOR_LANES};
use crate::base::types::{MemoryType, Type as TokenType};
use crate::frontend::types::{checked_memory, is_memory_space, token_type, type_error};
use crate::syntax::{AffineMap, AffineOperator, AffineTerm, Attribute, Type};

/// Element `(i, j)` lies at `offset + i * strides[0] + j * strides[1]`. `None` stands for `?`.
pub struct Layout {
    pub offset: Option<i64>,
    pub sizes: Vec<Option<i64>>,
    pub strides: Vec<Option<i64>>,
    /// For an affine layout without strides: the map to the indices of a plain memref, and its shape.
    pub map: Option<(Arc<AffineMap>, Vec<u64>)>,
    /// An element that is a vector takes a word of the memory for each lane.
    pub element: Lanes,
}

/// A vector, or a scalar as one lane with no dimensions. Lanes count row by row.
#[derive(Clone, PartialEq)]
pub struct Lanes {
    pub shape: Vec<usize>,
    pub ty: TokenType,
}

impl Lanes {
    pub fn of(ty: &Type, span: Span) -> Result<Self> {
        let Type::Vector(vector) = ty else {
            return Ok(Self { shape: Vec::new(), ty: token_type(ty, span)? });
        };
        let lanes = vector.shape.iter().try_fold(1u64, |lanes, &extent| lanes.checked_mul(extent?));
        if !lanes.is_some_and(|lanes| (1..=VECTOR_LANES).contains(&lanes)) {
            return Err(type_error(
                ty,
                span,
                &format!("must have a fixed number of lanes, up to {VECTOR_LANES}"),
            ));
        }
        let element = Some(token_type(&vector.element, span)?).filter(TokenType::is_number);
        let shape = vector.shape.iter().flatten().map(|&extent| extent as usize).collect();
        Ok(Self { shape, ty: element.ok_or_else(|| type_error(ty, span, "must hold numbers"))? })
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }
}

/// The bytes that a scalar takes in a buffer of bytes.
pub fn bytes(width: u32) -> u32 {
    width.div_ceil(8).next_power_of_two()
}

pub fn is_memref(ty: &Type) -> bool {
    matches!(ty, Type::MemRef(_))
}

/// Whether it is a memref of scalars and of static shape, with no layout.
pub fn is_plain(ty: &Type) -> bool {
    matches!(ty, Type::MemRef(shaped) if shaped.shape.iter().all(Option::is_some)
        && shaped.attributes.iter().all(is_memory_space)
        && !matches!(shaped.element, Type::Vector(_)))
}

impl Layout {
    pub fn of(ty: &Type, span: Span) -> Result<Self> {
        let Type::MemRef(shaped) = ty else { return Err(type_error(ty, span, "is not a memref")) };
        let sizes = shaped
            .shape
            .iter()
            .map(|size| size.map(|n| n.min(EXTERNAL_MEMORY_ELEMENTS + 1) as i64));
        let (sizes, element) = (Vec::from_iter(sizes), Lanes::of(&shaped.element, span)?);
        let rank = sizes.len();
        let mut layout =
            Self { offset: Some(0), strides: vec![None; rank], sizes, map: None, element };
        let given = Vec::from_iter(shaped.attributes.iter().filter(|a| !is_memory_space(a)));
        match given[..] {
            [] => layout.strides = layout.dense_strides(),
            [Attribute::Strided(strided)] if strided.strides.len() == rank => {
                (layout.offset, layout.strides) = (strided.offset, strided.strides.clone());
            }
            [Attribute::Affine(map)] if map.dimensions == rank && map.equalities.is_none() => {
                if let Some((offset, strides)) = linear_form(map) {
                    (layout.offset, layout.strides) = (offset, strides);
                } else {
                    let why = "has a layout without strides, which needs a static shape, no symbols and no negative results";
                    let shape = mapped_shape(map, &layout.sizes)
                        .ok_or_else(|| type_error(ty, span, why))?;
                    (layout.strides, layout.map) =
                        (vec![Some(0); rank], Some((map.clone(), shape)));
                }
            }
            _ => return Err(type_error(ty, span, "has a layout that does not fit it")),
        }
        match layout.element.ty.width() {
            0 => Err(type_error(ty, span, "holds no bits")),
            _ => Ok(layout),
        }
    }

    /// The strides, where each open one is that of rows that follow each other closely.
    fn dense_strides(&self) -> Vec<Option<i64>> {
        let (mut strides, mut row) = (self.strides.clone(), Some(1));
        for (stride, size) in strides.iter_mut().zip(&self.sizes).rev() {
            *stride = stride.or(row);
            row = stride.zip(*size).map(|(stride, size)| stride.saturating_mul(size));
        }
        strides
    }

    /// The layout of a memref that has its memory to itself: it lies row by row where this is open.
    pub fn filled(self) -> Self {
        Self { offset: self.offset.or(Some(0)), strides: self.dense_strides(), ..self }
    }

    /// The offset, the sizes and the strides.
    pub fn fields(&self) -> impl Iterator<Item = Option<i64>> {
        [self.offset].into_iter().chain(self.sizes.iter().chain(&self.strides).copied())
    }

    /// The memory behind a filled layout of the type `ty`, with static sizes. It is flat unless the
    /// elements lie row by row.
    pub fn memory(&self, ty: &Type, span: Span) -> Result<MemoryType> {
        let sizes: Vec<i128> = self.sizes.iter().flatten().map(|&size| size.into()).collect();
        let (mut first, mut is_dense, mut row) =
            (i128::from(self.offset.unwrap_or(0)), true, 1i128);
        let mut last = first;
        for (&size, stride) in sizes.iter().zip(&self.strides).rev() {
            let stride = i128::from(stride.unwrap_or(0));
            is_dense &= stride == row || size == 1;
            row = row.saturating_mul(size);
            let end = if stride < 0 { &mut first } else { &mut last };
            *end = end.saturating_add(stride * (size - 1));
        }
        let mut shape = match &self.map {
            Some((_, shape)) => shape.clone(),
            None if is_dense && first == 0 || row == 0 => {
                sizes.iter().map(|&size| size as u64).collect()
            }
            None if first < 0 => {
                return Err(type_error(ty, span, "has elements ahead of its start"));
            }
            None => vec![last.saturating_add(1).try_into().unwrap_or(u64::MAX)],
        };
        shape.extend(self.element.shape.iter().map(|&extent| extent as u64));
        checked_memory(
            MemoryType { shape, element: self.element.ty.clone(), open: false },
            ty,
            span,
        )
    }
}

/// A constant, then the factor of each dimension. `None` stands for one that depends on a symbol.
type Linear = (Option<i64>, Vec<Option<i64>>);

/// The offset and the strides of a map such as `(i, j)[s] -> (i * 8 + j + s)`.
fn linear_form(map: &AffineMap) -> Option<Linear> {
    let [terms] = &map.results[..] else { return None };
    if terms.len().saturating_mul(map.dimensions) > VECTOR_LANES as usize * 16 {
        return None;
    }
    let (zeros, mut stack) = (vec![Some(0); map.dimensions], Vec::<Linear>::new());
    for &term in terms {
        let mut value = (Some(0), zeros.clone());
        match term {
            AffineTerm::Constant(constant) => value.0 = Some(constant),
            AffineTerm::Input(input) if input < map.dimensions => value.1[input] = Some(1),
            AffineTerm::Input(_) => value.0 = None,
            AffineTerm::Apply(operator) => {
                let (mut right, mut left) = (stack.pop()?, stack.pop()?);
                let combine: fn(Option<i64>, Option<i64>) -> Option<i64> = match operator {
                    AffineOperator::Add => |a, b| Some(a?.wrapping_add(b?)),
                    AffineOperator::Subtract => |a, b| Some(a?.wrapping_sub(b?)),
                    AffineOperator::Multiply if left.1 == zeros || right.1 == zeros => {
                        if right.1 != zeros {
                            std::mem::swap(&mut left, &mut right);
                        }
                        right.1.fill(right.0);
                        |a, b| if a == Some(0) { a } else { Some(a?.wrapping_mul(b?)) }
                    }
                    AffineOperator::Multiply
                    | AffineOperator::Modulo
                    | AffineOperator::FloorDivide
                    | AffineOperator::CeilDivide => return None,
                };
                let factors = left.1.iter().zip(right.1).map(|(&a, b)| combine(a, b));
                value = (combine(left.0, right.0), factors.collect());
            }
        }
        stack.push(value);
    }
    stack.pop()
}

/// One more than the largest value of each result, as in MLIR's `normalize-memrefs`.
fn mapped_shape(map: &AffineMap, sizes: &[Option<i64>]) -> Option<Vec<u64>> {
    let extent = |terms: &Vec<AffineTerm>| {
        let mut stack = Vec::<(i64, i64)>::new();
        for &term in terms {
            let range = match term {
                AffineTerm::Constant(constant) => (constant, constant),
                AffineTerm::Input(input) => (0, (*sizes.get(input)?)? - 1),
                AffineTerm::Apply(operator) => {
                    let ((c, d), (a, b)) = (stack.pop()?, stack.pop()?);
                    let divisor = Some(c).filter(|&c| c == d && c > 0);
                    let floor = |value: i64| Some(value.div_euclid(divisor?));
                    match operator {
                        AffineOperator::Add => (a.checked_add(c)?, b.checked_add(d)?),
                        AffineOperator::Subtract => (a.checked_sub(d)?, b.checked_sub(c)?),
                        AffineOperator::Multiply => {
                            let ends = [
                                a.checked_mul(c)?,
                                a.checked_mul(d)?,
                                b.checked_mul(c)?,
                                b.checked_mul(d)?,
                            ];
                            (ends.into_iter().min()?, ends.into_iter().max()?)
                        }
                        AffineOperator::Modulo => (0, divisor? - 1),
                        AffineOperator::FloorDivide => (floor(a)?, floor(b)?),
                        AffineOperator::CeilDivide => (
                            floor(a.checked_add(divisor? - 1)?)?,
                            floor(b.checked_add(divisor? - 1)?)?,
                        ),
                    }
                }
            };
            stack.push(range);
        }
        stack.pop().filter(|&(low, high)| 0 <= low && low <= high).map(|(_, high)| high as u64 + 1)
    };
    map.results.iter().map(extent).collect()
}
