//! What a scan and `analyze` tell of a recording.

use crate::files::{Folder, learn};
use crate::studio::{RATE, silence, song};
use tunewatch::files::{self, Subject};
use tunewatch::library::Library;
use tunewatch::library::scanned;
use tunewatch::model::{Kind, Voter};
use tunewatch::source::file::AudioFile;
use tunewatch::synth;

#[test]
fn a_scanned_song_opens_from_its_place_until_the_file_changes() {
    let (library, folder) = (Library::temporary().unwrap(), Folder::new());
    let audio = [synth::talk(1, 20.0, RATE), song(1, 70.0)].concat();
    let paths = [folder.wav("monday", &audio)];
    let rows = files::scan(&library, &paths, Voter::default(), true)
        .remove(0)
        .unwrap();
    library.flush().unwrap();
    let id = rows.iter().find_map(|row| row.song).unwrap();

    let place = scanned::file_of(&library, id).unwrap();
    let seconds = AudioFile::open(&place).unwrap().into_seconds().unwrap();
    assert!((seconds - 70.0).abs() < 3.0, "{seconds}");
    let found = files::identify(&library, &place).unwrap();
    assert!(
        found.song == Some(id) && found.offset.unwrap().abs() < 0.5,
        "{found:?}"
    );
    assert!(found.truncated);

    folder.wav("monday", &silence(95.0));
    assert_eq!(scanned::file_of(&library, id), None);
}

#[test]
fn a_channel_votes_only_in_music_and_each_segment_of_music_has_its_sound() {
    let (library, folder, audio) = (Library::temporary().unwrap(), Folder::new(), song(1, 40.0));
    let id = learn(&library, &[folder.wav("one", &audio)])[0];
    let path = folder.wav("air", &[synth::talk(1, 20.0, RATE), audio].concat());

    let votes = files::votes(&library, &path, Voter::default()).unwrap();
    let during = |from: f64, to: f64| {
        let rows = votes.iter().filter(|row| (from..to).contains(&row.time));
        Vec::from_iter(rows.map(|row| row.song))
    };
    let (in_talk, in_song) = (during(8.0, 18.0), during(35.0, 55.0));
    assert!(
        in_talk.len() > 10 && in_talk.iter().all(Option::is_none),
        "{in_talk:?}"
    );
    assert!(
        in_song.len() > 20 && in_song.iter().all(|&song| song == Some(id)),
        "{in_song:?}"
    );

    let rows = files::segment_sounds(&library, &path).unwrap();
    let kinds = Vec::from_iter(
        rows.iter()
            .map(|row| (row.kind, row.song, row.place.is_some())),
    );
    assert_eq!(
        kinds,
        [(Kind::Talk, None, false), (Kind::Music, Some(id), true)]
    );
    let stored = files::whole_sound(&library, &Subject::Song(id)).unwrap();
    let traits = rows[1]
        .traits
        .unwrap()
        .into_iter()
        .zip(stored.traits.unwrap());
    let gaps = Vec::from_iter(traits.map(|(aired, stored)| (aired - stored).abs()));
    assert!(gaps.iter().all(|&gap| gap < 0.5), "{gaps:?}");
}
