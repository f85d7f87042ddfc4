//! Limits the number and size of a file's tokens. The syntax tree is many times the size of the source, and Rhai's
//! parser searches lists of names linearly.

use super::engine::ENGINE;
use super::meter::{MAX_NAME_BYTES, MAX_STRING_BYTES};
use rhai::{AST, Engine, LexError, ParseError, Token};
use std::cell::Cell;

const MAX_TOKENS: usize = 250_000;

thread_local! {
    static TOKENS: Cell<usize> = const { Cell::new(0) };
}

pub fn compile(text: &str) -> Result<AST, ParseError> {
    TOKENS.set(0);
    ENGINE.compile(text)
}

pub fn register(engine: &mut Engine) {
    let lex_error = |cause: String| Token::LexError(LexError::Runtime(cause).into());
    #[expect(deprecated, reason = "Rhai marks this as liable to change, and has no other way to see its tokens")]
    engine.on_parse_token(move |token, _, _| {
        TOKENS.set(TOKENS.get() + 1);
        match token {
            _ if TOKENS.get() > MAX_TOKENS => lex_error(format!("the file is past the limit of {MAX_TOKENS} tokens")),
            Token::Identifier(name) if name.len() > MAX_NAME_BYTES => {
                lex_error(format!("a name is past the limit of {MAX_NAME_BYTES} bytes"))
            }
            Token::StringConstant(text) | Token::InterpolatedString(text) if text.len() > MAX_STRING_BYTES => {
                lex_error(format!("this text is past the limit of {MAX_STRING_BYTES} bytes"))
            }
            // Rhai reserves the word, and `world.spawn` needs it.
            Token::Reserved(word) if *word == "spawn" => Token::Identifier(word),
            token => token,
        }
    });
}
