//! Splits a local memory whose accesses keep to separate ranges of it, so that each has its own ports.
//!
//! ```text
//! x = load m[i]                  x = load m0[i]                  (i < 32)
//! y = load m[i + 32]      =>     y = load m1[(i + 32) % 32]
//! z = load m[i + 64]             z = load m2[(i + 64) % 32]
//! ```
//!
//! A part's size is a power of two, so that the low bits of an address serve, with no subtraction.

use rustc_hash::FxHashMap;

use super::forms::{Demand, choose, crowded};
use crate::base::bits::Bits;
use crate::base::types::MemoryType;
use crate::nest::analysis::aliasing::{Aliasing, Region};
use crate::nest::passes::Pass;
use crate::nest::{Access, Id, Memory, Nest, Rewriter, Storage};
use crate::target::Target;

pub const PASS: Pass = Pass {
    name: "split-memories",
    help: "Split a busy local memory into the ranges that its accesses keep to",
    rewrite: split,
};

fn split(nest: &Nest, target: &Target) -> Option<Nest> {
    let local = crowded(nest).into_iter().filter(|accesses| nest.memory(accesses[0]).is_local());
    let crowded = Some(Vec::from_iter(local)).filter(|all| !all.is_empty())?;
    let aliasing = Aliasing::of(nest);
    let parts_of = |accesses: &Vec<Id>| -> Vec<(Memory, Vec<Id>)> {
        let regions = aliasing.regions(accesses).into_iter().enumerate();
        regions
            .map(|(number, region)| {
                (part(nest.memory(accesses[0]), number, &region), region.accesses)
            })
            .collect()
    };
    let parts: Vec<_> = crowded.iter().map(parts_of).collect();
    let forms = crowded.iter().zip(&parts).map(|(accesses, parts)| {
        let mut apart = Demand::none(nest, target);
        parts.iter().for_each(|(ram, own)| apart.add(ram, own.iter().copied()));
        [Demand::of(nest, target, accesses)]
            .into_iter()
            .chain((parts.len() > 1).then_some(apart))
            .collect()
    });
    let chosen = choose(&aliasing, &Vec::from_iter(forms));

    let (mut memories, mut homes) = (nest.memories.clone(), FxHashMap::default());
    for (parts, _) in parts.into_iter().zip(chosen).filter(|&(_, form)| form > 0) {
        for (number, (ram, accesses)) in parts.into_iter().enumerate() {
            let home = if number == 0 { nest.access(accesses[0]).memory } else { memories.len() };
            if number == 0 {
                memories[home] = ram
            } else {
                memories.push(ram)
            }
            homes.extend(accesses.into_iter().map(|id| (id, home)));
        }
    }
    (!homes.is_empty()).then(|| {
        Rewriter::run_with(nest, memories, |new, id| {
            let Some(&memory) = homes.get(&id) else { return new.copy(id) };
            let (address, width) =
                (new.get(nest[id].address()), new.memories[memory].address_width());
            let address = new.resize(address, width, false);
            let value =
                new.access_as(id, Access { memory, part: None, ..nest.access(id) }, address);
            new.set(id, value);
        })
    })
}

fn part(whole: &Memory, number: usize, region: &Region) -> Memory {
    let elements = region.elements.low as usize..=region.elements.high as usize;
    let size = (region.elements.spread() as usize + 1).next_power_of_two().max(2);
    let mut contents = Vec::new();
    if let Storage::Local { contents: all } = &whole.storage
        && let Some(any) = all.first()
    {
        contents.resize(size, Bits::zero(any.width()));
        elements.for_each(|element| contents[element % size] = all[element].clone());
    }
    let ty = MemoryType { shape: vec![size as u64], ..whole.ty.clone() };
    let name = format!("{}_part{number}", whole.name).into();
    let mut part = Memory::local(name, whole.span, ty, contents.into());
    part.interface.kind = whole.interface.kind;
    part
}
