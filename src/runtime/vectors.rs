//! The vector instructions in use, chosen at run time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, i8x64, i16x32, u8x64};

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Vectors {
    name: &'static str,
    pub level: Level,
}

impl Vectors {
    /// Every instruction set that can be used here, narrowest first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        let levels = [
            ("sse2", best.as_sse2().map(Level::Sse2)),
            ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
            ("avx2", best.as_avx2().map(Level::Avx2)),
            ("avx512", best.as_avx512().map(Level::Avx512)),
        ];
        #[cfg(not(target_arch = "x86_64"))]
        let levels = [("native", Some(best))];
        levels.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).collect()
    }

    pub fn widest() -> Self {
        Self::available().pop().unwrap_or(Self { name: "baseline", level: Level::baseline() })
    }

    /// Its name, such as `avx2`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The size of one vector in bytes.
    pub fn bytes(self) -> usize {
        fn size<S: Simd>(_: S) -> usize {
            <S::u8s as SimdBase<S>>::LEN
        }
        fearless_simd::dispatch!(self.level, simd => size(simd))
    }
}

impl std::str::FromStr for Vectors {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let available = Self::available();
        available.iter().copied().find(|vectors| vectors.name == name).ok_or_else(|| {
            let names: Vec<&str> = available.iter().map(|vectors| vectors.name).collect();
            format!("this processor has {}", names.join(", "))
        })
    }
}

/// Hints that a cache line will be read soon. The address need not be valid.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and every x86-64 processor has the instruction.
    #[expect(unsafe_code, reason = "the triple kernel takes 1.4 times as long without it")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Multiplies unsigned bytes by signed ones and adds neighbouring products. The unsigned bytes must
/// be below 128, so that no sum saturates.
#[inline(always)]
pub fn products_of_pairs<S: Simd>(simd: S, unsigned: u8x64<S>, signed: i8x64<S>) -> i16x32<S> {
    // The portable form takes three instructions for x86's one.
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{__m256i, __m512i, _mm256_maddubs_epi16, _mm512_maddubs_epi16};

        fearless_simd::kernel!(
            #[inline(always)]
            fn whole(avx512: Avx512, unsigned: __m512i, signed: __m512i) -> __m512i {
                _mm512_maddubs_epi16(unsigned, signed)
            }
        );
        fearless_simd::kernel!(
            #[inline(always)]
            fn half(avx2: Avx2, unsigned: __m256i, signed: __m256i) -> __m256i {
                _mm256_maddubs_epi16(unsigned, signed)
            }
        );
        if let Some(avx512) = simd.level().as_avx512() {
            return whole(avx512, unsigned.into(), signed.into()).simd_into(simd);
        }
        if let Some(avx2) = simd.level().as_avx2() {
            let (unsigned, signed) = (unsigned.split(), signed.split());
            let low: fearless_simd::i16x16<S> =
                half(avx2, unsigned.0.into(), signed.0.into()).simd_into(simd);
            let high: fearless_simd::i16x16<S> =
                half(avx2, unsigned.1.into(), signed.1.into()).simd_into(simd);
            return low.combine(high);
        }
    }
    unsigned.bitcast::<i8x64<S>>().pairwise_dot_product(signed)
}
