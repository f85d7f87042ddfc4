//! Bakes frames to files that other programs open: OBJ, GLB, PC2, and events as JSON.
//!
//! Frames become sightings (`sighting`), which are joined into actors that keep their triangles (`actor`, `take`), which
//! a writer puts in drafts. No file is replaced until every draft is whole. Nothing here changes a simulation.

mod actor;
mod finish;
mod glb;
mod lineage;
mod point_cache;
mod sighting;
mod span;
mod spool;
mod take;
mod target;
mod wavefront;

pub use span::Span;
pub use target::{Format, Target, base_mesh_of};

use halyard_core::Diagnostic;
use halyard_core::files::Draft;
use halyard_gpu::Gpu;
use halyard_physics::{Event, Frame, TICKS_PER_SECOND};
use std::path::{Path, PathBuf};
use take::Take;

/// An export in the making. Dropping it writes nothing.
pub struct Bake {
    gpu: Gpu,
    target: Target,
    take: Take,
    events: Vec<Event>,
    is_whole: bool,
}

#[derive(Debug)]
pub struct Baked {
    /// The one that was asked for comes first.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

/// Files that are ready to take their names.
type Drafts = Vec<(PathBuf, Draft)>;

impl Bake {
    pub fn new(gpu: &Gpu, target: Target, span: Span) -> Result<Self, Diagnostic> {
        let take = Take::new(&target, span)?;
        Ok(Self { gpu: gpu.clone(), target, take, events: Vec::new(), is_whole: false })
    }

    /// Is told of each count of `ticks` in turn, with the `events` of the last of them, and takes what its span covers.
    /// A range too large for its format is refused at the first frame.
    pub fn offer(&mut self, ticks: u64, events: &[Event], frame: impl FnOnce() -> Frame) -> Result<(), Diagnostic> {
        let (span, format) = (self.take.span, self.target.format);
        if format == Format::Events {
            self.events.extend(events.iter().filter(|_| span.first < ticks && ticks <= span.last).cloned());
        } else if span.has_frame_at(ticks) {
            self.take.add(&self.gpu, &frame())?;
            let fits = match format {
                Format::Glb => glb::check_size(&self.take, span.frames()),
                Format::Pc2 => point_cache::check_length(span.frames()),
                Format::Obj | Format::Events => Ok(()),
            };
            fits.map_err(|problem| blame(&self.target.path, problem))?;
        }
        self.is_whole |= ticks == span.last;
        Ok(())
    }

    /// Whether it has been offered the last tick of its span.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// Writes nothing unless it is whole, so that a short file never passes for a whole one.
    pub fn finish(self) -> Result<Baked, Diagnostic> {
        let Self { target, mut take, events, is_whole, .. } = self;
        let (out, format) = (target.path.clone(), target.format);
        if !is_whole {
            let cause = format!("nothing was written, because the run ended before tick {}", take.span.last);
            let remedy = "any earlier file is as it was; export again, or export fewer ticks";
            return Err(blame(&out, Diagnostic::error(cause, remedy)));
        }
        if take.actors.is_empty() && format != Format::Events {
            let remedy = "give the scene a cloth, a soft body, a rope, a shape or a mesh";
            return Err(blame(&out, Diagnostic::error("there is nothing to export", remedy)));
        }
        take.settle();
        let drafts = match format {
            Format::Obj => wavefront::write(&out, &take.actors.iter().collect::<Vec<_>>(), false)?,
            Format::Glb => vec![(out.clone(), glb::write(&out, &take)?)],
            Format::Pc2 => point_cache::write(&out, &take)?,
            Format::Events => vec![(out.clone(), write_events(&out, take.span, &events)?)],
        };
        let files = drafts.iter().map(|(path, _)| path.clone()).collect();
        // Files may have appeared during the run.
        target.check()?;
        // A file takes its name after those that it refers to.
        drafts.into_iter().rev().try_for_each(|(_, draft)| draft.keep().map(drop))?;
        Ok(Baked { files, warnings: take.warnings })
    }
}

fn write_events(out: &Path, span: Span, events: &[Event]) -> Result<Draft, Diagnostic> {
    #[derive(serde::Serialize)]
    struct Events<'a> {
        from_tick: u64,
        ticks: u64,
        ticks_per_second: u32,
        events: &'a [Event],
    }
    let (from_tick, ticks) = (span.first, span.last - span.first);
    Draft::write(out, |file| {
        let json =
            serde_json::to_string_pretty(&Events { from_tick, ticks, ticks_per_second: TICKS_PER_SECOND, events })?;
        writeln!(file, "{}", halyard_core::diagnostic::printable_json(&json))
    })
}

fn blame(path: &Path, problem: Diagnostic) -> Diagnostic {
    problem.in_file(path.display().to_string())
}
