//! What other programs, or the user, say of a protein's strands and contacts.

mod contact_columns;
pub mod contacts;
pub mod known_strands;
pub mod ss2;
