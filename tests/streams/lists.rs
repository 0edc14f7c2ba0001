//! Station lists, as programs write them and as people save them.

use tunewatch::source::lists::{self, ListFormat, Listed};
use tunewatch::source::{Address, Headers, limits};

const FORMATS: [ListFormat; 5] = [
    ListFormat::Opml,
    ListFormat::M3u,
    ListFormat::Pls,
    ListFormat::Xspf,
    ListFormat::Csv,
];

fn stations(rows: &[(&str, &str)]) -> Vec<Listed> {
    let listed = |&(name, url): &(&str, &str)| Listed {
        name: name.into(),
        address: Address::parse(url).unwrap(),
        charset: None,
        headers: Headers::default(),
    };
    rows.iter().map(listed).collect()
}

fn read(bytes: impl AsRef<[u8]>) -> Vec<Listed> {
    let list = lists::parse(bytes.as_ref()).unwrap();
    assert_eq!(list.skipped, [""; 0]);
    list.stations
}

#[test]
fn any_name_survives_export_and_import() {
    let awkward = stations(&[
        (
            "#1 \"Rock\", <Roll> & 'more'; ]]>",
            "http://a.test/x?a=1&b=2,3",
        ),
        ("=cmd|' /C calc'!A0", "https://u:p@b.test:8443/;"),
        ("Радио &amp; 日本", "http://c.test/"),
    ]);
    for format in FORMATS {
        assert_eq!(
            read(lists::write(&awkward, format, true)),
            awkward,
            "{format:?}"
        );
        assert!(!lists::write(&awkward, format, false).contains("u:p"));
    }
    assert!(lists::write(&awkward, ListFormat::Csv, false).contains("\n'=cmd"));
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let clean = stations(&[
        ("Café Crème à Noël", "http://a.test/one"),
        ("Télé Musique", "http://b.test/two"),
    ]);
    for format in FORMATS {
        let text = lists::write(&clean, format, true);
        let upper = [
            "file", "title", "playlist", "track", "location", "File", "Title",
        ];
        for saved in [
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into(),
            format!("\n\n{}", text.replace('\n', " \n\n")).into(),
            format!("\u{feff}{}", text.trim_end()).into(),
            upper
                .iter()
                .fold(text.replace("#EXT", "#ext"), |text, word| {
                    text.replace(word, &word.to_uppercase())
                })
                .into(),
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect(),
            encoding_rs::WINDOWS_1252.encode(&text).0.into(),
        ] {
            assert_eq!(read(&saved), clean, "{}", String::from_utf8_lossy(&saved));
        }
    }
}

#[test]
fn a_table_may_come_from_a_spreadsheet() {
    let clean = stations(&[
        ("Rock, Pop", "http://a.test/one"),
        ("Jazz", "http://b.test/two"),
    ]);
    for saved in [
        "# name,url\nRock, Pop,http://a.test/one\nGroup,-\n Jazz , b.test/two\n",
        "My stations;\n;\nName;URL\nRock, Pop;http://a.test/one\nJazz;http://b.test/two\n",
        "id\tURL\tname\n1\thttp://a.test/one\tRock, Pop\n2\thttp://b.test/two\tJazz\n",
        "http://a.test/one,\"Rock, Pop\"\nhttp://b.test/two,Jazz\n",
        "Name;Site;URL\nRock, Pop;http://rock.test;http://a.test/one\nJazz;;http://b.test/two\n",
        "Station name;URL;Stream_URL\nRock, Pop;http://rock.test;http://a.test/one\nJazz;;b.test/two",
    ] {
        assert_eq!(read(saved), clean, "{saved}");
    }
    assert_eq!(
        read("http://a.test/one,Rock\nhttp://b.test/two,Jazz\n"),
        stations(&[("Rock", "http://a.test/one"), ("Jazz", "http://b.test/two")])
    );
    for bare in ["http://a.test/;stream", "http://a.test/x?rates=64,128"] {
        assert_eq!(read(bare)[0].address.with_password(), bare);
    }
    assert_eq!(
        read("A,http://a.test,cp1251")[0].charset,
        "windows-1251".parse().ok()
    );
}

#[test]
fn an_export_leaves_out_a_password_in_the_query() {
    let secret = stations(&[
        ("A", "http://a.test/x?listen_key=secret"),
        ("B", "http://b.test/x?a=%20&Pass=secret&b"),
    ]);
    let open = stations(&[("A", "http://a.test/x"), ("B", "http://b.test/x")]);
    for format in FORMATS {
        assert_eq!(read(lists::write(&secret, format, false)), open);
        assert_eq!(read(lists::write(&secret, format, true)), secret);
    }
}

