//! Builds the paths of shapes: SVG path data, polygons, stars, ellipses and rounded rectangles.
//!
//! Trigonometry uses libm, so that a texture is the same on every platform.

use super::brush::MAX_COORDINATE;
use glam::{Vec2, vec2};
use std::f32::consts::{FRAC_PI_2, TAU};
use svgtypes::{PathParser, PathSegment};
use tiny_skia::{Path, PathBuilder, Rect};

/// Converts SVG path data, in time linear in its length. `None` if it draws nothing.
///
/// `svgtypes::SimplifyingPathParser` is unsuitable: it converts arcs with the platform's trigonometry, into a number of
/// curves that grows with the radius, before the numbers can be checked.
pub fn parse(data: &str) -> Result<Option<Path>, String> {
    // Commas and any white space may separate any two tokens. Character positions stay the same.
    let spaced = data.replace(|character: char| character == ',' || character.is_whitespace(), " ");
    let mut path = PathBuilder::new();
    let (mut current, mut subpath_start, mut control, mut previous) = (Vec2::ZERO, Vec2::ZERO, Vec2::ZERO, b'M');
    for (index, segment) in PathParser::from(spaced.as_str()).enumerate() {
        let segment = segment.map_err(|error| describe_syntax_error(&error, data, index == 0))?;
        let number = |value: f64| {
            if value.abs() <= MAX_COORDINATE {
                return Ok(value as f32);
            }
            let command = char::from(segment.command());
            Err(format!("segment {} (`{command}`) has {value:e} where a number within a million is due", index + 1))
        };
        let origin = if segment.is_abs() { Vec2::ZERO } else { current };
        let point = |x, y| Ok::<_, String>(origin + vec2(number(x)?, number(y)?));
        // A smooth curve reflects the last control point, but only after a curve of the same degree.
        let reflected = |commands: &[u8]| if commands.contains(&previous) { 2.0 * current - control } else { current };
        match segment {
            PathSegment::MoveTo { x, y, .. } => {
                current = point(x, y)?;
                subpath_start = current;
                path.move_to(current.x, current.y);
            }
            PathSegment::LineTo { x, y, .. } => {
                current = point(x, y)?;
                path.line_to(current.x, current.y);
            }
            PathSegment::HorizontalLineTo { x, .. } => {
                current.x = origin.x + number(x)?;
                path.line_to(current.x, current.y);
            }
            PathSegment::VerticalLineTo { y, .. } => {
                current.y = origin.y + number(y)?;
                path.line_to(current.x, current.y);
            }
            PathSegment::CurveTo { x1, y1, x2, y2, x, y, .. } => {
                let first = point(x1, y1)?;
                (control, current) = (point(x2, y2)?, point(x, y)?);
                path.cubic_to(first.x, first.y, control.x, control.y, current.x, current.y);
            }
            PathSegment::SmoothCurveTo { x2, y2, x, y, .. } => {
                let first = reflected(b"CcSs");
                (control, current) = (point(x2, y2)?, point(x, y)?);
                path.cubic_to(first.x, first.y, control.x, control.y, current.x, current.y);
            }
            PathSegment::Quadratic { x1, y1, x, y, .. } => {
                (control, current) = (point(x1, y1)?, point(x, y)?);
                path.quad_to(control.x, control.y, current.x, current.y);
            }
            PathSegment::SmoothQuadratic { x, y, .. } => {
                (control, current) = (reflected(b"QqTt"), point(x, y)?);
                path.quad_to(control.x, control.y, current.x, current.y);
            }
            PathSegment::EllipticalArc { rx, ry, x_axis_rotation, large_arc, sweep, x, y, .. } => {
                let radii = vec2(number(rx)?, number(ry)?).abs();
                let (axis, end) = (direction(number(x_axis_rotation)?.to_radians()), point(x, y)?);
                arc(&mut path, [current, end], radii, axis, [large_arc, sweep]);
                current = end;
            }
            PathSegment::ClosePath { .. } => {
                path.close();
                current = subpath_start;
            }
        }
        previous = segment.command();
    }
    Ok(path.finish())
}

