//! Strands that the user knows, as records that need only `id` and `strands`.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::formats::FormatError;
use crate::formats::record::parse;

/// As much of a record as tells its strands.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct KnownStrands {
    id: String,
    /// The residues, if they are given.
    pub sequence: Option<String>,
    pub strands: Vec<[usize; 2]>,
}

/// Reads the strands of such records by id.
pub fn read(text: &str) -> Result<FxHashMap<String, KnownStrands>, FormatError> {
    let mut by_id = FxHashMap::default();
    for record in parse::<KnownStrands>(text)? {
        if let Some(earlier) =
            by_id.insert(record.id.clone(), record.clone()).filter(|earlier| *earlier != record)
        {
            return Err(FormatError::Content(format!(
                "two different records have the id {}",
                earlier.id
            )));
        }
    }
    Ok(by_id)
}
