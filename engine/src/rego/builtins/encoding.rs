//! Base64, URL queries, UUIDs, digests and tokens.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::sync::LazyLock;

use data_encoding::{BASE64, BASE64URL, Encoding, HEXLOWER, HEXLOWER_PERMISSIVE};
use hmac::{Mac, SimpleHmac};
use sha2::Digest;
use sha2::digest::core_api::BlockSizeUser;

use super::operand::{OrUndefined, object, require, string};
use super::{bridge, budget, json};
use crate::rego::context::{Context, Outcome, Stop};
use crate::value::Value;

/// Go skips line ends, and ignores the spare bits of the last character.
fn as_in_go(strict: &Encoding) -> Encoding {
    let mut specification = strict.specification();
    specification.check_trailing_bits = false;
    specification.ignore.push_str("\r\n");
    specification.encoding().unwrap_or_else(|_| strict.clone())
}

static STANDARD: LazyLock<Encoding> = LazyLock::new(|| as_in_go(&BASE64));
static URL_SAFE: LazyLock<Encoding> = LazyLock::new(|| as_in_go(&BASE64URL));

fn decode(context: &Context<'_>, encoding: &Encoding, text: &str) -> Result<Vec<u8>, Stop> {
    budget::decode(context, 16 + text.len())?;
    require(!text.trim_end_matches(['=', '\r', '\n']).contains('='))?;
    encoding.decode(text.as_bytes()).or_undefined()
}

fn decode_url_safe(context: &Context<'_>, text: &str) -> Result<Vec<u8>, Stop> {
    let missing = if text.ends_with('=') { 0 } else { text.len().next_multiple_of(4) - text.len() };
    decode(context, &URL_SAFE, &[text, &"==="[..missing]].concat())
}

/// Go counts each byte that is not UTF-8 as one character, and shows it as U+FFFD.
fn lossy<'a>(context: &Context<'a>, bytes: &[u8]) -> Value<'a> {
    let mut text = budget::Text::with_capacity_in(bytes.len(), context.arena.bump());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER));
    }
    budget::finish(text)
}

pub fn base64_decode<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    Ok(lossy(context, &decode(context, &STANDARD, string(args[0])?)?))
}

pub fn base64url_decode<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    Ok(lossy(context, &decode_url_safe(context, string(args[0])?)?))
}

/// The header, claims and signature of a JSON Web Token, which is not verified.
pub fn jwt_decode<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let mut token = string(args[0])?;
    loop {
        budget::scan(context, token.len())?;
        let parts: Vec<_> = token.splitn(4, '.').collect();
        let [header, claims, signature] = parts[..] else { return Err(Stop::Undefined) };
        let text = |part| Ok(lossy(context, &decode_url_safe(context, part)?));
        let (header, claims) = (json::unmarshal(context, &[text(header)?])?, text(claims)?);
        require(header.as_entries().is_some() && header.field("enc").is_none())?;
        if header.field("cty") == Some(Value::String("JWT")) {
            token = string(claims)?.trim_matches(['"', '\'']);
            continue;
        }
        let claims = json::unmarshal(context, &[claims])?;
        object(claims)?;
        let signature = HEXLOWER.encode(&decode_url_safe(context, signature)?);
        return Ok(context.arena.array([header, claims, context.arena.string(&signature)]));
    }
}

fn escape(context: &Context<'_>, out: &mut String, text: &str) -> Result<(), Stop> {
    context.spend(1 + text.len())?;
    for byte in text.bytes() {
        match byte {
            b' ' => out.push('+'),
            _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => out.push(byte.into()),
            _ => drop(write!(out, "%{byte:02X}")),
        }
    }
    Ok(())
}

fn unescape<'a>(context: &Context<'a>, text: &str) -> Outcome<'a> {
    context.spend(8 + text.len())?;
    let text = text.replace('+', " ");
    let mut parts = text.as_bytes().split(|byte| *byte == b'%');
    let mut bytes = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        let (hex, rest) = part.split_at_checked(2).or_undefined()?;
        bytes.extend(HEXLOWER_PERMISSIVE.decode(hex).or_undefined()?.iter().chain(rest));
    }
    Ok(lossy(context, &bytes))
}

pub fn query_encode<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let mut out = String::new();
    escape(context, &mut out, string(args[0])?)?;
    Ok(context.arena.string(&out))
}

pub fn query_decode<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    unescape(context, string(args[0])?)
}

pub fn query_encode_object<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    object(args[0])?;
    let mut out = String::new();
    for (name, values) in json::named_entries(context, args[0], 0)? {
        context.spend(1)?;
        for value in values.as_items().unwrap_or(&[values]) {
            out.push_str(if out.is_empty() { "" } else { "&" });
            escape(context, &mut out, name)?;
            out.push('=');
            escape(context, &mut out, string(*value)?)?;
        }
    }
    Ok(context.arena.string(&out))
}

pub fn query_decode_object<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let query = string(args[0])?;
    budget::decode(context, query.len())?;
    require(!query.contains(';'))?;
    let mut fields = BTreeMap::<_, Vec<_>>::new();
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        fields.entry(unescape(context, name)?).or_default().push(unescape(context, value)?);
    }
    let arena = context.arena;
    Ok(arena.object(fields.into_iter().map(|(name, values)| (name, arena.array(values)))))
}

/// regorus has another name for one variant, and gives a time to more versions than OPA.
pub fn uuid_parse<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let parsed = bridge::call("uuid.parse", context, args)?;
    let has_time = matches!(parsed.field("version"), Some(Value::Int(1 | 2)));
    let fields = parsed.children().filter(|(name, _)| has_time || name.as_str() != Some("time"));
    Ok(context.arena.object(fields.map(|(name, value)| match value {
        Value::String("NCS") => (name, Value::String("Reserved")),
        _ => (name, value),
    })))
}

pub fn sha256<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let text = string(args[0])?;
    context.spend(20 + text.len() / 2)?;
    Ok(context.arena.string(&HEXLOWER.encode(&sha2::Sha256::digest(text))))
}

pub fn hmac<'a, D: Digest + BlockSizeUser>(
    context: &Context<'a>,
    args: &[Value<'a>],
) -> Outcome<'a> {
    let (message, key) = (string(args[0])?, string(args[1])?);
    context.spend(100 + (message.len() + key.len()) / 2)?;
    let mac = SimpleHmac::<D>::new_from_slice(key.as_bytes()).or_undefined()?.chain_update(message);
    Ok(context.arena.string(&HEXLOWER.encode(&mac.finalize().into_bytes())))
}

pub fn hmac_equal<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    string(args[0]).and(string(args[1]))?;
    budget::equal(context, args[0], args[1]).map(Value::Bool)
}
