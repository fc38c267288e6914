//! Operands, constants, and the operations that are written alike as instructions and as constants.

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::Result;
use super::lexer::{Cursor, Token, unescape};
use super::module::{Module, Referent};
use super::tree::{Argument, Cast, Global, LocalId, Op, Operand, Value};
use super::types::{Kind, Type, starts_type};
use crate::base::bits::Bits;
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::float::{FloatOp, Format, Relation};
use crate::base::operator::{Operator, Predicate};

const INTEGER_OPERATORS: [(&str, Operator); 13] = [
    ("add", Operator::Add),
    ("sub", Operator::Sub),
    ("mul", Operator::Mul),
    ("udiv", Operator::DivU),
    ("sdiv", Operator::DivS),
    ("urem", Operator::RemU),
    ("srem", Operator::RemS),
    ("and", Operator::And),
    ("or", Operator::Or),
    ("xor", Operator::Xor),
    ("shl", Operator::Shl),
    ("lshr", Operator::ShrU),
    ("ashr", Operator::ShrS),
];
const FLOAT_OPERATORS: [(&str, FloatOp); 6] = [
    ("fadd", FloatOp::Add),
    ("fsub", FloatOp::Sub),
    ("fmul", FloatOp::Mul),
    ("fdiv", FloatOp::Div),
    ("frem", FloatOp::Rem),
    ("fneg", FloatOp::Neg),
];
const CASTS: [(&str, Cast); 14] = [
    ("trunc", Cast::Resize),
    ("zext", Cast::Resize),
    ("bitcast", Cast::Resize),
    ("addrspacecast", Cast::Resize),
    ("ptrtoint", Cast::Resize),
    ("ptrtoaddr", Cast::Resize),
    ("inttoptr", Cast::Resize),
    ("sext", Cast::SignExtend),
    ("fpext", Cast::Float),
    ("fptrunc", Cast::Float),
    ("fptosi", Cast::FloatToInteger { signed: true }),
    ("fptoui", Cast::FloatToInteger { signed: false }),
    ("sitofp", Cast::IntegerToFloat { signed: true }),
    ("uitofp", Cast::IntegerToFloat { signed: false }),
];
const ZEROS: [&str; 6] = ["null", "undef", "poison", "zeroinitializer", "false", "none"];

fn find<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|row| row.0 == word).map(|row| row.1)
}

/// Whether `Reader::operation` reads this opcode.
pub fn is_operation(word: &str) -> bool {
    matches!(word, "icmp" | "fcmp" | "select" | "getelementptr")
        || find(&INTEGER_OPERATORS, word).is_some()
        || find(&FLOAT_OPERATORS, word).is_some()
        || find(&CASTS, word).is_some()
}

fn starts_value(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_digit() || first == '-')
        || ZEROS.contains(&word)
        || matches!(word, "true" | "c" | "splat" | "blockaddress")
        || is_operation(word)
}

/// Numbers the names of a function's values, or of its blocks, in the order of their first mention.
#[derive(Default)]
pub struct Names<'t> {
    numbers: FxHashMap<&'t str, usize>,
    /// Each name with the position of that mention.
    pub mentions: Vec<(&'t str, usize)>,
}

impl<'t> Names<'t> {
    pub fn number(&mut self, name: &'t str, position: usize) -> usize {
        *self.numbers.entry(name).or_insert_with(|| {
            self.mentions.push((name, position));
            self.mentions.len() - 1
        })
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.numbers.get(name).copied()
    }
}

pub struct Reader<'m, 't> {
    pub module: &'m Module<'t>,
    pub locals: Names<'t>,
}

impl Module<'_> {
    /// The type of a global, and its value at the start if this file defines it.
    pub fn initializer(&self, global: &Global) -> Result<Operand> {
        let mut cursor = Cursor::at(self.text, global.start);
        let ty = self.types.read(&mut cursor)?;
        match global.is_defined {
            true => Reader { module: self, locals: Names::default() }.constant(ty, &mut cursor),
            false => Ok(Operand { ty, value: Value::Zero }),
        }
    }
}

/// Skips the flags and attributes ahead of a type.
pub fn skip_flags(cursor: &mut Cursor<'_>) -> Result<()> {
    while !starts_type(cursor.peek()) {
        cursor.take("a type", Token::word)?;
        if cursor.peek() == Token::Mark('(') {
            cursor.skip_group()?;
        }
    }
    Ok(())
}

