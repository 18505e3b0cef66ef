//! Plots as SVG that needs no style sheet or script, for a page or for a file of its own.

use std::fmt::{Display, Write};

use kubesift_engine::report::text::{shortened, visible};
use serde::{Deserialize, Serialize};

use crate::output::xml;

const COLOURS: [&str; 8] =
    ["#2b6cb0", "#d55e00", "#1a7f45", "#8e1b6b", "#a68a00", "#17a2b8", "#6b4fbb", "#5b6575"];
const GRID: &str = "#dde1e7";

/// The edges of the area that curves are drawn in.
const LEFT: f64 = 72.0;
const RIGHT: f64 = 400.0;
const TOP: f64 = 52.0;
const BOTTOM: f64 = 260.0;

/// About the width of a character.
const CHARACTER: f64 = 6.6;
const LONGEST_NAME: usize = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Curve {
    pub name: String,
    pub points: Vec<(f64, f64)>,
}

#[derive(Clone, Debug)]
pub struct Bar<'a> {
    pub name: &'a str,
    pub value: f64,
    /// Drawn as a line across the bar.
    pub target: Option<f64>,
}

/// Curves on two logarithmic axes. One curve shows its values, and several have a legend.
pub fn lines(title: &str, x_unit: &str, y_unit: &str, curves: &[Curve]) -> String {
    let drawable = |curve: &Curve| {
        let is_drawable = |value: f64| value > 0.0 && value.is_finite();
        Vec::from_iter(
            curve.points.iter().copied().filter(|&(x, y)| is_drawable(x) && is_drawable(y)),
        )
    };
    let all = Vec::from_iter(curves.iter().flat_map(drawable));
    let x_axis = Axis::around(all.iter().map(|point| point.0), LEFT, RIGHT);
    let y_axis = Axis::around(all.iter().map(|point| point.1), BOTTOM, TOP);
    let has_legend = curves.len() > 1;
    let legend = if has_legend { 30.0 + widest(curves.iter().map(|it| &*it.name)) } else { 0.0 };
    let height = (BOTTOM + 48.0).max(TOP + 18.0 * curves.len() as f64);
    let mut svg = Svg::new(title, RIGHT + 36.0 + legend, height);
    for (value, x) in x_axis.ticks() {
        svg.line(&[(x, TOP), (x, BOTTOM)], GRID, "");
        svg.text((x, BOTTOM + 17.0), "middle", figure(value));
    }
    for (value, y) in y_axis.ticks() {
        svg.line(&[(LEFT, y), (RIGHT, y)], GRID, "");
        svg.text((LEFT - 8.0, y + 4.0), "end", figure(value));
    }
    svg.text(((LEFT + RIGHT) / 2.0, BOTTOM + 36.0), "middle", x_unit);
    svg.text((LEFT - 8.0, TOP - 12.0), "end", y_unit);
    for (number, curve) in curves.iter().enumerate() {
        let colour = COLOURS[number % COLOURS.len()];
        let dashes = if number < COLOURS.len() { "none" } else { "5 3" };
        let style = format!(r#" stroke-width="2" stroke-dasharray="{dashes}""#);
        let points = drawable(curve);
        let places =
            Vec::from_iter(points.iter().map(|&(x, y)| (x_axis.place(x), y_axis.place(y))));
        svg.line(&places, colour, &style);
        for (&(x, y), &(_, value)) in places.iter().zip(&points) {
            svg.add(format_args!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="3" fill="{colour}"/>"#));
            if !has_legend {
                svg.text((x, y - 9.0), "middle", figure(value));
            }
        }
        if has_legend {
            let (x, y) = (RIGHT + 24.0, TOP + 18.0 * number as f64);
            svg.line(&[(x, y), (x + 20.0, y)], colour, &style);
            svg.text((x + 26.0, y + 4.0), "start", shortened(&curve.name, LONGEST_NAME));
        }
    }
    svg.finish()
}

/// Horizontal bars from zero.
pub fn bars(title: &str, unit: &str, bars: &[Bar<'_>]) -> String {
    let (start, length) = (24.0 + widest(bars.iter().map(|bar| bar.name)), 260.0);
    let ends = bars.iter().flat_map(|bar| [Some(bar.value), bar.target]).flatten();
    let most = ends.fold(f64::MIN_POSITIVE, f64::max);
    let mut svg = Svg::new(title, start + length + 80.0, 66.0 + 22.0 * bars.len() as f64);
    if bars.iter().any(|bar| bar.target.is_some()) {
        let y = 50.0 + 22.0 * bars.len() as f64;
        svg.mark(start, y);
        svg.text((start + 8.0, y + 4.0), "start", "target");
    }
    for (number, bar) in bars.iter().enumerate() {
        let (y, width) = (48.0 + 22.0 * number as f64, length * bar.value.max(0.0) / most);
        svg.text((start - 8.0, y + 4.0), "end", shortened(bar.name, LONGEST_NAME));
        svg.line(&[(start, y), (start + width, y)], COLOURS[0], r#" stroke-width="14""#);
        if let Some(x) = bar.target.map(|target| start + length * target / most) {
            svg.mark(x, y);
        }
        svg.text((start + length + 68.0, y + 4.0), "end", format!("{}{unit}", figure(bar.value)));
    }
    svg.finish()
}

/// About three significant digits, and commas between thousands.
pub fn figure(value: f64) -> String {
    let decimals = match value.abs() {
        100.0.. | 0.0 => 0,
        size => (2.0 - size.log10().floor()).min(6.0) as usize,
    };
    let mut text = format!("{value:.decimals$}");
    if decimals > 0 {
        return text.trim_end_matches('0').trim_end_matches('.').to_owned();
    }
    for at in (1 + usize::from(value < 0.0)..text.len().saturating_sub(2)).rev().step_by(3) {
        text.insert(at, ',');
    }
    text
}

fn widest<'n>(names: impl Iterator<Item = &'n str>) -> f64 {
    let longest = names.map(|name| name.chars().count()).max().unwrap_or_default();
    CHARACTER * longest.min(LONGEST_NAME) as f64
}

/// Whole powers of ten, laid out between two coordinates.
struct Axis {
    powers: (i32, i32),
    ends: (f64, f64),
}

impl Axis {
    fn around(values: impl Iterator<Item = f64> + Clone, from: f64, to: f64) -> Self {
        let powers = values.map(f64::log10);
        let low = powers.clone().reduce(f64::min).unwrap_or_default().floor() as i32;
        let high = powers.reduce(f64::max).unwrap_or_default().ceil() as i32;
        Self { powers: (low, high.max(low + 1)), ends: (from, to) }
    }

    fn place(&self, value: f64) -> f64 {
        let Self { powers: (low, high), ends: (from, to) } = *self;
        from + (to - from) * (value.log10() - f64::from(low)) / f64::from(high - low)
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, f64)> {
        let values = (self.powers.0..=self.powers.1).map(|power| 10f64.powi(power));
        values.map(|value| (value, self.place(value)))
    }
}

struct Svg(String);

impl Svg {
    /// It has its own background, so that it reads the same on a dark page.
    fn new(title: &str, width: f64, height: f64) -> Self {
        let width = width.max(32.0 + 1.25 * CHARACTER * title.chars().count() as f64);
        let title = visible(title);
        Self(format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width:.0}" height="{height:.0}" viewBox="0 0 {width:.0} {height:.0}" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#1c2330">
<title>{title}</title>
<rect width="100%" height="100%" rx="8" fill="#fff"/>
<text x="16" y="22" font-size="14" font-weight="bold">{title}</text>
"##,
            title = xml(&title)
        ))
    }

    fn add(&mut self, element: impl Display) {
        _ = writeln!(self.0, "{element}");
    }

    fn line(&mut self, places: &[(f64, f64)], colour: &str, style: &str) {
        let places = Vec::from_iter(places.iter().map(|(x, y)| format!("{x:.1},{y:.1}"))).join(" ");
        self.add(format_args!(
            r#"<polyline points="{places}" fill="none" stroke="{colour}"{style}/>"#
        ));
    }

    fn mark(&mut self, x: f64, y: f64) {
        self.line(&[(x, y - 10.0), (x, y + 10.0)], COLOURS[1], r#" stroke-width="2""#);
    }

    fn text(&mut self, (x, y): (f64, f64), anchor: &str, text: impl AsRef<str>) {
        let text = xml(visible(text.as_ref()));
        self.add(format_args!(
            r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{text}</text>"#
        ));
    }

    fn finish(self) -> String {
        self.0 + "</svg>\n"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_short_and_grouped() {
        let values = [0.0, 0.00123, 0.1, 1.0, 9.996, 12.34, 99.97, 100.0, 1234.4, 1e6, -123456.0];
        let expected = "0 0.00123 0.1 1 10 12.3 100 100 1,234 1,000,000 -123,456";
        assert_eq!(values.map(figure).join(" "), expected);
    }

    #[test]
    fn points_lie_on_logarithmic_axes_and_the_undrawable_are_left_out() {
        let points = vec![(0.0, 5.0), (10.0, 1.0), (100.0, 10.0), (1e3, 100.0), (1e4, f64::NAN)];
        let svg = lines("", "", "", &[Curve { name: String::new(), points }]);
        assert!(svg.contains(r#"points="72.0,260.0 236.0,156.0 400.0,52.0""#), "{svg}");
        assert!(!lines("", "", "", &[]).contains("NaN"));
    }
}
