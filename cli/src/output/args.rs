//! The flags that choose a report's formats and where each one goes.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use kubesift_engine::Problem;

use super::file;

pub(super) const AUDITS_ONLY: &str = "only an audit can be written as `html` or `openreports`";

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// For a terminal: by resource, worst first
    Table,
    /// Every finding, for programs
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// JUnit XML, for a CI's test view
    Junit,
    /// Annotations for GitHub Actions
    Github,
    /// A comment for a pull request
    Markdown,
    /// A Kubernetes List of openreports.io reports
    Openreports,
    /// One page with charts and filters
    Html,
}

impl Format {
    fn named(name: &str) -> Option<Self> {
        Self::from_str(name, true).ok()
    }

    /// Whether it shows the offending lines, so that findings must carry them.
    pub(crate) fn shows_source(self) -> bool {
        matches!(self, Self::Table | Self::Html)
    }

    /// The format that a file's extension stands for.
    pub(crate) fn of_file(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "json" => Some(Self::Json),
            "sarif" => Some(Self::Sarif),
            "xml" => Some(Self::Junit),
            "md" => Some(Self::Markdown),
            "html" | "htm" => Some(Self::Html),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, clap::Args)]
pub struct OutputArgs {
    /// The report's format [default: table, or what the extension of --output says]
    #[arg(short, long, ignore_case = true, help_heading = "Output")]
    format: Option<Format>,

    /// Write the report to PATH instead of stdout; FORMAT=PATH writes a further one (repeatable)
    #[arg(short, long, value_name = "[FORMAT=]PATH", value_parser = parse_request)]
    #[arg(help_heading = "Output")]
    output: Vec<Request>,

    /// List excepted findings in the table and in Markdown too, with their reasons
    #[arg(long, help_heading = "Output")]
    pub(super) show_excepted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Target {
    Stdout,
    File(PathBuf),
}

/// One `--output`.
#[derive(Clone, Debug)]
struct Request {
    format: Option<Format>,
    target: Target,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Output {
    pub format: Format,
    pub target: Target,
}

impl Output {
    /// Whether whoever watches the run sees errors and warnings in this output.
    pub fn shows_problems(&self) -> bool {
        self.target == Target::Stdout && matches!(self.format, Format::Table | Format::Github)
    }
}

impl OutputArgs {
    /// Refuses outputs that clash or cannot be written. Call it before the audit.
    pub fn validate(&self) -> Result<()> {
        let mut replaced = Vec::new();
        for output in self.outputs()? {
            let Target::File(path) = output.target else { continue };
            let Some(file) = file::probe(&path)? else { continue };
            if replaced.contains(&file) {
                let problem = Problem::new(format!("two outputs go to `{}`", path.display()));
                return Err(problem.with_help("give each `--output` a file of its own").into());
            }
            replaced.push(file);
        }
        Ok(())
    }

    /// Refuses an output that would replace one of these files.
    pub fn spare<'p>(&self, inputs: impl IntoIterator<Item = &'p PathBuf>) -> Result<()> {
        let file = |request: &Request| match &request.target {
            Target::File(path) if path.is_file() => path.canonicalize().ok(),
            _ => None,
        };
        let replaced: Vec<_> = self.output.iter().filter_map(file).collect();
        let is_replaced =
            |input: &&PathBuf| input.canonicalize().is_ok_and(|input| replaced.contains(&input));
        match inputs.into_iter().filter(|_| !replaced.is_empty()).find(is_replaced) {
            Some(input) => Err(Problem::new(format!(
                "the report would replace the input `{}`",
                input.display()
            ))
            .into()),
            None => Ok(()),
        }
    }

    /// As [`Self::validate`], for a command that reports diagnostics.
    pub fn validate_for_diagnostics(&self) -> Result<()> {
        let audit_only = |o: &Output| matches!(o.format, Format::Openreports | Format::Html);
        ensure!(!self.outputs()?.iter().any(audit_only), AUDITS_ONLY);
        self.validate()
    }

    /// Whether some output shows the offending lines, so that findings must carry them.
    pub fn needs_excerpts(&self) -> bool {
        self.outputs().is_ok_and(|outputs| outputs.iter().any(|it| it.format.shows_source()))
    }

    /// Files come first, so that they do not wait for a pager.
    pub(super) fn outputs(&self) -> Result<Vec<Output>, Problem> {
        let output = |Request { format, target }: &Request| {
            let implied = match target {
                Target::File(path) => Format::of_file(path),
                Target::Stdout => None,
            };
            let format = format.or(self.format).or(implied).unwrap_or(Format::Table);
            Output { format, target: target.clone() }
        };
        let mut outputs: Vec<_> = self.output.iter().map(output).collect();
        let on_stdout = |output: &Output| output.target == Target::Stdout;
        let redirected = self.output.iter().any(|request| request.format.is_none());
        if !redirected && (self.format.is_some() || !outputs.iter().any(on_stdout)) {
            outputs.push(output(&Request { format: None, target: Target::Stdout }));
        }
        outputs.sort_by_key(on_stdout);
        outputs.dedup();
        if outputs.iter().filter(|output| on_stdout(output)).count() > 1 {
            let help = "send all but one to a file, with `--output FORMAT=PATH`";
            return Err(Problem::new("two formats go to stdout").with_help(help));
        }
        Ok(outputs)
    }
}

/// kubectl's `-o` takes a format, and its users type ours the same way.
pub fn names_a_format(text: &str) -> bool {
    Format::named(text).is_some() || matches!(text, "yaml" | "wide")
}

fn parse_request(text: &str) -> Result<Request, String> {
    let as_file = format!("for a file of this name, write `./{text}`");
    let (format, path) = match text.split_once('=') {
        Some((name, path)) if name.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
            let format = Format::named(name).ok_or_else(|| {
                let known = Format::value_variants().iter().filter_map(Format::to_possible_value);
                let known: Vec<_> = known.map(|value| value.get_name().to_owned()).collect();
                format!("unknown format `{name}`: use one of {}; {as_file}", known.join(", "))
            })?;
            (Some(format), path)
        }
        _ if names_a_format(text) => {
            return Err(format!("this takes a path, and `--format` takes a format; {as_file}"));
        }
        _ => (None, text),
    };
    let target = match path {
        "" => return Err("the path is empty; `-` stands for stdout".to_owned()),
        "-" | "/dev/stdout" | "/dev/fd/1" => Target::Stdout,
        // A shell expands `~` only at the start of a word.
        _ => match (path.strip_prefix("~/"), std::env::home_dir()) {
            (Some(below), Some(home)) => Target::File(home.join(below)),
            _ => Target::File(path.into()),
        },
    };
    Ok(Request { format, target })
}
