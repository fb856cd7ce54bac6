//! Reads what people write, and helps with their slips.
