- id: butai-check
  name: butai check
  description: Fails if the commit brings a missing asset, a duplicate GUID, conflict markers or another error
  # A repository's first commit has no HEAD to compare with.
  entry: sh -c 'git rev-parse --quiet --verify HEAD >/dev/null || exec butai "$@" check --staged; exec butai "$@" check --staged --since HEAD' --
  language: system
  pass_filenames: false
  # A commit that only deletes files gives pre-commit none to match.
  always_run: true
