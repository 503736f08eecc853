//! The commands and their flags.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::time::Duration;

use casuist_analysis::{Cover, Strategy};
use casuist_core::frontend::{AssertionPolicy, SourceLine};
use casuist_core::text::as_spelt_on_disk;
use casuist_report::shard::Shard;
use casuist_report::{Loading, Result, suite};
use casuist_workspace::{self as workspace, JsonInput, Target, seconds};
use clap::builder::{FalseyValueParser, PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};

/// Finds the case that breaks a functional program, or proves that there is none.
#[derive(Parser)]
#[command(name = "casuist", version, after_help = EXIT_CODES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub shared: Shared,
}

const EXIT_CODES: &str = "Exit codes: 0 all is well, 1 something was found, \
                          2 bad usage or input, 3 a limit was reached before an answer.";

#[derive(Subcommand)]
pub enum Command {
    /// What does this input give?
    #[command(after_help = "Example:\n  casuist run tax.catala_en -s Tax --input @household.json")]
    Run(Run),
    /// Is it well formed?
    #[command(after_help = "Example:\n  casuist typecheck tax.catala_en")]
    Typecheck(Typecheck),
    /// Can any input make it fail?
    #[command(after_help = "Example:\n  casuist check tax.catala_en --ensure 'due <= income'")]
    Check(Check),
    /// Which cases exercise it?
    #[command(after_help = "Example:\n  casuist tests tax.catala_en -s Tax -o suite.jsonl")]
    Tests(Tests),
    /// Do these cases still hold?
    #[command(after_help = "Example:\n  casuist replay suite.jsonl")]
    Replay(Replay),
    /// Which input gets here?
    #[command(after_help = "Example:\n  casuist reach tax.catala_en:31 -s Tax")]
    Reach(Reach),
    /// Which inputs give this?
    #[command(
        after_help = "Example:\n  casuist solve tax.catala_en --where 'due = $250' --minimize income"
    )]
    Solve(Solve),
    /// For whom does the result change?
    #[command(after_help = "Example:\n  casuist diff old/tax.catala_en tax.catala_en -s Tax")]
    Diff(Diff),
    /// What does this household get, as one of its inputs varies?
    #[command(
        after_help = "Example:\n  casuist schedule tax.catala_en --of due --by income --input @household.json"
    )]
    Schedule(Schedule),
    /// Would a slip in a rule be noticed?
    #[command(after_help = "Example:\n  casuist mutate tax.catala_en -s Tax --suite suite.jsonl")]
    Mutate(Mutate),
    /// Join the results of all the shards of a run
    #[command(after_help = "Example:\n  casuist combine shard-*.jsonl -o suite.jsonl")]
    Combine(Combine),
    /// Show findings in an editor, as a language server on standard input and output
    #[command(after_help = "Example:\n  casuist lsp --baseline known.json")]
    Lsp(Lsp),
    /// Write a commented casuist.toml for a project
    #[command(after_help = "Example:\n  casuist init")]
    Init(Folder),
    /// List the sources and settings of a project
    #[command(after_help = "Example:\n  casuist sources | tar -czf law.tgz -T -")]
    Sources(Folder),
    /// Print the completion script for a shell
    #[command(after_help = "Example:\n  casuist completions bash > ~/.casuist-completion.bash")]
    Completions(Completions),
    /// Print the manual page
    #[command(after_help = "Example:\n  casuist man > casuist.1")]
    Man,
    /// Install the pinned solver
    #[command(after_help = "Example:\n  casuist setup")]
    Setup,
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command", next_display_order = 100)]
pub struct Shared {
    /// How to print the result
    #[arg(long, global = true, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Another folder in which to look for modules, and which links and includes may lead to
    #[arg(short = 'I', global = true, value_name = "DIR")]
    pub include_dirs: Vec<PathBuf>,
    /// The project file [default: the nearest casuist.toml above the program]
    #[arg(long, global = true, value_name = "PATH")]
    pub config: Option<PathBuf>,
    /// Run the commands that the project file gives for external modules
    #[arg(long, global = true)]
    pub allow_commands: bool,
    /// A Z3 executable, or a whole command that reads SMT-LIB 2 from standard input
    #[arg(long, global = true, env = "CASUIST_SOLVER", value_name = "COMMAND")]
    pub solver: Option<String>,
    /// Do not install the solver when it is missing
    #[arg(long, global = true, env = "CASUIST_OFFLINE", value_parser = FalseyValueParser::new())]
    pub offline: bool,
    /// Write each query that is found unsatisfiable into this folder, as SMT-LIB 2
    #[arg(long, global = true, value_name = "DIR")]
    pub dump_smt: Option<PathBuf>,
    /// Replace a file that would otherwise be left alone
    #[arg(long, global = true)]
    pub force: bool,
    /// Show the time taken and the work done
    #[arg(long, global = true)]
    pub stats: bool,
    /// Show no progress, warnings or notes
    #[arg(long, short, global = true)]
    pub quiet: bool,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", num_args = 0..=1)]
    #[arg(default_value_t = ColorChoice::Auto, default_missing_value = "always")]
    pub color: ColorChoice,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    /// For `check`: SARIF 2.1.0, for code scanning
    Sarif,
    /// For `check`: JUnit XML, with a test for each entry
    Junit,
    /// For `check`, `tests` and `diff`: one page that holds the law and the findings
    Html,
    /// For `schedule`: a table for a spreadsheet
    Csv,
}

