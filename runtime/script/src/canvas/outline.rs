//! Reads the path data of SVG, and makes the outlines of the other shapes.

use glam::{Vec2, vec2};
use std::f32::consts::{FRAC_PI_2, TAU};
use tiny_skia::{Path, PathBuilder};

/// `None` if it has nothing to draw.
pub fn parse(data: &str) -> Result<Option<Path>, String> {
    let (mut reader, mut path) = (Reader(data), PathBuilder::new());
    let (mut at, mut start, mut control, mut last) = (Vec2::ZERO, Vec2::ZERO, Vec2::ZERO, ' ');
    while let Some(next) = reader.peek() {
        let command = match last {
            _ if next.is_ascii_alphabetic() => reader.take(next),
            'M' => 'L',
            'm' => 'l',
            ' ' | 'Z' | 'z' => return Err(reader.expected("a letter such as `M`")),
            repeated => repeated,
        };
        if last == ' ' && !matches!(command, 'M' | 'm') {
            return Err(format!("it starts with `{command}`, not `M`"));
        }
        let origin = if command.is_ascii_lowercase() { at } else { Vec2::ZERO };
        let mirrored = |after: &str| if after.contains(last) { 2.0 * at - control } else { at };
        match command.to_ascii_uppercase() {
            'M' => {
                at = origin + reader.point()?;
                start = at;
                path.move_to(at.x, at.y);
            }
            line @ ('L' | 'H' | 'V') => {
                at = match line {
                    'H' => at.with_x(origin.x + reader.number()?),
                    'V' => at.with_y(origin.y + reader.number()?),
                    _ => origin + reader.point()?,
                };
                path.line_to(at.x, at.y);
            }
            curve @ ('C' | 'S') => {
                let first = if curve == 'C' { origin + reader.point()? } else { mirrored("CcSs") };
                (control, at) = (origin + reader.point()?, origin + reader.point()?);
                path.cubic_to(first.x, first.y, control.x, control.y, at.x, at.y);
            }
            curve @ ('Q' | 'T') => {
                control = if curve == 'Q' { origin + reader.point()? } else { mirrored("QqTt") };
                at = origin + reader.point()?;
                path.quad_to(control.x, control.y, at.x, at.y);
            }
            'A' => {
                let (radii, degrees, flags) = (reader.point()?, reader.number()?, [reader.flag()?, reader.flag()?]);
                let to = origin + reader.point()?;
                arc(&mut path, [at, to], radii.abs(), direction(degrees.to_radians()), flags);
                at = to;
            }
            'Z' => {
                path.close();
                at = start;
            }
            _ => return Err(format!("`{command}` is not one of M, L, H, V, C, S, Q, T, A and Z")),
        }
        last = command;
    }
    Ok(path.finish())
}

struct Reader<'a>(&'a str);

impl Reader<'_> {
    fn peek(&mut self) -> Option<char> {
        self.0 = self.0.trim_start_matches(|it: char| it.is_whitespace() || it == ',');
        self.0.chars().next()
    }

    fn take(&mut self, next: char) -> char {
        self.0 = &self.0[next.len_utf8()..];
        next
    }

    fn expected(&self, what: &str) -> String {
        if self.0.is_empty() {
            format!("it ends where {what} is due")
        } else {
            format!("{what} is due at \"{:.12}\"", self.0)
        }
    }

    fn flag(&mut self) -> Result<bool, String> {
        let digit = self.peek().filter(|it| matches!(it, '0' | '1')).ok_or_else(|| self.expected("0 or 1"))?;
        Ok(self.take(digit) == '1')
    }

    /// A sign or a second point starts the next number, with no space needed.
    fn number(&mut self) -> Result<f32, String> {
        self.peek();
        let (mut before, mut has_point) = (b'e', false);
        let belongs = |&byte: &u8| {
            let belongs = match byte {
                b'+' | b'-' => matches!(before, b'e' | b'E'),
                b'.' => !std::mem::replace(&mut has_point, true),
                _ => byte.is_ascii_digit() || matches!(byte, b'e' | b'E'),
            };
            before = byte;
            belongs
        };
        let (written, rest) = self.0.split_at(self.0.bytes().take_while(belongs).count());
        let number = written.parse().ok().filter(|number: &f32| number.abs() <= 1e6);
        let number = number.ok_or_else(|| self.expected("a number within a million"))?;
        self.0 = rest;
        Ok(number)
    }

    fn point(&mut self) -> Result<Vec2, String> {
        Ok(vec2(self.number()?, self.number()?))
    }
}

fn direction(radians: f32) -> Vec2 {
    vec2(libm::cosf(radians), libm::sinf(radians))
}

/// As in SVG 2, appendix B.2, worked where the ellipse is the unit circle. Each quarter turn is one cubic.
fn arc(path: &mut PathBuilder, [from, to]: [Vec2; 2], radii: Vec2, axis: Vec2, [is_large, is_clockwise]: [bool; 2]) {
    let half = vec2(axis.x, -axis.y).rotate((from - to) / 2.0) / radii;
    if !half.length().is_normal() {
        return path.line_to(to.x, to.y);
    }
    let growth = half.length().max(1.0);
    let (half, radii) = (half / growth, radii * growth);
    let side = if is_large == is_clockwise { 1.0 } else { -1.0 };
    let center = half.perp() * side * (1.0 / half.length_squared() - 1.0).max(0.0).sqrt();
    let [first, last] = [half - center, -half - center].map(|end| libm::atan2f(end.y, end.x));
    let sweep = (last - first).rem_euclid(TAU) - if is_clockwise { 0.0 } else { TAU };
    let pieces = (sweep.abs() / FRAC_PI_2).ceil().max(1.0);
    let reach = 4.0 / 3.0 * libm::tanf(sweep / pieces / 4.0);
    for piece in 0..pieces as u8 {
        let [start, end] = [piece, piece + 1].map(|step| direction(first + sweep * f32::from(step) / pieces));
        let points = [start + start.perp() * reach, end - end.perp() * reach, end];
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

/// With no turn, one point is straight up.
pub fn star(center: Vec2, radii: [f32; 2], points: u16, degrees: f32) -> Option<Path> {
    polygon((0..2 * points).map(|corner| {
        let angle = degrees.to_radians() - FRAC_PI_2 + TAU * f32::from(corner) / f32::from(2 * points);
        center + direction(angle) * radii[usize::from(corner % 2)]
    }))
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
