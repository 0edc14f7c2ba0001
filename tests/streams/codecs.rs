//! Every codec against ffmpeg's reading of the same bytes.

use crate::fixtures::*;
use std::fs;
use std::path::Path;
use tunewatch::codec::{self, DecodeError, Decoder, Item, Packet, Purpose};
use tunewatch::source::file::{AudioFile, audio_files, songs};

fn read(file: &mut AudioFile, mono: bool) -> Vec<f32> {
    let mut samples = Vec::new();
    while let Some(audio) = if mono {
        file.next_mono()
    } else {
        file.next_audio()
    }
    .unwrap()
    {
        samples.extend_from_slice(audio.samples);
    }
    samples
}

/// As two channels. libopus is the reference for Opus; ffmpeg's own decoder differs from it.
fn ffmpeg_reads(path: &Path, opus: bool) -> Vec<f32> {
    let decoder = if opus {
        "-c:a libopus -request_sample_fmt flt"
    } else {
        ""
    };
    let name = path.file_name().unwrap().display();
    let arguments = format!("{decoder} -i {name} -ac 2 -rematrix_maxval 1 -f f32le -");
    bytemuck::pod_collect_to_vec(&ffmpeg(path.parent().unwrap(), &arguments))
}

fn mean_of_pairs(stereo: &[f32]) -> Vec<f32> {
    stereo
        .chunks(2)
        .map(|pair| 0.5 * (pair[0] + pair[1]))
        .collect()
}

#[test]
fn files_decode_as_ffmpeg_decodes_them() {
    for options in [
        MP3,
        "-c:a libmp3lame -q:a 5 -f mp3",
        "-c:a libmp3lame -ar 22050 -b:a 48k -f mp3",
        "-c:a libmp3lame -ar 8000 -f mp3",
        "-c:a mp2 -f mp2",
        AAC,
        TS,
        VORBIS,
        OPUS,
        OGG_FLAC,
        FLAC,
        WAV,
        "-c:a pcm_s24le -ar 96000 -f wav",
        "-c:a pcm_f32le -ar 7001 -f wav",
        "-af pan=5.1|FL=c0|FR=c1|FC=c1|LFE=c0|BL=c1|BR=c0 -c:a libvorbis -f ogg",
        "-af pan=5.1|FL=c0|FR=c1|FC=c1|LFE=c0|BL=c1|BR=c0 -c:a libopus -f ogg",
        "-af pan=5.1|FL=c0|FR=c1|FC=c1|LFE=c0|BL=c1|BR=c0 -c:a flac -f flac",
        "-af pan=5.1|FL=c0|FR=c1|FC=c1|LFE=c0|BL=c1|BR=c0 -c:a aac -b:a 448k -f adts",
        "-c:a aac -f ipod",
        "-c:a alac -f ipod",
        "-c:a pcm_s16be -f aiff",
        "-c:a pcm_s24be -f aiff",
        "-c:a pcm_s16le -f caf",
        "-c:a libopus -f webm",
        "-c:a libvorbis -f webm",
        "-c:a flac -f matroska",
        "-c:a aac -f matroska",
        "-c:a libmp3lame -f wav",
        "-c:a mp2 -f wav",
        "-c:a adpcm_ms -f wav",
    ] {
        let path = file(options);
        let reference = ffmpeg_reads(&path, options.contains("opus"));
        let [full, mono] =
            [false, true].map(|mono| read(&mut AudioFile::open(&path).unwrap(), mono));
        // In these the padding of the last packet is kept.
        let padding = if options.contains("ipod") || options.contains("webm") {
            2 * 1024
        } else {
            0
        };
        assert!(
            full.len().abs_diff(reference.len()) <= padding && full.len() == 2 * mono.len(),
            "{options}: {} samples, not {}",
            full.len(),
            reference.len()
        );
        // AAC's encoder replaces some bands with noise, which each decoder makes up by itself.
        let least = if options.contains("aac") { 20.0 } else { 70.0 };
        for found in [
            fidelity(&full, &reference),
            fidelity(&mono, &mean_of_pairs(&reference)),
        ] {
            assert!(found > least, "{options}: {found} dB");
        }
    }
}

