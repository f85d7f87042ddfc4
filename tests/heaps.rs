//! Slack rope that lands on itself.

use crate::harness::Run;
use halyard_runtime::simulation::Input;

#[test]
fn a_plumb_rope_that_is_cut_lies_in_a_heap_as_long_as_it_was_and_comes_to_rest() {
    for segments in [8, 16, 40] {
        let mut run = Run::new(&format!(
            r#"Scene(entities: [(name: "floor", collider: (shape: Plane)),
                (name: "line", position: (0, 2.5, 0), rope: (length: 2, segments: {segments}))])"#
        ));
        run.apply(Input::Cut { entity: "line".into() });
        let length = run.ticks(180).number("line", "length");
        assert!((1.8..2.01).contains(&length), "{length} m in {segments} segments");
        let [min, max, center] = ["min", "max", "center"].map(|reading| run.vector("line", reading));
        assert!(min.y > 0.0 && (max - min).with_y(0.0).length() < 0.7, "{min} to {max}");
        assert!(run.ticks(60).vector("line", "center").distance(center) < 1e-3, "{segments} segments");
    }
}
