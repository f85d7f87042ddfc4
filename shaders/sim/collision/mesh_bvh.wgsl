// Visits the triangles of a mesh collider that lie near a point, by its BVH. A leaf has four triangles.
#import "../data.wgsl"
#import "bvh.wgsl"

// For each mesh: the min and max of each BVH node, then each triangle's first corner and its two edges from there.
@group(0) @binding(26) var<storage> mesh_data: array<vec3f>;

struct MeshCursor {
    traversal: Traversal,
    // Where its nodes and its triangles start in `mesh_data`.
    first_node: u32,
    first_triangle: u32,
    triangle_count: u32,
    // The triangles of the current leaf. There are none at the end.
    first_face: u32,
    end_face: u32,
}

fn mesh_cursor(shape: KinematicShape) -> MeshCursor {
    let traversal = traversal_from_root((shape.triangle_count + 3u) / 4u);
    let first_triangle = shape.mesh_offset + 2u * (traversal.first + 1u);
    return MeshCursor(traversal, shape.mesh_offset, first_triangle, shape.triangle_count, 0u, 0u);
}

// Threads in lockstep all find their next leaves first, and then open them together.
fn next_mesh_leaf(before: MeshCursor, point: vec3f, reach_squared: f32) -> MeshCursor {
    var cursor = before;
    cursor.first_face = cursor.end_face;
    while cursor.first_face == cursor.end_face && !cursor.traversal.is_done {
        let bounds = cursor.first_node + 2u * (cursor.traversal.first + cursor.traversal.node);
        let outside = max(max(mesh_data[bounds] - point, point - mesh_data[bounds + 1u]), vec3f(0.0));
        let is_wanted = dot(outside, outside) < reach_squared;
        if is_wanted && cursor.traversal.level == 0u {
            cursor.first_face = 4u * cursor.traversal.node;
            cursor.end_face = min(cursor.first_face + 4u, cursor.triangle_count);
        }
        cursor.traversal = next_node(cursor.traversal, is_wanted);
    }
    return cursor;
}

// Its first corner, and its two edges from there.
fn mesh_triangle(cursor: MeshCursor, face: u32) -> mat3x3f {
    let first = cursor.first_triangle + 3u * face;
    return mat3x3f(mesh_data[first], mesh_data[first + 1u], mesh_data[first + 2u]);
}
