//! Times, which are nanoseconds since 1970, and durations.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::{Offset, TimeZone, TimeZoneDatabase, TimeZoneOffsetInfo};

use super::operand::{OrUndefined, array, int, require, string};
use super::time_layout::{self, RFC3339, WEEKDAYS};
use crate::rego::context::{Context, Outcome, Stop};
use crate::value::Value;

const SECOND: i128 = 1_000_000_000;
const DAY: i128 = 86_400 * SECOND;

/// What one byte of a layout or a time costs.
const STEPS_PER_BYTE: usize = 8;

/// An argument of the form `ns`, `[ns, zone]` or `[ns, zone, layout]`.
struct Moment<'a> {
    time: i128,
    zone: TimeZone,
    layout: &'a str,
}

impl<'a> Moment<'a> {
    fn read(context: &Context<'a>, value: Value<'a>) -> Result<Self, Stop> {
        let parts = array(value).unwrap_or(std::slice::from_ref(&value));
        let text = |index: usize| parts.get(index).map_or(Ok(""), |part| string(*part));
        context.spend(20 + text(1)?.len() / 8)?;
        Ok(Self {
            time: int(*parts.first().or_undefined()?)?.into(),
            zone: match text(1)? {
                // The machine's zone would make an audit depend on where it runs.
                "" | "Local" => TimeZone::UTC,
                // jiff ignores the letter case of a name, and Go does not.
                name => (TimeZoneDatabase::bundled().get(name).ok())
                    .filter(|zone| zone.iana_name() == Some(name))
                    .or_undefined()?,
            },
            layout: Some(text(2)?).filter(|layout| !layout.is_empty()).unwrap_or("RFC3339Nano"),
        })
    }

    fn rule_at(&self, time: i128) -> Result<TimeZoneOffsetInfo<'_>, Stop> {
        let seconds = i64::try_from(time.div_euclid(SECOND)).or_undefined()?;
        Ok(self.zone.to_offset_info(Timestamp::from_second(seconds).or_undefined()?))
    }

    /// How many nanoseconds its zone is ahead of UTC at `time`.
    fn offset_at(&self, time: i128) -> Result<i128, Stop> {
        Ok(i128::from(self.rule_at(time)?.offset().seconds()) * SECOND)
    }

    /// What a clock in its zone shows at `time`.
    fn wall_at(&self, time: i128) -> Result<DateTime, Stop> {
        let shifted = Timestamp::from_nanosecond(time + self.offset_at(time)?).or_undefined()?;
        Ok(Offset::UTC.to_datetime(shifted))
    }
}

fn nanoseconds<'a>(time: i128) -> Outcome<'a> {
    i64::try_from(time).map(Value::Int).or_undefined()
}

fn as_if_utc(wall: DateTime) -> i128 {
    wall.duration_since(jiff::civil::date(1970, 1, 1).into()).as_nanos()
}

/// The year, month, day, hour, minute and second.
fn fields(wall: DateTime) -> [i64; 6] {
    let [month, day, hour, minute, second] =
        [wall.month(), wall.day(), wall.hour(), wall.minute(), wall.second()].map(i64::from);
    [wall.year().into(), month, day, hour, minute, second]
}

fn wall<'a>(context: &Context<'a>, value: Value<'a>) -> Result<DateTime, Stop> {
    let moment = Moment::read(context, value)?;
    moment.wall_at(moment.time)
}

pub fn now<'a>(context: &Context<'a>, _: &[Value<'a>]) -> Outcome<'a> {
    nanoseconds(context.now.as_nanosecond())
}

pub fn date<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    Ok(context.arena.array(fields(wall(context, args[0])?).into_iter().take(3).map(Value::Int)))
}

pub fn clock<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    Ok(context.arena.array(fields(wall(context, args[0])?).into_iter().skip(3).map(Value::Int)))
}

pub fn weekday<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    Ok(Value::String(WEEKDAYS[wall(context, args[0])?.weekday().to_monday_zero_offset() as usize]))
}

