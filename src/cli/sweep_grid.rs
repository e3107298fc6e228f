//! The grid of settings of a sweep.

use std::path::PathBuf;

use anyhow::{anyhow, ensure};
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Parser};
use itertools::Itertools;

use super::options::number_in;
use super::training::RecipeOptions;
use crate::batch::{Evidence, Method, ModelSetting, Setting};
use crate::esm::Precision;

const MOST_SETTINGS: usize = 1_000;

#[derive(clap::Args)]
pub struct Grid {
    /// Values to try; repeatable, and every combination is a setting. For models: model=builtin,esm2-35m,
    /// evidence=sequence,templates,templates+alignments+strands, max-template-identity, min-probability
    /// and precision. For libraries: max-e-value and the flags of `train library`, such as copies=1,2
    /// or meander=true [default: one library]
    #[arg(long, value_name = "FLAG=VALUES", value_parser = axis)]
    grid: Vec<Axis>,
}

/// Some values for one flag.
#[derive(Clone)]
struct Axis {
    flag: String,
    values: Vec<String>,
}

/// A flag with one of its values.
type Choice<'a> = (&'a str, &'a str);

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct LibraryPoint {
    #[command(flatten)]
    recipe: RecipeOptions,
    #[arg(long, value_parser = number_in(0.0..=1e9))]
    max_e_value: Option<f64>,
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct ModelPoint {
    #[arg(long, default_value = "builtin")]
    model: PathBuf,
    #[arg(long, value_parser = evidence)]
    evidence: Option<Evidence>,
    #[arg(long, value_parser = number_in(0.0..=100.0), default_value_t = ModelSetting::MAX_TEMPLATE_IDENTITY)]
    max_template_identity: f64,
    #[arg(long, value_parser = number_in(0.01..=1.0))]
    min_probability: Option<f64>,
    #[arg(long, value_enum, default_value_t)]
    precision: Precision,
}

fn evidence(text: &str) -> Result<Evidence, &'static str> {
    let mut evidence = Evidence::default();
    for kind in text.split('+') {
        match kind {
            "sequence" | "none" => {}
            "templates" => evidence.templates = true,
            "alignments" | "alignment" => evidence.alignments = true,
            "strands" | "known-strands" => evidence.strands = true,
            _ => {
                return Err(
                    "expected sequence, templates, alignments or strands, or several joined by +",
                );
            }
        }
    }
    Ok(evidence)
}

fn flags<Point: CommandFactory>() -> Vec<String> {
    Point::command().get_arguments().filter_map(|flag| flag.get_long().map(Into::into)).collect()
}

fn is_of_models(flag: &str) -> bool {
    flags::<ModelPoint>().iter().any(|known| known == flag)
}

/// `true` and `false` are for the flags that take no value.
fn parse<Point: Parser>(choices: &[Choice]) -> Result<Point, String> {
    let is_switch = |flag| {
        Point::command()
            .get_arguments()
            .any(|known| known.get_long() == Some(flag) && !known.get_action().takes_values())
    };
    let words = choices.iter().filter_map(|&(flag, value)| match value {
        "true" | "false" if is_switch(flag) => (value == "true").then(|| format!("--{flag}")),
        _ => Some(format!("--{flag}={value}")),
    });
    Point::try_parse_from(words).map_err(|error| match error.kind() {
        ErrorKind::TooManyValues => "expected true or false".into(),
        _ => match (std::error::Error::source(&error), error.get(ContextKind::ValidValue)) {
            (Some(cause), _) => cause.to_string(),
            (_, Some(ContextValue::Strings(values))) if values.is_empty() => {
                "expected a value".into()
            }
            (_, Some(values)) => format!("expected one of {values}"),
            _ => error.kind().to_string(),
        },
    })
}

fn axis(text: &str) -> Result<Axis, String> {
    let (typed, values) =
        text.split_once('=').ok_or("expected a flag and its values, such as copies=1,2")?;
    let (flag, known) = (
        typed.trim_matches([' ', '-']).replace('_', "-"),
        [flags::<ModelPoint>(), flags::<LibraryPoint>()],
    );
    if !known.concat().contains(&flag) {
        let [models, libraries] = known.map(|flags| flags.join(", "));
        return Err(format!(
            "{} is no flag of a grid. Models take {models}. Libraries take {libraries}",
            typed.trim()
        ));
    }
    let tidy = |value: &str| {
        if flag == "model" { value.trim().to_owned() } else { value.replace(' ', "") }
    };
    let values = Vec::from_iter(values.split(',').map(tidy).unique());
    for value in &values {
        let choice = [(flag.as_str(), value.as_str())];
        let parsed = if is_of_models(&flag) {
            parse::<ModelPoint>(&choice).map(drop)
        } else {
            parse::<LibraryPoint>(&choice).map(drop)
        };
        parsed.map_err(|problem| format!("{}={value}: {problem}", typed.trim()))?;
    }
    Ok(Axis { flag, values })
}

impl Grid {
    /// Unless the grid says otherwise, models get templates, and alignments if there are any.
    pub fn settings(&self, seed: u64, has_alignments: bool) -> anyhow::Result<Vec<Setting>> {
        let flags = self.grid.iter().map(|axis| axis.flag.as_str());
        ensure!(
            flags.clone().all_unique(),
            "--grid: give all values of a flag at once, as in copies=1,2"
        );
        let (of_models, of_libraries): (Vec<_>, Vec<_>) =
            flags.partition(|flag| is_of_models(flag));
        if let ([one, ..], [other, ..]) = (&of_models[..], &of_libraries[..]) {
            anyhow::bail!(
                "--grid: {one} is for models and {other} for libraries, so they need a sweep each"
            );
        }
        let choices =
            self.grid.iter().map(|axis| axis.values.iter().map(|value| (&*axis.flag, &**value)));
        let points = Vec::from_iter(choices.multi_cartesian_product().take(MOST_SETTINGS + 1));
        ensure!(points.len() <= MOST_SETTINGS, "a grid may have up to {MOST_SETTINGS} settings");
        let usual = Evidence { templates: true, alignments: has_alignments, strands: false };
        let setting = |choices: Vec<Choice>| {
            let method = if of_models.is_empty() {
                let point: LibraryPoint = parse(&choices).map_err(|problem| anyhow!(problem))?;
                Method::Library {
                    recipe: point.recipe.recipe(seed),
                    most_e_value: point.max_e_value,
                }
            } else {
                let point: ModelPoint = parse(&choices).map_err(|problem| anyhow!(problem))?;
                let mut model = ModelSetting::new(
                    &point.model,
                    point.precision,
                    point.evidence.unwrap_or(usual),
                )?;
                (model.max_template_identity, model.min_probability) =
                    (point.max_template_identity, point.min_probability);
                Method::Model(model)
            };
            // The name is that of a folder too.
            let name = choices
                .iter()
                .map(|(flag, value)| format!("{flag}={}", value.replace('/', "_")))
                .join(",");
            Ok(Setting { name: if name.is_empty() { "default".into() } else { name }, method })
        };
        let settings = points.into_iter().map(setting).collect::<anyhow::Result<Vec<_>>>()?;
        ensure!(
            settings.iter().map(|setting| &setting.name).all_unique(),
            "--grid: two models' paths differ only in / and _"
        );
        Ok(settings)
    }
}
