//! The geometry of β bulges, as DSSP defines them.

/// How far each strand moves from one bridge of a ladder to the next. A bulge has at most one extra
/// residue on one strand and four on the other. Stored models depend on the order.
#[rustfmt::skip]
pub const STEPS: [[usize; 2]; 16] = [
    [1, 1], [1, 2], [1, 3], [1, 4], [1, 5], [2, 1], [2, 2], [2, 3], [2, 4], [2, 5],
    [3, 1], [3, 2], [4, 1], [4, 2], [5, 1], [5, 2],
];
pub const LONGEST_STEP: usize = STEPS[STEPS.len() - 1][0];
