//! Which song a prototype votes for.
