//! Lines up two readings of the same protein, either of which may lack ends or loops.

use std::ops::Range;

const MATCH: i32 = 4;
const MISMATCH: i32 = -4;
const GAP_OPEN: i32 = -10;
/// Unobserved loops can be long, so length must cost little beside a few matched residues.
const GAP_EXTEND: i32 = -1;

/// The table has a byte for each two residues.
const MOST_CELLS: usize = 1 << 29;
/// A variant has this share of its residues in common with the protein.
const LEAST_IDENTITY: f64 = 0.7;
/// Unrelated constructs share tags and linkers, which are shorter.
const SURE_OVERLAP: usize = 50;

/// A piece beyond a long loop counts if it has so many residues, nearly all equal.
const SHORTEST_PIECE: usize = 6;

const START: u8 = 0;
const FROM_DIAGONAL: u8 = 1;
const FROM_GAP_IN_SECOND: u8 = 2;
const FROM_GAP_IN_FIRST: u8 = 3;
const EXTENDS_IN_SECOND: u8 = 4;
const EXTENDS_IN_FIRST: u8 = 8;

/// The positions that two forms of one protein have in common, such as the whole protein, a tagged
/// one, a variant, or what a crystal shows. The error says why there are none.
pub fn shared_positions(first: &[u8], second: &[u8]) -> Result<Vec<(usize, usize)>, String> {
    let is_alike = |pairs: &[(usize, usize)], identity: f64| {
        let equal = pairs.iter().filter(|&&(x, y)| first[x] == second[y]).count();
        equal as f64 >= identity * pairs.len() as f64
    };
    let side_by_side = Vec::from_iter((0..first.len()).map(|at| (at, at)));
    if first == second || (first.len() == second.len() && is_alike(&side_by_side, 0.99)) {
        return Ok(side_by_side);
    }
    if first.len().saturating_mul(second.len()) > MOST_CELLS {
        let (length, most) = (first.len(), MOST_CELLS / first.len());
        return Err(format!(
            "its {length} residues can be aligned with up to {most}; compare it a part at a time"
        ));
    }
    let mut pairs = paired_positions(first, second, Ends::Local);
    if pairs.len() < SURE_OVERLAP.min(first.len().min(second.len()).div_ceil(2)).max(1)
        || !is_alike(&pairs, LEAST_IDENTITY)
    {
        return Err("the two are not forms of one protein".into());
    }
    // The best alignment stops at a loop that costs more than what lies beyond it gains.
    let piece = |ours: Range<usize>, theirs: Range<usize>| {
        let found = paired_positions(&first[ours.clone()], &second[theirs.clone()], Ends::Local);
        let found =
            Vec::from_iter(found.into_iter().map(|(x, y)| (x + ours.start, y + theirs.start)));
        (found.len() >= SHORTEST_PIECE && is_alike(&found, 0.85)).then_some(found)
    };
    while let Some(earlier) = piece(0..pairs[0].0, 0..pairs[0].1) {
        pairs.splice(..0, earlier);
    }
    while let (x, y) = pairs[pairs.len() - 1]
        && let Some(later) = piece(x + 1..first.len(), y + 1..second.len())
    {
        pairs.extend(later);
    }
    // A change in the last few residues is no tag.
    let ((x, y), (last_x, last_y)) = (pairs[0], pairs[pairs.len() - 1]);
    if x == y && x <= 2 {
        pairs.splice(..0, (0..x).zip(0..y));
    }
    if first.len() - last_x == second.len() - last_y && first.len() - last_x <= 3 {
        pairs.extend((last_x + 1..first.len()).zip(last_y + 1..));
    }
    Ok(pairs)
}

/// Where an alignment may start and end.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ends {
    /// At an end of either sequence.
    Overlap,
    /// Anywhere, so that each may have a tag of its own.
    Local,
}

/// The paired positions of the best alignment with affine gaps (Gotoh 1982).
pub(super) fn paired_positions(first: &[u8], second: &[u8], ends: Ends) -> Vec<(usize, usize)> {
    if first == second {
        return (0..first.len()).map(|position| (position, position)).collect();
    }
    let width = second.len() + 1;
    let mut moves = vec![0_u8; (first.len() + 1) * width];
    let mut best = vec![0; width];
    let mut gap_in_second = vec![i32::MIN / 2; width];
    let mut end = (0, 0, 0);
    for x in 1..=first.len() {
        let (mut diagonal, mut gap_in_first) = (0, i32::MIN / 2);
        for y in 1..width {
            let mut step = 0;
            let mut extend = |gap: &mut i32, opened_from: i32, flag: u8| {
                if *gap + GAP_EXTEND > opened_from + GAP_OPEN {
                    step |= flag;
                }
                *gap = (*gap + GAP_EXTEND).max(opened_from + GAP_OPEN);
            };
            extend(&mut gap_in_second[y], best[y], EXTENDS_IN_SECOND);
            extend(&mut gap_in_first, best[y - 1], EXTENDS_IN_FIRST);
            let paired = diagonal + if first[x - 1] == second[y - 1] { MATCH } else { MISMATCH };
            let (score, source) = (paired, FROM_DIAGONAL)
                .max((gap_in_second[y], FROM_GAP_IN_SECOND))
                .max((gap_in_first, FROM_GAP_IN_FIRST));
            let (score, source) =
                if ends == Ends::Local && score <= 0 { (0, START) } else { (score, source) };
            diagonal = std::mem::replace(&mut best[y], score);
            moves[x * width + y] = step | source;
            if ends == Ends::Local || x == first.len() || y == second.len() {
                end = end.max((score, x, y));
            }
        }
    }
    trace(&moves, width, end.1, end.2)
}

fn trace(moves: &[u8], width: usize, mut x: usize, mut y: usize) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    let mut open_gap = None;
    while x > 0 && y > 0 {
        let step = moves[x * width + y];
        let source = open_gap.unwrap_or(step & 3);
        let extends = match source {
            START => break,
            FROM_GAP_IN_SECOND => {
                x -= 1;
                EXTENDS_IN_SECOND
            }
            FROM_GAP_IN_FIRST => {
                y -= 1;
                EXTENDS_IN_FIRST
            }
            _ => {
                (x, y) = (x - 1, y - 1);
                pairs.push((x, y));
                0
            }
        };
        open_gap = (step & extends != 0).then_some(source);
    }
    pairs.reverse();
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_ends_beyond_long_loops_are_shared() {
        let (parts, linker) = (
            ["MQIFVKTL", "TGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQ", "HLVLRLRG"],
            "GGSGS".repeat(20),
        );
        let pairs = shared_positions(parts.join(&linker).as_bytes(), parts.concat().as_bytes());
        assert_eq!(pairs.unwrap().len(), parts.concat().len());
    }

    #[test]
    fn steps_over_missing_ends_and_loops() {
        let pairs = paired_positions(b"HHMKVLITGAWDEFRNQPSYC", b"MKVLITGARNQPSYCEE", Ends::Overlap);
        let expected: Vec<_> = (2..10).chain(14..21).zip(0..).collect();
        assert_eq!(pairs, expected);
    }
}
