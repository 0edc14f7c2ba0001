//! The audio files in a folder.

use super::{Cause, FileError};
use std::path::{Path, PathBuf};

/// What counts as audio inside a folder. A file that is named directly may end in anything.
/// Formats that cannot be read are here too, so that such a file is refused by name and not passed
/// over. Endings that mostly mean video are not.
const ENDINGS: &str = "aa aa3 aac aax ac3 adts aif aifc aiff alac amr ape asf au awb bwf caf dff dsf \
    dts eac3 ec3 flac gsm m4a m4b m4p m4r mka mp1 mp2 mp3 mp4 mpa mpc mpga ofr oga ogg oma opus ra \
    rf64 shn snd spx tak tta voc w64 wav wave weba webm wma wv";

pub fn has_audio_ending(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    (ENDINGS.split(' ')).any(|known| ending.eq_ignore_ascii_case(known))
}

/// A file gives itself, and a folder the audio files under it, in order of their names.
pub fn audio_files(path: &Path) -> Vec<Result<PathBuf, FileError>> {
    files_with(path, has_audio_ending)
}

pub(super) fn files_with(
    path: &Path,
    is_wanted: fn(&Path) -> bool,
) -> Vec<Result<PathBuf, FileError>> {
    if !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let is_hidden = |entry: &walkdir::DirEntry| {
        entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let walk = walkdir::WalkDir::new(path)
        .follow_links(true)
        .sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(|entry| !is_hidden(entry)) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_wanted(entry.path()) => {
                files.push(Ok(entry.into_path()));
            }
            Ok(_) => {}
            Err(error) => {
                let path = error.path().unwrap_or(path).to_owned();
                // A link back into the folder has no I/O error, and nothing new behind it.
                files.extend(
                    error
                        .into_io_error()
                        .map(|error| Err(Cause::Io(error).at(&path))),
                );
            }
        }
    }
    if files.is_empty() {
        files.push(Err(Cause::EmptyFolder.at(path)));
    }
    files
}
