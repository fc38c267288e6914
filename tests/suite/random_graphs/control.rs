//! Statements that steer tokens: branches, loops, rings and memories.

use super::generator::{Generator, Region, Value, types_of};
use super::types::{BOOL, Type};
use crate::support::mlir::listed;

const MOST_DEPTH: usize = 3;

impl Generator<'_> {
    pub fn mux(&mut self, select: &Value, values: &[Value]) -> Value {
        let ty = &values[0].ty;
        self.value(ty, format!("mux {select} [{}] : {}, {ty}", listed(values), select.ty))
    }

    /// The control and the index.
    fn control_merge(&mut self, controls: &[Value]) -> (Value, Value) {
        let text = format!("control_merge {} : none, index", listed(controls));
        let mut results = self.op([Type::None, Type::Index], text);
        (results.remove(0), results.remove(0))
    }

    /// The regions on the true side and on the false side, which hold `values` in order.
    fn split(&mut self, region: &Region, condition: &Value, values: &[Value]) -> [Region; 2] {
        let mut branch = |value: &Value| {
            let ty = &value.ty;
            self.op([ty.clone(), ty.clone()], format!("cond_br {condition}, {value} : {ty}"))
        };
        let (control, values): (_, Vec<_>) =
            (branch(&region.control), values.iter().map(branch).collect());
        [0, 1].map(|side| Region {
            values: values.iter().map(|sides| sides[side].clone()).collect(),
            control: control[side].clone(),
            depth: region.depth + 1,
            is_serial: region.is_serial,
        })
    }

    fn not(&mut self, region: &Region, flag: &Value) -> Value {
        let ones = self.constant(region, &BOOL, -1);
        self.binary("xori", flag, &ones)
    }

    /// A buffer that cuts every path, where the graph must bring its own and sometimes elsewhere.
    fn cut(&mut self, value: Value) -> Value {
        if self.style.is_buffered || self.choices.one_in(5) {
            self.buffer(&value, &[])
        } else {
            value
        }
    }

    pub fn diamond(&mut self, region: &mut Region) {
        let (condition, values) = (self.condition(region), self.some_values(region));
        let [mut when_true, mut when_false] = self.split(region, &condition, &values);
        let size = if region.depth < MOST_DEPTH { self.choices.below(5) } else { 0 };
        self.block(&mut when_true, size);
        self.block(&mut when_false, size);
        let mut arms = [when_false, when_true];
        let mut merged_control = None;
        let select = match self.choices.below(8) {
            1 => self.buffer(&condition, &[]),
            2 => self.resize(&condition, &Type::Index, false),
            3 => {
                arms.reverse();
                self.not(region, &condition)
            }
            // The merge races unless only one control token is under way.
            4..7 if region.is_serial || !self.style.is_balanced && self.choices.one_in(4) => {
                arms.rotate_left(self.choices.below(2));
                let (control, index) = self.control_merge(&arms.clone().map(|arm| arm.control));
                merged_control = Some(control);
                index
            }
            _ => condition,
        };
        for _ in 0..=self.choices.below(2) {
            let first = self.any_value(&arms[1]);
            let mut values = vec![self.of_type(&arms[0], &first.ty), first];
            if !self.style.is_balanced && self.choices.one_in(6) {
                values = self.map_each(&arms[0], &values);
            }
            region.values.push(self.mux(&select, &values));
        }
        region.control =
            merged_control.unwrap_or_else(|| self.mux(&select, &arms.map(|arm| arm.control)));
    }

    /// A loop of up to three trips, with header muxes as CIRCT's front end makes them.
    pub fn repeat(&mut self, region: &mut Region) {
        if region.depth >= MOST_DEPTH {
            return;
        }
        let counter = Type::Int(2);
        let mut entries = vec![region.control.clone(), self.of_type(region, &counter)];
        entries.extend(self.some_values(region));
        if self.choices.one_in(2) {
            let ty = Type::integer(self.choices);
            let number = ty.number(self.choices);
            entries.push(self.triggered(&region.control, &ty, number));
        }
        let stays_on_true = !self.choices.one_in(3);
        let condition = self.declare(BOOL);
        let backs: Vec<Value> =
            entries.iter().map(|entry| self.declare(entry.ty.clone())).collect();
        let inputs = |(entry, back)| if stays_on_true { [entry, back] } else { [back, entry] };
        let mut inputs = entries.into_iter().zip(backs.clone()).map(inputs);
        let mut heads = Vec::new();
        let select = if region.is_serial && self.choices.one_in(2) {
            let (control, index) = self.control_merge(&inputs.next().unwrap());
            heads.push(control);
            index
        } else {
            self.buffer(&condition, &[i128::from(!stays_on_true)])
        };
        heads.extend(inputs.map(|inputs| self.mux(&select, &inputs)));
        let (control, values) = (heads[0].clone(), heads[1..].to_vec());
        // Nothing orders the header of a last iteration against that of the next entry.
        let mut header = Region { values, control, depth: region.depth + 1, is_serial: false };
        self.block(&mut header, 1);
        let zero = self.constant(&header, &counter, 0);
        let predicate = if stays_on_true { "ne" } else { "eq" };
        let test = format!("arith.cmpi {predicate}, {}, {zero} : {counter}", heads[1]);
        self.define(std::slice::from_ref(&condition), test);
        let mut sides = self.split(
            &Region { depth: region.depth, is_serial: true, ..header.clone() },
            &condition,
            &header.values,
        );
        sides.rotate_left(usize::from(!stays_on_true));
        let [body, exit] = sides;
        self.function.strays.extend([select, condition]);
        self.loop_body(body, &backs);
        region.control = exit.control;
        region.values.extend(exit.values.into_iter().filter(|_| !self.choices.one_in(4)));
    }

    /// Defines the values that go round: the control, the counter, then the rest.
    fn loop_body(&mut self, mut body: Region, backs: &[Value]) {
        self.block(&mut body, 6);
        let one = self.constant(&body, &backs[1].ty, 1);
        let mut next = vec![body.control.clone(), self.binary("subi", &body.values[0], &one)];
        for unchanged in &body.values[1..backs.len() - 1] {
            let changes = self.choices.one_in(2);
            next.push(if changes { self.of_type(&body, &unchanged.ty) } else { unchanged.clone() });
        }
        for (back, next) in backs.iter().zip(next) {
            let next = self.cut(next);
            self.define(std::slice::from_ref(back), format!("br {next} : {}", next.ty));
        }
    }

    /// State that initial tokens carry from one token to the next.
    pub fn ring(&mut self, region: &mut Region) {
        let input = self.integer(region);
        let next = self.declare(input.ty.clone());
        let initial = self.initial_tokens(&input.ty);
        let state = self.buffer(&next, &initial);
        let name = self.choices.pick(&["addi", "xori", "maxui", "andi"]);
        let mut inside = Region { depth: MOST_DEPTH, is_serial: false, ..region.clone() };
        inside.values.push(self.binary(name, &state, &input));
        self.block(&mut inside, 2);
        let result = self.of_type(&inside, &input.ty);
        self.define(std::slice::from_ref(&next), format!("br {result} : {}", result.ty));
        region.values.push(next);
    }

    /// Ports of the top function that move at rates of their own.
    pub fn change_rate(&mut self, region: &mut Region) {
        if !self.is_top || self.style.is_balanced {
            return;
        }
        let ty = Type::any(self.choices, 1);
        let form = self.choices.below(8);
        if form < 3 {
            let (condition, values) = (self.condition(region), self.some_values(region));
            let [mut taken, _] = self.split(region, &condition, &values);
            taken.is_serial = false;
            self.block(&mut taken, usize::from(region.depth < MOST_DEPTH) * 2);
            let result = self.any_value(&taken);
            return self.function.results.push(result);
        }
        let count = 2 + self.choices.below(3);
        let mut streams: Vec<Value> = (0..count).map(|_| self.input(ty.clone())).collect();
        if form == 3 {
            streams[0] = self.of_type(region, &ty);
        }
        if self.choices.one_in(2) {
            streams = self.map_each(region, &streams);
        }
        let ty = &streams[0].ty;
        if form == 7 {
            let (first, rest) = streams.split_at(2);
            let first = self.value(ty, format!("merge {} : {ty}", listed(first)));
            let all = listed([&first].into_iter().chain(rest));
            let merged = self.value(ty, format!("merge {all} : {ty}"));
            return self.function.results.push(merged);
        }
        let select = self.below(region, count);
        region.values.push(self.mux(&select, &streams));
    }

    /// An index that is less than `bound`.
    fn below(&mut self, region: &Region, bound: usize) -> Value {
        let small = Type::Int(5);
        let (value, bound) =
            (self.of_type(region, &small), self.constant(region, &small, bound as i128));
        let rest = self.binary("remui", &value, &bound);
        self.resize(&rest, &Type::Index, false)
    }

    /// A memory of its own, with accesses that a token orders.
    pub fn memory(&mut self, region: &mut Region) {
        let (element, size) =
            (Type::Int(*self.choices.pick(&[8, 1, 13, 65])), 1 + self.choices.below(6));
        let stores: Vec<bool> =
            (0..=self.choices.below(4)).map(|_| self.choices.one_in(2)).collect();
        let needs_ring = !region.is_serial && stores.contains(&true);
        let last_done = self.declare(Type::None);
        let mut token = region.control.clone();
        if needs_ring {
            let earlier = self.buffer(&last_done, &[0]);
            token = self.join(&[token, earlier]);
        }
        // For stores, then for loads.
        let (mut requests, mut dones, mut data) = ([vec![], vec![]], [vec![], vec![]], vec![]);
        for is_store in stores {
            let address = self.below(region, size);
            let (name, value) = match is_store {
                true => ("store", self.of_type(region, &element)),
                false => ("load", self.declare(element.clone())),
            };
            let text = format!("{name} [{address}] {value}, {token} : index, {element}");
            let mut results = self.op([element.clone(), Type::Index], text);
            if !is_store {
                let loaded = self.cut(results.remove(0));
                region.values.push(loaded);
                data.push(value);
            }
            let done = self.declare(Type::None);
            requests[usize::from(!is_store)].extend(results);
            dones[usize::from(!is_store)].push(done.clone());
            token = self.cut(done);
        }
        self.define(&[last_done], format!("br {token} : none"));
        region.control = self.join(&[region.control.clone(), token]);
        self.memory_op(format!("memref<{size}x{element}>"), &requests.concat(), data, dones);
    }

    fn memory_op(
        &mut self,
        ty: String,
        requests: &[Value],
        data: Vec<Value>,
        dones: [Vec<Value>; 2],
    ) {
        let ports = format!("[ld = {}, st = {}]", data.len(), dones[0].len());
        let results = [data, dones.concat()].concat();
        let signature = format!("({}) -> ({})", types_of(requests), types_of(&results));
        let (requests, id) = (listed(requests), self.function.params.len());
        let text = if self.is_top && self.choices.one_in(2) {
            self.function.params.push(format!("%m{id}: {ty}"));
            format!(
                "extmemory{ports} (%m{id} : {ty}) ({requests}) {{id = {id} : i32}} : {signature}"
            )
        } else {
            format!("memory{ports} ({requests}) {{id = 0 : i32, lsq = false}} : {ty}, {signature}")
        };
        self.define(&results, text);
    }
}