#[test]
fn a_stretch_saved_as_received_plays_in_ffmpeg() {
    let folder = tempfile::tempdir().unwrap();
    for options in [MP3, AAC, VORBIS, OPUS, FLAC, WAV] {
        let items = demux(&encoded(options));
        let Some(Item::Format(format)) = items.iter().find(|item| matches!(item, Item::Format(_)))
        else {
            unreachable!()
        };
        let all = packets(&items);
        let stretch = &all[all.len() / 3..2 * all.len() / 3];
        let written = codec::write(
            format,
            stretch
                .iter()
                .map(|packet| (&packet.bytes[..], packet.duration)),
        );
        let path = folder.path().join("saved").with_extension(written.ending);
        fs::write(&path, &written.bytes).unwrap();
        let played = ffmpeg_reads(&path, false).len() as f64 / 2.0 / f64::from(format.sample_rate);
        assert!(
            (played - seconds(stretch)).abs() < 0.06,
            "{options}: {played} s"
        );
        let again = packets(&demux(&written.bytes));
        assert_eq!(again.len(), stretch.len(), "{options}");
        for (saved, sent) in again.iter().zip(stretch) {
            let (saved, sent) = (&saved.bytes[..], &sent.bytes[..]);
            // FLAC frames are numbered anew, which changes up to 16 bytes of header and the checksum.
            let is_kept = match options {
                FLAC => saved[..saved.len() - 2].ends_with(&sent[16..sent.len() - 2]),
                _ => saved == sent,
            };
            assert!(is_kept, "{options}");
        }
    }
}

#[test]
fn skipping_ahead_gives_the_samples_that_reading_would() {
    for options in [MP3, VORBIS, FLAC] {
        let whole = read(&mut AudioFile::open(&file(options)).unwrap(), false);
        let mut skipping = AudioFile::open(&file(options)).unwrap();
        skipping.skip_to(2.0);
        assert_eq!(skipping.position(), 2.0);
        assert!(
            read(&mut skipping, false) == whole[2 * 88_200..],
            "{options}"
        );
    }
}

#[test]
fn a_stream_may_change_its_rate_channels_and_codec() {
    let parts = [
        &format!("-ar 32000 -ac 1 {MP3}"),
        MP3,
        AAC,
        &format!("-ar 22050 {AAC}"),
        VORBIS,
        OPUS,
        OGG_FLAC,
        TS,
    ];
    let items = demux(&parts.map(encoded).concat());
    let told = items.iter().filter_map(|item| match item {
        Item::Format(format) => Some(format.to_string()),
        Item::Title(title) => Some(title.clone()),
        Item::Packets(_) => None,
    });
    assert_eq!(
        told.collect::<Vec<_>>().join("; "),
        "MP3, 32 kHz, mono; MP3, 44.1 kHz, stereo; AAC, 44.1 kHz, stereo; AAC, 22.05 kHz, stereo; \
         Band - Vorbis; Vorbis, 44.1 kHz, stereo; Opus, 48 kHz, stereo; Band - Opus; \
         FLAC, 44.1 kHz, stereo; Band - Flac; AAC, 44.1 kHz, stereo"
    );
    assert!((seconds(&packets(&items)) - 8.0 * SECONDS).abs() < 0.3);
}

#[test]
fn the_length_in_a_tagged_advert_does_not_end_the_stream() {
    let bytes = [encoded("-c:a libmp3lame -q:a 5 -f mp3"), encoded(MP3)].concat();
    assert!((seconds(&packets(&demux(&bytes))) - 2.0 * SECONDS).abs() < 0.1);
}

#[test]
fn a_splice_costs_only_the_audio_around_it() {
    for (options, most_lost) in [
        (MP3, 0.1),
        (AAC, 0.1),
        (FLAC, 0.7),
        (TS, 0.2),
        (VORBIS, 1.1),
    ] {
        let mut bytes = encoded(options);
        let (whole, middle) = (mono(&demux(&bytes)), bytes.len() / 2);
        bytes.drain(middle..middle + 333);
        let heard = mono(&demux(&bytes));
        assert!(
            whole.len() - heard.len() < (most_lost * 44_100.0) as usize,
            "{options}"
        );
        let ending = |samples: &[f32]| samples[samples.len() - 8000..][..4000].to_vec();
        assert!(
            options == VORBIS || fidelity(&ending(&heard), &ending(&whole)) > 15.0,
            "{options}"
        );
    }
}