#[test]
fn entries_that_were_pasted_into_a_pls_with_their_numbers_are_all_kept() {
    let both = stations(&[("A", "http://a.test"), ("B", "http://b.test")]);
    for saved in [
        "[playlist]\nFile1=http://a.test\nTitle1=A\nFile1=http://b.test\nTitle1=B\n",
        "[playlist]\nTitle1=A\nFile1=http://a.test\nTitle1=B\nFile1=http://b.test\n",
    ] {
        assert_eq!(read(saved), both, "{saved}");
    }
}

#[test]
fn a_row_that_hides_an_address_is_named() {
    for rest in [
        "\"B,http://b.test\nC,http://c.test\n",
        "x,B http://b.test\n",
    ] {
        let list = lists::parse(format!("A,http://a.test\n{rest}").as_bytes()).unwrap();
        assert_eq!(list.stations, stations(&[("A", "http://a.test")]));
        assert!(list.skipped[0].starts_with("line 2: an address runs into"));
    }
}

#[test]
fn unusable_entries_are_named_and_the_rest_are_kept() {
    let list = lists::parse(
        b"#EXTM3U\nsong.mp3\nhttp://a.test/x\nrtsp://u:secret@a.test\nhttp://a.test/x\n",
    )
    .unwrap();
    assert_eq!(list.stations, stations(&[("a.test/x", "http://a.test/x")]));
    assert!(
        list.skipped[0].starts_with("entry 1: a local file")
            && list.skipped[1].starts_with("entry 3: rtsp://")
    );
    for (bytes, cause) in [
        (&b"\n"[..], "no stations"),
        (b"[playlist]\nFile1=my song.mp3", "local file"),
        (b"<html><body>", "web page"),
        (
            b"#EXTM3U\n#EXT-X-TARGETDURATION:4\nhttp://a.test/1.ts",
            "HLS",
        ),
        (b"PK\x03\x04\0\0a", "zip archive"),
        (b"a\0\0a", "not text"),
    ] {
        let said = lists::parse(bytes).unwrap_err().to_string();
        assert!(said.contains(cause), "{said}");
    }
}

fn both() -> Vec<Listed> {
    stations(&[("One", "http://a.test/1"), ("Two", "http://b.test/2")])
}

/// `$A` and `$B` stand for the two addresses, and `$S` for a site.
fn filled(text: &str) -> String {
    let text = text
        .replace("$A", "http://a.test/1")
        .replace("$B", "http://b.test/2");
    text.replace("$S", "http://site.test/")
}

#[test]
fn names_and_addresses_are_found_in_any_tree() {
    for tree in [
        r#"<opml><head><title>Mine</title><docs>$S</docs></head><body><outline text="Local">
           <outline type="audio" text="One" URL="$A" image="$S"/></outline><outline text="Two" url="$B"/></body></opml>"#,
        "<Stations><Station><uri>$A</uri><name>One</name></Station><Station><name>Two</name><uri><![CDATA[$B]]></uri></Station></Stations>",
        r#"<bookmarks><group name="root"><group name="Jazz"><bookmark name="One" url="$A"/></group><bookmark name="Two" url="$B"/></group></bookmarks>"#,
        r#"<rhythmdb><entry type="iradio"><title>One</title><genre>Pop</genre><location>$A</location></entry>
           <entry type="iradio"><title>Two</title><location>$B</location></entry></rhythmdb>"#,
        r#"<playlist xmlns="$S"><title>Mine</title><location>$S</location><trackList><track><location>$A</location><info>$S</info>
           <title>One</title></track><track><title>Two</title><location>$B</location></track></trackList></playlist>"#,
        r#"<ASX><Title>Mine</Title><Entry><Title>One</Title><Param Name="Shop" Value="$S"/><Ref HREF="$A"></Entry>
           <entry><moreinfo href="$S"/><ref href="$B"/><title>Two</title></entry></asx>"#,
        r#"<list><head/><radio name="One">$A</radio><radio url="$B">Two</radio></list>"#,
        r#"<rss><channel><title>Mine</title><link>$S</link><image><title>Logo</title><url>$S</url></image>
           <item><title>One</title><link>$S</link><enclosure url="$A"/></item><item><title>Two</title><enclosure url="$B"/></item></channel></rss>"#,
        "<plist><array><dict><key>Name</key><string>One</string><key>URL</key><string>$A</string></dict>
         <dict><key>URL</key><string>$B</string><key>Name</key><string>Two</string></dict></array></plist>",
        r#"{"fields":["id"],"stations":[{"id":1,"home_page":"$S","station":"$A","name":"One"},{"station":"$B","name":"Two","logo":"local"}]}"#,
        r#"[{"service":"webradio","title":"One","albumart":"$S","uri":"$A"},{"name":"Two","uri":"$B"}]"#,
        r#"[{"name":"One","url":"$A","url_resolved":"$S","favicon":"$S"},{"name":"Two","url":"$S","streamUris":["$B"]}]"#,
        r#"[{"group":"Jazz","stations":[{"name":"One","location":"Oslo","playlists":[{"url":"$A"}]}]},
           {"name":"Two","country":{"name":"Norway","url":"$S"},"url":"$B"}]"#,
        r#"{"One":"$A","Two":"$B"}"#,
        r#"{"name":"Mine","homepage":"$S","stations":{"One":{"url":"$A","logo":"$S"},"Two":{"url":"$B"}}}"#,
        "// mine\n{\"One\":\"$A\",\n  // and\n\"Two\":\"$B\"}",
        r#"[{"name":"One","streams":[{"name":"high","url":"$A"}]},{"info":{"title":"Two"},"stream":{"url":"$B"}}]"#,
        r#"<opml><outline type="audio" text="One" xmlUrl="$A" htmlUrl="$S"/><x nom="Two" flux="$B"/></opml>"#,
        r#"[["One","$A"],["$B","Two"]]"#,
        "{\"name\":\"One\",\"url\":\"$A\"}\n{\"name\":\"Two\",\"url\":\"$B\"}\n",
    ] {
        assert_eq!(read(filled(tree)), both(), "{tree}");
    }
}

