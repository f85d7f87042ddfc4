//! Fills a border with the grid's own points, and joins them by a constrained Delaunay triangulation. Lengths are in
//! cells. spade's predicates are exact, so the result depends only on the points and their order.

use super::polygon;
use glam::{DVec2, IVec2, ivec2};
use spade::{ConstrainedDelaunayTriangulation, HierarchyHintGenerator, Point2, Triangulation};
use std::collections::{BTreeMap, BTreeSet};

/// A point of the grid that is nearer to the border than this is left out, since it would make a sliver.
const CLEARANCE: f64 = 0.55;

type Delaunay = ConstrainedDelaunayTriangulation<Point2<f64>, (), (), (), HierarchyHintGenerator<f64>>;

/// `border` is a simple polygon of positive area. The triangles have positive areas, and are in rows.
pub fn fill(border: &[DVec2]) -> (Vec<DVec2>, Vec<[u32; 3]>) {
    let mut delaunay = Delaunay::default();
    let mut insert = |point: &DVec2| {
        let point = spade::mitigate_underflow(Point2::new(point.x, point.y));
        delaunay.insert(point).expect("a valid outline has finite points")
    };
    let handles: Vec<_> = border.iter().map(&mut insert).collect();
    interior_points(border).iter().for_each(|point| _ = insert(point));
    let mut edges = Vec::new();
    for (index, &from) in handles.iter().enumerate() {
        edges.extend(delaunay.try_add_constraint(from, handles[(index + 1) % handles.len()]));
    }

    // The inside is to the left of the border, and is flooded from there.
    let mut pending: Vec<_> = edges.into_iter().filter_map(|it| delaunay.directed_edge(it).face().as_inner()).collect();
    let (mut reached, mut triangles) = (vec![false; delaunay.num_all_faces()], Vec::new());
    while let Some(face) = pending.pop() {
        if !std::mem::replace(&mut reached[face.fix().index()], true) {
            triangles.push(face.vertices().map(|vertex| vertex.fix().index() as u32));
            let open = face.adjacent_edges().into_iter().filter(|edge| !edge.is_constraint_edge());
            pending.extend(open.filter_map(|edge| edge.rev().face().as_inner()));
        }
    }
    let points: Vec<_> = delaunay.vertices().map(|it| DVec2::new(it.position().x, it.position().y)).collect();
    alternate_diagonals(&points, &mut triangles);
    triangles.sort_by_cached_key(|triangle| {
        let center = triangle.iter().map(|&corner| points[corner as usize]).sum::<DVec2>() / 3.0;
        (center.y as i64, (center.x * 1024.0) as i64, *triangle)
    });
    (points, triangles)
}

/// By scan lines, with the even-odd rule.
fn interior_points(border: &[DVec2]) -> Vec<DVec2> {
    let (mut crossings, mut too_near) = (BTreeMap::<i64, Vec<f64>>::new(), BTreeSet::new());
    for [from, to] in polygon::sides(border) {
        let [low, high] = [from.min(to).floor(), from.max(to).ceil()].map(|corner| corner.as_i64vec2());
        for row in low.y..=high.y {
            let y = row as f64;
            if (from.y <= y) != (to.y <= y) {
                crossings.entry(row).or_default().push(from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y));
            }
            let is_near =
                |&column: &i64| polygon::distance_to_side(DVec2::new(column as f64, y), [from, to]) < CLEARANCE;
            too_near.extend((low.x..=high.x).filter(is_near).map(|column| (row, column)));
        }
    }
    let mut points = Vec::new();
    for (row, mut crossings) in crossings {
        crossings.sort_by(f64::total_cmp);
        let columns =
            crossings.as_chunks().0.iter().flat_map(|[left, right]| left.ceil() as i64..=right.floor() as i64);
        let clear = columns.filter(|&column| !too_near.contains(&(row, column)));
        points.extend(clear.map(|column| DVec2::new(column as f64, row as f64)));
    }
    points
}

/// Either diagonal of a whole cell is Delaunay. Alternating them, as a grid does, gives folds no favoured direction.
fn alternate_diagonals(points: &[DVec2], triangles: &mut [[u32; 3]]) {
    let mut first_halves = BTreeMap::new();
    for index in 0..triangles.len() {
        let [a, b, c] = triangles[index].map(|corner| points[corner as usize]);
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        if [a, b, c].iter().any(|corner| corner.fract() != DVec2::ZERO) || high - low != DVec2::ONE {
            continue;
        }
        let cell = low.as_ivec2();
        let Some(other) = first_halves.insert(cell.to_array(), index) else { continue };
        let both = [triangles[index], triangles[other]];
        let at = |offset: IVec2| {
            let found = both.as_flattened().iter().find(|&&it| points[it as usize].as_ivec2() == cell + offset);
            *found.expect("the two halves of a cell have its four corners")
        };
        let mut quad = [ivec2(0, 0), ivec2(1, 0), ivec2(1, 1), ivec2(0, 1)].map(at);
        quad.rotate_left((cell.element_sum() & 1) as usize);
        (triangles[other], triangles[index]) = ([quad[0], quad[1], quad[2]], [quad[0], quad[2], quad[3]]);
    }
}
