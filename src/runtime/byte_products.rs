//! Sums of products of bytes, by the best instruction that there is. The unsigned bytes must be
//! below 128, so that they read the same as signed ones and no sum of two products saturates.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, i8x64, i16x32, i32x16, u8x64};

use super::Vectors;

/// A way to add to each lane the products of its four bytes.
pub trait ByteProducts: Copy {
    /// Otherwise a lane holds two wrapping sums of 16 bits, each of two bytes.
    const IS_WIDE: bool = true;
    /// Whether there are registers for two vectors of sums in each of six rows, and for their totals.
    const IS_ROOMY: bool = false;

    fn add<S: Simd>(self, sums: i32x16<S>, unsigned: u8x64<S>, signed: i8x64<S>) -> i32x16<S>;
}

/// Work that is written once for all those ways. Its method must be `#[inline(always)]`.
pub trait WithByteProducts {
    fn run<S: Simd, Products: ByteProducts>(self, simd: S, products: Products);
}

impl Vectors {
    pub fn with_byte_products(self, work: impl WithByteProducts) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = self.level.as_avx512() {
            return avx512.vectorize(
                #[inline(always)]
                || work.run(avx512, x86::Vnni512(avx512)),
            );
        }
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        if self.has_extension {
            // SAFETY: `Vectors::available` sets the flag only where it has found the extension.
            #[expect(unsafe_code, reason = "no level of fearless_simd has these instructions")]
            return unsafe { extension::run(self.level, work) };
        }
        dispatch!(self.level, simd => work.run(simd, Pairs));
    }
}

/// For processors that have no dot product of bytes.
#[derive(Clone, Copy)]
pub struct Pairs;

impl ByteProducts for Pairs {
    const IS_WIDE: bool = false;

    #[inline(always)]
    fn add<S: Simd>(self, sums: i32x16<S>, unsigned: u8x64<S>, signed: i8x64<S>) -> i32x16<S> {
        (sums.bitcast::<i16x32<S>>() + products_of_pairs(unsigned, signed)).bitcast()
    }
}

/// Multiplies the bytes, and adds neighbouring products.
#[inline(always)]
pub fn products_of_pairs<S: Simd>(unsigned: u8x64<S>, signed: i8x64<S>) -> i16x32<S> {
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
        let simd = unsigned.simd;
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

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::{__m512i, _mm512_dpbusd_epi32};

    use super::*;

    #[derive(Clone, Copy)]
    pub struct Vnni512(pub fearless_simd::Avx512);

    fearless_simd::kernel!(
        #[inline(always)]
        fn add(avx512: Avx512, sums: __m512i, unsigned: __m512i, signed: __m512i) -> __m512i {
            _mm512_dpbusd_epi32(sums, unsigned, signed)
        }
    );

    impl ByteProducts for Vnni512 {
        const IS_ROOMY: bool = true;

        #[inline(always)]
        fn add<S: Simd>(self, sums: i32x16<S>, unsigned: u8x64<S>, signed: i8x64<S>) -> i32x16<S> {
            add(self.0, sums.into(), unsigned.into(), signed.into()).simd_into(sums.simd)
        }
    }
}

/// AVX-VNNI, which Intel's laptops have without AVX-512.
#[cfg(target_arch = "x86_64")]
mod extension {
    use std::arch::x86_64::_mm256_dpbusd_avx_epi32;

    use fearless_simd::{Level, i32x8};

    use super::*;

    /// Only [`run`] makes one.
    #[derive(Clone, Copy)]
    struct Vnni256;

    impl ByteProducts for Vnni256 {
        #[inline(always)]
        fn add<S: Simd>(self, sums: i32x16<S>, unsigned: u8x64<S>, signed: i8x64<S>) -> i32x16<S> {
            let (simd, sums, unsigned, signed) =
                (sums.simd, sums.split(), unsigned.split(), signed.split());
            // SAFETY: this is called within `run`.
            #[expect(unsafe_code, reason = "it takes one instruction for two")]
            let (low, high) = unsafe {
                (
                    _mm256_dpbusd_avx_epi32(sums.0.into(), unsigned.0.into(), signed.0.into()),
                    _mm256_dpbusd_avx_epi32(sums.1.into(), unsigned.1.into(), signed.1.into()),
                )
            };
            i32x8::simd_from(simd, low).combine(i32x8::simd_from(simd, high))
        }
    }

    #[target_feature(
        enable = "avxvnni,avx2,bmi1,bmi2,cmpxchg16b,f16c,fma,fxsr,lzcnt,movbe,popcnt,xsave"
    )]
    pub fn run(level: Level, work: impl WithByteProducts) {
        work.run(level.as_avx2().expect("the extension is one of AVX2"), Vnni256);
    }
}

/// The dot product of Armv8.2.
#[cfg(target_arch = "aarch64")]
mod extension {
    use std::arch::aarch64::{int8x16_t, int32x4_t};

    use fearless_simd::{Level, i8x16, i32x4};

    use super::*;

    /// Only [`run`] makes one.
    #[derive(Clone, Copy)]
    struct Dot;

    /// Its intrinsic is not stable yet.
    #[inline]
    #[target_feature(enable = "dotprod")]
    fn sdot(mut sums: int32x4_t, one: int8x16_t, other: int8x16_t) -> int32x4_t {
        // SAFETY: it touches only these registers.
        #[expect(unsafe_code, reason = "it takes one instruction for four")]
        unsafe {
            std::arch::asm!(
                "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
                inout(vreg) sums, in(vreg) one, in(vreg) other,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        sums
    }

    impl ByteProducts for Dot {
        #[inline(always)]
        fn add<S: Simd>(
            self,
            mut sums: i32x16<S>,
            unsigned: u8x64<S>,
            signed: i8x64<S>,
        ) -> i32x16<S> {
            let (simd, unsigned) = (sums.simd, unsigned.bitcast::<i8x64<S>>());
            for (quarter, sums) in sums.as_mut_slice().chunks_exact_mut(4).enumerate() {
                let one = i8x16::from_slice(simd, &unsigned.as_slice()[16 * quarter..][..16]);
                let other = i8x16::from_slice(simd, &signed.as_slice()[16 * quarter..][..16]);
                // SAFETY: this is called within `run`.
                #[expect(unsafe_code, reason = "it takes one instruction for four")]
                let added =
                    unsafe { sdot(i32x4::from_slice(simd, sums).into(), one.into(), other.into()) };
                i32x4::simd_from(simd, added).store_slice(sums);
            }
            sums
        }
    }

    #[target_feature(enable = "dotprod")]
    pub fn run(level: Level, work: impl WithByteProducts) {
        work.run(level.as_neon().expect("the extension is one of NEON"), Dot);
    }
}
