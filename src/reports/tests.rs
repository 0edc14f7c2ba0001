use super::*;

const MINUTE: i64 = 60_000;
const ALWAYS: Period = -100 * BLOCK_MS..100 * BLOCK_MS;

/// Songs of four minutes each, one after another. Ids from 100 on are spots of one minute.
fn programme(channel: usize, mut start: i64, songs: &[u32]) -> Vec<Line> {
    let line = |&id: &u32| {
        let (kind, length) = if id < 100 {
            (Kind::Music, 4 * MINUTE)
        } else {
            (Kind::Spot, MINUTE)
        };
        start += length;
        Line {
            channel,
            start: start - length,
            end: start,
            kind,
            song: Some(SongId(id)),
            resumes: false,
        }
    };
    songs.iter().map(line).collect()
}

fn chart(
    mut tally: Tally,
    programmes: &[Vec<Line>],
    title: fn(SongId) -> Option<String>,
) -> Vec<ChartRow> {
    let mut lines = programmes.concat();
    lines.retain(|line| tally.needs().contains(&line.start));
    lines.sort_by_key(|line| (line.start.div_euclid(BLOCK_MS), line.channel));
    lines.iter().for_each(|line| tally.add(line));
    tally.rows(usize::MAX, title)
}

fn plays(ranked: Ranked, period: Period, programmes: &[Vec<Line>]) -> Vec<(u32, u32)> {
    let tally = Tally::new(
        ranked,
        period.clone(),
        period.start..period.start,
        programmes.len(),
    );
    chart(tally, programmes, |_| None)
        .iter()
        .map(|row| (row.song.0, row.plays))
        .collect()
}

fn names(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("c{number}")).collect()
}

#[test]
fn a_play_that_an_outage_parted_counts_once() {
    let mut lines = programme(0, 0, &[1, 1, 2, 1]);
    lines[1].resumes = true;
    assert_eq!(plays(Ranked::Songs, ALWAYS, &[lines]), [(1, 2), (2, 1)]);
}

#[test]
fn a_relay_counts_once_but_for_its_own_adverts() {
    let both = [
        programme(0, 0, &[1, 2, 100, 101, 3, 4]),
        programme(1, 40_000, &[1, 2, 100, 102, 3, 4]),
    ];
    assert_eq!(
        plays(Ranked::Songs, ALWAYS, &both),
        [(1, 1), (2, 1), (3, 1), (4, 1)]
    );
    assert_eq!(
        plays(Ranked::Spots, ALWAYS, &both),
        [(100, 1), (101, 1), (102, 1)]
    );
}

#[test]
fn the_adverts_of_a_relayed_talk_station_count_once() {
    let breaks = |channel, delay| {
        let starts = (0..4).map(move |turn| turn * 30 * MINUTE + delay);
        Vec::from_iter(starts.flat_map(|start| programme(channel, start, &[100, 101])))
    };
    let counted = plays(Ranked::Spots, ALWAYS, &[breaks(0, 0), breaks(1, 20_000)]);
    // The first break has no landmarks before it.
    assert_eq!(counted, [(101, 5), (100, 4)]);
}

#[test]
fn two_songs_together_or_a_later_repeat_are_no_relay() {
    let chance = [programme(0, 0, &[1, 2, 3]), programme(1, 0, &[1, 2, 4])];
    assert_eq!(plays(Ranked::Songs, ALWAYS, &chance)[..2], [(1, 2), (2, 2)]);
    let repeat = [
        programme(0, 0, &[1, 2, 3]),
        programme(1, HOUR_MS, &[1, 2, 3]),
    ];
    assert_eq!(
        plays(Ranked::Songs, ALWAYS, &repeat),
        [(1, 2), (2, 2), (3, 2)]
    );
}

