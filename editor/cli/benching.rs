//! `halyard bench`. Every scene is timed in Halyard before any baseline runs, so that they leave no mark on its memory.

use super::arguments::Bench;
use super::params::{self, Setting};
use super::terminal::Terminal;
use super::{Status, Stop, headless, inputs};
use crate::bench::baselines::{self, BASELINES, Terms};
use crate::bench::catalogue::{BENCHMARKS, Benchmark};
use crate::bench::results::{Measurement, Results};
use crate::bench::{self, Progress, Span, gauge, measuring, table};
use crate::window::engine::open_example;
use halyard_runtime::{Diagnostic, Gpu, Project};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub fn bench(options: &Bench, shaders: Option<&Path>, params: &[Setting], terminal: &Terminal) -> Result<(), Stop> {
    if options.list {
        list(options.json, terminal);
        return Ok(());
    }
    let span = Span { warm_up: options.warm_up.unwrap_or(options.ticks / 5), ticks: options.ticks };
    if span.warm_up >= span.ticks {
        let cause = format!("a warm-up of {} ticks leaves none of {} to time", span.warm_up, span.ticks);
        return Err(Diagnostic::error(cause, "make `--ticks` greater than `--warm-up`").into());
    }
    let standard = BENCHMARKS.iter().filter(|it| it.standard && options.names.is_empty()).map(|it| Path::new(it.name));
    let names = options.names.iter().map(AsRef::as_ref).chain(standard);
    let mut subjects: Vec<_> = names.map(|name| Subject::open(name, shaders, params)).collect::<Result<_, _>>()?;

    let gpu = inputs::gpu()?;
    if options.names.is_empty() && gpu.is_software() {
        let large: Vec<_> = subjects.extract_if(.., |subject| !subject.is_small).map(|it| it.name).collect();
        terminal.remark(&format!(
            "This is a software adapter, on which the large scenes can take hours. They are left out unless named, as \
             in `halyard bench --ticks 10 --no-baselines {}`.",
            large.join(" ")
        ));
    }
    let mut run = Run { terminal, interrupted: headless::catch_interrupts(), has_failed: false };
    let results = Results {
        version: env!("CARGO_PKG_VERSION"),
        build: if cfg!(debug_assertions) { "dev" } else { "release" },
        adapter: gpu.description(),
        ticks: span.ticks,
        warm_up_ticks: span.warm_up,
        stretch_limit: gauge::LIMIT,
        benchmarks: run.measure(&gpu, &subjects, span, options),
    };
    terminal.end_progress();
    if options.json {
        terminal.output(&serde_json::to_string_pretty(&results).expect("results have only text for keys"));
    } else if !results.benchmarks.is_empty() {
        table::lines(&results).iter().for_each(|line| terminal.say(line));
    }
    if run.has_failed { Err(Stop { status: Status::Failed, problems: Vec::new() }) } else { Ok(()) }
}

fn list(is_json: bool, terminal: &Terminal) {
    if is_json {
        return terminal.output(&serde_json::to_string_pretty(&BENCHMARKS).expect("they have only text for keys"));
    }
    for Benchmark { name, about, standard, .. } in &BENCHMARKS {
        let but = if *standard { "" } else { " (only when named)" };
        terminal.say(&format!("{name:17}{about}{but}"));
    }
}

/// A scene to measure.
struct Subject {
    name: String,
    project: Project,
    open_ms: f64,
    is_small: bool,
}

impl Subject {
    fn open(path: &Path, shaders: Option<&Path>, given: &[Setting]) -> Result<Self, Stop> {
        let name = path.display().to_string();
        let benchmark = match Benchmark::named(&name) {
            Ok(benchmark) => Some(benchmark),
            Err(_) if path.is_file() || path.extension().is_some() || path.components().count() > 1 => None,
            Err(unknown) => return Err(unknown.into()),
        };
        let (project, open_ms) = bench::timed(|| match benchmark {
            Some(benchmark) => Ok(open_example(&benchmark.scene(), shaders)?),
            None => inputs::scene(path, shaders),
        });
        let is_small = benchmark.is_some_and(|benchmark| benchmark.is_example);
        let own = benchmark.iter().flat_map(|benchmark| benchmark.params).map(|&(name, value)| (name.into(), value));
        let mut project = project?;
        params::set(&mut project, &own.chain(given.iter().cloned()).collect::<Vec<_>>())?;
        Ok(Self { name, project, open_ms, is_small })
    }
}

struct Run<'a> {
    terminal: &'a Terminal,
    interrupted: Arc<AtomicBool>,
    has_failed: bool,
}

impl Run<'_> {
    /// A scene that fails is left out, and the others go on.
    fn measure(&mut self, gpu: &Gpu, subjects: &[Subject], span: Span, options: &Bench) -> Vec<Measurement> {
        let mut measured = Vec::new();
        for subject @ Subject { name, project, .. } in subjects {
            self.remark(&format!("{name}: running {} ticks for their time, and again for their stretch", span.ticks));
            project.problems().iter().for_each(|warning| self.terminal.tell(warning));
            let work = |run: &Self| measuring::measure(gpu, name, &project.sources(), span, run);
            if let Some((mut measurement, stage)) = self.outlive(subject, work) {
                measurement.load_ms += subject.open_ms;
                let strain = table::percent(measurement.stretch_rule.strain(measurement.stretch));
                self.remark(&format!(
                    "  halyard: {} a tick, {strain} stretch",
                    table::time(measurement.tick_ms.median)
                ));
                measured.push((subject, measurement, stage));
            }
            if self.must_stop(gpu) {
                break;
            }
        }
        'scenes: for (subject, measurement, stage) in measured.iter_mut().filter(|_| !options.no_baselines) {
            let allowance_seconds = options.allowance;
            let terms = Terms { span, rule: measurement.stretch_rule, allowance_seconds };
            for baseline in BASELINES {
                if self.must_stop(gpu) {
                    break 'scenes;
                }
                if baseline.lacks(stage).is_empty() {
                    self.remark(&format!(
                        "{}: searching {} for up to {allowance_seconds} s",
                        subject.name, baseline.name
                    ));
                }
                let compared = self.outlive(subject, |run| baselines::compare(gpu, baseline, stage, terms, run));
                measurement.baselines.extend(compared);
            }
        }
        measured.into_iter().map(|(_, measurement, _)| measurement).collect()
    }

    fn outlive<T>(&mut self, subject: &Subject, work: impl FnOnce(&Self) -> Result<T, Diagnostic>) -> Option<T> {
        let outcome = work(self).map_err(|problem| subject.project.locate(problem));
        outcome.map_err(|problem| self.fail(&subject.name, &problem)).ok()
    }

    fn fail(&mut self, name: &str, problem: &Diagnostic) {
        self.has_failed = true;
        self.terminal.tell(problem);
        self.remark(&format!("failed: {name} was not measured to the end, so the exit status is 1"));
    }

    fn must_stop(&mut self, gpu: &Gpu) -> bool {
        let must_stop = self.interrupted.load(Ordering::Relaxed) || gpu.health().is_err();
        self.has_failed |= must_stop;
        must_stop
    }
}

impl Progress for Run<'_> {
    fn begin(&self, ticks: u64) {
        self.terminal.begin_progress(ticks);
    }

    fn advance(&self) -> Result<(), Diagnostic> {
        self.terminal.advance_progress();
        if self.interrupted.load(Ordering::Relaxed) {
            return Err(Diagnostic::error("interrupted", "the results cover what had been finished"));
        }
        Ok(())
    }

    fn remark(&self, line: &str) {
        self.terminal.remark(line);
    }
}
