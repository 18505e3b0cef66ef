//! `kubesift operator`: drives the state machine with watches, the clock and a Lease.
//!
//! The calling thread owns the state and does all that computes. The runtime's threads only move
//! bytes, so that a long audit delays no renewal of the Lease and no health probe.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use ahash::AHashMap;
use jiff::Timestamp;
use kubesift_engine::Problem;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::AbortHandle;

use crate::admission::{self, Webhook};
use crate::api::{Api, ApiError, ApiKind, Changes, Connection, Discovery, WatchId};
use crate::files::WatchedFiles;
use crate::lease::{Election, Term, is_running};
use crate::metrics::{Counters, Scrape};
use crate::queue::backoff;
use crate::relay::{self, Relay};
use crate::settings::{Data, Flags, STARTUP_CONFIG_MAP, Settings};
use crate::state::{Files, State, WatchCommand};
use crate::writer::{Sent, Writer};
use crate::{endpoints, logs};

/// How many pages may wait to be reduced. Watches pause beyond that, which bounds memory.
const BACKLOG: usize = 4;

/// The state's timers are in calendar time, which can jump, so no sleep is longer than this.
const LONGEST_SLEEP: Duration = Duration::from_secs(120);

/// How long after some work the memory that it freed goes back to the system.
const RELEASE_DELAY: Duration = Duration::from_secs(5);

pub struct Options<'a> {
    pub connection: Connection,
    pub flags: Flags,
    pub admission: Option<admission::Options>,
    /// The files that `load` reads.
    pub watched: WatchedFiles,
    pub load: &'a dyn Fn() -> Files,
    /// The time to audit at, if not the clock's. It runs on from there.
    pub start_time: Option<Timestamp>,
    /// Makes the allocator give back what is free, which it does not do while nothing allocates.
    pub release_memory: fn(),
}

/// Runs until SIGTERM or Ctrl-C. An error is a setting that is wrong, or no cluster to talk to.
pub fn run(options: Options<'_>) -> Result<(), Problem> {
    // Huge pages speed a short run up, but would keep the first audit's memory resident.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    let counters = Counters::default();
    logs::start(counters.dropped("log", "rate_limit"));
    let runtime = crate::runtime(2)?;
    let _context = runtime.enter();

    let api = runtime.block_on(Api::connect(&options.connection))?;
    let variable = |name: &str| std::env::var(name).ok();
    let mut settings = Settings::new(options.flags, api.default_namespace(), &variable)?;
    let receiver = relay::Receiver::configured(&settings.flags, &variable)?;
    let is_ready = Arc::new(AtomicBool::new(false));
    let (scraper, scrapes) = mpsc::channel(1);
    endpoints::serve(&settings.health_addr, endpoints::health(Arc::clone(&is_ready)))?;
    endpoints::serve(&settings.metrics_addr, endpoints::metrics(scraper))?;

    let clock_offset = options.start_time.map(|start| start.duration_since(Timestamp::now()));
    let admit = |it| Webhook::start(it, &settings, clock_offset.unwrap_or_default());
    let admission = options.admission.map(admit).transpose()?;

    let mut stop = Box::pin(crate::shutdown_signal());
    let started = runtime.block_on(async {
        tokio::select! {
            cluster = meet_cluster(&api, &mut settings) => cluster.map(Some),
            () = &mut stop => Ok(None),
        }
    });
    let Some((version, served)) = started? else { return Ok(()) };
    let load = || {
        let mut files = (options.load)();
        files.checks.kube_version.get_or_insert_with(|| version.clone());
        files
    };
    let settings = Arc::new(settings);
    let mut state = State::new(Arc::clone(&settings), served.clone(), load());
    if let Some(admission) = &admission {
        state.publish_to(Arc::clone(&admission.view));
    }

    let (resign, resigned) = oneshot::channel::<()>();
    let election = settings.lease.as_ref().map(|name| {
        Election::new(api.clone(), &settings.namespace, name, settings.flags.lease_duration)
    });
    let term = election.as_ref().map(Election::term);
    let election = election.map(|it| runtime.spawn(it.run(async { _ = resigned.await })));
    let relay =
        receiver.map(|it| Relay::start(it, &api, &settings, &served, term.clone(), &counters));

    let (watch_sender, changes) = mpsc::channel(BACKLOG);
    let mut driver = Driver {
        writer: Writer::new(api.clone(), settings.flags.write_qps, counters.clone()),
        admission: admission.as_ref().map(|it| it.metrics.clone()),
        relay: relay.as_ref().map(|it| it.metrics.clone()),
        clock_offset,
        file_changes: options.watched.changes(),
        load: &load,
        watches: AHashMap::new(),
        is_writing: false,
        api,
        state,
        settings,
        counters,
        is_ready,
        term,
        watch_sender,
        changes,
        scrapes,
    };
    let mut release_at: Option<Instant> = None;
    loop {
        let wake_at = driver.act();
        if release_at.take_if(|due| *due <= Instant::now()).is_some() {
            (options.release_memory)();
        }
        let wake_at = release_at.map_or(wake_at, |due| due.min(wake_at));
        let event = runtime.block_on(async {
            tokio::select! {
                event = driver.next_event(wake_at) => Some(event),
                () = &mut stop => None,
            }
        });
        let Some(event) = event else { break };
        if !matches!(event, Event::Wake | Event::Scrape(_)) {
            release_at.get_or_insert_with(|| Instant::now() + RELEASE_DELAY);
        }
        driver.take(event);
    }
    // Writes under way end before the Lease is handed on.
    drop(driver);
    if let Some(relay) = relay {
        relay.finish();
    }
    drop(resign);
    election.map(|task| runtime.block_on(task));
    if let Some(admission) = admission {
        admission.finish();
    }
    Ok(())
}

