//! Running a page in Chromium.

use std::process::Command;

use butai_testkit::Scratch;

/// The title that a page has after a few seconds of its own time.
pub fn title(scratch: &Scratch, page: &str) -> String {
    let mut browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    browser.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync", "--dump-dom"]);
    browser.args(["--disable-background-networking", "--disable-component-update", "--virtual-time-budget=5000"]);
    browser.arg(format!("--user-data-dir={}", scratch.path("profile").display())).arg(scratch.path(page));
    // Chromium does not start as root with its sandbox.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&scratch.path(page).metadata().unwrap()) == 0 {
        browser.arg("--no-sandbox");
    }
    let output = browser.output().expect("`chromium` is on the PATH or named by CHROMIUM; scripts/test installs it");
    let page = String::from_utf8_lossy(&output.stdout);
    let title = page.split_once("<title>").and_then(|(_, rest)| Some(rest.split_once("</title>")?.0));
    title.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr))).into()
}
