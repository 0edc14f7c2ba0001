//! What a stretch of music sounds like, as one vector.
