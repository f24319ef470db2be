# `expected` is the guideline. No check gives a verdict, so a metric leads the suite.
metrics: [rouge1, rouge2, rougeL, bleu, similarity, bertscore]

cases:
  - id: maioridade
    name: Maioridade civil
    category: civil
    input: Com que idade a pessoa atinge a maioridade civil no Brasil?
    expected: A pessoa atinge a maioridade civil aos dezoito anos completos (art. 5º do Código Civil).

  - id: arrependimento
    name: Direito de arrependimento
    category: consumidor
    input: O consumidor pode desistir de uma compra feita pela internet?
    expected: >-
      Sim. O consumidor pode desistir da compra feita fora do estabelecimento comercial em sete dias,
      contados da assinatura ou do recebimento do produto (art. 49 do CDC).

  - id: habeas-corpus
    name: Habeas corpus
    category: constitucional
    input: Para que serve o habeas corpus?
    expected: >-
      O habeas corpus protege a liberdade de locomoção contra violência ou coação por ilegalidade ou
      abuso de poder (art. 5º, LXVIII, da Constituição).

  - id: retroatividade
    name: Lei penal no tempo
    category: penal
    input: A lei penal pode retroagir?
    expected: A lei penal não retroage, salvo para beneficiar o réu (art. 5º, XL, da Constituição).

  - id: apelacao
    name: Recurso contra a sentença
    category: processo civil
    turns:
      - input: No processo civil, qual recurso cabe contra a sentença?
        expected: Contra a sentença cabe apelação (art. 1.009 do CPC).
      - input: E qual é o prazo desse recurso?
        expected: O prazo da apelação é de quinze dias úteis (arts. 1.003, § 5º, e 219 do CPC).
