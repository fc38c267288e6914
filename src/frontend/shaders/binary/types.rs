//! The types of a binary, each with its spelling in MLIR.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op, StorageClass};

use super::annotations::Annotations;
use super::words::{Id, Instruction};
use crate::base::listed;
use crate::frontend::shaders::Result;

pub const MOST_LANES: u32 = 16;
/// A longer spelling gets an alias, so that the text grows only as fast as the binary.
const LONGEST_SPELLING: usize = 60;

pub struct Type {
    pub text: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Void,
    /// Of this many bits. A `bool` has one.
    Integer(u32),
    Float(u32),
    Vector {
        lane: Id,
        lanes: u32,
    },
    Pointer {
        pointee: Id,
        class: StorageClass,
    },
    Other,
}

#[derive(Default)]
pub struct Types {
    by_id: FxHashMap<Id, Type>,
    /// The definitions of the aliases, a line each.
    pub aliases: String,
}

impl Types {
    pub fn get(&self, user: &Instruction, id: Id) -> Result<&Type> {
        self.by_id.get(&id).ok_or_else(|| user.malformed(format!("uses %{id}, which is no type")))
    }

    /// `length` gives the value of an integer constant.
    pub fn define(
        &mut self,
        instruction: &Instruction,
        annotations: &Annotations,
        length: impl Fn(Id) -> Result<u64>,
    ) -> Result<()> {
        let ([id], operands) = instruction.split()?;
        let text = |id: Id| self.get(instruction, id).map(|ty| &ty.text);
        let stride = annotations.decoration(id, Decoration::ArrayStride);
        let stride = stride.map(|stride| format!(", stride={stride}")).unwrap_or_default();
        let (mut text, kind) = match (instruction.op, operands) {
            (Op::TypeVoid, []) => ("()".into(), Kind::Void),
            (Op::TypeBool, []) => ("i1".into(), Kind::Integer(1)),
            // Each op says whether it is signed.
            (Op::TypeInt, &[width @ 1..=64, _]) => (format!("i{width}"), Kind::Integer(width)),
            (Op::TypeFloat, &[width @ (16 | 32 | 64)]) => (format!("f{width}"), Kind::Float(width)),
            (Op::TypeFloat, [16, 0]) => ("bf16".into(), Kind::Float(16)),
            (Op::TypeVector, &[lane, lanes @ 1..=MOST_LANES]) => {
                if !matches!(self.get(instruction, lane)?.kind, Kind::Integer(_) | Kind::Float(_)) {
                    return Err(instruction.malformed("needs lanes that are scalars"));
                }
                (format!("vector<{lanes}x{}>", text(lane)?), Kind::Vector { lane, lanes })
            }
            (Op::TypeMatrix, &[column, columns]) => {
                (format!("!spirv.matrix<{columns} x {}>", text(column)?), Kind::Other)
            }
            (Op::TypeArray, &[element, count]) => {
                let (count, element) = (length(count)?, text(element)?);
                (format!("!spirv.array<{count} x {element}{stride}>"), Kind::Other)
            }
            (Op::TypeRuntimeArray, &[element]) => {
                (format!("!spirv.rtarray<{}{stride}>", text(element)?), Kind::Other)
            }
            (Op::TypeStruct, members) => {
                let members = members.iter().zip(0..).map(|(&ty, position)| {
                    Ok(format!("{}{}", text(ty)?, member_layout(annotations, (id, position))))
                });
                let members = listed(members.collect::<Result<Vec<_>>>()?);
                let is_storage = annotations.decoration(id, Decoration::BufferBlock).is_some();
                let block = if is_storage { ", BufferBlock" } else { "" };
                (format!("!spirv.struct<({members}){block}>"), Kind::Other)
            }
            (Op::TypePointer, &[class, pointee]) => {
                let class = StorageClass::from_u32(class)
                    .ok_or_else(|| instruction.malformed("names no known storage class"))?;
                let text = format!("!spirv.ptr<{}, {class:?}>", text(pointee)?);
                (text, Kind::Pointer { pointee, class })
            }
            // Such a type is refused only where it is used.
            (op, _) => {
                let name = format!("{op:?}").to_lowercase();
                (format!("!spirv.{}", name.trim_start_matches("type")), Kind::Other)
            }
        };
        if text.len() > LONGEST_SPELLING {
            let alias = format!("!{}_{id}", annotations.name(id).unwrap_or("type"));
            self.aliases += &format!("{alias} = {text}\n");
            text = alias;
        }
        self.by_id.insert(id, Type { text, kind });
        Ok(())
    }
}

/// Such as ` [16, MatrixStride=16]`.
fn member_layout(annotations: &Annotations, member: (Id, u32)) -> String {
    let decoration = |kind| annotations.member_decoration(member, kind);
    let notes = [
        decoration(Decoration::Offset).map(|offset| offset.to_string()),
        decoration(Decoration::MatrixStride).map(|stride| format!("MatrixStride={stride}")),
        decoration(Decoration::RowMajor).map(|_| "RowMajor".into()),
    ];
    match listed(notes.into_iter().flatten()) {
        notes if notes.is_empty() => notes,
        notes => format!(" [{notes}]"),
    }
}
