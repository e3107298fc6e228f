//! Which columns of a list of contacts hold what.

/// The names of scores, the best first. Probabilities come late, since they saturate.
const SCORES: [&str; 9] = ["cn", "ssco", "score", "apc", "coupling", "prob", "conf", "weight", "p"];
const POSITIONS: [&str; 9] =
    ["pos", "position", "res", "resi", "resid", "resnum", "residue", "index", "idx"];
const LETTERS: [&str; 5] = ["a", "aa", "id", "letter", "resname"];
/// What marks a column as that of the first residue, and of the second.
const SIDES: [[&str; 3]; 2] = [["i", "1", "a"], ["j", "2", "b"]];

#[derive(Clone, Copy, Debug)]
pub struct Columns {
    pub positions: [usize; 2],
    pub letters: Option<[usize; 2]>,
    pub score: Option<usize>,
    /// Whether a lower score means closer.
    pub is_distance: bool,
    /// The number of the first residue.
    pub origin: usize,
}

/// `Pos_1` is `pos1`.
fn plain(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

fn is_distance(name: &str) -> bool {
    name == "d" || name.contains("dist")
}

impl Columns {
    /// The layouts that their width tells: `i j`, `i j score`, RR's `i j 0 8 p` and its form with ten
    /// distance bins, the six fields of FreeContact and plmc, and GREMLIN's seven.
    pub fn of_width(width: usize, header: &[String]) -> Option<Self> {
        let (positions, letters, score) = match width {
            2 => ([0, 1], None, None),
            3 | 13 => ([0, 1], None, Some(2)),
            5 => ([0, 1], None, Some(4)),
            6 => ([0, 2], Some([1, 3]), Some(5)),
            7 => ([0, 1], Some([2, 3]), Some(5)),
            _ => return None,
        };
        let name = score.and_then(|score| header.get(score));
        let is_distance = name.is_some_and(|name| is_distance(&plain(name)));
        Some(Self { positions, letters, score, is_distance, origin: 1 })
    }

    /// `None` unless the header names both residues. `row` is the first row below it.
    pub fn named(header: &[String], row: &[String]) -> Option<Result<Self, String>> {
        let names = Vec::from_iter(header.iter().map(|name| plain(name)));
        let is_number =
            |column: usize| row.get(column).is_some_and(|own| own.parse::<f32>().is_ok());
        let both = |stems: &[&str], holds_numbers: bool| {
            let column = |marks: [&str; 3]| {
                let is_it = |name: &str| {
                    let mut stem = marks
                        .iter()
                        .filter_map(|mark| name.strip_suffix(mark).or(name.strip_prefix(mark)));
                    name == marks[0] || stem.any(|stem| stems.contains(&stem))
                };
                (0..names.len()).find(|&at| is_it(&names[at]) && is_number(at) == holds_numbers)
            };
            Some([column(SIDES[0])?, column(SIDES[1])?])
        };
        let positions = both(&POSITIONS, true)?;
        let others =
            (0..names.len()).filter(|at| !positions.contains(at) && !names[*at].is_empty());
        let others = Vec::from_iter(others.filter(|&at| is_number(at)));
        let named = |word: &&str| {
            let has_word =
                |at: &usize| names[*at] == *word || (word.len() > 2 && names[*at].contains(word));
            others.iter().copied().find(has_word)
        };
        let distance = || others.iter().copied().find(|&at| is_distance(&names[at]));
        let score = match (SCORES.iter().find_map(named).or_else(distance), &others[..]) {
            (None, [_, _, ..]) => {
                let usual =
                    Self::of_width(row.len(), header).filter(|own| own.positions == positions);
                return Some(usual.ok_or("name one of its columns score".into()));
            }
            (named, others) => named.or(others.first().copied()),
        };
        Some(Ok(Self {
            positions,
            letters: both(&LETTERS, false).or_else(|| both(&POSITIONS, false)),
            score,
            is_distance: score.is_some() && score == distance(),
            // CCMpred's top_couplings.py writes this header, and counts from 0.
            origin: usize::from(!header.starts_with(&["#i", "j", "confidence"].map(String::from))),
        }))
    }
}
