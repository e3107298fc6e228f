//! Lists of chains: PDB_SELECT, PISCES, or one id a line.

use std::io::BufRead;

use indexmap::IndexMap;

use super::lines::Lines;
use super::{FormatError, structure};

/// mmCIF allows so many characters in a chain's name.
const LONGEST_CHAIN_NAME: usize = 4;

/// A chain of a structure, as a list names it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct ChainId {
    /// The id as the list spells it, such as `1FASA`.
    pub id: String,
    /// The entry's four characters, or else the name of its file, in lower case.
    pub entry: String,
    /// The chain's name, in which case matters; `None` means the entry's first chain.
    pub chain: Option<String>,
}

impl ChainId {
    /// Reads `1fasA`, `1FAS_A` or `pdb_00001fas_A`. For other structures it reads a file's name
    /// with a digit or an ending, and perhaps a chain: `AF-P12345-F1-model_v4` or `mine.pdb:B`.
    pub(super) fn parse(id: &str) -> Option<Self> {
        let (file, chain) =
            id.split_once(':').map_or((id, None), |(file, chain)| (file, Some(chain)));
        let (stem, endings) = file.split_once('.').unwrap_or((file, ""));
        let has_ending = endings.split('.').any(|ending| structure::ENDINGS.contains(&ending));
        let (entry, own_chain) = pdb_id(if has_ending { stem } else { file }).or_else(|| {
            let is_name = stem.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
                && stem.contains(char::is_alphabetic)
                && (has_ending
                    || (endings.is_empty() && stem.contains(|c: char| c.is_ascii_digit())));
            is_name.then_some((stem, ""))
        })?;
        let chain = chain.unwrap_or(own_chain);
        chain.chars().all(char::is_alphanumeric).then(|| Self {
            id: id.to_owned(),
            entry: entry.to_lowercase(),
            chain: (!chain.is_empty()).then(|| chain.to_owned()),
        })
    }
}

fn pdb_id(id: &str) -> Option<(&str, &str)> {
    let short = ["pdb_0000", "PDB_0000", "pdb"].iter().find_map(|start| id.strip_prefix(start));
    let (entry, rest) = short.unwrap_or(id).split_at_checked(4)?;
    let chain = rest.strip_prefix(['_', '.', '-']).unwrap_or(rest);
    let is_id = entry.starts_with(|c: char| c.is_ascii_digit())
        && chain.len() <= LONGEST_CHAIN_NAME
        && entry.chars().chain(chain.chars()).all(|c| c.is_ascii_alphanumeric());
    is_id.then_some((entry, chain))
}

/// Reads a list. A chain that it repeats, in any spelling, is kept once.
pub fn read(reader: impl BufRead) -> Result<Vec<ChainId>, FormatError> {
    let mut chains = IndexMap::new();
    for line in Lines::new(reader) {
        let line = line?;
        let fields = line.text.split(|c: char| c.is_whitespace() || ",;\"".contains(c));
        let fields: Vec<&str> = fields.filter(|field| !field.is_empty()).collect();
        if fields.first().is_none_or(|first| first.starts_with('#')) {
            continue;
        }
        match ids(&fields) {
            Some(ids) => ids.into_iter().for_each(|id| {
                chains.entry((id.entry.clone(), id.chain.clone())).or_insert(id);
            }),
            None if fields[0].contains("E+") => {
                return Err(line.error("a spreadsheet has turned an id such as 1E10 into a number"));
            }
            None if chains.is_empty() => {} // A title or the names of the columns.
            None => return Err(line.error("expected a chain such as 1fasA")),
        }
    }
    if chains.is_empty() {
        return Err(FormatError::Content("it lists no chain such as 1fasA".into()));
    }
    Ok(chains.into_values().collect())
}

fn ids(fields: &[&str]) -> Option<Vec<ChainId>> {
    let is_pdb_id = |field: &&str| field.contains(char::is_alphabetic) && pdb_id(field).is_some();
    let id = match *fields {
        _ if fields.iter().all(is_pdb_id) => {
            return fields.iter().map(|id| ChainId::parse(id)).collect();
        }
        // PDB_SELECT starts each row with its threshold, and pandas with its number.
        [number, id, ..] if number.parse::<u32>().is_ok() && is_pdb_id(&id) => {
            return ids(&fields[1..fields.len().min(3)]);
        }
        [entry, chain, ..] if entry.len() == 4 && chain.len() == 1 && pdb_id(entry).is_some() => {
            format!("{entry}{chain}")
        }
        [entry, chain]
            if chain.len() <= LONGEST_CHAIN_NAME
                && chain.chars().all(char::is_alphabetic)
                && ChainId::parse(entry).is_some_and(|id| id.chain.is_none()) =>
        {
            format!("{entry}:{chain}")
        }
        [id] => id.to_owned(),
        // A title may start with a word such as PDB40.
        [id, ..] if pdb_id(id).is_some() || id.contains(['-', '_', '.', ':']) => id.to_owned(),
        _ => return None,
    };
    Some(vec![ChainId::parse(&id)?])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str) -> Vec<String> {
        let name = |id: ChainId| format!("{} {}", id.entry, id.chain.unwrap_or_default());
        read(text.as_bytes()).unwrap().into_iter().map(name).collect()
    }

    #[test]
    fn the_kinds_of_list_agree() {
        for text in [
            "#thrsh ID naa\n   25  1FASA  61  1.8\n   25  3ARCx  40  1.9\n   25  1FASA  61  1.8\n",
            "PDBchain len method\n1FASA 61 XRAY\n3ARCx 40 XRAY\n",
            "entry,chain\n1fas,A\n,\n\"3arc\",\"x\"\n",
            "PDB40 chains\n,entry,chain\n999,1fas,A\n1000,3arc,x\n",
            "1fas_A\n3arc:x\n1FAS.A\n",
            "1fasA, 3arcx\n",
            "pdb_00001fas_A\npdb3arc.ent.gz:x\n",
        ] {
            assert_eq!(names(text), ["1fas A", "3arc x"], "{text}");
        }
    }

    #[test]
    fn models_and_long_chain_names_can_be_listed() {
        assert_eq!(
            names("id\nAF-P12345-F1-model_v4\nmine.pdb:B\n4v4bAAA\n4v4b,BC\n"),
            ["af-p12345-f1-model_v4 ", "mine B", "4v4b AAA", "4v4b BC"]
        );
    }

    #[test]
    fn a_row_that_is_no_chain_is_named() {
        for text in ["1fasA\n../etc\n", "entry,chain\n1.00E+10,A\n"] {
            assert!(
                matches!(read(text.as_bytes()), Err(FormatError::Line { line: 2, .. })),
                "{text}"
            );
        }
    }
}
