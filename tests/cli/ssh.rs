//! `ssh HOST CMD`, against a real sshd.

use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Child;
use std::thread::sleep;
use std::time::Duration;

use crate::sandbox::Sandbox;

const SSHD: &str = "/usr/sbin/sshd";

/// A server on loopback with keys of its own, which `ssh -F ../ssh box` reaches.
struct Server(Child);

impl Server {
    /// `None` where sshd is not installed, except in CI.
    fn start(sandbox: &Sandbox) -> Option<Self> {
        if std::env::var_os("CI").is_none() && !Path::new(SSHD).exists() {
            return None;
        }
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let root = sandbox.path("").display().to_string();
        sandbox.bash("for key in host user; do ssh-keygen -q -t ed25519 -N '' -f ../$key; done");
        let server = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {root}host\nAuthorizedKeysFile {root}user.pub\n\
             StrictModes no\nPidFile none\nPasswordAuthentication no\nPermitUserRC no\n\
             SetEnv HOME={root}home\n"
        );
        let client = format!(
            "HostName 127.0.0.1\nPort {port}\nIdentityFile {root}user\nIdentitiesOnly yes\n\
             IdentityAgent none\nUserKnownHostsFile {root}hosts\nStrictHostKeyChecking accept-new\n\
             BatchMode yes\n"
        );
        sandbox.write("ssh", client);
        let mut sshd = sandbox.command(SSHD);
        let server = Self(sshd.arg("-Df").arg(sandbox.write("sshd", server)).spawn().unwrap());
        let is_up = || {
            sleep(Duration::from_millis(20));
            TcpStream::connect(("127.0.0.1", port)).is_ok()
        };
        assert!((0..1500).any(|_| is_up()), "sshd did not start; as root it needs /run/sshd");
        Some(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_remote_command_gets_its_own_filter_and_keeps_its_input_status_and_paths() {
    let sandbox = Sandbox::new();
    let Some(_server) = Server::start(&sandbox) else { return };
    let remote = |words: &str| {
        let line = format!("echo input | ssh -F ../ssh box {words} 2>&1");
        let rewritten = sandbox.tokcut(&["rewrite", &line]).succeeded();
        sandbox.bash(&rewritten)
    };
    sandbox.bash("git init -q -b main; printf 'x = 1\\nx = 2\\n' >a.py").succeeded();
    let work = sandbox.path("work").display().to_string();

    let status = remote(&format!("'cd {work} && git status'")).succeeded();
    assert!(status.starts_with("Warning: Permanently added"), "{status}");
    assert!(status.contains("\nuntracked: a.py\n") && !status.contains("(use "), "{status}");
    assert_eq!(
        remote(&format!("grep -Hn x {work}/a.py")).succeeded(),
        format!("{work}/a.py:\n1:x = 1\n2:x = 2\n\n")
    );
    let unknown = remote("'tr a-z A-Z; exit 3'");
    assert_eq!((unknown.stdout.as_str(), unknown.status.code()), ("INPUT\n", Some(3)));
}
