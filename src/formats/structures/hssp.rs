//! HSSP (Sander and Schneider 1991): a structure with the sequences aligned to it.

use std::io::BufRead;

use super::residue_table::{self, Layout, Residue};
use crate::formats::FormatError;
use crate::formats::lines::{Line, Lines};
use crate::protein::{AlignedRow, Alignment, Chain};

const LAYOUT: Layout = Layout { shift: 1, wide_start: 122 };
const RESIDUE_COLUMN: usize = 14;
const STRUCTURE_COLUMNS: std::ops::Range<usize> = 17..26;
const FIRST_ALIGNED_COLUMN: usize = 51;
const SEQUENCES_PER_BLOCK: usize = 70;

/// The rows of each block of aligned sequences. There is at least one, and all have the same residues.
fn blocks(mut lines: Lines<impl BufRead>) -> Result<Vec<Vec<Line>>, FormatError> {
    let mut blocks: Vec<Vec<Line>> = Vec::new();
    let mut is_whole = false;
    while let Some(line) = lines.next().transpose()? {
        is_whole |= line.text.starts_with("//") || line.text.starts_with("## SEQUENCE PROFILE");
        if !line.text.starts_with("## ALIGNMENTS") {
            continue;
        }
        lines.next_if(|text| text.trim_start().starts_with("SeqNo"))?;
        let mut block = Vec::new();
        while let Some(row) = lines.next_if(|text| !text.starts_with(['#', '/']))? {
            block.push(row);
        }
        if let Some(first) = blocks.first().filter(|first| first.len() != block.len()) {
            let (rows, expected) = (block.len(), first.len());
            return Err(
                line.error(format!("this block has {rows} residues, but the first has {expected}"))
            );
        }
        let letter = |row: &Line| row.text.as_bytes().get(RESIDUE_COLUMN).copied();
        let mut beside_first = block.iter().zip(blocks.first().into_iter().flatten());
        if let Some((row, _)) = beside_first.find(|(row, first)| letter(row) != letter(first)) {
            return Err(
                row.error("this block of the alignment has another residue here than the first")
            );
        }
        blocks.push(block);
    }
    if !is_whole || blocks.first().is_none_or(Vec::is_empty) {
        return Err(FormatError::Content("its ALIGNMENTS section is missing or cut short".into()));
    }
    Ok(blocks)
}

/// Reads the alignment alone, with all chains one after another.
pub fn read_alignment(lines: Lines<impl BufRead>) -> Result<Alignment, FormatError> {
    let blocks = blocks(lines)?;
    let letter = |line| Ok(Residue::parse(line, LAYOUT)?.letter.unwrap_or(b'-'));
    let columns = blocks[0].iter().map(letter).collect::<Result<Vec<_>, FormatError>>()?;
    let all_rows = Vec::from_iter(0..columns.len());
    Ok(alignment(AlignedRow { name: "structure".into(), columns }, &all_rows, &blocks))
}

/// Reads every chain, each with its alignment. Their ids are `entry` followed by the chain's name.
pub fn read(lines: Lines<impl BufRead>, entry: &str) -> Result<Vec<Chain>, FormatError> {
    let blocks = blocks(lines)?;
    let first = &blocks[0];
    if first
        .iter()
        .all(|line| line.text.get(STRUCTURE_COLUMNS).is_none_or(|states| states.trim().is_empty()))
    {
        log::warn!("{entry}: its HSSP file has no secondary structure, so no sheet is known");
    }
    let residues = first.iter().map(|line| Residue::parse(line, LAYOUT));
    let chains = residue_table::chains(entry, &residues.collect::<Result<Vec<_>, _>>()?);
    let with_alignment = |(mut chain, rows): (Chain, Vec<usize>)| {
        let key = AlignedRow {
            name: chain.sequence.id.clone(),
            columns: chain.sequence.residues.clone().into(),
        };
        chain.alignment = Some(alignment(key, &rows, &blocks));
        chain
    };
    Ok(chains.into_iter().map(with_alignment).collect())
}

/// The chain, then each sequence that is aligned to it. Sequences run down the columns.
fn alignment(key: AlignedRow, table_rows: &[usize], blocks: &[Vec<Line>]) -> Alignment {
    let aligned = (0..blocks.len() * SEQUENCES_PER_BLOCK).filter_map(|index| {
        let block = &blocks[index / SEQUENCES_PER_BLOCK];
        let column = FIRST_ALIGNED_COLUMN + index % SEQUENCES_PER_BLOCK;
        let letter = |&row: &usize| block[row].text.as_bytes().get(column).copied().unwrap_or(b' ');
        let columns: Vec<u8> = table_rows.iter().map(letter).collect();
        let is_aligned = columns.iter().any(u8::is_ascii_alphabetic);
        is_aligned.then(|| AlignedRow { name: (index + 1).to_string(), columns })
    });
    Alignment { rows: std::iter::once(key).chain(aligned).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &[u8], entry: &str) -> Result<Vec<Chain>, FormatError> {
        Ok(crate::formats::structures::read(text, entry)?.chains)
    }

    const FILE: &str = "HSSP       HOMOLOGY DERIVED SECONDARY STRUCTURE OF PROTEINS
## ALIGNMENTS    1 -    3
 SeqNo  PDBNo AA STRUCTURE BP1 BP2  ACC NOCC  VAR  ....:....1
     1   16 B I  E     -a  104   0A   1    2    2  V L
     2   17 B a  E     -a  105   0A   1    2    2  c .
     3   18 B G              0   0    1    2    2  g G
     4   19 B V  E     -a  101   0A   1    2    2  I
     5   20 B T  E     -a  102   0A   1    2    2  S
//
";

    #[test]
    fn reads_offset_partners_and_aligned_sequences() {
        let chain = read(FILE.as_bytes(), "1abc").unwrap().remove(0);
        assert_eq!(chain.sequence.residues, "ICGVT");
        let bridges: Vec<_> = chain.pairing.bridges.iter().map(|b| (b.i, b.j)).collect();
        assert_eq!(bridges, [(0, 3), (1, 4)]);
        let rows = chain.alignment.unwrap().rows;
        let rows: Vec<&[u8]> = rows.iter().map(|row| &row.columns[..]).collect();
        assert_eq!(rows, [b"ICGVT", b"VcgIS", b"L.G  "]);
    }

    #[test]
    fn long_chain_names_stand_at_the_right() {
        let widened = |line: &str| match line.get(12..13) {
            Some("B") => format!("{:122}{:>5}{:>10}\n", line.replace(" B ", " > "), "B", "BBB"),
            _ => format!("{line}\n"),
        };
        let text = String::from_iter(FILE.lines().map(widened));
        assert_eq!(read(text.as_bytes(), "1abc").unwrap()[0].sequence.id, "1abcBBB");
    }

    #[test]
    fn a_block_of_another_protein_is_refused() {
        let block = &FILE[FILE.find("##").unwrap()..];
        let text = FILE.replace("//\n", &block.replace("B G", "B W"));
        let error = read(text.as_bytes(), "1abc").unwrap_err();
        assert!(error.to_string().starts_with("line 13: this block"));
    }

    #[test]
    fn a_file_cut_short_is_refused() {
        assert!(read(FILE.trim_end_matches("//\n").as_bytes(), "1abc").is_err());
    }
}
