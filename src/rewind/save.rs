//! Saving audio for the user: tagged, under a safe name, and never over another file.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use lofty::config::WriteOptions;
use lofty::prelude::{Accessor, TagExt};
use lofty::probe::Probe;
use lofty::tag::Tag;
use std::error::Error;
use std::fs::{self, Permissions};
use std::io::{self, Cursor, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// File systems allow 255 bytes; the rest is room for a number and the ending.
const LONGEST_STEM_BYTES: usize = 200;
/// Names that Windows and its file systems keep for devices, with or without a digit after them.
const RESERVED_STEMS: [&str; 6] = ["con", "prn", "aux", "nul", "com", "lpt"];

pub struct Tags {
    /// "Artist - Title", if the song has one.
    pub title: Option<String>,
    pub channel: String,
    pub aired: Option<Timestamp>,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot save in {}: {cause}; make room there, or name another folder in the settings", folder.display())]
pub struct SaveError {
    folder: PathBuf,
    cause: io::Error,
}

/// Writes an audio file into `folder`, and returns its path. A name that is taken gets a number.
pub fn save(
    folder: &Path,
    bytes: Vec<u8>,
    ending: &str,
    tags: &Tags,
) -> Result<PathBuf, SaveError> {
    let bytes = tagged(&bytes, tags)
        .inspect_err(|error| tracing::warn!("saving without tags: {error}"))
        .unwrap_or(bytes);
    write_new(folder, &safe_stem(&tags.name()), ending, &bytes).map_err(|cause| SaveError {
        folder: folder.to_owned(),
        cause,
    })
}

impl Tags {
    fn name(&self) -> String {
        self.title.clone().unwrap_or_else(|| self.origin())
    }

    fn origin(&self) -> String {
        let Some(aired) = self.aired else {
            return self.channel.clone();
        };
        let local = aired.to_zoned_datetime(TimeZone::system());
        format!("{} {}", self.channel, local.strftime("%Y-%m-%d %H.%M"))
    }
}

fn tagged(bytes: &[u8], tags: &Tags) -> Result<Vec<u8>, Box<dyn Error>> {
    let probe = Probe::new(Cursor::new(bytes)).guess_file_type()?;
    let file_type = probe.file_type().ok_or("this kind of file takes none")?;
    let mut tag = Tag::new(file_type.primary_tag_type());
    match tags.title.as_deref().and_then(|t| t.split_once(" - ")) {
        Some((artist, title)) => {
            tag.set_artist(artist.to_owned());
            tag.set_title(title.to_owned());
        }
        None => tag.set_title(tags.name()),
    }
    tag.set_comment(format!("Recorded from {}", tags.origin()));
    let mut file = Cursor::new(bytes.to_vec());
    tag.save_to(&mut file, WriteOptions::default())?;
    Ok(file.into_inner())
}

/// A name that stays inside its folder, is not hidden, is no option to a command, means nothing
/// to a shell or a spreadsheet, and can be copied to a memory stick.
pub fn safe_stem(name: &str) -> String {
    let mut plain = String::new();
    for c in crate::text::clean(name).chars() {
        match c {
            '\'' | '(' | ')' | '[' | ']' | '!' => {}
            '&' => plain.push('+'),
            _ if c.is_alphanumeric() || !c.is_ascii() || " -.,+".contains(c) => plain.push(c),
            _ => plain.push('_'),
        }
    }
    let plain = plain.trim_start_matches(['.', '-', '+', ' ']);
    let stem = plain[..plain.floor_char_boundary(LONGEST_STEM_BYTES)].trim_end_matches(['.', ' ']);
    let word = stem.trim_end_matches(|c: char| c.is_ascii_digit());
    if stem.is_empty() {
        "Untitled".to_owned()
    } else if RESERVED_STEMS.iter().any(|r| word.eq_ignore_ascii_case(r)) {
        format!("{stem}_")
    } else {
        stem.to_owned()
    }
}

/// The bytes under a temporary name in `folder`, so that no one ever sees half a file.
pub(super) fn draft(folder: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    // As for any new file, the umask decides who may read it.
    let mut file = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder)?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_data()?;
    Ok(file)
}

fn write_new(folder: &Path, stem: &str, ending: &str, bytes: &[u8]) -> io::Result<PathBuf> {
    let mut file = draft(folder, bytes)?;
    let mut path = folder.join(format!("{stem}.{ending}"));
    for number in 2.. {
        match file.persist_noclobber(&path) {
            Ok(_) => break,
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => file = taken.file,
            Err(failed) => return Err(failed.error),
        }
        path = folder.join(format!("{stem}_{number}.{ending}"));
    }
    Ok(path)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn titled(title: &str) -> Tags {
        Tags {
            title: Some(title.to_owned()),
            channel: "Harbour FM".to_owned(),
            aired: None,
        }
    }

    #[test]
    fn titles_become_safe_names() {
        assert_eq!(safe_stem("AC/DC - T.N.T."), "AC_DC - T.N.T");
        assert_eq!(safe_stem("../../.bashrc"), "_.._.bashrc");
        assert_eq!(safe_stem("-rf $(x)"), "rf _x");
        assert_eq!(
            safe_stem("A & B - Don't! (Live); #1"),
            "A + B - Dont Live_ _1"
        );
        assert_eq!(safe_stem("Кино - Кукушка"), "Кино - Кукушка");
        assert_eq!(safe_stem(" .. "), "Untitled");
        assert_eq!(safe_stem("Com1"), "Com1_");
    }

    #[test]
    fn a_name_that_is_taken_gets_a_number() {
        let folder = tempfile::tempdir().unwrap();
        let save = |bytes: &[u8]| save(folder.path(), bytes.into(), "mp3", &titled("A - B"));
        let (first, second) = (save(b"first").unwrap(), save(b"second").unwrap());
        assert_eq!(second, folder.path().join("A - B_2.mp3"));
        assert_eq!(fs::read(first).unwrap(), b"first");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }

    #[test]
    fn a_folder_that_cannot_be_made_is_named_in_the_error() {
        let file = NamedTempFile::new().unwrap();
        let error = save(file.path(), vec![0], "mp3", &titled("A")).unwrap_err();
        assert!(error.to_string().contains(file.path().to_str().unwrap()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_title_gives_one_visible_name(title in r"([./\\ \x00\n-]|\PC){0,200}") {
            let stem = safe_stem(&title);
            prop_assert!((1..=LONGEST_STEM_BYTES + 1).contains(&stem.len()));
            prop_assert!(!stem.starts_with(['.', '-']));
            prop_assert!(!stem.contains(|c: char| r#"/;&()!'#$`"*?~="#.contains(c) || c.is_control()));
        }
    }
}