#[test]
fn a_typed_list_may_have_its_names_anywhere() {
    for typed in [
        "$A One\n$B Two",
        "$A\tOne\n$B  # Two",
        "One $A\nTwo - $B",
        "One: $A\n[Two] $B",
        "One=$A\nTwo=$B",
        "One ($A)\n\"Two\" <$B>",
        "One\n$A\n\nTwo\n$B",
        "$A|One\n$B|Two",
        "One,$A\nTwo $B",
    ] {
        assert_eq!(read(filled(typed)), both(), "{typed}");
    }
    assert_eq!(read(filled("$A Rock, Pop\n$B Jazz"))[0].name, "Rock, Pop");
    let unnamed = stations(&[
        ("a.test/1", "http://a.test/1"),
        ("b.test/2", "http://b.test/2"),
    ]);
    for bare in ["$A,\n$B,", "$A,,\n$B", r#"["$A","$B"]"#, "<$A>\n<$B>"] {
        assert_eq!(read(filled(bare)), unnamed, "{bare}");
    }
}

#[test]
fn a_charset_is_found_in_any_column_and_under_pythons_name() {
    for (name, label) in [
        ("cp949", "euc-kr"),
        ("euc_jp", "euc-jp"),
        ("latin_1", "latin1"),
        ("iso8859_5", "iso-8859-5"),
        ("cp932", "shift_jis"),
        ("koi8_r", "koi8-r"),
        ("utf_8", "utf-8"),
    ] {
        for row in [
            "One,$A,$C",
            "$A,One,$C",
            "$A,$C,One",
            "One,$C,$A",
            "encoding,url,name\n$C,$A,One",
        ] {
            let found = read(filled(row).replace("$C", name)).remove(0);
            assert_eq!(
                (&*found.name, found.charset),
                ("One", label.parse().ok()),
                "{row} {name}"
            );
        }
    }
}

