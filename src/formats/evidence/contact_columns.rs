//! Which columns of a list of contacts hold what.

/// The names of scores, the best first. Probabilities come late, since they saturate.
const SCORES: &[&str] =
    &["cn", "ssco", "score", "apc", "coupling", "prob", "conf", "weight", "p", "contact"];
/// R turns `#i` into `X.i`.
const POSITIONS: &[&str] =
    &["pos", "position", "res", "resi", "resid", "resnum", "residue", "index", "idx", "x"];
const LETTERS: &[&str] = &["a", "aa", "id", "letter", "resname", "i", "j"];
/// What marks a column as that of the first residue, and of the second.
const SIDES: [[&str; 4]; 2] = [["i", "first", "1", "a"], ["j", "second", "2", "b"]];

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
    ["d", "rank", "pvalue", "evalue"].contains(&name) || name.contains("dist")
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
            |column: usize| row.get(column).is_some_and(|field| field.parse::<f32>().is_ok());
        let both = |stems: &[&str], holds_numbers: bool| {
            let column = |marks: [&str; 4]| {
                let is_it = |name: &str| {
                    let mut stem = marks
                        .iter()
                        .filter_map(|mark| name.strip_suffix(mark).or(name.strip_prefix(mark)));
                    marks[..2].contains(&name) || stem.any(|stem| stems.contains(&stem))
                };
                (0..names.len()).find(|&at| is_it(&names[at]) && is_number(at) == holds_numbers)
            };
            Some([column(SIDES[0])?, column(SIDES[1])?])
        };
        let positions = both(POSITIONS, true)?;
        let others =
            (0..names.len()).filter(|at| !positions.contains(at) && !names[*at].is_empty());
        let (others, texts): (Vec<_>, Vec<_>) = others.partition(|&at| is_number(at));
        let score_among = |columns: &[usize]| {
            SCORES.iter().find_map(|word| {
                let has_word = |at: &usize| {
                    names[*at] == *word || (word.len() > 2 && names[*at].contains(word))
                };
                columns.iter().copied().find(has_word)
            })
        };
        let distance = || others.iter().copied().find(|&at| is_distance(&names[at]));
        // A score that is no number in the first row is still the score, and is then refused.
        let named = score_among(&others).or_else(|| score_among(&texts)).or_else(distance);
        let score = match (named, &others[..]) {
            (None, [_, _, ..]) => {
                let usual =
                    Self::of_width(row.len(), header).filter(|usual| usual.positions == positions);
                return Some(usual.ok_or("name one of its columns score".into()));
            }
            (named, others) => named.or(others.first().copied()),
        };
        let letters = both(LETTERS, false).or_else(|| both(POSITIONS, false));
        // CCMpred's top_couplings.py counts from 0. So does GREMLIN_CPP, which writes `2` beside `Y3`.
        let is_ccmpred = header.iter().any(|name| ["#i", "x.i"].contains(&&*name.to_lowercase()))
            && names.iter().any(|name| name == "confidence");
        let number_in = |column: usize| {
            row.get(column)?.trim_matches(|c: char| !c.is_ascii_digit()).parse::<usize>().ok()
        };
        let numbers = letters.and_then(|[first, _]| number_in(first).zip(number_in(positions[0])));
        let is_gremlin = numbers.is_some_and(|(named, given)| named.checked_sub(1) == Some(given));
        Some(Ok(Self {
            positions,
            letters,
            score,
            is_distance: score.is_some() && score == distance(),
            origin: usize::from(!is_ccmpred && !is_gremlin),
        }))
    }
}
