//! The reference's entries for vectors and numbers.

use super::Section;

pub const VECTORS: Section = Section {
    title: "Vectors",
    introduction: "A vector is always finite: the operation that would make it otherwise is refused at its line.",
    entries: &[
        [
            "vec3(x, y, z); vector.x; vector.y; vector.z",
            "Makes one, and reads or writes its parts",
            "let up = vec3(0, 1, 0); up.y = 2;",
        ],
        [
            "a + b; a - b; a * b; a / b; a == b",
            "Part by part. `*` and `/` also take a number",
            "assert(vec3(1, 2, 3) * 2 == vec3(2, 4, 6));",
        ],
        ["vector.length(); distance(a, b)", "Its length, and that of `a - b`", "assert(vec3(3, 4, 0).length() == 5);"],
        ["vector.normalize()", "Of length 1, or zero if it was zero", "assert(vec3(0, 5, 0).normalize().y == 1);"],
        ["dot(a, b); cross(a, b)", "The two products", "assert(cross(vec3(1, 0, 0), vec3(0, 1, 0)).z == 1);"],
    ],
};

pub const NUMBERS: Section = Section {
    title: "Numbers",
    introduction: "An integer serves wherever a number does, but `1 / 2` is 0 and `1.0 / 2` is 0.5. These give the same bits on every platform.",
    entries: &[
        ["lerp(from, to, share)", "A straight blend of numbers or vectors", "assert(lerp(10, 20, 0.5) == 15);"],
        [
            "smoothstep(from, to, x)",
            "Rises smoothly from 0 to 1 as `x` goes from `from` to `to`",
            "world.wind.strength = 12 * smoothstep(0, 5, world.time);",
        ],
        ["clamp(x, least, most)", "`x`, kept within two numbers", "assert(clamp(7, 0, 5) == 5);"],
        ["min(a, b); max(a, b); abs(x)", "Of numbers, or of vectors part by part", "assert(max(abs(-3), 2) == 3);"],
        [
            "floor(x); ceil(x); ceiling(x); round(x); int(x); fraction(x)",
            "Rounds down, up, to the nearest or towards zero, and what `int` leaves over",
            "assert(floor(2.5) + fraction(2.5) == 2.5);",
        ],
        [
            "x ** y; pow(x, y); sqrt(x); cbrt(x); hypot(x, y)",
            "Powers and roots",
            "assert(hypot(3, 4) == sqrt(5 ** 2));",
        ],
        ["exp(x); ln(x); log(x); log(x, base)", "`log` is to base 10 unless one is given", "assert(log(100) == 2);"],
        ["sin(x); cos(x); tan(x)", "Of an angle in radians", "world[\"rail\"].position.z = 0.2 * sin(world.time);"],
        ["asin(x); acos(x); atan(x); atan2(y, x)", "Their inverses, in radians", "assert(atan2(1, 0) == PI() / 2);"],
        ["sinh(x); cosh(x); tanh(x); asinh(x); acosh(x); atanh(x)", "The hyperbolic forms", "assert(cosh(0) == 1);"],
        [
            "to_radians(degrees); to_degrees(radians); PI()",
            "Between the two measures of an angle",
            "assert(to_degrees(PI()) == 180);",
        ],
        [
            "is_finite(x); is_infinite(x); is_nan(x)",
            "Tests for what the world would refuse",
            "assert(is_nan(sqrt(-1)));",
        ],
    ],
};
