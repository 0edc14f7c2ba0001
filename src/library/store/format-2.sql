-- From format 1 to format 2. Clock times are milliseconds since 1970, UTC. A place is a tape and
-- two of its frames.

-- A channel has an id, and its name is a label. `habits` is how the station words its titles, and
-- `last_end` where and when its last tape ended.
CREATE TABLE channels (id INTEGER PRIMARY KEY, name TEXT NOT NULL, habits TEXT, last_end TEXT);
INSERT INTO channels (name) SELECT DISTINCT channel FROM plays;

-- A play with no end is still on. `resumes` is the play that an outage broke off.
ALTER TABLE plays RENAME TO old_plays;
CREATE TABLE plays (
    id INTEGER PRIMARY KEY,
    channel INTEGER NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER,
    kind TEXT NOT NULL,
    song INTEGER,
    announced TEXT,
    resumes INTEGER
);
INSERT INTO plays
SELECT own.id, channels.id, start, end, kind, song, announced,
    CASE WHEN resumes THEN coalesce((
        SELECT first.id FROM old_plays first
        WHERE first.channel = own.channel AND first.start <= own.start
            AND first.song IS NOT NULL AND NOT first.resumes
        ORDER BY first.start DESC LIMIT 1
    ), own.id) END
FROM old_plays own JOIN channels ON channels.name = own.channel;
DROP TABLE old_plays;
CREATE INDEX plays_by_start ON plays (start);
CREATE INDEX plays_by_channel ON plays (channel, start);
CREATE INDEX plays_by_song ON plays (song, channel) WHERE song IS NOT NULL;
CREATE INDEX open_plays ON plays (channel) WHERE end IS NULL;

-- Format 1 kept some hours of talk under ids from 2^30 on, the sound card's among it.
DELETE FROM songs WHERE id >= 1073741824;
DELETE FROM profiles WHERE song >= 1073741824;
DELETE FROM codes WHERE song >= 1073741824;

-- Each old recording becomes a tape of its own, with the song's id, and one row.
CREATE TABLE recordings (
    id INTEGER PRIMARY KEY,
    tape INTEGER NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    songs TEXT NOT NULL
);
INSERT INTO recordings
SELECT id, id, 0, frames, json_array(id) FROM songs WHERE frames IS NOT NULL AND NOT retired;
CREATE INDEX recordings_by_tape ON recordings (tape, start);
-- `keys` has the first 4 bytes of each code, and `codes` the other 12, or from format 1 all 16.
CREATE TABLE keys (recording INTEGER PRIMARY KEY, keys BLOB NOT NULL);
INSERT INTO keys SELECT song, keys FROM profiles WHERE song IN (SELECT id FROM recordings);
ALTER TABLE profiles DROP COLUMN keys;
ALTER TABLE codes RENAME COLUMN song TO recording;
INSERT INTO state SELECT 'last recording id', coalesce(max(recording), 0) FROM codes;

-- Ten minutes of a tape: its facts and its rows. `day` is when it was last written, in days since
-- 1970, for as long as it may yet be dropped.
CREATE TABLE pages (
    tape INTEGER NOT NULL,
    number INTEGER NOT NULL,
    day INTEGER,
    json TEXT NOT NULL,
    PRIMARY KEY (tape, number)
);
CREATE INDEX pages_by_day ON pages (day) WHERE day IS NOT NULL;
INSERT INTO pages
SELECT id, 0, NULL, json_object(
    'pieces', json_array(json_object(
        'frames', json_array(0, frames), 'kind', 'music', 'is_cut', json('false'))),
    'holds', CASE WHEN kind = 'spot' OR path IS NOT NULL OR kept_apart
        THEN json_array(json_object('frames', json_array(0, frames), 'song', id))
        ELSE json_array() END,
    'recordings', json_array(id),
    'rows', json_array(json_object(
        'frames', json_array(0, frames),
        'firm', json_object(
            'start', json(iif(firm_start, 'true', 'false')),
            'end', json(iif(firm_end, 'true', 'false'))),
        'kind', kind,
        'song', id,
        'owners', json_array(json_array(json_array(0, frames), id)))))
