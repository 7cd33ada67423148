problem_format_version: 2025-09
type: scoring
limits:
  time_limit: 5
constants:
  error: 1e-2
