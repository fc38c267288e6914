//! The C types of a function's parameters and result, from its debug information.

mod c_type;
mod dwarf;
mod words;

pub use self::c_type::{CType, Kind};
use self::dwarf::{entries, read_type};
use crate::base::Name;
use crate::base::diagnostic::{Diagnostic, Source, Span, excerpt};
use crate::base::translation::TypeFacts;
use crate::graph::input_name;
use crate::syntax::llvm::{self, Function, Global, Metadata, Module, Node, Symbol};

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub name: Name,
    pub params: Vec<(Name, CType)>,
    pub result: Option<CType>,
}

/// That of the top, if the source is C or C++.
pub fn of_top(source: &Source) -> Option<Signature> {
    let translation = source.translation()?;
    let module = llvm::parse(&translation.ir).ok()?;
    let Symbol::Function(top) = module.symbol(&translation.top)? else { return None };
    read(&module, &module.functions[top], source).ok()?
}

/// Nothing if the function has no debug information on its type. A parameter without a name is
/// named by its position.
pub fn read<'t>(
    module: &Module<'t>,
    function: &Function,
    source: &Source,
) -> Result<Option<Signature>, Diagnostic> {
    let Some(subprogram) = function.place.debug.and_then(|id| module.node(id)) else {
        return Ok(None);
    };
    let types = module.child(&subprogram, "type").and_then(|ty| module.child(&ty, "types"));
    let Some(((_, result), params)) = types.as_ref().and_then(|list| list.fields.split_first())
    else {
        return Ok(None);
    };
    let translation = source.translation();
    let facts = translation.map(|own| &own.facts[..]).filter(|all| all.len() == params.len() + 1);
    let name = subprogram.text("name").map_or(function.name.clone(), Name::from);
    let read = |position: usize, ty: &Metadata<'t>, subject: String| {
        let member_widths = translation.map_or(&[][..], |own| &own.member_widths);
        let facts = facts.map_or(TypeFacts::default(), |all| all[position]);
        read_type(module, ty, facts, member_widths).map_err(|(what, help)| {
            let span = match translation {
                Some(_) => declared_at(module, &subprogram, source),
                None => Some(function.place.span),
            };
            Diagnostic::error(span, format!("{subject} {what}")).with_help(help)
        })
    };
    let result = read(0, result, format!("the result of `{}`", excerpt(&name)))?;
    let names = parameter_names(module, function, &subprogram, params.len());
    let param = |(position, ((_, ty), name)): (usize, (&(_, Metadata<'t>), Name))| {
        let ty = read(position + 1, ty, format!("the parameter `{}`", excerpt(&name)))?;
        let message =
            "the top takes any number of arguments, but a circuit has a fixed set of ports";
        let span = || declared_at(module, &subprogram, source);
        Ok((name, ty.ok_or_else(|| Diagnostic::error(span(), message))?))
    };
    // An old definition such as `int f() {...}` is described as taking anything.
    let params = if matches!(params, [(_, Metadata::Words(_))]) { &[] } else { params };
    let params = params.iter().zip(names).enumerate().map(param).collect::<Result<_, _>>()?;
    Ok(Some(Signature { name, params, result }))
}

/// What a global pointer points to, if its debug information says all of that.
pub fn target_of(module: &Module<'_>, global: &Global) -> Option<CType> {
    let variable = module.child(&module.node(global.place.debug?)?, "var")?;
    match read_type(module, variable.field("type")?, TypeFacts::default(), &[]).ok()??.kind {
        Kind::Pointer(target) => target.map(|target| *target),
        _ => None,
    }
}

fn declared_at<'t>(module: &Module<'t>, node: &Node<'t>, source: &Source) -> Option<Span> {
    let file = module.follow(node.field("file")?)?;
    source.span_at(file.text("filename")?, node.number("line")?.try_into().ok()?, 0)
}

/// Optimized code lists its parameters. Other code names them only in its body.
fn parameter_names<'t>(
    module: &Module<'t>,
    function: &Function,
    subprogram: &Node<'t>,
    count: usize,
) -> Vec<Name> {
    let mut variables = entries(module, subprogram, "retainedNodes");
    if variables.is_empty() && count > 0 {
        let locals = module.body(function).map(|body| body.locals).unwrap_or_default();
        variables.extend(locals.iter().filter_map(|local| module.node(local.variable?)));
    }
    let mut names = Vec::from_iter((0..count).map(input_name));
    for variable in &variables {
        let is_own = matches!(variable.field("scope"), Some(&Metadata::Reference(id)) if Some(id) == function.place.debug);
        let position = variable.number("arg").and_then(|number| number.checked_sub(1));
        let slot = position.filter(|_| is_own).and_then(|at| names.get_mut(at as usize));
        if let Some((slot, name)) = slot.zip(variable.text("name")) {
            *slot = name.into();
        }
    }
    names
}
