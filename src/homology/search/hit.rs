//! One domain that a search has found.

use serde::{Deserialize, Serialize};

use super::Prepared;
use super::query::{DomainQuery, Match};
use crate::formats::record::{Record, RecordBridge};
use crate::numbers::{decimals, significant};
use crate::protein::Sequence;

/// A stretch of a target that resembles a query, as `search --format jsonl` writes it. Positions
/// count from 1 along the target, and ranges include both ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hit {
    /// The query's id.
    pub query: String,
    /// The target's id.
    pub id: String,
    /// The rest of the target's FASTA header.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// The first and last residue of the hit.
    pub range: [usize; 2],
    /// The log-odds that they are homologous to the query.
    pub score_bits: f64,
    /// How many hits as good a database of as many unrelated proteins would give.
    pub e_value: f64,
    /// The query's strands, carried over to the target.
    pub strands: Vec<[usize; 2]>,
    /// The query's bridges, carried over to the target.
    pub bridges: Vec<RecordBridge>,
    /// The residues within `range`.
    pub residues: String,
    /// How it lines up with the query, unless that is a grammar.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alignment: Option<HitAlignment>,
    /// The grammar that found it, if one did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grammar: Option<String>,
    /// The language model that compared the residues, if one did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The release that found it.
    pub sheetgram: String,
}

/// A hit beside its query, with `-` for gaps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HitAlignment {
    /// The first and last aligned residue of the query.
    pub query_range: [usize; 2],
    /// The numbers of those two in the query's structure, if it is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query_residue_numbers: Option<[String; 2]>,
    /// The percentage of paired residues that are equal.
    pub identity: f64,
    /// The query's row.
    pub query: String,
    /// The target's row.
    pub target: String,
}

impl Hit {
    /// `part` is the target with only the residues of the match.
    pub(super) fn new(
        query: &Prepared,
        part: Sequence,
        found: Match,
        targets: usize,
        model: Option<&str>,
    ) -> Self {
        let Record { strands, bridges, .. } = Record::new(&part, &found.pairing);
        let alignment = match query {
            Prepared::Domain(query) => Some(HitAlignment::new(query, &part, &found)),
            Prepared::Grammars(..) => None,
        };
        Self {
            query: query.id().into(),
            id: part.id,
            description: part.description,
            range: [found.range.start + 1, found.range.end],
            score_bits: decimals(found.bits, 1),
            e_value: significant(found.p_value * targets as f64, 2),
            strands,
            bridges,
            residues: part.residues,
            alignment,
            grammar: found.grammar,
            model: model.map(str::to_owned),
            sheetgram: crate::VERSION.into(),
        }
    }
}

impl HitAlignment {
    fn new(query: &DomainQuery, part: &Sequence, Match { pairs, range, .. }: &Match) -> Self {
        let DomainQuery { sequence: query, residue_numbers, .. } = query;
        let (mut rows, mut next, mut equal) = ([String::new(), String::new()], [pairs[0][0], 0], 0);
        for &[i, j] in pairs {
            let ends = [i + 1, j + 1 - range.start];
            let [in_query, in_target] =
                [&query.residues[next[0]..ends[0]], &part.residues[next[1]..ends[1]]];
            // A step has extra residues on one side at most, and they come before the pair.
            let width = in_query.len().max(in_target.len());
            rows[0] += &format!("{in_query:->width$}");
            rows[1] += &format!("{in_target:->width$}");
            equal += usize::from(in_query.bytes().last() == in_target.bytes().last());
            next = ends;
        }
        let ([query, target], identity) =
            (rows, decimals(100.0 * equal as f64 / pairs.len() as f64, 1));
        let query_range = [pairs[0][0] + 1, next[0]];
        let query_residue_numbers =
            residue_numbers.as_ref().map(|numbers| query_range.map(|at| numbers[at - 1].clone()));
        Self { query_range, query_residue_numbers, identity, query, target }
    }
}
