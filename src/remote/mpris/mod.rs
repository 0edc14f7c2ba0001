//! MPRIS: the engine as a media player on the desktop's session bus, for media keys, panels and
//! scrobblers.
//!
//! It is one more client of the engine. Each method becomes a request, and once a second it asks
//! what is playing and signals what has changed. With no bus it ends at once, and says nothing.

mod player;
mod track;

use crate::engine::Handle;
use player::Player;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Notify;
use zbus::{connection, interface};

const PATH: &str = "/org/mpris/MediaPlayer2";
/// Between looks at the engine, unless a method was called.
const LOOK_EVERY: Duration = Duration::from_secs(1);

/// Serves until the engine or the bus goes away.
pub async fn serve(engine: Handle) {
    if let Err(error) = try_to_serve(engine).await {
        tracing::debug!("no MPRIS: {error}");
    }
}

async fn try_to_serve(engine: Handle) -> zbus::Result<()> {
    let acted = Arc::new(Notify::new());
    let Some(first) = Player::new(engine, acted.clone()).await else {
        return Ok(());
    };
    // Each home has an engine of its own, and one user may run several.
    let name = format!(
        "org.mpris.MediaPlayer2.tunewatch.instance{}",
        std::process::id()
    );
    let bus = connection::Builder::session()
        .serve_at(PATH, Application)
        .serve_at(PATH, first)
        .name(name)
        .build()
        .await?;
    let player = bus.object_server().interface::<_, Player>(PATH).await?;
    loop {
        let _ = tokio::time::timeout(LOOK_EVERY, acted.notified()).await;
        let Some(before) = player.get_mut().await.look().await else {
            return Ok(());
        };
        let signals = player.signal_emitter();
        player.get().await.signal_changes(&before, signals).await?;
    }
}

struct Application;

#[interface(name = "org.mpris.MediaPlayer2", introspection_docs = false)]
impl Application {
    fn raise(&self) {}

    /// A desktop must not end the monitor, so `CanQuit` is false and this does nothing.
    fn quit(&self) {}

    #[zbus(property)]
    fn identity(&self) -> &str {
        "tunewatch"
    }

    #[zbus(property)]
    fn can_quit(&self) -> bool {
        false
    }

    #[zbus(property)]
    fn can_raise(&self) -> bool {
        false
    }

    #[zbus(property)]
    fn has_track_list(&self) -> bool {
        false
    }

    #[zbus(property)]
    fn supported_uri_schemes(&self) -> Vec<String> {
        Vec::new()
    }

    #[zbus(property)]
    fn supported_mime_types(&self) -> Vec<String> {
        Vec::new()
    }
}
