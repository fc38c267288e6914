//! Each unit against the definition of its operator, bit for bit.

mod accuracy;
mod exact;
mod operands;
mod slices;

use fastrand::Rng;

use self::operands::{cases, hard_bits, hard_operands, hard_power, unary_operands};
use self::slices::{BATCH, Batch};
use super::Form;
use crate::base::bits::Bits;
use crate::base::float::{Elementary, FloatOp, FloatOperator, Format, Relation, Rounding};

/// Of a batch, the remainders that the library computes, which is slow. The host does the others.
const LIBRARY_REMAINDERS: usize = 16;
const POW: FloatOp = FloatOp::Elementary(Elementary::Pow);

fn assert_agree(operator: FloatOperator, batch: &Batch, width: u32) {
    let (format, op) = (operator.format, operator.op);
    let due = batch.cases.iter().enumerate().map(|(position, case)| match op {
        FloatOp::Rem if position >= LIBRARY_REMAINDERS => {
            format.nearest(format.to_f64(&case[0]) % format.to_f64(&case[1]))
        }
        _ => operator.eval(&case[..op.arity()], width),
    });
    let due = Vec::from_iter(due);
    let has_both = op.may_iterate() && op != FloatOp::Rem;
    for &form in &[Form::Unrolled, Form::Iterative][..=usize::from(has_both)] {
        let results = batch.run(operator, width, form);
        for ((case, got), due) in batch.cases.iter().zip(results).zip(&due) {
            let shown = || Vec::from_iter(case.iter().map(|operand| format!("{operand:#x}")));
            assert!(got == *due, "{operator:?} {form:?} of {:?}: {got:#x}, not {due:#x}", shown());
        }
    }
}

fn named_ops(arities: &[usize]) -> impl Iterator<Item = FloatOp> {
    let ops = FloatOp::NAMED.into_iter().map(|(_, op)| op);
    ops.filter(|op| arities.contains(&op.arity()) && !op.is_cast())
}

fn unary_batches(format: Format) -> Vec<Batch> {
    let operands = unary_operands(format);
    operands.chunks(BATCH).map(|some| Batch::new(some.iter().map(|a| [a.clone()]))).collect()
}

#[test]
fn unary_units_agree_with_their_definitions() {
    for format in Format::ALL {
        for batch in unary_batches(format) {
            for operator in named_ops(&[1]).map(|op| op.of(format)) {
                assert_agree(operator, &batch, operator.result().ty(0).width());
            }
        }
    }
}

/// Calls `test` with each format for as many batches as the run is long.
fn for_each_batch(name: &str, test: impl Fn(&mut Rng, Format)) {
    for format in Format::ALL {
        let (random, batches) = (&mut Rng::with_seed(2), cases(2 * BATCH).div_ceil(BATCH));
        (0..batches).for_each(|_| test(random, format));
        println!("{name} {format}: {} cases for each op", batches * BATCH);
    }
}

#[test]
fn binary_units_agree_with_their_definitions() {
    for_each_batch("Arithmetic", |random, format| {
        let batch = Batch::new((0..BATCH).map(|_| hard_operands(random, format)));
        for op in named_ops(&[2, 3]).filter(|&op| op != POW) {
            assert_agree(op.of(format), &batch, format.width());
        }
        for (_, relation) in Relation::ALL {
            assert_agree(FloatOp::Compare(relation).of(format), &batch, 1);
        }
    });
}

#[test]
fn power_units_agree_with_their_definitions() {
    for_each_batch("Pow", |random, format| {
        let batch = Batch::new((0..BATCH).map(|number| {
            if number % 2 == 0 {
                return hard_power(random, format);
            }
            let [x, y, _] = hard_operands(random, format);
            [x, y]
        }));
        assert_agree(POW.of(format), &batch, format.width());
    });
}

#[test]
fn conversions_agree_with_their_definitions() {
    const WIDTHS: [u32; 9] = [1, 2, 8, 11, 16, 17, 32, 64, 200];
    let random = &mut Rng::with_seed(3);
    for format in Format::ALL {
        for batch in unary_batches(format) {
            for to in Format::ALL.into_iter().filter(|to| to.width() != format.width()) {
                let modes = if to.width() < format.width() { Rounding::ALL.len() } else { 1 };
                for &rounding in &Rounding::ALL[..modes] {
                    assert_agree(FloatOp::Convert(to, rounding).of(format), &batch, to.width());
                }
            }
            for width in WIDTHS {
                let integers = Batch::new((0..BATCH).map(|_| {
                    let integer = Bits::new(width, hard_bits(random, width.min(64)));
                    [integer.shl(random.u32(..=width.saturating_sub(64)))]
                }));
                for signed in [false, true] {
                    assert_agree(FloatOp::ToInteger { signed }.of(format), &batch, width);
                    assert_agree(
                        FloatOp::FromInteger { signed }.of(format),
                        &integers,
                        format.width(),
                    );
                }
            }
        }
    }
}

#[test]
fn powers_have_the_special_cases_of_c() {
    let corners = [0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 255.0, 1e30, 1e-30, f64::INFINITY, f64::NAN];
    for format in Format::ALL {
        let corners = || corners.iter().flat_map(|&c| [c, -c]).map(|c| format.nearest(c));
        let batch = Batch::new(corners().flat_map(|x| corners().map(move |y| [x.clone(), y])));
        assert_agree(POW.of(format), &batch, format.width());
        batch
            .cases
            .iter()
            .for_each(|case| _ = accuracy::assert_near(Elementary::Pow, format, case));
    }
}

#[test]
fn text_reads_back_as_the_same_bits() {
    for format in Format::ALL {
        for value in unary_operands(format) {
            let decimal = format.decimal(&value);
            assert_eq!(decimal.is_some(), format.to_f64(&value).is_finite());
            assert!(decimal.is_none_or(|text| format.parse(&text) == Some(value.clone())));
        }
    }
    // Just above a tie, by less than a double can hold.
    assert_eq!(Format::F16.parse("2049.00000000000000000001"), Some(Format::F16.nearest(2050.0)));
    assert_eq!(Format::BF16.decimal(&Format::BF16.nearest(0.1)).as_deref(), Some("0.1"));
    assert_eq!(Format::F32.literal(&Format::F32.nearest(1e-7)), "1.0e-7");
}
