//! Bakes frames to files that other programs open: OBJ, GLB, PC2, and events as JSON.
//!
//! Each frame is sampled as triangle meshes (`sampling`). Samples are joined over time into meshes of constant topology
//! (`animated_mesh`, `clip`), which a writer puts in temporary files. No file is replaced until all of them are
//! complete. Nothing here changes a simulation.

mod animated_mesh;
mod characters;
mod clip;
mod glb;
mod intern;
mod material;
mod obj;
mod point_cache;
mod sampling;
mod spill_file;
mod target;
mod tick_range;
mod vertex_map;

pub use target::{Format, Target, base_mesh_of};
pub use tick_range::TickRange;

use clip::Clip;
use halyard_core::Diagnostic;
use halyard_core::files::PendingFile;
use halyard_gpu::Gpu;
use halyard_physics::{Event, Frame, TICKS_PER_SECOND};
use std::path::{Path, PathBuf};

/// An export in progress. Dropping it writes nothing.
pub struct Bake {
    gpu: Gpu,
    target: Target,
    clip: Clip,
    events: Vec<Event>,
    is_complete: bool,
}

#[derive(Debug)]
pub struct Baked {
    /// The requested file comes first.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

/// Complete temporary files, each with the path that it is to be renamed to.
type Drafts = Vec<(PathBuf, PendingFile)>;

impl Bake {
    pub fn new(gpu: &Gpu, target: Target, range: TickRange) -> Result<Self, Diagnostic> {
        let clip = Clip::new(&target, range)?;
        Ok(Self { gpu: gpu.clone(), target, clip, events: Vec::new(), is_complete: false })
    }

    /// Call for each tick count in order, with the `events` of the tick that has just run. `frame` is called only for
    /// the ticks that the range samples. A range too large for its format is rejected at the first frame.
    pub fn add_tick(&mut self, ticks: u64, events: &[Event], frame: impl FnOnce() -> Frame) -> Result<(), Diagnostic> {
        let (range, format) = (self.clip.range, self.target.format);
        if format == Format::Events {
            self.events.extend(events.iter().filter(|_| range.first < ticks && ticks <= range.last).cloned());
        } else if range.has_frame_at(ticks) {
            self.clip.add(&self.gpu, &frame())?;
            let fits = match format {
                Format::Glb => glb::check_size(&self.clip, range.frames()),
                Format::Pc2 => point_cache::check_length(range.frames()),
                Format::Obj | Format::Events => Ok(()),
            };
            fits.map_err(|problem| error_in(&self.target.path, problem))?;
        }
        self.is_complete |= ticks == range.last;
        Ok(())
    }

    /// Whether the last tick of the range has been added.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// Writes the files. It fails unless the bake is complete, so that a truncated file never passes for a full one.
    pub fn finish(self) -> Result<Baked, Diagnostic> {
        let Self { target, mut clip, events, is_complete, .. } = self;
        let (out, format) = (target.path.clone(), target.format);
        if !is_complete {
            let cause = format!("nothing was written, because the run ended before tick {}", clip.range.last);
            let remedy = "any earlier file is as it was; export again, or export fewer ticks";
            return Err(error_in(&out, Diagnostic::error(cause, remedy)));
        }
        if clip.meshes.is_empty() && format != Format::Events {
            let remedy = "give the scene a cloth, a soft body, a rope, a shape, a mesh or a character";
            return Err(error_in(&out, Diagnostic::error("there is nothing to export", remedy)));
        }
        clip.finalize();
        let drafts = match format {
            Format::Obj => obj::write(&out, &clip.meshes.iter().collect::<Vec<_>>(), false)?,
            Format::Glb => vec![(out.clone(), glb::write(&out, &clip)?)],
            Format::Pc2 => point_cache::write(&out, &clip)?,
            Format::Events => vec![(out.clone(), write_events(&out, clip.range, &events)?)],
        };
        let files = drafts.iter().map(|(path, _)| path.clone()).collect();
        // Files may have appeared during the run.
        target.check()?;
        // A file is renamed into place after those that it refers to.
        drafts.into_iter().rev().try_for_each(|(_, draft)| draft.commit().map(drop))?;
        Ok(Baked { files, warnings: clip.warnings })
    }
}

fn write_events(out: &Path, range: TickRange, events: &[Event]) -> Result<PendingFile, Diagnostic> {
    #[derive(serde::Serialize)]
    struct Events<'a> {
        from_tick: u64,
        ticks: u64,
        ticks_per_second: u32,
        events: &'a [Event],
    }
    let (from_tick, ticks) = (range.first, range.last - range.first);
    PendingFile::write(out, |file| {
        let json =
            serde_json::to_string_pretty(&Events { from_tick, ticks, ticks_per_second: TICKS_PER_SECOND, events })?;
        writeln!(file, "{}", halyard_core::diagnostic::printable_json(&json))
    })
}

fn error_in(path: &Path, problem: Diagnostic) -> Diagnostic {
    problem.in_file(path.display().to_string())
}