/// The server's version and kinds, and the settings that are read once. Waits out passing faults.
async fn meet_cluster(
    api: &Api,
    settings: &mut Settings,
) -> Result<(String, Vec<ApiKind>), Problem> {
    #[derive(serde::Deserialize)]
    struct ConfigMap {
        #[serde(default)]
        data: Data,
    }
    let version = api.version().await?;
    let path = ApiKind::CONFIG_MAP.object_path(Some(&settings.namespace), STARTUP_CONFIG_MAP);
    let config_map = async || Ok(serde_json::from_slice::<ConfigMap>(&api.get(&path).await?)?);
    match patiently(config_map).await {
        Ok(config_map) => settings.read_config_map(&config_map.data)?,
        Err(error) if error.is_not_found() => {}
        Err(error) => {
            let message = format!("cannot read the ConfigMap `{STARTUP_CONFIG_MAP}`: {error}");
            return Err(Problem::new(message).with_help("grant `get` on it, even if there is none"));
        }
    }
    let discovery =
        patiently(async || Discovery::ask(api).await).await.map_err(Discovery::problem)?;
    Ok((version, discovery.iter().cloned().collect()))
}

async fn patiently<T>(request: impl AsyncFn() -> Result<T, ApiError>) -> Result<T, ApiError> {
    for failures in 1..10 {
        match request().await {
            Err(error) if error.is_passing() => tokio::time::sleep(backoff(failures)).await,
            outcome => return outcome,
        }
    }
    request().await
}

struct Driver<'a> {
    api: Api,
    state: State,
    settings: Arc<Settings>,
    writer: Writer,
    counters: Counters,
    admission: Option<admission::Metrics>,
    relay: Option<relay::Metrics>,
    is_ready: Arc<AtomicBool>,
    /// None without an election.
    term: Option<watch::Receiver<Term>>,
    is_writing: bool,
    clock_offset: Option<jiff::SignedDuration>,
    watches: AHashMap<WatchId, AbortHandle>,
    watch_sender: mpsc::Sender<Changes>,
    changes: mpsc::Receiver<Changes>,
    file_changes: mpsc::Receiver<()>,
    load: &'a dyn Fn() -> Files,
    scrapes: mpsc::Receiver<oneshot::Sender<Scrape>>,
}

