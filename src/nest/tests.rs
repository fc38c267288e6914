//! The verifier on broken nests, and the interpreter on what a nest leaves open.

use std::collections::BTreeSet;

use super::interpret::{Fault, Interpreter};
use super::{Access, Builder, Id, Kind, LoopHints, LoopId, Memory, Nest, print, verify};
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::operator::Predicate;
use crate::base::types::MemoryType;

const ACCESS: Access = Access { memory: 0, port: 0, serial: 1, part: None };

/// A nest with a flag and a byte as inputs, one output, and a table of 10, 20 and 30.
fn build(body: impl FnOnce(&mut Builder, Id, Id) -> Id) -> Nest {
    let (span, contents) = (Span::default(), [10, 20, 30].map(|word| Bits::new(8, word)).into());
    let table = Memory::local("table".into(), span, MemoryType::flat(3, 8), contents);
    let mut nest = Builder::new(vec![table], span);
    let (flag, byte) = (nest.input(0, 1), nest.input(1, 8));
    let result = body(&mut nest, flag, byte);
    nest.output(0, Some(result));
    nest.finish()
}

/// Counts from 0 to `last` under the guard, and loads on the way.
fn counting(nest: &mut Builder, guard: Id, last: Id) -> Id {
    let zero = nest.number(8, 0);
    nest.enter(guard, LoopHints::default());
    let count = nest.phi_from(zero);
    let next = nest.offset(count, 1);
    nest.set_next(count, next);
    let loaded = nest.push(Kind::Load { access: ACCESS, predicate: guard, address: zero }, 8);
    nest.push(
        Kind::Store {
            access: Access { serial: 2, ..ACCESS },
            predicate: guard,
            address: zero,
            data: loaded,
        },
        0,
    );
    let again = nest.compare(Predicate::Ult, count, last);
    nest.repeat(again, None);
    count
}

fn call(interpreter: &mut Interpreter, flag: bool, byte: u64) -> Result<u64, Fault> {
    let inputs = [&Bits::from_bool(flag), &Bits::new(8, byte)];
    Ok(interpreter.call(&inputs, &mut [], &mut 1000)?[0].low_word())
}

/// The different results of many equal calls.
fn results(nest: &Nest, flag: bool, byte: u64) -> Vec<u64> {
    assert_eq!(verify(nest), Ok(()));
    let mut interpreter = Interpreter::new(nest);
    let all: BTreeSet<u64> = (0..32).map(|_| call(&mut interpreter, flag, byte).unwrap()).collect();
    all.into_iter().collect()
}

#[test]
fn a_load_is_noise_where_its_predicate_is_false() {
    let nest = build(|nest, predicate, address| {
        nest.push(Kind::Load { access: ACCESS, predicate, address }, 8)
    });
    assert_eq!(results(&nest, true, 1), [20]);
    assert!(results(&nest, false, 200).len() > 16);
    let past_the_end = call(&mut Interpreter::new(&nest), true, 3);
    assert!(matches!(past_the_end, Err(Fault::OutOfRange { size: 3, .. })));
}

#[test]
fn a_phi_without_a_first_value_starts_as_noise() {
    let nest = build(|nest, flag, byte| {
        let [always, never] = [true, false].map(|value| nest.flag(value));
        nest.enter(always, LoopHints::default());
        let (before, again) = (nest.phi(nest.level(), None, 8), nest.phi_from(flag));
        nest.set_next(before, byte);
        nest.set_next(again, never);
        nest.repeat(again, None);
        before
    });
    assert_eq!(results(&nest, true, 7), [7]);
    assert!(results(&nest, false, 7).len() > 16);
}

#[test]
fn a_loop_whose_guard_is_false_ends_after_any_iteration() {
    let nest = build(counting);
    assert_eq!(results(&nest, true, 2), [2]);
    assert_eq!(results(&nest, false, 2), [0, 1, 2]);
    let too_long = call(&mut Interpreter::new(&nest), true, 255);
    assert!(matches!(too_long, Err(Fault::Unfinished { .. })));
}

#[test]
fn a_phi_of_the_loop_of_calls_lasts_from_call_to_call() {
    let nest = build(|nest, _, byte| {
        let first = nest.number(8, 5);
        let total = nest.phi(LoopId::CALLS, Some(first), 8);
        let next = nest.add(total, byte);
        nest.set_next(total, next);
        total
    });
    assert_eq!(results(&nest, true, 2)[..3], [5, 7, 9]);
}

#[test]
fn a_nest_prints_with_its_memories_and_predicates() {
    let expected = "\
nest @count {
  memory @table = local [10, 20, 30] : memref<3xi8>
  %0 = input 0 : i1
  %1 = input 1 : i8
  loop if %0 {
    %2 = phi 0, next %3 : i8
    %3 = addi %2, 1 : i8
    %4 = cmpi ult, %2, %1 : i1
    %5 = load @table[0] if %0 : i8
    store %5, @table[0] if %0
  } while %4
  output 0, %2
}
";
    assert_eq!(print(&build(counting), "count"), expected);
}

#[test]
fn each_broken_invariant_is_found() {
    let nest = build(counting);
    let find = |is: fn(&Kind) -> bool| nest.ids().find(|&id| is(&nest[id].kind)).unwrap();
    let [flag, byte] = [find(|kind| *kind == Kind::Input(0)), find(|kind| *kind == Kind::Input(1))];
    let (phi, load) = (nest.loops[1].phis[0], find(|kind| matches!(kind, Kind::Load { .. })));
    let (next, access) = (nest[phi].next(), ACCESS);
    let cases = [
        (next, nest[next].kind.map_operands(|_| load), "comes too late"),
        (next, nest[next].kind.map_operands(|_| byte), "invariant in its loop"),
        (next, nest[next].kind.map_operands(|id| if id == phi { id } else { flag }), "one type"),
        (phi, Kind::Phi { first: Some(flag), next }, "First has 1 bits"),
        (load, Kind::Load { access, predicate: byte, address: phi }, "Predicate has 8 bits"),
        (
            load,
            Kind::Load { access: Access { memory: 1, ..access }, predicate: flag, address: phi },
            "does not exist",
        ),
        (
            load,
            Kind::Load { access: Access { serial: 2, ..access }, predicate: flag, address: phi },
            "has its serial",
        ),
        (load, Kind::Await { input: 0, predicate: flag }, "no late input"),
        (load, Kind::Input(2), "in an inner loop"),
        (load, Kind::Phi { first: None, next }, "other inner loops or phis"),
        (load, Kind::Repeat { condition: flag, stop: None }, "another end"),
        (byte, Kind::Input(0), "missing or repeated"),
    ];
    for (id, kind, complaint) in cases {
        let mut broken = nest.clone();
        broken.nodes[id.index()].kind = kind;
        let found = verify(&broken).unwrap_err();
        assert!(found.contains(complaint), "{found}");
    }
}
