//! Connects a group of accesses to the banks that they can reach. The bank of the group's base
//! steers every select.

use super::plan::Group;
use super::position::Position;
use crate::base::operator::Predicate;
use crate::nest::{Access, Builder, Id, Kind, Rewriter};

/// Makes one access of each bank, and gives those. `homes` has the memory of each bank.
pub fn connect(new: &mut Rewriter, group: &Group, base: Position, homes: &[usize]) -> Vec<Access> {
    let (nest, first, banks) = (new.old, group.members[0], group.banks);
    let (mut accesses, mut loaded) = (Vec::new(), vec![None; homes.len()]);
    for bank in group.reached() {
        // Each member with its offset, by where the base lies when it reaches this bank.
        let route =
            |(&id, &offset): (&Id, &u64)| ((bank + banks - offset % banks) % banks, id, offset);
        let mut routes: Vec<(u64, Id, u64)> =
            group.members.iter().zip(&group.offsets).map(route).collect();
        routes.sort();
        let cases =
            |new: &mut Rewriter, value: &dyn Fn(&mut Rewriter, Id, u64) -> Id| -> Vec<(u64, Id)> {
                routes.iter().map(|&(at, id, offset)| (at, value(new, id, at + offset))).collect()
            };

        let predicates = cases(new, &|new, id, _| new.get(nest[id].predicate()));
        let predicate = match routes.len() as u64 == group.choices() {
            true => multiplex(new, base.bank, &predicates),
            false => any_case(new, base.bank, &predicates),
        };
        let (memory, row_bits) = (homes[bank as usize], new[base.row].width);
        let rows = cases(new, &|new, _, above| new.number(row_bits, (above / banks).into()));
        let rows = multiplex(new, base.bank, &rows);
        let (row, width) = (new.add(base.row, rows), new.memories[memory].address_width());
        // Where banks have one word, the row's bit lies above the address, and may hold a carry.
        let has_rows = new.memories[memory].size() > 1;
        let address = if has_rows { new.resize(row, width, false) } else { new.number(width, 0) };
        let access = new.new_access(Access { memory, part: None, ..nest.access(first) });
        if nest[first].is_store() {
            let data = cases(new, &|new, id, _| new.get(nest[id].data()));
            let data = multiplex(new, base.bank, &data);
            new.push(Kind::Store { access, predicate, address, data }, 0);
        } else {
            loaded[bank as usize] =
                Some(new.push(Kind::Load { access, predicate, address }, nest[first].width));
        }
        accesses.push(access);
    }
    for (&id, offset) in group.members.iter().zip(&group.offsets).filter(|_| nest[first].is_load())
    {
        let case = |at: u64| Some((at, loaded[((at + offset) % banks) as usize]?));
        let value = multiplex(new, base.bank, &Vec::from_iter(group.reached().filter_map(case)));
        new.set(id, value);
    }
    accesses
}

/// The value of the case whose number is `selector`, and anything if there is none. `cases` are sorted.
fn multiplex(new: &mut Builder, selector: Id, cases: &[(u64, Id)]) -> Id {
    let Some(bit) = (cases[0].0 ^ cases[cases.len() - 1].0).checked_ilog2() else {
        return cases[0].1;
    };
    let (clear, set) = cases.split_at(cases.partition_point(|case| case.0 >> bit & 1 == 0));
    let [clear, set] = [clear, set].map(|half| multiplex(new, selector, half));
    let condition = new.extract(selector, bit, 1);
    new.select(condition, set, clear)
}

/// The flag of the case whose number is `selector`, and false if there is none.
fn any_case(new: &mut Builder, selector: Id, cases: &[(u64, Id)]) -> Id {
    let never = new.flag(false);
    cases.iter().fold(never, |any, &(number, flag)| {
        let number = new.number(new[selector].width, number.into());
        let is_meant = new.compare(Predicate::Eq, selector, number);
        let holds = new.and(flag, is_meant);
        new.or(any, holds)
    })
}
