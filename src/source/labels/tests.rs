use super::*;
use proptest::prelude::*;

fn rows(text: &str) -> Vec<(f64, f64, String)> {
    let labels = parse(text, |part| (part.file == "one.wav").then_some(100.0)).unwrap();
    let row = |label: Label| (label.start, label.end, label.text);
    labels.into_iter().map(row).collect()
}

fn fault(text: &str) -> String {
    parse(text, |_| None).unwrap_err().to_string()
}

#[test]
fn labels_read_the_same_however_they_were_saved() {
    let wanted = [(1.5, 75.0, "Ann, Bo - \"Hi\""), (80.0, 80.0, "")];
    for text in [
        "1.500000\t75.000000\tAnn, Bo - \"Hi\"\n80\t80\t\n",
        "1,5\t75,0\tAnn, Bo - \"Hi\"\r\n\\\t100.0\t900.0\r\n\r\n80\t80",
        "80\t80\t\r1.5\t75\tAnn, Bo - \"Hi\"\r",
        "# typed\n0:01.5   0:01:15  Ann, Bo - \"Hi\"\n80 80\n",
        "Start;End;Label\n1,5;75;\"Ann, Bo - \"\"Hi\"\"\"\n;;\n80;80;\n",
        "1.5,75,\"Ann, Bo - \"\"Hi\"\"\"\n80,80,\n",
    ] {
        let wanted = wanted.map(|(start, end, text)| (start, end, text.to_owned()));
        assert_eq!(rows(text), wanted, "{text:?}");
    }
    assert_eq!(rows("3\t99 Red Kites"), [(3.0, 3.0, "99 Red Kites".into())]);
}

#[test]
fn a_long_structured_title_is_kept_whole() {
    let title = format!("<a>{}</a>\t<b/>", "x".repeat(1000));
    assert_eq!(rows(&format!("1\t1\t{title}"))[0].2, title);
}

#[test]
fn a_sheet_gives_its_audio_tracks_across_its_files() {
    let sheet = "REM DATE 2001\r\nPERFORMER \"Band\"\r\nTITLE \"Album\"\r\nFILE \"one.wav\" WAVE\r\n\
        track 01 audio\r\n title \"The \"Big\" One\"\r\n INDEX 01 00:00:00\r\n\
        TRACK 02 AUDIO\r\n\tTITLE Two words\r\n\tPERFORMER Guest\r\n\
        INDEX 00 00:58:00\r\n INDEX 01 01:00:15\r\n INDEX 02 01:10:00\r\n\
        TRACK 03 AUDIO\r\n INDEX 00 01:38:00\r\nFILE two.wav WAVE\r\n INDEX 01 00:00:00\r\n\
        TRACK 04 MODE1/2352\r\n INDEX 01 09:00:00\r\n";
    let wanted = [
        (0.0, 60.2, "Band - The \"Big\" One".to_owned()),
        (60.2, 100.0, "Guest - Two words".to_owned()),
        (100.0, 100.0, String::new()),
    ];
    assert_eq!(rows(sheet), wanted);
    assert!(fault(sheet).starts_with("line 4: this file is missing"));
}

#[test]
fn a_fault_names_its_line() {
    for (text, wanted) in [
        ("1\t2\ta\r\n\r\nsoon\t3\tb", "line 3: \"soon 3 b\" is not"),
        ("1\tNaN\ta", "line 1: "),
        ("\t2\ta\n3\t4\tb", "line 1: it has one time"),
        ("#N/A\t2\ta", "line 1: \"#N/A 2 a\" is not"),
        ("5\t2\ta", "line 1: it ends at 2 s"),
        ("TRACK 1 AUDIO\nINDEX 01 1:99:00", "line 2: write a start"),
        ("REM\nTRACK 1 AUDIO\nTITLE a", "line 2: this track has no"),
        (
            "TRACK 1\nINDEX 1 2:00\nTRACK 2\nINDEX 1 1:00",
            "line 4: this track starts before",
        ),
    ] {
        assert!(fault(text).starts_with(wanted), "{}", fault(text));
    }
}

#[test]
fn a_file_is_decoded_and_bounded() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("titles");
    let (bytes, ..) = encoding_rs::WINDOWS_1251.encode("1\t2\tКино - Группа крови");
    std::fs::write(&path, bytes).unwrap();
    assert_eq!(read(&path).unwrap()[0].text, "Кино - Группа крови");
    let endless = read(Path::new("/dev/zero")).unwrap_err();
    assert!(matches!(endless.cause, Cause::TooLarge));
}

proptest! {
    #[test]
    fn any_labels_come_in_order(
        text in "((TRACK 1\nINDEX 01 |FILE |TITLE )?[0-9]{1,2}[:\t,][0-9]{1,2}[\t\"é-]{0,3}\n){0,6}",
    ) {
        let labels = parse(&text, |_| Some(600.0)).unwrap_or_default();
        prop_assert!(labels.is_sorted_by(|a, b| a.start <= b.start));
        prop_assert!(labels.iter().all(|label| 0.0 <= label.start && label.start <= label.end));
    }
}
