# The cases are in tickets.csv.
metrics: [categorization]

defaults:
  labels: [billing, shipping, account, bug]

coverage:
  language: [en, pt]
  channel: [email, chat, phone]
