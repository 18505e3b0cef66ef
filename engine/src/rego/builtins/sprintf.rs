//! `sprintf`: Go's verbs and flags, and its notes on misuse such as `%!d(string=a)`.
//!
//! OPA hands Go an `int`, a `float64` or a `*big.Int` for a number, and a string for all else.

use num_bigint::{BigInt, Sign};

use super::budget::{self, Text};
use super::display::{is_printable, write_quoted, write_value};
use super::operand::{array, string};
use super::ratio::Ratio;
use super::strings::byte_offset;
use crate::rego::context::{Context, Outcome, Stop};
use crate::value::Value;

/// Go takes no width or precision above this.
const MAX_WIDTH: usize = 1_000_000;

/// No `f64` has a digit other than zero past this many places.
const FLOAT_PLACES: usize = 1100;

#[derive(Clone, Copy, Default, PartialEq)]
struct Flags {
    sharp: bool,
    zero: bool,
    plus: bool,
    minus: bool,
    space: bool,
    width: Option<usize>,
    precision: Option<usize>,
}

struct Printer<'c, 'a> {
    context: &'c Context<'a>,
    out: Text<'a>,
    /// The format that is still to be read.
    rest: &'a str,
    values: &'a [Value<'a>],
    next: usize,
    /// Whether an index such as `[2]` was seen, after which unused values are not reported.
    reordered: bool,
    bad_index: bool,
    flags: Flags,
}

pub fn sprintf<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let (format, values) = (string(args[0])?, array(args[1])?);
    let mut printer = Printer {
        context,
        out: budget::text(context, format.len() + 24 * values.len())?,
        rest: format,
        values,
        next: 0,
        reordered: false,
        bad_index: false,
        flags: Flags::default(),
    };
    // A format is too short for a vectorised search to pay.
    while let Some(at) = printer.rest.bytes().position(|byte| byte == b'%') {
        printer.write(&printer.rest[..at])?;
        printer.rest = &printer.rest[at + 1..];
        match (printer.rest.as_bytes().first(), values.get(printer.next)) {
            (Some(b's' | b'v'), Some(Value::String(text))) => {
                context.spend(2)?;
                printer.write(text)?;
                (printer.rest, printer.next) = (&printer.rest[1..], printer.next + 1);
            }
            _ => printer.directive()?,
        }
    }
    printer.write(printer.rest)?;
    printer.unused_values()?;
    printer.out.shrink_to_fit();
    Ok(budget::finish(printer.out))
}

