//! Prints SPIR-V ops in the custom forms of LLVM 22.

use super::parse::{ACCESS, SOURCE_ACCESS};
use super::{Form, Lanewise, branch_arguments, enum_case};
use crate::base::listed;
use crate::base::types::FieldName;
use crate::syntax::line::Line;
use crate::syntax::{Attribute, Type};

/// What follows the name of a verified op, up to its region. `None` asks for the generic form.
pub fn print(line: &mut Line<'_>) -> Option<String> {
    let op = line.op;
    let (values, types) = (line.operands(), line.operand_types());
    let (all, result) = (listed(&values), listed(line.result_types()));
    Some(match Form::of(op).ok()? {
        Form::Module => module(line)?,
        Form::Function => {
            let (signature, control) = (line.signature()?, case(line, "function_control"));
            format!("{signature} \"{}\"{}", control.unwrap_or("None"), line.keyword_attributes())
        }
        Form::GlobalVariable => global_variable(line)?,
        Form::SpecConstant => {
            let id = line.take("spec_id").map(|id| format!(" spec_id({})", bare(id)));
            let (name, value) = (line.symbol_name()?, literal(line.take("default_value")?));
            format!("{name}{} = {value}", id.unwrap_or_default())
        }
        Form::SpecConstantComposite => {
            let (name, parts) = (line.symbol_name()?, line.take("constituents")?.as_array()?);
            format!("{name} ({}) : {}", listed(parts), line.take("type")?)
        }
        Form::EntryPoint => {
            let (model, function) = (case(line, "execution_model")?, line.take("fn")?);
            format!("\"{model}\" {function}{}", after_commas(line.take("interface")))
        }
        Form::ExecutionMode => {
            let (function, mode) = (line.take("fn")?, case(line, "execution_mode")?);
            format!("{function} \"{mode}\"{}", after_commas(line.take("values")))
        }
        Form::ModuleEnd | Form::Unreachable => String::new(),
        Form::SpecConstantOperation | Form::ArrayLength => return None,
        Form::Merge if op.mnemonic() == "mlir.yield" => return None,
        Form::Constant => match line.take("value")? {
            value if value.ty() == line.result_types().first().copied() => literal(value),
            value => format!("{} : {result}", literal(value)),
        },
        Form::Undef => format!(": {result}"),
        Form::ReferenceOf => format!("{} : {result}", line.take("spec_const")?),
        Form::AddressOf => format!("{} : {result}", line.take("variable")?),
        Form::Lanewise(kind) => format!("{all}{} : {}", line.attributes(), written(kind, &types)?),
        Form::Extended => format!("{all} : {result}"),
        Form::Convert => format!("{all}{} : {} to {result}", line.attributes(), types[0]),
        Form::Dot => {
            let packed = case(line, "format").map(|format| format!(", <{format}>"));
            format!("{all}{} : {} -> {result}", packed.unwrap_or_default(), types[0])
        }
        Form::FloatVector => super::floats::print(op.mnemonic(), &values, &types, &result),
        Form::CompositeConstruct => format!("{all} : ({}) -> {result}", listed(&types)),
        Form::CompositeExtract => format!("{all}{} : {}", line.take("indices")?, types[0]),
        Form::CompositeInsert => {
            format!("{all}{} : {} into {result}", line.take("indices")?, types[0])
        }
        Form::VectorExtractDynamic => format!("{}[{}] : {}", values[0], values[1], listed(&types)),
        Form::VectorInsertDynamic => {
            format!("{}, {}[{}] : {result}, {}", values[1], values[0], values[2], types[2])
        }
        Form::VectorShuffle => {
            format!("{} {all} : {} -> {result}", line.take("components")?, listed(&types))
        }
        Form::Variable if values.is_empty() => format!("{} : {result}", line.attributes()),
        Form::Variable => format!("init({all}){} : {result}", line.attributes()),
        Form::AccessChain => {
            let (indices, attributes) = (listed(&values[1..]), line.attributes());
            format!("{}[{indices}]{attributes} : {} -> {result}", values[0], listed(&types))
        }
        Form::Load | Form::Store => {
            let (pointee, class) = types[0].as_pointer()?;
            let access = access(line, ACCESS).unwrap_or_default();
            format!("\"{class}\" {all}{access}{} : {pointee}", line.attributes())
        }
        Form::CopyMemory => copy_memory(line, &values, &types)?,
        Form::Call => format!("{}({all}) : {}", line.take("callee")?, line.function_type()),
        Form::Selection => structured(line, "selection_control", &result),
        Form::Loop => structured(line, "loop_control", &result),
        Form::Merge | Form::Return => line.typed(&op.operands),
        Form::Branch => successors(line)?.remove(0),
        Form::BranchConditional => {
            let weights = line.take("branch_weights").and_then(Attribute::as_array);
            let weights = weights.map(|weights| format!(" [{}]", listed(weights.iter().map(bare))));
            format!("{}{}, {}", values[0], weights.unwrap_or_default(), listed(successors(line)?))
        }
        Form::Switch => {
            let literals = super::switch_literals(op)?.into_iter().map(bare);
            let labels = std::iter::once("default".to_owned()).chain(literals);
            let cases = labels.zip(successors(line)?).map(|(label, to)| format!("{label}: {to}"));
            format!("{} : {}, [{}]", values[0], types[0], listed(cases))
        }
    })
}

