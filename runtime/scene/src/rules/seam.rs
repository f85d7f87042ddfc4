//! The rules for a seam.

use super::names::Names;
use super::{cloth, ranges};
use crate::validator::Validator;
use crate::{ClothSpec, SeamSpec, Unsewable};
use halyard_core::diagnostic::shortened;

pub fn check(check: &mut Validator, seam: &SeamSpec, names: &Names) {
    let errors = check.errors.len();
    if !(1..=2).contains(&seam.between.len()) {
        let cause = format!("a seam is between one or two cloths, and this one names {}", seam.between.len());
        check.report_field(
            "between",
            cause,
            "write `between: [\"front\", \"back\"]`, with a seam for each pair of edges",
        );
    }
    check.each("between", &seam.between, |check, name| {
        if names.find(check, name).is_some_and(|entity| entity.cloth.is_none()) {
            let cause = format!("\"{}\" is not a cloth, so it has no edge to sew", shortened(name));
            check.report(cause, "name a cloth; to fasten a cloth to anything else, use its `pins`");
        }
    });
    if ![0, 2].contains(&seam.near.len()) {
        let cause = format!("`near` needs a point for each of the two edges, and has {}", seam.near.len());
        check.report_field("near", cause, "give two points, or leave it out to sew the nearest edges");
    }
    if check.errors.len() == errors {
        edges(check, seam, names);
    }
}

fn edges(check: &mut Validator, seam: &SeamSpec, names: &Names) -> Option<()> {
    let cloths = seam.cloths()?;
    let specs = [valid_cloth(cloths[0], names)?, valid_cloth(cloths[1], names)?];
    // Only a mesh can lack an edge, and finding the edges of an outline means meshing it.
    if cloths[0] != cloths[1] && specs.iter().all(|spec| spec.mesh.is_none()) {
        return None;
    }
    let edges = specs.map(ClothSpec::edges);
    let problem = seam.candidates([&edges[0], &edges[1]]).err()?;
    let (field, cause, remedy) = match problem {
        Unsewable::NoEdge(side) => (
            "between",
            format!("the mesh of \"{}\" is closed, so it has no edge to sew", shortened(cloths[side])),
            "cut an opening in it, or fasten it with `pins`",
        ),
        Unsewable::OneEdge => (
            "between",
            format!("\"{}\" has only one edge, so it cannot be sewn to itself", shortened(cloths[0])),
            "name a second cloth, or give its border corners",
        ),
        Unsewable::SameEdge => (
            "near",
            format!("both points of `near` are by the same edge of \"{}\"", shortened(cloths[0])),
            "move one to the middle of the other edge",
        ),
    };
    check.report_field(field, cause, remedy);
    None
}

/// `None` for a cloth whose mesh is not loaded, or that has errors of its own.
fn valid_cloth<'a>(name: &str, names: &'a Names) -> Option<&'a ClothSpec> {
    let (entity, mut own) = (names.get(name)?, Validator::default());
    let spec = entity.cloth.as_ref().filter(|spec| spec.mesh.as_ref().is_none_or(|source| source.is_loaded()))?;
    ranges::check(&mut own, entity);
    cloth::check(&mut own, spec, names);
    (own.errors.is_empty() && entity.particles() <= names.scene.settings.particle_budget.into()).then_some(spec)
}
