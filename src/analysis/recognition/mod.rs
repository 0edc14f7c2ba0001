//! Codes that tell whether two stretches of audio are the same recording.
