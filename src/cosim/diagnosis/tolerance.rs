//! How far a float may be from what is due. As a rule it may not differ in any bit.
//!
//! What regrouping does to a sum depends on its terms, and on what the source then does with it. So
//! it is measured, by Monte Carlo arithmetic: the source runs again with `Noise` on those sums.

use crate::base::bits::Bits;
use crate::base::float::{FloatOp, FloatOperator, Format, Noise};
use crate::base::operator::Operator;
use crate::base::types::Type;
use crate::frontend::{Layout, Program};
use crate::graph::{Compute, Function, Op};
use crate::interface::Interface;
use crate::kernel::ir::Action;
use crate::reference::{Answer, Budget, Reference, Tokens};

/// Another library's function may be off by a few units in the last place, and what follows it in
/// the source may double that a few times: up to 2 to the power of this, in all.
const LIBRARY_BITS: i32 = 4;
/// The tolerance is this many times the largest change that noise has made in so many runs. If
/// regrouping errs by as much as the noise does, a right value fails once in 50,000 times.
const MARGIN: f64 = 16.0;
const NOISY_RUNS: u64 = 4;
/// The steps that the source may take for each of those, which is several seconds.
const MOST_STEPS: u64 = 100_000_000;

/// A share of the smaller of two values, or of 1 if that is more. Zero compares bits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance(pub f64);

/// The memory arguments that hold large structs, by position. Their words are integers, so only
/// the layout tells where the floats are.
#[derive(Default)]
pub struct LargeStructs(pub Vec<(usize, Layout)>);

impl LargeStructs {
    /// The largest `difference` of their members. Nothing for any other memory.
    fn difference(&self, memory: usize, got: &[Bits], due: &[Bits]) -> Option<f64> {
        let (_, layout) = self.0.iter().find(|(own, _)| *own == memory && got != due)?;
        let members = layout.numbers(got)?.into_iter().zip(layout.numbers(due)?);
        Some(members.map(|((got, ty), (due, _))| difference(&got, &due, &ty)).fold(0.0, f64::max))
    }

    /// Whether the memory is one of them, and its contents differ within the tolerance.
    pub fn are_near(&self, memory: usize, [got, due]: [&[Bits]; 2], tolerance: Tolerance) -> bool {
        let is_within = |share| self.difference(memory, got, due).is_some_and(|own| own <= share);
        tolerance.share().is_some_and(is_within)
    }
}

impl Tolerance {
    /// `is_given` says that a vector file has the results, and so another library computed them.
    pub fn of(program: &Program, is_given: bool) -> Self {
        let of_library = |format: Format| match is_given {
            true => 2f64.powi(LIBRARY_BITS + 1 - format.precision() as i32),
            false => 0.0,
        };
        let share = |FloatOperator { op, format, reassociates }| match op {
            // Noise that is smaller than this may be rounded away.
            _ if reassociates => 2f64.powi(3 - format.precision() as i32),
            FloatOp::Elementary(_) | FloatOp::Rsqrt => of_library(format),
            _ => 0.0,
        };
        let shares =
            float_operators(program).map(share).chain(program.approximated.map(of_library));
        Self(shares.fold(0.0, f64::max))
    }

    /// Ever wider tolerances for a run on `stimulus`, which takes at most `tokens` from an output.
    /// An item is nothing if noise changes more than digits: an integer, or whether a value is finite.
    pub fn widenings<'a>(
        self,
        source: &'a Reference,
        (interface, structs): (&'a Interface, &'a LargeStructs),
        stimulus: &'a Tokens,
        tokens: usize,
    ) -> impl Iterator<Item = Option<Self>> + 'a {
        let exact = source.run(stimulus, Budget { steps: MOST_STEPS, tokens });
        let (steps, mut share) = (4 * (MOST_STEPS - exact.steps_left), self.0);
        let runs = if exact.stop.is_none() { NOISY_RUNS } else { 0 };
        (0..runs).map(move |seed| {
            let noisy = source.run_with(stimulus, Budget { steps, tokens }, Some(Noise::new(seed)));
            share = share.max(MARGIN * largest_change(&noisy, &exact, interface, structs));
            share.is_finite().then_some(Self(share))
        })
    }

    /// Nothing where bits are compared.
    pub fn share(self) -> Option<f64> {
        Some(self.0).filter(|&share| share > 0.0)
    }

    pub fn accepts(self, got: &Bits, due: &Bits, ty: &Type) -> bool {
        got == due || self.share().is_some_and(|share| difference(got, due, ty) <= share)
    }

    /// `accepts`, but a shader's `float_words` may differ as floats do. Small integers are subnormal
    /// floats and must stay exact, so the share is never one of 1 here.
    pub fn accepts_words(self, got: &Bits, due: &Bits, ty: &Type, float_words: bool) -> bool {
        let is_near = |low: u32| {
            let width = Format::F32.width();
            let [got, due] = [got, due].map(|value| value.extract(low, width).low_word() as u32);
            let [a, b] = [got, due].map(f32::from_bits);
            let most = self.0 * f64::from(a.abs().min(b.abs()));
            got == due || a.is_normal() && b.is_normal() && f64::from((a - b).abs()) <= most
        };
        self.accepts(got, due, ty)
            || float_words && (0..ty.width()).step_by(Format::F32.width() as usize).all(is_near)
    }
}