#[test]
fn relays_with_uneven_cuts_add_nothing_however_the_time_is_divided() {
    let mut random = fastrand::Rng::with_seed(17);
    for _ in 0..20 {
        let songs: Vec<u32> = (0..200).map(|_| random.u32(1..100)).collect();
        let mut copies: Vec<_> = (0..4)
            .map(|channel| programme(channel, random.i64(0..3) * 20_000, &songs))
            .collect();
        copies
            .iter_mut()
            .flatten()
            .for_each(|line| line.start += random.i64(0..4000));
        let middle = random.i64(0..800 * MINUTE);
        let halves = [ALWAYS.start..middle, middle..ALWAYS.end];
        let counted = halves
            .into_iter()
            .flat_map(|half| plays(Ranked::Songs, half, &copies));
        assert_eq!(counted.map(|row| row.1).sum::<u32>(), 200);
    }
}

#[test]
fn a_chart_joins_names_and_shows_how_they_moved() {
    let title = |song: SongId| {
        let titles = [
            "Ida - Salt",
            "IDA - SALT",
            "Ida - Rain",
            "Bo - Sun",
            "Intro",
            "Intro",
        ];
        Some(titles[song.0 as usize].to_owned())
    };
    let lines = [[
        programme(0, -HOUR_MS, &[3, 3, 0]),
        programme(0, 0, &[0, 1, 0, 2, 3, 4, 5]),
    ]
    .concat()];
    let shown = |ranked| {
        let rows = chart(
            Tally::new(ranked, 0..HOUR_MS, -HOUR_MS..0, 1),
            &lines,
            title,
        );
        let show = |row: &ChartRow| {
            format!(
                "{} {} {} {}",
                row.rank,
                row.movement(),
                row.plays,
                row.title.as_ref().unwrap()
            )
        };
        rows.iter().map(show).collect::<Vec<_>>()
    };
    assert_eq!(
        shown(Ranked::Songs),
        [
            "1 +1 3 Ida - Salt",
            "2 new 1 Ida - Rain",
            "2 -1 1 Bo - Sun",
            "2 new 1 Intro",
            "2 new 1 Intro"
        ]
    );
    assert_eq!(
        shown(Ranked::Artists),
        ["1 +1 4 Ida - Salt", "2 -1 1 Bo - Sun"]
    );
}

#[test]
fn time_is_divided_at_local_hours_and_at_the_ends_of_the_period() {
    let line = |kind, minutes: Period| Line {
        channel: 0,
        start: minutes.start * MINUTE,
        end: minutes.end * MINUTE,
        kind,
        song: None,
        resumes: false,
    };
    let period = 10 * MINUTE..110 * MINUTE;
    let (mut hours, mut uptime) = (
        Hours::new(period.clone(), 19_800, 2),
        Uptime::new(period, 2),
    );
    for line in [
        line(Kind::Gap, 0..15),
        line(Kind::Talk, 15..90),
        line(Kind::Gap, 90..95),
        line(Kind::Gap, 95..200),
    ] {
        hours.add(&line);
        uptime.add(&line);
    }
    let hours = hours.rows(&names(2));
    let hours = hours
        .iter()
        .map(|row| (row.hour.as_second(), row.seconds.talk, row.seconds.gap));
    assert_eq!(
        Vec::from_iter(hours),
        [
            (-1800, 900.0, 300.0),
            (1800, 3600.0, 0.0),
            (5400, 0.0, 1200.0)
        ]
    );
    let [row] = &uptime.rows(&names(2))[..] else {
        panic!("a channel with no history has no row")
    };
    assert_eq!((row.uptime, row.gaps, row.longest_gap), (0.75, 2, 1200.0));
}

#[test]
fn overlap_is_the_share_of_plays_that_the_other_has_too() {
    let mut overlap = Overlap::new(ALWAYS, 3);
    let programmes = [
        programme(0, 0, &[1, 1, 1, 2, 100]),
        programme(1, 0, &[7, 100]),
        programme(2, 0, &[1, 8]),
    ];
    programmes
        .concat()
        .iter()
        .for_each(|line| overlap.add(line));
    let rows = overlap.rows(0, &names(3));
    let rows = rows.iter().map(|row| {
        (
            row.other.as_str(),
            row.shared_songs,
            row.share,
            row.other_share,
        )
    });
    assert_eq!(
        Vec::from_iter(rows),
        [("c2", 1, 0.75, 0.5), ("c1", 0, 0.0, 0.0)]
    );
}
