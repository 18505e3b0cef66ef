//! The receiver of the report webhook: its settings, and one request to it.
//!
//! The URL, the headers and the key may all be secret. No message quotes any part of them, and
//! nothing here implements `Debug`.

use std::time::Duration;

use data_encoding::{BASE64, HEXLOWER};
use http::header::{
    AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, RETRY_AFTER, TRANSFER_ENCODING, USER_AGENT,
};
use http::uri::Scheme;
use http::{HeaderMap, HeaderName, HeaderValue, Request, StatusCode, Uri};
use http_body_util::{BodyExt, Full, Limited};
use hyper_rustls::HttpsConnectorBuilder;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::connect::{Connect, HttpConnector};
use hyper_util::client::legacy::{Client, ResponseFuture};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use jiff::{SignedDuration, Timestamp};
use kubesift_engine::Problem;
use ring::hmac;
use rustls::ClientConfig;
use rustls_platform_verifier::BuilderVerifierExt;

use crate::api::{Bytes, innermost_cause};
use crate::settings::{Flags, boolean};

const URL: &str = "OPERATOR_WEBHOOK_BROADCAST_URL";
const TIMEOUT: &str = "OPERATOR_WEBHOOK_BROADCAST_TIMEOUT";
const HEADERS: &str = "OPERATOR_WEBHOOK_BROADCAST_CUSTOM_HEADERS";
const SEND_DELETED: &str = "OPERATOR_SEND_DELETED_REPORTS";
const KEY: &str = "KUBESIFT_WEBHOOK_HMAC_KEY";

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(600);

/// An answer's body is read only so that its connection can be used again.
const LONGEST_ANSWER: usize = 64 << 10;
const ANSWER_TIMEOUT: Duration = Duration::from_secs(1);

type Transport = Box<dyn Fn(Request<Full<Bytes>>) -> ResponseFuture + Send + Sync>;

pub(crate) struct Receiver {
    url: Uri,
    headers: HeaderMap,
    key: Option<hmac::Key>,
    timeout: Duration,
    pub(super) wants_deletions: bool,
    transport: Transport,
}

/// Why a message was not delivered.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Failure {
    Status(StatusCode, Option<Duration>),
    NoAnswer(String),
}

