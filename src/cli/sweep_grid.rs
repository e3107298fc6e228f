//! The grid of settings of a sweep.

use anyhow::{anyhow, ensure};
use clap::Parser;
use itertools::Itertools;

use super::options::number_in;
use super::training::RecipeOptions;
use crate::batch::GridPoint;

const MOST_SETTINGS: usize = 1_000;

#[derive(clap::Args)]
pub struct Grid {
    /// Values for max-e-value or for a flag of `train library`, such as copies=1,2 or
    /// meander=true; repeatable, and every combination is tried
    #[arg(long, value_name = "FLAG=VALUES", value_parser = axis)]
    grid: Vec<Axis>,
}

/// Some choices for one flag, each as `flag=value`.
#[derive(Clone)]
struct Axis(Vec<String>);

/// What one point of the grid may set.
#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Point {
    #[command(flatten)]
    recipe: RecipeOptions,
    #[arg(long, value_parser = number_in(0.0..=1e9))]
    max_e_value: Option<f64>,
}

impl Point {
    fn new(choices: &[&String]) -> Result<Self, String> {
        let flag = |choice: &&String| match choice.split_once('=') {
            Some((flag, "true" | "false")) => format!("--{flag}"),
            _ => format!("--{choice}"),
        };
        let (unset, set): (Vec<_>, Vec<_>) =
            choices.iter().partition(|choice| choice.ends_with("=false"));
        let parse = |choices: Vec<&String>| Self::try_parse_from(choices.iter().map(flag));
        parse([&set[..], &unset[..]].concat()).and_then(|_| parse(set)).map_err(|error| {
            let text = error.to_string();
            text.lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned()
        })
    }
}

fn axis(text: &str) -> Result<Axis, String> {
    let (flag, values) =
        text.split_once('=').ok_or("expected a flag and its values, such as copies=1,2")?;
    let choice =
        |value: &str| format!("{}={}", flag.trim_matches([' ', '-']), value.replace(' ', ""));
    let choices = Vec::from_iter(values.split(',').map(choice).unique());
    choices.iter().try_for_each(|choice| Point::new(&[choice]).map(drop))?;
    Ok(Axis(choices))
}

impl Grid {
    /// Values are numbers or fixed words, so a name is safe for a folder.
    pub fn settings(&self, seed: u64) -> anyhow::Result<Vec<GridPoint>> {
        let points = self.grid.iter().map(|axis| &axis.0).multi_cartesian_product();
        let points = Vec::from_iter(points.take(MOST_SETTINGS + 1));
        ensure!(points.len() <= MOST_SETTINGS, "a grid may have up to {MOST_SETTINGS} settings");
        let setting = |choices: Vec<&String>| {
            let point = Point::new(&choices).map_err(|problem| anyhow!("--grid: {problem}"))?;
            let name = if choices.is_empty() { "default".into() } else { choices.iter().join(",") };
            Ok(GridPoint {
                name,
                recipe: point.recipe.recipe(seed),
                most_e_value: point.max_e_value,
            })
        };
        points.into_iter().map(setting).collect()
    }
}
