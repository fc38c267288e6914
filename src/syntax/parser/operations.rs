//! One operation: its result names, its generic form, and the way to its custom form.

use smallvec::SmallVec;

use super::{Parser, Result};
use crate::base::diagnostic::Span;
use crate::base::{Name, count};
use crate::syntax::Operation;

/// `%name` or `%name:size`.
struct ResultGroup<'a> {
    name: &'a str,
    span: Span,
    size: u32,
}

type ResultGroups<'a> = SmallVec<[ResultGroup<'a>; 2]>;

impl<'a> Parser<'a> {
    pub fn operation(&mut self) -> Result<Operation> {
        self.count_operation()?;
        let groups = self.result_groups()?;
        let mut op = if self.at("\"") { self.generic_form()? } else { self.custom_form()? };
        self.location()?;
        self.name_results(&mut op, &groups)?;
        if let Some(dialect) = self.dialect_of(&op.name) {
            (dialect.finish)(self, &mut op);
        }
        Ok(op)
    }

    fn result_groups(&mut self) -> Result<ResultGroups<'a>> {
        let mut groups = ResultGroups::new();
        let mut more = self.at("%");
        while more {
            let start = self.span();
            let name = self.sigil_name("%")?;
            let span = self.span_from(start);
            let size = if self.eat(":") { self.decimal()? } else { 1 };
            groups.push(ResultGroup { name, span, size });
            more = self.eat(",");
            if !more {
                self.expect("=")?;
            }
        }
        Ok(groups)
    }

    fn name_results(&mut self, op: &mut Operation, groups: &[ResultGroup<'a>]) -> Result<()> {
        let named: usize = groups.iter().map(|group| group.size as usize).sum();
        if !groups.is_empty() && named != op.results.len() {
            let (results, names) = (count(op.results.len(), "result"), count(named, "name"));
            return Err(op.error(format!("has {results}, but the line gives {names}")));
        }
        let names = groups.iter().flat_map(|group| (0..group.size).map(move |i| (group, i)));
        for ((group, number), result) in names.zip(&mut op.results) {
            let name = match group.size {
                1 => group.name.into(),
                _ => format!("{}_{number}", group.name).into(),
            };
            *result = self.define((group.name, number), name, group.span, *result)?;
        }
        Ok(())
    }

    fn generic_form(&mut self) -> Result<Operation> {
        let start = self.span();
        let name = self.string()?;
        let mut op = Operation::new(name, self.span_from(start));
        let operands = self.list("(", ")", Self::operand)?;
        if self.at("[") {
            self.list("[", "]", |parser| parser.successor(&mut op))?;
        }
        if self.at("<") {
            self.between("<", ">", |parser| parser.dictionary(&mut op.attributes))?;
        }
        if self.at("(") {
            self.list("(", ")", |parser| parser.region(&mut op, Vec::new()))?;
        }
        self.functional_type(&mut op, &operands)?;
        Ok(op)
    }

    fn custom_form(&mut self) -> Result<Operation> {
        let start = self.span();
        let written = self.peek_keyword().ok_or_else(|| self.unexpected("an operation"))?;
        self.advance(written.len());
        let name = self.full_name(written);
        let mut op = Operation::new(name.clone(), self.span_from(start));
        match (self.dialect_of(&name), name.split_once('.')) {
            (Some(dialect), Some((_, mnemonic))) => (dialect.operation)(self, &mut op, mnemonic)?,
            _ => return Err(op.unsupported()),
        }
        Ok(op)
    }

    fn full_name(&mut self, written: &'a str) -> Name {
        let dialect = self.default_dialect;
        let complete = || match written {
            "module" => "builtin.module".into(),
            _ if written.contains('.') => written.into(),
            _ => format!("{dialect}.{written}").into(),
        };
        self.operation_names.entry((dialect, written)).or_insert_with(complete).clone()
    }
}
