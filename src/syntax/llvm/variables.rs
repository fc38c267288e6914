//! Debug records, which tie a function's locals to the variables of the source.

use super::lexer::{Cursor, Token};
use super::tree::NodeId;

/// Each entry is a local's name and a `DILocalVariable`.
#[derive(Default)]
pub struct Variables<'t> {
    /// The locals that are values of variables.
    values: Vec<(&'t str, NodeId)>,
    /// The locals that are their addresses.
    addresses: Vec<(&'t str, NodeId)>,
}

impl<'t> Variables<'t> {
    /// Addresses come first, since an array is also the value of each parameter that it is passed as.
    pub fn by_preference(self) -> impl Iterator<Item = (&'t str, NodeId)> {
        self.addresses.into_iter().chain(self.values)
    }

    /// Takes `#dbg_value(i32 %x, !7, !DIExpression(), ...)` and its kin, or the call that stood for
    /// it before LLVM 19, if one comes next.
    pub fn eat_record(&mut self, cursor: &mut Cursor<'t>) -> bool {
        let mut ahead = cursor.clone();
        ahead.eat_word("tail");
        let is_call = ahead.eat_word("call")
            && ahead.eat_word("void")
            && matches!(ahead.peek(), Token::Global(name) if name.starts_with("llvm.dbg."));
        if !(is_call || cursor.peek() == Token::Mark('#')) {
            return false;
        }
        let mut tokens = Vec::new();
        ahead.eat_mark('#');
        while ahead.line_goes_on() {
            tokens.extend(Some(ahead.next()).filter(|token| *token != Token::Word("metadata")));
        }
        if let [_, _, _, Token::Local(name), _, Token::Meta(id), _, _, _, Token::Mark(')'), ..] =
            tokens[..]
        {
            self.values.extend(id.parse().ok().map(|id: NodeId| (name, id)));
        }
        if let Some(Token::Word(kind) | Token::Global(kind)) = tokens.first()
            && (kind.ends_with("declare") || kind.ends_with("assign"))
        {
            let address = tokens.iter().rev().find_map(|token| match token {
                Token::Local(name) => Some(*name),
                _ => None,
            });
            let variable = tokens.iter().find_map(|token| match token {
                Token::Meta(id) => id.parse::<NodeId>().ok(),
                _ => None,
            });
            self.addresses.extend(address.zip(variable));
        }
        cursor.skip_line();
        true
    }
}
