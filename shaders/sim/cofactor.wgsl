// The cofactor matrix: the inverse transpose times the determinant. It carries normals and areas.

fn cofactor(matrix: mat3x3f) -> mat3x3f {
    return mat3x3f(cross(matrix[1], matrix[2]), cross(matrix[2], matrix[0]), cross(matrix[0], matrix[1]));
}
