//! The paper's MAX method: the most likely parse by any grammar of a library.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use super::library::{Library, LibraryBuilder, Member};
use super::parse::{Engine, LONGEST_SEQUENCE, Parse, ParseError, ParseSettings, Score};
use super::rules::Grammar;
use super::significance;
use crate::align::Tail;
use crate::error::{Error, require};
use crate::formats::record::Record;
use crate::numbers;
use crate::protein::{Pairing, Sequence};
use crate::runtime::{Cluster, Resources, stop_if_interrupted};

const PROBABILITY_DECIMALS: i32 = 4;

/// Finds one sheet in a sequence, with the grammar that explains it best: the paper's MAX method.
/// Of equal grammars the first wins. The [crate](crate#grammars) has an example.
#[derive(Clone)]
pub struct GrammarPredictor {
    pub(crate) library: Arc<Library>,
    /// The wavefront and the reference parse with every grammar; the other engines skip those
    /// whose bound cannot win.
    pub(crate) settings: ParseSettings,
    probabilities: bool,
    most_e_value: Option<f64>,
    tail: Tail,
    resources: Resources,
}

/// A sheet that a grammar has found within a protein.
pub struct SheetMatch {
    pub grammar: String,
    pub range: std::ops::Range<usize>,
    pub pairing: Pairing,
    pub bits: f64,
    pub p_value: f64,
}

struct Hit {
    index: usize,
    member: Arc<Member>,
    parse: Parse,
}

