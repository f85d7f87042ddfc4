//! Damages a file in ways that a seed alone decides. Most damage keeps the syntax whole, so that it gets past the parser.

use std::ops::Range;

const NUMBERS: &str = "0 0 0.0 -0.0 1 -1 2 3 7 0.5 -0.5 0.499 0.999999 1.0000001 90 180 255 256 1000 -1000 16385 65535 \
    65536 1000000 9999999 2147483647 2147483648 -2147483648 4294967295 4294967296 9223372036854775807 \
    -9223372036854775808 18446744073709551615 1e-3 1e-6 1e-9 1e-20 1e-38 1e-45 1e-320 1e6 1e9 1e12 1e20 -1e20 3e38 \
    -3e38 1e39 1e308 1e999 NaN inf";
const WORDS: [u32; 8] = [0, 1, 0xffff, 0x7f7f_ffff, 0x7f80_0000, 0x7fc0_0000, 0x8000_0000, u32::MAX];
const ODDITIES: [&str; 16] =
    ["\0", "\r", "\r\n", "\u{feff}", "é", "\u{2028}", "🧵", "\\", "\"", "/*", "//", "#", "/", "..", "-", "\\u{d800}"];

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Number,
    Word,
    Text,
    Mark,
}

pub struct Mutator(u64);

impl Mutator {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = xxhash_rust::xxh3::xxh3_64(&self.0.to_le_bytes());
        (self.0 % bound.max(1) as u64) as usize
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// `original` with one to four changes, some of which take pieces of `donor`.
    pub fn mutate(&mut self, original: impl AsRef<[u8]>, donor: impl AsRef<[u8]>) -> Vec<u8> {
        let mut bytes = original.as_ref().to_vec();
        for _ in 0..*self.pick(&[1, 1, 1, 2, 2, 4]) {
            let (place, new) = self.change(&bytes, donor.as_ref());
            bytes.splice(place, new);
        }
        bytes
    }

    /// For packed numbers, which have no tokens.
    pub fn mutate_binary(&mut self, bytes: &mut Vec<u8>) {
        let at = self.below(bytes.len() - 3);
        match self.below(8) {
            0 => bytes.truncate(at),
            1..4 => bytes[at] ^= 1 << self.below(8),
            _ => bytes[at & !3..][..4].copy_from_slice(&self.pick(&WORDS).to_le_bytes()),
        }
    }

    fn change(&mut self, bytes: &[u8], donor: &[u8]) -> (Range<usize>, Vec<u8>) {
        let at = self.below(bytes.len());
        let class = *self.pick(&[Class::Number, Class::Word, Class::Word, Class::Text, Class::Text, Class::Mark]);
        let token = self.token(bytes, class);
        let end = *self.pick(b"\n\n,");
        let (line, given) = (self.stretch(bytes, end), &donor[self.stretch(donor, end)]);
        match self.below(32) {
            0..13 => {
                let numbers: Vec<_> = NUMBERS.split(' ').collect();
                (self.token(bytes, Class::Number), self.pick(&numbers).as_bytes().into())
            }
            13..16 => (token, bytes[self.token(bytes, class)].into()),
            16..18 => (token, donor[self.token(donor, class)].into()),
            18 => (token, Vec::new()),
            19 => (token.clone(), bytes[token].repeat(*self.pick(&[2, 65, 1000]))),
            20 => {
                let ([open, close], depth) = (**self.pick(&[b"()", b"[]", b"{}"]), *self.pick(&[1, 60, 65, 5000]));
                (token.clone(), [&vec![open; depth], &bytes[token], &vec![close; depth]].concat())
            }
            21..24 => (line, Vec::new()),
            24 => (line.clone(), bytes[line].repeat(*self.pick(&[2, 2, 40]))),
            25 => (line, given.into()),
            26 => (line.start..line.start, given.into()),
            27 => (line.start..bytes.len(), donor[self.stretch(donor, end).start..].into()),
            28 => (at..bytes.len(), Vec::new()),
            29 => (at..bytes.len().min(at + 1), vec![self.below(256) as u8]),
            _ => (at..at, self.pick(&ODDITIES).as_bytes().into()),
        }
    }

    /// A line or a clause, with the byte that ends it.
    fn stretch(&mut self, bytes: &[u8], end: u8) -> Range<usize> {
        let at = self.below(bytes.len());
        let start = bytes[..at].iter().rposition(|&byte| byte == end).map_or(0, |before| before + 1);
        start..bytes[at..].iter().position(|&byte| byte == end).map_or(bytes.len(), |after| at + after + 1)
    }

    /// Empty if there is none of that class.
    fn token(&mut self, bytes: &[u8], wanted: Class) -> Range<usize> {
        let (mut found, mut start) = (Vec::new(), 0);
        while let [first, rest @ ..] = &bytes[start..] {
            let run = |goes_on: fn(&u8) -> bool| rest.iter().position(|byte| !goes_on(byte)).unwrap_or(rest.len());
            let (class, more) = match first {
                b'0'..=b'9' => (Class::Number, run(|byte| byte.is_ascii_digit() || b".e-".contains(byte))),
                b'a'..=b'z' | b'A'..=b'Z' => (Class::Word, run(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')),
                b'"' => (Class::Text, rest.len().min(run(|byte| *byte != b'"') + 1)),
                _ => (Class::Mark, 0),
            };
            if class == wanted && !first.is_ascii_whitespace() {
                found.push(start..start + 1 + more);
            }
            start += 1 + more;
        }
        found.get(self.below(found.len())).cloned().unwrap_or_default()
    }
}
