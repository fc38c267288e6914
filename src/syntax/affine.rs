//! Affine maps and integer sets.

use std::fmt;

/// `affine_map<...>`, or the expressions that an `affine_set<...>` constrains.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AffineMap {
    pub dimensions: usize,
    pub symbols: usize,
    /// Each in postfix order, so that a long sum needs no recursion.
    pub results: Vec<Vec<AffineTerm>>,
    /// For a set, whether each result must be zero rather than at least zero.
    pub equalities: Option<Vec<bool>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineTerm {
    Constant(i64),
    /// The dimensions, then the symbols.
    Input(usize),
    /// Takes the two values before it.
    Apply(AffineOperator),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineOperator {
    Add,
    Subtract,
    Multiply,
    Modulo,
    FloorDivide,
    CeilDivide,
}

impl AffineOperator {
    pub fn spelling(self) -> &'static str {
        ["+", "-", "*", "mod", "floordiv", "ceildiv"][self as usize]
    }
}

impl AffineMap {
    pub fn inputs(&self) -> usize {
        self.dimensions + self.symbols
    }

    /// Whether it gives back each of its `rank` dimensions, in order.
    pub fn is_identity(&self, rank: usize) -> bool {
        let results = (0..rank).map(|input| vec![AffineTerm::Input(input)]).collect();
        *self == Self { dimensions: rank, results, ..Self::default() }
    }

    fn input_name(&self, input: usize) -> String {
        match input.checked_sub(self.dimensions) {
            Some(symbol) => format!("s{symbol}"),
            None => format!("d{input}"),
        }
    }

    fn infix(&self, terms: &[AffineTerm]) -> String {
        // What each term prints before itself: the brackets that open there, and the operator.
        let mut before = vec![(None, 0); terms.len()];
        let mut starts = Vec::new();
        for (position, term) in terms.iter().enumerate() {
            match (term, &starts[..]) {
                (AffineTerm::Apply(operator), &[.., left, right]) => {
                    let (left, right): (usize, usize) = (left, right);
                    before[left].1 += 1;
                    before[right].0 = Some(operator.spelling());
                    starts.pop();
                }
                _ => starts.push(position),
            }
        }
        let pieces = terms.iter().zip(before).map(|(term, (operator, brackets))| {
            let operator = operator.map_or(String::new(), |operator| format!(" {operator} "));
            let own = match term {
                AffineTerm::Constant(value) => value.to_string(),
                AffineTerm::Input(input) => self.input_name(*input),
                AffineTerm::Apply(_) => ")".into(),
            };
            operator + &"(".repeat(brackets) + &own
        });
        pieces.collect()
    }
}

/// MLIR's spelling.
impl fmt::Display for AffineMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<String> = (0..self.inputs()).map(|input| self.input_name(input)).collect();
        let (dimensions, symbols) = names.split_at(self.dimensions);
        let inputs = format!("({})[{}]", dimensions.join(", "), symbols.join(", "));
        let mut results: Vec<String> = self.results.iter().map(|terms| self.infix(terms)).collect();
        let Some(equalities) = &self.equalities else {
            return write!(f, "affine_map<{inputs} -> ({})>", results.join(", "));
        };
        for (result, &equal) in results.iter_mut().zip(equalities) {
            *result += if equal { " == 0" } else { " >= 0" };
        }
        write!(f, "affine_set<{inputs} : ({})>", results.join(", "))
    }
}
