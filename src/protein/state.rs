//! Secondary structure in three states.

/// What a residue is part of. The first two index the networks' log-odds against coil.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// DSSP's H, G and I.
    Helix,
    /// DSSP's E and B.
    Strand,
    Coil,
    /// The source gives only strands.
    HelixOrCoil,
}

impl State {
    /// All, in the order of their numbers.
    pub const ALL: [Self; 4] = [Self::Helix, Self::Strand, Self::Coil, Self::HelixOrCoil];

    /// Takes DSSP's letters, or H, E and C.
    pub fn of_letter(letter: u8) -> Self {
        match letter {
            b'H' | b'G' | b'I' => Self::Helix,
            b'E' | b'B' => Self::Strand,
            _ => Self::Coil,
        }
    }

    pub fn letter(self) -> Option<char> {
        ['H', 'E', 'C'].get(self as usize).copied()
    }

    /// Its probability, given those of helix and of strand.
    pub fn probability(self, [helix, strand]: [f32; 2]) -> f32 {
        match self {
            Self::Helix => helix,
            Self::Strand => strand,
            Self::Coil => (1.0 - helix - strand).max(0.0),
            Self::HelixOrCoil => 1.0 - strand,
        }
    }
}
