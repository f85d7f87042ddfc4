//! Syntax highlighting for Rhai and WGSL.

use crate::window::theme;
use egui::cache::{ComputerMut, FrameCache};
use egui::text::LayoutJob;
use egui::{Color32, Context, FontId, TextFormat};
use egui_code_editor::{Syntax, Token, TokenType};
use std::sync::LazyLock;

pub const FONT: FontId = FontId::monospace(12.5);

static RHAI: LazyLock<Syntax> = LazyLock::new(|| {
    let keywords = "as break catch const continue do else export fn for if import in let loop private return switch \
        throw try until while";
    syntax("Rhai", keywords, "world this global event", &['"', '`', '\''])
});

static WGSL: LazyLock<Syntax> = LazyLock::new(|| {
    let keywords = "alias break case const continue continuing default discard else fn for if import let loop override \
        return struct switch var while";
    let types = "array atomic bool f32 i32 u32 ptr sampler vec2 vec3 vec4 vec2f vec3f vec4f vec2i vec3i vec4i vec2u \
        vec3u vec4u mat2x2f mat3x3f mat4x4f";
    syntax("WGSL", keywords, types, &['"'])
});

fn syntax(language: &'static str, keywords: &'static str, types: &'static str, quotes: &[char]) -> Syntax {
    Syntax {
        keywords: keywords.split_whitespace().collect(),
        types: types.split_whitespace().collect(),
        special: ["true", "false"].into(),
        quotes: quotes.iter().copied().collect(),
        hyperlinks: [].into(),
        ..Syntax::new(language)
    }
}

#[derive(Default)]
struct Highlighter;

impl ComputerMut<(&str, bool), LayoutJob> for Highlighter {
    fn compute(&mut self, (text, is_shader): (&str, bool)) -> LayoutJob {
        let mut job = LayoutJob::default();
        for token in Token::default().tokens(if is_shader { &WGSL } else { &RHAI }, text) {
            job.append(token.buffer(), 0.0, TextFormat::simple(FONT, color_of(token.ty())));
        }
        // The cursor indexes the layout's characters, so they must match the text exactly.
        if job.text == text && !text.is_empty() { job } else { plain(text) }
    }
}

fn plain(text: &str) -> LayoutJob {
    LayoutJob::simple(text.into(), FONT, theme::TEXT, f32::INFINITY)
}

fn color_of(token: TokenType) -> Color32 {
    match token {
        TokenType::Comment(_) => Color32::from_rgb(0x7d, 0x8b, 0xa0),
        TokenType::Keyword => Color32::from_rgb(0xc9, 0xa0, 0xf5),
        TokenType::Function => theme::NOTE,
        TokenType::Type => Color32::from_rgb(0x6f, 0xd6, 0xc4),
        TokenType::Numeric(_) | TokenType::Special => theme::ACCENT,
        TokenType::Str(_) => Color32::from_rgb(0xa8, 0xd8, 0x8a),
        TokenType::Punctuation(_) => theme::MUTED,
        _ => theme::TEXT,
    }
}

pub fn highlighted(context: &Context, text: &str, is_shader: bool) -> LayoutJob {
    context
        .memory_mut(|memory| memory.caches.cache::<FrameCache<LayoutJob, Highlighter>>().get((text, is_shader)).clone())
}
