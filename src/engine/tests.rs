//! The engine with its feeds filled by hand, so that minutes of programme pass in a moment.

use super::channels::batch::Arrival;
use super::channels::feed::Feed;
use super::channels::feed::tests::{RATE, packets, poison};
use super::*;
use crate::codec::Format;
use crate::model::Rating;
use crate::playback::Clip;
use crate::protocol::{Alert, Ask, ChannelState, Message, Request, RequestId, Target, request};
use crate::rewind::Samples;
use crate::source::Title;
use crate::synth::{Song, Style};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use tempfile::TempDir;

const SECOND: usize = RATE as usize;

mod following;

struct Rig {
    engine: Engine,
    folder: TempDir,
}

impl Rig {
    /// Its intakes never run, as long as the test awaits nothing.
    fn connecting(names: &[&str], settings: Settings) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let station = |name| format!("[[station]]\nname = '{name}'\nurl = 'http://127.0.0.1:1/'\n");
        std::fs::write(
            home.stations(),
            names.iter().map(station).collect::<String>(),
        )
        .unwrap();
        let engine = Engine::start(&home, settings, Options::default()).unwrap();
        Self { engine, folder }
    }

    /// With no intakes and no workers: the test does their work.
    async fn live(names: &[&str]) -> Self {
        Self::live_with(names, Settings::default()).await
    }

    async fn live_with(names: &[&str], settings: Settings) -> Self {
        let mut rig = Self::connecting(names, settings);
        rig.engine.channels.shut_down();
        // Lets the intakes go, each of which leaves a gap.
        tokio::task::yield_now().await;
        for channel in 0..names.len() {
            rig.channel(channel).state = ChannelState::Live;
            rig.feed(channel)
                .push(Arrival::Format(Arc::new(Format::pcm16(RATE, 1))));
        }
        rig
    }

    fn air(&mut self, channel: usize, audio: &[f32]) {
        let (id, feed) = (self.channel(channel).id, self.feed(channel));
        for second in audio.chunks(SECOND) {
            feed.push(packets(second));
            for event in feed.work(&mut Vec::new()) {
                self.engine.take_notice(id, Notice::Heard(Box::new(event)));
            }
            let engine = &mut self.engine;
            engine.monitoring.observe(1.0, &engine.channels);
            engine.keeping.round(&engine.channels, Instant::now());
        }
    }

    async fn call(&mut self, request: impl Into<Request>) {
        let mut client = self.engine.handle().connect().await;
        client.ask(Ask::Request(RequestId(1), request.into())).await;
        loop {
            tokio::select! {
                Some(input) = self.engine.inputs.recv() => self.engine.take(input),
                Some(Message::Reply(_, reply)) = client.receive() => return drop(reply.unwrap()),
            }
        }
    }

    fn feed(&self, channel: usize) -> Arc<Feed> {
        self.engine
            .channels
            .iter()
            .nth(channel)
            .unwrap()
            .feed
            .clone()
            .unwrap()
    }

    fn channel(&mut self, place: usize) -> &mut channels::Channel {
        self.engine
            .channels
            .get_mut(ChannelId(place as u32 + 1))
            .unwrap()
    }
}

fn song(seed: u64, style: Style, seconds: f64) -> Vec<f32> {
    Song::new(seed, style).lasting(seconds).render(RATE)
}

#[tokio::test]
async fn a_song_saved_while_it_is_on_is_completed_once_its_cut_is_final() {
    let mut rig = Rig::live(&["station"]).await;
    let (saved, next) = (song(1, Style::Rock, 80.0), song(2, Style::Ballad, 140.0));
    rig.air(0, &saved[..30 * SECOND]);
    rig.call(request::Save(Target::Channel("station".into())))
        .await;
    rig.air(0, &saved[30 * SECOND..]);
    rig.air(0, &next[..60 * SECOND]);
    assert_eq!(
        rig.engine.keeping.saves.unfinished.len(),
        1,
        "its cut may yet move"
    );
    rig.air(0, &next[60 * SECOND..]);
    assert!(rig.engine.keeping.saves.unfinished.is_empty());

    rig.engine.keeping.finish(&rig.engine.channels);
    let files = std::fs::read_dir(Home::at(rig.folder.path()).saved()).unwrap();
    let seconds = |file: std::fs::DirEntry| file.metadata().unwrap().len() as usize / (2 * SECOND);
    let lengths: Vec<_> = files.flatten().map(seconds).collect();
    assert!(matches!(lengths[..], [76..=84]), "{lengths:?}");
}

