//! Follows a selection of objects for ever: a paged list, then a watch from the list's version.

use std::time::{Duration, Instant};

use http_body_util::BodyExt;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::sync::mpsc;

use super::list::ListMeta;
use super::{Api, ApiError, JSON, Method, REQUEST_TIMEOUT, Selection, within};
use crate::queue::backoff;

/// Smaller than kubectl's: the pages that wait to be reduced set the operator's peak of memory.
const PAGE_SIZE: usize = 200;

/// Pages of large objects are cut to about this many bytes, but hold at least [`SMALL_PAGE`].
const PAGE_BYTES: usize = 4 << 20;
const SMALL_PAGE: usize = 10;

/// How often a list may fail in a passing way before those who wait for it are told.
const PATIENCE: u32 = 7;

/// An API server that is starting refuses everything for a moment. So a refusal of what has worked
/// is believed only when it has lasted this long.
const GRACE: Duration = Duration::from_secs(30);

/// What a watch learns. Objects are JSON, for [`super::ApiKind::read`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// A list begins. What is not `Applied` before the next `Listed` no longer exists.
    Listing,
    Listed,
    Applied(Box<str>),
    /// The object's last state.
    Deleted(Box<str>),
    /// The list fails. It is tried again, and `Listed` may still come.
    Failed(ApiError),
}

/// Tells one run of [`Api::follow`] from all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WatchId(pub u32);

/// Changes that arrived together, in order.
pub type Changes = (WatchId, Vec<Change>);

impl Api {
    /// Sends every change to the selection, riding out all faults, until the task is aborted.
    pub async fn follow(self, selection: Selection, id: WatchId, sender: mpsc::Sender<Changes>) {
        let mut watcher = Watcher { api: self, selection, id, sender, version: None, failures: 0 };
        let (mut announced, mut has_worked, mut refused_since) = (false, false, None);
        loop {
            let listing = watcher.version.is_none();
            let outcome = if listing { watcher.list().await } else { watcher.watch().await };
            if watcher.failures == 0 {
                (announced, refused_since) = (false, None);
            }
            let Err(error) = outcome else {
                has_worked = true;
                continue;
            };
            watcher.failures += 1;
            let is_lasting = if error.is_passing() {
                watcher.failures >= PATIENCE
            } else if error.code == Some(410) {
                false
            } else {
                !has_worked || refused_since.get_or_insert_with(Instant::now).elapsed() >= GRACE
            };
            // 410 says that our version is too old, and 504 that it is ahead of the server's.
            if matches!(error.code, Some(410 | 504)) || is_lasting && !error.is_passing() {
                watcher.version = None;
            }
            if is_lasting && !std::mem::replace(&mut announced, true) {
                watcher.announce(&error);
            }
            let pause = backoff(watcher.failures).max(error.retry_after.unwrap_or_default());
            if is_lasting && listing {
                watcher.send(vec![Change::Failed(error)]).await;
            }
            tokio::time::sleep(pause).await;
        }
    }
}

struct Watcher {
    api: Api,
    selection: Selection,
    id: WatchId,
    sender: mpsc::Sender<Changes>,
    /// The last version seen; none when a list is due.
    version: Option<String>,
    /// How many requests have failed since a watch last worked.
    failures: u32,
}

impl Watcher {
    async fn send(&self, changes: Vec<Change>) {
        if !changes.is_empty() {
            // The receiver goes only at shutdown.
            let _ = self.sender.send((self.id, changes)).await;
        }
    }

    async fn list(&mut self) -> Result<(), ApiError> {
        let mut size = if self.selection.has_large_objects { SMALL_PAGE } else { PAGE_SIZE };
        let mut token = None;
        loop {
            let page = self.api.page(&self.selection, &size.to_string(), token.as_deref()).await?;
            let bytes: usize = page.items.iter().map(|item| item.len()).sum();
            size = (PAGE_BYTES / (bytes / size).max(1)).clamp(SMALL_PAGE, PAGE_SIZE);
            let mut changes = Vec::from_iter(token.is_none().then_some(Change::Listing));
            changes.extend(page.items.into_iter().map(Change::Applied));
            changes.extend(page.next.is_none().then_some(Change::Listed));
            self.send(changes).await;
            token = page.next;
            if token.is_none() {
                self.version = Some(page.version);
                return Ok(());
            }
        }
    }

