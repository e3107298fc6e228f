//! FASTA, one record at a time.

use std::io::BufRead;
use std::path::Path;

use itertools::Itertools;

use crate::error::Error;
use crate::formats::lines::{LONGEST, Lines};
use crate::formats::{FormatError, input};
use crate::protein::Sequence;

/// A record as it stands in the file.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct FastaRecord {
    /// The first word of the header.
    pub id: String,
    /// The rest of the header.
    pub description: String,
    /// The lines after the header, without white space.
    pub text: String,
    /// The header's line, counted from 1.
    pub line: usize,
    /// Where each line of `text` ends.
    line_ends: Vec<usize>,
    /// Whether the first line is one long run of letters, which no title is.
    starts_with_residues: bool,
}

impl FastaRecord {
    /// Its proteins, with the line and the id in any error.
    pub fn placed_proteins(&self) -> impl Iterator<Item = Result<Sequence, Error>> + use<> {
        let line = self.line;
        self.proteins().into_iter().map(move |(id, protein)| {
            protein.map_err(|error| Error::Invalid(format!("line {line}: {id}: {error}")))
        })
    }

    /// The proteins that it holds, each with its id: one, or the chains of a complex.
    pub fn proteins(&self) -> Vec<(String, Result<Sequence, Error>)> {
        let bounds = [0].iter().chain(&self.line_ends).tuple_windows();
        let mut lines = Vec::from_iter(bounds.map(|(&start, &end)| &self.text[start..end]));
        let mut id = self.id.clone();
        // PIR has a title between the header and the residues.
        if let Some((kind @ ("P1" | "F1" | "DL" | "DC" | "RL" | "RC"), name)) =
            self.id.split_once(';')
            && self.text.ends_with('*')
            && lines.len() > 1
        {
            lines.drain(..usize::from(!self.starts_with_residues));
            id = if name.is_empty() { kind } else { name }.to_owned();
        }
        // ProteinMPNN starts all designs of a run alike, and numbers them further on.
        if id.ends_with(',') {
            let is_number = |field: &&str| field.starts_with("sample=") || field.starts_with("id=");
            id += self.description.split(", ").find(is_number).unwrap_or_default();
            id.truncate(id.trim_end_matches(',').len().max(1));
        }
        // Boltz and Chai name the kind of each molecule.
        if let Some(kind) =
            self.id.split('|').take(2).find_map(molecule).filter(|_| self.id.contains('|'))
        {
            return vec![(id, Err(Sequence::refusal_of(kind)))];
        }
        let text = without_states(lines);
        let chains = text.split(':').flat_map(|part| part.split('/'));
        let chains = Vec::from_iter(chains.filter(|chain| !chain.is_empty()));
        let protein = |id: String, text: &str| {
            let described = |protein| Sequence { description: self.description.clone(), ..protein };
            let sequence = Sequence::from_text(&id, text).map(described);
            (id, sequence)
        };
        match chains[..] {
            [] | [_] => vec![protein(id, &chains.concat())],
            _ => (1..)
                .zip(chains)
                .map(|(number, chain)| protein(format!("{id}_{number}"), chain))
                .collect(),
        }
    }
}

impl Sequence {
    /// Every protein of a FASTA file, gzipped or not. Ids stay as they are, even if they repeat.
    /// It fails if the file is empty, or at a record that is no protein.
    pub fn read(path: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        Self::read_each(path)?.into_iter().collect()
    }

    /// The same, where a record that is no protein stops no other.
    pub fn read_each(path: impl AsRef<Path>) -> Result<Vec<Result<Self, Error>>, Error> {
        Self::each_in(path.as_ref(), input::open(path.as_ref())?)
    }

    /// The same for the text of such a file.
    pub fn from_fasta(text: &str) -> Result<Vec<Result<Self, Error>>, Error> {
        Self::each_in(Path::new("the FASTA text"), text.as_bytes())
    }

    fn each_in(path: &Path, text: impl BufRead) -> Result<Vec<Result<Self, Error>>, Error> {
        let mut proteins = Vec::new();
        for record in Reader::new(text) {
            let record = record.map_err(|error| Error::file(path, error))?;
            let placed = record.placed_proteins();
            proteins
                .extend(placed.map(|protein| protein.map_err(|error| Error::file(path, error))));
        }
        if proteins.is_empty() {
            Err(Error::file(path, "it has no sequences"))
        } else {
            Ok(proteins)
        }
    }
}

fn molecule(kind: &str) -> Option<&'static str> {
    match &*kind.to_lowercase() {
        "ccd" | "smiles" | "ligand" | "glycan" => Some("a ligand"),
        "dna" | "rna" => Some("DNA or RNA"),
        _ => None,
    }
}

