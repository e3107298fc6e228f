//! One HTML page for many proteins, which needs no other file and no network.
//!
//! Only the first protein's pictures stand in it as they are. The others' are packed, and the page
//! unpacks the one that is chosen, so that thousands stay small and open at once.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};

use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use super::pictures::Picture;
use super::{printable, sheet_text};
use crate::error::Error;
use crate::evaluate::{Comparison, Counts, Measures};
use crate::formats::record::Record;
use crate::formats::zlib;
use crate::wording::some_of;

/// The title of each column of the list after the id, and what it means.
const COLUMNS: [[&str; 2]; 7] = [
    ["Length", "Residues"],
    ["Strands", "Strands"],
    ["Bridges", "Pairs of residues"],
    ["Widest", "Strands across the widest sheet"],
    ["Prob.", "The mean probability of the bridges"],
    ["E-value", "The E-value of the best grammar"],
    ["F1", "Bridge F1 against the truth"],
];

const SCRIPTS: [&str; 3] =
    [include_str!("list.js"), include_str!("pictures.js"), include_str!("map.js")];

/// One protein's part of a page. Any thread or rank can make it.
#[derive(Serialize, Deserialize)]
pub struct Section {
    id: String,
    cells: [Option<String>; COLUMNS.len()],
    packed: Vec<u8>,
}

impl Section {
    /// `pictures` are those of [`super::pictures::of_protein`].
    pub fn new(record: &Record, truth: Option<&Comparison>, pictures: &[Picture]) -> Self {
        let id = printable(&record.id);
        let counts = truth.map(|truth| truth.counts(record));
        let markup = html! {
            h2 { (id) }
            p {
                (sheet_text::summary(record)) br;
                @if let Some(wiring) = sheet_text::wiring(record) { (wiring) br; }
                small { (sheet_text::origin(record)) " " a href={"#id=" (utf8_percent_encode(&id, NON_ALPHANUMERIC))} { "link" } }
            }
            @if let Some(Counts { bridges, .. }) = counts {
                p { "Bridges: " (bridges.right) " right, " (bridges.predicted - bridges.right) " wrong, " (bridges.actual - bridges.right) " missed" }
            }
            @if let Some(Comparison { truth, is_observed, .. }) = truth.filter(|own| own.truth.id != record.id || own.is_observed.contains(&false)) {
                p { small { "Compared with " (printable(&truth.id)) ", which has " (is_observed.iter().filter(|&&has| has).count()) " of these residues." } }
            }
            @if let Some(templates) = record.templates.as_ref().filter(|all| !all.is_empty()) {
                details {
                    summary { "Templates: " (printable(&some_of(&Vec::from_iter(templates.iter().map(|template| &template.id).unique())))) }
                    ol { @for template in templates { li { (sheet_text::template(template)) } } }
                }
            }
            @if let Some(advice) = sheet_text::advice(record) { p { small { (advice) } } }
            @for picture in pictures {
                figure {
                    figcaption {
                        (picture.caption)
                        @if picture.name == "map" {
                            button data-zoom="2" { "Zoom in" } button data-zoom="0.5" { "Zoom out" } button data-zoom="0" { "Whole map" }
                        }
                        button data-save=(picture.name) { "Save SVG" }
                    }
                    (picture.inline())
                }
            }
        };
        let probabilities: Option<f64> =
            record.bridges.iter().map(|bridge| bridge.probability).sum();
        let sheets = record.in_sheets().sheets();
        let widest = sheets.iter().filter_map(|sheet| Some(sheet.strands.last()?.place + 1)).max();
        let [length, strands, bridges, widest] =
            [record.length(), record.strands.len(), record.bridges.len(), widest.unwrap_or(0)]
                .map(|count| Some(count.to_string()));
        let mean = probabilities
            .filter(|_| !record.bridges.is_empty())
            .map(|sum| sum / record.bridges.len() as f64);
        let f1 = counts
            .filter(|counts| counts.bridges.predicted + counts.bridges.actual > 0.0)
            .map(|counts| Measures::new(&counts).0["bridge_f1"]);
        let [mean, f1] = [mean, f1].map(|value| value.map(|value| format!("{value:.2}")));
        let e_value = record.e_value.map(|value| format!("{value:?}"));
        let cells = [length, strands, bridges, widest, mean, e_value, f1];
        Self { id, cells, packed: zlib::pack(&markup.0) }
    }
}

