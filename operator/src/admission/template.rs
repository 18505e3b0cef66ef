//! A controller's Pod as its owner's template would have put it.
//!
//! Some findings show on a Pod and never on the template that it is made from. Nobody was told of
//! those when the owner was admitted, so they must not stop its controller.

use kubesift_engine::value::{Arena, Value};

/// A ReplicaSet that makes this Pod.
pub(super) fn maker_of<'a>(pod: Value<'a>, arena: &'a Arena) -> Option<Value<'a>> {
    let (metadata, mut spec) = (pod.field("metadata")?, pod.field("spec")?);
    if spec.field("hostNetwork") == Some(Value::Bool(true)) {
        let without_ports = |container| {
            with_each(container, "ports", arena, |port| without_implied_host_port(port, arena))
        };
        for list in ["containers", "initContainers"] {
            spec = with_each(spec, list, arena, without_ports);
        }
    }
    let object = |entries: &[(&'a str, Value<'a>)]| {
        arena.object(entries.iter().map(|&(key, value)| (Value::String(key), value)))
    };
    let template = object(&[("metadata", metadata), ("spec", spec)]);
    Some(object(&[
        ("apiVersion", Value::String("apps/v1")),
        ("kind", Value::String("ReplicaSet")),
        ("metadata", metadata),
        ("spec", object(&[("template", template)])),
    ]))
}

/// On the node's network the API server copies `containerPort` to `hostPort`, in Pods alone.
fn without_implied_host_port<'a>(port: Value<'a>, arena: &'a Arena) -> Value<'a> {
    let own = port.field("containerPort");
    let is_implied = |(key, value): (Value<'a>, Value<'a>)| {
        key.as_str() == Some("hostPort") && Some(value) == own
    };
    arena.object(port.children().filter(|&entry| !is_implied(entry)))
}

/// `object` with each item of one of its lists changed.
fn with_each<'a>(
    object: Value<'a>,
    list: &'a str,
    arena: &'a Arena,
    change: impl Fn(Value<'a>) -> Value<'a>,
) -> Value<'a> {
    let Some(items) = object.field(list).and_then(Value::as_items) else { return object };
    arena.with_field(object, list, arena.array(items.iter().copied().map(change)))
}
