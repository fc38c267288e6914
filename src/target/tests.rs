//! Holds the model to what `scripts/calibrate` has measured.

use super::{Area, Family, Operand, Operation, PortCounts, Target};
use crate::base::operator::{BINARY_OPERATORS, Operator, Predicate};

/// A row of a family's table.
struct Probe {
    name: &'static str,
    ns: Option<f32>,
    area: Area,
}

fn probes(family: Family) -> impl Iterator<Item = Probe> {
    let table = match family {
        Family::Ecp5 => include_str!("../../tests/data/targets/ecp5.csv"),
        Family::Ice40 => include_str!("../../tests/data/targets/ice40.csv"),
        Family::Xc7 => include_str!("../../tests/data/targets/xc7.csv"),
    };
    table.lines().skip(1).map(|row| {
        let cells = Vec::from_iter(row.split(','));
        let [luts, flip_flops, dsps, block_rams] = [2, 3, 4, 5].map(|i| cells[i].parse().unwrap());
        let area = Area { luts, flip_flops, dsps, block_rams };
        Probe { name: cells[0], ns: cells[1].parse().ok(), area }
    })
}

/// The delay and area of operators in a row, each entered through its slowest operand.
fn chain(target: &Target, operations: &[Operation]) -> (f32, Area) {
    let mut area = Area::default();
    operations.iter().for_each(|operation| area += target.area(operation));
    (operations.iter().map(|operation| target.longest_delay(operation)).sum(), area)
}

/// What the model says of a probe: the ns between its registers, and its area.
fn estimate(target: &Target, name: &str) -> (f32, Area) {
    use Operator::{Add, Compare, Mul, Select, Xor};
    let words = Vec::from_iter(name.split(' '));
    let number = |i: usize| words[i].parse::<u32>().unwrap();
    let of = |operators: &[Operator]| {
        let operations = operators.iter().map(|&own| Operation::on_variables(own, number(1)));
        chain(target, &Vec::from_iter(operations))
    };
    match words[0] {
        "levels" => {
            (number(1) as f32 * target.scattered_lut, Area::logic((32 * number(1)).into(), 0))
        }
        "ult" => of(&[Compare(Predicate::Ult)]),
        "eq" => of(&[Compare(Predicate::Eq)]),
        "add_xor_add" => of(&[Add, Xor, Add]),
        "ult_select" => of(&[Compare(Predicate::Ult), Select]),
        "eq_select" => of(&[Compare(Predicate::Eq), Select]),
        "select" => {
            let select = Operation::on_variables(Select, number(2));
            let further = (number(1).ilog2() - 1) as f32 * target.delay(&select, 1);
            let area = chain(target, &vec![select; number(1) as usize - 1]).1;
            (target.longest_delay(&select) + further, area)
        }
        "muli" => {
            let factors = [1, 2].map(|i| Operand::extended(number(i), number(3)));
            chain(target, &[Operation::new(Mul, factors)])
        }
        "ram_setup" => {
            let mapping = target.memory(number(1).into(), number(2), PortCounts::SIMPLE_DUAL);
            (mapping.setup, mapping.area)
        }
        "memory" => {
            let [read, write, read_write] =
                ['r', 'w', 'b'].map(|c| words[3].matches(c).count() as u64);
            let mapping =
                target.memory(number(1).into(), number(2), PortCounts { read, write, read_write });
            (mapping.setup.max(mapping.read_delay), mapping.area)
        }
        binary => of(&[BINARY_OPERATORS.iter().find(|(name, _)| *name == binary).unwrap().1]),
    }
}

/// The probes on which `agrees` fails, given the estimate.
fn misses(family: Family, agrees: impl Fn(&Probe, f32, Area) -> bool) -> Vec<&'static str> {
    let target = family.figures();
    let is_missed = |probe: &Probe| {
        let (delay, area) = estimate(&target, probe.name);
        let is_missed = !agrees(probe, target.register + delay, area);
        if is_missed {
            let (name, ns) = (probe.name, target.register + delay);
            eprintln!("{family:?} {name}: {ns} {area:?}, measured {:?} {:?}", probe.ns, probe.area);
        }
        is_missed
    };
    probes(family).filter(is_missed).map(|probe| probe.name).collect()
}

#[test]
fn blocks_are_counted_as_yosys_counts_them() {
    let agrees = |probe: &Probe, _, area: Area| {
        (area.dsps, area.block_rams) == (probe.area.dsps, probe.area.block_rams)
    };
    assert_eq!(Family::ALL.map(|family| misses(family, agrees)), [[""; 0]; 3]);
}

#[test]
fn periods_are_within_a_fifth_or_half_a_nanosecond() {
    let agrees = |probe: &Probe, estimate: f32, _| {
        probe.ns.is_none_or(|ns| (estimate - ns).abs() <= (ns / 5.0).max(0.5))
    };
    assert_eq!(misses(Family::Ecp5, agrees), ["eq_select 16"]);
    // The model does not know that the carries of adders in a row ripple side by side.
    let known = ["eq 32", "add_xor_add 16", "add_xor_add 32", "select 2 8", "select 2 32"];
    assert_eq!(misses(Family::Ice40, agrees), known);
}

#[test]
fn luts_are_within_a_third_or_sixteen() {
    let agrees = |probe: &Probe, _, area: Area| {
        area.luts.abs_diff(probe.area.luts) <= (probe.area.luts / 3).max(16)
    };
    assert_eq!(misses(Family::Ecp5, agrees), ["memory 4 8 bb"]);
    // The model counts each operator alone, and these pack several into a LUT or a DSP block.
    assert_eq!(misses(Family::Ice40, agrees), ["add_xor_add 32"]);
    let selects = ["select 4 16", "select 8 16", "select 16 16"];
    let known = [&["ult 64", "add_xor_add 32"][..], &selects, &["muli 32 32 32"]].concat();
    assert_eq!(misses(Family::Xc7, agrees), known);
}
