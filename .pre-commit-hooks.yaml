# Both hooks audit all that Git tracks, on every commit. A changed file alone says too little: a
# patch, a template or a values file is no manifest, and pre-commit does not pass on a deleted
# exception at all.

# `language: rust` would run `cargo install --path .`, which fails in a virtual workspace and
# ignores Cargo.lock.
- id: kubesift
  name: kubesift
  description: Audits Kubernetes configuration. The first run builds kubesift with cargo.
  language: script
  entry: integrations/pre-commit audit --skip-untracked
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0

- id: kubesift-system
  name: kubesift
  description: Audits Kubernetes configuration with the kubesift on PATH.
  language: system
  entry: kubesift audit --skip-untracked
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
