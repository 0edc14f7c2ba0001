//! A real sshd on loopback, which lets in the current user with a key made for the test.

use crate::binary::{Running, wait_until};
use std::fs;
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use tempfile::TempDir;

pub struct Sshd {
    _server: Running,
    folder: TempDir,
}

impl Sshd {
    /// Every session gets `environment`.
    pub fn start(environment: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let dir = folder.path().display();
        for key in ["host", "user"] {
            let mut keygen = Command::new("ssh-keygen");
            keygen.args([
                "-q",
                "-t",
                "ed25519",
                "-N",
                "",
                "-f",
                &format!("{dir}/{key}"),
            ]);
            assert!(
                keygen
                    .status()
                    .expect("this test needs openssh-client")
                    .success()
            );
        }
        let address = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap();
        let variables: String = environment
            .iter()
            .map(|(name, value)| format!(" \"{name}={value}\""))
            .collect();
        let server = format!(
            "ListenAddress {address}\nHostKey {dir}/host\nAuthorizedKeysFile {dir}/user.pub\n\
             AuthenticationMethods publickey\nStrictModes no\nUsePAM no\nPidFile none\n\
             PermitUserRC no\nDisableForwarding yes\nSetEnv{variables}\n"
        );
        let client = format!(
            "HostName 127.0.0.1\nPort {}\nIdentityFile {dir}/user\nIdentitiesOnly yes\nBatchMode yes\n\
             UserKnownHostsFile {dir}/known\nStrictHostKeyChecking accept-new\nLogLevel error\n",
            address.port()
        );
        fs::write(folder.path().join("server"), server).unwrap();
        fs::write(folder.path().join("client"), client).unwrap();

        // Run by root, sshd insists on this folder, which its service would have made.
        if rustix::process::geteuid().is_root() {
            fs::create_dir_all("/run/sshd").unwrap();
        }
        let mut sshd = Command::new("/usr/sbin/sshd");
        sshd.args(["-D", "-e", "-f", &format!("{dir}/server")])
            .stderr(Stdio::null());
        let server = Running(sshd.spawn().expect("this test needs openssh-server"));
        wait_until("sshd listens", || TcpStream::connect(address).ok());
        Self {
            _server: server,
            folder,
        }
    }

    /// A shell's command line that runs `remote` on the server, with a terminal.
    pub fn line(&self, remote: &str) -> String {
        format!(
            "ssh -t -F '{}/client' box '{remote}'",
            self.folder.path().display()
        )
    }

    /// Runs `remote` on the server, with its output on a pipe.
    pub fn spawn(&self, remote: &str) -> Running {
        let mut ssh = Command::new("ssh");
        ssh.arg("-F")
            .arg(self.folder.path().join("client"))
            .args(["box", remote]);
        Running(
            ssh.stdin(Stdio::null())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap(),
        )
    }
}
