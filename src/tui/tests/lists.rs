//! Songs, the history and the directory.

use super::{key, varied};
use crate::model::{Rating, SongId, SongOrder};
use crate::protocol::{Ask, Target, request};

#[test]
fn typing_keeps_one_search_in_flight_and_ends_on_the_last_text() {
    let mut session = varied();
    session.press("3 /");
    let mut asks = Vec::new();
    for name in ["m", "i", "r", "a"] {
        session.app.input(key(name));
        asks.extend(session.app.take_asks());
    }
    let [ask @ Ask::Request(..)] = &asks[..] else {
        panic!("{asks:?}")
    };
    let reply = session.engine.answer(ask.clone()).unwrap();
    session.app.receive(reply);
    session.exchange().shows("69 songs matching \"mira\"");
}

#[test]
fn liking_a_liked_song_takes_the_like_back() {
    let mut session = varied();
    session.press("+ -").sent(&[
        request::Rate {
            target: Target::Current,
            rating: None,
        }
        .into(),
        request::Rate {
            target: Target::Current,
            rating: Some(Rating::Disliked),
        }
        .into(),
    ]);
    session.press("3 + j +").sent(&[
        request::Rate {
            target: Target::Song(SongId(0)),
            rating: None,
        }
        .into(),
        request::Rate {
            target: Target::Song(SongId(1)),
            rating: Some(Rating::Liked),
        }
        .into(),
    ]);
}

#[test]
fn the_directory_says_when_it_finds_nothing_or_fails() {
    let mut session = varied();
    session
        .press("/")
        .write("porto #jazz")
        .press("enter j enter")
        .shows("added");
    assert!(
        session.engine.queries.contains(
            &request::Directory {
                words: "porto".into(),
                tag: Some("jazz".into())
            }
            .into()
        )
    );
    assert!(
        matches!(&session.engine.commands[..], [added] if added.get::<request::AddFound>().unwrap().0.name.contains("Porto"))
    );
    session.engine.directory = Ok(Vec::new());
    session.press("/ x enter").shows("No station matches \"x\"");
    session.engine.directory = Err("the directory answered 503".into());
    session
        .press("/ x enter")
        .shows("503")
        .shows("to search again");
}

#[test]
fn songs_can_be_sorted_by_taste_and_narrowed_to_a_cluster() {
    let mut session = varied();
    session
        .press("2 j c o o")
        .shows("103 songs in cluster #2, closest to your taste first");
    assert!(
        session
            .engine
            .queries
            .iter()
            .any(|query| matches!(query.get(), Some(request::Songs(filter)) if filter.order == SongOrder::Taste))
    );
    session.press("esc").shows("412 songs, closest");
}

#[test]
fn the_history_keeps_its_selection_as_new_plays_arrive() {
    let mut session = varied();
    session.press("4 j j enter").engine.songs += 3;
    session
        .wait(4000)
        .exchange()
        .shows("415 plays")
        .press("enter");
    assert_eq!(session.engine.commands[0], session.engine.commands[1]);
}

#[test]
fn the_selection_stays_on_its_song_even_on_the_top_row() {
    let mut session = varied();
    session.press("3").engine.songs_reversed = true;
    session.engine.songs = 9;
    session
        .wait(4000)
        .exchange()
        .shows("9 songs")
        .press("enter");
    session.sent(&[request::PlayTarget(Target::Song(SongId(0))).into()]);
}

#[test]
fn a_new_order_of_songs_is_shown_from_its_top() {
    let mut session = varied();
    session.engine.songs = 90;
    session.press("3").engine.songs_reversed = true;
    session
        .press("o enter")
        .sent(&[request::PlayTarget(Target::Song(SongId(89))).into()]);
}

#[test]
fn a_songs_panels_move_beside_the_list_on_a_very_wide_screen() {
    let text = varied().resize(200, 40).press("3").text();
    let heading = text.lines().find(|line| line.contains("Last heard"));
    assert!(heading.unwrap().contains("Played on"), "{text}");
}

#[test]
fn songs_are_merged_marked_explained_and_put_back_from_the_screen() {
    let mut session = varied();
    session
        .press("3 M j M")
        .shows("Merge ")
        .press("y K U")
        .sent(&[
            request::MergeSongs([SongId(0), SongId(1)]).into(),
            request::MarkSong {
                song: SongId(1),
                kind: crate::model::Kind::Spot,
            }
            .into(),
            request::Undo.into(),
        ]);
    session
        .press("y")
        .shows("Kind: music, because it sounds so");
    session
        .press("esc")
        .lacks("because")
        .press("M esc")
        .shows("Not merged");
}
