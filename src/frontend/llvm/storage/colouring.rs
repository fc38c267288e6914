//! Stack colouring: the copies that inlining makes of a local array share one memory, where their
//! lifetimes do not overlap.
//!
//! ```text
//! start %t.1; loop: t.1[i] = a[i]; loop: a[i] = t.1[a[i]]; end %t.1          one memory `t`
//! start %t.2; loop: t.2[i] = a[i]; loop: a[i] = t.2[a[i]]; end %t.2    =>    for both
//! ```
//!
//! That much is safe. But an array of its own may become registers, a stream or two buffers, and lets
//! its loops run beside those of another copy. So two copies share only where they would stay plain
//! RAMs, and where their loops already wait for each other at some other memory, as `a` above.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::Layout;
use super::uses::Use;
use crate::base::limits::KERNEL_OPERATIONS;
use crate::frontend::llvm::pointers::{Analysis, ObjectId, Site};
use crate::frontend::llvm::routine::{Action, Lifetime, Point, Routine, accessed};
use crate::kernel::ir::{BlockId, Dominators, Flow};
use crate::syntax::llvm::{LocalId, Op, Operand};

/// An array of no more rows may become registers whatever its addresses are.
const FEW_ROWS: u64 = 16;
/// No further array is looked at once the lifetimes so far have this many points.
const EFFORT: usize = 4 * KERNEL_OPERATIONS;

/// The object in whose memory each array lies, if that is not its own. The lists are by object.
pub fn colour(
    analysis: &Analysis<'_>,
    uses: &[Vec<Use>],
    layouts: &[Layout],
) -> FxHashMap<ObjectId, ObjectId> {
    let (mut hosts, mut spent) = (FxHashMap::default(), 0);
    // A pragma may unroll the loops, or ask for registers or tasks.
    let mut instructions = analysis.routines.iter().flat_map(|own| own.routine.instructions());
    if instructions.any(|(_, _, own)| matches!(own.action, Action::Pragma { .. })) {
        return hosts;
    }
    let mut touched = FxHashMap::<Site, Vec<(ObjectId, bool)>>::default();
    for (object, own) in uses.iter().enumerate() {
        for access in own {
            touched.entry(access.site).or_default().push((ObjectId::new(object), access.stores));
        }
    }
    for (number, facts) in analysis.routines.iter().enumerate() {
        let groups = copies(analysis, number, layouts);
        if groups.is_empty() {
            continue;
        }
        let dominators = &dominators(&facts.routine);
        for group in groups {
            let mut slots = BTreeMap::<Barriers, Vec<(ObjectId, FxHashSet<Point>)>>::new();
            for (local, object) in group {
                if spent > EFFORT {
                    return hosts;
                }
                let Some(lifetime) = &Lifetime::of(&facts.routine, local) else { continue };
                spent += lifetime.points().len();
                let array =
                    Array { analysis, number, dominators, lifetime, uses: &uses[object.index()] };
                if !array.covers(array.uses) || !array.stays_a_ram() {
                    continue;
                }
                let mut barriers = array.barriers(&touched);
                // What only this copy uses holds up no other.
                barriers.retain(|other, _| !array.covers(&uses[other.index()]));
                if barriers.is_empty() {
                    continue;
                }
                let slots = slots.entry(barriers).or_default();
                let is_free = |taken: &FxHashSet<Point>| {
                    spent += lifetime.points().len();
                    lifetime.points().all(|point| !taken.contains(&point))
                };
                match slots.iter().map(|(_, taken)| taken).position(is_free) {
                    Some(at) => {
                        slots[at].1.extend(lifetime.points());
                        hosts.insert(object, slots[at].0);
                    }
                    None => slots.push((object, lifetime.points().collect())),
                }
            }
        }
    }
    hosts
}

/// The groups of a routine's marked arrays that have one name and one layout.
fn copies(
    analysis: &Analysis<'_>,
    number: usize,
    layouts: &[Layout],
) -> Vec<Vec<(LocalId, ObjectId)>> {
    let (facts, mut groups) = (&analysis.routines[number], BTreeMap::<_, Vec<_>>::new());
    for (local, own) in facts.routine.locals.iter().enumerate() {
        let object = facts.locals[local].only_object().filter(|_| !own.markers.is_empty());
        let Some(object) = object.filter(|own| layouts[own.index()].rows() > FEW_ROWS) else {
            continue;
        };
        let (name, layout) = (&analysis.objects[object.index()].name, &layouts[object.index()]);
        let group = groups.entry((name, layout.bytes, &layout.cuts)).or_default();
        group.push((LocalId::new(local), object));
    }
    groups.into_values().filter(|group| group.len() > 1).collect()
}

fn dominators(routine: &Routine) -> Dominators {
    let targets = routine.blocks.iter().map(|block| block.exit.targets());
    let successors = targets.map(|own| own.into_iter().map(BlockId::new).collect());
    Dominators::new(&Flow::new(&Vec::from_iter(successors)))
}

