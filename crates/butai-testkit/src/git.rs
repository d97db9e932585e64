//! A git repository around a scratch project.

use std::process::{Command, Output};

use crate::Scratch;

impl Scratch {
    /// Runs git in the project's root, apart from the user's own settings. It may fail.
    pub fn try_git(&self, arguments: &[&str]) -> Output {
        let mut git = Command::new("git");
        git.current_dir(self.root()).args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]);
        git.args(["-c", "init.defaultBranch=main", "-c", "core.editor=true"]).args(arguments);
        git.env("GIT_CONFIG_GLOBAL", self.cache().with_file_name("no-config")).env("GIT_CONFIG_NOSYSTEM", "1");
        git.env("BUTAI_CACHE", self.cache()).output().expect("git is installed")
    }

    /// What git prints for these arguments, which must succeed.
    pub fn git(&self, arguments: &[&str]) -> String {
        let output = self.try_git(arguments);
        assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim_end().into()
    }

    /// Commits everything, in a new repository if there is none, and returns the commit's id.
    pub fn commit(&self, message: &str) -> String {
        if !self.path(".git").exists() {
            self.git(&["init", "--quiet"]);
        }
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", message]);
        self.git(&["rev-parse", "HEAD"])
    }
}
