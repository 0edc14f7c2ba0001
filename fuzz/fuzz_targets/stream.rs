//! MPEG audio, ADTS, ID3, FLAC, WAV and MPEG-TS, and their decoders.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tunewatch_fuzz::check_stream(bytes));
