//! Downloading a large file of known contents, going on from wherever an earlier attempt stopped.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use ureq::Agent;
use ureq::config::RedirectAuthHeaders;
use ureq::http::StatusCode;

use crate::base::fs::Lock;
use crate::base::http;

/// An attempt that got further than any before it is not counted.
const MAX_FRUITLESS_ATTEMPTS: u32 = 3;
/// Each fruitless attempt waits this much longer than the one before.
const BACKOFF_STEP: Duration = Duration::from_millis(500);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// A connection that has stalled is given up after this long, and the next one takes over.
const RECEIVE_TIMEOUT: Duration = Duration::from_secs(300);
const LOCK_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const PROGRESS_STEP_BYTES: u64 = 1 << 20;

pub(super) struct Download<'a> {
    pub(super) url: &'a str,
    /// This is sent to the host of `url`, and not to any other that it redirects to.
    pub(super) token: Option<&'a str>,
    pub(super) size: usize,
    pub(super) is_intact: &'a dyn Fn(&[u8]) -> bool,
    /// This is told how many bytes have arrived.
    pub(super) progress: &'a dyn Fn(usize),
}

impl Download<'_> {
    /// Gathers the file beside `path`, and gives it that name once it is whole and intact.
    pub(super) fn save_as(&self, path: &Path) -> io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let _lock = Lock::on_folder(folder, LOCK_TIMEOUT)?;
        // Another process may have finished it while this one waited.
        if fs::read(path).is_ok_and(|bytes| (self.is_intact)(&bytes)) {
            return Ok(());
        }
        let partial = path.with_added_extension("partial");
        self.complete(&partial)?;
        if !(self.is_intact)(&fs::read(&partial)?) {
            fs::remove_file(&partial)?;
            return Err(io::Error::other("its checksum is not the pinned one"));
        }
        fs::rename(&partial, path)
    }

    fn complete(&self, partial: &Path) -> io::Result<()> {
        let received = || partial.metadata().map_or(0, |metadata| metadata.len());
        let mut most_received = received();
        let mut fruitless = 0;
        while received() < self.size as u64 {
            let Err(cause) = self.continue_from(received(), partial) else { break };
            fruitless = if received() > most_received { 0 } else { fruitless + 1 };
            most_received = most_received.max(received());
            let is_final =
                matches!(cause, ureq::Error::StatusCode(status) if !http::may_pass(status));
            if is_final || fruitless == MAX_FRUITLESS_ATTEMPTS {
                return Err(io::Error::other(cause));
            }
            tracing::debug!("the download is tried again: {cause}");
            std::thread::sleep(BACKOFF_STEP * fruitless);
        }
        Ok(())
    }

    fn continue_from(&self, offset: u64, partial: &Path) -> Result<(), ureq::Error> {
        let config = http::client_config(self.url)
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_recv_response(Some(RECEIVE_TIMEOUT))
            .timeout_recv_body(Some(RECEIVE_TIMEOUT));
        let mut request = Agent::from(config.build()).get(self.url);
        if offset > 0 {
            request = request.header("range", format!("bytes={offset}-"));
        }
        if let Some(token) = self.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let response = request.call()?;
        // A server that does not serve ranges sends the whole file.
        let (mut file, mut received) = match response.status() {
            StatusCode::PARTIAL_CONTENT => (File::options().append(true).open(partial)?, offset),
            _ => (File::create(partial)?, 0),
        };
        let mut body = response.into_body().into_reader();
        while received < self.size as u64 {
            match io::copy(&mut body.by_ref().take(PROGRESS_STEP_BYTES), &mut file)? {
                0 => return Err(io::Error::other("it was cut short").into()),
                count => received += count,
            }
            (self.progress)(received as usize);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn a_download_outlasts_faults_and_takes_up_what_is_there() {
        let replies = [
            "503 X\r\ncontent-length: 0\r\n\r\n",
            "206 X\r\ncontent-length: 8\r\n\r\n234",
            "200 X\r\ncontent-length: 10\r\n\r\n0123456",
            "206 X\r\ncontent-length: 3\r\n\r\n789",
        ];
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let server = std::thread::spawn(move || {
            replies.map(|reply| {
                let (mut stream, _) = listener.accept().unwrap();
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                write!(stream, "HTTP/1.1 {reply}").unwrap();
                head.into_iter().find(|line| line.starts_with("range")).unwrap()
            })
        });
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model.onnx");
        fs::write(folder.path().join("model.onnx.partial"), "01").unwrap();
        let is_intact = |bytes: &[u8]| bytes == b"0123456789";
        let download =
            Download { url: &url, token: None, size: 10, is_intact: &is_intact, progress: &drop };
        download.save_as(&path).unwrap();
        assert_eq!(fs::read_to_string(path).unwrap(), "0123456789");
        assert_eq!(server.join().unwrap(), [2, 2, 5, 7].map(|at| format!("range: bytes={at}-")));
    }
}
