//! Metadata nodes, such as debug information, without their meaning.

use super::Result;
use super::lexer::{Cursor, Token, unescaped_text};
use super::module::Module;
use super::tree::NodeId;

/// `!DIFile(filename: "a.c")` has the kind `DIFile` and one field. A list such as `!{!1, null}` has
/// an empty kind, and its fields have empty names.
#[derive(Clone, Debug, Default)]
pub struct Node<'t> {
    pub kind: &'t str,
    pub fields: Vec<(&'t str, Metadata<'t>)>,
}

#[derive(Clone, Debug)]
pub enum Metadata<'t> {
    Reference(NodeId),
    Text(String),
    /// A number, `null`, a name such as `DW_TAG_member`, or flags with `|` between them. A typed
    /// constant such as `i32 4` is two words.
    Words(Vec<&'t str>),
    Inline(Node<'t>),
}

impl<'t> Module<'t> {
    /// Nothing if the node is missing or malformed: metadata only ever adds to a program.
    pub fn node(&self, id: NodeId) -> Option<Node<'t>> {
        match value(&mut Cursor::at(self.text, *self.nodes.get(&id)?)) {
            Ok(Metadata::Inline(node)) => Some(node),
            _ => None,
        }
    }

    /// The `distinct` nodes of one kind, in no particular order.
    pub fn distinct_nodes(&self, kind: &str) -> impl Iterator<Item = Node<'t>> {
        let start = format!("distinct !{kind}(");
        let is_meant = move |at: usize| self.text[at..].trim_start().starts_with(&start);
        self.nodes.iter().filter(move |(_, at)| is_meant(**at)).filter_map(|(&id, _)| self.node(id))
    }

    /// The node that a field refers to or spells out.
    pub fn follow(&self, field: &Metadata<'t>) -> Option<Node<'t>> {
        match field {
            Metadata::Reference(id) => self.node(*id),
            Metadata::Inline(node) => Some(node.clone()),
            Metadata::Text(_) | Metadata::Words(_) => None,
        }
    }

    /// The node in the field `name` of `node`.
    pub fn child(&self, node: &Node<'t>, name: &str) -> Option<Node<'t>> {
        self.follow(node.field(name)?)
    }
}

impl<'t> Node<'t> {
    pub fn field(&self, name: &str) -> Option<&Metadata<'t>> {
        self.fields.iter().find(|field| field.0 == name).map(|field| &field.1)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        if let Metadata::Text(text) = self.field(name)? { Some(text) } else { None }
    }

    /// Empty if there is no such field.
    pub fn words(&self, name: &str) -> &[&'t str] {
        if let Some(Metadata::Words(words)) = self.field(name) { words } else { &[] }
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        self.words(name).last()?.parse().ok()
    }
}

fn value<'t>(cursor: &mut Cursor<'t>) -> Result<Metadata<'t>> {
    cursor.eat_word("distinct");
    cursor.eat_mark('!');
    let fields = |kind: &'t str, closing: char, cursor: &mut Cursor<'t>| {
        let fields = cursor.nested(|cursor| cursor.list(closing, field))?;
        Ok(Metadata::Inline(Node { kind, fields }))
    };
    match cursor.peek() {
        Token::Mark('{') => {
            cursor.next();
            fields("", '}', cursor)
        }
        Token::Meta(name) => {
            cursor.next();
            match name.parse() {
                Ok(id) => Ok(Metadata::Reference(id)),
                Err(_) => cursor.mark('(').and_then(|()| fields(name, ')', cursor)),
            }
        }
        Token::Text(text) => {
            cursor.next();
            Ok(Metadata::Text(unescaped_text(text)))
        }
        _ => {
            let mut words = Vec::new();
            while !matches!(cursor.peek(), Token::Mark(',' | ')' | '}')) {
                words.extend(cursor.peek().word());
                cursor.skip_group()?;
            }
            Ok(Metadata::Words(words))
        }
    }
}

fn field<'t>(cursor: &mut Cursor<'t>) -> Result<(&'t str, Metadata<'t>)> {
    let mut name = "";
    if let (Token::Word(word), Token::Mark(':')) = (cursor.peek(), cursor.peek_second()) {
        name = word;
        cursor.next();
        cursor.next();
    }
    Ok((name, value(cursor)?))
}
