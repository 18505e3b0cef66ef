//! The flags that several commands share, and the checks and exceptions that they name.

mod checks;
mod exceptions;
mod running;

pub use checks::{CheckArgs, Profile, read_modules};
pub use exceptions::{DEFAULT_EXCEPTIONS, ExceptionArgs, exceptions_of};
pub use running::{RunArgs, STACK_BYTES, parse_time};

/// What objects are judged by.
#[derive(Debug, clap::Args)]
pub struct PolicyArgs {
    #[command(flatten)]
    pub checks: CheckArgs,

    #[command(flatten)]
    pub exceptions: ExceptionArgs,
}
