//! A small HTTP/1.1 load client for servers on loopback: keep-alive, and a thread a connection.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};

/// A server that is silent for this long ends the run with an error.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug)]
pub struct Load<'a> {
    pub address: SocketAddr,
    /// Where to POST, such as `/v1/audit`.
    pub path: &'a str,
    /// Sent in order, as JSON. An empty one makes a GET.
    pub bodies: &'a [Vec<u8>],
    /// Without this the run ends with the last body, so that the server sees none twice.
    pub repeat: bool,
    pub connections: usize,
    pub duration: Duration,
    /// Requests a second over all connections. None sends as fast as answers come.
    pub rate: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Measured {
    /// Answers with another status than 200. They count in none of the other figures.
    pub refused: usize,
    pub elapsed: Duration,
    /// Sorted, and never empty.
    latencies: Vec<Duration>,
}

impl Measured {
    pub fn requests(&self) -> usize {
        self.latencies.len()
    }

    pub fn per_second(&self) -> f64 {
        self.requests() as f64 / self.elapsed.as_secs_f64()
    }

    /// The latency that this share of the requests kept to: 50.0 is the median.
    pub fn percentile(&self, percent: f64) -> Duration {
        let rank = (percent / 100.0 * self.requests() as f64).ceil() as usize;
        self.latencies[rank.clamp(1, self.requests()) - 1]
    }
}

impl<'a> Load<'a> {
    /// Each body once, over 8 connections, as fast as possible, for 10 seconds at most.
    pub fn new(address: SocketAddr, path: &'a str, bodies: &'a [Vec<u8>]) -> Self {
        let duration = Duration::from_secs(10);
        Self { address, path, bodies, repeat: false, connections: 8, duration, rate: None }
    }

    pub fn run(&self) -> Result<Measured> {
        self.run_over(Ok)
    }

    /// As [`Self::run`], through what `wrap` makes of each connection, such as a TLS stream.
    pub fn run_over<S: Read + Write + Send>(
        &self,
        wrap: impl Fn(TcpStream) -> Result<S>,
    ) -> Result<Measured> {
        ensure!(self.address.ip().is_loopback(), "`{}` is not a loopback address", self.address);
        ensure!(!self.bodies.is_empty() && self.rate != Some(0), "there is nothing to send");
        let connect = |_| {
            let stream = TcpStream::connect_timeout(&self.address, PATIENCE)?;
            stream.set_nodelay(true)?;
            stream.set_read_timeout(Some(PATIENCE))?;
            stream.set_write_timeout(Some(PATIENCE))?;
            wrap(stream)
        };
        let streams: Vec<_> = (0..self.connections).map(connect).collect::<Result<_>>()?;
        let (next, start) = (&AtomicUsize::new(0), Instant::now());
        let shares: Result<Vec<_>> = std::thread::scope(|scope| {
            let spawn = |stream| scope.spawn(move || self.drive(stream, next, start));
            let threads = Vec::from_iter(streams.into_iter().map(spawn));
            threads.into_iter().map(|it| it.join().map_err(|_| anyhow!("a panic"))?).collect()
        });
        let (elapsed, answers) = (start.elapsed(), shares?.concat());
        let mut latencies = Vec::from_iter(answers.iter().flatten().copied());
        ensure!(!latencies.is_empty(), "none of {} answers had the status 200", answers.len());
        latencies.sort_unstable();
        Ok(Measured { refused: answers.len() - latencies.len(), elapsed, latencies })
    }

