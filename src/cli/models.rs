//! The models that a command line can name.

use std::borrow::Cow;
use std::path::Path;

use crate::model::Model;

pub fn open(name: &Path) -> anyhow::Result<Cow<'static, Model>> {
    if name == "builtin" {
        return Ok(Cow::Borrowed(Model::builtin()));
    }
    anyhow::ensure!(name.exists(), "{} is neither builtin nor a model file", name.display());
    Ok(Cow::Owned(Model::open(name)?))
}