#[test]
fn a_lists_headers_are_kept_and_exported() {
    let wanted = Headers::parse(["Referer: http://site.test/"]).unwrap();
    for list in [
        "#EXTM3U\n#EXTINF:-1,One\n#EXTVLCOPT:http-referrer=$S\n$A\n$B",
        "#EXTVLCOPT:http-referer=$S\n#EXTINF:-1,One\n$A\n$B",
        "#EXTINF:-1 http-referrer=\"$S\" tvg-name=\"x, y\",One\n$A\n$B",
        "#EXTINF:-1,One\n#EXTHTTP:{\"Referer\":\"$S\"}\n$A\n$B",
        "#EXTINF:-1,One\n$A|Referer=$S\n$B",
        "One,$A,,$S/a.png,,0@128,,,$S\nTwo,$B",
        "referer;name;url\n$S;One;$A\n;Two;$B",
        "<playlist><track><location>$A</location><extension><vlc:option>http-referrer=$S</vlc:option></extension></track><track><location>$B</location></track></playlist>",
        r#"[{"name":"One","url":"$A","headers":{"Referer":"$S"}},{"url":"$B"}]"#,
    ] {
        let found = read(filled(list));
        assert_eq!(found[0].address, both()[0].address, "{list}");
        assert!(
            found[0].headers == wanted && found[1].headers.is_empty(),
            "{list}"
        );
        for format in FORMATS {
            let kept = read(lists::write(&found, format, false))[0].headers == wanted;
            assert_eq!(kept, format.holds_settings_of(&found[0]), "{format:?}");
        }
    }
    let mut secret = both();
    secret[0].headers = Headers::parse(["Cookie: id=secret"]).unwrap();
    secret[0].charset = "koi8-r".parse().ok();
    assert_eq!(read(lists::write(&secret, ListFormat::M3u, true)), secret);
    assert!(!lists::write(&secret, ListFormat::M3u, false).contains("secret"));

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("stations.csv"), filled("One,$A")).unwrap();
    std::fs::write(folder.path().join("One.referer.txt"), filled("$S\n")).unwrap();
    let list = lists::read(&folder.path().join("stations.csv")).unwrap();
    assert_eq!(list.stations[0].headers, wanted);
}

#[test]
fn nothing_is_dropped_without_a_word() {
    for (list, word) in [
        ("One,$A\nAgain,$A", "line 2: the same address as line 1"),
        ("One,$A,klingon", "line 1: \"klingon\" is no known charset"),
        ("One,$A\nb.test/2", "lines without a station's address: 2"),
        (
            "#EXTINF:-1,Lost\n#EXTINF:-1,One\n$A",
            "entry 1: it has no stream's address (Lost)",
        ),
        (
            "[playlist]\nFile1=$A\nTitle2=Lost",
            "entry 2: it has no stream's address",
        ),
        (
            "#EXTM3U\n#EXTVLCOPT:http-pwd=secret\n$A",
            "left out: http-pwd",
        ),
        (
            r#"[{"name":"One","url":"$A"},{"name":"Lost","homepage":"$S"}]"#,
            "entry 2: it has no",
        ),
        (
            r#"[{"name":"One","url":"$A"},{"name":"Lost","url":"rtsp://b.test"}]"#,
            "entry 2: rtsp://",
        ),
        (
            r#"[{"name":"One","url":"$A"},{"name" "Lost"}]"#,
            "the JSON is broken",
        ),
        (
            r#"<opml><outline text="One" URL="$A"/><outline type="link" text="More" URL="$S"/></opml>"#,
            "\"link\"",
        ),
        (
            "<opml><outline text=\"One\" URL=\"$A\"/>\n<outline text=\"Lo",
            "the XML is broken at line 2",
        ),
    ] {
        let found = lists::parse(filled(list).as_bytes()).unwrap();
        let said = [found.skipped, found.remarks].concat().join("\n");
        assert!(
            said.contains(word) && !said.contains("secret"),
            "{list}: {said}"
        );
        assert_eq!(found.stations.len(), 1, "{list}");
    }
}

#[test]
fn a_list_cannot_grow_past_the_limits() {
    let gzip = |bytes: &[u8]| {
        let mut packed = Vec::new();
        let mut packer = flate2::read::GzEncoder::new(bytes, flate2::Compression::fast());
        std::io::Read::read_to_end(&mut packer, &mut packed).unwrap();
        packed
    };
    assert_eq!(read(gzip(filled("One,$A\nTwo,$B").as_bytes())), both());
    let too_many = limits::LIST_ENTRIES + 1;
    for (bytes, cause) in [
        (gzip(&vec![b' '; 1 << 20]).repeat(5000), "limit of 16 MB"),
        ("<x>".repeat(100_000).into(), "nested more than"),
        ("[".repeat(100_000).into(), "nested more than"),
        (
            format!("#EXTM3U\n{}", "a\n".repeat(too_many)).into(),
            "entries",
        ),
        ("a,".repeat(too_many).into(), "line 1 is longer"),
        ("a,b\n".repeat(too_many).into(), "entries"),
        (
            format!("[{}0]", "\"a://\",".repeat(too_many)).into(),
            "entries",
        ),
    ] {
        let said = lists::parse(&bytes).unwrap_err().to_string();
        assert!(said.contains(cause), "{said}");
    }
    let entities = r#"<!DOCTYPE o [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;"><!ENTITY c SYSTEM "file:///etc/hostname">]>
        <opml><outline text="&b;&c;" URL="$A"/></opml>"#;
    assert_eq!(read(filled(entities))[0].name, "&b;&c;");
}
