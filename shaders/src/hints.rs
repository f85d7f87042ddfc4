//! Suggests the WGSL for GLSL and HLSL syntax that causes an error.

use crate::text::tokens;

/// What to write instead, if the error at `offset` comes from GLSL or HLSL syntax. `code` must have no comments.
pub fn remedy(code: &str, offset: usize, cause: &str) -> Option<String> {
    let (before, after) = code.split_at_checked(offset)?;
    let mut ahead = tokens(after).map(|(_, token)| token);
    let word = ahead.next()?;
    let last = tokens(before.rsplit('\n').next()?).last().map_or("", |(_, token)| token);
    let declaration = |kind: &str, name: &str| {
        let kind = type_for(kind).filter(|_| name.starts_with(|first: char| first.is_alphabetic() || first == '_'))?;
        Some(format!("WGSL puts the type last: `var {name}: {kind}`, or `fn {name}() -> {kind}`"))
    };
    declaration(last, word).or_else(|| declaration(word, ahead.next()?)).or_else(|| {
        let known = type_for(word).or_else(|| function_for(word).map(String::from))?;
        cause.contains("no definition").then(|| format!("write `{known}`, which is WGSL for `{word}`"))
    })
}

fn type_for(word: &str) -> Option<String> {
    let (stem, size) = word.split_at(word.find(['2', '3', '4']).unwrap_or(word.len()));
    let letter = match stem {
        "float" | "vec" | "mat" => 'f',
        "int" | "ivec" => 'i',
        "uint" | "uvec" => 'u',
        _ => return None,
    };
    match (stem, size.as_bytes()) {
        ("float" | "int" | "uint", []) => Some(format!("{letter}32")),
        ("mat", [_]) => Some(format!("mat{size}x{size}f")),
        (_, [_]) => Some(format!("vec{size}{letter}")),
        ("float" | "mat", [_, b'x', b'2'..=b'4']) => Some(format!("mat{size}f")),
        _ => None,
    }
}

fn function_for(word: &str) -> Option<&'static str> {
    match word {
        "lerp" => Some("mix"),
        "frac" => Some("fract"),
        "rsqrt" | "inversesqrt" => Some("inverseSqrt"),
        "ddx" | "dFdx" => Some("dpdx"),
        "ddy" | "dFdy" => Some("dpdy"),
        _ => None,
    }
}
