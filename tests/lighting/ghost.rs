//! A second frame, drawn as a ghost.

use super::{SIDE, SLAB, draft, looking, scene};
use crate::harness::{Run, renderer};
use glam::{Vec3, vec3};

#[test]
fn a_ghost_tints_where_things_were_and_nothing_else() {
    let things = r#"(name: "post", position: (0, 3, 0), collider: (shape: Box((0.5, 0.5, 0.5)))),
        (name: "ball", position: (-1.5, 3, 0), body: Dynamic(), collider: (shape: Sphere(0.3))),
        (name: "sheet", position: (1.5, 3.3, 0), cloth: (columns: 3, rows: 3, width: 0.6, height: 0.6, pinning: None))"#;
    let mut run = Run::new(&scene("bloom: 0,", &format!("{SLAB}{things}")));
    let earlier = run.simulation.frame();
    let now = run.ticks(30).simulation.frame();
    let shot = looking(vec3(0.0, 2.0, 8.0), Vec3::Y * 2.0);
    for shot in [draft(&shot), shot] {
        let [plain, haunted, doubled] =
            [None, Some(&earlier), Some(&now)].map(|ghost| renderer().pixels_with_ghost(&now, ghost, &shot).unwrap());
        let changed = |other: &[u8]| -> Vec<_> {
            let pixels = (0..).zip(plain.chunks(4).zip(other.chunks(4)));
            pixels.filter(|(_, (a, b))| a[1].abs_diff(b[1]) > 4).map(|(at, _)| (at % SIDE, at / SIDE)).collect()
        };
        // A metre is 16.4 pixels.
        let is_near = |(x, y): (u32, u32), column: u32| x.abs_diff(column) <= 6 && y.abs_diff(31) <= 6;
        let tinted = changed(&haunted);
        assert!(tinted.contains(&(23, 31)) && tinted.contains(&(72, 31)), "{tinted:?}");
        assert!(tinted.iter().all(|&pixel| is_near(pixel, 23) || is_near(pixel, 72)), "{tinted:?}");
        assert_eq!(changed(&doubled), []);
    }
}
