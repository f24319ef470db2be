metrics: [rougeL]
coverage: {language: [pt, en]}
cases:
  - {id: troca, category: facts, input: "Qual é o prazo de troca?", expected: São 30 dias., contains: [[30 dias, trinta dias]], dimensions: {language: pt}}
  - {id: A b, category: facts, input: Pick a letter., choice: B}
  - {id: index, category: private, input: A held-out question, contains: [secret]}
  - {id: cv, input: She knows Python., gold_facts: {skill: Python}}
