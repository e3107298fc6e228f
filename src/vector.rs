//! The vector instructions in use, chosen at run time.

use fearless_simd::Level;

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Vectors {
    name: &'static str,
    pub(crate) level: Level,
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

    /// The widest instruction set of this processor.
    pub fn widest() -> Self {
        Self::available().pop().unwrap_or(Self { name: "baseline", level: Level::baseline() })
    }

    /// Its name, such as `avx2`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The size of one vector in bytes.
    pub fn bytes(self) -> usize {
        fn size<S: fearless_simd::Simd>(_: S) -> usize {
            <S::u8s as fearless_simd::SimdBase<S>>::LEN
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
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and every x86-64 processor has the instruction.
    #[expect(unsafe_code, reason = "the triple kernel takes 1.4 times as long without it")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
