//! Known structures as evidence. A *template* is a chain or domain with known helices, strands and
//! bridges, and a *hit* is one that is aligned with a stretch of the query.

mod library;
mod search;

pub use library::{Template, Templates, files_at};
pub use search::{TemplateHit, TemplateSearch, select};
