//! `classify --model`: rank 0 classifies, and all ranks run the language model for it.

use std::ffi::OsString;
use std::path::Path;

use super::{Context, console, models};
use crate::esm::{Encoder, Precision, Size};
use crate::homology::classify::{Instance, embed};

/// Rank 0's side. Until it is finished, the other ranks wait in [`serve`].
pub struct Embedder<'a> {
    context: &'a Context,
    model: Option<(OsString, Encoder)>,
}

impl<'a> Embedder<'a> {
    /// Without a model it leaves instances as they are, and the other ranks end at once.
    pub fn new(name: Option<&Path>, context: &'a Context) -> anyhow::Result<Self> {
        let open = |name: &Path| {
            anyhow::Ok((name.into(), models::language(name, Precision::Int8, context)?))
        };
        let embedder = Self { context, model: name.map(open).transpose()? };
        if name.is_none() {
            context.cluster.wait_for_root(None::<OsString>);
        }
        Ok(embedder)
    }

    pub fn size(&self) -> Option<Size> {
        self.model.as_ref().map(|(_, encoder)| encoder.size())
    }

    pub fn embed(&self, instances: &mut [Instance]) {
        let Context { cluster, common, .. } = self.context;
        if let Some((name, encoder)) = &self.model {
            cluster.wait_for_root(Some(name.clone()));
            let progress = console::progress(common, "embeddings", Some(instances.len()));
            embed(instances, encoder, cluster, || progress.inc(1));
        }
    }

    pub fn finish(self) {
        if self.model.is_some() {
            self.context.cluster.wait_for_root(None::<OsString>);
        }
    }
}

/// The other ranks' side.
pub fn serve(context: &Context) -> anyhow::Result<()> {
    let mut opened = None;
    while let Some(name) = context.cluster.wait_for_root(None::<OsString>) {
        let encoder = opened
            .take()
            .map_or_else(|| models::language(name.as_ref(), Precision::Int8, context), Ok)?;
        embed(&mut [], &encoder, &context.cluster, || ());
        opened = Some(encoder);
    }
    Ok(())
}
