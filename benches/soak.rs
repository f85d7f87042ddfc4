//! Plays a copy of the market as the editor does, with seeded edits, undo, seeks and saves, and prints its memory.

use clap::Parser;
use glam::Vec3;
use halyard_editor::undo::UndoableProject;
use halyard_runtime::render::{DrawOptions, Renderer};
use halyard_runtime::scene::Edit;
use halyard_runtime::scene::assets::reader;
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::replay::Journal;
use halyard_runtime::simulation::session::{Seekable, Session};
use halyard_runtime::simulation::view::Camera;
use halyard_runtime::{Gpu, Project};
use std::collections::VecDeque;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

mod examples;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const HOUR: u64 = 60 * 60 * 60;
/// How far a branch goes back.
const TICKS_GIVEN_UP: u64 = 15;
const LINES: u64 = 24;

#[derive(Parser)]
struct Options {
    /// A scene in `scenes/`
    #[arg(default_value = "market.ron")]
    scene: String,
    #[arg(long, default_value_t = HOUR)]
    ticks: u64,
    /// Ticks between changes
    #[arg(long, default_value_t = 60)]
    every: u64,
    /// Gives every cloth one substep and a loose strain limit, so that a software driver can last the hour
    #[arg(long)]
    coarse: bool,
    /// Cargo passes this to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy)]
enum Change {
    Move,
    Undo,
    Save,
    SaveElsewhere,
    Script,
    Texture,
    Shader,
    Branch,
}

const CHANGES: [Change; 8] = {
    use Change::*;
    [Move, Undo, Save, SaveElsewhere, Script, Texture, Shader, Branch]
};

fn append(path: &Path, line: &str) -> Outcome<()> {
    let text = fs::read_to_string(path)?;
    let kept = text.split("\n// soak\n").next().unwrap_or_default();
    Ok(fs::write(path, format!("{kept}\n// soak\n{line}\n"))?)
}

/// `chance` is the one random number that a change is made of.
fn change(
    kind: Change,
    chance: u64,
    folder: &Path,
    project: &mut UndoableProject,
    session: &mut Session,
) -> Outcome<()> {
    let scene = project.scene().clone();
    let path = project.path().ok_or("the scene has no file")?.to_owned();
    let share = (chance % 1_000_000) as f32 / 1e6;
    if matches!(kind, Change::Branch) {
        session.seek(session.tick().saturating_sub(TICKS_GIVEN_UP))?;
    }
    let accept = &mut |input: &Input| session.apply(input);
    match kind {
        Change::Move | Change::Branch => {
            let it = &scene.entities[chance as usize % scene.entities.len()];
            let position = it.position + Vec3::X * (share - 0.5) * 0.02;
            let edit = Edit::Move { entity: it.name.clone(), position, rotation: it.rotation };
            return Ok(project.edit("Move", vec![edit], None, accept)?);
        }
        Change::Undo => return Ok(project.undo(accept)?),
        Change::Save => return Ok(project.save(accept)?),
        Change::SaveElsewhere => {
            project.save(accept)?;
            let mut new = (**project.scene()).clone();
            new.settings.exposure = share;
            fs::write(&path, halyard_runtime::scene::scene_text(&new))?;
        }
        Change::Script => {
            let name = scene.settings.scripts.first().ok_or("the scene has no script")?;
            append(&path.with_file_name(name), &format!("fn soak() {{ {chance} % 2 }}"))?;
        }
        Change::Texture => {
            let mut images = scene.settings.materials.values().flat_map(|material| material.images());
            let (_, name) = images.find(|(_, name)| name.ends_with(".rhai")).ok_or("the scene draws no texture")?;
            append(&path.with_file_name(name), &format!("fn soak() {{ {chance} % 2 }}"))?;
        }
        Change::Shader => {
            let text = halyard_shaders::built_in("sim/wind.wgsl").ok_or("there is no wind shader")?;
            let wrapper = format!("fn wind_at(at: vec3f) -> vec3f {{ return usual(at) * {:?}; }}", 1.0 + share / 10.0);
            fs::write(folder.join("shaders/sim/wind.wgsl"), text.replace("fn wind_at(", "fn usual(") + &*wrapper)?;
        }
    }
    if project.poll(accept).is_empty() {
        return Err(format!("a save was not reloaded: {:?}", project.problems()).into());
    }
    Ok(())
}

fn coarsen(project: &mut UndoableProject) -> Outcome<()> {
    let whole = project.scene().expanded(&mut reader(&project.sources().assets)).or(Err("a prefab is missing"))?;
    let edits = whole.entities.iter().filter_map(|entity| {
        let mut entity = (**entity).clone();
        let cloth = entity.cloth.as_mut()?;
        (cloth.substeps, cloth.strain_limit) = (Some(1), 1.5);
        Some(Edit::Replace(Arc::new(entity)))
    });
    Ok(project.edit("Coarsen", edits.collect(), None, &mut |_| Ok(()))?)
}

#[expect(clippy::disallowed_methods, reason = "the clock is only printed")]
fn main() -> Outcome<()> {
    let Options { scene, ticks, every, coarse, .. } = Options::parse();
    let (gpu, copy) = (Gpu::headless()?, examples::copied()?);
    let folder = copy.path();
    fs::create_dir_all(folder.join("shaders/sim"))?;
    let opened = Project::open_with_shaders(&folder.join("scenes").join(&scene), Some(&folder.join("shaders")));
    let mut project = UndoableProject::from(opened.map_err(|mut all| all.remove(0))?);
    if coarse {
        coarsen(&mut project)?;
    }
    let mut session = Session::new(&gpu, project.sources())?;
    let mut renderer = Renderer::new(&gpu, &Default::default())?;
    let (mut journal, mut frames) = (Journal::default(), VecDeque::new());

    println!("{scene} on {}, in MB", gpu.description());
    let headings = ["ticks", "seconds", "process", "snapshots", "the rest", "GPU", "solver"];
    println!("{}", headings.map(|heading| format!("{heading:>10}")).concat());
    let started = Instant::now();
    for done in 1..=ticks {
        if let Some(problem) = session.step()?.problems.pop() {
            eprintln!("{problem}");
        }
        frames.truncate(1);
        frames.push_front(session.simulation_mut().frame());
        if done.is_multiple_of(every) {
            let kind = CHANGES[(done / every - 1) as usize % CHANGES.len()];
            change(kind, xxhash_rust::xxh3::xxh3_64(&done.to_le_bytes()) >> 1, folder, &mut project, &mut session)?;
            journal.sync(session.recording(), &folder.join("run.halyard"))?;
            let frame = session.simulation_mut().frame();
            renderer.pixels(&frame, &DrawOptions::new(Camera::initial(&frame.world, 1.6), (160, 100)))?;
        }
        if done.is_multiple_of(ticks.div_ceil(LINES)) {
            let process = memory_stats::memory_stats().ok_or("the system does not report memory")?.physical_mem as f64;
            let snapshots = session.snapshots().bytes() as f64;
            let device = gpu.device.generate_allocator_report().map_or(f64::NAN, |it| it.total_allocated_bytes as f64);
            let sizes = [process, snapshots, process - snapshots, device, session.simulation().gpu_bytes() as f64];
            let sizes = sizes.map(|bytes| format!("{:>10.1}", bytes / 1e6)).concat();
            println!("{done:>10}{:>10}{sizes}", started.elapsed().as_secs());
        }
    }
    Ok(session.divergence().cloned().map_or(Ok(()), Err)?)
}