#[test]
fn he_aac_has_the_treble_that_ffmpeg_hears() {
    use oxideav_aac::he_aac_encoder::{HeAacConfig, HeAacEncoder};
    // The encoder is slow, so a second must do.
    let second = &ffmpeg_reads(&file(WAV), false)[..88_200];
    let second: Vec<i16> = second
        .iter()
        .map(|sample| (sample * 32_767.0) as i16)
        .collect();
    let mut encoder = HeAacEncoder::new(HeAacConfig::new(44_100, 2, 64_000)).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("he.aac");
    fs::write(&path, encoder.encode_all(&second).unwrap()).unwrap();
    let heard = read(&mut AudioFile::open(&path).unwrap(), false);
    let reference = ffmpeg_reads(&path, false);
    assert_eq!(heard.len(), reference.len());
    // Taking differences three times over leaves mostly the treble.
    let treble = |stereo: &[f32]| {
        let step =
            |samples: Vec<f32>, _| samples.windows(2).map(|pair| pair[1] - pair[0]).collect();
        (0..3).fold(mean_of_pairs(stereo), step)
    };
    let found = fidelity(&treble(&heard), &treble(&reference));
    assert!(found > 40.0, "{found} dB");
}

#[test]
fn mpeg_layer_one_is_read_from_a_file() {
    let silent_frame = [&[0xff, 0xff, 0x44, 0xc0][..], &[0; 124]].concat();
    let file = AudioFile::from_bytes("", silent_frame.repeat(125)).unwrap();
    assert_eq!(file.into_seconds().unwrap(), 1.0);
}

/// Adds to each frame of plain AAC the element that marks HE-AAC, so that the core is known.
#[test]
fn he_aac_is_analysed_from_its_core_and_heard_at_twice_that_rate() {
    let items = demux(&encoded(&format!("-ar 22050 {AAC}")));
    let Item::Format(plain) = &items[0] else {
        unreachable!()
    };
    let blocks = packets(&items).into_iter().map(|packet| {
        let bits: String = packet
            .bytes
            .iter()
            .map(|byte| format!("{byte:08b}"))
            .collect();
        let (end, fill, two_bytes, replication) = ("111", "110", "0010", "1101");
        let content = bits.trim_end_matches('0').strip_suffix(end).unwrap();
        let bits = format!("{content}{fill}{two_bytes}{replication}000000000000{end}0000000");
        let bytes = bits
            .as_bytes()
            .chunks_exact(8)
            .map(|byte| byte.iter().fold(0, |n, bit| n << 1 | bit & 1));
        (bytes.collect::<Vec<u8>>(), packet.duration)
    });
    let blocks: Vec<_> = blocks.collect();
    let bytes = codec::write(
        plain,
        blocks
            .iter()
            .map(|(bytes, duration)| (&bytes[..], *duration)),
    )
    .bytes;
    let marked = demux(&bytes);
    let Item::Format(format) = &marked[0] else {
        unreachable!()
    };
    assert_eq!(plain.to_string(), "AAC, 22.05 kHz, stereo");
    assert_eq!(format.to_string(), "HE-AAC, 44.1 kHz, stereo");
    assert_eq!(mono(&marked), mono(&items));

    let heard = read(&mut AudioFile::from_bytes("", bytes).unwrap(), false);
    let core = mono(&items);
    assert_eq!(heard.len(), 2 * 2 * core.len());
    let every_other: Vec<f32> = mean_of_pairs(&heard).into_iter().step_by(2).collect();
    // Replication delays the sound by its filter banks.
    let found = (0..1000).map(|delay| fidelity(&every_other[delay..][..8000], &core));
    assert!(found.fold(f32::MIN, f32::max) > 10.0);
}

