//! The page's engine, which runs in a Web Worker, and the plain data that passes between the two.
//!
//! The page owns what is [`Opened`] and sends each change. Here a [`Model`] follows from that, and answers
//! [`questions`]. The page links only their types, so the worker can be ended and started again at any time.

mod bulk;
mod job;
mod lab;
mod model;
mod names;
mod opened;
mod panel;
mod prose;
pub mod protocol;
pub mod questions;
mod reading;
mod server;
mod settings;
mod shared;
mod supplier;

pub use bulk::{Bulk, decode_text};
pub use model::Model;
pub use opened::{Bundle, File, Opened, Provenance};
pub use panel::Panel;
pub use prose::{Destination, Phrase, Prose, Tone};
pub use server::serve;
pub use settings::{Choice, Choices, Settings};
pub use shared::Shared;
