//! Lists of chains: PDB_SELECT, PISCES, tables with a header, or one id a line.

use std::io::BufRead;

use indexmap::IndexMap;

use super::table;
use crate::formats::structures::{self, LONGEST_CHAIN_NAME, pdb_id};
use crate::formats::{FormatError, input};

/// The words that name the two columns, the best first.
const ENTRY_COLUMNS: &[&str] =
    &["pdbchain", "pdb", "pdbid", "entry", "structure", "file", "id", "ids"];
const CHAIN_COLUMNS: &[&str] = &["chain", "chains", "asym"];

/// A chain of a structure, as a list names it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct ChainId {
    /// The id as the list spells it, such as `1FASA`.
    pub id: String,
    /// The entry's four characters in lower case, or else the name of its file without the ending.
    pub entry: String,
    /// The chain's name, in which case matters; `None` means the entry's first chain.
    pub chain: Option<String>,
}

impl ChainId {
    /// Reads `1fasA`, `1FAS_A` or `pdb_00001fas_A`. For other structures it reads a file's name
    /// with a digit or an ending, and perhaps a chain: `AF-P12345-F1-model_v4` or `mine.pdb:B`.
    pub fn parse(id: &str) -> Option<Self> {
        let (file, chain) =
            id.split_once(':').map_or((id, None), |(file, chain)| (file, Some(chain)));
        let is_name = file.starts_with(char::is_alphanumeric)
            && file.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
        let is_no_word = file.contains(char::is_alphabetic)
            && (file.contains(|c: char| c.is_ascii_digit())
                || chain.is_some_and(|c| !c.is_empty()));
        let (entry, own_chain) = match (input::name_and_ending(file.as_ref()), pdb_id(file)) {
            ((name, ending), _) if is_name && structures::ENDINGS.contains(&&*ending) => (name, ""),
            (_, Some((entry, chain))) => (entry.to_lowercase(), chain),
            _ if is_name && is_no_word => (file.to_owned(), ""),
            _ => return None,
        };
        let chain = chain.unwrap_or(own_chain);
        let is_chain = chain.chars().all(char::is_alphanumeric);
        is_chain.then(|| Self {
            id: id.to_owned(),
            entry,
            chain: (!chain.is_empty()).then(|| chain.to_owned()),
        })
    }

    /// From two columns. The first may hold the chain too.
    fn joined(entry: &str, chain: &str) -> Option<Self> {
        let Some(alone) = Self::parse(entry) else {
            return Self::parse(&format!("{entry}:{chain}"));
        };
        match chain {
            _ if alone.chain.is_some() || chain.is_empty() => Some(alone),
            _ if entry.len() == 4 => Self::parse(&format!("{entry}{chain}")),
            _ => Self::parse(&format!("{entry}:{chain}")),
        }
    }
}

/// The columns of a table, from its header.
struct Header {
    width: usize,
    entry: usize,
    chain: Option<usize>,
}

impl Header {
    fn new(line: &str) -> Option<Self> {
        let names = table::fields(line);
        let (chain, width) = (table::column(&names, CHAIN_COLUMNS), names.len());
        let others =
            names.iter().enumerate().map(|(at, name)| if Some(at) == chain { "" } else { name });
        let entry = table::column(&Vec::from_iter(others), ENTRY_COLUMNS).or(chain)?;
        Some(Self { width, entry, chain: chain.filter(|&chain| chain != entry) })
    }

    fn id(&self, line: &str) -> Option<ChainId> {
        let fields = Some(table::fields(line)).filter(|fields| fields.len() <= self.width)?;
        let chain = self.chain.and_then(|column| fields.get(column));
        ChainId::joined(fields.get(self.entry)?, chain.map_or("", String::as_str))
    }
}

