//! `halyard selftest`.

use super::arguments::Selftest;
use super::terminal::Terminal;
use super::{ExitStatus, Failure, inputs};
use crate::bench::table::aligned;
use crate::selftest::{CASES, Case, Check, Value, run_all};
use serde::Serialize;

#[derive(Serialize)]
struct Report {
    version: &'static str,
    adapter: String,
    full: bool,
    passed: bool,
    checks: Vec<Check>,
}

pub fn selftest(options: &Selftest, terminal: &Terminal) -> Result<(), Failure> {
    let named: Vec<_> = options.names.iter().map(|name| Case::named(name)).collect::<Result<_, _>>()?;
    let gpu = inputs::gpu()?;
    let (mut checks, mut problems) = (Vec::new(), Vec::new());
    if !options.json {
        terminal.print_line(&format!("Halyard {} on {}", env!("CARGO_PKG_VERSION"), gpu.description()));
    }
    let unnamed = CASES.iter().filter(|case| options.full || !case.is_heavy);
    let cases = if named.is_empty() { unnamed.collect() } else { named };
    run_all(&cases, &gpu, options.full, |case, result| match result {
        Ok(own) if options.json => checks.extend(own),
        Ok(own) => {
            terminal.print_line("");
            table(case.name, &own).iter().for_each(|line| terminal.print_line(line));
            checks.extend(own);
        }
        Err(mut problem) => {
            problem.cause = format!("the case `{}` stopped: {}", case.name, problem.cause);
            problems.push(problem);
        }
    });
    let count = checks.iter().filter(|check| check.passed).count();
    let passed = count == checks.len() && problems.is_empty();
    if options.json {
        let (version, adapter) = (env!("CARGO_PKG_VERSION"), gpu.description());
        let report = Report { version, adapter, full: options.full, passed, checks };
        terminal.print_raw(&serde_json::to_string_pretty(&report).expect("a report has only text for keys"));
    } else {
        terminal.print_line("");
        terminal.print_line(&format!("{count} of {} checks passed.", checks.len()));
    }
    if passed { Ok(()) } else { Err(Failure { status: ExitStatus::Failed, problems }) }
}

fn table(case: &str, checks: &[Check]) -> Vec<String> {
    let row = |check: &Check| {
        let tolerance =
            if check.tolerance > 0.0 { format!(" ± {}", rounded(check.tolerance, 2)) } else { String::new() };
        let [expected, got] =
            [(&check.expected, tolerance.as_str()), (&check.got, "")].map(|(value, extra)| match value {
                Value::Number(number) => format!("{}{extra} {}", rounded(*number, 4), check.unit).replace(" °", "°"),
                Value::Hash(hash) => hash.clone(),
            });
        [format!("  {}", check.what), expected, got, if check.passed { "ok" } else { "FAILED" }.into()]
    };
    let rows: Vec<_> =
        [[case, "expected", "got", ""].map(String::from)].into_iter().chain(checks.iter().map(row)).collect();
    aligned(&rows, 1..3).collect()
}

/// To this many significant figures, and at most four decimals.
fn rounded(number: f32, figures: usize) -> f32 {
    format!("{:.*e}", figures - 1, (number * 1e4).round() / 1e4).parse().unwrap_or(number) + 0.0
}
