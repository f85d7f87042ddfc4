//! What cloth takes on the GPU.

use crate::harness::Run;

/// With the two frames that the editor holds, and its blend of them, which is as large as a third.
fn bytes_a_particle(fields: &str) -> u64 {
    let mut run = Run::new(&format!(
        "Scene(entities: [(name: \"sheet\", cloth: (columns: 96, rows: 96, width: 1.5, height: 1.5,
            self_collision: false, {fields}))])"
    ));
    let _frames = [(); 3].map(|()| run.ticks(1).simulation.frame());
    run.simulation.gpu_bytes() / (96 * 96)
}

#[test]
fn grid_cloth_takes_at_most_400_bytes_a_particle() {
    // Its place and velocity, its place at rest, two triangles and three vertices are the least that it could take.
    let least = 24 + 12 + 24 + 3 * size_of::<halyard_runtime::physics::Vertex>() as u64;
    for fields in ["pinning: TopRow", "pinning: AllCorners"] {
        let bytes = bytes_a_particle(fields);
        assert!((least..=400).contains(&bytes), "{bytes} bytes with {fields}");
    }
}