#[derive(Args)]
pub struct Reports {
    /// Also write the result here, in the format of its extension: html, json, sarif, xml (JUnit)
    #[arg(long = "report", value_name = "PATH")]
    pub files: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Folder {
    /// The project [default: the current folder]
    pub folder: Option<PathBuf>,
}

#[derive(Args)]
pub struct Lsp {
    /// The file of accepted findings: the nearest of this name above a law [default: known.json]
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// The time allowed for each entry [default: the project's, or else 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Many clients add this.
    #[arg(long, hide = true)]
    stdio: bool,
}

#[derive(Args)]
pub struct Completions {
    pub shell: clap_complete::Shell,
}

#[derive(Args)]
pub struct Entry {
    /// The scope or function to work on
    #[arg(short = 'e', long = "entry", visible_short_alias = 's', visible_alias = "scope")]
    pub name: Option<String>,
}

#[derive(Args)]
pub struct Run {
    /// A program, or a folder whose tests are all to be run
    pub file: PathBuf,
    /// More files and folders of tests
    #[arg(value_name = "FILE", conflicts_with = "inputs")]
    pub more: Vec<PathBuf>,
    #[command(flatten)]
    pub entry: Entry,
    /// The inputs: JSON or a Racket expression, @PATH to read a file, or - for standard input
    #[arg(long, value_name = "JSON")]
    pub input: Option<String>,
    #[command(flatten)]
    pub table: Table,
    /// Write the rows here, as .csv or .jsonl [default: standard output]
    #[arg(long, short, value_name = "PATH", requires = "inputs")]
    pub output: Option<PathBuf>,
    /// How many threads run the rows [default: one for each core]
    #[arg(long, short, value_name = "N", requires = "inputs")]
    pub jobs: Option<NonZeroUsize>,
    /// Applications of outputs that are functions: [{"function": NAME, "arguments": [...]}]
    #[arg(long, value_name = "JSON", conflicts_with = "inputs")]
    pub calls: Option<String>,
    /// A property of the inputs and outputs to assert afterwards
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub ensure: Vec<String>,
    /// Show how each output came about: the rules that applied, and those that they overrode
    #[arg(long, conflicts_with = "inputs")]
    pub explain: bool,
    /// Rosette: fail where there would be a warning
    #[arg(long)]
    pub strict: bool,
    /// The time allowed, in place of a limit on steps
    #[arg(long, value_name = "SECONDS", value_parser = seconds, conflicts_with = "inputs")]
    pub timeout: Option<Duration>,
}

#[derive(Args)]
pub struct Typecheck {
    pub file: PathBuf,
}

#[derive(Args)]
pub struct Check {
    /// A file, or the folder of a project [default: the current folder]
    pub path: Option<PathBuf>,
    #[command(flatten)]
    pub entry: Entry,
    /// A property of the inputs and outputs that must hold
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub ensure: Vec<String>,
    /// Make two runs, `old` and `new`, that differ only in this input or field of an input
    #[arg(long, value_name = "INPUT", conflicts_with_all = ["baseline", "shard"])]
    pub vary: Vec<String>,
    /// Fail only on findings that this file does not accept
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Make the baseline accept today's findings, and drop those that are gone
    #[arg(long, requires = "baseline")]
    pub update_baseline: bool,
    /// Check again whenever a source is saved
    #[arg(long, conflicts_with = "update_baseline")]
    pub watch: bool,
    /// Do only the Kth of N disjoint shares of the project's entries, for `casuist combine` to join
    #[arg(long, value_name = "K/N", value_parser = Shard::parse, conflicts_with_all = ["watch", "update_baseline"])]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub reports: Reports,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub struct Tests {
    pub file: PathBuf,
    #[command(flatten)]
    pub entry: Entry,
    /// What the suite exercises
    #[arg(long, value_parser = one_of(COVERS), default_value = "rules")]
    pub cover: Cover,
    /// The form of the suite [default: by the extension of --output, or with none jsonl]
    #[arg(long, value_parser = one_of(SUITE_FORMATS))]
    pub emit: Option<suite::Format>,
    /// Write the suite to this file, and a summary to standard output
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// Write only the cases that these lack: a suite, a file of tests or a folder
    #[arg(long, value_name = "PATH", conflicts_with_all = ["resume", "shard"])]
    pub from: Vec<PathBuf>,
    /// Go on from where an interrupted run with the same --output stopped
    #[arg(long, requires = "output")]
    pub resume: bool,
    /// Do only the Kth of N disjoint shares of the paths, for `casuist combine` to join
    #[arg(long, value_name = "K/N", value_parser = Shard::parse)]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub reports: Reports,
    #[command(flatten)]
    pub search: Search,
}

const COVERS: &[Choice<Cover>] = &[
    ("rules", Cover::Rules, "Every definition, and both sides of every condition"),
    (
        "boundaries",
        Cover::Boundaries,
        "The rules, both sides of every threshold, every constant and every rounding",
    ),
    ("paths", Cover::Paths, "Every path"),
];

const SUITE_FORMATS: &[Choice<suite::Format>] = &[
    ("jsonl", suite::Format::Jsonl, "One case on each line, for `casuist replay`"),
    ("csv", suite::Format::Csv, "A table for a spreadsheet"),
    ("catala", suite::Format::Catala, "Test scopes for `clerk test`"),
    ("rackunit", suite::Format::Rackunit, "A module of tests for `raco test`"),
];

#[derive(Args)]
pub struct Replay {
    /// A file of cases, or - for standard input
    pub suite: PathBuf,
    /// The folder that the cases' files are relative to [default: the current one]
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// Record today's results in the suite, and list those that changed
    #[arg(long)]
    pub update: bool,
    /// Compare the program's results with those of this command, which answers lines of JSON
    #[arg(long, value_name = "COMMAND", conflicts_with = "update")]
    pub against: Option<String>,
}

#[derive(Args)]
pub struct Reach {
    /// A line, or the name of a binding, a function, a variable or a heading
    #[arg(value_name = "FILE:LINE|FILE:NAME")]
    pub target: Target,
    /// The main file, if the line is in one that it includes or imports
    #[arg(long = "in", value_name = "FILE")]
    pub main: Option<PathBuf>,
    #[command(flatten)]
    pub entry: Entry,
    /// How many inputs to give, each on another path
    #[arg(long, value_name = "N", default_value = "1")]
    pub take: NonZeroUsize,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub struct Solve {
    pub file: PathBuf,
    #[command(flatten)]
    pub entry: Entry,
    /// A condition on the inputs and outputs, or on a function's parameters and `result`
    #[arg(long = "where", value_name = "EXPR", allow_hyphen_values = true)]
    pub conditions: Vec<String>,
    /// How many solutions to give
    #[arg(long, value_name = "N", default_value = "1")]
    pub take: NonZeroUsize,
    /// Only solutions for which this amount or date is least
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, conflicts_with = "maximize")]
    pub minimize: Option<String>,
    /// Only solutions for which this amount or date is greatest
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub maximize: Option<String>,
    /// Make two runs, `old` and `new`, that differ only in this input or field of an input
    #[arg(long, value_name = "INPUT")]
    pub vary: Vec<String>,
    /// Only the solutions that change this input least: a JSON object, @PATH or -
    #[arg(long, value_name = "JSON", conflicts_with_all = ["minimize", "maximize", "vary", "input", "start"])]
    pub nearest: Option<String>,
    /// An input, or a part of one, that --nearest may change [default: all]
    #[arg(long, value_name = "INPUT", requires = "nearest")]
    pub change: Vec<String>,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub struct Diff {
    pub old: PathBuf,
    pub new: PathBuf,
    #[command(flatten)]
    pub entry: Entry,
    /// The entry of the new version, if its name differs
    #[arg(long, value_name = "NAME")]
    pub new_entry: Option<String>,
    /// Compare only this output
    #[arg(long, value_name = "OUTPUT")]
    pub only: Vec<String>,
    /// Check this property of `old.NAME` and `new.NAME`, in place of listing the differences
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, conflicts_with_all = ["only", "inputs"])]
    pub ensure: Vec<String>,
    #[command(flatten)]
    pub table: Table,
    /// The column that says how much each row counts
    #[arg(long, value_name = "COLUMN", requires = "inputs")]
    pub weight: Option<String>,
    #[command(flatten)]
    pub reports: Reports,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub struct Table {
    /// Run each row of this CSV file, or each line of this .jsonl one; - is standard input
    #[arg(long, value_name = "PATH")]
    pub inputs: Option<PathBuf>,
    /// What comes before the decimals, for cells such as 1,500
    #[arg(long, value_name = "MARK", value_parser = ["point", "comma"], requires = "inputs")]
    decimal_mark: Option<String>,
    /// The order of a date, for cells such as 03/04/2024 [default: as the law's language has it]
    #[arg(long, value_name = "ORDER", value_parser = ["day-first", "month-first"], requires = "inputs")]
    dates: Option<String>,
    /// Run only the Kth of N consecutive shares of the rows
    #[arg(long, value_name = "K/N", value_parser = Shard::parse, requires = "inputs")]
    shard: Option<Shard>,
    /// Run every row on the interpreter, which is slower than the compiled law
    #[arg(long, requires = "inputs")]
    interpret: bool,
}

