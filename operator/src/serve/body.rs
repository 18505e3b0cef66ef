//! Reads bodies, and bounds the memory that all bodies and answers hold together.

use std::sync::Arc;

use http::StatusCode;
use http_body_util::BodyExt;
use hyper::body::{Body, Bytes, Incoming};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Limits;
use super::answer::Answer;

/// This much of each is not counted, so that large ones never shut out the ordinary. The limit on
/// connections bounds it.
const FREE_BYTES: usize = 64 << 10;

/// Once this much has come, room is made for all that was announced, to spare the copies of growing.
const LARGE_BYTES: usize = 1 << 20;

/// A report is several times the size of its manifests.
const ANSWER_PER_BODY: usize = 16;
const LEAST_ANSWER_BYTES: usize = 64 << 20;
const LARGEST_ANSWERS_HELD: usize = 4;

pub(crate) struct Memory {
    kibibytes: Arc<Semaphore>,
    /// About the most that one answer may take.
    pub answer_bytes: usize,
}

/// Bytes that count until they are dropped.
pub(crate) struct Held<T> {
    bytes: T,
    _share: Option<OwnedSemaphorePermit>,
}

impl<T: AsRef<[u8]>> AsRef<[u8]> for Held<T> {
    fn as_ref(&self) -> &[u8] {
        self.bytes.as_ref()
    }
}

impl Memory {
    pub fn new(body_bytes: usize) -> Self {
        let answer_bytes = body_bytes.saturating_mul(ANSWER_PER_BODY).max(LEAST_ANSWER_BYTES);
        let kibibytes = Semaphore::new((answer_bytes >> 10) * LARGEST_ANSWERS_HELD);
        Self { kibibytes: Arc::new(kibibytes), answer_bytes }
    }

    /// Counts bytes as they come, so a client that only announces them takes nothing from others.
    pub async fn read(&self, mut body: Incoming, limits: Limits) -> Result<Held<Vec<u8>>, Answer> {
        let too_large = || {
            let message =
                format!("the body is larger than the limit of {} bytes", limits.body_bytes);
            let help = "send it in parts, or raise `--max-body-bytes`";
            Answer::error(StatusCode::PAYLOAD_TOO_LARGE, message, help)
        };
        if body.size_hint().lower() > limits.body_bytes as u64 {
            return Err(too_large());
        }
        let whole = async {
            let (mut bytes, mut share) = (Vec::new(), None);
            while let Some(frame) = body.frame().await {
                let frame = frame.map_err(|_| {
                    let help = "check its `Content-Length` or its chunks";
                    Answer::error(StatusCode::BAD_REQUEST, "the body is cut off or malformed", help)
                })?;
                let Some(data) = frame.data_ref() else { continue };
                if bytes.len() + data.len() > limits.body_bytes {
                    return Err(too_large());
                }
                self.grow(&mut share, bytes.len() + data.len())?;
                if let Some(rest) = body.size_hint().exact().filter(|_| bytes.len() > LARGE_BYTES) {
                    bytes.reserve_exact(data.len() + rest as usize);
                }
                bytes.extend_from_slice(data);
            }
            Ok(Held { bytes, _share: share })
        };
        tokio::time::timeout(limits.timeout, whole).await.unwrap_or_else(|_| {
            let message = format!("the body did not arrive within {:?}", limits.timeout);
            let help = "send it faster, or raise `--timeout-seconds`";
            Err(Answer::error(StatusCode::REQUEST_TIMEOUT, message, help))
        })
    }

    /// Counts an answer until its client has taken it.
    pub fn hold(&self, answer: Answer) -> Result<Answer, Answer> {
        let mut share = None;
        self.grow(&mut share, answer.body.len())?;
        if share.is_none() {
            return Ok(answer);
        }
        Ok(Answer { body: Bytes::from_owner(Held { bytes: answer.body, _share: share }), ..answer })
    }

    fn grow(&self, share: &mut Option<OwnedSemaphorePermit>, bytes: usize) -> Result<(), Answer> {
        let held = share.as_ref().map_or(0, OwnedSemaphorePermit::num_permits);
        let missing = (bytes.saturating_sub(FREE_BYTES) >> 10) - held;
        if missing == 0 {
            return Ok(());
        }
        let missing = u32::try_from(missing).unwrap_or(u32::MAX);
        let more = Arc::clone(&self.kibibytes).try_acquire_many_owned(missing).map_err(|_| {
            let message = "the server holds too many large bodies and answers";
            Answer::error(StatusCode::SERVICE_UNAVAILABLE, message, "try again, or send less")
        })?;
        match share {
            Some(share) => share.merge(more),
            None => *share = Some(more),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_answers_count_until_dropped_and_never_shut_out_small_ones() {
        let (memory, large) =
            (Memory::new(1), Bytes::from(vec![0; LEAST_ANSWER_BYTES + FREE_BYTES]));
        let hold = |bytes| memory.hold(Answer::ok("", large.slice(..bytes))).ok();
        let mut held = Vec::from_iter(std::iter::from_fn(|| hold(large.len())).take(100));
        assert_eq!(held.len(), LARGEST_ANSWERS_HELD);
        assert!(hold(FREE_BYTES).is_some() && hold(2 * FREE_BYTES).is_none());
        held.pop();
        assert!(hold(large.len()).is_some());
    }
}
