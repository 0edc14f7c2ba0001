//! Discover: the steps to a search, and its results.

use super::{Engine, Session, varied};
use crate::discover::{Ranked, Report};
use crate::protocol::{Discovered, request};

/// Best first.
fn found(numbers: &[usize]) -> Discovered {
    let station = |(rank, &number): (u8, &usize)| Ranked {
        name: format!("Radio {number}"),
        url: "http://radio.example/live".into(),
        score: Some(0.8 - 0.1 * f32::from(rank)),
        sound: "fast, bright, dense".into(),
        kbps: 128,
        seconds_heard: 36,
        country: None,
        tags: Vec::new(),
        number,
    };
    let report = Report {
        ranked: (0..).zip(numbers).map(station).collect(),
        waiting: 40,
        ..Report::default()
    };
    Discovered {
        report: Some(report),
        is_listening: true,
        likes: 12,
        ..Discovered::default()
    }
}

#[test]
fn the_empty_screen_leads_to_a_search_that_starts_only_after_its_cost() {
    let mut session = Session::new(Engine::with_channels(0));
    session.click("discover stations").shows("Folder of music");
    session.write("'/my music'").press("enter");
    session.sent(&[request::LikeFolder("/my music".into()).into()]);
    session.write("#jazz New Zealand").press("enter");
    let plan = request::PlanDiscovery {
        tags: vec!["jazz".into()],
        country: Some("New Zealand".into()),
    };
    session.sent(&[plan.into()]).shows("96 MB");
    session.press("y").sent(&[request::StartDiscovery.into()]);
}

#[test]
fn the_chosen_station_stays_selected_while_results_come_in() {
    let mut session = varied();
    session.press("n enter y");
    session.engine.commands.clear();
    let arrive = |session: &mut Session, numbers: &[usize]| {
        session.engine.discovered = found(numbers);
        session.wait(4000).exchange();
    };
    arrive(&mut session, &[5, 6]);
    arrive(&mut session, &[7, 5, 6]);
    session
        .shows("most like your 12 liked songs")
        .shows("40 still to hear");
    session
        .press("enter")
        .sent(&[request::TryDiscovered(7).into()]);
    arrive(&mut session, &[8, 7, 5, 6]);
    session.press("a").sent(&[request::AddDiscovered(7).into()]);
    session
        .press("esc")
        .sent(&[request::CancelDiscovery.into()]);
    session
        .press("1")
        .lacks("Radio 8")
        .press("n")
        .shows("Radio 8");
}
