//! How the library's choices are spelled on a command line, with their help.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::esm::{Precision, Size};
use crate::formats::tables::matrix::MatrixFormat;
use crate::grammar::Split;
use crate::grammar::parse::{Blocks, Engine};
use crate::grammar::train::Loops;
use crate::report::{RecordFormat, TableFormat};

/// Each variant has a name, any aliases, and its help. One that is not listed cannot be chosen.
macro_rules! values {
    ($($kind:ty { $($variant:ident $name:literal $(| $alias:literal)*: $help:literal,)+ })+) => {$(
        impl ValueEnum for $kind {
            fn value_variants<'a>() -> &'a [Self] {
                &[$(Self::$variant),+]
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                let all = [$((Self::$variant, PossibleValue::new($name)$(.alias($alias))*.help($help))),+];
                all.into_iter().find(|(variant, _)| variant == self).map(|(_, value)| value)
            }
        }
    )+};
}

values! {
    RecordFormat {
        Text "text": "The sequence with its strands, and a ladder for each pair of strands",
        Jsonl "jsonl" | "ndjson": "One JSON record a line",
        Json "json": "One JSON array",
        Tsv "tsv": "A row for each sequence, strand and bridge",
        Gff3 "gff3" | "gff": "Strands and bridges as features",
        Fasta "fasta" | "fa" | "faa" | "fas": "The sequences alone",
        Summary "summary": "A row for each protein, with its topology and its motifs",
        Ss2 "ss2": "PSIPRED's states; a file for each protein",
        Rr "rr": "CASP's list of contacts, with all likely pairs; a file for each protein",
        Pymol "pymol" | "pml": "A script that shows the sheets on a structure; a file for each protein",
    }
    TableFormat {
        Text "text": "For people",
        Jsonl "jsonl" | "ndjson": "One JSON object a line",
        Json "json": "One JSON value",
        Tsv "tsv": "Tab-separated, with a header",
    }
    MatrixFormat {
        Npy "npy": "NumPy's binary format",
        Tsv "tsv" | "text": "Tab-separated, with ids in the first row and column",
        Libsvm "libsvm" | "svm": "For `svm-train -t 4`. Every label is 0",
    }
    Precision {
        Int8 "bytes": "Whole numbers of 7 and 8 bits, with a scale for each block of 64",
        Full "full": "32-bit floats, as published; slower, and not shared among ranks",
    }
    Engine {
        Auto "auto": "The search, and at rank 1 the wavefront if the search would take longer",
        Wavefront "wavefront": "The whole table, diagonal by diagonal, on vectors, threads and ranks; up to rank 1",
        Search "search": "Best first, under bounds; up to rank 3",
        Reference "reference": "The paper's plain loops; up to rank 1",
    }
    Split {
        Auto "auto": "When it needs the wavefront and is long",
        Always "always": "Always, however short it is; `--engine auto` then means the wavefront up to rank 1",
    }
    Blocks {
        Sliding "sliding": "Blocks of equal work, whose edges slide toward small i as the diagonals shorten",
        Equal "equal": "Fixed blocks of equal width, as in the paper",
    }
    Loops {
        Background "background": "Background residues, in loops about as long as the known ones",
        Trained "trained": "As background, but each loop has the composition that it has in the family",
        Uniform "uniform": "All residues and all lengths alike, as in the paper",
    }
}

impl ValueEnum for Size {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.name().into())
    }
}