fn case<'t>(line: &mut Line<'t>, name: &'static str) -> Option<&'t str> {
    line.take(name).and_then(enum_case)
}

fn module(line: &mut Line<'_>) -> Option<String> {
    let name = line.symbol_name().map(|name| name + " ").unwrap_or_default();
    let (addressing, memory) = (case(line, "addressing_model")?, case(line, "memory_model")?);
    let needs = line.take("vce_triple").map(|triple| format!(" requires {triple}"));
    let needs = needs.unwrap_or_default().replace("#spv.", "#spirv.");
    Some(format!("{name}{addressing} {memory}{needs}{}", line.keyword_attributes()))
}

fn global_variable(line: &mut Line<'_>) -> Option<String> {
    let (mut text, ty) = (line.symbol_name()?, line.take("type")?);
    if let Some(initializer) = line.take("initializer") {
        text += &format!(" initializer(@{})", FieldName(initializer.as_symbol()?));
    }
    if let Some(built_in) = line.take("built_in") {
        text += &format!(" built_in({built_in})");
    } else if let Some(set) = line.take("descriptor_set") {
        text += &format!(" bind({}, {})", bare(set), bare(line.take("binding")?));
    }
    Some(format!("{text}{} : {ty}", line.attributes()))
}

/// The types that the form lists, unless operands that share one differ in signedness.
fn written(kind: Lanewise, types: &[&Type]) -> Option<String> {
    let mut written: Vec<_> = kind.operand_types().iter().zip(types).collect();
    written.dedup();
    (written.len() == written.last()?.0 + 1).then(|| listed(written.iter().map(|(_, ty)| ty)))
}

fn access(line: &mut Line<'_>, [access, alignment]: [&'static str; 2]) -> Option<String> {
    let alignment = line.take(alignment).and_then(Attribute::as_integer).map(|n| format!(", {n}"));
    Some(format!(" [\"{}\"{}]", case(line, access)?, alignment.unwrap_or_default()))
}

fn copy_memory(line: &mut Line<'_>, values: &[String], types: &[&Type]) -> Option<String> {
    let ((pointee, target), (_, source)) = (types[0].as_pointer()?, types[1].as_pointer()?);
    let written = access(line, ACCESS).unwrap_or_default();
    let read = access(line, SOURCE_ACCESS).map(|access| format!(",{access}")).unwrap_or_default();
    let (to, from) = (&values[0], &values[1]);
    Some(format!("\"{target}\" {to}, \"{source}\" {from}{written}{read} : {pointee}"))
}

fn structured(line: &mut Line<'_>, control: &'static str, results: &str) -> String {
    let control = case(line, control).filter(|&control| control != "None");
    let control = control.map(|control| format!("control({control})"));
    let results = (!results.is_empty()).then(|| format!("-> {results}"));
    Vec::from_iter(control.into_iter().chain(results)).join(" ")
}

fn successors(line: &mut Line<'_>) -> Option<Vec<String>> {
    let edges = line.op.successors.iter().zip(branch_arguments(line.op)?);
    let edges = edges.map(|(block, arguments)| match arguments {
        [] => format!("^bb{block}"),
        _ => format!("^bb{block}({})", line.typed(arguments)),
    });
    Some(edges.collect())
}

fn after_commas(list: Option<&Attribute>) -> String {
    let items = list.and_then(Attribute::as_array).unwrap_or_default();
    items.iter().map(|item| format!(", {}", bare(item))).collect()
}

/// A number without its type.
fn bare(attribute: &Attribute) -> String {
    match attribute {
        Attribute::Integer(value, Some(Type::BOOL)) => (value.bits() > 0).to_string(),
        Attribute::Integer(value, _) => value.to_string(),
        other => other.to_string(),
    }
}

fn literal(attribute: &Attribute) -> String {
    match attribute {
        Attribute::Integer(_, Some(Type::BOOL)) => bare(attribute),
        Attribute::Array(parts) => format!("[{}]", listed(parts.iter().map(literal))),
        Attribute::Dense(dense) => {
            let of_floats =
                dense.ty.as_shaped().is_some_and(|ty| matches!(ty.element, Type::Float(_)));
            let element = |element: &Attribute| match element {
                Attribute::Integer(bits, _) if of_floats => format!("{bits:#x}"),
                _ => bare(element),
            };
            let mut rows: Vec<String> = dense.elements.iter().map(element).collect();
            let shape = dense.ty.as_shaped().filter(|_| rows.len() > 1).map(|ty| &ty.shape);
            for &extent in shape.into_iter().flatten().flatten().rev() {
                rows =
                    rows.chunks(extent as usize).map(|row| format!("[{}]", listed(row))).collect();
            }
            format!("dense<{}> : {}", listed(rows), dense.ty)
        }
        other => other.to_string(),
    }
}
