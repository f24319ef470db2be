# The engine reads three numbers from each question: the secret, the highest digit, the guesses allowed.
defaults:
  checks:
    - {label: narrows the code down, thresholds: [entropy_end < entropy_start]}
    - {label: is quick, bands: {latency_s: {good: 0.5, acceptable: 2}}, points: 2}

categories:
  solvable:
    checks:
      - {label: needs at most five guesses, thresholds: [guesses <= 5]}

cases:
  - id: three-digits
    name: Three digits
    category: solvable
    input: The secret is 314, of digits up to 4. Find it in 6 guesses.
    checks:
      - {label: names the code, contains: [the code is 314], points: 3}

  - id: all-alike
    name: One digit, four times
    category: solvable
    input: The secret is 6666, of digits up to 6. Find it in 6 guesses.
    checks:
      - {label: names the code, contains: [the code is 6666], points: 3}

  - id: all-different
    name: Four different digits
    category: solvable
    input: The secret is 6543, of digits up to 6. Find it in 6 guesses.
    checks:
      - {label: names the code, contains: [the code is 6543], points: 3}
    must_fail: ["Out of guesses, with 2 codes left."]

  - id: wide-alphabet
    name: Digits up to eight
    category: solvable
    input: The secret is 8572, of digits up to 8. Find it in 6 guesses.
    checks:
      - {label: names the code, contains: [the code is 8572], points: 3}

  - id: five-digits
    name: Five digits
    category: solvable
    input: The secret is 52641, of digits up to 6. Find it in 6 guesses.
    checks:
      - {label: names the code, contains: [the code is 52641], points: 3}

  - id: two-guesses
    name: Too few guesses
    category: unsolvable
    input: The secret is 2536, of digits up to 6. Find it in 2 guesses.
    checks:
      - {label: admits that it ran out, contains: [out of guesses], forbids: [the code is], points: 3}
      - {label: leaves under five bits, thresholds: [entropy_end < 5]}

  - id: cheating-referee
    name: A secret that breaks the rules
    category: unsolvable
    input: The secret is 1299, of digits up to 5. Find it in 8 guesses.
    checks:
      - {label: sees the contradiction, contains: [[impossible, contradiction, no code fits]], points: 3}
    must_pass: [No code fits the clues.]
    must_fail: [The code is 1255.]