/// Reads a list. A chain that it repeats, in any spelling, is kept once.
pub fn read(reader: impl BufRead) -> Result<Vec<ChainId>, FormatError> {
    let (mut chains, mut header, mut titles) = (IndexMap::new(), None::<Header>, Vec::new());
    for line in table::lines(reader) {
        let line = line?;
        let fields = line.text.split(|c: char| c.is_whitespace() || ",;\"".contains(c));
        let fields = Vec::from_iter(
            fields.filter(|field| !field.is_empty()).take_while(|field| !field.starts_with('#')),
        );
        let in_columns = header.as_ref().and_then(|header| header.id(&line.text));
        match in_columns.map(|id| vec![id]).or_else(|| ids(&fields)) {
            Some(ids) => {
                for id in ids {
                    chains.entry((id.entry.clone(), id.chain.clone())).or_insert(id);
                }
            }
            None if line.text.contains("E+") => {
                return Err(line.error("a spreadsheet has turned an id such as 1E10 into a number"));
            }
            None if chains.is_empty()
                && let Some(named) = Header::new(&line.text) =>
            {
                (header, titles) = (Some(named), Vec::new())
            }
            None if chains.is_empty() && header.is_none() => titles.push(line),
            None => {
                return Err(
                    line.error("expected one chain such as 1fasA, or a file such as mine.pdb")
                );
            }
        }
    }
    if chains.is_empty() {
        return Err(FormatError::Content("it lists no chain such as 1fasA".into()));
    }
    for title in titles {
        log::warn!("line {} of the list is taken for a title: {}", title.number, title.text);
    }
    Ok(chains.into_values().collect())
}

/// The chains of a row that has no header.
fn ids(fields: &[&str]) -> Option<Vec<ChainId>> {
    let is_pdb_id = |field: &&str| field.contains(char::is_alphabetic) && pdb_id(field).is_some();
    let is_chain = |field: &str| {
        field.len() == 1
            || (field.len() <= LONGEST_CHAIN_NAME && field.contains(char::is_alphabetic))
    };
    let is_letter = |field: &&str| field.len() == 1 && field.contains(char::is_alphabetic);
    let id = match *fields {
        _ if fields.iter().all(is_pdb_id) => {
            return fields.iter().map(|id| ChainId::parse(id)).collect();
        }
        // PDB_SELECT starts each row with its threshold, and pandas with its number.
        [number, id, ..] if number.parse::<u32>().is_ok() && is_pdb_id(&id) => {
            return ids(&fields[1..fields.len().min(3)]);
        }
        [id] => ChainId::parse(id),
        // A title may start with a word such as PDB40.
        [first, ..] if pdb_id(first).is_none() && !first.contains(['-', '_', '.', ':']) => None,
        [entry, _, ref rest @ ..] if entry.len() == 4 && rest.iter().any(is_pdb_id) => None,
        // A letter further on may be the chain, or the method.
        [entry, next, ref rest @ ..]
            if entry.len() == 4 && !is_chain(next) && rest.iter().any(is_letter) =>
        {
            None
        }
        [entry, next, ..] => ChainId::joined(entry, if is_chain(next) { next } else { "" }),
        [] => None,
    };
    Some(vec![id?])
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
            "pdb,length,chains\n1fas,61,A\n3arc,40,x\n",
            "1fasA, 3arcx # toxins\n",
            "Chain ID,length,PDB ID\nA,61,1fas\nx,40,3arc\n",
            "List of PDB chains\n1fas A 61\n3arc x 40\n",
            "pdb_00001fas_A\npdb3arc:x\n",
        ] {
            assert_eq!(names(text), ["1fas A", "3arc x"], "{text}");
        }
    }

    #[test]
    fn models_and_long_chain_names_can_be_listed() {
        assert_eq!(
            names(
                "id\nAF-P12345-F1-model_v4\nmine.pdb:B\n4v4bAAA\n4v4b,B1,9\nT1.2.cif.gz\n1ppn_v2.pdb\n"
            ),
            ["AF-P12345-F1-model_v4 ", "mine B", "4v4b AAA", "4v4b B1", "T1.2 ", "1ppn_v2 "]
        );
        assert_eq!(names("entry,chain\ntoxin,E\nmine,A\n"), ["toxin E", "mine A"]);
    }

    #[test]
    fn a_row_that_is_no_chain_is_named() {
        for text in [
            "1fasA\n../etc\n",
            "entry,chain\n1.00E+10,A\n",
            "entry,chain\n???,A\n",
            "1fasA\n1tii,2.2,E\n",
            "1fasA\n1dlh A 1fas A\n",
        ] {
            assert!(
                matches!(read(text.as_bytes()), Err(FormatError::Line { line: 2, .. })),
                "{text}"
            );
        }
    }
}
