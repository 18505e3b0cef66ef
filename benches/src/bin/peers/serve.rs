//! The sidecar and OPA's server, with the same checks, on objects that neither has seen.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::time::Duration;

use anyhow::{Result, ensure};
use kubesift_benches::serve_load::{Load, Measured};
use kubesift_benches::{cluster, pipeline};

use crate::bench::{Bench, Target};
use crate::opa::write_pack;

pub fn beside_opa(bench: &mut Bench) -> Result<()> {
    write_pack(bench, "policies/rego/kubesift")?;
    let objects = pipeline::read(&cluster::manifests(50_000, 7));
    let bodies = |start: &str, end: &str| -> Vec<_> {
        objects.iter().map(|object| format!("{start}{}{end}", object.get()).into_bytes()).collect()
    };
    let ours = load(
        bench,
        "kubesift serve --no-builtin-checks --checks pack",
        "/v1/audit",
        &bodies("", ""),
    )?;
    let opa = "opa run --server --skip-version-check --log-level error pack driver";
    let theirs = load(bench, opa, "/v1/data/driver/findings", &bodies("{\"input\": ", "}"))?;
    let (ours, theirs) = (ours.per_second(), theirs.per_second());
    let detail = format!("{ours:.0} against {theirs:.0} a second");
    bench.print("OPA's server, requests", ours / theirs, "x", Target::AtLeast(10.0), &detail);
    Ok(())
}

fn load(bench: &Bench, server: &str, path: &str, bodies: &[Vec<u8>]) -> Result<Measured> {
    let server = Server::start(bench, server)?;
    let measured = Load::new(server.address, path, bodies).run()?;
    ensure!(measured.refused == 0, "{path} refused {} requests", measured.refused);
    Ok(measured)
}

/// A server on a free port of loopback, which ends with this value.
pub struct Server {
    pub address: SocketAddr,
    process: Child,
}

impl Server {
    pub fn start(bench: &Bench, line: &str) -> Result<Self> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let mut command = bench.run(&format!("{line} --addr {address}")).command();
        let server = Self { address, process: command.stderr(Stdio::null()).spawn()? };
        for _ in (0..6000).take_while(|_| TcpStream::connect(address).is_err()) {
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(server)
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
