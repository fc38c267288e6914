//! Affine expressions, in maps and sets and written directly over values.

use rustc_hash::FxHashMap;

use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::limits::AFFINE_TERMS;
use crate::syntax::AffineOperator::{Add, CeilDivide, FloorDivide, Modulo, Multiply, Subtract};
use crate::syntax::parser::{Parser, Result};
use crate::syntax::{AffineMap, AffineTerm, Attribute, Operand};

/// What follows `affine_map` or `affine_set`.
pub fn attribute(parser: &mut Parser<'_>, name: &str) -> Result<Option<Attribute>> {
    let map = match name {
        "affine_map" => parser.between("<", ">", map)?,
        "affine_set" => parser.between("<", ">", set)?,
        _ => return Ok(None),
    };
    Ok(Some(Attribute::Affine(map.into())))
}

/// What the inputs of an expression are.
pub enum Inputs<'a> {
    Named(FxHashMap<&'a str, usize>),
    /// Each value written becomes the next dimension.
    Values(Vec<Operand>),
}

fn header<'a>(parser: &mut Parser<'a>) -> Result<(AffineMap, Inputs<'a>)> {
    let start = parser.span();
    let mut names = parser.list("(", ")", Parser::keyword)?;
    let dimensions = names.len();
    if parser.at("[") {
        names.extend(parser.list("[", "]", Parser::keyword)?);
    }
    let positions: FxHashMap<&str, usize> = names.iter().copied().zip(0..).collect();
    if positions.len() < names.len() {
        return Err(Diagnostic::error(parser.span_from(start), "two of these inputs share a name"));
    }
    let map = AffineMap { dimensions, symbols: names.len() - dimensions, ..AffineMap::default() };
    Ok((map, Inputs::Named(positions)))
}

pub fn map(parser: &mut Parser<'_>) -> Result<AffineMap> {
    let (map, mut inputs) = header(parser)?;
    parser.expect("->")?;
    let results = parser.list("(", ")", |parser| inputs.expression(parser))?;
    Ok(AffineMap { results, ..map })
}

fn set(parser: &mut Parser<'_>) -> Result<AffineMap> {
    let (map, mut inputs) = header(parser)?;
    parser.expect(":")?;
    let constraints = parser.list("(", ")", |parser| {
        let left = inputs.expression(parser)?;
        let relation = ["==", ">=", "<="].into_iter().find(|relation| parser.eat(relation));
        let relation = relation.ok_or_else(|| parser.expected("`==`, `>=` or `<=`"))?;
        let right = inputs.expression(parser)?;
        let (larger, smaller) = if relation == "<=" { (right, left) } else { (left, right) };
        let difference = match smaller[..] {
            [AffineTerm::Constant(0)] => larger,
            _ => [larger, smaller, vec![AffineTerm::Apply(Subtract)]].concat(),
        };
        Ok((difference, relation == "=="))
    })?;
    let (results, equalities) = constraints.into_iter().unzip();
    Ok(AffineMap { results, equalities: Some(equalities), ..map })
}

impl Inputs<'_> {
    /// The map of these results, and the values that it takes.
    pub fn into_map(self, results: Vec<Vec<AffineTerm>>) -> (Attribute, Vec<Operand>) {
        let values = if let Self::Values(values) = self { values } else { Vec::new() };
        let map = AffineMap { dimensions: values.len(), results, ..AffineMap::default() };
        (Attribute::Affine(map.into()), values)
    }

    pub fn expression(&mut self, parser: &mut Parser<'_>) -> Result<Vec<AffineTerm>> {
        let mut terms = Vec::new();
        self.sum(parser, &mut terms)?;
        Ok(terms)
    }

    fn sum(&mut self, parser: &mut Parser<'_>, terms: &mut Vec<AffineTerm>) -> Result<()> {
        self.product(parser, terms)?;
        while let Some(operator) = [Add, Subtract].into_iter().find(|o| parser.eat(o.spelling())) {
            self.product(parser, terms)?;
            terms.push(AffineTerm::Apply(operator));
        }
        Ok(())
    }

    fn product(&mut self, parser: &mut Parser<'_>, terms: &mut Vec<AffineTerm>) -> Result<()> {
        self.factor(parser, terms)?;
        loop {
            let mut divisions = [Modulo, FloorDivide, CeilDivide].into_iter();
            let division = divisions.find(|operator| parser.eat_keyword(operator.spelling()));
            let Some(operator) = division.or_else(|| parser.eat("*").then_some(Multiply)) else {
                return Ok(());
            };
            self.factor(parser, terms)?;
            terms.push(AffineTerm::Apply(operator));
        }
    }

    fn factor(&mut self, parser: &mut Parser<'_>, terms: &mut Vec<AffineTerm>) -> Result<()> {
        if terms.len() >= AFFINE_TERMS {
            let message = format!("this affine expression has more than {AFFINE_TERMS} terms");
            return Err(Diagnostic::error(parser.span(), message));
        }
        if parser.at_number() {
            terms.push(AffineTerm::Constant(parser.number()?));
        } else if parser.eat("-") {
            terms.push(AffineTerm::Constant(0));
            parser.nested(|parser| self.factor(parser, terms))?;
            terms.push(AffineTerm::Apply(Subtract));
        } else if parser.at("(") {
            parser.nested(|parser| parser.between("(", ")", |parser| self.sum(parser, terms)))?;
        } else {
            terms.push(AffineTerm::Input(self.input(parser)?));
        }
        Ok(())
    }

    fn input(&mut self, parser: &mut Parser<'_>) -> Result<usize> {
        match self {
            Self::Named(positions) => {
                let start = parser.span();
                let name = parser.keyword().map_err(|_| parser.expected("an affine expression"))?;
                positions.get(name).copied().ok_or_else(|| {
                    let message = format!("`{}` is no dimension or symbol here", excerpt(name));
                    Diagnostic::error(parser.span_from(start), message)
                })
            }
            Self::Values(values) => {
                values.push(match parser.eat_keyword("symbol") {
                    true => parser.between("(", ")", Parser::operand)?,
                    false => parser.operand()?,
                });
                Ok(values.len() - 1)
            }
        }
    }
}