/// Writes a page as its proteins come. Only their rows of the list stay in memory.
pub struct Page<W> {
    out: W,
    listed: Vec<(Section, String)>,
    /// The id of each protein that has no record, and the reason.
    unlisted: Vec<[String; 2]>,
}

impl Record {
    /// One HTML page with a list of some records and the pictures of each, as `--html` writes it.
    pub fn page(records: &[Self]) -> Result<String, Error> {
        let mut page = Page::new(Vec::new())?;
        for record in records {
            page.add(Section::new(record, None, &record.pictures(None)?), &record.description)?;
        }
        Ok(String::from_utf8_lossy(&page.finish()?).into_owned())
    }
}

impl<W: Write> Page<W> {
    pub fn new(mut out: W) -> io::Result<Self> {
        let head = html! {
            (DOCTYPE) (PreEscaped("<html lang=\"en\">"))
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
            meta name="generator" content={"sheetgram " (crate::VERSION)};
            title { "β-sheets" }
            style { (PreEscaped(include_str!("page.css"))) }
        };
        out.write_all(head.0.as_bytes())?;
        Ok(Self { out, listed: Vec::new(), unlisted: Vec::new() })
    }

    /// Mentions a protein that has no record.
    pub fn add_failure(&mut self, id: &str, reason: &str) {
        self.unlisted.push([id, reason].map(printable));
    }

    /// Adds a protein. The list shows its description after its id.
    pub fn add(&mut self, mut section: Section, description: &str) -> io::Result<()> {
        let packed = std::mem::take(&mut section.packed);
        if self.listed.is_empty() {
            write!(self.out, "<main>{}</main>", zlib::unpack(&packed)?)?;
        }
        self.listed.push((section, printable(description)));
        let data = html! { script type="application/zlib" id={"packed-" (self.listed.len())} { (BASE64_STANDARD.encode(packed)) } };
        writeln!(self.out, "{}", data.0)
    }

    /// Writes the list and ends the page.
    pub fn finish(mut self) -> io::Result<W> {
        let end = html! {
            (self.list())
            div #tip role="status" hidden {}
            script { @for part in SCRIPTS { (PreEscaped(part)) } }
        };
        writeln!(self.out, "{}", end.0)?;
        Ok(self.out)
    }

    fn list(&self) -> Markup {
        let is_used = |&column: &usize| {
            self.listed.iter().any(|(section, _)| section.cells[column].is_some())
        };
        let columns = Vec::from_iter((0..COLUMNS.len()).filter(is_used));
        html! {
            nav {
                input type="search" aria-label="Find" placeholder={"Find among " (self.listed.len()) " proteins"};
                @if !self.unlisted.is_empty() {
                    details #failures {
                        summary { "Failed: " (some_of(&Vec::from_iter(self.unlisted.iter().map(|[id, _]| id)))) }
                        dl { @for [id, reason] in &self.unlisted { dt { (id) } dd { (reason) } } }
                    }
                }
                table {
                    thead { tr {
                        th title="The order of the input" { button { "#" } }
                        th { button { "Protein" } }
                        @for &column in &columns { th title=(COLUMNS[column][1]) { button { (COLUMNS[column][0]) } } }
                    } }
                    tbody {
                        @for (number, (Section { id, cells, .. }, description)) in (1..).zip(&self.listed) {
                            tr {
                                td { (number) }
                                td title=(description) { a href={"#" (number)} { (id) } " " small { (description) } }
                                @for &column in &columns { td { (cells[column].as_deref().unwrap_or("")) } }
                            }
                        }
                    }
                }
            }
        }
    }
}
