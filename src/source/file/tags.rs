//! A file's artist and title, through lofty.
//!
//! ID3 and WAV's INFO are meant to hold Latin-1, and programs filled them with whatever the
//! computer's code page was. Such text is read again from its bytes.

use crate::text;
use lofty::config::{ParseOptions, ParsingMode};
use lofty::file::TaggedFileExt;
use lofty::tag::Accessor;
use std::io::{BufReader, Read, Seek};

/// Far more than an artist, a title and a comment take.
const MAX_INFO_BYTES: u64 = 64 * 1024;
const MAX_CHUNKS_SEARCHED: usize = 32;

/// "Artist - Title", if the tags have a title. A file whose tags cannot be read may still play.
pub fn title(source: &mut (impl Read + Seek)) -> Option<String> {
    let (artist, title) = tagged(source).or_else(|| wav_info(source))?;
    // One guess over both, since a short text gives little to go by.
    let both = reread(&format!("{}\n{title}", artist.replace('\n', " ")));
    let (artist, title) = both.split_once('\n')?;
    text::song_title(Some(artist), Some(title))
}

fn tagged(source: &mut (impl Read + Seek)) -> Option<(String, String)> {
    let options = ParseOptions::new()
        .read_cover_art(false)
        .read_properties(false)
        .parsing_mode(ParsingMode::Relaxed);
    let probe = lofty::probe::Probe::new(BufReader::new(source)).options(options);
    let file = probe.guess_file_type().ok()?.read().ok()?;
    let mut tags = file.primary_tag().into_iter().chain(file.tags());
    tags.find_map(|tag| {
        let title = tag.title().filter(|title| !title.trim().is_empty())?;
        Some((tag.artist().unwrap_or_default().into(), title.into()))
    })
}

/// lofty drops those fields of a WAV file that are not UTF-8.
fn wav_info(source: &mut (impl Read + Seek)) -> Option<(String, String)> {
    let mut start = [0; 12];
    source
        .rewind()
        .and_then(|()| source.read_exact(&mut start))
        .ok()?;
    if !start.ends_with(b"WAVE") {
        return None;
    }
    let (mut artist, mut title) = (String::new(), String::new());
    for _ in 0..MAX_CHUNKS_SEARCHED {
        let mut header = [0; 8];
        if source.read_exact(&mut header).is_err() {
            break;
        }
        let [name @ .., a, b, c, d] = header;
        let size = u64::from(u32::from_le_bytes([a, b, c, d])).next_multiple_of(2);
        match &name {
            // Step into the list, past the name of its kind.
            b"LIST" => source.seek_relative(4).ok()?,
            b"IART" | b"INAM" if size <= MAX_INFO_BYTES => {
                let mut bytes = Vec::new();
                source.by_ref().take(size).read_to_end(&mut bytes).ok()?;
                let field = if &name == b"IART" {
                    &mut artist
                } else {
                    &mut title
                };
                *field = encoding_rs::mem::decode_latin1(&bytes).replace('\0', "");
            }
            _ => source.seek_relative(size as i64).ok()?,
        }
    }
    (!title.trim().is_empty()).then_some((artist, title))
}

/// Real Latin-1 has an accent here and there. Another script that was taken for it has whole runs.
fn reread(text: &str) -> String {
    const LETTERS_IN_A_RUN: usize = 3;
    let bytes = text.chars().map(|c| u8::try_from(c).ok());
    let Some(bytes) = bytes.collect::<Option<Vec<u8>>>() else {
        return text.to_owned();
    };
    let has_run = (bytes.split(u8::is_ascii)).any(|run| run.len() >= LETTERS_IN_A_RUN);
    if has_run || str::from_utf8(&bytes).is_ok() {
        text::decode(&bytes, None)
    } else {
        text.to_owned()
    }
}