pub fn format<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let moment = Moment::read(context, args[0])?;
    context.spend(100 + moment.layout.len() * STEPS_PER_BYTE)?;
    let (wall, rule) = (moment.wall_at(moment.time)?, moment.rule_at(moment.time)?);
    let offset = rule.offset().seconds();
    Ok(context.arena.string(&time_layout::format(moment.layout, wall, offset, rule.abbreviation())))
}

pub fn parse<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let (layout, text) = (string(args[0])?, string(args[1])?);
    context.spend((layout.len() + text.len()) * STEPS_PER_BYTE)?;
    let (wall, offset) = time_layout::parse(layout, text).or_undefined()?;
    nanoseconds(as_if_utc(wall) - i128::from(offset) * SECOND)
}

pub fn parse_rfc3339<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    parse(context, &[Value::String(RFC3339), args[0]])
}

/// Both times are read in the zone of the first.
pub fn diff<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let (a, b) = (Moment::read(context, args[0])?, Moment::read(context, args[1])?);
    let (early, late) = (a.wall_at(a.time.min(b.time))?, a.wall_at(a.time.max(b.time))?);
    let mut parts: [i64; 6] = std::array::from_fn(|at| fields(late)[at] - fields(early)[at]);
    for (at, base) in [(5, 60), (4, 60), (3, 24), (2, early.days_in_month().into()), (1, 12)] {
        if parts[at] < 0 {
            parts[at] += base;
            parts[at - 1] -= 1;
        }
    }
    Ok(context.arena.array(parts.map(Value::Int)))
}

/// Days past the end of a month run into the next: a month after 31 January is in March.
pub fn add_date<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let moment = Moment::read(context, args[0])?;
    let wide = |value| int(value).map(i128::from);
    let (years, months, days) = (wide(args[1])?, wide(args[2])?, wide(args[3])?);
    let start = moment.wall_at(moment.time)?;
    let months = (i128::from(start.year()) + years) * 12 + i128::from(start.month() - 1) + months;
    let year = i16::try_from(months.div_euclid(12)).or_undefined()?;
    let month = Date::new(year, months.rem_euclid(12) as i8 + 1, 1).or_undefined()?;
    let wall =
        as_if_utc(month.to_datetime(start.time())) + (i128::from(start.day()) - 1 + days) * DAY;
    nanoseconds(wall - moment.offset_at(wall - moment.offset_at(wall)?)?)
}

/// Go's durations, such as `1h30m`, with OPA's days, weeks and years.
pub fn parse_duration<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let text = string(args[0])?;
    context.spend(text.len() * 2)?;
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    require(!rest.is_empty())?;
    if rest == "0" {
        return Ok(Value::Int(0));
    }
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total = 0_i128;
    while !rest.is_empty() {
        let (amount, unit);
        (amount, rest) = rest.split_at(rest.find(|c| !is_numeric(c)).or_undefined()?);
        (unit, rest) = rest.split_at(rest.find(is_numeric).unwrap_or(rest.len()));
        let unit = match unit {
            "ns" => 1,
            "us" | "\u{b5}s" | "\u{3bc}s" => 1000,
            "ms" => 1_000_000,
            "s" => SECOND,
            "m" => 60 * SECOND,
            "h" => 3600 * SECOND,
            "d" => DAY,
            "w" => 7 * DAY,
            "y" => 365 * DAY,
            _ => return Err(Stop::Undefined),
        };
        let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
        require(!fraction.contains('.'))?;
        let fraction = &fraction[..fraction.len().min(18)];
        let scaled: i128 = [whole, fraction].concat().parse().or_undefined()?;
        let part = scaled.checked_mul(unit).or_undefined()? / 10_i128.pow(fraction.len() as u32);
        total = total.saturating_add(part);
    }
    nanoseconds(if text.starts_with('-') { -total } else { total })
}