/// Says what was expected and where, and quotes the text from there.
fn describe_syntax_error(error: &svgtypes::Error, data: &str, is_first_segment: bool) -> String {
    const TRUNCATED: &str = "it ends where a number is due";
    // Positions count characters from 1.
    let (expected, position) = match *error {
        svgtypes::Error::InvalidNumber(position) => ("a number", position),
        svgtypes::Error::UnexpectedData(position) if is_first_segment => ("`M`", position),
        svgtypes::Error::UnexpectedData(position) => {
            ("one of M, L, H, V, C, S, Q, T, A and Z (or 0 or 1, for an arc's flag)", position)
        }
        svgtypes::Error::UnexpectedEndOfStream => return TRUNCATED.into(),
        _ => return error.to_string(),
    };
    let excerpt: String = data.chars().skip(position.saturating_sub(1)).take(12).collect();
    if excerpt.is_empty() {
        return TRUNCATED.into();
    }
    format!("{expected} is due at character {position}, \"{excerpt}\"")
}

fn direction(radians: f32) -> Vec2 {
    vec2(libm::cosf(radians), libm::sinf(radians))
}

/// Appends an elliptical arc, with one cubic per quarter turn or less. The conversion from end points to a centre
/// follows SVG 2, appendix B.2, in the space where the ellipse is the unit circle.
fn arc(path: &mut PathBuilder, [from, to]: [Vec2; 2], radii: Vec2, axis: Vec2, [is_large, is_clockwise]: [bool; 2]) {
    let half = vec2(axis.x, -axis.y).rotate((from - to) / 2.0) / radii;
    if !half.length().is_normal() {
        return path.line_to(to.x, to.y);
    }
    let radius_scale = half.length().max(1.0);
    let (half, radii) = (half / radius_scale, radii * radius_scale);
    let side = if is_large == is_clockwise { 1.0 } else { -1.0 };
    let center = half.perp() * side * (1.0 / half.length_squared() - 1.0).max(0.0).sqrt();
    let [first, last] = [half - center, -half - center].map(|end| libm::atan2f(end.y, end.x));
    let sweep = (last - first).rem_euclid(TAU) - if is_clockwise { 0.0 } else { TAU };
    let pieces = (sweep.abs() / FRAC_PI_2).ceil().max(1.0);
    let handle_length = 4.0 / 3.0 * libm::tanf(sweep / pieces / 4.0);
    for piece in 0..pieces as u8 {
        let [start, end] = [piece, piece + 1].map(|step| direction(first + sweep * f32::from(step) / pieces));
        let points = [start + start.perp() * handle_length, end - end.perp() * handle_length, end];
        let [a, b, c] = points.map(|point| axis.rotate((center + point) * radii) + from.midpoint(to));
        path.cubic_to(a.x, a.y, b.x, b.y, c.x, c.y);
    }
}

pub fn polygon(corners: impl IntoIterator<Item = Vec2>) -> Option<Path> {
    let mut path = PathBuilder::new();
    for Vec2 { x, y } in corners {
        if path.is_empty() { path.move_to(x, y) } else { path.line_to(x, y) }
    }
    path.close();
    path.finish()
}

/// At 0 degrees, one point is straight up. `radii` are the outer and the inner radius.
pub fn star(center: Vec2, radii: [f32; 2], points: u16, degrees: f32) -> Option<Path> {
    polygon((0..2 * points).map(|corner| {
        let angle = degrees.to_radians() - FRAC_PI_2 + TAU * f32::from(corner) / f32::from(2 * points);
        center + direction(angle) * radii[usize::from(corner % 2)]
    }))
}

pub fn ellipse(x: f32, y: f32, x_radius: f32, y_radius: f32) -> Option<Path> {
    PathBuilder::from_oval(Rect::from_ltrb(x - x_radius, y - y_radius, x + x_radius, y + y_radius)?)
}

pub fn rectangle([x, y, width, height]: [f32; 4], radius: f32) -> Option<Path> {
    let corners = [vec2(x, y), vec2(x + width, y), vec2(x + width, y + height), vec2(x, y + height)];
    let radius = radius.min(width.abs().min(height.abs()) / 2.0);
    if radius <= 0.0 {
        return polygon(corners);
    }
    let mut path = PathBuilder::new();
    for (index, corner) in corners.into_iter().enumerate() {
        let ends = [3, 1].map(|step| corner + (corners[(index + step) % 4] - corner).normalize() * radius);
        if index == 0 {
            path.move_to(ends[0].x, ends[0].y)
        } else {
            path.line_to(ends[0].x, ends[0].y)
        }
        arc(&mut path, ends, Vec2::splat(radius), Vec2::X, [false, width * height > 0.0]);
    }
    path.close();
    path.finish()
}
