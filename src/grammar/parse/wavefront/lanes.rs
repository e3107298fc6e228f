//! The semirings on vectors.

use fearless_simd::{Simd, SimdBase, SimdInt};

use crate::grammar::parse::semiring::Semiring;

pub(super) trait Lane: Semiring + bytemuck::Pod {
    /// The widest vector of these that an instruction set has.
    type Vector<S: Simd>: SimdBase<S, Element = Self>;
    fn plus_lanes<S: Simd>(one: Self::Vector<S>, other: Self::Vector<S>) -> Self::Vector<S>;
    fn times_lanes<S: Simd>(one: Self::Vector<S>, other: Self::Vector<S>) -> Self::Vector<S>;
}

macro_rules! lane {
    ($number:ty, $vector:ident, $plus:path, $times:path) => {
        impl Lane for $number {
            type Vector<S: Simd> = S::$vector;

            #[inline(always)]
            fn plus_lanes<S: Simd>(one: S::$vector, other: S::$vector) -> S::$vector {
                $plus(one, other)
            }

            #[inline(always)]
            fn times_lanes<S: Simd>(one: S::$vector, other: S::$vector) -> S::$vector {
                $times(one, other)
            }
        }
    };
}

lane!(u16, u16s, SimdBase::min, SimdInt::saturating_add);
lane!(u32, u32s, SimdBase::min, SimdInt::saturating_add);
// No fused multiply-add, so that every instruction set rounds alike.
lane!(f32, f32s, std::ops::Add::add, std::ops::Mul::mul);
lane!(f64, f64s, std::ops::Add::add, std::ops::Mul::mul);

#[inline(always)]
pub(super) fn load<S: Simd, W: Lane>(simd: S, values: &[W], start: usize) -> W::Vector<S> {
    W::Vector::from_slice(simd, &values[start..start + W::Vector::<S>::LEN])
}