impl<'t> Reader<'_, 't> {
    pub fn ty(&self, cursor: &mut Cursor<'t>) -> Result<Type> {
        self.module.types.read(cursor)
    }

    /// A type and a value.
    pub fn operand(&mut self, cursor: &mut Cursor<'t>) -> Result<Operand> {
        let ty = self.ty(cursor)?;
        self.value(ty, cursor)
    }

    pub fn next_operand(&mut self, cursor: &mut Cursor<'t>) -> Result<Operand> {
        cursor.mark(',')?;
        self.operand(cursor)
    }

    /// A type, its attributes, and a value if there is one: a parameter need not have a name.
    pub fn argument(&mut self, cursor: &mut Cursor<'t>) -> Result<Argument> {
        let (ty, mut copied, mut returned) = (self.ty(cursor)?, None, None);
        if matches!(ty.kind, Kind::Other("metadata")) {
            while !matches!(cursor.peek(), Token::Mark(',' | ')')) {
                cursor.skip_group()?;
            }
        }
        while let Token::Word(word) = cursor.peek()
            && !starts_value(word)
        {
            cursor.next();
            match word {
                "byval" | "sret" => {
                    cursor.mark('(')?;
                    let slot = if word == "byval" { &mut copied } else { &mut returned };
                    *slot = Some(self.ty(cursor)?);
                    cursor.mark(')')?;
                }
                "align" => drop(cursor.number()?),
                _ if cursor.peek() == Token::Mark('(') => cursor.skip_group()?,
                _ => {}
            }
        }
        let operand = match cursor.peek() {
            Token::Mark(',' | ')') => Operand { ty, value: Value::Zero },
            _ => self.value(ty, cursor)?,
        };
        Ok(Argument { operand, copied, returned })
    }

    pub fn value(&mut self, ty: Type, cursor: &mut Cursor<'t>) -> Result<Operand> {
        let Token::Local(name) = cursor.peek() else { return self.constant(ty, cursor) };
        let local = LocalId::new(self.locals.number(name, cursor.position()));
        cursor.next();
        Ok(Operand { ty, value: Value::Local(local) })
    }

    fn constant(&mut self, ty: Type, cursor: &mut Cursor<'t>) -> Result<Operand> {
        let start = cursor.position();
        let value = cursor.nested(|cursor| self.constant_value(&ty, cursor))?;
        let is_like = |a: &Type, b: &Type| a.width() == b.width();
        let fits = match &value {
            Value::Symbol(_) => ty.is_pointer(),
            Value::Bytes(bytes) => bytes.len() as u64 == ty.bytes,
            Value::Aggregate(parts) => (parts.iter().zip(0..))
                .all(|(part, at)| ty.part(at).is_some_and(|(due, _)| is_like(due, &part.ty))),
            Value::Splat(lane) => is_like(ty.lanes().0, &lane.ty),
            Value::Local(_) | Value::Number(_) | Value::Zero | Value::Expression(_) => true,
        };
        let misfit = || Diagnostic::error(cursor.span_from(start), "the constant has another type");
        fits.then_some(Operand { ty, value }).ok_or_else(misfit)
    }

    fn typed_constant(&mut self, cursor: &mut Cursor<'t>) -> Result<Operand> {
        let ty = self.ty(cursor)?;
        self.constant(ty, cursor)
    }

    fn constant_value(&mut self, ty: &Type, cursor: &mut Cursor<'t>) -> Result<Value> {
        let mut parts = |closing: char, cursor: &mut Cursor<'t>| {
            cursor.list(closing, |cursor| self.typed_constant(cursor)).map(Value::Aggregate)
        };
        let before = cursor.clone();
        match cursor.next() {
            Token::Mark('[') => parts(']', cursor),
            Token::Mark('{') => parts('}', cursor),
            Token::Mark('<') if cursor.eat_mark('{') => {
                parts('}', cursor).and_then(|parts| cursor.mark('>').map(|()| parts))
            }
            Token::Mark('<') => parts('>', cursor),
            Token::Global(name) => {
                let fault = |what: &str| before.error(format!("`@{}` is {what}", excerpt(name)));
                match self.module.resolve(name) {
                    Some(Referent::Symbol(symbol)) => Ok(Value::Symbol(symbol)),
                    Some(Referent::Ifunc) => Ok(unsupported("ifunc")),
                    Some(Referent::Interior) => Err(fault("an alias of a computed address")
                        .with_help("write the address itself here, with `getelementptr`")),
                    Some(Referent::Alias(_)) | None => Err(fault("not declared")),
                }
            }
            Token::Word(word) if ZEROS.contains(&word) => Ok(Value::Zero),
            Token::Word("c") => cursor.take("a string", |token| match token {
                Token::Text(text) => Some(Value::Bytes(unescape(text))),
                _ => None,
            }),
            Token::Word("splat") => {
                let lane = cursor.mark('(').and_then(|()| self.typed_constant(cursor))?;
                cursor.mark(')').map(|()| Value::Splat(Box::new(lane)))
            }
            Token::Word("blockaddress") => cursor.skip_group().map(|()| unsupported("indirectbr")),
            Token::Word(opcode) if is_operation(opcode) => {
                let (_, op) = self.operation(opcode, true, cursor)?;
                cursor.mark(')')?;
                match op.operands().iter().any(|operand| operand.local().is_some()) {
                    true => Err(before.error("a constant cannot use the result of an instruction")),
                    false => Ok(Value::Expression(Box::new(op))),
                }
            }
            Token::Word(word) => number(word, ty).ok_or_else(|| before.expected("a value")),
            _ => Err(before.expected("a value")),
        }
    }

    /// Reads what follows the opcode, and gives the result's type. A constant has its operands in
    /// brackets, each with its type; the closing bracket is left.
    pub fn operation(
        &mut self,
        opcode: &str,
        is_constant: bool,
        cursor: &mut Cursor<'t>,
    ) -> Result<(Type, Op)> {
        let mut words = Vec::new();
        while let Token::Word(word) = cursor.peek()
            && !starts_type(cursor.peek())
        {
            words.push(word);
            cursor.next();
            if word == "inrange" {
                cursor.skip_group()?;
            }
        }
        if is_constant {
            cursor.mark('(')?;
        }
        if opcode == "getelementptr" {
            return self.element_pointer(cursor);
        }
        let first = self.operand(cursor)?;
        let ty = first.ty.clone();
        if let Some(cast) = find(&CASTS, opcode) {
            cursor.word("to")?;
            return Ok((self.ty(cursor)?, Op::Cast(cast, first)));
        }
        if opcode == "select" {
            let [set, clear] = [self.next_operand(cursor)?, self.next_operand(cursor)?];
            return Ok((set.ty.clone(), Op::Select([first, set, clear])));
        }
        let reassociates = words.iter().any(|word| matches!(*word, "reassoc" | "fast"));
        if opcode == "fneg" {
            return Ok((ty, Op::Float { op: FloatOp::Neg, operands: vec![first], reassociates }));
        }
        cursor.mark(',')?;
        let second =
            if is_constant { self.operand(cursor)? } else { self.value(ty.clone(), cursor)? };
        let (operands, last) = ([first, second], words.last().copied().unwrap_or_default());
        let float =
            |op, operands: [Operand; 2]| Op::Float { op, operands: operands.into(), reassociates };
        let op = match opcode {
            "icmp" => (Predicate::ALL.into_iter().find(|predicate| predicate.name() == last))
                .map(|predicate| Op::Integer(Operator::Compare(predicate), operands)),
            "fcmp" => find(&Relation::ALL, last).map(|r| float(FloatOp::Compare(r), operands)),
            _ => match find(&FLOAT_OPERATORS, opcode) {
                Some(op) => Some(float(op, operands)),
                None => find(&INTEGER_OPERATORS, opcode).map(|op| Op::Integer(op, operands)),
            },
        };
        let ty = if opcode.ends_with("cmp") { ty.with_lanes_of(Type::BOOL) } else { ty };
        Ok((ty, op.ok_or_else(|| cursor.error("the comparison before this has no predicate"))?))
    }

    fn element_pointer(&mut self, cursor: &mut Cursor<'t>) -> Result<(Type, Op)> {
        let ty = self.ty(cursor)?;
        let (base, mut indices) = (self.next_operand(cursor)?, Vec::new());
        while cursor.peek() == Token::Mark(',') && !matches!(cursor.peek_second(), Token::Meta(_)) {
            cursor.next();
            cursor.eat_word("inrange");
            indices.push(self.operand(cursor)?);
        }
        let has_vectors = indices.iter().any(|index| !matches!(index.ty.kind, Kind::Integer(_)));
        if has_vectors || !base.ty.is_pointer() {
            return Ok((Type::POINTER, Op::Unsupported("getelementptr on vectors".into())));
        }
        Ok((Type::POINTER, Op::ElementPointer { ty, base, indices }))
    }
}

