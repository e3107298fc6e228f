//! A table with one row for each protein, to screen many by.

use itertools::Itertools;

use crate::formats::record::Record;
use crate::formats::tables::table::line;

pub(super) const HEADER: &str = "id\tlength\tstrands\tbridges\tsheets\ttopology\tmotifs\tprobability\ttemplate\ttemplate_e_value\tdescription\n";

/// A field that has a value for each sheet or motif parts them by spaces.
pub(super) fn row(record: &Record) -> String {
    // A record that was read from a file may be without them.
    if record.motifs.is_none() {
        return row(&record.clone().with_sheets());
    }
    let sheets = record.sheets.as_deref().unwrap_or_default();
    let counts = [record.length(), record.strands.len(), record.bridges.len(), sheets.len()];
    let template = record.templates.iter().flatten().next();
    line(itertools::chain!(
        [record.id.clone()],
        counts.map(|count| count.to_string()),
        [
            sheets.iter().map(|sheet| &sheet.topology).join(" "),
            record.motifs.iter().flatten().join(" "),
            sheets.iter().filter_map(|sheet| sheet.probability).join(" "),
        ],
        template.map(|best| [best.id.clone(), format!("{:?}", best.e_value)]).unwrap_or_default(),
        [record.description.clone()],
    ))
}
