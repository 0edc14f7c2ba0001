//! What surrounds every view: the header, the banners, the player's line, the hints and the help.

pub mod banners;
pub mod header;
pub mod help;
pub mod hints;
pub mod player;
