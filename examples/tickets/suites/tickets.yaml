# The cases are in tickets.csv. A column called `language` would check the language of the answer,
# so the ticket's own is in `dimensions.language`.
metrics: [categorization]

defaults:
  labels: [billing, shipping, account, bug]

coverage:
  language: [en, pt]
  channel: [email, chat, phone]
