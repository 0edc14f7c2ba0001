//! The one thread that reads all streams.
//!
//! A station sends about ten packets a second, and waking for each costs a third of the engine's
//! time. So once every stream flows, the thread naps while the kernel collects them.

use crate::source::Network;
use std::io;
use std::time::Duration;
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;

/// Less than a worker's sweep, and far less than a socket's buffer holds of any stream.
const NAP: Duration = Duration::from_millis(200);
/// Naps would slow each round trip of a new connection, and bunch those that wait their turn.
const WAKEFUL_AFTER_REQUEST: Duration = Duration::from_secs(2);

pub(super) struct Reception {
    pub network: Network,
    /// Absent only while it drops.
    runtime: Option<Runtime>,
}

impl Reception {
    pub fn start(network: Network) -> io::Result<Self> {
        let watched = network.clone();
        let runtime = Builder::new_multi_thread()
            .worker_threads(1)
            .thread_name("reception")
            .on_thread_park(move || {
                if watched.since_last_request() > WAKEFUL_AFTER_REQUEST {
                    std::thread::sleep(NAP);
                }
            })
            .enable_all()
            .build()?;
        Ok(Self {
            network,
            runtime: Some(runtime),
        })
    }

    pub fn spawn(&self, stream: impl Future<Output = ()> + Send + 'static) -> JoinHandle<()> {
        let runtime = self.runtime.as_ref().expect("it has not dropped");
        runtime.spawn(stream)
    }
}

impl Drop for Reception {
    /// A plain drop would wait for any name lookup, and may not be done inside another runtime.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;
    use std::net::TcpListener;
    use tokio::io::AsyncReadExt;

    #[tokio::test]
    async fn a_trickle_is_read_whole_in_a_few_goes() {
        const PACKETS: usize = 100;
        let reception = Reception::start(Network::new().unwrap()).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let reading = reception.spawn(async move {
            let mut stream = tokio::net::TcpStream::connect(address).await.unwrap();
            let (mut bytes, mut reads) = (Vec::with_capacity(1 << 16), 0);
            while stream.read_buf(&mut bytes).await.unwrap() > 0 {
                reads += 1;
            }
            assert_eq!(bytes.len(), PACKETS * 100);
            assert!(reads < PACKETS / 2, "{reads} reads");
        });
        let mut station = listener.accept().unwrap().0;
        station.set_nodelay(true).unwrap();
        std::thread::sleep(WAKEFUL_AFTER_REQUEST);
        for _ in 0..PACKETS {
            station.write_all(&[0; 100]).unwrap();
            std::thread::sleep(NAP / 20);
        }
        drop(station);
        reading.await.unwrap();
    }
}
