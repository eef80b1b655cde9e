tasks:
  - id: lower
    title: Lower-case and join words
    files: [src/slug.rs, tests/lower.rs]
    covers: [R1]
  - id: punctuation
    title: Drop punctuation
    needs: [lower]
    files: [src/slug.rs, tests/punctuation.rs]
    covers: [R2]
  - id: minutes
    title: Estimate the reading time
    needs: []
    files: [src/reading.rs, tests/minutes.rs]
    covers: [R3]