impl Table {
    fn file(&self) -> Option<PathBuf> {
        self.inputs.as_deref().map(|it| {
            if it.as_os_str() == "-" { "/dev/stdin".into() } else { as_spelt_on_disk(it) }
        })
    }

    pub fn population(&self, jobs: Option<NonZeroUsize>) -> Option<workspace::Population> {
        let decimal_mark =
            self.decimal_mark.as_ref().map(|it| if it == "comma" { ',' } else { '.' });
        let day_first = self.dates.as_ref().map(|it| it == "day-first");
        Some(workspace::Population {
            table: workspace::TextInput::named(self.inputs.as_ref()?),
            conventions: casuist_core::frontend::Conventions {
                decimal_mark,
                day_first,
                has_semicolons: false,
            },
            shard: self.shard,
            jobs: jobs.map(usize::from),
            is_interpreted: self.interpret,
        })
    }
}

#[derive(Args)]
pub struct Schedule {
    pub file: PathBuf,
    #[command(flatten)]
    pub entry: Entry,
    /// The output to follow, or an expression over the inputs and outputs
    #[arg(long, value_name = "OUTPUT", allow_hyphen_values = true)]
    pub of: String,
    /// The amount, count or date that varies: an input, or a part of one
    #[arg(long, value_name = "INPUT")]
    pub by: String,
    /// The other inputs: JSON, @PATH to read a file, or - for standard input
    #[arg(long, value_name = "JSON")]
    pub input: Option<String>,
    /// The first value [default: zero, or five years before the input's date]
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    pub from: Option<String>,
    /// The last value [default: a little past the last change, or five years after the date]
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    pub to: Option<String>,
    /// An older version of the law, to lay beside it
    #[arg(long, value_name = "OLD")]
    pub against: Option<PathBuf>,
    /// The time allowed [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    #[command(flatten)]
    pub reports: Reports,
}

