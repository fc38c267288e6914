//! The ops that steer tokens: joins, forks, merges, muxes and branches.

use super::{Link, copy_to_all, names};
use crate::base::bits_to_count;
use crate::emit::cell::Cell;
use crate::emit::expression::{Value, pick_by_index, zeros};
use crate::emit::instance::Pin;
use crate::emit::module::Module;

/// Without inputs, always valid.
pub fn join(module: &mut Module, inputs: &[&str], output: &str) {
    match inputs {
        [] => {
            module.assign(format_args!("{output}_valid"), "1'b1");
            module.unread(format_args!("{output}_ready"));
        }
        [input] => module.connect(input, output),
        _ => join_cell(module, inputs, output),
    }
}

fn join_cell(module: &mut Module, inputs: &[&str], output: &str) {
    let pins = [Pin::Handshake("in", inputs), Pin::Handshake("out", &[output])];
    module.cell(Cell::Join, output, &[("INPUTS", &inputs.len())], &pins);
}

/// Without outputs, always ready.
pub fn fork(module: &mut Module, input: &str, outputs: &[&str]) {
    match outputs {
        [] => {
            module.assign(format_args!("{input}_ready"), "1'b1");
            module.unread(format_args!("{input}_valid"));
        }
        [output] => module.connect(input, output),
        _ => {
            let pins = [Pin::Handshake("in", &[input]), Pin::Handshake("out", outputs)];
            module.cell(Cell::Fork, input, &[("OUTPUTS", &outputs.len())], &pins);
        }
    }
}

/// A tree of scalar cells: in one vector, each valid would seem to depend on its own ready.
pub fn lazy_fork(module: &mut Module, input: &str, outputs: &[&str]) {
    if outputs.len() < 2 {
        return fork(module, input, outputs);
    }
    let (first, second) = outputs.split_at(outputs.len() / 2);
    let [first, second] = [first, second].map(|half| match half {
        [output] => (*output).to_owned(),
        _ => {
            let inner = module.channel("lazy", None);
            lazy_fork(module, &inner, half);
            inner
        }
    });
    let pins = [
        Pin::Handshake("in", &[input]),
        Pin::Handshake("first", &[&first]),
        Pin::Handshake("second", &[&second]),
    ];
    module.cell(Cell::LazyFork, input, &[], &pins);
}

pub fn never(module: &mut Module, output: Link) {
    if output.has_data() {
        module.assign(output.name, zeros(output.ty.width()));
    }
    module.assign(format_args!("{}_valid", output.name), "1'b0");
    module.unread(format_args!("{}_ready", output.name));
}

/// `outputs` is the value, and the index too for a control merge.
pub fn merge(module: &mut Module, inputs: &[Link], outputs: &[Link]) {
    let value = outputs[0];
    let winner = match outputs {
        [_] => value.name.to_owned(),
        _ => module.channel(&format!("{}_winner", value.name), None),
    };
    let width = bits_to_count(inputs.len() as u64);
    let mut choice = String::new();
    if width == 0 {
        join_cell(module, &names(inputs), &winner);
    } else {
        choice = module.wire(&format!("{}_choice", value.name), width);
        let pins = [
            Pin::Handshake("in", &names(inputs)),
            Pin::Signal("choice", &choice),
            Pin::Handshake("out", &[&winner]),
        ];
        module.cell(Cell::Merge, value.name, &[("INPUTS", &inputs.len())], &pins);
    }
    let choice = Value::Wire { name: &choice, width };
    let mut read = steer(module, inputs, &choice, value);
    if let [_, index] = outputs {
        fork(module, &winner, &names(outputs));
        if index.has_data() {
            module.assign(index.name, choice.resized(index.ty.width()));
            read = read.max(index.ty.width().min(width));
        }
    }
    module.read_only(&choice, 0..read);
}

pub fn mux(module: &mut Module, select: Link, inputs: &[Link], output: Link) {
    let width = bits_to_count(inputs.len() as u64);
    if let [input] = inputs {
        join(module, &[select.name, input.name], output.name);
    } else {
        let pins = [
            Pin::Signal("select", &select.value().resized(width)),
            Pin::Handshake("select", &[select.name]),
            Pin::Handshake("in", &names(inputs)),
            Pin::Handshake("out", &[output.name]),
        ];
        module.cell(Cell::Mux, output.name, &[("INPUTS", &inputs.len())], &pins);
    }
    steer(module, inputs, &select.value(), output);
    module.read_only(&select.value(), 0..width);
}

/// Gives `output` the data of the input at `index`. Returns how many bits of `index` that reads.
fn steer(module: &mut Module, inputs: &[Link], index: &Value, output: Link) -> u32 {
    if !output.has_data() {
        return 0;
    }
    module.assign(output.name, pick_by_index(&names(inputs), index));
    bits_to_count(inputs.len() as u64)
}

pub fn branch(module: &mut Module, condition: Link, input: Link, outputs: &[Link]) {
    let pins = [
        Pin::Channel("condition", condition.name, true),
        Pin::Handshake("in", &[input.name]),
        Pin::Handshake("true", &[outputs[0].name]),
        Pin::Handshake("false", &[outputs[1].name]),
    ];
    module.cell(Cell::Branch, input.name, &[], &pins);
    copy_to_all(module, input, outputs);
}
