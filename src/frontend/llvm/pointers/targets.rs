//! What the pointer analysis knows of one value.

use smallvec::SmallVec;

use super::Congruence;
use crate::base::handle;

handle! {
    /// A position in `Analysis::objects`.
    ObjectId
}

/// What a value may be when it is read as a pointer. Integers have this too, since they may be
/// made of pointers, or be a copy of one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Targets {
    /// Sorted.
    pub objects: SmallVec<[ObjectId; 2]>,
    /// From the start of whichever object it is. None if the value is never anything but null.
    offset: Option<Congruence>,
    pub may_be_null: bool,
    /// Whether it may be a plain number, or the result of integer arithmetic. It then keeps all 64
    /// bits, and may have any offset.
    pub is_numeric: bool,
}

impl Targets {
    pub fn null() -> Self {
        Self { may_be_null: true, ..Self::default() }
    }

    pub fn numeric() -> Self {
        Self { offset: Some(Congruence::ANY), is_numeric: true, ..Self::null() }
    }

    pub fn start_of(object: ObjectId) -> Self {
        Self { objects: [object][..].into(), offset: Some(Congruence::ZERO), ..Self::default() }
    }

    pub fn offset(&self) -> Congruence {
        self.offset.unwrap_or(Congruence::ZERO)
    }

    pub fn has_offset(&self) -> bool {
        self.offset.is_some()
    }

    pub fn with_offset(&self, offset: Congruence) -> Self {
        Self { offset: self.offset.map(|_| offset), ..self.clone() }
    }

    pub fn moved(&self, by: Congruence) -> Self {
        self.with_offset(self.offset().plus(by))
    }

    /// What arithmetic on the value gives.
    pub fn computed(&self) -> Self {
        Self { objects: self.objects.clone(), ..Self::numeric() }
    }

    /// Says whether that added anything.
    pub fn include(&mut self, other: &Self) -> bool {
        let before = (self.objects.len(), self.offset, self.may_be_null, self.is_numeric);
        if !other.objects.iter().all(|object| self.objects.binary_search(object).is_ok()) {
            self.objects.extend_from_slice(&other.objects);
            self.objects.sort();
            self.objects.dedup();
        }
        self.offset = self.offset.into_iter().chain(other.offset).reduce(Congruence::join);
        self.may_be_null |= other.may_be_null;
        self.is_numeric |= other.is_numeric;
        before != (self.objects.len(), self.offset, self.may_be_null, self.is_numeric)
    }

    /// The object that it always points into, if there is one.
    pub fn only_object(&self) -> Option<ObjectId> {
        if let ([only], false) = (&self.objects[..], self.may_be_null) { Some(*only) } else { None }
    }
}