enum Event {
    Changes(Changes),
    Answer(Box<Sent>),
    FilesChanged,
    Scrape(oneshot::Sender<Scrape>),
    /// Time has passed, or a term has begun or ended.
    Wake,
}

impl Driver<'_> {
    fn now(&self) -> Timestamp {
        Timestamp::now() + self.clock_offset.unwrap_or_default()
    }

    /// Until when we may write, if we may now.
    fn term_end(&self) -> Term {
        let term = self.term.as_ref().map(|term| *term.borrow());
        term.unwrap_or(Some(Instant::now() + LONGEST_SLEEP)).filter(|&end| is_running(Some(end)))
    }

    /// Does all that is due, and says when to come back at the latest.
    fn act(&mut self) -> Instant {
        let effects = self.state.settle(self.now());
        for command in effects.watches {
            match command {
                WatchCommand::Start(id, selection) => {
                    let follow = self.api.clone().follow(selection, id, self.watch_sender.clone());
                    self.watches.insert(id, tokio::spawn(follow).abort_handle());
                }
                WatchCommand::Stop(id) => _ = self.watches.remove(&id).inspect(|task| task.abort()),
            }
        }
        if self.state.is_ready() && !self.is_ready.swap(true, Ordering::Relaxed) {
            tracing::info!("ready, with {} objects", self.state.gauges(false).objects);
        }

        // A standby queues nothing. When it begins to lead, it looks at everything once.
        let term_end = self.term_end().filter(|_| self.state.is_ready());
        let was_writing = std::mem::replace(&mut self.is_writing, term_end.is_some());
        if let Some(term_end) = term_end {
            let all = (!was_writing).then(|| self.state.targets()).into_iter().flatten();
            for (target, priority) in all.chain(effects.due) {
                self.writer.push(target, priority);
            }
            let standing =
                (!was_writing).then(|| self.state.standing_events()).into_iter().flatten();
            standing.chain(effects.events).for_each(|event| self.writer.announce(event));
            self.writer.send_due(&self.state, term_end);
        }

        let timer = self.state.wake_at().map(|due| due.duration_since(self.now()));
        let timer = timer.map_or(LONGEST_SLEEP, |wait| wait.try_into().unwrap_or_default());
        let timer = Instant::now() + timer.min(LONGEST_SLEEP);
        self.writer.wake_at().filter(|_| self.is_writing).map_or(timer, |turn| turn.min(timer))
    }

    async fn next_event(&mut self, wake_at: Instant) -> Event {
        let term_changed = async { self.term.as_mut()?.changed().await.ok() };
        tokio::select! {
            Some(changes) = self.changes.recv() => Event::Changes(changes),
            Some(sent) = self.writer.next_answer() => Event::Answer(sent.into()),
            Some(()) = self.file_changes.recv() => Event::FilesChanged,
            Some(reply) = self.scrapes.recv() => Event::Scrape(reply),
            Some(()) = term_changed => Event::Wake,
            () = tokio::time::sleep_until(wake_at.into()) => Event::Wake,
        }
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Changes(first) => {
                let waiting = std::iter::from_fn(|| self.changes.try_recv().ok()).take(BACKLOG);
                for (id, changes) in std::iter::once(first).chain(waiting) {
                    self.state.apply(id, changes);
                }
            }
            Event::Answer(sent) => self.writer.take_answer(*sent, &mut self.state),
            Event::FilesChanged => self.state.set_files((self.load)()),
            Event::Scrape(reply) => {
                let is_leader = self.term_end().is_some();
                let _ = reply.send(Scrape {
                    counters: self.counters.clone(),
                    admission: self.admission.clone(),
                    relay: self.relay.clone(),
                    gauges: self.state.gauges(is_leader && self.settings.summary_metrics),
                    is_leader,
                    queue_depths: self.writer.depths(),
                });
            }
            Event::Wake => {}
        }
    }
}