FROM songs WHERE frames IS NOT NULL AND NOT retired;

-- `home` is a song's first airing, and `profile` the airing that its sound was taken from.
-- `link` is the song that it was merged with, and `merged_into` where the links end.
ALTER TABLE songs RENAME TO old_songs;
CREATE TABLE songs (
    id INTEGER PRIMARY KEY,
    retired INTEGER NOT NULL,
    kind TEXT NOT NULL,
    marked TEXT,
    title TEXT,
    title_source TEXT,
    announced TEXT,
    seconds REAL NOT NULL,
    plays INTEGER NOT NULL,
    airings INTEGER NOT NULL,
    last_heard INTEGER,
    rating TEXT,
    path BLOB,
    hook_start REAL,
    hook_end REAL,
    home_tape INTEGER,
    home_start INTEGER,
    home_end INTEGER,
    profile_tape INTEGER,
    profile_start INTEGER,
    profile_end INTEGER,
    link INTEGER,
    link_reason TEXT,
    merged_into INTEGER,
    kept_apart INTEGER NOT NULL,
    protected INTEGER NOT NULL
);
INSERT INTO songs
SELECT id, retired, kind, NULL, title, title_source,
    iif(title_source = 'station', json_array(json_array(NULL, title, 1)), NULL),
    seconds, plays, max(airings, plays, frames IS NOT NULL), last_heard, rating, path, hook_start, hook_end,
    iif(frames IS NULL, NULL, id), 0, frames,
    iif(frames IS NULL, NULL, id), 0, frames,
    merged_into, iif(merged_into IS NULL, NULL, 'earlier'), merged_into, kept_apart, protected
FROM old_songs;
DROP TABLE old_songs;
CREATE INDEX aliases ON songs (merged_into) WHERE merged_into IS NOT NULL;

-- A packed copy of each channel's plays for every six hours, which reports read in place of the
-- rows. Any change to a play sets `lines` to NULL, and the block is packed again later.
CREATE TABLE blocks (
    number INTEGER NOT NULL,
    channel INTEGER NOT NULL,
    lines BLOB,
    PRIMARY KEY (number, channel)
);
CREATE INDEX unpacked_blocks ON blocks (number) WHERE lines IS NULL;
INSERT INTO blocks SELECT DISTINCT start / 21600000, channel, NULL FROM plays;
CREATE TRIGGER play_added BEFORE INSERT ON plays BEGIN
    UPDATE blocks SET lines = NULL WHERE lines IS NOT NULL
        AND (number, channel) = (SELECT start / 21600000, channel FROM plays WHERE id = NEW.id);
    INSERT INTO blocks VALUES (NEW.start / 21600000, NEW.channel, NULL)
        ON CONFLICT DO UPDATE SET lines = NULL WHERE lines IS NOT NULL;
END;
CREATE TRIGGER play_changed AFTER UPDATE ON plays BEGIN
    UPDATE blocks SET lines = NULL WHERE lines IS NOT NULL
        AND (number, channel) = (OLD.start / 21600000, OLD.channel);
    INSERT INTO blocks VALUES (NEW.start / 21600000, NEW.channel, NULL)
        ON CONFLICT DO UPDATE SET lines = NULL WHERE lines IS NOT NULL;
END;
CREATE TRIGGER play_deleted AFTER DELETE ON plays BEGIN
    UPDATE blocks SET lines = NULL WHERE lines IS NOT NULL
        AND (number, channel) = (OLD.start / 21600000, OLD.channel);
END;

-- The seconds of a scanned recording that are a song, with the file's size and its time in seconds
-- since 1970, which show whether it is still the same.
CREATE TABLE scanned (
    song INTEGER PRIMARY KEY,
    path BLOB NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL,
    bytes INTEGER NOT NULL,
    modified INTEGER NOT NULL
);
