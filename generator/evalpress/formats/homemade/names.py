"""The usual names of each field, in English, Portuguese and Spanish: folded, and best first."""

import re
from collections.abc import Collection

from evalpress.files.column_names import CASE_COLUMNS


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# What a run says about itself: at the top of a file, or in a column.
RUN_FIELDS = {
    "suite": _names("suite suite_name test_suite benchmark bateria dataset dataset_name"),
    "model": _names(
        "model model_name model_id modelo nome_modelo llm llm_model modelo_llm target_model"
        " chat_model generator_model generation_model modelo_geracao modelo_avaliado model_used"
        " model_version engine generator nombre_modelo"
    ),
    "variant": _names("variant variante prompt_variant prompt_name prompt_label"),
    "date": _names(
        "started_at start_time run_at run_date date data data_hora datetime timestamp created_at"
        " evaluation_timestamp evaluated_at generated_at executed_at eval_date run_timestamp"
        " data_execucao data_avaliacao data_teste executado_em criado_em gerado_em"
        " carimbo_data_hora created ts fecha fecha_hora finished_at completed_at time"
    ),
    "run": _names("run_id run execution_id execucao rodada run_name experiment_id"),
    "commit": _names("commit git_commit commit_sha git_sha commit_hash sha"),
    "branch": _names("branch git_branch"),
    "prompt_version": _names("prompt_version versao_prompt"),
    "dataset_version": _names("dataset_version versao_dataset"),
    "judge_model": _names(
        "judge_model evaluation_gpt_model evaluation_model evaluator_model eval_model grader_model"
        " judge_llm modelo_juiz modelo_avaliador modelo_juez"
    ),
}
OF_A_RUN = frozenset().union(*RUN_FIELDS.values())
# A different value in any of these makes a different run.
RUN_KEYS = ("suite", "model", "variant", "settings", "run", "prompt_version", "commit")
# The share of rows that must be distinct cases in a run: a few questions are asked twice.
NEARLY_ALL = 0.9

CASE_FIELDS = {
    "id": CASE_COLUMNS["id"],
    "name": CASE_COLUMNS["name"],
    "input": CASE_COLUMNS["input"],
    "expected": CASE_COLUMNS["expected"],
    "output": _names(
        "output actual_output actual actual_answer actual_response model_output model_answer"
        " model_response llm_output llm_answer llm_response ai_answer ai_response bot_answer"
        " bot_response chatbot_response agent_response assistant_response generated_answer"
        " generated_response generated_output generated_text generated generation response"
        " completion prediction predicted predicted_answer predicted_label model_prediction pred"
        " y_pred hypothesis got saida saida_modelo obtido obtida resposta_obtida resposta_gerada"
        " resposta_modelo resposta_ia resposta_llm resposta_bot resposta_chat resposta_chatbot"
        " resposta_agente resposta_recebida resultado_obtido predicao output_text response_text"
        " actual_result alternativa_escolhida alternativa_modelo chosen_option predicted_class"
        " classe_prevista outputs salida salida_modelo respuesta_generada respuesta_obtenida"
        " respuesta_modelo respuesta_llm respuesta_ia respuesta_bot respuesta_sistema"
        " resultado_obtenido obtenido obtenida prediccion"
    ),
    "passed": _names(
        "passed pass passou is_correct correct correto correta acertou acerto aprovado aprovada ok"
        " is_pass is_passed pass_fail verdict veredito veredicto success sucesso outcome result"
        " resultado grade avaliacao human_label human_verdict judgment judgement julgamento"
        " correcto correcta es_correcto es_correcta acierto aprobado aprobada exito evaluacion"
    ),
    "status": _names("status situacao estado"),
    "error": _names(
        "error erro error_message error_msg mensagem_erro exception err mensaje_error is_error"
    ),
    "score": _names("score points pontos nota pontuacao puntos puntuacion puntaje calificacion"),
    "max": _names(
        "max max_score max_points out_of points_possible maximo nota_maxima pontos_max"
        " pontuacao_maxima puntuacion_maxima puntaje_maximo"
    ),
    "reason": _names(
        "reason failure_reason explanation rationale motivo justificativa explicacao feedback"
        " failure_message razon justificacion explicacion"
    ),
    "category": CASE_COLUMNS["category"],
    "tags": _names("tags etiquetas"),
    "context": CASE_COLUMNS["context"],
    "attachments": _names("attachments anexos adjuntos image images image_path image_url imagem"),
    "messages": _names(
        "messages conversation history chat_history mensagens conversa historico mensajes"
        " conversacion trajectory"
    ),
    "turns": _names("turns turnos"),
    "checks": _names(
        "checks assertions assertion_results check_results criteria verificacoes criterios"
    ),
    "tool_calls": _names("tool_calls tools tools_called tools_used called_tools ferramentas"),
    "repeat": _names(
        "repeat repetition trial epoch attempt repeticao tentativa iteration rep repeticion intento"
    ),
    "confidence": _names("confidence confianca confianza"),
    "judge": _names("judge juiz juez"),
    "judge_passed": _names(
        "judge_passed judge_pass judge_verdict judge_correct judge_ok judge_label"
    ),
    "judge_probability": _names("judge_probability judge_prob judge_confidence"),
    "judge_reason": _names("judge_reason judge_reasoning judge_explanation judge_rationale"),
    "latency": _names(
        "latency latencia latency_total latencia_total total_latency response_time tempo_resposta"
        " total_time tempo_total duration duracao elapsed elapsed_time execution_time"
        " tempo_execucao time_taken runtime total_ms time tempo seconds secs segundos ms"
        " tiempo_respuesta tiempo_total tiempo duracion"
    ),
    "first_token_ms": _names("first_token_ms ttft_ms time_to_first_token_ms"),
    "input_tokens": _names(
        "input_tokens prompt_tokens tokens_in tokens_input tokens_prompt tokens_entrada"
    ),
    "output_tokens": _names(
        "output_tokens completion_tokens tokens_out tokens_output tokens_completion tokens_saida"
        " answer_tokens answer_token response_tokens tokens_resposta tokens_salida"
    ),
    "total_tokens": _names("total_tokens tokens tokens_total tokens_used token_count"),
    "cost": _names(
        "cost cost_usd custo custo_usd total_cost estimated_cost estimated_cost_usd costo coste"
    ),
    "retries": _names("retries retry_count"),
    "schema_valid": _names("schema_valid valid_schema"),
    "fallback": _names("fallback fallback_used used_fallback"),
    "answered_by": _names("answered_by model_used"),
    "trace_url": _names("trace_url trace_link trace"),
}

