//! The JSON of `sim`, `check`, `report` and the manifest may gain fields, and loses none.

use std::collections::BTreeSet;

use serde_json::Value;

use super::replay;

/// Fields that follow from the compiler's choices or are prose. Within them only types must stay.
const FREE: &str = "area channels compared critical_path cycles error help latency left_over loops \
    message messages moving nodes period_ns result unexercised waits warnings";

#[test]
fn every_field_keeps_its_type_and_what_is_no_figure_its_value() {
    let (mut released, mut current) = (BTreeSet::new(), BTreeSet::new());
    replay("json.txt", |command, run, given| {
        let (old, new) = (serde_json::from_str(given).unwrap(), run.finish().json());
        assert_kept(&old, &new, &format!("{command}: "));
        // A field of a node may show in one design today and in another tomorrow.
        let name = command.split(' ').next().unwrap();
        collect_fields(&old, name, &mut released);
        collect_fields(&new, name, &mut current);
    });
    let lost = Vec::from_iter(released.difference(&current));
    assert!(lost.is_empty(), "{lost:#?}");
}

fn assert_kept(old: &Value, new: &Value, path: &str) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, old) in old {
                let new = new.get(key).unwrap_or_else(|| panic!("{path}.{key} is missing"));
                if !FREE.split(' ').any(|free| free == key) {
                    assert_kept(old, new, &format!("{path}.{key}"));
                }
            }
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (position, (old, new)) in old.iter().zip(new).enumerate() {
                assert_kept(old, new, &format!("{path}[{position}]"));
            }
        }
        _ => assert_eq!(old, new, "{path}"),
    }
}

/// Adds each path, such as `sim.runs[].seed`, alone and with the type of a value that is not null.
fn collect_fields(value: &Value, path: &str, fields: &mut BTreeSet<String>) {
    fields.insert(path.to_owned());
    let ty = match value {
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "float",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(items) => {
            items.iter().for_each(|item| collect_fields(item, &format!("{path}[]"), fields));
            "list"
        }
        Value::Object(members) => {
            for (key, member) in members {
                collect_fields(member, &format!("{path}.{key}"), fields);
            }
            "object"
        }
    };
    fields.insert(format!("{path}: {ty}"));
}
