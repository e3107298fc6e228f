//! What can be wrong with a grammar.

use super::MAX_RANK;

/// Why a text is not a grammar.
#[derive(Debug, thiserror::Error)]
pub enum GrammarError {
    /// The bytes could not be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The text is not JSON of the right shape.
    #[error("it is not a grammar: {0}")]
    Json(#[from] serde_json::Error),
    /// The `format` field names something else.
    #[error("it is not a grammar: its format is {0:?}")]
    Format(String),
    /// A later release wrote the file.
    #[error(
        "it has format version {found}, and this release reads version {known}; upgrade sheetgram"
    )]
    Version {
        /// The file's version.
        found: u32,
        /// The version that this release reads.
        known: u32,
    },
    /// The alphabet is empty, too large or has unusable letters.
    #[error(
        "the alphabet must be \"protein\" or 1 to {most} distinct letters, without spaces or > ; # '"
    )]
    Alphabet {
        /// The largest size of an alphabet.
        most: usize,
    },
    /// A rule, a lexical entry or the starting tree is wrong in itself.
    #[error("{place}: {problem}")]
    Part {
        /// Which part.
        place: String,
        /// What is wrong with it.
        problem: String,
    },
    /// The choices of a non-terminal are not a distribution.
    #[error("the probabilities of {name} sum to {sum:.4}, not 1")]
    Sum {
        /// The non-terminal.
        name: String,
        /// Their sum.
        sum: f64,
    },
}

/// Why a valid grammar cannot be parsed or trained.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotLinear {
    /// Constraint (i) of the paper's section 3.
    #[error("{0} has several non-terminals besides lexical ones, so the grammar is not linear")]
    SeveralNonterminals(String),
    /// Constraint (iii).
    #[error(
        "{0} has two letters at one corner, so the grammar is not linear; split it in two rules"
    )]
    CrowdedCorner(String),
    /// The rule's letters do not stand at corners.
    #[error(
        "{0} has a branch of its non-terminal without an empty node (#), so the grammar is not \
         linear; only the starting tree may close a branch"
    )]
    ClosedBranch(String),
    /// The parse table would have too many indices.
    #[error("it has rank {0}, and parsing stops at rank {MAX_RANK}")]
    Rank(usize),
    /// A string could have endless derivations.
    #[error("the rules that write nothing form a cycle through {0}")]
    SilentCycle(String),
}
