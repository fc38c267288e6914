//! Statements that give one token for one token.

use super::generator::{Generator, Region, Value, types_of};
use super::types::{BOOL, Type};
use crate::support::mlir::{CHEAP_OPERATORS, OPERATORS, PREDICATES, listed};

impl Generator<'_> {
    pub fn integer(&mut self, region: &Region) -> Value {
        self.find(region, |ty| ty.bits().is_some())
            .unwrap_or_else(|| self.triggered(&region.control, &Type::Int(8), 3))
    }

    /// A value of the region, or one made from its values.
    pub fn of_type(&mut self, region: &Region, ty: &Type) -> Value {
        if !self.choices.one_in(6)
            && let Some(value) = self.find(region, |found| found == ty)
        {
            return value;
        }
        match ty {
            Type::None => {
                let awaited = self.some_values(region);
                self.join(&awaited)
            }
            Type::Int(_) | Type::Index if self.choices.one_in(5) => {
                let number = ty.number(self.choices);
                self.triggered(&region.control, ty, number)
            }
            Type::Int(_) | Type::Index => {
                let (integer, signed) = (self.integer(region), self.choices.one_in(2));
                self.resize(&integer, ty, signed)
            }
            Type::Tuple(fields) | Type::Struct(fields) => {
                let fields: Vec<Value> = fields.iter().map(|ty| self.of_type(region, ty)).collect();
                self.pack(ty, &fields)
            }
        }
    }

    pub fn triggered(&mut self, trigger: &Value, ty: &Type, number: i128) -> Value {
        self.value(ty, format!("constant {trigger} {{value = {number} : {ty}}} : {ty}"))
    }

    /// A constant in any of its forms. It may be endless, so it is only ever one of two operands.
    pub fn constant(&mut self, region: &Region, ty: &Type, number: i128) -> Value {
        let trigger = match self.choices.below(6) {
            0..3 => return self.value(ty, format!("arith.constant {number} : {ty}")),
            3 => self.value(&Type::None, "source".into()),
            4 => region.control.clone(),
            _ => self.of_type(region, &Type::None),
        };
        self.triggered(&trigger, ty, number)
    }

    fn operand(&mut self, region: &Region, ty: &Type) -> Value {
        if ty.bits().is_none() || !self.choices.one_in(3) {
            return self.of_type(region, ty);
        }
        let number = ty.number(self.choices);
        self.constant(region, ty, number)
    }

    pub fn binary(&mut self, name: &str, left: &Value, right: &Value) -> Value {
        let ty = if name.starts_with("cmpi") { &BOOL } else { &left.ty };
        self.value(ty, format!("arith.{name} {left}, {right} : {}", left.ty))
    }

    fn operator(&mut self) -> String {
        match self.choices.below(12) {
            0..8 => self.choices.pick(&OPERATORS[..CHEAP_OPERATORS]).to_string(),
            8 | 9 => format!("cmpi {},", self.choices.pick(PREDICATES)),
            _ => self.choices.pick(OPERATORS).to_string(),
        }
    }

    pub fn arithmetic(&mut self, region: &mut Region) {
        let mut value = self.integer(region);
        let mut name = self.operator();
        for _ in 0..=self.choices.below(2) {
            let other = self.operand(region, &value.ty);
            value = match self.choices.one_in(4) {
                true => self.binary(&name, &other, &value),
                false => self.binary(&name, &value, &other),
            };
            name = if self.choices.one_in(2) { name } else { self.operator() };
        }
        region.values.push(value);
    }

    pub fn condition(&mut self, region: &Region) -> Value {
        if self.choices.one_in(2) {
            return self.of_type(region, &BOOL);
        }
        let left = self.integer(region);
        let right = self.operand(region, &left.ty);
        let name = format!("cmpi {},", self.choices.pick(PREDICATES));
        self.binary(&name, &left, &right)
    }

    pub fn resize(&mut self, value: &Value, ty: &Type, signed: bool) -> Value {
        let name = match (&value.ty, ty) {
            (from, to) if from == to => return value.clone(),
            (Type::Int(from), Type::Int(to)) if from > to => "trunci",
            (Type::Int(_), Type::Int(_)) => ["extui", "extsi"][usize::from(signed)],
            _ => ["index_castui", "index_cast"][usize::from(signed)],
        };
        self.value(ty, format!("arith.{name} {value} : {} to {ty}", value.ty))
    }

    pub fn cast(&mut self, region: &mut Region) {
        let mut value = self.integer(region);
        for _ in 0..=self.choices.below(2) {
            let (ty, signed) = (Type::integer(self.choices), self.choices.one_in(2));
            value = self.resize(&value, &ty, signed);
        }
        region.values.push(value);
    }

    fn select(&mut self, region: &Region, first: &Value, second: &Value) -> Value {
        let condition = self.condition(region);
        let ty = &first.ty;
        self.value(ty, format!("arith.select {condition}, {first}, {second} : {ty}"))
    }

    pub fn selection(&mut self, region: &mut Region) {
        let ty = self.any_value(region).ty;
        let (first, second) = (self.operand(region, &ty), self.operand(region, &ty));
        let selected = self.select(region, &first, &second);
        region.values.push(selected);
    }

    /// The same function of each value, or now and then a look-alike with another parameter.
    pub fn map_each(&mut self, region: &Region, values: &[Value]) -> Vec<Value> {
        let ty = &values[0].ty;
        if ty.bits().is_none() || self.choices.one_in(6) {
            let tuple = Type::Tuple(vec![ty.clone(); 1 + self.choices.below(2)]);
            let copies = |value: &Value| vec![value.clone(); tuple.fields().len()];
            return values.iter().map(|value| self.pack(&tuple, &copies(value))).collect();
        }
        let (wide, signed) = (Type::integer(self.choices), self.choices.one_in(2));
        let (form, name, number) =
            (self.choices.below(6), self.operator(), ty.number(self.choices));
        let shared = self.constant(region, ty, [number, -1, 0].get(form).map_or(number, |n| *n));
        let map = |value| {
            let differs = self.choices.one_in(10);
            let parameter = if differs { self.operand(region, ty) } else { shared.clone() };
            match form {
                0 | 3 => self.binary(&name, value, &parameter),
                1 => self.binary("xori", value, &parameter),
                2 => self.binary("subi", &parameter, value),
                _ => self.resize(value, &wide, signed != differs),
            }
        };
        values.iter().map(map).collect()
    }

    pub fn like_operands(&mut self, region: &mut Region) {
        let first = self.integer(region);
        let second = self.of_type(region, &first.ty);
        let mapped = self.map_each(region, &[first, second]);
        let name = self.operator();
        let result = match mapped[0].ty.bits().is_none() || self.choices.one_in(5) {
            true => self.select(region, &mapped[0], &mapped[1]),
            false => self.binary(&name, &mapped[0], &mapped[1]),
        };
        region.values.push(result);
    }

    fn pack(&mut self, ty: &Type, fields: &[Value]) -> Value {
        let fields = listed(fields);
        match ty {
            Type::Tuple(_) => self.value(ty, format!("pack {fields} : {ty}")),
            _ => self.value(ty, format!("hw.struct_create ({fields}) : {ty}")),
        }
    }

    pub fn build(&mut self, region: &mut Region) {
        let fields = self.some_values(region);
        let types = fields.iter().map(|field| field.ty.clone()).collect();
        let ty = if self.choices.one_in(3) { Type::Struct(types) } else { Type::Tuple(types) };
        if ty.depth() <= 3 {
            let packed = self.pack(&ty, &fields);
            region.values.push(packed);
        }
    }

    pub fn take_apart(&mut self, region: &mut Region) {
        let Some(whole) = self.find(region, |ty| ty.depth() > 0) else { return self.build(region) };
        let ty = &whole.ty;
        let at = self.choices.below(ty.fields().len());
        let field = &ty.fields()[at];
        let mut results = match (ty, self.choices.below(4)) {
            (Type::Tuple(_), _) => self.op(ty.fields().to_vec(), format!("unpack {whole} : {ty}")),
            (_, 0) => self.op(ty.fields().to_vec(), format!("hw.struct_explode {whole} : {ty}")),
            (_, 1) => {
                self.op([field.clone()], format!("hw.struct_extract {whole}[\"f{at}\"] : {ty}"))
            }
            _ => {
                let new = self.of_type(region, field);
                self.op([ty.clone()], format!("hw.struct_inject {whole}[\"f{at}\"], {new} : {ty}"))
            }
        };
        if results.iter().map(|result| &result.ty).eq(ty.fields()) && self.choices.one_in(4) {
            region.values.push(self.pack(ty, &results));
        }
        results.retain(|_| !self.choices.one_in(4));
        region.values.extend(results);
        if matches!(ty, Type::Struct(_)) && self.choices.one_in(2) {
            self.take_apart(region);
        }
    }

    pub fn join(&mut self, values: &[Value]) -> Value {
        self.value(&Type::None, format!("join {} : {}", listed(values), types_of(values)))
    }

    pub fn synchronize(&mut self, region: &mut Region) {
        let mut values = self.some_values(region);
        if self.choices.one_in(3) {
            values.push(region.control.clone());
            region.control = self.join(&values);
            return;
        }
        let text = format!("sync {} : {}", listed(&values), types_of(&values));
        let mut results = self.op(values.into_iter().map(|value| value.ty), text);
        results.retain(|_| !self.choices.one_in(4));
        region.values.extend(results);
    }

    /// Ops that pass a value on as it is.
    pub fn wire(&mut self, region: &mut Region) {
        let value = self.any_value(region);
        let (ty, count) = (&value.ty, 1 + self.choices.below(3));
        let copies = |count| vec![ty.clone(); count];
        let results = match self.choices.below(9) {
            0 => self.op(copies(1), format!("br {value} : {ty}")),
            1 => self.op(copies(1), format!("merge {value} : {ty}")),
            2 => self.op([ty.clone(), Type::Index], format!("control_merge {value} : {ty}, index")),
            3 => {
                let never = self.value(ty, format!("never : {ty}"));
                self.op([ty.clone(), BOOL], format!("control_merge {never}, {value} : {ty}, i1"))
            }
            4 => {
                let zero = self.constant(region, &Type::Index, 0);
                vec![self.mux(&zero, std::slice::from_ref(&value))]
            }
            5 => self.op([], format!("sink {value} : {ty}")),
            6 if !self.style.is_buffered => {
                self.op(copies(count), format!("lazy_fork [{count}] {value} : {ty}"))
            }
            _ => self.op(copies(count), format!("fork [{count}] {value} : {ty}")),
        };
        region.values.extend(results);
    }

    /// With `initial` tokens, the buffer has that many slots.
    pub fn buffer(&mut self, value: &Value, initial: &[i128]) -> Value {
        let ty = &value.ty;
        let text = match initial.len() {
            0 => format!("buffer [{}] seq {value} : {ty}", 1 + self.choices.below(2)),
            slots => {
                format!(
                    "buffer [{slots}] seq {value} {{initValues = [{}]}} : {ty}",
                    listed(initial)
                )
            }
        };
        self.value(ty, text)
    }

    pub fn initial_tokens(&mut self, ty: &Type) -> Vec<i128> {
        let mut token = || ty.bits().map_or(0, |_| i128::from(ty.number(self.choices) as i64));
        let tokens = [token(), token()];
        tokens[..1 + self.choices.below(2)].to_vec()
    }

    pub fn delay(&mut self, region: &mut Region) {
        let value = self.any_value(region);
        let (ty, slots) = (&value.ty, 1 + self.choices.below(4));
        let delayed = match self.choices.below(4) {
            0 if ty.depth() == 0 => {
                let initial = self.initial_tokens(ty);
                let primed = self.buffer(&value, &initial);
                // In a loop, a buffer that the loop's own token fills would block its ring.
                self.value(ty, format!("buffer [1] fifo {primed} : {ty}"))
            }
            1 => self.value(ty, format!("buffer [{slots}] fifo {value} : {ty}")),
            _ => self.buffer(&value, &[]),
        };
        region.values.push(delayed);
    }
}