/// The objects at which an array's phases wait, each with what the addresses of its stores are
/// made of. Copies that differ in the latter may keep to parts of the object that never meet.
type Barriers = BTreeMap<ObjectId, BTreeSet<Input>>;

/// What an address takes from outside a lifetime.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Input {
    Local(usize),
    /// A number, or an offset into a global.
    Constant(i64),
}

/// The backward slice of an address, within a lifetime.
#[derive(Default)]
struct Slice {
    inputs: BTreeSet<Input>,
    /// Whether it has a load in a loop, so that the order of the accesses depends on data.
    is_irregular: bool,
}

struct Array<'a> {
    analysis: &'a Analysis<'a>,
    /// Of the routine that declares it.
    number: usize,
    dominators: &'a Dominators,
    lifetime: &'a Lifetime,
    uses: &'a [Use],
}

impl<'a> Array<'a> {
    fn routine(&self) -> &'a Routine {
        &self.analysis.routines[self.number].routine
    }

    fn phase(&self, site: Site) -> Option<usize> {
        self.lifetime.phase((site.block, site.position)).filter(|_| site.routine == self.number)
    }

    /// Whether the array is live at each of these accesses.
    fn covers(&self, uses: &[Use]) -> bool {
        uses.iter().all(|access| self.phase(access.site).is_some())
    }

    /// Registers need constant addresses, and streams and fused loops an order that is known.
    fn stays_a_ram(&self) -> bool {
        let mut loads = self.uses.iter().filter(|access| !access.stores);
        self.uses.iter().all(|access| access.at.stride > 0)
            && loads.any(|load| self.slice([load.site]).is_irregular)
    }

    /// The objects that each phase which loads the array stores to, and that each which stores it uses.
    fn barriers(&self, touched: &FxHashMap<Site, Vec<(ObjectId, bool)>>) -> Barriers {
        let mut is_loading = FxHashMap::<Option<usize>, bool>::default();
        for access in self.uses {
            *is_loading.entry(self.phase(access.site)).or_default() |= !access.stores;
        }
        let mut found = BTreeMap::<ObjectId, (FxHashSet<Option<usize>>, Vec<Site>)>::new();
        for (block, position) in self.lifetime.points() {
            let site = Site { routine: self.number, block, position };
            let Some(&loads) = is_loading.get(&self.phase(site)) else { continue };
            let accesses = touched.get(&site).into_iter().flatten();
            for &(object, _) in accesses.filter(|(_, stores)| *stores || !loads) {
                let (phases, stores) = found.entry(object).or_default();
                phases.insert(self.phase(site));
                stores.extend(loads.then_some(site));
            }
        }
        found.retain(|_, (phases, _)| phases.len() == is_loading.len());
        found.into_iter().map(|(object, (_, stores))| (object, self.slice(stores).inputs)).collect()
    }

    /// Of the addresses of some accesses. A copy's is that of its destination.
    fn slice(&self, sites: impl IntoIterator<Item = Site>) -> Slice {
        let routine = self.routine();
        let at = |(block, position): Point| &routine.blocks[block].instructions[position];
        let address = |site: Site| {
            let access = at((site.block, site.position));
            match &access.action {
                Action::Plain(op) => accessed(op, &access.ty).map(|(pointer, ..)| pointer),
                bulk => bulk.operands().first().copied(),
            }
        };
        let mut pending = Vec::from_iter(sites.into_iter().filter_map(address));
        let (mut slice, mut seen) = (Slice::default(), FxHashSet::default());
        while let Some(operand) = pending.pop() {
            let Some(local) = operand.local() else {
                let offset = || self.analysis.targets(self.number, operand).offset().remainder;
                let value = operand.number().map_or_else(offset, |own| own.low_word() as i64);
                slice.inputs.insert(Input::Constant(value));
                continue;
            };
            let definition = routine.locals[local.index()].definition;
            let Some(point) = definition.filter(|&own| self.lifetime.phase(own).is_some()) else {
                slice.inputs.insert(Input::Local(local.index()));
                continue;
            };
            if !seen.insert(point) {
                continue;
            }
            let action = &at(point).action;
            pending.extend(action.operands());
            match action {
                Action::Plain(Op::Load { .. }) => {
                    slice.is_irregular |= self.lifetime.repeats(point)
                }
                Action::Plain(Op::Phi(incoming)) => pending.extend(self.chooser(point.0, incoming)),
                _ => {}
            }
        }
        slice
    }

    /// The condition of the branch whose arms a phi joins. That of a loop's header has none.
    fn chooser(&self, block: usize, incoming: &[(Operand, usize)]) -> Option<&'a Operand> {
        let block = BlockId::new(block);
        let is_back_edge = |from: usize| self.dominators.dominates(block, BlockId::new(from));
        let is_join = incoming.len() > 1 && !incoming.iter().any(|&(_, from)| is_back_edge(from));
        let branch = self.dominators.parent(block).filter(|_| is_join)?;
        self.routine().blocks[branch.index()].exit.operand()
    }
}
