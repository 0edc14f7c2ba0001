//! The channel that is heard: decoded, levelled and crossfaded.
