//! A static file server that keeps a list of what it served.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};

use tiny_http::{Header, Response};

pub struct Server {
    server: Arc<tiny_http::Server>,
    served: Arc<Mutex<Vec<PathBuf>>>,
    withheld: Arc<Mutex<Option<&'static str>>>,
}

impl Server {
    /// The site is not at the root, as it seldom is in real use.
    const SITE: &str = "/some/where/";

    pub fn start() -> Self {
        Self::with_prelude("")
    }

    /// The bytes served so far, had each file been compressed with Brotli's strongest setting.
    pub fn download_size(&self) -> usize {
        self.served.lock().unwrap().iter().map(|file| brotli_size(file)).sum()
    }

    /// The names of the files served so far from this folder of the site.
    pub fn served_from(&self, folder: &str) -> Vec<String> {
        let mut files = self.served.lock().unwrap().clone();
        files.retain(|file| is_in(file, folder));
        files.iter().map(|file| file.file_name().unwrap().to_string_lossy().into_owned()).collect()
    }

    /// From now on, the files in this folder of the site are not found.
    pub fn withhold(&self, folder: Option<&'static str>) {
        *self.withheld.lock().unwrap() = folder;
    }

    /// Runs the script `prelude` in the page before the page's own.
    pub fn with_prelude(prelude: &str) -> Self {
        let head = format!("<script>{prelude}</script><title>");
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").expect("a free port on loopback"));
        let served = Arc::new(Mutex::new(Vec::new()));
        let withheld = Arc::new(Mutex::new(None));
        let (requests, log, missing) = (server.clone(), served.clone(), withheld.clone());
        std::thread::spawn(move || {
            for request in requests.incoming_requests() {
                let is_offered =
                    |file: &PathBuf| missing.lock().unwrap().is_none_or(|folder| !is_in(file, folder));
                let Some((file, mut body)) = locate(request.url())
                    .filter(is_offered)
                    .and_then(|file| Some((file.clone(), std::fs::read(file).ok()?)))
                else {
                    _ = request.respond(Response::empty(404));
                    continue;
                };
                let media_type = match file.extension().and_then(|extension| extension.to_str()) {
                    Some("html") => "text/html",
                    Some("js") => "text/javascript",
                    Some("css") => "text/css",
                    Some("wasm") => "application/wasm",
                    _ => "text/plain",
                };
                if media_type == "text/html" {
                    body = String::from_utf8_lossy(&body).replacen("<title>", &head, 1).into();
                }
                log.lock().unwrap().push(file);
                _ = request.respond(
                    Response::from_data(body)
                        .with_header(Header::from_bytes("Content-Type", media_type).unwrap()),
                );
            }
        });
        Self { server, served, withheld }
    }

    pub fn origin(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    pub fn site(&self) -> String {
        self.origin() + Self::SITE
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn is_in(file: &Path, folder: &str) -> bool {
    file.parent().is_some_and(|parent| parent.ends_with(folder))
}

fn locate(url: &str) -> Option<PathBuf> {
    let url = url.split('?').next().filter(|url| !url.contains(".."))?;
    match url.strip_prefix(Server::SITE) {
        Some("") => Some(crate::path("dist/index.html")),
        Some(file) => Some(crate::path("dist").join(file)),
        None => Some(crate::node_modules().join(url.strip_prefix("/node_modules/")?.trim_start_matches('/'))),
    }
}

fn brotli_size(file: &Path) -> usize {
    let script = "zlib.brotliCompressSync(fs.readFileSync(process.argv[1])).length";
    let output = Command::new("node").args(["-p", script]).arg(file).output().expect("node runs");
    String::from_utf8_lossy(&output.stdout).trim().parse().expect("node prints a size")
}
