//! The ⊕ and ⊗ of the recurrence: best parse or sum over parses.

use super::Score;

pub(super) trait Semiring: Copy + PartialEq + Send + Sync {
    /// No parse.
    const ZERO: Self;
    /// The empty parse.
    const ONE: Self;
    /// Either of two parses.
    fn plus(self, other: Self) -> Self;
    /// One part of a parse, then another.
    fn times(self, other: Self) -> Self;
}

impl Semiring for Score {
    const ZERO: Self = Self::IMPOSSIBLE;
    const ONE: Self = Self(0);

    fn plus(self, other: Self) -> Self {
        self.max(other)
    }

    fn times(self, other: Self) -> Self {
        if self.min(other) == Self::ZERO {
            Self::ZERO
        } else {
            Self(self.0.saturating_add(other.0))
        }
    }
}

macro_rules! semiring {
    ($number:ty, $zero:expr, $one:expr, $plus:path, $times:path) => {
        impl Semiring for $number {
            const ZERO: Self = $zero;
            const ONE: Self = $one;

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                $plus(self, other)
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                $times(self, other)
            }
        }
    };
}

// Unsigned integers are costs. A sum that saturates stays saturated, so any other is exact.
semiring!(u16, u16::MAX, 0, Ord::min, u16::saturating_add);
semiring!(u32, u32::MAX, 0, Ord::min, u32::saturating_add);
// Floats are odds.
semiring!(f32, 0.0, 1.0, std::ops::Add::add, std::ops::Mul::mul);
semiring!(f64, 0.0, 1.0, std::ops::Add::add, std::ops::Mul::mul);
