//! DSSP's classic output (Kabsch and Sander 1983).

use std::io::BufRead;

use super::entry::check_size;
use super::residue_table::{self, Layout, Residue};
use crate::formats::FormatError;
use crate::formats::lines::{Line, Lines};
use crate::protein::Chain;

const LAYOUT: Layout = Layout { shift: 0, wide_start: 148 };
const COORDINATE_COLUMNS: [usize; 3] = [115, 122, 129];
const COUNT: &str = "TOTAL NUMBER OF RESIDUES";

fn is_heading(line: &str) -> bool {
    line.trim_start().starts_with("#  RESIDUE")
}

/// Whether a line can only be of such a file.
pub fn is_telling(line: &str) -> bool {
    line.starts_with("====")
        || line.contains(COUNT)
        || is_heading(line)
        || Residue::parse(&Line { number: 0, text: line.to_owned() }, LAYOUT).is_ok()
}

/// Reads every chain. Their ids are `entry` followed by the chain's name.
pub fn read(mut lines: Lines<impl BufRead>, entry: &str) -> Result<Vec<Chain>, FormatError> {
    let mut promised: Option<usize> = None;
    let starts_with_rows = lines.peek()?.is_some_and(|line| Residue::parse(line, LAYOUT).is_ok());
    if !starts_with_rows {
        while let Some(line) = lines.next_if(|text| !is_heading(text))? {
            if line.text.contains(COUNT) {
                promised = line.text.get(..5).and_then(|count| count.trim().parse().ok());
            }
        }
        lines.next().transpose()?;
    }
    let mut residues = Vec::new();
    for line in lines {
        let line = line?;
        let mut residue = Residue::parse(&line, LAYOUT)?;
        let coordinate = |start: usize| line.text.get(start..start + 7)?.trim().parse().ok();
        if let [Some(x), Some(y), Some(z)] = COORDINATE_COLUMNS.map(coordinate) {
            residue.position = Some([x, y, z]);
        }
        residues.push(residue);
        check_size(residues.len()).map_err(|problem| line.error(problem))?;
    }
    let found = residues.iter().filter(|residue| residue.letter.is_some()).count();
    if found == 0 {
        return Err(FormatError::Content("it has no table of residues as DSSP writes it".into()));
    }
    if let Some(promised) = promised.filter(|&promised| promised > residues.len()) {
        let problem =
            format!("it is cut short: the header counts {promised} residues, and {found} follow");
        return Err(FormatError::Content(problem));
    }
    Ok(residue_table::chains(entry, &residues).into_iter().map(|(chain, _)| chain).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protein::{Bridge, Orientation};

    fn read(text: &[u8], entry: &str) -> Result<Vec<Chain>, FormatError> {
        Ok(crate::formats::structures::read(text, entry)?.chains)
    }

    const TABLE: &str = "  #  RESIDUE AA STRUCTURE BP1 BP2  ACC
 1001    1 A M  E     -Ab10061008A   0
 1002    2 A a  E     -A 1005   0A   0
 1003        !              0   0    0
 1004    9 A X  E     -     0   0A   0
 1005   10 A a  E     -A 1002   0A   0
 1006   11 A V  E     -A 1001   0A   0
 1007        !*             0   0    0
 1008    1 B W  B     -b 1001   0A   0
 1009    2 B P  P           0   0    0
";

    #[test]
    fn reads_breaks_cysteines_and_partners_that_run_together() {
        let chains = read(TABLE.as_bytes(), "1abc").unwrap();
        let [first, second] = &chains[..] else { panic!("expected two chains") };
        assert_eq!((&*first.sequence.id, &*first.sequence.residues), ("1abcA", "MCXCV"));
        assert_eq!(first.pairing.strands, [0..2, 2..5]);
        let bridge = |i, j| Bridge::new(i, j, Orientation::Antiparallel);
        assert_eq!(first.pairing.bridges, [bridge(0, 4), bridge(1, 3)]);
        assert_eq!(first.bonded_outside, [0]);
        assert_eq!(
            (&*first.interchain_bridges[0].chain, second.interchain_bridges.len()),
            ("B", 1)
        );
        assert_eq!((second.pairing.strands.len(), second.pairing.bridges.len()), (1, 0));
    }

    #[test]
    fn needs_no_heading_and_finds_offset_partners() {
        let rows = TABLE.split_once('\n').unwrap().1;
        let renumbered: String = rows.lines().map(|row| format!("    {}\n", &row[4..])).collect();
        assert_eq!(read(renumbered.as_bytes(), "x").unwrap(), read(TABLE.as_bytes(), "x").unwrap());
    }

    #[test]
    fn the_wide_columns_of_version_3_count() {
        let row = |number: usize, labels: [&str; 2], partner: usize| {
            let (start, [label, author]) = ("----> ---> > V  E     -A --->   0A", labels);
            format!("{start:148}{label:>5}{author:>10}{number:11}{:11}{partner:11}{:11}\n", 1, 0)
        };
        let rows = [
            row(110_001, ["AA", "XY"], 110_003),
            row(110_002, ["AA", "XY"], 110_004),
            row(110_003, ["AA", "XY"], 110_001),
            row(110_004, ["AB", "XY"], 110_002),
        ];
        let chains = read(rows.concat().as_bytes(), "").unwrap();
        assert_eq!((&*chains[0].name, &*chains[1].name), ("XY", "XY2"));
        assert_eq!((chains[0].pairing.bridges.len(), chains[1].interchain_bridges[0].j), (1, 1));
    }

    #[test]
    fn a_file_cut_short_is_refused() {
        let text = format!("   61  1  4  4  0 TOTAL NUMBER OF RESIDUES\n{TABLE}");
        assert!(read(text.as_bytes(), "x").unwrap_err().to_string().contains("cut short"));
        let error = read(&TABLE.as_bytes()[..100], "x").unwrap_err();
        assert!(matches!(error, FormatError::Line { line: 3, .. }), "{error}");
    }
}
