//! What has no exact form is refused in a simulation shader, at its line.

use crate::compile;

/// A shader with a declaration on line 1 and a statement on line 5.
fn shader(declaration: &str, statement: &str) -> String {
    format!(
        "{declaration}
        @group(1) @binding(0) var<storage, read_write> data: array<vec4f>;
        @compute @workgroup_size(1) fn main() {{
            var x = data[0];
            {statement}
            data[0] = x;
        }}"
    )
}

#[track_caller]
fn assert_refused(text: &str, line: usize, cause: &str) {
    let error = compile(&[("sim/test.wgsl", text)]).err().unwrap_or_else(|| panic!("accepted: {text}"));
    assert!(error.line == line && error.cause.contains(cause) && !error.remedy.is_empty(), "{error}\n{text}");
}

#[test]
fn inexact_operations_are_refused_in_the_simulation_and_allowed_in_drawing() {
    for (statement, cause) in [
        ("x = x % x;", "`%`"),
        ("x = atan2(x, x);", "`atan2`"),
        ("x = tanh(x);", "`tanh`"),
        ("x = refract(x, x, x.x);", "`refract`"),
        ("x = ldexp(x, vec4i(x));", "`ldexp`"),
        ("x = modf(x).fract;", "`modf`"),
        ("x.x = determinant(mat2x2(x.xy, x.zw));", "`determinant`"),
        ("x.x = f32(pack4x8unorm(x));", "`pack4x8unorm`"),
        ("x = unpack4x8snorm(u32(x.x));", "`unpack4x8snorm`"),
        ("x *= 2.0 * sin(0.3);", "`sin` of a constant"),
        ("let two = 2.0; x *= pow(x.x, two) + pow /* folded */ (2.0, 0.3);", "`pow` of a constant"),
        ("x = sin(x * cos(1.0));", "`cos` of a constant"),
    ] {
        assert_refused(&shader("", statement), 5, cause);
        compile(&[("render/test.wgsl", &shader("", statement))]).unwrap();
    }
}

#[test]
fn features_that_depend_on_the_gpu_are_refused() {
    assert_refused(&shader("", "x = subgroupAdd(x);"), 5, "same bits");
    assert_refused(&shader("", "subgroupBarrier();"), 5, "same bits");
    assert_refused(&shader("enable f16;", "x.x = f32(f16(x.x));"), 5, "16-bit");
    assert_refused(&shader("", "x.x = f32(f64(x.x));"), 5, "64-bit");
    assert_refused(&shader("override gain = 1.0;", "x *= gain;"), 1, "`override`");
    assert_refused(&shader("@group(1) @binding(1) var picture: texture_2d<f32>;", ""), 1, "texture");
    assert_refused(&shader("const GAIN = exp(1.5);", "x *= GAIN;"), 1, "`exp` of a constant");
    let float_atomic = "@group(1) @binding(1) var<storage, read_write> total: atomic<f32>;";
    assert!(compile(&[("sim/test.wgsl", &shader(float_atomic, "atomicAdd(&total, x.x);"))]).is_err());
}

#[test]
fn the_fence_binding_is_reserved() {
    assert_refused(&shader("@group(0) @binding(0) var<uniform> mine: vec4f;", ""), 1, "@binding(0)");
}

#[test]
fn look_alikes_of_refused_code_are_accepted() {
    for (declaration, statement) in [
        ("// sin(0.3)", "/* cos(1.0) /* nested */ exp(2.0) */"),
        ("fn exp(x: f32) -> f32 { return x; }", "x *= exp(2.0);"),
        ("fn my_sin(x: f32) -> f32 { return x; }", "let log = 2.0; x *= my_sin(log) * sqrt(2.0) * radians(30.0);"),
        (
            "fn fence() {} fn min() {} const tiny = 1;",
            "x = saturate(x); x.x = f32(i32(x.x) % 3 + dot(vec2i(x.xy), vec2(1)));",
        ),
        ("", "let unused = sin(x); _ = cos(x); var blend = mix(1f, 2f, 0.25); x *= blend;"),
    ] {
        compile(&[("sim/test.wgsl", &shader(declaration, statement))]).unwrap();
    }
}
