- id: expander-check
  name: expander check
  description: Check Cluster Toolkit blueprints offline.
  entry: expander check
  language: python
  # A change to a module or a staged file can break any blueprint, so the hook checks folders, not changed files.
  args: ["."]
  pass_filenames: false
  files: \.(ya?ml|tf|tf\.json|tftpl|hcl)$
