//! What clients and the engine say to each other.
