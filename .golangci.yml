version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, usestdlibvars]
  settings:
    errcheck:
      exclude-functions: # these return their receiver, for chaining
        - (*github.com/tev/tev/lang/diag.Diagnostic).Fixf
        - (*github.com/tev/tev/lang/diag.Diagnostic).Notef
        - (*github.com/tev/tev/lang/diag.Diagnostic).Suggest
    misspell:
      ignore-rules: [doub, strat] # a word of SQLite's, and a typo that a test makes on purpose
    errorlint:
      comparison: false # system calls give their errors unwrapped
      errorf: false # a cause is wrapped only where a caller looks for it
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