fn go_type(value: Value<'_>) -> &'static str {
    match value {
        Value::Int(_) => "int",
        Value::Float(_) => "float64",
        Value::BigInt(_) => "*big.Int",
        _ => "string",
    }
}

impl<'a> Printer<'_, 'a> {
    #[inline]
    fn write(&mut self, text: &str) -> Result<(), Stop> {
        budget::append(self.context, &mut self.out, text)
    }

    fn eat(&mut self, expected: char) -> bool {
        self.rest.strip_prefix(expected).map(|rest| self.rest = rest).is_some()
    }

    /// Reads and carries out what follows a `%`.
    fn directive(&mut self) -> Result<(), Stop> {
        self.flags = Flags::default();
        self.bad_index = false;
        let before = self.rest.len();
        if !self.rest.starts_with(|next: char| next.is_ascii_alphabetic()) {
            self.read_flags()?;
        }
        budget::decode(self.context, 8 + before - self.rest.len())?;
        let Some(verb) = self.rest.chars().next() else { return self.write("%!(NOVERB)") };
        self.rest = &self.rest[verb.len_utf8()..];
        match self.values.get(self.next) {
            _ if verb == '%' => self.write("%"),
            _ if self.bad_index => self.write(&format!("%!{verb}(BADINDEX)")),
            None => self.write(&format!("%!{verb}(MISSING)")),
            Some(value) => {
                self.next += 1;
                self.value(*value, verb)
            }
        }
    }

    fn read_flags(&mut self) -> Result<(), Stop> {
        loop {
            match self.rest.as_bytes().first() {
                Some(b'#') => self.flags.sharp = true,
                Some(b'0') => self.flags.zero = true,
                Some(b'+') => self.flags.plus = true,
                Some(b'-') => self.flags.minus = true,
                Some(b' ') => self.flags.space = true,
                _ => break,
            }
            self.rest = &self.rest[1..];
        }
        let mut indexed = self.read_index()?;
        if self.eat('*') {
            let width = self.take_count();
            self.write(if width.is_none() { "%!(BADWIDTH)" } else { "" })?;
            self.flags.minus |= width.is_some_and(|width| width < 0);
            self.flags.width = width.map(|width| width.unsigned_abs() as usize);
            indexed = false;
        } else {
            self.flags.width = self.read_count();
            self.bad_index |= indexed && self.flags.width.is_some();
        }
        if self.rest.len() > 1 && self.eat('.') {
            self.bad_index |= indexed;
            indexed = self.read_index()?;
            if self.eat('*') {
                self.flags.precision = self.take_count().and_then(|count| count.try_into().ok());
                self.write(if self.flags.precision.is_none() { "%!(BADPREC)" } else { "" })?;
                indexed = false;
            } else {
                self.flags.precision = self.read_count().or(Some(0));
            }
        }
        if !indexed {
            self.read_index()?;
        }
        self.flags.zero &= !self.flags.minus;
        Ok(())
    }

    /// A width or precision in the format. One that is too large swallows the rest, as in Go.
    fn read_count(&mut self) -> Option<usize> {
        let digits = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        let count = self.rest[..digits].parse().ok().filter(|count| count / 10 <= MAX_WIDTH);
        self.rest = if digits > 0 && count.is_none() { "" } else { &self.rest[digits..] };
        count
    }

    /// A width or precision among the values.
    fn take_count(&mut self) -> Option<i64> {
        let value = self.values.get(self.next)?;
        self.next += 1;
        value.as_int().filter(|count| count.unsigned_abs() <= MAX_WIDTH as u64)
    }

    /// Reads any `[n]`, and says whether it held a number.
    fn read_index(&mut self) -> Result<bool, Stop> {
        if !self.eat('[') {
            return Ok(false);
        }
        self.reordered = true;
        let closed = self.rest.split_once(']').filter(|_| self.rest.len() > 1);
        budget::scan(self.context, closed.map_or(self.rest.len(), |(inside, _)| inside.len()))?;
        let (inside, rest) = closed.unwrap_or(("", self.rest));
        self.rest = rest;
        let index = inside.parse::<usize>().ok().filter(|_| !inside.starts_with('+'));
        match index.filter(|index| (1..=self.values.len()).contains(index)) {
            Some(index) => self.next = index - 1,
            None => self.bad_index = true,
        }
        Ok(index.is_some())
    }

    fn unused_values(&mut self) -> Result<(), Stop> {
        if self.reordered || self.next >= self.values.len() {
            return Ok(());
        }
        self.flags = Flags::default();
        for (index, value) in self.values[self.next..].iter().enumerate() {
            self.write(if index == 0 { "%!(EXTRA " } else { ", " })?;
            self.typed(*value)?;
        }
        self.write(")")
    }

    fn typed(&mut self, value: Value<'a>) -> Result<(), Stop> {
        self.write(go_type(value))?;
        self.write("=")?;
        self.plain(value, 'v')
    }

    fn value(&mut self, value: Value<'a>, verb: char) -> Result<(), Stop> {
        match (value, verb) {
            (_, 'T') => self.string(go_type(value), 's').map(drop),
            (Value::BigInt(_), _) => self.plain(value, verb),
            // With `v`, these two flags ask for Go's syntax instead of their usual effect.
            (_, 'v') if self.flags.sharp || self.flags.plus => {
                let quoted = self.flags.sharp && go_type(value) == "string";
                (self.flags.sharp, self.flags.plus) = (false, false);
                self.plain(value, if quoted { 'q' } else { 'v' })
            }
            _ => self.plain(value, verb),
        }
    }

    fn plain(&mut self, value: Value<'a>, verb: char) -> Result<(), Stop> {
        let unadorned = self.flags == Flags::default();
        let known = match (value, verb) {
            (Value::Int(_), 'd' | 'v') if unadorned => {
                return write_value(self.context, &mut self.out, value);
            }
            (Value::Int(int), 'c' | 'q' | 'U') => self.character(int, verb).map(|()| true)?,
            (Value::Int(int), _) => verb != 's' && self.integer(&int.into(), verb)?,
            // OPA hands Go the text of a number that is neither an integer nor a float.
            (Value::BigInt(text), _) if text.contains(['e', 'E']) => self.string(text, verb)?,
            (Value::BigInt(digits), _) => {
                if !self.integer(&Ratio::of(self.context, value)?.truncate(), verb)? {
                    self.write(&format!("%!{verb}(big.Int={digits})"))?;
                }
                true
            }
            (Value::Float(float), _) => self.float(float, verb)?,
            (Value::String(text), _) => self.string(text, verb)?,
            _ => {
                let mut shown = budget::text(self.context, 32)?;
                write_value(self.context, &mut shown, value)?;
                self.string(&shown, verb)?
            }
        };
        if !known {
            self.write(&format!("%!{verb}("))?;
            self.typed(value)?;
            self.write(")")?;
        }
        Ok(())
    }

    fn repeat(&mut self, filler: char, count: usize) -> Result<(), Stop> {
        budget::decode(self.context, count)?;
        self.out.extend(std::iter::repeat_n(filler, count));
        Ok(())
    }

    /// Writes `prefix`, `zeros` zeros and `body`, filled to the width.
    fn pad(&mut self, prefix: &str, zeros: usize, body: &str) -> Result<(), Stop> {
        let missing =
            |width: usize| width.saturating_sub(prefix.len() + zeros + body.chars().count());
        let fill = self.flags.width.map_or(0, missing);
        let Flags { zero, minus, .. } = self.flags;
        self.repeat(' ', if zero || minus { 0 } else { fill })?;
        self.write(prefix)?;
        self.repeat('0', if zero { zeros + fill } else { zeros })?;
        self.write(body)?;
        self.repeat(' ', if minus { fill } else { 0 })
    }

    fn sign(&self, negative: bool) -> &'static str {
        match self.flags {
            _ if negative => "-",
            Flags { plus: true, .. } => "+",
            Flags { space: true, .. } => " ",
            _ => "",
        }
    }

    fn quoted(&mut self, text: &str, quote: char) -> Result<(), Stop> {
        if self.flags.width.is_none() {
            return write_quoted(self.context, &mut self.out, text, quote, self.flags.plus);
        }
        let mut quoted = budget::text(self.context, text.len() + 2)?;
        write_quoted(self.context, &mut quoted, text, quote, self.flags.plus)?;
        self.pad("", 0, &quoted)
    }

    /// Says whether `verb` applies to strings.
    fn string(&mut self, text: &str, verb: char) -> Result<bool, Stop> {
        let limit = self.flags.precision;
        let end = limit.map_or(Ok(text.len()), |limit| byte_offset(self.context, text, limit))?;
        let cut = &text[..end];
        let needs_escape =
            |c: char| matches!(c, '`' | '\u{feff}') || c.is_ascii_control() && c != '\t';
        match verb {
            's' | 'v' => self.pad("", 0, cut)?,
            'q' if self.flags.sharp && !cut.contains(needs_escape) => {
                self.pad("", 0, &format!("`{cut}`"))?;
            }
            'q' => self.quoted(cut, '"')?,
            'x' | 'X' => {
                self.context.spend(text.len() * 4)?;
                let mut hex = String::new();
                for byte in text.bytes().take(limit.unwrap_or(usize::MAX)) {
                    let first = hex.is_empty();
                    hex += if self.flags.space && !first { " " } else { "" };
                    hex += if self.flags.sharp && (self.flags.space || first) { "0x" } else { "" };
                    hex += &format!("{byte:02x}");
                }
                self.pad("", 0, &in_case_of(verb, hex))?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn character(&mut self, code: i64, verb: char) -> Result<(), Stop> {
        let valid = u32::try_from(code).ok().and_then(char::from_u32);
        let text = valid.unwrap_or(char::REPLACEMENT_CHARACTER).to_string();
        match verb {
            'c' => self.pad("", 0, &text),
            'q' => self.quoted(&text, '\''),
            _ => {
                let digits = format!("{code:04X}");
                let zeros = self.flags.precision.unwrap_or(0).saturating_sub(digits.len());
                let shown = self.flags.sharp && valid.is_some_and(is_printable);
                self.flags.zero = false;
                self.pad("U+", zeros, &if shown { format!("{digits} '{text}'") } else { digits })
            }
        }
    }

    /// Says whether `verb` applies to whole numbers.
    fn integer(&mut self, number: &BigInt, verb: char) -> Result<bool, Stop> {
        let (base, mark) = match verb {
            'd' | 'v' | 's' => (10, ""),
            'b' => (2, "0b"),
            'o' | 'O' => (8, "0"),
            'x' => (16, "0x"),
            'X' => (16, "0X"),
            _ => return Ok(false),
        };
        self.context.spend(10)?;
        let Flags { sharp, zero, width, precision, .. } = self.flags;
        self.flags.zero = false;
        if precision == Some(0) && number.sign() == Sign::NoSign {
            return self.pad("", 0, "").map(|()| true);
        }
        let sign = self.sign(number.sign() == Sign::Minus);
        let digits = in_case_of(verb, number.magnitude().to_str_radix(base));
        let filled = width.filter(|_| zero).map(|width| width.saturating_sub(sign.len()));
        let zeros = precision.or(filled).unwrap_or(0).saturating_sub(digits.len());
        let marked = sharp && !(base == 8 && (zeros > 0 || digits == "0"));
        let prefix = [sign, if verb == 'O' { "0o" } else { "" }, if marked { mark } else { "" }];
        self.pad(&prefix.concat(), zeros, &digits).map(|()| true)
    }

    /// Says whether `verb` applies to floats.
    fn float(&mut self, float: f64, verb: char) -> Result<bool, Stop> {
        let (magnitude, Flags { sharp, precision, .. }) = (float.abs(), self.flags);
        let places = precision.unwrap_or(6);
        self.context.spend(20 + places)?;
        let (exact, zeros) = (places.min(FLOAT_PLACES), places.saturating_sub(FLOAT_PLACES));
        let (mut digits, exponent) = match verb {
            'f' | 'F' => (format!("{magnitude:.exact$}") + &"0".repeat(zeros), None),
            'e' | 'E' => {
                let (digits, exponent) = split_exponent(&format!("{magnitude:.exact$e}"));
                (digits + &"0".repeat(zeros), Some(exponent))
            }
            'g' | 'G' | 'v' => compact(magnitude, precision),
            'b' | 'x' | 'X' => {
                return Err(self
                    .context
                    .fault(format!("`%{verb}` of a fraction is not supported")));
            }
            _ => return Ok(false),
        };
        if sharp {
            digits += if digits.contains('.') { "" } else { "." };
            if matches!(verb, 'g' | 'G' | 'v') {
                let significant = digits.trim_start_matches(['0', '.']).replace('.', "").len();
                digits += &"0".repeat(places.saturating_sub(significant));
            }
        }
        digits.extend(exponent.map(|exponent| format!("e{exponent:+03}")));
        self.pad(self.sign(float < 0.0), 0, &in_case_of(verb, digits)).map(|()| true)
    }
}

fn in_case_of(verb: char, mut text: String) -> String {
    if verb.is_ascii_uppercase() {
        text.make_ascii_uppercase();
    }
    text
}

fn split_exponent(scientific: &str) -> (String, i32) {
    let (digits, exponent) = scientific.split_once('e').unwrap_or((scientific, "0"));
    (digits.to_owned(), exponent.parse().unwrap_or(0))
}

/// The digits and any exponent of `%g`.
fn compact(magnitude: f64, precision: Option<usize>) -> (String, Option<i32>) {
    let precision = precision.map(|precision| precision.clamp(1, FLOAT_PLACES));
    let (digits, exponent) = split_exponent(&match precision {
        Some(precision) => format!("{magnitude:.*e}", precision - 1),
        None => format!("{magnitude:e}"),
    });
    let digits = digits.trim_end_matches('0').trim_end_matches('.');
    if exponent < -4 || exponent >= precision.unwrap_or(6) as i32 {
        return (digits.to_owned(), Some(exponent));
    }
    let places = (digits.len().saturating_sub(2) as i32 - exponent).max(0) as usize;
    (format!("{magnitude:.places$}"), None)
}
