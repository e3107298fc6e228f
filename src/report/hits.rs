//! The hits of a search, in each format.

use std::fmt::Write as _;
use std::io::{self, Write};

use itertools::Itertools;

use super::list::ListWriter;
use super::{RecordFormat, gff3, printable, strand_label};
use crate::formats::sequences::fasta;
use crate::formats::tables::table;
use crate::homology::search::Hit;
use crate::protein::amino_acid::{BLOSUM62, code};
use crate::wording::counted;

const HEADER: &str = "query\tid\tfirst\tlast\tscore_bits\te_value\tquery_first\tquery_last\tidentity\tgrammar\tstrands\tbridges\tdescription\tquery_first_residue\tquery_last_residue\n";
/// Above this E-value, the text says that hits may be chance.
const SURE: f64 = 0.01;
const COLUMNS_PER_LINE: usize = 80;

/// Writes the hits of each query.
pub fn write<'a, W: Write>(
    out: W,
    format: RecordFormat,
    results: impl Iterator<Item = (&'a str, &'a [Hit])>,
) -> io::Result<W> {
    let mut writer = if format == RecordFormat::Tsv {
        ListWriter::new(out, [HEADER, "", ""])
    } else {
        format.writer(out)
    };
    let mut numbers = 1..;
    for (query, hits) in results {
        if format == RecordFormat::Text {
            writer.write(&text(query, hits))?;
            continue;
        }
        for (hit, number) in hits.iter().zip(&mut numbers) {
            writer.write(&match format {
                RecordFormat::Tsv => row(hit),
                RecordFormat::Gff3 => gff3::hit_features(hit, number),
                RecordFormat::Fasta => {
                    let Hit { id, query, e_value, description, .. } = hit;
                    let title = format!(
                        "{id}/{} query={query} e_value={e_value:?} {description}",
                        span(hit.range)
                    );
                    fasta::entry(title.trim_end(), &hit.residues)
                }
                _ => serde_json::to_string(hit)?,
            })?;
        }
    }
    writer.finish()
}

fn span([first, last]: [usize; 2]) -> String {
    format!("{first}-{last}")
}

fn residue_numbers(hit: &Hit) -> Option<&[String; 2]> {
    hit.alignment.as_ref()?.query_residue_numbers.as_ref()
}

fn row(hit: &Hit) -> String {
    let aligned = hit.alignment.as_ref().map(|alignment| {
        let [first, last] = alignment.query_range;
        [first.to_string(), last.to_string(), alignment.identity.to_string()]
    });
    // Without the brackets a spreadsheet would take one range for a date.
    let strands = hit.strands.iter().map(|strand| format!("[{}]", span(*strand))).join("");
    let bridges = hit.bridges.iter().map(|bridge| format!("[{}:{}]", bridge.i, bridge.j)).join("");
    table::line(itertools::chain!(
        [hit.query.clone(), hit.id.clone()],
        hit.range.map(|end| end.to_string()),
        [hit.score_bits.to_string(), format!("{:?}", hit.e_value)],
        aligned.unwrap_or_default(),
        [hit.grammar.clone().unwrap_or_default(), strands, bridges, hit.description.clone()],
        residue_numbers(hit).cloned().unwrap_or_default(),
    ))
}

fn text(query: &str, hits: &[Hit]) -> String {
    let mut text = format!("Query {}: {}\n", printable(query), counted(hits.len(), "hit"));
    if !hits.is_empty() {
        let _ = writeln!(text, "\n{:>9} {:>7}  {:<11} target", "E-value", "bits", "range");
    }
    let first_unsure = hits.iter().position(|hit| hit.e_value > SURE);
    for (index, hit) in hits.iter().enumerate() {
        if first_unsure == Some(index) {
            let _ = writeln!(text, "  ---- with an E-value over {SURE}, these may be chance ----");
        }
        let name = printable(format!("{} {}", hit.id, hit.description).trim_end());
        let _ = writeln!(
            text,
            "{:>9.1e} {:>7.1}  {:<11} {name}",
            hit.e_value,
            hit.score_bits,
            span(hit.range)
        );
    }
    for hit in hits {
        let _ = write!(
            text,
            "\n> {} {}: E-value {:.1e}",
            printable(&hit.id),
            span(hit.range),
            hit.e_value
        );
        text.extend(
            hit.alignment.iter().map(|alignment| format!(", {:.0}% identical", alignment.identity)),
        );
        let positions = hit.alignment.as_ref().map(|own| own.query_range.map(|at| at.to_string()));
        let numbers = residue_numbers(hit).filter(|&numbers| Some(numbers) != positions.as_ref());
        text.extend(
            numbers.map(|ends| {
                format!(" to residues {} of the structure", printable(&ends.join("-")))
            }),
        );
        text.extend(hit.grammar.iter().map(|name| format!(", by {}", printable(name))));
        text += &format!(", {}\n{}", counted(hit.bridges.len(), "bridge"), alignment(hit));
    }
    text
}

/// The query above the target, with what they share between them, and the strands below.
fn alignment(hit: &Hit) -> String {
    let target = hit.alignment.as_ref().map_or(&hit.residues, |alignment| &alignment.target);
    let residues_before =
        |row: &str, column: usize| row[..column].bytes().filter(|&letter| letter != b'-').count();
    let mut position = hit.range[0] - 1;
    let strands = String::from_iter(target.chars().map(|letter| {
        position += usize::from(letter != '-');
        let strand =
            hit.strands.iter().position(|&[first, last]| (first..=last).contains(&position));
        strand.filter(|_| letter != '-').map_or(' ', strand_label)
    }));
    let mut lines = Vec::new();
    for start in (0..target.len()).step_by(COLUMNS_PER_LINE) {
        let columns = start..target.len().min(start + COLUMNS_PER_LINE);
        let numbered = |name: &str, first: usize, row: &str| {
            format!(
                "  {name:<7}{:>6} {}",
                first + residues_before(row, start),
                &row[columns.clone()]
            )
        };
        if let Some(alignment) = &hit.alignment {
            let pairs =
                alignment.query[columns.clone()].bytes().zip(target[columns.clone()].bytes());
            lines.push(numbered("query", alignment.query_range[0], &alignment.query));
            lines.push(format!("{:16}{}", "", String::from_iter(pairs.map(likeness))));
        }
        lines.push(numbered("target", hit.range[0], target));
        lines.extend(
            (!hit.strands.is_empty()).then(|| format!("  {:<14}{}", "strands", &strands[columns])),
        );
    }
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}

/// As BLAST shows it: the letter if both have it, and `+` if one often stands in for the other.
fn likeness((one, other): (u8, u8)) -> char {
    let score =
        BLOSUM62.get(usize::from(code(one))).and_then(|row| row.get(usize::from(code(other))));
    match score {
        Some(_) if one == other => one.into(),
        Some(1..) => '+',
        _ => ' ',
    }
}
