//! The engine's log: two files of bounded size, written by a thread so that a slow or full disk
//! holds nothing up. Addresses lose their secrets on the way in, whoever wrote the line.

use crate::source::secrets::mask_text;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;

const MOST_BYTES: u64 = 1 << 20;
const UNWRITTEN_LINES: usize = 1024;

/// Writes the last lines when dropped.
pub struct Log {
    queue: Queue,
    writer: Option<JoinHandle<()>>,
}

pub fn start(path: PathBuf) -> Log {
    let (sender, lines) = sync_channel::<Option<Vec<u8>>>(UNWRITTEN_LINES);
    let writer = std::thread::spawn(move || {
        let _ = remove_secrets(&path.with_extension("log.old"));
        let _ = remove_secrets(&path);
        while let Ok(Some(line)) = lines.recv() {
            let line = mask_text(&String::from_utf8_lossy(&line));
            let _ = append(&path, line.as_bytes(), MOST_BYTES);
        }
    });
    let queue = Queue(sender.clone());
    let subscriber = tracing_subscriber::fmt()
        .with_target(false)
        .with_writer(move || Queue(sender.clone()));
    let _ = subscriber.try_init();
    Log {
        queue,
        writer: Some(writer),
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        let _ = self.queue.0.send(None);
        let _ = self.writer.take().map(JoinHandle::join);
    }
}

struct Queue(SyncSender<Option<Vec<u8>>>);

impl Write for Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let _ = self.0.try_send(Some(line.to_vec()));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The first version logged station names that held passwords.
fn remove_secrets(path: &Path) -> io::Result<()> {
    let bytes = fs::read(path)?;
    let old = String::from_utf8_lossy(&bytes);
    let new: String = old.split_inclusive('\n').map(mask_text).collect();
    if new != old {
        fs::write(path, new)?;
    }
    Ok(())
}

fn append(path: &Path, line: &[u8], most_bytes: u64) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|file| file.len() + line.len() as u64 > most_bytes) {
        fs::rename(path, path.with_extension("log.old"))?;
    }
    File::options()
        .create(true)
        .append(true)
        .mode(0o600)
        .open(path)?
        .write_all(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_keeps_the_newest_lines_in_two_bounded_files() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("tunewatch.log");
        for number in 0..100 {
            append(&path, format!("line {number}\n").as_bytes(), 100).unwrap();
        }
        let sizes = fs::read_dir(&folder)
            .unwrap()
            .map(|file| file.unwrap().metadata().unwrap().len());
        assert!(matches!(sizes.collect::<Vec<_>>()[..], [..=100, ..=100]));
        assert!(fs::read_to_string(path).unwrap().ends_with("line 99\n"));
    }
}
