version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, usestdlibvars]
  settings:
    errorlint:
      comparison: false # system calls give their errors unwrapped
      errorf: false # a cause is wrapped only where a caller looks for it
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