impl GrammarPredictor {
    /// With some linear grammars over one alphabet.
    pub fn new<'a>(grammars: impl IntoIterator<Item = &'a Grammar>) -> Result<Self, Error> {
        let mut builder = LibraryBuilder::default();
        grammars.into_iter().try_for_each(|grammar| builder.add(grammar))?;
        Self::of_some(builder.build())
    }

    /// With those of some grammar files, library files or folders of them.
    pub fn open(paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<Self, Error> {
        let mut builder = LibraryBuilder::default();
        paths.into_iter().try_for_each(|path| builder.add_path(path.as_ref()))?;
        Self::of_some(builder.build())
    }

    fn of_some(library: Library) -> Result<Self, Error> {
        require!(library.size() > 0, "there is no grammar to predict with");
        Ok(Self::of_library(library))
    }

    pub(crate) fn of_library(library: Library) -> Self {
        let resources = Cluster::local().resources();
        Self {
            tail: significance::tail(&library, resources.vectors),
            library: library.into(),
            settings: ParseSettings::default(),
            probabilities: false,
            most_e_value: None,
            resources,
        }
    }

    /// Whether to give probabilities under the winning grammar, where its rank is at most 1.
    pub fn with_probabilities(self, probabilities: bool) -> Self {
        Self { probabilities, ..self }
    }

    /// Reports no sheet where the best hit has a higher E-value.
    pub fn with_max_e_value(self, most_e_value: Option<f64>) -> Result<Self, Error> {
        require!(most_e_value.is_none_or(|most| most >= 0.0), "an E-value is 0 or more");
        Ok(Self { most_e_value, ..self })
    }

    /// The record of one sequence, which is empty if no grammar can derive it.
    pub fn predict(&self, sequence: &Sequence) -> Result<Record, Error> {
        self.predict_on(sequence, &Cluster::alone(self.resources))
    }

    /// The same for letters just as they are, for grammars whose alphabet is not that of proteins.
    pub fn predict_letters(&self, id: &str, letters: &str) -> Result<Record, Error> {
        self.predict(&Sequence::unchecked(id, letters.into()))
    }

    /// The records of many, in their order, on the current rayon pool. One that fails stops no other.
    pub fn predict_many(&self, sequences: &[Sequence]) -> Vec<Result<Record, Error>> {
        self.resources
            .map(sequences, |sequence, share| self.predict_on(sequence, &Cluster::alone(share)))
    }

    /// All ranks share the one sequence. Collective.
    pub(crate) fn predict_on(
        &self,
        sequence: &Sequence,
        cluster: &Cluster,
    ) -> Result<Record, Error> {
        stop_if_interrupted();
        let codes = self.library.alphabet().encode(&sequence.residues)?;
        if codes.len() > LONGEST_SEQUENCE {
            return Err(ParseError::TooLong(codes.len()).into());
        }
        let bounds = self.library.bounds(&codes, cluster.resources().vectors);
        let stamped = |pairing: &Pairing| Record {
            grammars: Some(self.library.size()),
            max_e_value: self.most_e_value,
            sheetgram: Some(crate::VERSION.into()),
            ..Record::new(sequence, pairing).with_sheets()
        };
        let empty = || Ok(stamped(&Pairing::default()));
        let Some(Hit { index, member, parse }) = self.best_hit(&codes, &bounds, cluster)? else {
            return empty();
        };
        let pairing = parse.pairing(member.parser.grammar());
        let bias = if self.library.alphabet().is_protein() {
            significance::bias(&codes, &pairing)
        } else {
            0.0
        };
        let e_value = numbers::significant(
            significance::p_value(self.tail, bounds[index], codes.len(), bias),
            2,
        );
        if self.most_e_value.is_some_and(|most| e_value > most) {
            return empty();
        }
        let mut record = Record {
            score_bits: Some(parse.score.bits()),
            grammar: Some(member.name.clone()),
            e_value: Some(e_value),
            ..stamped(&pairing)
        };
        if self.probabilities {
            match member.parser.posterior(&codes, &parse, &self.settings, cluster) {
                Err(ParseError::Rank { .. }) => {}
                posterior => add_probabilities(&mut record, &posterior?),
            }
        }
        Ok(record)
    }

    /// Every sheet of a protein that has at most some P-value. The best is taken, and then both
    /// sides of it are searched again.
    pub(crate) fn domains(
        &self,
        codes: &[u8],
        most_p_value: f64,
        resources: Resources,
    ) -> Result<Vec<SheetMatch>, Error> {
        let (mut found, mut stretches) = (Vec::new(), Vec::from_iter(Some(0..codes.len())));
        let p_value = |bound, bias| significance::p_value(self.tail, bound, codes.len(), bias);
        while let Some(stretch) = stretches.pop() {
            let (part, start) = (&codes[stretch.clone()], stretch.start);
            let bounds = self.library.bounds(part, resources.vectors);
            if bounds.iter().max().is_none_or(|&best| p_value(best, 0.0) > most_p_value) {
                continue;
            }
            let Some(Hit { index, member, parse }) =
                self.best_hit(part, &bounds, &Cluster::alone(resources))?
            else {
                continue;
            };
            let pairing =
                parse.pairing(member.parser.grammar()).moved(|position| Some(start + position));
            // A grammar that marks no strand stands for all that it derives.
            let ends = pairing.strands.first().zip(pairing.strands.last());
            let range = ends.map_or(stretch.clone(), |(first, last)| first.start..last.end);
            stretches.extend(
                [start..range.start, range.end..stretch.end]
                    .into_iter()
                    .filter(|side| !side.is_empty()),
            );
            let p_value = p_value(bounds[index], significance::bias(codes, &pairing));
            found.push(SheetMatch {
                grammar: member.name.clone(),
                range,
                pairing,
                bits: parse.score.bits(),
                p_value,
            });
        }
        found.retain(|sheet| sheet.p_value <= most_p_value);
        Ok(found)
    }

    fn best_hit(
        &self,
        codes: &[u8],
        bounds: &[Score],
        cluster: &Cluster,
    ) -> Result<Option<Hit>, Error> {
        let tries_all = matches!(self.settings.engine, Engine::Wavefront | Engine::Reference);
        let mut queue: std::collections::BinaryHeap<_> =
            bounds.iter().enumerate().map(|(index, &bound)| (bound, Reverse(index))).collect();
        let mut best: Option<Hit> = None;
        while let Some((bound, Reverse(index))) = queue.pop() {
            let least = match &best {
                None => Score::IMPOSSIBLE.next(),
                Some(best) if index < best.index => best.parse.score,
                Some(best) => best.parse.score.next(),
            };
            if bound < least && !tries_all {
                break;
            }
            let member = self.library.member(index)?;
            if let Some(parse) =
                member.parser.best_parse_from(least, codes, &self.settings, cluster)?
            {
                best = Some(Hit { index, member, parse });
            }
        }
        Ok(best)
    }
}

fn add_probabilities(record: &mut Record, posterior: &crate::grammar::parse::Posterior) {
    let rounded = |probability: f64| numbers::decimals(probability.min(1.0), PROBABILITY_DECIMALS);
    for bridge in &mut record.bridges {
        bridge.probability = Some(rounded(posterior.bridge(bridge.i - 1, bridge.j - 1)));
    }
    let pairs = (0..record.length()).flat_map(|j| (0..j).map(move |i| [i, j]));
    record.set_pair_probabilities(pairs.map(|[i, j]| ([i, j], posterior.bridge(i, j))));
    record.strand_probabilities =
        Some((0..record.length()).map(|position| rounded(posterior.strand(position))).collect());
}