#[test]
fn aac_plays_on_after_damage_that_reads_as_another_channel_layout() {
    let mut items = demux(&encoded(&format!("-af pan=5.1|FL=c0|FR=c1 {AAC}")));
    let whole = mono(&items);
    let Item::Packets(packets) = &mut items[1] else {
        unreachable!()
    };
    // A programme element that lists no channels, and the end of the block.
    packets[5].bytes = b"\xa0\0\0\0\0\0\xe0"[..].into();
    let later = whole.len() / 2;
    assert!(fidelity(&mono(&items)[later..], &whole[later..]) > 15.0);
}

#[test]
fn a_file_is_titled_by_its_tags_or_else_its_name() {
    assert_eq!(
        AudioFile::open(&file(VORBIS)).unwrap().title(),
        "Band - Vorbis"
    );
    assert_eq!(
        AudioFile::from_bytes("dir/My\x07 Song.mp3", encoded(MP3))
            .unwrap()
            .title(),
        "My Song"
    );
}

#[test]
fn tags_are_read_from_any_container_and_in_any_code_page() {
    let title = |bytes| {
        AudioFile::from_bytes("x", bytes)
            .unwrap()
            .title()
            .to_owned()
    };
    for options in ["-f webm", "-f matroska", "-write_id3v2 1 -f aiff", "-f wav"] {
        let bytes = encoded(&format!(
            "-metadata artist=Björk -metadata title=Jóga {options}"
        ));
        assert_eq!(title(bytes), "Björk - Jóga", "{options}");
    }
    // Letters of the same length stand in, and are then overwritten.
    let tagged = "-metadata artist=AAAA -metadata title=TTTTTTTTTTTT";
    for options in ["-id3v2_version 3 -f mp3", "-f wav"] {
        for (charset, artist, song) in [
            (encoding_rs::WINDOWS_1251, "Кино", "Группа крови"),
            (encoding_rs::WINDOWS_1252, "Múm.", "Ágætis byrju"),
            (encoding_rs::UTF_8, "Múm", "Déjà vu 10"),
        ] {
            let mut bytes = encoded(&format!("{tagged} {options}"));
            for (stand_in, text) in [("AAAA", artist), ("TTTTTTTTTTTT", song)] {
                let mut places = bytes.windows(stand_in.len());
                let at = places
                    .position(|found| found == stand_in.as_bytes())
                    .unwrap();
                bytes[at..at + stand_in.len()].copy_from_slice(&charset.encode(text).0);
            }
            assert_eq!(title(bytes), format!("{artist} - {song}"), "{options}");
        }
    }
}

#[test]
fn damage_is_told_from_silence_and_its_length_says_what_to_do() {
    for options in [MP3, AAC, VORBIS, OPUS, FLAC] {
        let items = demux(&encoded(options));
        let Some(Item::Format(format)) = items.iter().find(|item| matches!(item, Item::Format(_)))
        else {
            unreachable!()
        };
        let good = packets(&items);
        let mut decoder = Decoder::new(format, Purpose::Listening).unwrap();
        let mut samples = Vec::new();
        // Joining in the middle is no damage.
        for packet in &good[5..15] {
            assert_eq!(
                decoder.try_decode(packet, &mut samples),
                Ok(()),
                "{options}"
            );
        }
        let junk = Packet {
            bytes: vec![0x5f; 2].into(),
            duration: good[10].duration,
        };
        let (mut errors, mut silence) = (Vec::new(), Vec::new());
        while errors.last() != Some(&DecodeError::GiveUp) {
            errors.push(decoder.try_decode(&junk, &mut silence).expect_err(options));
        }
        assert_eq!(
            errors[2..5],
            [DecodeError::Skip, DecodeError::Reset, DecodeError::Skip]
        );
        let lost = silence.len() as f64 / 2.0 / f64::from(format.sample_rate);
        assert!((5.0..5.2).contains(&lost) && silence.iter().all(|&sample| sample == 0.0));
        decoder.reset();
        assert_eq!(
            decoder.try_decode(&good[15], &mut samples),
            Ok(()),
            "{options}"
        );
    }
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    for (bytes, cause) in [
        (Vec::new(), "no audio"),
        (b"Just some notes.\n".repeat(100), "no audio"),
        (encoded("-c:a ac3 -f mpegts"), "AC-3"),
        (encoded("-c:a ac3 -f ac3"), "AC-3"),
        (encoded("-c:a ac3 -f matroska"), "AC-3"),
        (encoded("-c:a g726 -ar 8000 -ac 1 -f wav"), "compressed WAV"),
        (encoded("-c:a wmav2 -f asf"), "Windows Media"),
        (encoded("-c:a aac -f ipod")[..5000].to_vec(), "damaged"),
    ] {
        let said = AudioFile::from_bytes("x.mp3", bytes)
            .err()
            .unwrap()
            .to_string();
        assert!(
            said.starts_with("x.mp3: ") && said.contains(cause),
            "{said}"
        );
    }
}

