//! Every built-in that is offered, by name.

use std::cmp::Ordering;

use super::operand::{self, OrUndefined};
use super::patterns::{glob, overlap, regex};
use super::strings::{self, Ends, affix};
use super::{
    Builtin, Function, arrays, bridge, budget, display, encoding, graph, json, net, numbers,
    objects, paths, sets, sprintf, time, units, versions, walk, yaml,
};
use crate::rego::context::{Context, Outcome, Stop};
use crate::value::Value;

const fn pure(name: &'static str, arity: usize, function: Function) -> Builtin {
    Builtin { name, arity, function, pure: true }
}

macro_rules! bridged {
    ($name:literal, $arity:literal) => {
        pure($name, $arity, |context, args| bridge::call($name, context, args))
    };
}

#[inline]
fn is<'a>(value: Value<'a>, type_name: &str) -> Outcome<'a> {
    Ok(Value::Bool(value.type_name() == type_name))
}

fn cast<'a>(value: Value<'a>, type_name: &str) -> Outcome<'a> {
    (value.type_name() == type_name).then_some(value).or_undefined()
}

#[inline]
fn ordered<'a>(context: &Context<'a>, args: &[Value<'a>], is: fn(Ordering) -> bool) -> Outcome<'a> {
    Ok(Value::Bool(is(budget::compare(context, args[0], args[1])?)))
}

fn succeeds<'a, T>(attempt: Result<T, Stop>) -> Outcome<'a> {
    match attempt {
        Err(Stop::Fault) => Err(Stop::Fault),
        _ => Ok(Value::Bool(attempt.is_ok())),
    }
}

/// Sorted by name.
pub static BUILTINS: &[Builtin] = &[
    pure("abs", 1, numbers::abs),
    pure("all", 1, arrays::all),
    pure("and", 2, sets::and),
    pure("any", 1, arrays::any),
    pure("array.concat", 2, arrays::concat),
    pure("array.flatten", 1, arrays::flatten),
    pure("array.reverse", 1, arrays::reverse),
    pure("array.slice", 3, arrays::slice),
    pure("base64.decode", 1, encoding::base64_decode),
    bridged!("base64.encode", 1),
    pure("base64.is_valid", 1, |c, a| succeeds(encoding::base64_decode(c, a))),
    pure("base64url.decode", 1, encoding::base64url_decode),
    bridged!("base64url.encode", 1),
    bridged!("base64url.encode_no_pad", 1),
    pure("bits.and", 2, |c, a| numbers::bitwise(c, a, |x, y| x & y, |x, y| x & y)),
    pure("bits.lsh", 2, numbers::shift_left),
    pure("bits.negate", 1, |c, a| numbers::bitwise(c, &[a[0], a[0]], |x, _| !x, |x, _| !x)),
    pure("bits.or", 2, |c, a| numbers::bitwise(c, a, |x, y| x | y, |x, y| x | y)),
    pure("bits.rsh", 2, numbers::shift_right),
    pure("bits.xor", 2, |c, a| numbers::bitwise(c, a, |x, y| x ^ y, |x, y| x ^ y)),
    pure("cast_array", 1, |_, a| operand::items(a[0]).map(Value::Array)),
    pure("cast_boolean", 1, |_, a| cast(a[0], "boolean")),
    pure("cast_null", 1, |_, a| cast(a[0], "null")),
    pure("cast_object", 1, |_, a| cast(a[0], "object")),
    pure("cast_set", 1, sets::cast_set),
    pure("cast_string", 1, |_, a| cast(a[0], "string")),
    pure("ceil", 1, |c, a| numbers::to_whole(c, a[0], f64::ceil)),
    pure("concat", 2, strings::concat),
    pure("contains", 2, strings::contains),
    pure("count", 1, arrays::count),
    pure("crypto.hmac.equal", 2, encoding::hmac_equal),
    pure("crypto.hmac.sha256", 2, encoding::hmac::<sha2::Sha256>),
    pure("crypto.hmac.sha512", 2, encoding::hmac::<sha2::Sha512>),
    pure("crypto.sha256", 1, encoding::sha256),
    pure("div", 2, numbers::div),
    pure("endswith", 2, |c, a| affix(c, a, |text, end| Value::Bool(text.ends_with(end)))),
    pure("equal", 2, |c, a| budget::equal(c, a[0], a[1]).map(Value::Bool)),
    pure("floor", 1, |c, a| numbers::to_whole(c, a[0], f64::floor)),
    pure("format_int", 2, numbers::format_int),
    pure("glob.match", 3, glob::is_match),
    pure("glob.quote_meta", 1, glob::quote_meta),
    bridged!("graph.reachable", 2),
    pure("graph.reachable_paths", 2, graph::reachable_paths),
    pure("gt", 2, |c, a| ordered(c, a, Ordering::is_gt)),
    pure("gte", 2, |c, a| ordered(c, a, Ordering::is_ge)),
    bridged!("hex.decode", 1),
    bridged!("hex.encode", 1),
    pure("indexof", 2, strings::index_of),
    pure("indexof_n", 2, strings::indexes_of),
    pure("internal.member_2", 2, sets::has_member),
    pure("internal.member_3", 3, sets::has_entry),
    pure("internal.template_string", 1, display::template),
    pure("intersection", 1, sets::intersection),
    pure("io.jwt.decode", 1, encoding::jwt_decode),
    pure("is_array", 1, |_, a| is(a[0], "array")),
    pure("is_boolean", 1, |_, a| is(a[0], "boolean")),
    pure("is_null", 1, |_, a| is(a[0], "null")),
    pure("is_number", 1, |_, a| is(a[0], "number")),
    pure("is_object", 1, |_, a| is(a[0], "object")),
    pure("is_set", 1, |_, a| is(a[0], "set")),
    pure("is_string", 1, |_, a| is(a[0], "string")),
    pure("json.filter", 2, |c, a| paths::select(c, a, true)),
    pure("json.is_valid", 1, json::is_valid),
    pure("json.marshal", 1, json::marshal),
    pure("json.marshal_with_options", 2, json::marshal_with_options),
    pure("json.patch", 2, paths::patch),
    pure("json.remove", 2, |c, a| paths::select(c, a, false)),
    pure("json.unmarshal", 1, json::unmarshal),
    pure("lower", 1, strings::lower),
    pure("lt", 2, |c, a| ordered(c, a, Ordering::is_lt)),
    pure("lte", 2, |c, a| ordered(c, a, Ordering::is_le)),
    pure("max", 1, |c, a| arrays::extreme(c, a[0], Ordering::Greater)),
    pure("min", 1, |c, a| arrays::extreme(c, a[0], Ordering::Less)),
    pure("minus", 2, numbers::minus),
    pure("mul", 2, numbers::mul),
    pure("neq", 2, |c, a| budget::equal(c, a[0], a[1]).map(|equal| Value::Bool(!equal))),
    pure("net.cidr_contains", 2, net::contains),
    pure("net.cidr_contains_matches", 2, net::contains_matches),
    pure("net.cidr_expand", 1, net::expand),
    pure("net.cidr_intersects", 2, net::intersects),
    pure("net.cidr_is_valid", 1, |c, a| succeeds(net::block(c, a[0]))),
    pure("net.cidr_merge", 1, net::merge),
    pure("net.cidr_overlap", 2, net::contains),
    pure("numbers.range", 2, numbers::range),
    pure("numbers.range_step", 3, numbers::range_step),
    pure("object.filter", 2, |c, a| objects::select(c, a, true)),
    pure("object.get", 3, objects::get),
    pure("object.keys", 1, objects::keys),
    pure("object.remove", 2, |c, a| objects::select(c, a, false)),
    pure("object.subset", 2, objects::subset),
    pure("object.union", 2, objects::union),
    pure("object.union_n", 1, objects::union_n),
    pure("opa.runtime", 0, |_, _| Ok(Value::Object(&[]))),
    pure("or", 2, sets::or),
    pure("plus", 2, numbers::plus),
    pure("product", 1, numbers::product),
    pure("re_match", 2, regex::is_match),
    pure("regex.find_all_string_submatch_n", 3, regex::find_groups_n),
    pure("regex.find_n", 3, regex::find_n),
    pure("regex.globs_match", 2, overlap::globs_match),
    pure("regex.is_valid", 1, regex::is_valid),
    pure("regex.match", 2, regex::is_match),
    pure("regex.replace", 3, regex::replace),
    pure("regex.split", 2, regex::split),
    pure("regex.template_match", 4, regex::template_match),
    pure("rem", 2, numbers::rem),
    pure("replace", 3, strings::replace),
    pure("result.new", 2, objects::new_result),
    pure("round", 1, |c, a| numbers::to_whole(c, a[0], f64::round)),
    pure("semver.compare", 2, versions::compare),
    pure("semver.is_valid", 1, versions::is_valid),
    pure("set_diff", 2, sets::difference),
    pure("sort", 1, arrays::sort),
    pure("split", 2, strings::split),
    pure("sprintf", 2, sprintf::sprintf),
    pure("startswith", 2, |c, a| affix(c, a, |text, start| Value::Bool(text.starts_with(start)))),
    pure("strings.any_prefix_match", 2, |c, a| strings::any_match(c, a, Ends::Left)),
    pure("strings.any_suffix_match", 2, |c, a| strings::any_match(c, a, Ends::Right)),
    pure("strings.count", 2, strings::count),
    pure("strings.replace_n", 2, strings::replace_n),
    pure("strings.reverse", 1, strings::reverse),
    pure("substring", 3, strings::substring),
    pure("sum", 1, numbers::sum),
    pure("time.add_date", 4, time::add_date),
    pure("time.clock", 1, time::clock),
    pure("time.date", 1, time::date),
    pure("time.diff", 2, time::diff),
    pure("time.format", 1, time::format),
    Builtin { name: "time.now_ns", arity: 0, function: time::now, pure: false },
    pure("time.parse_duration_ns", 1, time::parse_duration),
    pure("time.parse_ns", 2, time::parse),
    pure("time.parse_rfc3339_ns", 1, time::parse_rfc3339),
    pure("time.weekday", 1, time::weekday),
    pure("to_number", 1, numbers::to_number),
    pure("trace", 1, |_, a| operand::string(a[0]).map(|_| Value::Bool(true))),
    pure("trim", 2, |c, a| strings::trim(c, a, Ends::Both)),
    pure("trim_left", 2, |c, a| strings::trim(c, a, Ends::Left)),
    pure("trim_prefix", 2, strings::trim_prefix),
    pure("trim_right", 2, |c, a| strings::trim(c, a, Ends::Right)),
    pure("trim_space", 1, strings::trim_space),
    pure("trim_suffix", 2, strings::trim_suffix),
    pure("type_name", 1, |_, a| Ok(Value::String(a[0].type_name()))),
    pure("union", 1, sets::union),
    pure("units.parse", 1, units::parse),
    pure("units.parse_bytes", 1, units::parse_bytes),
    pure("upper", 1, strings::upper),
    pure("urlquery.decode", 1, encoding::query_decode),
    pure("urlquery.decode_object", 1, encoding::query_decode_object),
    pure("urlquery.encode", 1, encoding::query_encode),
    pure("urlquery.encode_object", 1, encoding::query_encode_object),
    pure("uuid.parse", 1, encoding::uuid_parse),
    pure("walk", 1, walk::pairs),
    pure("yaml.is_valid", 1, |c, a| succeeds(json::unmarshal_yaml(c, a))),
    pure("yaml.marshal", 1, yaml::marshal),
    pure("yaml.unmarshal", 1, json::unmarshal_yaml),
];
