//! An nginx of the test's own, on loopback.

use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use butai_testkit::Scratch;

pub struct Nginx {
    home: Scratch,
    served: PathBuf,
    port: u16,
    is_tls: bool,
    child: Option<Child>,
}

/// Waits for a condition, generously.
pub fn until(mut is_met: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_met() {
        assert!(start.elapsed() < Duration::from_secs(120), "the condition was never met");
        thread::sleep(Duration::from_millis(5));
    }
}

impl Nginx {
    /// Serves `folder`. `directives` go into the server's block.
    pub fn serve(folder: &Path, directives: &str) -> Self {
        Self::launch(Scratch::empty(), folder, false, directives)
    }

    /// Serves `folder` over HTTPS, and gives the certificate that it has signed itself.
    pub fn serve_tls(folder: &Path) -> (Self, Vec<u8>) {
        let home = Scratch::empty();
        let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem \
            -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
        let made = Command::new("openssl").args(request.split(' ')).current_dir(home.root()).output();
        assert!(made.expect("openssl is installed; scripts/test sets it up").status.success());
        let certificate = fs::read(home.path("cert.pem")).unwrap();
        (Self::launch(home, folder, true, "ssl_certificate cert.pem; ssl_certificate_key key.pem;"), certificate)
    }

    fn launch(home: Scratch, folder: &Path, is_tls: bool, directives: &str) -> Self {
        let mut server = Self { home, served: folder.into(), port: 0, is_tls, child: None };
        // Another test may take the port before nginx does.
        until(|| {
            server.port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
            server.try_start(directives)
        });
        server
    }

    /// Starts it again on the same port.
    pub fn restart(&mut self, directives: &str) {
        self.kill();
        until(|| self.try_start(directives));
    }

    fn try_start(&mut self, directives: &str) -> bool {
        let (port, served, ssl) = (self.port, self.served.display(), if self.is_tls { "ssl" } else { "" });
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|it| format!("{it}_temp_path .;"));
        let config = format!(
            "daemon off; master_process off; pid nginx.pid; events {{}}
            http {{ {} log_format short '$status $body_bytes_sent $request_uri'; access_log access.log short;
            server {{ listen 127.0.0.1:{port} {ssl}; root \"{served}\"; {directives} }} }}",
            temporary.concat()
        );
        self.home.write("nginx.conf", config);
        let _ = fs::remove_file(self.home.path("nginx.pid"));
        let spawn = |program| {
            let arguments = ["-e", "stderr", "-c", "nginx.conf", "-p"];
            let log = fs::File::create(self.home.path("error.log"))?;
            Command::new(program).args(arguments).arg(self.home.root()).stdin(Stdio::null()).stderr(log).spawn()
        };
        let child = spawn("nginx").or_else(|_| spawn("/usr/sbin/nginx"));
        let child = self.child.insert(child.expect("nginx is installed; scripts/test sets it up"));
        // It writes this file once it holds the port.
        until(|| self.home.path("nginx.pid").exists() || child.try_wait().unwrap().is_some());
        let is_running = child.try_wait().unwrap().is_none();
        assert!(is_running || self.home.read("error.log").contains("in use"), "{}", self.home.read("error.log"));
        is_running
    }

    /// Ends it without warning.
    pub fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            let _ = child.kill();
            child.wait().unwrap();
        }
    }

    pub fn url(&self) -> String {
        format!("http{}://127.0.0.1:{}", if self.is_tls { "s" } else { "" }, self.port)
    }

    /// The status and size of each answer since the last call.
    pub fn answers(&self) -> Vec<(u16, u64)> {
        // It serves one thing at a time, so all before this request is in the log once that is.
        let mut marker = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        std::io::Write::write_all(&mut marker, b"GET /marker HTTP/1.0\r\n\r\n").unwrap();
        until(|| self.home.read("access.log").contains("/marker"));
        let log = self.home.read("access.log");
        self.home.write("access.log", "");
        let answer = |line: &str| {
            let mut words = line.split(' ');
            (words.next().unwrap().parse().unwrap(), words.next().unwrap().parse().unwrap())
        };
        log.lines().filter(|line| !line.ends_with("/marker")).map(answer).collect()
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        self.kill();
    }
}
