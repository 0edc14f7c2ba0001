//! Prototypes: the path that a song's timbre takes.