/// As a share of the smaller value or of 1. Infinite for anything but finite floats.
fn difference(got: &Bits, due: &Bits, ty: &Type) -> f64 {
    match ty {
        _ if got == due => 0.0,
        Type::None | Type::Int(_) | Type::Index => f64::INFINITY,
        Type::Float(format) => match [got, due].map(|value| format.to_f64(value)) {
            [got, due] if got.is_finite() && due.is_finite() => {
                (got - due).abs() / due.abs().min(got.abs()).max(1.0)
            }
            _ => f64::INFINITY,
        },
        Type::Tuple(_) | Type::Struct(_) => {
            let fields = ty.fields();
            let differences = fields.iter().map(|field| {
                let [got, due] = [got, due].map(|value| value.extract(field.low, field.ty.width()));
                difference(&got, &due, &field.ty)
            });
            differences.fold(0.0, f64::max)
        }
    }
}

/// All results of a run: each output's tokens, then the memories at each interlude and in the end.
pub fn lists(results: &Tokens) -> impl Iterator<Item = &Vec<Bits>> {
    let between = results.interludes.iter().flat_map(|interlude| &interlude.memories);
    results.channels.iter().chain(between).chain(&results.memories)
}

/// The type of the values in each of those `lists`.
pub fn list_types(interface: &Interface) -> impl Iterator<Item = &Type> {
    let elements = interface.memories.iter().map(|memory| &memory.ty.element);
    interface.outputs().map(|port| &port.ty).chain(elements.cycle())
}

fn largest_change(
    noisy: &Answer,
    exact: &Answer,
    interface: &Interface,
    structs: &LargeStructs,
) -> f64 {
    let memories = (0..interface.memories.len()).map(Some).cycle();
    let kinds = list_types(interface).zip(interface.outputs().map(|_| None).chain(memories));
    let [got, due] = [noisy, exact].map(|run| lists(&run.tokens));
    let changes = got.zip(due).zip(kinds).map(|((got, due), (ty, memory))| {
        if got.len() != due.len() {
            return f64::INFINITY;
        }
        let of_words = got.iter().zip(due).map(|(got, due)| difference(got, due, ty));
        let of_members = memory.and_then(|memory| structs.difference(memory, got, due));
        of_members.unwrap_or_else(|| of_words.fold(0.0, f64::max))
    });
    changes.fold(if noisy.stop.is_some() { f64::INFINITY } else { 0.0 }, f64::max)
}

pub fn may_regroup(program: &Program) -> bool {
    float_operators(program).any(|operator| operator.reassociates)
}

fn float_operators(program: &Program) -> impl Iterator<Item = FloatOperator> {
    let nodes = program.design.functions.iter().filter_map(Function::graph).flat_map(|g| g.nodes());
    let in_graphs = nodes.filter_map(|(_, node)| match node.op {
        Op::Compute(Compute::Arith(Operator::Float(operator))) => Some(operator),
        _ => None,
    });
    let blocks = program.kernels.functions.iter().flat_map(|function| &function.blocks);
    let actions =
        blocks.flat_map(|block| &block.instructions).map(|instruction| &instruction.action);
    in_graphs.chain(actions.filter_map(|action| match *action {
        Action::Apply { operator: Operator::Float(operator), .. } => Some(operator),
        _ => None,
    }))
}
