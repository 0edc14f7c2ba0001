//! Stations, playlists, files and the station directory: packets and titles out.
