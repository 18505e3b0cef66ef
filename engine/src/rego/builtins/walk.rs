//! The walk through a value and all that is inside it.

use super::budget;
use crate::rego::context::{Context, Outcome, Stop};
use crate::value::{Entry, Value};

/// Every `[path, value]` pair, parents first.
pub fn pairs<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let pair = |(path, value)| Value::Array(context.arena.bump().alloc([path, value]));
    Ok(context.arena.array(by_path(context, args[0], true, |_| Ok(true))?.children().map(pair)))
}

/// The `wanted` among a value and all inside it, as an object keyed by their paths or else as an
/// array.
pub fn by_path<'a>(
    context: &Context<'a>,
    root: Value<'a>,
    with_paths: bool,
    wanted: impl FnMut(Value<'a>) -> Result<bool, Stop>,
) -> Outcome<'a> {
    let (path, found) = (Vec::with_capacity(16), Vec::with_capacity(16));
    let mut walk = Walk { context, with_paths, wanted, path, found };
    walk.visit(root)?;
    let (found, bump) = (walk.found, context.arena.bump());
    Ok(match with_paths {
        // Going depth first through sorted keys gives the paths in order.
        true => Value::Object(bump.alloc_slice_copy(&found)),
        false => Value::Array(bump.alloc_slice_fill_iter(found.iter().map(|entry| entry.1))),
    })
}

struct Walk<'w, 'a, F> {
    context: &'w Context<'a>,
    with_paths: bool,
    wanted: F,
    path: Vec<Value<'a>>,
    found: Vec<Entry<'a>>,
}

impl<'a, F: FnMut(Value<'a>) -> Result<bool, Stop>> Walk<'_, 'a, F> {
    #[inline(always)]
    fn visit(&mut self, value: Value<'a>) -> Result<(), Stop> {
        if (self.wanted)(value)? {
            if self.found.len() == self.found.capacity() {
                budget::allocate(self.context, 4 * size_of_val(&self.found[..]))?;
            }
            let bump = self.context.arena.bump();
            let keys: &[_] = if self.with_paths { bump.alloc_slice_copy(&self.path) } else { &[] };
            self.found.push((Value::Array(keys), value));
        }
        match value {
            Value::Object(entries) => self.visit_all(entries.iter().copied()),
            Value::Array(_) | Value::Set(_) => self.visit_all(value.children()),
            _ => Ok(()),
        }
    }

    #[inline(never)]
    fn visit_all(&mut self, children: impl Iterator<Item = Entry<'a>>) -> Result<(), Stop> {
        let depth = self.path.len();
        budget::descend(self.context, depth)?;
        self.path.push(Value::Null);
        for (key, child) in children {
            self.context.spend(1)?;
            self.path[depth] = key;
            self.visit(child)?;
        }
        self.path.pop();
        Ok(())
    }
}
