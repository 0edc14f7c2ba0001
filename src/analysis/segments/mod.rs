//! Cuts a channel into music, talk and silence.
