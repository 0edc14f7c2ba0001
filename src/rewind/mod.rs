//! Each channel's recent audio, as it was received.