/// A constant that the front end refuses where it is used.
fn unsupported(opcode: &str) -> Value {
    Value::Expression(Box::new(Op::Unsupported(opcode.into())))
}

fn number(word: &str, ty: &Type) -> Option<Value> {
    let bits = match ty.kind {
        Kind::Integer(1) if word == "true" => Bits::from_bool(true),
        Kind::Integer(width) if word.len() <= width as usize + 1 => {
            Bits::from_signed(width, &word.parse::<BigInt>().ok()?)
        }
        Kind::Float(format) => float(word, format)?,
        // Only its use is refused.
        Kind::Other(_) => return Some(Value::Zero),
        _ => return None,
    };
    Some(Value::Number(bits))
}

/// A `float` is written as the `double` of the same value, in decimal or as its bits.
fn float(word: &str, format: Format) -> Option<Bits> {
    let Some(hex) = word.strip_prefix("0x") else {
        return Some(format.nearest(word.parse().ok()?));
    };
    if let Some(own) = hex.strip_prefix(['H', 'R']) {
        return Some(Bits::new(format.width(), u16::from_str_radix(own, 16).ok()?.into()));
    }
    let double = u64::from_str_radix(hex, 16).ok()?;
    if !f64::from_bits(double).is_nan() {
        return Some(format.nearest(f64::from_bits(double)));
    }
    let payload =
        Bits::new(64, double).extract(52 - format.fraction_bits(), format.fraction_bits());
    Some(format.infinity(double >> 63 == 1).or(&payload.resize(format.width())))
}