#[test]
fn a_folder_gives_its_audio_files_in_order() {
    let folder = tempfile::tempdir().unwrap();
    assert!(audio_files(folder.path())[0].is_err());
    fs::create_dir(folder.path().join("b")).unwrap();
    for name in [
        "c.OGG",
        "b/z.mp3",
        "a.flac",
        "._a.flac",
        "cover.jpg",
        "d.wma",
    ] {
        fs::write(folder.path().join(name), "").unwrap();
    }
    std::os::unix::fs::symlink("..", folder.path().join("b/loop")).unwrap();
    let found: Vec<_> = audio_files(folder.path())
        .into_iter()
        .map(Result::unwrap)
        .collect();
    assert_eq!(
        found,
        ["a.flac", "b/z.mp3", "c.OGG", "d.wma"].map(|name| folder.path().join(name))
    );
}

#[test]
fn an_album_is_cut_into_the_tracks_of_its_cue_sheet() {
    let folder = tempfile::tempdir().unwrap();
    let (album, sheet) = (folder.path().join("a.flac"), folder.path().join("a.cue"));
    fs::write(&album, encoded(FLAC)).unwrap();
    let tracks = "PERFORMER Band\nFILE \"C:\\rips\\CDImage.wav\" WAVE\nTRACK 01 AUDIO\nTITLE One\n\
        INDEX 01 00:00:00\nTRACK 02 AUDIO\nTITLE Two\nINDEX 01 00:01:15\nTRACK 03 AUDIO\nINDEX 01 00:02:00";
    fs::write(&sheet, tracks).unwrap();
    let whole = read(&mut AudioFile::open(&album).unwrap(), false);
    for named in [folder.path(), &album, &sheet] {
        let open = |path: Result<std::path::PathBuf, _>| AudioFile::open(&path.unwrap()).unwrap();
        let mut tracks: Vec<_> = songs(named).into_iter().map(open).collect();
        let titles: Vec<_> = tracks.iter().map(AudioFile::title).collect();
        assert_eq!(titles, ["Band - One", "Band - Two", "a 03"]);
        let samples: Vec<_> = tracks.iter_mut().map(|track| read(track, false)).collect();
        assert_eq!(samples[0].len(), 2 * 52_920);
        assert!(samples.concat() == whole);
    }
    let mut second = AudioFile::open(&sheet.join("02")).unwrap();
    second.skip_to(0.5);
    assert_eq!(second.position(), 0.5);
    assert!((second.into_seconds().unwrap() - 0.8).abs() < 1e-6);
    assert!(AudioFile::open(&sheet.join("04")).is_err());
    fs::remove_file(&album).unwrap();
    let missing = songs(folder.path()).remove(0).unwrap_err().to_string();
    assert!(
        missing.contains("a.cue: the audio file of line 2"),
        "{missing}"
    );
}

#[test]
fn flac_that_ends_where_more_metadata_was_promised_comes_to_an_end() {
    let flac = encoded(FLAC);
    let first_frame = &packets(&demux(&flac))[0].bytes;
    let marker_and_stream_info = &flac[..42];
    assert_eq!(
        packets(&demux(&[marker_and_stream_info, first_frame].concat())),
        []
    );
}
