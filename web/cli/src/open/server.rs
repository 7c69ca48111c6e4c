//! Serves the page and what was opened, from memory, to whoever on this machine knows the token.

use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use anyhow::{Context, Result, anyhow};
use tiny_http::{Header, Method, Request, Response};

use super::Opened;
use crate::arguments::Open;
use crate::terminal;

pub struct Server {
    site: Arc<Site>,
    thread: JoinHandle<()>,
}

struct Site {
    page: &'static str,
    port: u16,
    token: String,
    is_watching: bool,
    latest: Mutex<Latest>,
}

struct Latest {
    opened: Opened,
    /// How many came before it.
    number: u64,
    /// The pages that have this one, and ask for the next.
    waiting: Vec<Request>,
}

impl Server {
    /// Prints the address, and opens it in the user's browser.
    pub fn start(page: &'static str, opened: Opened, arguments: &Open) -> Result<Self> {
        let server = Self::listen(page, opened, arguments.port, arguments.watch)?;
        let address = format!("http://127.0.0.1:{}/{}/", server.site.port, server.site.token);
        terminal::print_plain(&format!("{address}\n"))?;
        if !arguments.no_browser
            && let Err(error) = open::that_detached(&address)
        {
            terminal::say(
                "note",
                format_args!("No browser could be started ({error}), so open that address yourself."),
            );
        }
        terminal::say("serving", "until you press Ctrl+C");
        Ok(server)
    }

    fn listen(page: &'static str, opened: Opened, port: u16, is_watching: bool) -> Result<Self> {
        let listener = tiny_http::Server::http((Ipv4Addr::LOCALHOST, port))
            .map_err(|error| anyhow!("cannot listen on port {port}: {error}"))?;
        let port = listener.server_addr().to_ip().context("the server has no port")?.port();
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|error| anyhow!("cannot make a token: {error}"))?;
        let token = format!("{:032x}", u128::from_le_bytes(random));
        let latest = Mutex::new(Latest { opened, number: 0, waiting: Vec::new() });
        let site = Arc::new(Site { page, port, token, is_watching, latest });
        let serving = site.clone();
        let thread = std::thread::spawn(move || {
            listener.incoming_requests().for_each(|request| serving.answer(request))
        });
        Ok(Self { site, thread })
    }

    pub fn update(&self, change: impl FnOnce(&mut Opened)) {
        let mut latest = self.site.latest();
        change(&mut latest.opened);
        latest.number += 1;
        for request in std::mem::take(&mut latest.waiting) {
            self.site.send_opened(request, &latest);
        }
    }

    pub fn wait(self) {
        _ = self.thread.join();
    }
}

impl Site {
    fn latest(&self) -> MutexGuard<'_, Latest> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn answer(&self, request: Request) {
        let Some(path) = self.admitted_path(&request).map(str::to_owned) else {
            return send(request, 403, "text/plain", "Use the address that spillscope printed.".to_owned());
        };
        let mut latest = self.latest();
        match path.strip_prefix("after/").and_then(|number| number.parse::<u64>().ok()) {
            Some(number) if number < latest.number => self.send_opened(request, &latest),
            Some(_) if self.is_watching => latest.waiting.push(request),
            _ if path.is_empty() => match self.opened(&latest).inside(self.page) {
                Ok(page) => send(request, 200, "text/html", page),
                Err(error) => send(request, 500, "text/plain", error.to_string()),
            },
            _ => send(request, 404, "text/plain", "There is only the page.".to_owned()),
        }
    }

    /// What follows the token. A site that points its own name at this machine sends that name as `Host`.
    fn admitted_path<'a>(&self, request: &'a Request) -> Option<&'a str> {
        let mut hosts = request.headers().iter().filter(|header| header.field.equiv("Host"));
        let (Some(host), None) = (hosts.next(), hosts.next()) else { return None };
        let is_local =
            ["127.0.0.1", "localhost"].iter().any(|name| host.value == *format!("{name}:{}", self.port));
        let (token, path) = request.url().split('?').next()?.strip_prefix('/')?.split_once('/')?;
        // It takes as long whichever digit is wrong.
        let difference =
            token.bytes().zip(self.token.bytes()).fold(0, |difference, (a, b)| difference | (a ^ b));
        let has_token = token.len() == self.token.len() && difference == 0;
        (is_local && has_token && *request.method() == Method::Get).then_some(path)
    }

    fn opened(&self, latest: &Latest) -> Opened {
        Opened { next: self.is_watching.then(|| format!("after/{}", latest.number)), ..latest.opened.clone() }
    }

    fn send_opened(&self, request: Request, latest: &Latest) {
        send(
            request,
            200,
            "application/json",
            serde_json::to_string(&self.opened(latest)).unwrap_or_default(),
        );
    }
}