impl Receiver {
    /// None if no reports are to be sent. `variable` looks up the environment.
    pub fn configured(
        flags: &Flags,
        variable: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Option<Self>, Problem> {
        // A Secret that was made from a file often ends in a line break.
        let trimmed = |name| variable(name).map(|value| value.trim().to_owned());
        let text = |name| trimmed(name).filter(|value| !value.is_empty());
        let Some(url) = text(URL) else { return Ok(None) };
        if flags.beside_trivy_operator {
            tracing::info!("leaving the report webhook to trivy-operator");
            return Ok(None);
        }
        let (url, credentials) = split_url(&url).ok_or_else(|| {
            Problem::new(format!("`{URL}` is not an http or https URL")).with_help(
                "write `https://host/path`, and percent-encode special characters in a password",
            )
        })?;
        let mut headers = HeaderMap::from_iter([
            (CONTENT_TYPE, HeaderValue::from_static("application/json")),
            (USER_AGENT, HeaderValue::from_static(crate::api::AGENT)),
        ]);
        headers.extend(credentials.map(|value| (AUTHORIZATION, value)));
        headers.extend(custom_headers(&text(HEADERS).unwrap_or_default())?);
        let key = trimmed(KEY);
        if key.as_deref() == Some("") {
            return Err(Problem::new(format!("`{KEY}` is empty"))
                .with_help("give it a key, or unset it to send reports unsigned"));
        }
        Ok(Some(Self {
            headers,
            key: key.map(|key| hmac::Key::new(hmac::HMAC_SHA256, key.as_bytes())),
            timeout: text(TIMEOUT).map_or(Ok(DEFAULT_TIMEOUT), |text| timeout(&text))?,
            wants_deletions: text(SEND_DELETED)
                .map_or(Ok(false), |it| boolean(SEND_DELETED, &it))?,
            transport: transport(&url)?,
            url,
        }))
    }

    /// Sends one report. Redirects are not followed: the client knows of none.
    pub(super) async fn post(&self, report: &str, is_deleted: bool) -> Result<(), Failure> {
        let verb = if is_deleted { "delete" } else { "update" };
        let body = match self.wants_deletions {
            true => format!(r#"{{"verb":"{verb}","operatorObject":{report}}}"#),
            false => report.to_owned(),
        };
        let mut request = Request::post(&self.url);
        if let Some(key) = &self.key {
            let now = Timestamp::now().as_second();
            request = request
                .header("x-kubesift-timestamp", now)
                .header("x-kubesift-signature", signature(key, now, &body));
        }
        let mut request = request.body(Full::from(body)).map_err(|it| no_answer(&it))?;
        request.headers_mut().extend(self.headers.clone());

        let answer = tokio::time::timeout(self.timeout, (self.transport)(request)).await;
        let answer = answer.map_err(|_| Failure::NoAnswer("no answer in time".into()))?;
        let (head, body) = answer.map_err(|error| no_answer(&error))?.into_parts();
        let _ = tokio::time::timeout(ANSWER_TIMEOUT, Limited::new(body, LONGEST_ANSWER).collect())
            .await;
        if head.status.is_success() {
            return Ok(());
        }
        let asked = head.headers.get(RETRY_AFTER).and_then(|value| value.to_str().ok());
        Err(Failure::Status(head.status, asked.and_then(|it| retry_after(it, Timestamp::now()))))
    }
}

fn no_answer(error: &(dyn std::error::Error + 'static)) -> Failure {
    Failure::NoAnswer(innermost_cause(error))
}

fn signature(key: &hmac::Key, timestamp: i64, body: &str) -> String {
    let mut context = hmac::Context::with_key(key);
    context.update(format!("{timestamp}.").as_bytes());
    context.update(body.as_bytes());
    format!("sha256={}", HEXLOWER.encode(context.sign().as_ref()))
}

/// Reads a number of seconds, or an HTTP date.
fn retry_after(text: &str, now: Timestamp) -> Option<Duration> {
    let pause = text.parse().map(Duration::from_secs).ok().or_else(|| {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok()?;
        date.duration_since(now).try_into().ok()
    });
    pause.map(|pause| pause.min(LONGEST_RETRY_AFTER))
}

/// The URL without its user and password, and those as the value of `Authorization`.
fn split_url(text: &str) -> Option<(Uri, Option<HeaderValue>)> {
    let mut parts = text.parse::<Uri>().ok()?.into_parts();
    parts.scheme.as_ref().filter(|it| [Scheme::HTTP, Scheme::HTTPS].contains(it))?;
    let authority = parts.authority.take()?;
    let (user, address) = authority.as_str().rsplit_once('@').unwrap_or(("", authority.as_str()));
    // A port that is no number is most likely the start of a password with a `/` in it.
    if authority.host().is_empty() || address != authority.host() && authority.port().is_none() {
        return None;
    }
    parts.authority = Some(address.parse().ok()?);
    let mut pair = Vec::from_iter(percent_encoding::percent_decode_str(user));
    pair.extend((!user.contains(':')).then_some(b':'));
    let credentials = HeaderValue::try_from(format!("Basic {}", BASE64.encode(&pair))).ok()?;
    Some((Uri::from_parts(parts).ok()?, (!user.is_empty()).then_some(credentials)))
}

fn custom_headers(text: &str) -> Result<HeaderMap, Problem> {
    let read = |entry: &str| {
        let (name, value) = entry.split_once(':')?;
        Some((HeaderName::try_from(name.trim()).ok()?, HeaderValue::try_from(value.trim()).ok()?))
    };
    let mut headers = HeaderMap::new();
    for (number, entry) in (1..).zip(text.split(',')).filter(|(_, it)| !it.trim().is_empty()) {
        let (name, value) = read(entry).ok_or_else(|| {
            Problem::new(format!("entry {number} of `{HEADERS}` is not a header"))
                .with_help("write `name:value`, with commas between; a value cannot hold a comma")
        })?;
        if [CONTENT_LENGTH, TRANSFER_ENCODING].contains(&name) {
            return Err(Problem::new(format!("`{HEADERS}` cannot set `{name}`"))
                .with_help("leave it out: it follows from each report"));
        }
        headers.append(name, value);
    }
    Ok(headers)
}

/// As in Go, `0s` means no limit.
fn timeout(text: &str) -> Result<Duration, Problem> {
    match text.parse::<SignedDuration>().and_then(Duration::try_from) {
        Ok(Duration::ZERO) => Ok(Duration::MAX),
        Ok(timeout) => Ok(timeout),
        Err(_) => Err(Problem::new(format!("`{TIMEOUT}` cannot be `{text}`"))
            .with_help("write a time with its unit, such as `30s` or `1m30s`")),
    }
}

fn transport(url: &Uri) -> Result<Transport, Problem> {
    let mut tcp = HttpConnector::new();
    tcp.set_nodelay(true);
    if url.scheme() == Some(&Scheme::HTTP) {
        return Ok(client(tcp));
    }
    tcp.enforce_http(false);
    let tls = ClientConfig::builder_with_provider(crate::cryptography());
    let tls = tls.with_safe_default_protocol_versions().and_then(|it| it.with_platform_verifier());
    let tls = tls.map_err(|error| {
        Problem::new(format!("cannot verify the report webhook's certificate: {error}"))
            .with_help("set `SSL_CERT_FILE` to a file of the authorities to trust")
    })?;
    let https = HttpsConnectorBuilder::new().with_tls_config(tls.with_no_client_auth());
    let https = https.https_only().enable_http1();
    let Some(proxy) = Matcher::from_env().intercept(url) else {
        return Ok(client(https.wrap_connector(tcp)));
    };
    if proxy.uri().scheme() != Some(&Scheme::HTTP) {
        return Err(Problem::new("the report webhook can use only a proxy whose URL is `http://`")
            .with_help("change `HTTPS_PROXY`, or name the receiver in `NO_PROXY`"));
    }
    let mut tunnel = Tunnel::new(proxy.uri().clone(), tcp);
    if let Some(credentials) = proxy.basic_auth() {
        tunnel = tunnel.with_auth(credentials.clone());
    }
    Ok(client(https.wrap_connector(tunnel)))
}

fn client(connector: impl Connect + Clone + Send + Sync + 'static) -> Transport {
    let client =
        Client::builder(TokioExecutor::new()).pool_timer(TokioTimer::new()).build(connector);
    Box::new(move |request| client.request(request))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOME_URL: (&str, &str) = (URL, "http://127.0.0.1:1/hook");

    fn configured(flags: &Flags, variables: &[(&str, &str)]) -> Result<Option<Receiver>, Problem> {
        let variable = |name: &str| Some(variables.iter().find(|it| it.0 == name)?.1.to_owned());
        Receiver::configured(flags, &variable)
    }

    #[test]
    fn settings_are_read_as_trivy_operator_reads_them() -> Result<(), Problem> {
        let variables = [
            (URL, " http://me:p%40ss@[::1]:8/a?b=c#d\n"),
            (HEADERS, "X-Token: a:b, content-type:text/json,x-token:c,\n"),
            (TIMEOUT, "1m30s"),
            (SEND_DELETED, "True"),
        ];
        let receiver = configured(&Flags::default(), &variables)?.unwrap();
        assert_eq!(receiver.url, "http://[::1]:8/a?b=c");
        let all = |name| Vec::from_iter(receiver.headers.get_all(name));
        assert_eq!(all("authorization"), ["Basic bWU6cEBzcw=="]);
        assert_eq!(all("x-token"), ["a:b", "c"]);
        assert_eq!(all("content-type"), ["text/json"]);
        assert!(receiver.wants_deletions && receiver.timeout == Duration::from_secs(90));

        let beside = Flags { beside_trivy_operator: true, ..Flags::default() };
        assert!(configured(&beside, &variables)?.is_none());
        assert!(configured(&Flags::default(), &[(URL, "")])?.is_none());
        Ok(())
    }

    #[test]
    fn a_wrong_setting_is_named_and_no_secret_is_quoted() {
        for wrong in [
            (URL, "hooks.example/hush"),
            (URL, "ftp://me:hush@hooks.example"),
            (URL, "https://me:hush/1@hooks.example"),
            (URL, "https://hooks.example:99999/hush"),
            (URL, "https://hooks.example/hush hush"),
            (URL, "https://hush@"),
            (HEADERS, "a:b,Bearer hush"),
            (HEADERS, "Bearer hush:b"),
            (HEADERS, "a:hush\r\nb:c"),
            (HEADERS, "Content-Length:1"),
            (TIMEOUT, "30"),
            (TIMEOUT, "-1s"),
            (SEND_DELETED, "yes"),
            (KEY, "\n"),
        ] {
            let problem = configured(&Flags::default(), &[wrong, SOME_URL]).err().expect(wrong.1);
            assert!(problem.message.contains(wrong.0), "{problem:?}");
            assert!(!format!("{problem:?}").contains("hush"), "{problem:?}");
        }
    }

    #[test]
    fn retry_after_is_seconds_or_a_date_and_has_a_limit() {
        let now = "2030-01-01T00:00:00Z".parse().unwrap();
        let texts =
            ["7", "Tue, 01 Jan 2030 00:01:00 GMT", "86400", "Mon, 31 Dec 2029 00:00:00 GMT", "?"];
        let seconds = texts.map(|text| retry_after(text, now).map(|pause| pause.as_secs()));
        assert_eq!(seconds, [Some(7), Some(60), Some(600), None, None]);
    }

    /// The value is that of `printf '1700000000.{}' | openssl dgst -sha256 -hmac key`.
    #[test]
    fn the_signature_covers_the_time_and_the_body() {
        let key = hmac::Key::new(hmac::HMAC_SHA256, b"key");
        assert_eq!(
            signature(&key, 1_700_000_000, "{}"),
            "sha256=9d713ed406bb7076d4123f0dc2c39d2df5c654ed4b0cd56b52c8b4c940bd63ae"
        );
    }
}
