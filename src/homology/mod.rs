//! Remote homologs, by the spatial sample kernel of Kuksa, Huang and Pavlovic.
//!
//! | Where | Job |
//! |---|---|
//! | `kernel/` | Exact Gram matrices |
//! | `classify/` | Support vector machines on that kernel, with neighbours and embeddings |
//! | `search/` | The relatives of a domain in a database |

pub mod classify;
pub mod kernel;
pub mod search;