#[tokio::test]
async fn a_liked_song_raises_no_alert_as_it_ends_on_a_relay_that_sees_the_cut_first() {
    let mut rig = Rig::live(&["source", "relay"]).await;
    let (liked, next) = (song(1, Style::Rock, 120.0), song(2, Style::Rock, 200.0));
    // Spliced in mid-song, so that the sound alone is slow to show the cut. It airs again at 220 s.
    let programme = [
        &liked[..70 * SECOND],
        &next[35 * SECOND..185 * SECOND],
        &liked[..30 * SECOND],
    ]
    .concat();
    let seconds: Vec<_> = programme.chunks(SECOND).collect();
    let mut first_alert = None;
    rig.air(0, seconds[0]);
    for (second, pair) in seconds.windows(2).enumerate() {
        if second == 50 {
            let target = Target::Channel("source".into());
            rig.call(request::Rate {
                target,
                rating: Some(Rating::Liked),
            })
            .await;
        } else if [0, 70].contains(&second) {
            // Only the relay has titles, which tell it of the cut.
            let title = Title::announced(&format!("Band - Track {second}"));
            rig.feed(1).push(Arrival::Title(title));
        }
        rig.air(0, pair[1]);
        rig.air(1, pair[0]);
        let mut alerts = rig.engine.monitoring.raised();
        if alerts.any(|event| event.alert == Some(Alert::Watch)) {
            first_alert.get_or_insert(second);
        }
    }
    assert!(matches!(first_alert, Some(220..)), "{first_alert:?}");
}

#[tokio::test]
async fn the_alert_for_a_watched_title_does_not_name_the_song_before() {
    let mut settings = Settings::default();
    settings.alerts.watch = vec!["two".into()];
    let mut rig = Rig::live_with(&["station"], settings).await;
    rig.feed(0)
        .push(Arrival::Title(Title::announced("Band - One")));
    rig.air(0, &song(1, Style::Rock, 40.0));
    let before = rig.channel(0).on().unwrap().song;
    rig.feed(0)
        .push(Arrival::Title(Title::announced("Band - Two")));
    rig.air(0, &song(2, Style::Ballad, 40.0)[..SECOND]);
    let alert = rig.engine.monitoring.raised().next().unwrap();
    assert_eq!(alert.title.as_deref(), Some("Band - Two"));
    assert!(before.is_some() && alert.song != before);
}

#[tokio::test]
async fn the_sound_card_still_counts_as_hearing_us_through_a_short_pause() {
    let (mut rig, began) = (Rig::live(&["card", "other"]).await, Instant::now());
    rig.channel(0).monitors_us = true;
    let samples = Samples {
        samples: vec![0.1; 600 * SECOND],
        sample_rate: RATE,
        channels: 1,
    };
    rig.engine
        .listening
        .tuner
        .play_clip(String::new(), Clip::new([samples]));
    let mut hearing_at = |second, paused| {
        rig.engine.listening.tuner.player.set_paused(paused);
        rig.engine
            .listening
            .round(&rig.engine.channels, began + Duration::from_secs(second));
        [0, 1].map(|channel| rig.feed(channel).hears_us.load(Ordering::Relaxed))
    };
    assert_eq!(hearing_at(0, false), [true, false]);
    assert_eq!(hearing_at(2, true), [true, false]);
    assert_eq!(hearing_at(4, true), [false, false]);
}

#[tokio::test]
async fn a_decoder_that_always_panics_is_tried_ever_more_rarely_until_it_works() {
    let (mut rig, began) = (
        Rig::connecting(&["broken"], Settings::default()),
        Instant::now(),
    );
    rig.engine.channels.stop_workers();
    let mut panics_in = |seconds: std::ops::Range<u64>| {
        let mut panics = Vec::new();
        for second in seconds {
            if rig.channel(0).is_active() && !(200..400).contains(&second) {
                let feed = rig.feed(0);
                feed.push(Arrival::Format(Arc::new(Format::pcm16(RATE, 1))));
                feed.push(poison(50));
                feed.work(&mut Vec::new());
                panics.push(second);
            }
            rig.engine
                .channels
                .round(began + Duration::from_secs(second));
        }
        panics
    };
    assert_eq!(panics_in(0..200), [0, 3, 8, 17, 34, 67, 128, 189]);
    assert_eq!(panics_in(200..410), [400, 403, 408]);
}
