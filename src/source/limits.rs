//! How much a server or a list may ask of us. Past a limit comes a refusal that names it.

use std::time::Duration;

/// Six hours of an HLS window with long signed addresses fit.
pub const PLAYLIST_BYTES: usize = 4 << 20;
/// In one HLS playlist: a day of two-second segments fits.
pub const SEGMENTS: usize = 50_000;
/// Playlists that name playlists.
pub const PLAYLIST_DEPTH: usize = 5;
/// Addresses tried for one connection, over all its playlists.
pub const ATTEMPTS: usize = 20;
pub const REDIRECTS: usize = 10;
pub const HEADER_BYTES: usize = 64 << 10;
/// The headers that a user or a list gives one station. Most servers take no more.
pub const OWN_HEADER_BYTES: usize = 8 << 10;
/// Ten seconds of FLAC, or of modest video with the audio inside, fit.
pub const SEGMENT_BYTES: usize = 16 << 20;
/// Room for a cover picture between two frames of audio.
pub const BYTES_WITHOUT_AUDIO: usize = 8 << 20;
/// A list to import, or the directory's answer. Every station in the directory would fit a list.
pub const LIST_BYTES: usize = 16 << 20;
/// In one list. The whole directory has about half as many.
pub const LIST_ENTRIES: usize = 100_000;
/// Elements inside elements, in a list's XML or JSON.
pub const LIST_DEPTH: usize = 64;
/// A label file or a cue sheet. A year of one station's titles fits.
pub const LABELS_BYTES: usize = 16 << 20;
/// One label: twice what a station can send as a title.
pub const LABEL_BYTES: usize = 8 << 10;
pub const ADDRESS_BYTES: usize = 8 << 10;

/// From the first request to the first audio, through every redirect and playlist.
pub const OPENING: Duration = Duration::from_secs(12);
/// For a server's first answer, when a playlist has other entries to try.
pub const ANSWER_WITH_ALTERNATIVES: Duration = Duration::from_secs(4);
/// Without audio on an open connection. Ogg sends silence in pages of several seconds.
pub const STALL: Duration = Duration::from_secs(10);
