//! Child processes that never outlive their parent, and what they need to start.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::net::{TcpListener, UdpSocket};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

/// Runs its arguments, and kills them when stdin closes, as it does however the parent ends.
const TETHER: &str = r#"exec 3<&0; (read -r _ <&3; kill -9 0) & exec "$@" </dev/null 3<&-"#;

/// Long enough for a control plane to start on a busy machine.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

/// A running program. Dropping it is `kill -9`.
#[derive(Debug)]
pub struct Process {
    child: Child,
    log: PathBuf,
}

impl Process {
    /// Starts `command` with its arguments and variables, and its output going to the file `log`.
    pub fn spawn(command: &Command, log: &Path) -> Result<Self> {
        let output = File::create(log)?;
        let child = Command::new("sh")
            .args(["-c", TETHER, "sh"])
            .arg(command.get_program())
            .args(command.get_args())
            .envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(output.try_clone()?)
            .stderr(output)
            .spawn()?;
        Ok(Self { child, log: log.to_owned() })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// All that it has printed.
    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap_or_default()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Waiting closes stdin first.
        let _ = self.child.wait();
    }
}

/// A command for a program in `KUBEBUILDER_ASSETS`, else on `PATH`.
pub fn program(name: &str) -> Result<Command> {
    let folders = ["KUBEBUILDER_ASSETS", "PATH"].map(std::env::var_os);
    let folders = folders.iter().flatten().map(OsStr::new).flat_map(std::env::split_paths);
    let path = folders.map(|folder| folder.join(name)).find(|path| path.is_file());
    path.map(Command::new).with_context(|| format!("no `{name}` in KUBEBUILDER_ASSETS or PATH"))
}

/// Free loopback ports that stay so until they are bound, and between a server's runs. They are
/// below those that the system gives to connections, and no other test, in any process, gets them.
pub fn free_ports<const N: usize>() -> Result<[u16; N]> {
    let claim = |&port: &u16| {
        // The UDP port of the same number serves as a lock, until this process ends.
        let lock = UdpSocket::bind(("127.0.0.1", port));
        lock.and_then(|lock| TcpListener::bind(("127.0.0.1", port)).map(|_| std::mem::forget(lock)))
            .is_ok()
    };
    let mut free =
        std::iter::repeat_with(|| fastrand::u16(20_000..30_000)).take(1000).filter(claim);
    let mut ports = [0; N];
    for port in &mut ports {
        *port = free.next().context("no port is free")?;
    }
    Ok(ports)
}

/// Asks `probe` until it has an answer.
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> Result<T> {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        if let Some(answer) = probe() {
            return Ok(answer);
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    bail!("gave up waiting for {what}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dropping_a_process_ends_it() {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", "echo $GREETING; exec sleep 600"]).env("GREETING", "started");
        let process = Process::spawn(&command, &folder.path().join("log")).unwrap();
        wait_for("its output", || (process.log() == "started\n").then_some(())).unwrap();
        let probe = format!("kill -0 {}", process.id());
        let runs = || Command::new("sh").args(["-c", &probe]).output().unwrap().status.success();
        assert!(runs());
        drop(process);
        assert!(!runs());
    }
}