/// On a thread of its own, so that a slow reader holds up no other.
fn send(request: Request, status: u16, kind: &str, body: String) {
    let mut response = Response::from_string(body).with_status_code(status);
    let headers = [
        ("Content-Type", &*format!("{kind}; charset=utf-8")),
        ("Cache-Control", "no-store"),
        ("Referrer-Policy", "no-referrer"),
        ("X-Content-Type-Options", "nosniff"),
        ("X-Frame-Options", "DENY"),
    ];
    for header in headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok()) {
        response.add_header(header);
    }
    std::thread::spawn(move || request.respond(response));
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::net::TcpStream;

    use spillscope_core::engine::Input;

    use super::*;

    fn server(text: &str) -> Server {
        let opened = Opened { files: vec![Input::new("f.s", text)], ..Opened::default() };
        Server::listen("<head></head>", opened, 0, true).unwrap()
    }

    fn ask(server: &Server, request: &str, host: &str) -> TcpStream {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, server.site.port)).unwrap();
        let request = request.replace("TOKEN", &server.site.token);
        write!(
            stream,
            "{request} HTTP/1.1\r\nHost: {host}:{}\r\nConnection: close\r\n\r\n",
            server.site.port
        )
        .unwrap();
        stream
    }

    fn answer(mut stream: TcpStream) -> String {
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }

    #[test]
    fn only_the_token_and_a_local_name_get_the_page() {
        let server = server("secret");
        let wrong_token = format!("GET /{}/", "0".repeat(32));
        for (request, host, status) in [
            ("GET /TOKEN/", "127.0.0.1", "200"),
            ("GET /TOKEN/", "localhost", "200"),
            ("GET /TOKEN/", "example.test", "403"),
            ("GET /", "127.0.0.1", "403"),
            ("GET //", "127.0.0.1", "403"),
            (&wrong_token, "127.0.0.1", "403"),
            ("POST /TOKEN/", "127.0.0.1", "403"),
            ("GET /TOKEN/../Cargo.toml", "127.0.0.1", "404"),
            ("GET /TOKEN/f.s", "127.0.0.1", "404"),
        ] {
            let answer = answer(ask(&server, request, host));
            assert_eq!(answer.split(' ').nth(1), Some(status), "{request} to {host}");
            assert_eq!(answer.contains("secret"), status == "200");
        }
    }

    #[test]
    fn a_file_cannot_end_its_element() {
        let server = server("</script><script>alert(1)</script><!--");
        assert_eq!(answer(ask(&server, "GET /TOKEN/", "localhost")).matches("script").count(), 5);
        assert_eq!(answer(ask(&server, "GET /TOKEN/", "localhost")).matches('<').count(), 4);
    }

    #[test]
    fn a_page_hears_of_the_next_build() {
        let server = server("first");
        let waiting = ask(&server, "GET /TOKEN/after/0", "localhost");
        server.update(|opened| opened.files = vec![Input::new("f.s", "second")]);
        let answer = answer(waiting);
        assert!(answer.contains("second") && answer.contains("after/1"), "{answer}");
    }
}
