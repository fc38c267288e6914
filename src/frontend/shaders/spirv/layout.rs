//! Where the parts of a type lie: at which byte of a buffer, or in which column of a variable.
//!
//! A variable has one column for each scalar of its type, with each array counted as one element.
//! A column inside arrays has a row for each of their elements.

use std::rc::Rc;

use super::scalars::unsupported;
use crate::base::Name;
use crate::syntax::Type;
use crate::syntax::spirv::{Member, Shape};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Bytes,
    Columns,
}

pub struct Layout {
    /// Without the elements of a runtime array.
    pub size: u64,
    pub has_runtime_array: bool,
    alignment: u64,
    pub parts: Parts,
}

#[derive(Clone)]
pub enum Parts {
    /// Of this many bits.
    Scalar(u32),
    Vector {
        element: Rc<Layout>,
        length: u64,
    },
    /// A runtime array has length 0.
    Array {
        element: Rc<Layout>,
        length: u64,
        stride: u64,
    },
    /// Each with its offset.
    Struct(Vec<(u64, Rc<Layout>)>),
}

type Laid = Result<Rc<Layout>, String>;

impl Layout {
    /// Parts without an offset or a stride follow each other closely. An error ends a sentence
    /// about the op that declares the type.
    pub fn of(ty: &Type, unit: Unit) -> Laid {
        Self::decorated(ty, unit, &[])
    }

    /// `decorations` are those of the struct member that holds the type.
    fn decorated(ty: &Type, unit: Unit, decorations: &[Name]) -> Laid {
        let matrix_stride = || {
            let stride = decorations.iter().find_map(|note| note.strip_prefix("MatrixStride="))?;
            stride.split(' ').next()?.parse::<u32>().ok().filter(|_| unit == Unit::Bytes)
        };
        match ty.shape() {
            Shape::Array { element, length: Some(columns), .. }
                if ty.is_matrix() && matrix_stride().is_some() =>
            {
                let (column, stride) = (Self::of(element, unit)?, matrix_stride().map(u64::from));
                match decorations.iter().any(|note| &**note == "RowMajor") {
                    true => Self::row_major(&column, columns, stride),
                    false => Self::array(column, columns, stride, unit),
                }
            }
            Shape::Integer(width @ ..=64) => Ok(Self::scalar(width, unit)),
            Shape::Float(format) => Ok(Self::scalar(format.width(), unit)),
            Shape::Vector { element, length } => {
                let element = Self::of(element, unit)?;
                let (size, alignment) = (element.size.saturating_mul(length), element.alignment);
                let parts = Parts::Vector { element, length };
                Ok(Rc::new(Self { size, has_runtime_array: false, alignment, parts }))
            }
            Shape::Array { element, length, stride } => {
                let element = Self::decorated(element, unit, decorations)?;
                if element.has_runtime_array {
                    return Err("has an array whose elements have no fixed size".into());
                }
                Self::array(element, length.unwrap_or(0), stride, unit)
            }
            Shape::Struct(members) => Self::structure(members, unit),
            _ => Err(unsupported(ty).unwrap_or_default()),
        }
    }

    fn scalar(width: u32, unit: Unit) -> Rc<Self> {
        let size = match unit {
            Unit::Columns => 1,
            Unit::Bytes if width == 1 => 4,
            Unit::Bytes => width.div_ceil(8).next_power_of_two().into(),
        };
        let parts = Parts::Scalar(width);
        Rc::new(Self { size, has_runtime_array: false, alignment: size.min(4), parts })
    }

    /// The same parts in exactly `size` bytes, which a runtime array at the end fills up.
    pub fn padded(&self, size: u64) -> Rc<Self> {
        Rc::new(Self { size, has_runtime_array: false, parts: self.parts.clone(), ..*self })
    }

    pub fn array(element: Rc<Self>, length: u64, stride: Option<u64>, unit: Unit) -> Laid {
        let (stride, size) = match unit {
            Unit::Columns => (0, element.size),
            Unit::Bytes => {
                let stride = element.aligned(stride.filter(|&s| s > 0), element.size, "stride")?;
                let last =
                    stride.saturating_mul(length.saturating_sub(1)).saturating_add(element.size);
                (stride, stride.saturating_mul(length).max(last * u64::from(length > 0)))
            }
        };
        let (has_runtime_array, alignment) = (length == 0, element.alignment);
        Ok(Rc::new(Self {
            size,
            has_runtime_array,
            alignment,
            parts: Parts::Array { element, length, stride },
        }))
    }

    /// A matrix whose rows lie `stride` apart, so that its columns interleave.
    fn row_major(column: &Self, columns: u64, stride: Option<u64>) -> Laid {
        let Parts::Vector { element, length } = &column.parts else {
            return Err("has a matrix whose columns are no vectors".into());
        };
        let rows = Self::array(element.clone(), *length, stride, Unit::Bytes)?;
        let column =
            rows.padded(rows.stride().saturating_mul(length - 1).saturating_add(element.size));
        let matrix = Self::array(column, columns, Some(element.size), Unit::Bytes)?;
        Ok(matrix.padded(matrix.size.max(rows.size)))
    }

    fn structure(members: &[Member], unit: Unit) -> Laid {
        let (mut size, mut alignment, mut parts) = (0u64, 1, Vec::new());
        for member in members {
            let part = Self::decorated(&member.ty, unit, &member.decorations)?;
            let offset =
                part.aligned(member.offset.filter(|_| unit == Unit::Bytes), size, "offset")?;
            size = size.max(offset.saturating_add(part.size));
            alignment = part.alignment.max(alignment);
            parts.push((offset, part));
        }
        let has_runtime_array = parts.iter().any(|(_, part)| part.has_runtime_array);
        Ok(Rc::new(Self { size, has_runtime_array, alignment, parts: Parts::Struct(parts) }))
    }

    /// `stated`, or else the first place from `free` on, where no scalar straddles two words.
    fn aligned(&self, stated: Option<u64>, free: u64, what: &str) -> Result<u64, String> {
        match stated {
            None => Ok(free.checked_next_multiple_of(self.alignment).unwrap_or(u64::MAX)),
            Some(stated) if stated % self.alignment == 0 => Ok(stated),
            Some(stated) => {
                Err(format!("has the {what} {stated}, which is no multiple of {}", self.alignment))
            }
        }
    }

    /// The number of parts; 0 for a scalar and for a runtime array.
    pub fn length(&self) -> u64 {
        match &self.parts {
            Parts::Scalar(_) => 0,
            Parts::Vector { length, .. } | Parts::Array { length, .. } => *length,
            Parts::Struct(members) => members.len() as u64,
        }
    }

    /// The layout of a part, and how far from the start it is.
    pub fn part(&self, index: u64) -> (u64, &Rc<Self>) {
        match &self.parts {
            Parts::Vector { element, .. } | Parts::Array { element, .. } => {
                (self.stride().saturating_mul(index), element)
            }
            Parts::Struct(members) => (members[index as usize].0, &members[index as usize].1),
            Parts::Scalar(_) => unreachable!("access chains were verified"),
        }
    }

    /// How far apart the elements of a vector or an array are.
    pub fn stride(&self) -> u64 {
        match &self.parts {
            Parts::Vector { element, .. } => element.size,
            Parts::Array { stride, .. } => *stride,
            Parts::Scalar(_) | Parts::Struct(_) => 0,
        }
    }
}
