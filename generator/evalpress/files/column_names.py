"""What people call the columns that describe a case, in a suite's sheet or in a result file."""

import re
from functools import lru_cache

from evalpress.files.values import snake_case


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# In English, Portuguese and Spanish, as `key_of` spells them, and best first.
CASE_COLUMNS = {
    "id": _names(
        "id case_id test_id test_case_id question_id qid sample_id item_id example_id task_id"
        " custom_id query_id scenario_id id_caso caso_id id_pergunta pergunta_id id_teste uid"
    ),
    "name": _names(
        "name test_name case_name scenario_name scenario test test_case case title nome cenario"
        " caso teste caso_teste titulo"
    ),
    "input": _names(
        "input question pergunta query user_input user_query user_message user_question entrada"
        " questao enunciado consulta pregunta question_text input_text user_prompt prompt"
        " instruction instrucao problem inputs mensagem chat_input q model_input llm_input"
        " pregunta_usuario instruccion"
    ),
    "expected": _names(
        "expected expected_output expected_answer expected_response esperado esperada"
        " resposta_esperada saida_esperada resultado_esperado ground_truth ground_truths"
        " ground_truth_answer groundtruth truth gabarito reference reference_answer ref_answer"
        " reference_output reference_outputs references referencia resposta_referencia"
        " resposta_correta resposta_ideal resposta_certa correct_answer gold gold_answer"
        " golden_answer gold_label true_answer true_label ideal ideal_answer target expected_result"
        " expected_text expected_label respuesta_esperada gt y_true alternativa_correta"
        " correct_option correct_choice answer_key classe_real label rotulo correct correta"
        " target_output target_answer target_text gold_output respuesta_correcta"
        " respuesta_referencia respuesta_ideal salida_esperada etiqueta_real clase_real"
    ),
    "category": _names(
        "category categoria topic topico tema subject assunto group grupo type tipo"
    ),
    "context": _names(
        "context contexts contexto contextos retrieved_contexts retrieval_context retrieved_context"
        " retrieved_docs retrieved_documents documents documentos"
    ),
}


@lru_cache(maxsize=4096)
def key_of(name: str) -> str:
    """Return a name without case, accents or particles: `Nome do teste` is `nome_teste`."""
    return re.sub(r"_(?:d[aeo]|e|of_the)(?=_)", "", snake_case(name))
