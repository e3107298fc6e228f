//! The histidine tags by which proteins are purified. Unrelated proteins share them letter for letter.

use std::ops::Range;

use super::amino_acid::code;

const TAG: &str = "HHHHH";
/// Where thrombin, TEV, factor Xa, enterokinase and 3C protease cut a tag off.
const SITES: [&str; 5] = ["LVPRGS", "ENLYFQ", "IEGR", "DDDDK", "LEVLFQGP"];
/// Vectors put no more residues between the end of the chain, the tag and each site.
const LONGEST_LINKER: usize = 26;

/// The residues that a tag takes at the start of a chain. With `is_reversed` the chain is read backward.
fn tagged(codes: &[u8], is_reversed: bool) -> usize {
    let end_of = |motif: &str, start: usize| {
        let mut motif = Vec::from_iter(motif.bytes().map(code));
        if is_reversed {
            motif.reverse();
        }
        let mut windows = codes[start..].windows(motif.len()).take(LONGEST_LINKER + 1);
        Some(start + windows.position(|window| window == motif)? + motif.len())
    };
    let Some(mut end) = end_of(TAG, 0) else { return 0 };
    end += codes[end..].iter().take_while(|&&next| next == code(b'H')).count();
    while let Some(later) = SITES.iter().filter_map(|site| end_of(site, end)).min() {
        end = later;
    }
    end
}

/// What is left of a chain without a tag at either end.
pub fn untagged(codes: &[u8]) -> Range<usize> {
    let start = tagged(codes, false);
    start..codes.len() - tagged(&Vec::from_iter(codes[start..].iter().rev().copied()), true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_go_with_their_linkers_and_histidines_within_stay() {
        let protein = "MQIFVKTLTGKTITLEVEPSDTIENVKAKHHHHHHIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQ";
        for (before, after) in [
            ("", ""),
            ("MGSSHHHHHHSSGLVPRGS", ""),
            ("MHHHHHHSSGLVPRGSGMKETAAAKFERQHMDSPDLGTDDDDK", "HHHHHH"),
            ("", "ENLYFQGLEHHHHHHHHS"),
        ] {
            let codes = Vec::from_iter([before, protein, after].concat().bytes().map(code));
            assert_eq!(
                untagged(&codes),
                before.len()..before.len() + protein.len(),
                "{before}{after}"
            );
        }
        assert!(untagged(&[code(b'H'); 9]).is_empty());
    }
}
