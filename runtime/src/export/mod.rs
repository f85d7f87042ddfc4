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
mod spool;
mod take;
mod target;
mod wavefront;

pub use target::{Format, base_mesh_of, check_target};

use crate::files::Draft;
use crate::sim::{Event, Frame, TICKS_PER_SECOND};
use crate::{Diagnostic, Gpu};
use std::path::{Path, PathBuf};
use take::Take;

/// An export in the making. Dropping it writes nothing.
pub struct Bake {
    gpu: Gpu,
    out: PathBuf,
    format: Format,
    take: Take,
    events: Vec<Event>,
    planned_frames: u64,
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
    /// Refuses a file that could not be written.
    pub fn new(gpu: &Gpu, out: &Path) -> Result<Self, Diagnostic> {
        let format = check_target(out)?;
        let take = Take::new(out, format)?;
        Ok(Self { gpu: gpu.clone(), out: out.to_owned(), format, take, events: Vec::new(), planned_frames: 1 })
    }

    /// Says how many frames will come, so that a range too large for its format is refused at the first.
    pub fn plan(&mut self, frames: u64) {
        self.planned_frames = frames;
    }

    /// Takes the next frame, with the events since the last. Frames are evenly spaced. An OBJ keeps the last alone.
    pub fn add(&mut self, frame: &Frame, events: &[Event]) -> Result<(), Diagnostic> {
        if self.format == Format::Obj && !self.take.ticks.is_empty() {
            self.take = Take::new(&self.out, self.format)?;
        }
        self.take.count(frame.world.tick).map_err(|problem| blame(&self.out, problem))?;
        if self.format == Format::Events {
            self.events.extend_from_slice(events);
            return Ok(());
        }
        self.take.add(&self.gpu, frame)?;
        let frames = self.planned_frames.max(self.take.ticks.len() as u64);
        match self.format {
            Format::Glb => glb::check_size(&self.take, frames).map_err(|problem| blame(&self.out, problem)),
            Format::Pc2 => point_cache::check_length(frames).map_err(|problem| blame(&self.out, problem)),
            Format::Obj | Format::Events => Ok(()),
        }
    }

    pub fn finish(self) -> Result<Baked, Diagnostic> {
        let Self { out, format, mut take, events, .. } = self;
        if take.ticks.is_empty() || take.actors.is_empty() && format != Format::Events {
            let remedy = "give the scene a cloth, a soft body, a rope, a shape or a mesh";
            return Err(blame(&out, Diagnostic::error("there is nothing to export", remedy)));
        }
        take.settle();
        let drafts = match format {
            Format::Obj => wavefront::write(&out, &take.actors.iter().collect::<Vec<_>>(), false)?,
            Format::Glb => vec![(out.clone(), glb::write(&out, &take)?)],
            Format::Pc2 => point_cache::write(&out, &take)?,
            Format::Events => vec![(out.clone(), write_events(&out, &take.ticks, &events)?)],
        };
        let files = drafts.iter().map(|(path, _)| path.clone()).collect();
        // A file takes its name after those that it refers to.
        drafts.into_iter().rev().try_for_each(|(_, draft)| draft.keep())?;
        Ok(Baked { files, warnings: take.warnings })
    }
}

fn write_events(out: &Path, ticks: &[u64], events: &[Event]) -> Result<Draft, Diagnostic> {
    #[derive(serde::Serialize)]
    struct Events<'a> {
        from_tick: u64,
        ticks: u64,
        ticks_per_second: u32,
        events: &'a [Event],
    }
    let (from_tick, ticks) = (ticks[0], ticks[ticks.len() - 1] - ticks[0]);
    Draft::write(out, |file| {
        serde_json::to_writer_pretty(
            &mut *file,
            &Events { from_tick, ticks, ticks_per_second: TICKS_PER_SECOND, events },
        )?;
        writeln!(file)
    })
}

fn blame(path: &Path, problem: Diagnostic) -> Diagnostic {
    problem.in_file(path.display().to_string())
}
