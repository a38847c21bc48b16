# The hooks that build lodemap go through pip and maturin, which keep to Cargo.lock as `language: rust` would not.
- id: lodemap
  name: lodemap
  description: Stop a commit if .context/ does not match the staged code. This hook builds lodemap from source.
  entry: lodemap diff --check --staged --quiet
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
- id: lodemap-system
  name: lodemap
  description: Stop a commit if .context/ does not match the staged code. This hook uses the lodemap on your PATH.
  entry: lodemap diff --check --staged --quiet
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
- id: lodemap-fix
  name: lodemap
  description: Update and stage .context/ if it does not match the staged code. This hook builds lodemap from source.
  entry: lodemap hook fix
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
- id: lodemap-fix-system
  name: lodemap
  description: Update and stage .context/ if it does not match the staged code. This hook uses the lodemap on your PATH.
  entry: lodemap hook fix
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
