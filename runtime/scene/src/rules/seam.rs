//! The rules for a seam.

use super::names::Names;
use crate::SeamSpec;
use crate::validator::Validator;
use halyard_core::diagnostic::shortened;

pub fn check(check: &mut Validator, seam: &SeamSpec, names: &Names) {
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
}