    /// The latency of each request on one connection, or none for a refusal.
    fn drive(
        &self,
        stream: impl Read + Write,
        next: &AtomicUsize,
        start: Instant,
    ) -> Result<Vec<Option<Duration>>> {
        let Self { path, address, .. } = self;
        let head =
            format!("{path} HTTP/1.1\r\nHost: {address}\r\nContent-Type: application/json\r\n");
        let mut stream = BufReader::with_capacity(64 << 10, stream);
        let (mut request, mut answers) = (Vec::new(), Vec::new());
        loop {
            let number = next.fetch_add(1, Ordering::Relaxed);
            let due = self.rate.map(|rate| start + Duration::from_secs(number as u64) / rate);
            let now = Instant::now();
            let is_over = due.unwrap_or(now).max(now) >= start + self.duration;
            if is_over || (number >= self.bodies.len() && !self.repeat) {
                return Ok(answers);
            }
            let body = &self.bodies[number % self.bodies.len()];
            request.clear();
            let method = if body.is_empty() { "GET" } else { "POST" };
            write!(request, "{method} {head}Content-Length: {}\r\n\r\n", body.len())?;
            request.extend_from_slice(body);
            // A request that is late because every connection was waiting has waited too.
            let sent = due.filter(|&due| due < now).unwrap_or_else(|| {
                due.inspect(|&due| std::thread::sleep(due - now));
                Instant::now()
            });
            stream.get_mut().write_all(&request)?;
            stream.get_mut().flush()?;
            let is_ok = read_answer(&mut stream).context("cannot read an answer")?;
            answers.push(is_ok.then(|| sent.elapsed()));
        }
    }
}

/// Takes one whole answer, and says whether its status is 200.
fn read_answer(stream: &mut impl BufRead) -> Result<bool> {
    let mut line = String::new();
    let is_ok = read_line(stream, &mut line)?.split(' ').nth(1) == Some("200");
    let (mut length, mut is_chunked) = (0, false);
    while let Some((name, value)) = read_line(stream, &mut line)?.split_once(':') {
        if name.eq_ignore_ascii_case("content-length") {
            length = value.trim().parse()?;
        }
        is_chunked |= name.eq_ignore_ascii_case("transfer-encoding");
    }
    skip(stream, length)?;
    while is_chunked {
        let length = u64::from_str_radix(read_line(stream, &mut line)?, 16)?;
        skip(stream, length + "\r\n".len() as u64)?;
        is_chunked = length > 0;
    }
    Ok(is_ok)
}

fn read_line<'l>(stream: &mut impl BufRead, line: &'l mut String) -> Result<&'l str> {
    line.clear();
    ensure!(stream.read_line(line)? > 0, "the server closed the connection");
    Ok(line.trim_end())
}

fn skip(stream: &mut impl BufRead, bytes: u64) -> Result<()> {
    ensure!(io::copy(&mut stream.take(bytes), &mut io::sink())? == bytes, "it is cut off");
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn each_body_is_sent_once_and_refusals_are_not_counted_as_answers() -> Result<()> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let address = listener.local_addr()?;
        let server = std::thread::spawn(move || {
            let mut stream = BufReader::new(listener.accept().unwrap().0);
            let answers = [
                "200 OK\r\nContent-Length: 2\r\n\r\n{}",
                "429 Too Many Requests\r\ncontent-length: 0\r\n\r\n",
                "200 OK\r\nTransfer-Encoding: chunked\r\n\r\na\r\n0123456789\r\n1\r\n!\r\n0\r\n\r\n",
            ];
            for answer in answers {
                // A request is framed as an answer is.
                read_answer(&mut stream).unwrap();
                write!(stream.get_mut(), "HTTP/1.1 {answer}").unwrap();
            }
            stream.fill_buf().unwrap().is_empty()
        });
        let bodies = vec![b"{}".to_vec(); 3];
        let load = Load { connections: 1, rate: Some(100), ..Load::new(address, "/", &bodies) };
        let measured = load.run()?;
        assert_eq!((measured.requests(), measured.refused), (2, 1));
        assert!(server.join().unwrap());
        Ok(())
    }

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let latencies = (1..=200).map(Duration::from_millis).collect();
        let measured = Measured { refused: 0, elapsed: Duration::from_secs(4), latencies };
        let ranks = [0.0, 50.0, 99.0, 100.0].map(|it| measured.percentile(it).as_millis());
        assert_eq!((ranks, measured.per_second()), ([1, 100, 198, 200], 50.0));
    }
}