/// The residues, where their secondary structure follows them all or each of their lines.
fn without_states(mut lines: Vec<&str>) -> String {
    // Confidences may follow too.
    lines.retain(|line| !line.bytes().all(|byte| byte.is_ascii_digit()));
    let has_only_states =
        |text: &str| text.bytes().all(|byte| b"HGIEBTSPCL-.".contains(&byte.to_ascii_uppercase()));
    let is_states = |text: &str| {
        let letters = || text.bytes().map(|byte| byte.to_ascii_uppercase());
        has_only_states(text)
            && letters().any(|letter| b"CL-.".contains(&letter))
            && 2 * letters().dedup().count() <= text.len()
    };
    if !lines.last().is_some_and(|line| has_only_states(line)) {
        return lines.concat();
    }
    let (first, second) = lines.split_at(lines.len() / 2);
    let alternate = |skipped| lines.iter().copied().skip(skipped).step_by(2).collect();
    let found = [[first.concat(), second.concat()], [alternate(0), alternate(1)]].into_iter().find(
        |[residues, states]: &[String; 2]| {
            let has_letters = states.contains(char::is_alphabetic);
            residues.len() == states.len()
                && has_letters
                && is_states(states)
                && !is_states(residues)
        },
    );
    found.map_or_else(|| lines.concat(), |[residues, _]| residues)
}

pub struct Reader<R> {
    lines: Lines<R>,
    failed: bool,
}

impl<R: BufRead> Reader<R> {
    pub fn new(reader: R) -> Self {
        Self::from_lines(Lines::new(reader))
    }

    pub fn from_lines(lines: Lines<R>) -> Self {
        Self { lines, failed: false }
    }

    fn read_record(&mut self) -> Result<Option<FastaRecord>, FormatError> {
        while self.lines.next_if(is_comment)?.is_some() {}
        let Some(header) = self.lines.next().transpose()? else { return Ok(None) };
        let Some(title) = header.text.trim().strip_prefix('>').map(str::trim_start) else {
            return Err(header.error("expected a FASTA header, such as \">name\""));
        };
        let (id, description) = title.split_once(char::is_whitespace).unwrap_or((title, ""));
        let (mut text, mut line_ends) = (String::new(), Vec::new());
        let mut starts_with_residues = false;
        while let Some(line) = self.lines.next_if(|line| !line.trim_start().starts_with('>'))? {
            if !is_comment(&line.text) {
                starts_with_residues |= text.is_empty()
                    && line.text.len() >= 20
                    && line.text.trim().bytes().take(60).all(|byte| byte.is_ascii_alphabetic());
                match line.text.bytes().fold(true, |so_far, byte| so_far & byte.is_ascii_graphic())
                {
                    true => text += &line.text,
                    false => text.extend(line.text.split_whitespace()),
                }
                line_ends.push(text.len());
            }
            if text.len() > LONGEST {
                return Err(header.error(format!("a record may have up to {} MiB", LONGEST >> 20)));
            }
        }
        Ok(Some(FastaRecord {
            id: if id.is_empty() { format!("line{}", header.number) } else { id.to_owned() },
            description: description.trim().to_owned(),
            text,
            line: header.number,
            line_ends,
            starts_with_residues,
        }))
    }
}

fn is_comment(line: &str) -> bool {
    line.starts_with([';', '#'])
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<FastaRecord, FormatError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        let record = self.read_record();
        self.failed = record.is_err();
        record.transpose()
    }
}

/// One record, with the sequence on one line.
pub fn entry(id: &str, text: &str) -> String {
    format!(">{id}\n{text}\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_ending_gives_the_same_records() {
        for ending in ["\n", "\r\n", "\r"] {
            let text = "; note\n\n>a one\nMK V\n\nLI\n>\n>c\nW".replace('\n', ending);
            let records: Vec<_> = Reader::new(text.as_bytes()).map(Result::unwrap).collect();
            let fields: Vec<_> = records.iter().map(|r| (&*r.id, &*r.text, r.line)).collect();
            assert_eq!(fields, [("a", "MKVLI", 3), ("line7", "", 7), ("c", "W", 8)]);
        }
    }

    #[test]
    fn what_design_tools_and_databases_write_is_read_or_named() {
        for (text, expected) in [
            (">a\nMKV:LI/W\n//", "a_1 MKV, a_2 LI, a_3 W"),
            (">T=0.1, sample=2, score=0.8\nMKV", "T=0.1,sample=2 MKV"),
            (">gb1, score=1.5\nMKV", "gb1 MKV"),
            (">P1;CRAB\nALPHA CRYSTALLIN\nMKV*", "CRAB MKV"),
            (">P1;a\nMTYKLILNGKTLKGETTTEA\nVD*", "a MTYKLILNGKTLKGETTTEAVD"),
            (">a\nMKVLIW\ncceeec\n987789", "a MKVLIW"),
            (">a\nMKVLIW\nCCEEEC\nDRAF\nHHH-", "a MKVLIWDRAF"),
            (">a\nMKVLIW\nHHHHHH", "a MKVLIWHHHHHH"),
            (">B|smiles\nCCCCN", "B|smiles it is no protein sequence, but a ligand"),
        ] {
            let proteins = Reader::new(text.as_bytes()).next().unwrap().unwrap().proteins();
            let mut shown = proteins.into_iter().map(|(id, sequence)| {
                format!(
                    "{id} {}",
                    sequence.map_or_else(|error| error.to_string(), |protein| protein.residues)
                )
            });
            assert_eq!(shown.join(", "), expected);
        }
    }

    #[test]
    fn text_before_the_first_header_is_one_error() {
        let results: Vec<_> = Reader::new("MKV\nLI\n".as_bytes()).collect();
        assert!(matches!(results[..], [Err(FormatError::Line { line: 1, .. })]));
    }
}