    async fn watch(&mut self) -> Result<(), ApiError> {
        // Spread out, so that the watches do not all end together.
        let seconds = fastrand::u64(300..600);
        let path = self.selection.path(&[
            ("watch", "true"),
            ("allowWatchBookmarks", "true"),
            ("timeoutSeconds", &seconds.to_string()),
            ("resourceVersion", self.version.as_deref().unwrap_or_default()),
        ]);
        let opening = self.api.open(Method::GET, &path, JSON, Vec::new());
        let mut body = within(REQUEST_TIMEOUT, opening).await?;
        let opened = Instant::now();
        // A connection that died silently shows by outlasting the server's own timeout.
        let silence = Duration::from_secs(seconds + 15);
        let mut unread = Vec::new();
        let outcome = async {
            while let Some(frame) =
                within(silence, async { Ok(body.frame().await.transpose()?) }).await?
            {
                let Some(data) = frame.data_ref() else { continue };
                let Some(last_end) = memchr::memrchr(b'\n', data) else {
                    unread.extend_from_slice(data);
                    continue;
                };
                unread.extend_from_slice(&data[..last_end]);
                let lines = std::mem::replace(&mut unread, data[last_end + 1..].to_vec());
                let mut changes = Vec::new();
                let read = self.read_events(&lines, &mut changes);
                self.send(changes).await;
                read?;
            }
            Ok(())
        }
        .await;
        if opened.elapsed() < Duration::from_secs(1) {
            return outcome.and(Err(ApiError::transport("the watch ended at once".into())));
        }
        self.failures = 0;
        outcome
    }

    fn read_events(&mut self, lines: &[u8], changes: &mut Vec<Change>) -> Result<(), ApiError> {
        #[derive(Deserialize)]
        struct Event<'a> {
            r#type: &'a str,
            object: &'a RawValue,
        }
        #[derive(Deserialize)]
        struct Object {
            metadata: ListMeta,
        }
        for event in serde_json::Deserializer::from_slice(lines).into_iter::<Event<'_>>() {
            let Event { r#type, object } = event?;
            let json = object.get();
            match r#type {
                "ADDED" | "MODIFIED" => changes.push(Change::Applied(json.into())),
                "DELETED" => changes.push(Change::Deleted(json.into())),
                "ERROR" => return Err(ApiError::from_status(json.as_bytes())),
                _ => {}
            }
            self.version = Some(serde_json::from_str::<Object>(json)?.metadata.resource_version);
        }
        Ok(())
    }

    fn announce(&self, error: &ApiError) {
        let resource = self.selection.kind.resource();
        let help = if error.is_not_found() {
            "install its CRD; `kubesift crds --reports` prints all that kubesift uses"
        } else if error.is_forbidden() {
            "grant `list` and `watch` on it to the operator's service account"
        } else {
            "it will be tried until it works"
        };
        tracing::warn!(error = error.message, "cannot follow `{resource}`: {help}");
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use axum::extract::RawQuery;

    use super::*;
    use crate::api::ApiKind;

    #[tokio::test]
    async fn a_brief_refusal_loses_nothing_and_lists_nothing() {
        let answers = Arc::new(Mutex::new(vec![
            (200, "{\"type\": \"ADDED\", \"object\": {\"metadata\": {}}}\n"),
            (429, ""),
            (403, ""),
            (200, r#"{"metadata": {"resourceVersion": "7"}}"#),
        ]));
        let answer = move || async move {
            let (code, body) = answers.lock().unwrap().pop().unwrap_or((503, ""));
            (http::StatusCode::from_u16(code).unwrap(), body)
        };
        let mut receiver = follow(axum::Router::new().fallback(answer));
        assert_eq!(receiver.recv().await.unwrap().1, [Change::Listing, Change::Listed]);
        assert!(matches!(receiver.recv().await.unwrap().1[..], [Change::Applied(_)]));
    }

    fn follow(server: axum::Router) -> mpsc::Receiver<Changes> {
        let (sender, receiver) = mpsc::channel(1);
        let namespaces = Selection::new(&ApiKind::NAMESPACE, None);
        tokio::spawn(Api::scripted(server).follow(namespaces, WatchId(0), sender));
        receiver
    }

    #[tokio::test]
    async fn an_expired_watch_delivers_what_it_had_and_lists_again() {
        const GONE: &str = r#"{"metadata":{"resourceVersion":"8"}}"#;
        let answer = |RawQuery(query): RawQuery| async move {
            match query.unwrap_or_default() {
                query if query.ends_with("resourceVersion=7") => format!(
                    "{{\"type\":\"DELETED\",\"object\":{GONE}}}\n\
                     {{\"type\":\"ERROR\",\"object\":{{\"code\":410}}}}\n"
                ),
                query if query.ends_with("continue=more") => {
                    r#"{"metadata": {"resourceVersion": "7"}, "items": [2]}"#.to_owned()
                }
                _ => r#"{"metadata": {"continue": "more"}, "items": [1]}"#.to_owned(),
            }
        };
        let mut receiver = follow(axum::Router::new().fallback(answer));
        let mut seen = Vec::new();
        for _ in 0..5 {
            seen.extend(receiver.recv().await.unwrap().1);
        }
        let applied = |json: &str| Change::Applied(json.into());
        let list = [Change::Listing, applied("1"), applied("2"), Change::Listed];
        assert_eq!(seen, [&list[..], &[Change::Deleted(GONE.into())], &list].concat());
    }
}
