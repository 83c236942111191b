"""`tracers.py TRACER CONVERSATION` holds a conversation under a tracer, and saves what that exports."""

import os
import sys
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path

import conversations
from conversations import CUSTOMER, THREAD, toll

_PLAIN = ("openai", "anthropic")
_NAMES = {"openai": "OpenAI", "anthropic": "Anthropic", "langchain": "LangChain", "agents": "OpenAIAgents"}


def _provider(console=True):
    from opentelemetry import trace
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor, ConsoleSpanExporter, SimpleSpanProcessor

    trace.set_tracer_provider(provider := TracerProvider())
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    if console:
        printer = ConsoleSpanExporter(out=Path("console.json").open("w"))  # noqa: SIM115
        provider.add_span_processor(SimpleSpanProcessor(printer))
    attributes = {"session.id": THREAD, "user.id": CUSTOMER}
    return lambda: provider.get_tracer("desk").start_as_current_span("turn", attributes=attributes)


def openinference(library, hold):
    from openinference.instrumentation import using_attributes

    turn = _provider()
    module = import_module(f"openinference.instrumentation.{library.replace('agents', 'openai_agents')}")
    getattr(module, f"{_NAMES[library]}Instrumentor")().instrument()
    with using_attributes(session_id=THREAD, user_id=CUSTOMER):
        hold(turn if library in _PLAIN else nullcontext)


def openllmetry(library, hold):
    turn = _provider()
    if library == "agents":
        from opentelemetry.instrumentation.openai_agents import OpenAIAgentsInstrumentor

        OpenAIAgentsInstrumentor(replace_existing_processors=True).instrument()
    else:
        from opentelemetry.instrumentation.langchain import LangchainInstrumentor

        LangchainInstrumentor().instrument()
    hold(turn if library == "agents" else nullcontext)


def opentelemetry(library, hold):
    from opentelemetry._logs import set_logger_provider
    from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
    from opentelemetry.sdk.logs import LoggerProvider
    from opentelemetry.sdk.logs.export import BatchLogRecordProcessor

    turn = _provider(console=library == "pydantic")
    set_logger_provider(logs := LoggerProvider())
    logs.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter()))
    if library == "pydantic":
        import_module("pydantic_ai").Agent.instrument_all()
    else:
        os.environ.setdefault("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true")
        import_module("opentelemetry.instrumentation.openai_v2").OpenAIInstrumentor().instrument()
    hold(nullcontext if library == "pydantic" else turn)


def opentelemetry_latest(library, hold):
    os.environ["OTEL_SEMCONV_STABILITY_OPT_IN"] = "gen_ai_latest_experimental"
    os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "event_only"
    opentelemetry(library, hold)


def langfuse(library, hold):
    from langfuse import Langfuse, observe, propagate_attributes

    client = Langfuse(public_key="pk", secret_key="sk", base_url=os.environ["OTEL_EXPORTER_OTLP_ENDPOINT"])
    with propagate_attributes(session_id=THREAD, user_id=CUSTOMER):
        if library == "langchain":
            hold(nullcontext, [import_module("langfuse.langchain").CallbackHandler()])
        else:
            import_module("langfuse.openai")
            hold(lambda: client.start_as_current_observation(name="turn"), observe(as_type="tool")(toll))
    client.shutdown()


def langsmith(library, hold, **options):
    from langchain_core.tracers import LangChainTracer
    from langsmith import Client, trace, traceable, tracing_context, wrappers

    options = options or {"auto_batch_tracing": False}
    client = Client(os.environ["OTEL_EXPORTER_OTLP_ENDPOINT"], api_key="key", info={}, **options)
    with tracing_context(enabled=True, client=client):
        if library == "langchain":
            hold(nullcontext, [LangChainTracer(client=client)])
        else:
            plain = getattr(import_module(library), _NAMES[library])()
            wrapped = getattr(wrappers, f"wrap_{library}")(plain)
            metadata = {"thread_id": THREAD, "user_id": CUSTOMER}
            hold(lambda: trace("turn", metadata=metadata), traceable(run_type="tool")(toll), wrapped)
    client.flush()


def langsmith_otlp(library, hold):
    _provider(console=False)
    langsmith(library, hold, tracing_mode="otel")


def mlflow(library, hold):
    endpoint = os.environ.pop("OTEL_EXPORTER_OTLP_ENDPOINT")
    os.environ["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"] = f"{endpoint}/v1/traces"
    os.environ["OTEL_EXPORTER_OTLP_TRACES_PROTOCOL"] = "http/protobuf"
    os.environ["MLFLOW_TRACE_ENABLE_OTLP_DUAL_EXPORT"] = "true"
    import mlflow

    @contextmanager
    def turn():
        with mlflow.start_span("turn", attributes={"session.id": THREAD}):
            mlflow.update_current_trace(session_id=THREAD, user=CUSTOMER)
            yield

    mlflow.set_tracking_uri("sqlite:///../mlflow.db")
    mlflow.set_experiment(Path.cwd().name)
    getattr(mlflow, {"agents": "openai", "pydantic": "pydantic_ai"}.get(library, library)).autolog()
    hold(turn, *([mlflow.trace(toll, span_type="TOOL")] if library in _PLAIN else []))
    mlflow.flush_trace_async_logging()
    traces = mlflow.search_traces(return_type="list")
    Path("traces.jsonl").write_text("".join(each.to_json() + "\n" for each in traces))
    mlflow.search_traces().to_json("frame.json", orient="records", default_handler=str)


if __name__ == "__main__":
    tracer, conversation = sys.argv[1:]
    if conversation.startswith("agents"):
        # Without the exporter that sends to OpenAI.
        import_module("agents").set_trace_processors([])
        import_module("agents").set_tracing_disabled(False)
    globals()[tracer](conversation.partition("_")[0], getattr(conversations, conversation))
