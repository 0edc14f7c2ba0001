//! Cuts a song down to its best parts.
