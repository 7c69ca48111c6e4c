//! What the page shows of a trace, as plain data.
