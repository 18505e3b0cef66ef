//! The webhook's certificate, which follows its files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use kubesift_engine::Problem;
use prometheus_client::metrics::counter::Counter;
use rustls::ServerConfig;
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::sync::watch;
use tokio_rustls::TlsAcceptor;

use crate::files::WatchedFiles;

/// Reads the files, and again whenever they change. A pair that is bad, as it is halfway through
/// a renewal, leaves the last good one in use and counts in `failures`.
pub(super) fn follow(
    certificate: PathBuf,
    key: PathBuf,
    failures: Counter,
) -> Result<watch::Receiver<TlsAcceptor>, Problem> {
    let watched = WatchedFiles::new(vec![certificate.clone(), key.clone()]);
    let (sender, receiver) = watch::channel(load(&certificate, &key)?);
    let mut changes = watched.changes();
    tokio::spawn(async move {
        while changes.recv().await.is_some() {
            match load(&certificate, &key) {
                Ok(acceptor) => {
                    sender.send_replace(acceptor);
                    tracing::info!("reloaded the certificate");
                }
                Err(problem) => {
                    failures.inc();
                    tracing::warn!(error = problem.to_string(), "keeping the former certificate");
                }
            }
        }
    });
    Ok(receiver)
}

fn load(certificate: &Path, key: &Path) -> Result<TlsAcceptor, Problem> {
    let chain = CertificateDer::pem_file_iter(certificate)
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
        .and_then(|chain| if chain.is_empty() { Err(pem::Error::NoItemsFound) } else { Ok(chain) })
        .map_err(|error| unreadable(certificate, "certificate", error))?;
    let key =
        PrivateKeyDer::from_pem_file(key).map_err(|error| unreadable(key, "private key", error))?;
    let config = ServerConfig::builder_with_provider(crate::cryptography())
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key))
        .map_err(|error| {
            Problem::new(format!("cannot use this certificate with its key: {error}"))
                .in_file(certificate.to_string_lossy())
                .with_help("give `--tls-key` the key that `--tls-cert` was issued for")
        })?;
    Ok(Arc::new(config).into())
}

fn unreadable(path: &Path, what: &str, error: pem::Error) -> Problem {
    let problem = match error {
        pem::Error::Io(error) => Problem::new(format!("cannot read the {what}: {error}")),
        // The other errors quote lines, which may be a key's.
        _ => Problem::new(format!("there is no well-formed {what} here"))
            .with_help("give a PEM file that is not encrypted"),
    };
    problem.in_file(path.to_string_lossy())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn an_error_names_the_file_and_quotes_none_of_it() -> std::io::Result<()> {
        let folder = tempfile::tempdir()?;
        let [certificate, key] = ["tls.crt", "tls.key"].map(|name| folder.path().join(name));
        let error = || load(&certificate, &key).err().map(|it| it.to_string()).unwrap_or_default();
        assert!(error().contains("tls.crt: cannot read the certificate"), "{}", error());
        fs::write(&certificate, "")?;
        assert!(error().ends_with("tls.crt: there is no well-formed certificate here"));
        fs::write(&certificate, "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n")?;
        fs::write(&key, "-----BEGIN hunter2\n")?;
        assert!(error().ends_with("tls.key: there is no well-formed private key here"));
        Ok(())
    }
}
