//! The floating-point operators, their names in MLIR and their types.

use super::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FloatOperator {
    pub op: FloatOp,
    /// Of the operands; of the result where the operand is an integer.
    pub format: Format,
    /// Whether the source allows a sum to be regrouped, by `fastmath<reassoc>`.
    pub reassociates: bool,
}

/// Results are rounded to nearest even, and a NaN is `Format::nan`, unless a variant says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    /// C's `fmod`: exact, with the sign of the dividend.
    Rem,
    /// `a * b + c`, rounded once.
    Fma,
    Sqrt,
    /// `1 / sqrt(a)`, rounded twice.
    Rsqrt,
    /// These three change only the sign bit, of a NaN too.
    Neg,
    Abs,
    CopySign,
    /// NaN if either operand is. For all four, -0 is less than +0.
    Minimum,
    Maximum,
    /// NaN only if both operands are.
    MinNum,
    MaxNum,
    /// To a whole number.
    Round(Rounding),
    Compare(Relation),
    Is(Class),
    Convert(Format, Rounding),
    FromInteger {
        signed: bool,
    },
    /// Rounds toward zero and saturates. NaN gives 0.
    ToInteger {
        signed: bool,
    },
    /// These two keep the bits, and change only the type.
    FromBits,
    ToBits,
    Elementary(Elementary),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Elementary {
    Exp,
    Exp2,
    Log,
    Log2,
    Sin,
    Cos,
    Tanh,
    Pow,
}

/// In the order of MLIR's rounding mode numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Rounding {
    NearestEven,
    Down,
    Up,
    TowardZero,
    NearestAway,
}

impl Rounding {
    pub const ALL: [Rounding; 5] =
        [Self::NearestEven, Self::Down, Self::Up, Self::TowardZero, Self::NearestAway];

    pub fn name(self) -> &'static str {
        ["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Class {
    Nan,
    Infinite,
    Finite,
    Normal,
}

/// The outcomes of a comparison for which it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Relation(u8);

impl Relation {
    pub const EQUAL: Self = Self(1);
    pub const GREATER: Self = Self(2);
    pub const LESS: Self = Self(4);
    pub const UNORDERED: Self = Self(8);

    /// In the order of MLIR's `arith.cmpf` predicate numbers.
    pub const ALL: [(&'static str, Relation); 16] = [
        ("false", Self(0b0000)),
        ("oeq", Self(0b0001)),
        ("ogt", Self(0b0010)),
        ("oge", Self(0b0011)),
        ("olt", Self(0b0100)),
        ("ole", Self(0b0101)),
        ("one", Self(0b0110)),
        ("ord", Self(0b0111)),
        ("ueq", Self(0b1001)),
        ("ugt", Self(0b1010)),
        ("uge", Self(0b1011)),
        ("ult", Self(0b1100)),
        ("ule", Self(0b1101)),
        ("une", Self(0b1110)),
        ("uno", Self(0b1000)),
        ("true", Self(0b1111)),
    ];

    pub fn name(self) -> &'static str {
        let found = Self::ALL.into_iter().find(|&(_, relation)| relation == self);
        found.expect("every set of outcomes has a name").0
    }

    pub fn includes(self, outcome: Self) -> bool {
        self.0 & outcome.0 != 0
    }
}

impl std::ops::BitOr for Relation {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The type that an operator asks of an operand or of its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Float(Format),
    /// Of this width, or else of any.
    Integer(Option<u32>),
}

impl Slot {
    fn takes_width(self, width: u32) -> bool {
        self.ty(width).width() == width
    }
}

impl FloatOp {
    /// The ops that MLIR's name alone tells apart.
    pub const NAMED: [(&'static str, FloatOp); 36] = {
        use FloatOp::*;
        [
            ("arith.addf", Add),
            ("arith.subf", Sub),
            ("arith.mulf", Mul),
            ("arith.divf", Div),
            ("arith.remf", Rem),
            ("arith.negf", Neg),
            ("arith.minimumf", Minimum),
            ("arith.maximumf", Maximum),
            ("arith.minnumf", MinNum),
            ("arith.maxnumf", MaxNum),
            ("arith.sitofp", FromInteger { signed: true }),
            ("arith.uitofp", FromInteger { signed: false }),
            ("arith.fptosi", ToInteger { signed: true }),
            ("arith.fptoui", ToInteger { signed: false }),
            ("math.fma", Fma),
            ("math.sqrt", Sqrt),
            ("math.rsqrt", Rsqrt),
            ("math.absf", Abs),
            ("math.copysign", CopySign),
            ("math.roundeven", Round(Rounding::NearestEven)),
            ("math.floor", Round(Rounding::Down)),
            ("math.ceil", Round(Rounding::Up)),
            ("math.trunc", Round(Rounding::TowardZero)),
            ("math.round", Round(Rounding::NearestAway)),
            ("math.isnan", Is(Class::Nan)),
            ("math.isinf", Is(Class::Infinite)),
            ("math.isfinite", Is(Class::Finite)),
            ("math.isnormal", Is(Class::Normal)),
            ("math.exp", Elementary(self::Elementary::Exp)),
            ("math.exp2", Elementary(self::Elementary::Exp2)),
            ("math.log", Elementary(self::Elementary::Log)),
            ("math.log2", Elementary(self::Elementary::Log2)),
            ("math.sin", Elementary(self::Elementary::Sin)),
            ("math.cos", Elementary(self::Elementary::Cos)),
            ("math.tanh", Elementary(self::Elementary::Tanh)),
            ("math.powf", Elementary(self::Elementary::Pow)),
        ]
    };

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMED.into_iter().find_map(|(known, op)| (known == name).then_some(op))
    }

