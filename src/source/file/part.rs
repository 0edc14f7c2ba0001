//! A stretch of a file has a path of its own, as in a media fragment: `monday.mp3#t=61.5,240`.

use crate::model::Span;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

const MARK: &str = "#t=";

/// The path of these seconds of a file.
pub fn part_of(file: &Path, Span { start, end }: Span) -> PathBuf {
    let mut path = file.as_os_str().to_owned();
    path.push(format!("{MARK}{start:.3},{end:.3}"));
    path.into()
}

/// The file and the seconds, if this is a stretch's path and not some file's own name.
pub fn file_and_part(path: &Path) -> Option<(&Path, Span)> {
    let bytes = path.as_os_str().as_bytes();
    let (file, rest) = bytes.split_at(bytes.iter().rposition(|&byte| byte == b'#')?);
    let (start, end) = str::from_utf8(rest)
        .ok()?
        .strip_prefix(MARK)?
        .split_once(',')?;
    let (start, end) = (start.parse().ok()?, end.parse().ok()?);
    let is_part = (0.0..end).contains(&start) && !path.exists();
    is_part.then_some((Path::new(OsStr::from_bytes(file)), Span { start, end }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_two_times_in_order_make_a_part() {
        let (file, span) = (
            Path::new("/no/#1.mp3"),
            Span {
                start: 61.5,
                end: 240.0,
            },
        );
        assert_eq!(file_and_part(&part_of(file, span)), Some((file, span)));
        for other in [
            "/no/#1.mp3",
            "a#t=5",
            "a#t=9,5",
            "a#t=-1,5",
            "a#t=NaN,5",
            "a#t=1,5.mp3",
        ] {
            assert_eq!(file_and_part(Path::new(other)), None, "{other}");
        }
    }
}
