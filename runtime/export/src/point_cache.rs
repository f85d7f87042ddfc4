//! PC2: the world position of every vertex of a base mesh in every frame, as little-endian floats after a short header.

use super::actor::Actor;
use super::take::Take;
use super::target::base_mesh_of;
use super::{Drafts, blame, wavefront};
use halyard_core::Diagnostic;
use halyard_core::files::Draft;
use std::io::{self, Write};
use std::path::Path;

pub fn check_length(frames: u64) -> Result<(), Diagnostic> {
    let cause = || format!("{frames} frames are more than the {} that a point cache can count", i32::MAX);
    i32::try_from(frames).map(drop).map_err(|_| Diagnostic::error(cause(), "export fewer ticks"))
}

/// Scenery is left out, since it would be repeated in every frame.
pub fn write(out: &Path, take: &Take) -> Result<Drafts, Diagnostic> {
    let moves = |actor: &&Actor| actor.is_free || actor.has_moved() || actor.moments.len() < take.ticks.len();
    let actors: Vec<_> = take.actors.iter().filter(moves).collect();
    if actors.is_empty() {
        let remedy = "export a still pose as .obj or .glb";
        return Err(blame(
            out,
            Diagnostic::error("nothing moves in this range, so there is no point to cache", remedy),
        ));
    }
    let mut drafts = vec![(out.to_owned(), Draft::write(out, |file| cache(file, take, &actors))?)];
    drafts.extend(wavefront::write(&base_mesh_of(out), &actors, true)?);
    Ok(drafts)
}

fn cache(file: &mut dyn Write, take: &Take, actors: &[&Actor]) -> io::Result<()> {
    let points =
        i32::try_from(actors.iter().map(|actor| actor.vertex_count()).sum::<usize>()).map_err(io::Error::other)?;
    let (version, first_frame, frames_a_sample, samples) = (1_i32, 0_f32, 1_f32, take.ticks.len() as i32);
    file.write_all(b"POINTCACHE2\0")?;
    let header = [
        version.to_le_bytes(),
        points.to_le_bytes(),
        first_frame.to_le_bytes(),
        frames_a_sample.to_le_bytes(),
        samples.to_le_bytes(),
    ];
    file.write_all(header.as_flattened())?;
    for frame in 0..take.ticks.len() {
        for actor in actors {
            let (moment, is_present) = actor.at(frame);
            let mut points = actor.shape(moment.shape, &take.spool)?;
            points.iter_mut().for_each(|point| *point = moment.in_world(*point).as_vec3());
            if !is_present {
                let first = points[0];
                points.fill(first);
            }
            file.write_all(bytemuck::cast_slice(&points))?;
        }
    }
    Ok(())
}
