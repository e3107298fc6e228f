//! The published models.

use serde::{Deserialize, Serialize};

/// Every size has so many heads in a layer.
pub const HEADS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Size {
    #[serde(rename = "esm2-8m")]
    M8,
    #[serde(rename = "esm2-35m")]
    M35,
    #[serde(rename = "esm2-150m")]
    M150,
    #[serde(rename = "esm2-650m")]
    M650,
}

/// One revision of a model on Hugging Face. Heads are fitted to exactly these weights.
pub(super) struct Published {
    pub name: &'static str,
    pub layers: usize,
    pub width: usize,
    pub repository: &'static str,
    pub revision: &'static str,
    pub sha256: &'static str,
    pub bytes: u64,
    /// The CRC-32 of the tensors that are used, which stays the same when the file is saved anew.
    pub fingerprint: u32,
}

const PUBLISHED: [Published; 4] = [
    Published {
        name: "esm2-8m",
        layers: 6,
        width: 320,
        repository: "facebook/esm2_t6_8M_UR50D",
        revision: "c731040fcd8d73dceaa04b0a8e6329b345b0f5df",
        sha256: "24c5fa474c48f3b754b86efe752d5f189d2bcd88190fa2270fc92b2ef3034189",
        bytes: 31_384_292,
        fingerprint: 0xb5d1_4505,
    },
    Published {
        name: "esm2-35m",
        layers: 12,
        width: 480,
        repository: "facebook/esm2_t12_35M_UR50D",
        revision: "6fbf070e65b0b7291e7bbcd451118c216cff79d8",
        sha256: "e35647818e0e064351d4531ed480d225a002567b4b2b93ad3a9246d753150fc0",
        bytes: 136_008_798,
        fingerprint: 0x0af8_c01e,
    },
    Published {
        name: "esm2-150m",
        layers: 30,
        width: 640,
        repository: "facebook/esm2_t30_150M_UR50D",
        revision: "a695f6045e2e32885fa60af20c13cb35398ce30c",
        sha256: "c3f1da8aea53bddd32c246c86168c23b9fd72341fb9db9a94436f855f5053566",
        bytes: 595_257_706,
        fingerprint: 0x50b6_ddf8,
    },
    Published {
        name: "esm2-650m",
        layers: 33,
        width: 1280,
        repository: "facebook/esm2_t33_650M_UR50D",
        revision: "08e4846e537177426273712802403f7ba8261b6c",
        sha256: "a08adabb949fa67ad3c14b509d04fd60368b35007b0095e3358f81200c4f4db0",
        bytes: 2_609_506_392,
        fingerprint: 0x95c9_d32d,
    },
];

impl Size {
    /// All, the smallest first.
    pub const ALL: [Self; 4] = [Self::M8, Self::M35, Self::M150, Self::M650];

    /// By its name, in any case.
    pub fn named(name: &std::path::Path) -> Option<Self> {
        Self::ALL.into_iter().find(|size| name.as_os_str().eq_ignore_ascii_case(size.name()))
    }

    /// All names, for a message.
    pub fn names() -> String {
        Self::ALL.map(Self::name).join(", ")
    }

    pub(super) fn published(self) -> &'static Published {
        &PUBLISHED[self as usize]
    }

    /// Its name, such as `esm2-8m`.
    pub fn name(self) -> &'static str {
        self.published().name
    }

    pub fn layers(self) -> usize {
        self.published().layers
    }

    /// The numbers in a residue's embedding.
    pub fn width(self) -> usize {
        self.published().width
    }

    /// The depths that tell most of a protein's fold. They end halfway, since later layers turn
    /// to guessing single residues. A deep summary has one more, which tells remote relatives
    /// better. Stored classifiers depend on them.
    pub fn summary_layers(self, is_deep: bool) -> Vec<usize> {
        let layers = [4, 5, 6, 8].map(|sixths| (self.layers() / 2).max(6) * sixths / 6);
        let wanted = layers.into_iter().take(3 + usize::from(is_deep));
        wanted.filter(|&layer| layer <= self.layers()).collect()
    }

    /// The numbers in a chain's summary.
    pub fn summary_width(self, is_deep: bool) -> usize {
        self.summary_layers(is_deep).len() * self.width()
    }

    /// The number of its attention maps.
    pub fn maps(self) -> usize {
        HEADS * self.layers()
    }
}
