//! `butai completions`

use std::process::Command;

use crate::run::Run;

#[test]
fn bash_completes_commands_and_their_options() {
    let complete = |words: &[&str]| {
        let script = r#"source <("$0" completions bash)
            COMP_WORDS=(butai "$@") COMP_CWORD=$#
            _butai butai "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
            echo "${COMPREPLY[@]}""#;
        Run::of(Command::new("bash").args(["-c", script, env!("CARGO_BIN_EXE_butai")]).args(words)).ok().stdout
    };
    assert_eq!(complete(&["rest"]), "restore\n");
    assert_eq!(complete(&["check", "--si"]), "--since\n");
}
