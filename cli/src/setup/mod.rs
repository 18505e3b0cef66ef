//! The flags that several commands share, and the checks and exceptions that they name.

mod checks;
mod exceptions;
mod running;

pub use checks::{CheckArgs, Profile, read_modules};
pub use exceptions::{DEFAULT_EXCEPTIONS, ExceptionArgs, exceptions_of};
pub use running::{RunArgs, STACK_BYTES, parse_time};