    pub fn of(self, format: Format) -> FloatOperator {
        FloatOperator { op: self, format, reassociates: false }
    }

    pub fn arity(self) -> usize {
        use FloatOp::*;
        match self {
            Fma => 3,
            Add | Sub | Mul | Div | Rem | CopySign | Compare(_) => 2,
            Minimum | Maximum | MinNum | MaxNum => 2,
            Elementary(function) => 1 + usize::from(function == self::Elementary::Pow),
            Sqrt | Rsqrt | Neg | Abs | Round(_) | Is(_) | Convert(..) => 1,
            FromInteger { .. } | ToInteger { .. } | FromBits | ToBits => 1,
        }
    }

    pub fn is_bitcast(self) -> bool {
        matches!(self, Self::FromBits | Self::ToBits)
    }

    /// Whether MLIR writes it with two types, as in `f32 to i32`.
    pub fn is_cast(self) -> bool {
        self.is_bitcast()
            || matches!(self, Self::Convert(..) | Self::FromInteger { .. } | Self::ToInteger { .. })
    }

    /// Whether its unit is a digit recurrence, which can be a loop.
    pub fn may_iterate(self) -> bool {
        matches!(self, Self::Div | Self::Rem | Self::Sqrt | Self::Rsqrt)
    }
}

impl FloatOperator {
    /// With its dialect.
    pub fn full_name(self) -> &'static str {
        match self.op {
            FloatOp::Compare(_) => "arith.cmpf",
            FloatOp::Convert(to, _) if to.width() > self.format.width() => "arith.extf",
            FloatOp::Convert(..) => "arith.truncf",
            FloatOp::FromBits | FloatOp::ToBits => "arith.bitcast",
            op => FloatOp::NAMED
                .into_iter()
                .find_map(|(name, known)| (known == op).then_some(name))
                .expect("every other op is in the table"),
        }
    }

    pub fn name(self) -> &'static str {
        self.full_name().rsplit('.').next().unwrap_or_default()
    }

    /// The type of each operand.
    pub fn operand(self) -> Slot {
        match self.op {
            FloatOp::FromInteger { .. } => Slot::Integer(None),
            FloatOp::FromBits => Slot::Integer(Some(self.format.width())),
            _ => Slot::Float(self.format),
        }
    }

    pub fn result(self) -> Slot {
        match self.op {
            FloatOp::Compare(_) | FloatOp::Is(_) => Slot::Integer(Some(1)),
            FloatOp::ToInteger { .. } => Slot::Integer(None),
            FloatOp::ToBits => Slot::Integer(Some(self.format.width())),
            FloatOp::Convert(to, _) => Slot::Float(to),
            _ => Slot::Float(self.format),
        }
    }

    /// For the IRs whose values have only a width.
    pub fn takes_widths(self, operands: &[u32], result: u32) -> bool {
        operands.len() == self.op.arity()
            && operands.iter().all(|&width| self.operand().takes_width(width))
            && self.result().takes_width(result)
    }

    /// The op in MLIR, on a list of operands of type `from`.
    pub fn spelled(
        self,
        operands: &str,
        from: &impl std::fmt::Display,
        to: &impl std::fmt::Display,
    ) -> String {
        format!("{} {}", self.full_name(), self.arguments(operands, from, to))
    }

    /// What follows the op's name in MLIR.
    pub fn arguments(
        self,
        operands: &str,
        from: &impl std::fmt::Display,
        to: &impl std::fmt::Display,
    ) -> String {
        let (before, after) = match self.op {
            FloatOp::Compare(relation) => (format!("{}, ", relation.name()), String::new()),
            FloatOp::Convert(_, rounding) if rounding != Rounding::NearestEven => {
                (String::new(), format!(" {}", rounding.name()))
            }
            _ if self.reassociates => (String::new(), " fastmath<reassoc>".into()),
            _ => Default::default(),
        };
        let result = if self.op.is_cast() { format!(" to {to}") } else { String::new() };
        format!("{before}{operands}{after} : {from}{result}")
    }
}
