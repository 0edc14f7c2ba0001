//! Properties that hold for any bytes, however the network cuts them up.

use crate::fixtures::*;
use crate::http::with_titles;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use std::num::NonZeroUsize;
use tunewatch::codec::{Demuxer, Item};
use tunewatch::source::icy::{Piece, Splitter};

const KINDS: &[&str] = &[MP3, AAC, VORBIS, OPUS, OGG_FLAC, FLAC, TS, WAV];
const INTERVAL: usize = 5000;

/// Every packet by itself, with the formats and titles in their places. A refusal ends it.
fn listen(mut body: &[u8], sizes: &[usize]) -> Vec<Item> {
    let mut splitter = Splitter::new(NonZeroUsize::new(INTERVAL), None);
    let (mut demuxer, mut items) = (Demuxer::default(), Vec::new());
    let mut read = || {
        for &size in sizes.iter().cycle() {
            let mut chunk = body.split_off(..size.min(body.len())).unwrap();
            if chunk.is_empty() {
                break;
            }
            while let Some(piece) = splitter.next(&mut chunk) {
                match piece {
                    Piece::Audio(bytes) => demuxer.push(bytes, &mut items)?,
                    Piece::Title(title) => items.push(Item::Title(title.text)),
                }
            }
        }
        demuxer.finish(&mut items)
    };
    read().ok();
    let singles = items.into_iter().flat_map(|item| match item {
        Item::Packets(packets) => packets
            .into_iter()
            .map(|packet| Item::Packets(vec![packet]))
            .collect(),
        other => vec![other],
    });
    singles.collect()
}

fn sizes() -> impl Strategy<Value = Vec<usize>> {
    vec(prop_oneof![1..8usize, 1..500usize, 1..20_000usize], 1..12)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_split_gives_the_same_audio_and_titles(kinds in vec(select(KINDS), 1..3), sizes in sizes()) {
        let audio: Vec<u8> = kinds.iter().flat_map(|options| encoded(options)).collect();
        let body = with_titles(&audio, INTERVAL, &[b"A - One", b"B - Two"]);
        let whole = listen(&body, &[body.len()]);
        prop_assert!(whole.contains(&Item::Title("B - Two".into())));
        // Native FLAC's last frame has no end but the next FLAC header, so it takes some of what follows.
        let lost = kinds.len() as f64 * SECONDS - seconds(&packets(&whole));
        prop_assert!(lost.abs() < 0.3 || kinds.len() > 1 && kinds[0] == FLAC);
        prop_assert!(listen(&body, &sizes) == whole);
    }

    #[test]
    fn damage_reads_the_same_in_any_split_and_decodes_to_bounded_samples(
        options in select(KINDS),
        damage in vec((any::<Index>(), 0..600usize, vec(any::<u8>(), 0..40)), 1..12),
        sizes in sizes(),
    ) {
        let mut audio = encoded(options);
        for (place, removed, inserted) in damage {
            let at = place.index(audio.len());
            audio.splice(at..audio.len().min(at + removed), inserted);
        }
        let body = with_titles(&audio, INTERVAL, &[b"A - One"]);
        let whole = listen(&body, &[body.len()]);
        prop_assert!(listen(&body, &sizes) == whole);
        prop_assert!(mono(&whole).iter().all(|sample| sample.abs() <= 4.0));
    }
}
