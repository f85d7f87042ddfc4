//! Seeded floats, with the awkward ones among them.

use std::sync::LazyLock;

/// The arguments `a`, `b` and `c` of one invocation.
pub type Row = [[f32; 4]; 3];

pub const TINY: f32 = f32::from_bits(halyard_shaders::FENCE_WORDS[1]);

/// Marsaglia's xorshift.
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 32) as u32
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        (f64::from(low) + f64::from(high - low) * f64::from(self.bits()) / f64::from(u32::MAX)) as f32
    }

    /// A positive float, with every exponent in the range as likely as any other.
    pub fn magnitude(&mut self, low: f32, high: f32) -> f32 {
        f32::from_bits(low.to_bits() + self.bits() % (high.to_bits() - low.to_bits()))
    }

    fn signed(&mut self, low: f32, high: f32) -> f32 {
        self.magnitude(low, high) * if self.bits() & 1 == 0 { 1.0 } else { -1.0 }
    }

    fn row(&mut self, draw: impl Fn(&mut Self) -> f32) -> Row {
        [(); 3].map(|()| [(); 4].map(|()| draw(self)))
    }
}

const EDGES: [f32; 16] = [
    0.0,
    1e-45,
    1e-39,
    f32::MIN_POSITIVE,
    TINY.next_down(),
    TINY,
    TINY.next_up(),
    1e-20,
    0.5,
    1.0_f32.next_down(),
    1.0,
    2.0_f32.next_down(),
    2.5,
    3.0,
    1e20,
    f32::MAX,
];

/// Floats of everyday size.
pub static ORDINARY: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let mut random = Random(0x9e37_79b9_7f4a_7c15);
    (0..2048).map(|_| random.row(|random| random.signed(0.01, 200.0))).collect()
});

/// Finite floats of every size, and every pair of edge cases with either sign.
pub static FINITE: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let mut random = Random(0x2545_f491_4f6c_dd1d);
    let edges: Vec<_> = EDGES.iter().flat_map(|edge| [*edge, -edge]).collect();
    let mut rows = ORDINARY.clone();
    for (low, high) in [(0.0, f32::MAX), (0.0, 1e-28), (1e-17, 1e-13), (1e-6, 1e6)] {
        rows.extend((0..1024).map(|_| random.row(|random| random.signed(low, high))));
    }
    for a in &edges {
        for b in &edges {
            let mixed = random.row(|random| edges[random.bits() as usize % edges.len()]);
            rows.extend([[[*a; 4], [*b; 4], mixed[2]], mixed]);
        }
    }
    rows
});
