//! The sound card, in and out.