#[derive(Args)]
pub struct Mutate {
    pub file: PathBuf,
    #[command(flatten)]
    pub entry: Entry,
    /// A suite, a file of tests or a folder that should notice a slip [default: those of `tests --cover rules`]
    #[arg(long, value_name = "PATH")]
    pub suite: Option<PathBuf>,
    /// Do only the Kth of N disjoint shares of the mutants, for `casuist combine` to join
    #[arg(long, value_name = "K/N", value_parser = Shard::parse)]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub struct Combine {
    /// Suites from `tests --shard`, or JSON reports from `mutate --shard` or `check --shard`
    #[arg(required = true)]
    pub shards: Vec<PathBuf>,
    /// Write the joined suite, or the joined JSON report, to this file
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub struct Search {
    /// Consider only inputs that meet this condition, written in the program's language
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub assume: Vec<String>,
    /// Which assertions of the scope are preconditions [default: auto]
    #[arg(long, value_parser = one_of(ASSERTIONS))]
    pub assertions: Option<AssertionPolicy>,
    /// Take the assertion on this line as a precondition
    #[arg(long, value_name = "FILE:LINE", value_parser = source_line)]
    pub assume_assertion: Vec<SourceLine>,
    /// Take the assertion on this line as a property to check
    #[arg(long, value_name = "FILE:LINE", value_parser = source_line)]
    pub check_assertion: Vec<SourceLine>,
    /// Racket: let this module, or one export of it, be anything that meets its contracts
    #[arg(long, value_name = "MODULE[:NAME]")]
    pub opaque: Vec<String>,
    /// Racket: assume that a client's functions answer the same twice
    #[arg(long)]
    pub pure_callbacks: bool,
    /// Fix some of the inputs: a JSON object, @PATH or -; for Racket, a call with • for unknowns
    #[arg(long, value_name = "JSON")]
    pub input: Option<String>,
    /// A case to explore from: a JSON object of inputs, @PATH or -
    #[arg(long, value_name = "JSON")]
    pub start: Option<String>,
    /// The time allowed for each entry [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// The longest input list [default: 5, or one past a constant its count is compared with]
    #[arg(long, value_name = "N")]
    pub max_list: Option<u32>,
    /// Racket: let a proof pass that holds only for exact numbers
    #[arg(long)]
    pub exact_numbers: bool,
    /// Stop after this many cases; for `mutate`, sample this many mutants
    #[arg(long, value_name = "N")]
    pub max_cases: Option<NonZeroU64>,
    /// How to search
    #[arg(long, value_parser = one_of(STRATEGIES), default_value = "auto")]
    pub strategy: Strategy,
    /// How many threads to use [default: one for each core]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

const ASSERTIONS: &[Choice<AssertionPolicy>] = &[
    ("auto", AssertionPolicy::Auto, "Those that speak of inputs alone"),
    ("assume", AssertionPolicy::Assume, "All of them"),
    ("check", AssertionPolicy::Check, "None of them"),
];

const STRATEGIES: &[Choice<Strategy>] = &[
    ("auto", Strategy::Auto, "Choose by the program and the question"),
    ("concolic", Strategy::Concolic, "One path at a time"),
    ("merge", Strategy::Merge, "All paths in one formula"),
    ("narrow", Strategy::Narrow, "Forward, with unknowns that take shape as they are looked at"),
    ("backward", Strategy::Backward, "From each target back to the inputs"),
];

impl Command {
    /// The files that it reads beside sources and settings, if it writes any.
    fn inputs(&self) -> Vec<PathBuf> {
        let (search, others) = match self {
            Command::Check(flags) => (&flags.search, Vec::from_iter(flags.baseline.clone())),
            Command::Tests(flags) => (&flags.search, flags.from.clone()),
            Command::Diff(flags) => (&flags.search, Vec::from_iter(flags.table.file())),
            Command::Run(flags) => {
                return flags
                    .table
                    .file()
                    .into_iter()
                    .chain(flags.input.as_deref().and_then(file_of))
                    .collect();
            }
            Command::Combine(flags) => return flags.shards.clone(),
            Command::Schedule(flags) => {
                return Vec::from_iter(flags.input.as_deref().and_then(file_of));
            }
            _ => return Vec::new(),
        };
        let values = search.input.iter().chain(&search.start);
        values.filter_map(|value| file_of(value)).chain(others).collect()
    }
}

/// The file that the JSON of a flag is read from, if any.
fn file_of(value: &str) -> Option<PathBuf> {
    match value.strip_prefix('@').unwrap_or(value) {
        "-" => Some("/dev/stdin".into()),
        path => value.starts_with('@').then(|| as_spelt_on_disk(path.as_ref())),
    }
}

impl Shared {
    pub fn options(&self, command: &Command) -> workspace::Options {
        let (include_dirs, config) = (self.include_dirs.clone(), self.config.clone());
        workspace::Options {
            loading: Loading { include_dirs, config, allow_commands: self.allow_commands },
            solver: self.solver.clone(),
            offline: self.offline,
            dump_smt: self.dump_smt.clone(),
            force: self.force,
            inputs: command.inputs(),
        }
    }
}

impl Search {
    pub fn options(&self, entry: &Entry) -> Result<workspace::Search> {
        Ok(workspace::Search {
            entry: entry.name.clone(),
            assume: self.assume.clone(),
            vary: Vec::new(),
            assertions: self.assertions,
            assume_assertion: self.assume_assertion.clone(),
            check_assertion: self.check_assertion.clone(),
            opaque: self.opaque.clone(),
            pure_callbacks: self.pure_callbacks,
            input: read_json("--input", &self.input)?,
            start: read_json("--start", &self.start)?,
            timeout: self.timeout,
            max_list: self.max_list,
            exact_numbers: self.exact_numbers,
            max_cases: self.max_cases.map(u64::from),
            strategy: self.strategy,
            jobs: self.jobs.map(usize::from),
            seed: self.seed,
        })
    }
}

pub fn read_json(flag: &str, value: &Option<String>) -> Result<Option<JsonInput>> {
    value.as_ref().map(|text| JsonInput::read(flag, text)).transpose()
}

/// The file that `--output` names. `-` is standard output.
pub fn file(output: &Option<PathBuf>) -> Option<&Path> {
    output.as_deref().filter(|path| *path != Path::new("-"))
}

/// A word that a flag accepts, with its value and its help.
type Choice<T> = (&'static str, T, &'static str);

fn one_of<T: Copy + Send + Sync>(
    choices: &'static [Choice<T>],
) -> impl TypedValueParser<Value = T> {
    let words = choices.iter().map(|(word, _, help)| PossibleValue::new(word).help(help));
    PossibleValuesParser::new(words)
        .map(|word| choices.iter().find(|choice| choice.0 == word).expect("it is one of them").1)
}

fn source_line(text: &str) -> Result<SourceLine, &'static str> {
    let parsed = text.rsplit_once(':').and_then(|(path, line)| {
        let line = line.parse().ok().filter(|&line| line > 0)?;
        Some(SourceLine { path: as_spelt_on_disk(path.as_ref()), line })
    });
    parsed.ok_or("expected a file and a line, such as tax.catala_en:31")
}