# The model's, unless another column clearly is; then the expected one.
ANSWER = _names("answer resposta respuesta")
# The sides of a case.
ASKED = frozenset(CASE_FIELDS["input"] + CASE_FIELDS["expected"])
ANSWERED = frozenset(CASE_FIELDS["output"] + ANSWER)
NAMED = frozenset(CASE_FIELDS["id"] + CASE_FIELDS["name"])
JUDGED = frozenset(CASE_FIELDS["passed"] + CASE_FIELDS["score"] + CASE_FIELDS["status"])

# Names that only suggest a text, as `resposta_preview` does. An earlier one outranks a later.
HINTS = {
    "expected": re.compile(
        r"(^|_)(expected|esperad[oa]|gabarito|ground_truth|gold|reference|referencia|target"
        r"|(canonical|ideal|true|correct|best|golden|gt|ref|standard)_(answer|response|output))(_|$)"
    ),
    "input": re.compile(r"(^|_)(question|pergunta|pregunta|query)(_|$)|^input_"),
    "output": re.compile(
        r"(^|_)(answer|resposta|respuesta|response|reply|output|prediction|saida|salida)(_|$)"
    ),
}
# A column that describes a text, and is not one.
ABOUT_A_TEXT = re.compile(
    r"(^|_)(id|type|tipo|reason|reasoning|explanation|format|file|path|url|time|status|judge|hash"
    r"|sha\d*|method|language|sources?|category|contexts?|keywords|documents?|docs?|pages?|chunks?"
    r"|notes?|mode|model$)(_|$)"
)
# Names that might be the model's answer.
VAGUE_OUTPUT = _names(
    "reply result resultado text texto content candidate retorno assistant bot llm transcript"
    " sql generated_sql generated_code observed"
)
# The question, where another column is the answer.
VAGUE_INPUT = _names(
    "text texto sentence frase review message comment comentario ticket utterance user request"
    " mensaje oracion"
)
# The question, where they hold sentences.
TASKS = _names("task tarefa tarea goal brief claim")
# The expected answer, unless they hold yes and no.
MAYBE_VERDICTS = _names(
    "label rotulo resposta_correta respuesta_correcta correct_answer correct correta"
)
# Expected answers that are a class or a letter.
LABELS = _names(
    "label rotulo true_label gold_label expected_label y_true classe_real alternativa_correta"
    " correct_option correct_choice answer_key gabarito etiqueta etiqueta_real clase_real"
)
# The two columns of a table with one row a metric.
METRIC_NAME = _names(
    "metric metric_name metrica measure criterion criterio evaluator scorer score_name eval_name"
    " evaluator_name feedback_key"
)
METRIC_VALUE = _names("value valor score nota mean metric_value score_value puntuacion")
DIMENSIONS = _names(
    "domain dominio feature funcionalidade language lang idioma locale provider provedor"
    " difficulty dificuldade level nivel subcategory subcategoria scope escopo persona channel"
    " canal intent intencao priority prioridade split segment area dataset benchmark topic tema"
    " subject type tipo task question_type dificultad proveedor prioridad"
)
# What a sweep varies.
TUNED = _names(
    "temperature temperatura top_p top_k k max_tokens max_new_tokens threshold limiar chunk_size"
    " chunk_overlap batch_size learning_rate lr alpha shots n_shots timesteps"
)
# Numbers that measure nothing.
SETTINGS = TUNED + _names(
    "seed concurrency timeout version versao schema_version year ano row row_number line_number"
    " index idx status_code http_status weight peso no nr num numero linha a b c d e"
)
# Where cases repeat, one of these may name the model, or else the variant.
SYSTEMS = _names("group provider provedor system sistema agent agente")
SETUPS = _names(
    "prompt prompt_id prompt_template system_prompt template config configuration experiment"
    " experimento method metodo approach strategy pipeline retriever version versao temperature"
    " temperatura configuracao configuracion estrategia setting setup mode condition model_type"
)
# The difference between two systems, which is no system itself.
CHANGE = re.compile(r"(delta|diff|difference|change|gain|improvement)s?(_|$)")
# Names one case, where nothing else does.
ITEM = re.compile(
    r"(?<!model)(?<!class)(?<!run)(?<!dataset)_id$"
    r"|^(episode|sample|image|img|video|audio|patient|doc|document|file)(_?name)?$"
)
FILE = re.compile(r"\w\.(?:png|jpe?g|tiff?|bmp|wav|mp[34]|txt|pdf|eml|md|html?|json|py)$", re.I)
CASE_LISTS = _names(
    "cases scenarios results resultados casos cenarios test_cases tests testes samples items rows"
    " records examples questions perguntas details detalhes evaluations avaliacoes predictions"
    " responses respostas answers outputs runs data dados per_case per_question per_query"
    " per_item per_sample per_example evals eval_results evaluation_results test_results"
    " case_results detailed_results individual_results queries preguntas pruebas detalles"
    " respuestas evaluaciones"
)
METRIC_GROUPS = frozenset(_names("metrics metricas scores notas ratings grades puntuaciones"))
METADATA_GROUPS = frozenset(_names("metadata meta metadados extra"))
# Objects that only hold fields together.
WRAPPERS = frozenset(
    _names(
        "input inputs vars request test case test_case item sample example data row json output"
        " outputs response result resultado evaluation eval avaliacao grade grading usage"
        " token_usage tokens timing stats"
    )
)
# One part of a structured answer, as `gt_severity` and `actual_severity` are.
SIDES = {
    "expected": re.compile(
        r"(?:expected|gt|gold|true|ground_truth)_(.+)|(.+)_(?:expected|gt|true|real|esperad[oa]s?)"
    ),
    "output": re.compile(
        r"(?:actual|pred|predicted|got|generated)_(.+)"
        r"|(.+)_(?:actual|pred|predicted|generated|obt(?:en)?id[oa]s?|predich[oa]s?)"
    ),
}

_UNIT = re.compile(r"(?:^|_)(?:in_|em_)?(?:(ms|millis|milliseconds)|s|secs?|seconds|seg|segundos)$")


def split_unit(key: str) -> tuple[str, str | None]:
    """Return a name without its unit of time, and that unit: `ms`, `s` or None."""
    unit = _UNIT.search(key)
    if unit is None:
        return key, None
    return key[: unit.start()], "ms" if unit[1] else "s"


def aspect(side: str, key: str) -> str | None:
    """Return `severity` for the side `expected` and the name `gt_severity`."""
    match = SIDES[side].fullmatch(key)
    return (match[1] or match[2]) if match else None


def naming_fields(fields: Collection[str]) -> tuple[str, ...]:
    """Return those that say which case a row is, among a plan's fields."""
    for naming in (("id",), ("input", "expected"), ("name",)):
        if naming[0] in fields:
            return naming
    return ()
