//! The vector instructions in use, chosen at run time.

use fearless_simd::Level;
use fearless_simd::prelude::*;

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Vectors {
    name: &'static str,
    pub level: Level,
    /// Whether it has the dot products of bytes that its level does not promise.
    pub(super) has_extension: bool,
}

impl Vectors {
    /// Every instruction set that can be used here, narrowest first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        let levels = {
            let (avx2, has_vnni) =
                (best.as_avx2().map(Level::Avx2), is_x86_feature_detected!("avxvnni"));
            [
                ("sse2", best.as_sse2().map(Level::Sse2), false),
                ("sse4.2", best.as_sse4_2().map(Level::Sse4_2), false),
                ("avx2", avx2, false),
                ("avx2-vnni", avx2.filter(|_| has_vnni), true),
                ("avx512", best.as_avx512().map(Level::Avx512), false),
            ]
        };
        #[cfg(target_arch = "aarch64")]
        let levels = {
            let has_dot = std::arch::is_aarch64_feature_detected!("dotprod");
            [("native", Some(best), false), ("neon-dot", has_dot.then_some(best), true)]
        };
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        let levels = [("native", Some(best), false)];
        let present = |(name, level, has_extension): (_, Option<_>, _)| {
            Some(Self { name, level: level?, has_extension })
        };
        levels.into_iter().filter_map(present).collect()
    }

    pub fn widest() -> Self {
        Self::available().pop().unwrap_or(Self {
            name: "baseline",
            level: Level::baseline(),
            has_extension: false,
        })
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
