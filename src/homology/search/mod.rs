//! The relatives of known domains in a database.
//!
//! | File | Job |
//! |---|---|
//! | `query` | A domain or some grammars, and what they find in one target |
//! | `database`, `projection` | Targets in chunks, and their embeddings with the file that stores them |
//! | `scan` | All queries against all chunks, on ranks and threads |
//! | `hit` | What is reported |

mod database;
mod hit;
mod projection;
mod query;
mod scan;

pub use database::{Chunk, Database, store};
pub use hit::{Hit, HitAlignment};
pub use projection::ResidueEmbedder;
pub use query::{DomainQuery, Prepared};
pub use scan::Scan;
