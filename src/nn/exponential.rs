//! An exponential that the compiler turns into vectors, and that is the same at every width.

/// e^x for x ≤ 80, within 4e-6 of itself. It stops falling at e^-40, so that no product of it is
/// subnormal.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    /// Adding this leaves a whole number in the low bits, with the exponent's bias.
    const ROUNDER: f32 = 12_582_912.0 + 127.0;
    let x = if x > -40.0 { x } else { -40.0 };
    let rounded = x * std::f32::consts::LOG2_E + ROUNDER;
    let rest = x - (rounded - ROUNDER) * std::f32::consts::LN_2;
    let series = 1.0
        + rest
            * (1.0
                + rest * (0.5 + rest * (1.0 / 6.0 + rest * (1.0 / 24.0 + rest * (1.0 / 120.0)))));
    series * f32::from_bits(rounded.to_bits() << 23)
}
