//! The models that a command line can name, and the weights that they need.

use std::path::Path;

use anyhow::{Context as _, ensure};
use clap::ValueEnum;

use super::options::Common;
use super::{Context, console};
use crate::esm::{Download, Encoder, EsmError, Hub, Precision, Size, Weights};
use crate::sheets::network::Model;

/// Shows a download, if one starts.
pub fn show_download(size: Size, common: &Common) -> impl FnMut(Download) {
    let mut bar = None;
    move |Download { done, total }| {
        let bar = bar.get_or_insert_with(|| {
            log::info!("downloading {}, {} MB", size.name(), total / 1_000_000);
            console::progress(common, "MB", Some(total as usize / 1_000_000))
        });
        bar.set_position(done / 1_000_000);
    }
}

/// A size's weights. Only rank 0 downloads them.
fn weights(size: Size, precision: Precision, context: &Context) -> Result<Weights, EsmError> {
    let mut hub = Hub::from_environment();
    hub.endpoint.take_if(|_| !context.cluster.is_root());
    hub.weights(size, precision, show_download(size, &context.common))
}

/// A language model by its name or its folder, or `None` if `name` is neither.
fn encoder(
    name: &Path,
    precision: Precision,
    context: &Context,
) -> anyhow::Result<Option<Encoder>> {
    let weights = match Size::from_str(&name.to_string_lossy(), true) {
        Ok(size) => weights(size, precision, context)?,
        Err(_)
            if name.is_dir() || name.extension().is_some_and(|ending| ending == "safetensors") =>
        {
            Hub::from_environment().weights_in(name, precision)?
        }
        Err(_) => return Ok(None),
    };
    Ok(Some(Encoder::new(weights, context.cluster.resources().vectors)))
}

/// A language model that must be one.
pub fn language(name: &Path, precision: Precision, context: &Context) -> anyhow::Result<Encoder> {
    let sizes = Size::ALL.map(Size::name).join(", ");
    encoder(name, precision, context)?
        .with_context(|| format!("{} is no folder, and none of {sizes}", name.display()))
}

/// A model that is ready to predict.
pub fn open(name: &Path, precision: Precision, context: &Context) -> anyhow::Result<Model> {
    if name == "builtin" {
        return Ok(Model::builtin().clone());
    }
    if let Some(encoder) = encoder(name, precision, context)? {
        return Ok(Model::of_language(encoder));
    }
    let sizes = Size::ALL.map(Size::name).join(", ");
    ensure!(name.exists(), "{} is no file or folder, and none of builtin, {sizes}", name.display());
    let model = Model::open(name)?;
    let Some(size) = model.language() else { return Ok(model) };
    Ok(model.with_encoder(Encoder::new(
        weights(size, precision, context)?,
        context.cluster.resources().vectors,
    ))?)
}

/// The same on every rank. Rank 0 goes first, so that the others find the weights ready. Collective.
pub fn open_on_all(name: &Path, precision: Precision, context: &Context) -> anyhow::Result<Model> {
    let first = context.cluster.is_root().then(|| open(name, precision, context)).transpose()?;
    context.cluster.wait_for_root(true);
    first.map_or_else(|| open(name, precision, context), Ok)
}
